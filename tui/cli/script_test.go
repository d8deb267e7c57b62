package cli

import (
	"context"
	"io"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
)

func execute(args []string, stdin io.Reader, stdout, stderr io.Writer) int {
	return executeIn(context.Background(), args, stdin, stdout, stderr)
}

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
			"shows": func(ts *testscript.TestScript, _ bool, args []string) {
				if !strings.Contains(ts.ReadFile("stdout")+ts.ReadFile("stderr"), args[0]) {
					ts.Fatalf("neither output has that text")
				}
			},
			"exits": func(ts *testscript.TestScript, _ bool, args []string) {
				status, err := strconv.Atoi(args[0])
				ts.Check(err)
				wavestep(ts, status, args[1:])
			},
		},
	})
}
