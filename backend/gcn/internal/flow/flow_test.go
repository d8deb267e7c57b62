package flow_test

import (
	"bytes"
	"strings"
	"testing"

	"wavestep/backend"
	"wavestep/backend/gcn/sim"
	"wavestep/backend/internal/maze"
	"wavestep/ir"
	"wavestep/ir/interp"
	"wavestep/ir/launch"
	"wavestep/ir/parse"
	"wavestep/ir/target"
)

func TestLanesFindTheirWayThroughAnyControlFlow(t *testing.T) {
	for seed := range uint64(300) {
		module, assembly := compile(t, maze.Kernel(seed))
		want, err := interp.New(module, (*ir.Global).Body, interp.Options{}).Run(maze.Launch(seed), launch.Limits{})
		if err != nil {
			t.Fatal(err)
		}
		program, err := sim.Load("maze.s", assembly)
		if err != nil {
			t.Fatal(err)
		}
		got, err := program.Run(maze.Launch(seed), launch.Limits{})
		if err != nil || !bytes.Equal(got.Buffers[0], want.Buffers[0]) {
			t.Errorf("seed %d: wrong result, or %v", seed, err)
		}
	}
}

func compile(t *testing.T, text string) (*ir.Module, string) {
	t.Helper()
	module, err := parse.Module("test.ll", text)
	if err != nil {
		t.Fatal(err)
	}
	options := target.Defaults()
	var assembly strings.Builder
	_, err = backend.WriteModule(&assembly, module, backend.Output{Options: &options}, func(g *ir.Global) (*backend.Result, error) {
		f, err := g.Body()
		if err != nil {
			return nil, err
		}
		return backend.Compile(f, backend.Env{Options: &options, Verify: true})
	})
	if err != nil {
		t.Fatalf("%v\n%s", err, text)
	}
	return module, assembly.String()
}

// control returns the mnemonics of the instructions that branch or name EXEC.
func control(assembly string) string {
	var mnemonics []string
	for line := range strings.Lines(assembly) {
		if fields := strings.Fields(line); strings.HasPrefix(line, "\ts_") && (strings.Contains(line, "exec") || strings.Contains(line, "branch")) {
			mnemonics = append(mnemonics, fields[0])
		}
	}
	return strings.Join(mnemonics, " ")
}

func TestPlainControlFlowGivesTheUsualIdioms(t *testing.T) {
	const (
		diamond = `%c = icmp ult i32 %x, 7
			br i1 %c, label %a, label %b
		a:	store volatile i32 1, ptr addrspace(1) %p
			br label %end
		b:	store volatile i32 2, ptr addrspace(1) %p
			br label %end`
		loop = `br label %loop
		loop:	%i = phi i32 [ 0, %0 ], [ %next, %loop ]
			store volatile i32 %i, ptr addrspace(1) %p
			%next = add i32 %i, 1
			%c = icmp ult i32 %next, %x
			br i1 %c, label %loop, label %end`
	)
	for _, c := range []struct{ name, attribute, body, want string }{
		{"uniform if", "inreg", diamond, "s_cbranch_scc1 s_branch"},
		{"divergent if", "", diamond, "s_andn1_saveexec_b64 s_cbranch_execz s_and_b64 s_cbranch_execz s_mov_b64"},
		{"uniform loop", "inreg", loop, "s_cbranch_scc1"},
		{"divergent loop", "", loop, "s_mov_b64 s_and_saveexec_b64 s_cbranch_execnz s_mov_b64"},
	} {
		_, assembly := compile(t, "define void @f(ptr addrspace(1) %p, i32 "+c.attribute+" %x) {\n"+c.body+"\nend: ret void\n}")
		if got := control(assembly); got != c.want {
			t.Errorf("%s: got %q, want %q in\n%s", c.name, got, c.want, assembly)
		}
	}
}
