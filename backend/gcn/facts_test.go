package gcn_test

import (
	"slices"
	"testing"

	"wavestep/backend"
	"wavestep/backend/gcn/internal/gcntest"
	"wavestep/backend/mir"
	"wavestep/ir"
	"wavestep/ir/parse"
	"wavestep/ir/target"
)

// finalCode compiles the function @f.
func finalCode(t *testing.T, text string) *mir.Function {
	t.Helper()
	module, err := parse.Module("test.ll", text)
	if err != nil {
		t.Fatal(err)
	}
	f, err := module.Lookup(ir.Name{Text: "f"}).Body()
	if err != nil {
		t.Fatal(err)
	}
	result, err := backend.Compile(f, gcntest.Env(new(target.Defaults())))
	if err != nil {
		t.Fatal(err)
	}
	return result.Unit.Functions()[0]
}

// TestMemoryFactsLastToTheEnd compares the facts of each access in the final code, merged loads and all.
func TestMemoryFactsLastToTheEnd(t *testing.T) {
	code := finalCode(t, `target triple = "amdgcn-amd-amdhsa"
@table = external addrspace(1) global i32
define void @f(ptr addrspace(1) %g, ptr addrspace(3) %l, ptr addrspace(5) %p, ptr %any, ptr addrspace(4) inreg %c) {
  %g1 = getelementptr i32, ptr addrspace(1) %g, i32 1
  %a = load i32, ptr addrspace(1) %g, !invariant.load !{}
  %b = load i32, ptr addrspace(1) %g1
  %k = load i32, ptr addrspace(4) %c
  store i32 %a, ptr addrspace(5) %p, !nontemporal !{i32 1}
  store atomic i32 %b, ptr addrspace(3) %l seq_cst, align 4
  %tried = cmpxchg ptr %any, i32 %k, i32 0 syncscope("agent-one-as") release acquire
  %old = atomicrmw add ptr addrspace(1) %g, i32 1 monotonic
  fence syncscope("workgroup") release
  store volatile i32 %a, ptr addrspace(1) @table
  store volatile i32 %b, ptr addrspace(1) @table
  ret void
}`)
	var got []mir.Memory
	for inst := range code.Insts() {
		if inst.Memory.Regions() != 0 {
			facts := inst.Memory
			facts.Place, facts.Align = nil, 0
			got = append(got, facts)
		}
	}
	constant := mir.Memory{Kind: mir.Load, Space: ir.ConstantSpace, Invariant: true, Unclobbered: true}
	volatile := mir.Memory{Kind: mir.Store, Space: ir.GlobalSpace, Volatile: true}
	want := []mir.Memory{
		{Kind: mir.Load, Space: ir.GlobalSpace}, // only half of it is invariant
		constant,
		{Kind: mir.Store, Space: ir.PrivateSpace, Nontemporal: true},
		{Kind: mir.Store, Space: ir.LocalSpace, Ordering: ir.SeqCst, Scope: mir.WorkgroupScope},
		{Kind: mir.Update, Space: ir.FlatSpace, Ordering: ir.Release, Failure: ir.Acquire, Scope: mir.AgentScope, OneSpace: true},
		{Kind: mir.Update, Space: ir.GlobalSpace, Ordering: ir.Monotonic, Scope: mir.SystemScope},
		constant, // the address of @table is loaded once, though it serves volatile stores
		volatile,
		volatile,
	}
	if !slices.Equal(got, want) {
		t.Errorf("got  %+v\nwant %+v", got, want)
	}
}

// TestMachineAccessesKnowTheirPlaces asks of each store in the final code whether it may alias the first.
func TestMachineAccessesKnowTheirPlaces(t *testing.T) {
	code := finalCode(t, `target triple = "amdgcn-amd-amdhsa"
define amdgpu_kernel void @f(ptr addrspace(1) %a, ptr addrspace(1) %b, ptr addrspace(1) noalias %only, i32 %n) {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %i = add nsw i32 %id, %n
  %next = add nsw i32 %i, 1
  %first = getelementptr i16, ptr addrspace(1) %a, i32 %i
  %beside = getelementptr i16, ptr addrspace(1) %a, i32 %next
  %elsewhere = getelementptr i16, ptr addrspace(1) %a, i32 %n
  store volatile i16 0, ptr addrspace(1) %first
  store volatile i16 1, ptr addrspace(1) %beside
  store volatile i16 2, ptr addrspace(1) %elsewhere
  store volatile i16 3, ptr addrspace(1) %b
  store volatile i16 4, ptr addrspace(1) %only
  ret void
}`)
	var stores []mir.Memory
	var got []bool
	for inst := range code.Insts() {
		if inst.Memory.Kind == mir.Store {
			stores = append(stores, inst.Memory)
			got = append(got, stores[0].MayAlias(inst.Memory))
		}
	}
	if want := []bool{true, false, true, true, false}; !slices.Equal(got, want) {
		t.Fatalf("got %v, want %v", got, want)
	}
	if stores[1].Join(stores[4]).MayAlias(stores[0]) || !stores[4].Join(stores[3]).MayAlias(stores[0]) || !stores[3].Join(stores[4]).MayAlias(stores[0]) {
		t.Error("a joined access must alias exactly what one of its parts does")
	}
}
