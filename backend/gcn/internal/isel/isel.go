// Package isel selects GCN instructions for legal IR.
//
// Blocks are selected in order, one IR instruction at a time. Every IR value is a
// list of words: operands of 32 bits, each a constant, an SGPR or a VGPR. An i1
// is one word too, but that word is a lane mask, whose bits mean nothing in
// inactive lanes. A narrower value has a word to itself, with any upper bits.
// Words are joined into tuples only where an instruction needs one. A vector of
// narrow elements may also be held as its dwords: see [selector.bitsOf].
//
// An operation goes to the scalar unit if all its words are scalar and that unit
// can do it. Uniformity is thus consulted only for phis, conditions and loads.
//
// A pattern selects from the operands of its operands. What it leaves unused, the
// combiner removes. No pattern looks through a phi, so none reaches into a loop
// that lanes may have left at different times.
package isel

import (
	"fmt"
	"slices"

	"wavestep/analysis"
	"wavestep/analysis/known"
	"wavestep/backend/gcn/internal/machine"
	"wavestep/backend/gcn/isa"
	"wavestep/backend/internal/code"
	"wavestep/backend/mir"
	"wavestep/ir"
	"wavestep/ir/target"
)

// selector holds the state of selecting one function.
type selector struct {
	f       *machine.Function
	global  *ir.Global
	layout  *ir.DataLayout
	uniform *analysis.Uniformity
	local   *machine.LocalLayout
	model   memoryModel
	// flushesFloats is set if float denormals are zeros, both as operands and as results.
	flushesFloats bool
	known         known.Facts
	memory        *analysis.MemDep

	values  [][]word     // by IR ID
	blocks  []*mir.Block // by IR ID
	phis    []*phi       // by IR ID
	inVGPRs []bool       // by IR ID: the forecast that gives phis their bank
	temps   []tempInfo   // by temp
	objects map[ir.Value]*mir.FrameObject
	// scalarLoads says, by IR ID, which loads go through the scalar cache.
	scalarLoads []bool
	// packed has the dwords of the vectors of narrow elements that have not been taken apart.
	packed map[ir.Value][]word
	// resources has the buffer resources that are already in a tuple of SGPRs.
	resources map[ir.Value]mir.Operand

	inputs         [machine.NumInputs]word
	resultPtr      word              // where results go that do not fit the registers
	returnAddress  mir.Operand       // as it arrives, if the function reads it
	variadic       []word            // the pointer to the variable arguments
	preloaded      []word            // the first dwords of a kernel's arguments
	activeAt       map[*ir.Inst]word // the lanes at each set.inactive
	implicitBuffer mir.Operand       // what Mesa passes every shader
	live           word              // the lanes of a pixel shader that are no helpers, if it has any

	order   []*mir.Block // of the blocks so far
	block   *mir.Block   // where code goes
	inst    *ir.Inst     // what it serves
	lastPhi *mir.Inst
	err     error

	reasons       *reasons
	reasonNumbers map[fmt.Stringer]int32
}

// Run fills an empty machine function from its IR, which must be legal.
func Run(f *machine.Function) error {
	cfg := analysis.NewCFG(f.IR)
	ids := f.IR.NumIDs()
	s := &selector{
		f: f, global: f.IR.Global(), layout: f.IR.Layout(), uniform: analysis.NewUniformity(cfg),
		values: make([][]word, ids), blocks: make([]*mir.Block, ids), phis: make([]*phi, ids),
		temps: make([]tempInfo, 0, ids), activeAt: map[*ir.Inst]word{},
		objects: map[ir.Value]*mir.FrameObject{}, known: known.New(f.IR).Unfrozen(), model: modelOf(f),
		packed: map[ir.Value][]word{}, resources: map[ir.Value]mir.Operand{},
		reasons: &reasons{f: f.Function}, reasonNumbers: map[fmt.Stringer]int32{},
	}
	s.local, s.err = f.Local.Layout(f.IR)
	if s.err != nil {
		return s.err
	}
	mode := target.Denormals(s.global, ir.Float)
	s.flushesFloats = mode.Input.Flushes() && mode.Output.Flushes()
	s.memory = analysis.NewMemDep(cfg)
	s.findScalarLoads()
	s.forecastBanks()

	s.record(nil, s.enter)
	for b := range f.IR.Blocks() {
		s.block = s.blocks[b.ID()]
		s.order = append(s.order, s.block)
		for inst := b.First(); inst != nil && s.err == nil; inst = inst.Next() {
			s.record(inst, func() { s.values[inst.ID()] = s.instruction(inst) })
		}
	}
	if !slices.Equal(s.order, f.Blocks()) {
		f.SetBlocks(s.order)
	}
	return s.err
}

// refuse records that the current instruction cannot be selected. It returns
// words of the instruction's type, so that the caller can go on to its end.
func (s *selector) refuse(format string, args ...any) []word {
	if s.err == nil {
		s.err = code.Refuse(s.inst, format, args...)
	}
	if s.inst == nil {
		return nil
	}
	return s.zeros(s.inst.Type())
}

func (s *selector) instruction(inst *ir.Inst) []word {
	if t := inst.Type(); !s.supports(t) {
		s.err = code.Refuse(inst, "the type %v", t)
		return nil
	}
	if op := s.packedOp(inst); op != isa.Invalid {
		return s.twoLanes(inst, op)
	}
	switch op := inst.Op; op {
	case ir.Phi:
		return s.phi(inst)
	case ir.Br:
		s.branch(inst)
	case ir.Ret:
		s.ret(inst)
	case ir.Add, ir.Sub, ir.Mul, ir.Shl, ir.LShr, ir.AShr, ir.And, ir.Or, ir.Xor:
		return s.integer(inst)
	case ir.FAdd, ir.FSub, ir.FMul, ir.FDiv, ir.FNeg:
		return s.floating(inst)
	case ir.ICmp:
		return []word{s.icmp(inst.Pred, inst.Operand(0), inst.Operand(1))}
	case ir.FCmp:
		return []word{s.fcmp(inst.Pred, inst.Operand(0), inst.Operand(1))}
	case ir.Select:
		return s.selection(inst)
	case ir.Freeze:
		return s.words(inst.Operand(0))
	case ir.GetElementPtr:
		return s.elementPointer(inst)
	case ir.Alloca:
		return s.alloca(inst)
	case ir.Load:
		return s.load(inst)
	case ir.Store:
		s.store(inst)
	case ir.AtomicRMW, ir.CmpXchg:
		return s.atomic(inst)
	case ir.Fence:
		s.fence(inst)
	case ir.ExtractElement, ir.InsertElement, ir.ExtractValue, ir.InsertValue:
		return s.member(inst)
	case ir.Call:
		if asm, ok := inst.Operand(0).(*ir.InlineAsm); ok {
			return s.inlineAsm(inst, asm)
		} else if inst.Intrinsic() != ir.NotIntrinsic {
			return s.intrinsic(inst)
		}
		return s.call(inst)
	default:
		if op.IsCast() {
			return s.cast(inst)
		}
		return s.refuse("the instruction %v", op)
	}
	return nil
}
