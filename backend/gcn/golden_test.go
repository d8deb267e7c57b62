package gcn_test

import (
	"crypto/sha256"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"text/tabwriter"

	udiff "github.com/aymanbagabas/go-udiff"

	"wavestep/backend"
	"wavestep/backend/gcn/internal/gcntest"
	"wavestep/backend/internal/maze"
	"wavestep/ir/target"
)

var update = flag.Bool("update", false, "rewrite the golden figures")

// goldenCPUs each have a file of figures in testdata/golden.
var goldenCPUs = []string{"gfx900"}

type namedModule struct{ name, text string }

// goldenModules returns the kernels in testdata/golden, and some generated ones that spill, call and branch.
func goldenModules(t *testing.T) (modules []namedModule) {
	paths, _ := filepath.Glob("testdata/golden/*.ll") // the pattern is valid
	for _, path := range paths {
		text, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		modules = append(modules, namedModule{filepath.Base(path), string(text)})
	}
	for seed := range uint64(4) {
		modules = append(modules,
			namedModule{fmt.Sprint("crowd-", seed), crowdedModule(seed)},
			namedModule{fmt.Sprint("maze-", seed), maze.Kernel(seed)})
	}
	return modules
}

// TestGoldenFigures notices any change in the code. Where one is meant, run it with -update and read the difference.
func TestGoldenFigures(t *testing.T) {
	for _, cpu := range goldenCPUs {
		t.Run(cpu, func(t *testing.T) {
			got, path := goldenTable(t, cpu), "testdata/golden/"+cpu+".txt"
			if *update {
				if err := os.WriteFile(path, []byte(got), 0o644); err != nil {
					t.Fatal(err)
				}
			}
			want, err := os.ReadFile(path)
			if err != nil {
				t.Fatal(err)
			}
			if got != string(want) {
				t.Errorf("the code has changed; -update accepts it:\n%s", udiff.Unified(path, "now", string(want), got))
			}
		})
	}
}

func goldenTable(t *testing.T, cpu string) string {
	options := target.Defaults()
	if err := options.Set("mcpu", cpu); err != nil {
		t.Fatal(err)
	}
	rows := []string{"module\tfunction\tVGPRs\tSGPRs\tscratch\tinstructions\twaits\tnops\tdigest"}
	for _, module := range goldenModules(t) {
		build, err := gcntest.Compile(module.text, options)
		if err != nil {
			t.Fatalf("%s: %v", module.name, err)
		}
		for _, f := range build.Functions {
			rows = append(rows, module.name+"\t"+figuresOf(f))
		}
	}
	var table strings.Builder
	columns := tabwriter.NewWriter(&table, 0, 0, 2, ' ', 0)
	_, _ = fmt.Fprintln(columns, strings.Join(rows, "\n")) // a Builder never fails
	_ = columns.Flush()
	return table.String()
}

func figuresOf(f *backend.Code) string {
	var listing []byte
	var waits, nops int
	for line := range f.Lines.All() {
		listing = fmt.Appendf(listing, "%s %x\n", line.Text, line.Bytes)
		switch {
		case strings.HasPrefix(line.Text, "s_wait"):
			waits++
		case strings.HasPrefix(line.Text, "s_nop"):
			nops++
		}
	}
	s := f.Stats
	return fmt.Sprintf("%v\t%d\t%d\t%d\t%d\t%d\t%d\t%.6x",
		f.Global, s.VGPRs, s.SGPRs, s.ScratchBytes, s.Instructions, waits, nops, sha256.Sum256(listing))
}
