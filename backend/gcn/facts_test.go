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

// TestMemoryFactsLastToTheEnd compares the facts of each access in the final code, merged loads and all.
func TestMemoryFactsLastToTheEnd(t *testing.T) {
	module, err := parse.Module("test.ll", `target triple = "amdgcn-amd-amdhsa"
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
	var got []mir.Memory
	for inst := range result.Unit.Functions()[0].Insts() {
		if inst.Memory.Regions() != 0 {
			got = append(got, inst.Memory)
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
