// Package passtest runs the file tests of a pass.
//
// A test is a txtar file in testdata. Its comment may hold lines such as
// "set mcpu tahiti", which name a [target.Setting]. Its sections are:
//
//	input.ll   a module
//	output.ll  each function that the pass changes, as it prints afterwards
//	decisions  every rewrite and decline event, and any error
//
// go test -update rewrites the last two. Each test also checks that recording does
// not change the result, that the timeline rewinds to the input and replays, and
// that each rewrite can be skipped.
package passtest

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/aymanbagabas/go-udiff"
	"github.com/rogpeppe/go-internal/txtar"

	"wavestep/ir"
	"wavestep/ir/parse"
	"wavestep/ir/target"
	"wavestep/ir/trace"
	"wavestep/ir/verify"
	"wavestep/passes"
)

var update = flag.Bool("update", false, "rewrite the expected results of file tests")

// Run runs the named passes, in order, on each testdata/*.txtar. Call it from an
// external test package, since this one imports every pass.
func Run(t *testing.T, names ...string) {
	files, _ := filepath.Glob("testdata/*.txtar")
	if len(files) == 0 {
		t.Fatal("testdata holds no .txtar file")
	}
	for _, file := range files {
		t.Run(strings.TrimSuffix(filepath.Base(file), ".txtar"), func(t *testing.T) { runFile(t, file, names) })
	}
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func runFile(t *testing.T, file string, names []string) {
	archive, err := txtar.ParseFile(file)
	must(t, err)
	if len(archive.Files) == 0 || archive.Files[0].Name != "input.ll" {
		t.Fatal("the first section must be input.ll")
	}
	c := compiler{options: target.Defaults(), active: map[ir.Name]bool{}}
	for line := range strings.Lines(string(archive.Comment)) {
		if words := strings.Fields(line); len(words) == 3 && words[0] == "set" {
			must(t, c.options.Set(words[1], words[2]))
		}
	}
	for _, name := range names {
		pass, err := passes.Lookup(name)
		must(t, err)
		c.passes = append(c.passes, pass)
	}
	module, err := parse.Module("input.ll", string(archive.Files[0].Data))
	must(t, err)

	var output, decisions strings.Builder
	for g := range module.Definitions() {
		changed, lines := c.check(t, g)
		output.WriteString(changed)
		decisions.WriteString(lines)
	}
	want := string(txtar.Format(archive))
	archive.Files = append(archive.Files[:1],
		txtar.File{Name: "output.ll", Data: []byte(output.String())},
		txtar.File{Name: "decisions", Data: []byte(decisions.String())})
	if got := txtar.Format(archive); *update {
		must(t, os.WriteFile(file, got, 0o666))
	} else if string(got) != want {
		t.Errorf("the result differs; -update accepts it\n%s", udiff.Unified("want", "got", want, string(got)))
	}
}

// compiler runs a list of passes, on callees too when the inliner asks for them.
type compiler struct {
	passes  []passes.Pass
	options target.Options
	active  map[ir.Name]bool
}

func (c *compiler) run(f *ir.Function) error {
	name := f.Global().Name
	c.active[name] = true
	defer delete(c.active, name)
	for _, pass := range c.passes {
		if err := pass.Run(f, passes.Env{Options: &c.options, Callee: c.body}); err != nil {
			return err
		}
	}
	return nil
}

func (c *compiler) body(g *ir.Global) (*ir.Function, error) {
	if c.active[g.Name] {
		return nil, fmt.Errorf("%v is recursive", g)
	}
	f, err := g.Body()
	if err != nil {
		return nil, err
	}
	return f, c.run(f)
}

// check compiles one function, and returns its text if that changed, and the decisions.
func (c *compiler) check(t *testing.T, g *ir.Global) (changed, decisions string) {
	f, err := g.Body()
	must(t, err)
	before, rec := f.String(), trace.NewRecorder()
	f.Record(rec)
	failure := c.run(f) // it is an event, and so part of the expected result
	after, timeline := f.String(), rec.Timeline()

	if unrecorded, _ := c.body(g); unrecorded.String() != after {
		t.Errorf("without a recorder the result is\n%v", unrecorded)
	}
	timeline.Goto(trace.NoEvent)
	if f.String() != before {
		t.Errorf("rewinding gives\n%v", f)
	}
	for _, event := range timeline.Events() {
		timeline.Goto(event.Seq)
		text := event.Detail().String()
		if strings.Contains(text, "%!") {
			t.Errorf("%v has a malformed event: %s", g, text)
		}
		if event.Kind == trace.Rewrite && failure == nil {
			c.checkSkip(t, g, event.Decision())
		}
		switch event.Kind {
		case trace.Rewrite, trace.Decline:
			decisions += fmt.Sprintf("%v %v %s: %s\n", g, event.Kind, event.Rule, text)
		case trace.Failure:
			decisions += fmt.Sprintf("%v %v: %s\n", g, event.Kind, text)
		}
	}
	if f.String() != after {
		t.Errorf("replaying gives\n%v", f)
	}
	if after == before {
		return "", decisions
	}
	return after, decisions
}

func (c *compiler) checkSkip(t *testing.T, g *ir.Global, skipped trace.Decision) {
	f, err := g.Body()
	must(t, err)
	rec := trace.NewRecorder()
	rec.Skip = map[trace.Decision]bool{skipped: true}
	f.Record(rec)
	if err = c.run(f); err == nil {
		err = verify.Function(f)
	}
	if err != nil {
		t.Errorf("%v without one %s: %v", g, skipped.Rule, err)
	}
}
