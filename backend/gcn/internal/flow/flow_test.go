package flow_test

import (
	"fmt"
	"strings"
	"testing"

	"wavestep/backend/gcn/internal/gcntest"
	"wavestep/backend/internal/maze"
	"wavestep/ir/launch"
	"wavestep/ir/target"
)

func compile(t *testing.T, text string) *gcntest.Build {
	t.Helper()
	build, err := gcntest.Compile(text, target.Defaults())
	if err != nil {
		t.Fatalf("%v\n%s", err, text)
	}
	return build
}

func TestLanesFindTheirWayThroughAnyControlFlow(t *testing.T) {
	for seed := range uint64(300) {
		build, err := gcntest.Compile(maze.Kernel(seed), gcntest.Options(gcntest.TargetFor(seed)))
		if err == nil {
			err = build.Compare(maze.Launch(seed))
		}
		if err != nil {
			t.Errorf("seed %d, %s: %v", seed, gcntest.TargetFor(seed), err)
		}
	}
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
		assembly := compile(t, "define void @f(ptr addrspace(1) %p, i32 "+c.attribute+" %x) {\n"+c.body+"\nend: ret void\n}").Assembly
		if got := control(assembly); got != c.want {
			t.Errorf("%s: got %q, want %q in\n%s", c.name, got, c.want, assembly)
		}
	}
}

func TestTheCasesOfASwitchDoNotAllWaitAtOnce(t *testing.T) {
	var labels, cases, incoming strings.Builder
	for i := range 60 {
		fmt.Fprintf(&labels, "i32 %d, label %%c%[1]d ", i)
		fmt.Fprintf(&cases, "c%d: store volatile i32 %d, ptr addrspace(1) %%at\nbr label %%end\n", i, 7*i)
		fmt.Fprintf(&incoming, ", [%d, %%c%d]", i*i, i)
	}
	build := compile(t, `define amdgpu_kernel void @k(ptr addrspace(1) %out) {
		%id = call i32 @llvm.amdgcn.workitem.id.x()
		%at = getelementptr [2 x i32], ptr addrspace(1) %out, i32 %id
		switch i32 %id, label %end [`+labels.String()+"]\n"+cases.String()+`
	end:
		%r = phi i32 [-1, %0]`+incoming.String()+`
		%second = getelementptr i32, ptr addrspace(1) %at, i32 1
		store i32 %r, ptr addrspace(1) %second
		ret void
	}`)
	if stats := build.Functions[0].Stats; stats.SGPRs > 40 || stats.SGPRSpills > 0 {
		t.Errorf("got %v, want at most 40 SGPRs", stats)
	}
	l := launch.Launch{Kernel: "k", Grid: []uint32{64}, Group: []uint32{64}, Args: []launch.Arg{{Kind: launch.Buffer, Size: 64 * 8}}}
	if err := build.Compare(l); err != nil {
		t.Error(err)
	}
}
