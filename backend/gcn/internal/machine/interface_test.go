package machine

import (
	"slices"
	"testing"

	"wavestep/backend/gcn/isa"
	"wavestep/ir"
	"wavestep/ir/parse"
)

func module(t *testing.T, text string) *ir.Module {
	t.Helper()
	m, err := parse.Module("test.ll", text)
	if err != nil {
		t.Fatal(err)
	}
	return m
}

func TestKernelArguments(t *testing.T) {
	m := module(t, `declare amdgpu_kernel void @k(i8, <3 x i16>, ptr addrspace(4) byref([3 x i32]) align 32, i1)`)
	got := KernelArguments(m.Globals[0])
	want := []KernelArgument{{0, 1, false}, {8, 8, false}, {32, 12, true}, {44, 1, false}}
	if !slices.Equal(got.Args, want) || got.Bytes != 45 || got.Hidden != 48 || got.Align != 32 {
		t.Errorf("got %+v", got)
	}
}

func TestKernelRegisters(t *testing.T) {
	var set Inputs
	set.Add(ScratchDescriptor, DispatchPtr, KernargPtr, WorkgroupIDX, WorkgroupIDZ, WaveOffset, WorkitemIDZ)
	for in, want := range map[Input]isa.Reg{KernargPtr: 6, WorkgroupIDX: 8, WorkgroupIDZ: 9, WaveOffset: 10, WorkitemIDZ: isa.V(2)} {
		if got := set.KernelReg(in); got != want {
			t.Errorf("input %d arrives in %v, want %v", in, got, want)
		}
	}
}

func layoutForCallee(t *testing.T, m *ir.Module) *LocalLayout {
	t.Helper()
	callee, err := m.Lookup(ir.Name{Text: "callee"}).Body()
	if err != nil {
		t.Fatal(err)
	}
	layout, err := NewLocalMemory(m).Layout(callee)
	if err != nil {
		t.Fatal(err)
	}
	return layout
}

func TestVariablesThatNoKernelReachesDoNotOverlap(t *testing.T) {
	layout := layoutForCallee(t, module(t, `
		@a = addrspace(3) global i16 poison
		@b = addrspace(3) global i32 poison
		define void @callee() {
			store i16 1, ptr addrspace(3) @a
			store i32 2, ptr addrspace(3) @b
			ret void
		}`))
	if a, b := layout.Address[ir.Name{Text: "a"}], layout.Address[ir.Name{Text: "b"}]; a != 0 || b != 4 {
		t.Errorf("the variables are at %d and %d, want 0 and 4", a, b)
	}
}

// A variable that a callee uses has one address; the kernels' own variables overlap
// after it, and the one that the dispatch sizes comes last.
func TestLocalLayout(t *testing.T) {
	m := module(t, `
		@dynamic = external addrspace(3) global [0 x i64], align 8
		@first = addrspace(3) global [100 x i8] poison, align 1
		@second = addrspace(3) global [5 x i32] poison, align 4
		@shared = addrspace(3) global i16 poison, align 2
		define void @callee() {
			store i16 0, ptr addrspace(3) @shared
			ret void
		}
		define amdgpu_kernel void @one() {
			store i64 0, ptr addrspace(3) @dynamic
			store i8 0, ptr addrspace(3) getelementptr (i8, ptr addrspace(3) @first, i32 9)
			call void @callee()
			ret void
		}
		define amdgpu_kernel void @two(ptr %f) {
			store i32 0, ptr addrspace(3) @second
			call void %f()
			ret void
		}`)
	layout := layoutForCallee(t, m)
	for name, want := range map[string]int64{"shared": 0, "first": 2, "second": 4, "dynamic": 104} {
		if got := layout.Address[ir.Name{Text: name}]; got != want {
			t.Errorf("@%s is at %d, want %d", name, got, want)
		}
	}
	if one, two := layout.Bytes[ir.Name{Text: "one"}], layout.Bytes[ir.Name{Text: "two"}]; one != 104 || two != 24 {
		t.Errorf("the kernels take %d and %d bytes, want 104 and 24", one, two)
	}
}
