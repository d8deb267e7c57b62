package isel_test

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/aymanbagabas/go-udiff"
	"github.com/rogpeppe/go-internal/txtar"

	"wavestep/backend/gcn/internal/combine"
	"wavestep/backend/gcn/internal/isel"
	"wavestep/backend/gcn/internal/machine"
	"wavestep/backend/gcn/isa"
	"wavestep/backend/mir"
	"wavestep/ir/parse"
	"wavestep/ir/target"
	"wavestep/ir/trace"
)

var update = flag.Bool("update", false, "rewrite the expectations in testdata/select")

// TestSelect reads archives of legal IR and what is to come of it: "code" is the
// machine IR after combining, or the refusal; "events" is what the two stages report.
func TestSelect(t *testing.T) {
	for _, path := range must(filepath.Glob("testdata/select/*.txtar"))(t) {
		t.Run(filepath.Base(path), func(t *testing.T) {
			archive := must(txtar.ParseFile(path))(t)
			want := &archive.Files[1]
			got := selectAll(t, string(archive.Files[0].Data), want.Name == "events")
			if *update {
				want.Data = []byte(got)
				if err := os.WriteFile(path, txtar.Format(archive), 0o666); err != nil {
					t.Fatal(err)
				}
			}
			if diff := udiff.Unified("want", "got", string(want.Data), got); diff != "" {
				t.Error(diff)
			}
		})
	}
}

func selectAll(t *testing.T, text string, events bool) string {
	module := must(parse.Module("input.ll", text))(t)
	options, local := target.Defaults(), machine.NewLocalMemory(module)
	var out strings.Builder
	for g := range module.Definitions() {
		rec := trace.NewRecorder()
		f := &machine.Function{Set: isa.Named("gfx900"), CPU: must(options.CPUFor(g))(t), Options: &options, Local: local}
		rec.Say(trace.PassBegin, trace.Ref{}, "begins")
		f.Function = mir.NewUnit(machine.Syntax{Set: isa.Named("gfx900")}, rec).NewFunction(must(g.Body())(t))
		if err := isel.Run(f); err != nil {
			fmt.Fprintf(&out, "%v: %v\n", g, err)
			continue
		}
		combine.Run(f)
		if !events {
			out.WriteString(f.String())
			continue
		}
		timeline := rec.Timeline()
		for e := range timeline.Between(1, trace.Seq(timeline.Len()-1)) {
			timeline.At(e.Seq, func() { fmt.Fprintf(&out, "%s: %v\n", strings.TrimSpace(fmt.Sprint(e.Kind, " ", e.Rule)), e.Detail()) })
		}
	}
	return out.String()
}
