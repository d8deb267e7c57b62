package cli

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
)

// wavestep runs the program within the test. "wavestep ARGS" must succeed, and
// "exits STATUS ARGS" must end with that status. "<FILE" among the arguments is the input.
func wavestep(ts *testscript.TestScript, want int, args []string) {
	var stdin string
	if last := len(args) - 1; last >= 0 && strings.HasPrefix(args[last], "<") {
		stdin, args = ts.ReadFile(args[last][1:]), args[:last]
	}
	if got := execute(args, strings.NewReader(stdin), ts.Stdout(), ts.Stderr()); got != want {
		ts.Fatalf("the exit status is %d, want %d", got, want)
	}
}

// oneByOne runs scripts in turn, since each has the process's working directory.
type oneByOne struct{ *testing.T }

func (oneByOne) Parallel()     {}
func (oneByOne) Verbose() bool { return testing.Verbose() }
func (t oneByOne) Run(name string, run func(testscript.T)) {
	t.T.Run(name, func(t *testing.T) { run(oneByOne{t}) })
}

func TestScripts(t *testing.T) {
	scripts, _ := filepath.Glob("testdata/script/*.txtar")
	runScripts(t, scripts)
}

var example = regexp.MustCompile("(?s)```(sh|text)\n(.*?)```")

// A block of text holds lines that the last command above it prints.
func TestExamplesInTheManual(t *testing.T) {
	var scripts []string
	for _, page := range []string{"commands", "events", "tour", "transcripts"} {
		text, err := os.ReadFile("../../docs/" + page + ".md")
		var script []byte
		for _, match := range example.FindAllSubmatch(text, -1) {
			if string(match[1]) == "sh" {
				script = append(script, match[2]...)
				continue
			}
			for line := range strings.Lines(string(match[2])) {
				script = fmt.Appendf(script, "stdout '%s'\n", strings.ReplaceAll(regexp.QuoteMeta(strings.TrimSpace(line)), "'", "''"))
			}
		}
		path := filepath.Join(t.TempDir(), page+".txtar")
		if err := cmp.Or(err, os.WriteFile(path, script, 0o666)); err != nil || script == nil {
			t.Fatalf("no examples from %s: %v", page, err)
		}
		scripts = append(scripts, path)
	}
	runScripts(t, scripts)
}

func runScripts(t *testing.T, scripts []string) {
	home, err := os.Getwd()
	if err != nil {
		t.Fatal(err)
	}
	for i, script := range scripts {
		if !filepath.IsAbs(script) {
			scripts[i] = filepath.Join(home, script)
		}
	}
	testscript.RunT(oneByOne{t}, testscript.Params{
		Files: scripts,
		Setup: func(env *testscript.Env) error {
			t := env.T().(oneByOne)
			env.Setenv("TESTDATA", home+"/testdata")
			env.Defer(func() { t.Chdir(home) })
			t.Chdir(env.WorkDir)
			return nil
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){
			"wavestep": func(ts *testscript.TestScript, _ bool, args []string) { wavestep(ts, exitOK, args) },
			"exits": func(ts *testscript.TestScript, _ bool, args []string) {
				status, err := strconv.Atoi(args[0])
				ts.Check(err)
				wavestep(ts, status, args[1:])
			},
		},
	})
}

func TestManualListsEverySubcommandAndFlag(t *testing.T) {
	page, err := os.ReadFile("../../docs/commands.md")
	if err != nil {
		t.Fatal(err)
	}
	for _, cmd := range append(newRoot().Commands(), &cobra.Command{Use: "completion"}) {
		if !strings.Contains(string(page), "`wavestep "+cmd.Name()) {
			t.Errorf("the manual lacks the subcommand %s", cmd.Name())
		}
		cmd.Flags().VisitAll(func(flag *pflag.Flag) {
			if !strings.Contains(string(page), "--"+flag.Name) {
				t.Errorf("the manual lacks --%s of %s", flag.Name, cmd.Name())
			}
		})
	}
}
