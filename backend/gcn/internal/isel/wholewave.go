package isel

// This file selects whole-wave mode. At the call that ends it, the computation that leads
// there is selected once more, for all lanes. What is left of the first time is dead code.

import (
	"slices"
	"strings"

	"wavestep/backend/gcn/internal/fit"
	"wavestep/backend/gcn/internal/machine"
	"wavestep/backend/gcn/isa"
	"wavestep/backend/mir"
	"wavestep/ir"
)

// mostWholeWave bounds the instructions of one computation in whole-wave mode.
const mostWholeWave = 2048

func (s *selector) wholeWaveIntrinsic(call *ir.Inst) ([]word, bool) {
	switch call.Intrinsic() {
	case ir.GCNSetInactive:
		s.activeAt[call] = s.in(s.f.Exec(), mir.Scalar)
		return s.words(call.Arg(0)), true
	case ir.GCNStrictWwm:
		return s.inWholeWave(call), true
	}
	return nil, false
}

// readsOtherLanes reports whether an instruction's result depends on its operands in other lanes.
func readsOtherLanes(inst *ir.Inst) bool {
	switch in := inst.Intrinsic(); in {
	case ir.GCNDsBpermute, ir.GCNDsPermute, ir.GCNDsSwizzle, ir.GCNUpdateDpp, ir.GCNMovDpp:
		return true
	case ir.UnknownIntrinsic:
		name := targetName(inst)
		return strings.HasPrefix(name, "permlane") || name == "mov.dpp8" || name == "ds.bpermute.fi.b32"
	default:
		return in.SamePerWave() && inst.Effects().Any() == ir.NoAccess
	}
}

func endsWholeWave(inst *ir.Inst) bool {
	return inst.Intrinsic() == ir.GCNStrictWwm || inst.Op == ir.Call && (targetName(inst) == "wwm" || targetName(inst) == "strict.wqm")
}

// slice is the computation that leads to a value.
type slice struct {
	*selector
	// steps are in the order of their dependences, and inputs are what they take from ordinary code.
	steps, inputs []*ir.Inst
	// seen says whether the inactive lanes of an instruction are read.
	seen    map[*ir.Inst]bool
	crosses bool
}

func (c *slice) add(v ir.Value, isRead bool) {
	inst, ok := v.(*ir.Inst)
	wasRead, isKnown := c.seen[inst]
	if !ok || isKnown && (wasRead || !isRead) || len(c.seen) > mostWholeWave {
		return
	}
	c.seen[inst] = isRead
	crosses := readsOtherLanes(inst)
	c.crosses = c.crosses || crosses
	isPure := inst.Op != ir.Phi && inst.Op != ir.Alloca && inst.Effects().Any() == ir.NoAccess &&
		(inst.Op != ir.Call || inst.Intrinsic() != ir.NotIntrinsic)
	switch {
	case inst.Intrinsic() == ir.GCNSetInactive:
		c.add(inst.Arg(1), isRead)
	case isPure || crosses || endsWholeWave(inst):
		for _, operand := range inst.Operands() {
			c.add(operand, isRead || crosses)
		}
	case isRead && c.uniform.Divergent(inst):
		c.refuse("whole-wave mode that reads the inactive lanes of %v, which has not passed through set.inactive", inst)
	case !isKnown:
		c.inputs = append(c.inputs, inst)
		fallthrough
	default:
		return
	}
	if !isKnown {
		c.steps = append(c.steps, inst)
	}
}

// inWholeWave returns the argument of a call as it comes out if all lanes compute it.
func (s *selector) inWholeWave(call *ir.Inst) []word {
	c := &slice{selector: s, seen: map[*ir.Inst]bool{}}
	c.add(call.Arg(0), false)
	if len(c.seen) > mostWholeWave {
		return s.refuse("more than %d instructions in whole-wave mode", mostWholeWave)
	}
	if !c.crosses || s.err != nil {
		return s.words(call.Arg(0))
	}
	active := map[*ir.Inst][]word{}
	for _, inst := range c.steps {
		if inst.Intrinsic() == ir.GCNSetInactive {
			active[inst] = s.pack(inst.Type(), s.words(inst), nil)
		}
	}
	for inst := range c.seen {
		ws := s.values[inst.ID()]
		bits, isPacked := s.packed[inst]
		defer func() {
			s.values[inst.ID()] = ws
			delete(s.packed, inst)
			if isPacked {
				s.packed[inst] = bits
			}
		}()
	}
	for _, inst := range c.inputs {
		s.spreadUniform(inst)
	}
	block, before := s.block, s.block.Last()
	for _, inst := range c.steps {
		delete(s.packed, inst)
		s.inst = inst
		s.values[inst.ID()] = s.inAllLanes(inst, active[inst])
	}
	s.inst = call
	ws := slices.Clone(s.words(call.Arg(0)))
	if s.block != block {
		return s.refuse("an operation that needs a loop, in whole-wave mode")
	}
	first := block.First()
	if before != nil {
		first = before.Next()
	}
	s.setAside(first, ws)
	return ws
}

// spreadUniform makes a uniform value hold in inactive lanes too.
func (s *selector) spreadUniform(inst *ir.Inst) {
	if s.uniform.Divergent(inst) || inst.Op == ir.Alloca {
		return
	}
	ws := s.words(inst)
	delete(s.packed, inst)
	s.values[inst.ID()] = s.scalars(ws)
	if inst.Type() == ir.I1 && !isConst(ws[0]) {
		s.setSCC(ws[0])
		s.values[inst.ID()] = []word{s.op(s.f.Set.Mask.Select, s.f.AllLanes(), s.f.NoLanes())}
	}
}

func (s *selector) inAllLanes(inst *ir.Inst, active []word) []word {
	switch {
	case endsWholeWave(inst):
		return s.words(inst.Arg(0))
	case inst.Intrinsic() != ir.GCNSetInactive:
		return s.instruction(inst)
	}
	packed := slices.Clone(s.pack(inst.Type(), s.words(inst.Arg(1)), nil))
	for k, inactive := range packed {
		packed[k] = s.op(isa.VCndmaskB32, inactive, active[k], s.activeAt[inst])
	}
	return s.unpack(inst.Type(), packed, nil)
}

// setAside makes the instructions from one on run in all lanes, on VGPRs of their own, and brings some words out in place.
func (s *selector) setAside(first *mir.Inst, results []word) {
	var insts []*mir.Inst
	lastUse := map[mir.Temp]*mir.Inst{}
	for inst := first; inst != nil; inst = inst.Next() {
		insts = append(insts, inst)
		for _, o := range inst.Operands() {
			lastUse[o.Temp()] = inst
		}
	}
	for _, w := range results {
		lastUse[w.Temp()] = nil
	}
	var taken mir.RegSet
	homes := map[mir.Temp]mir.Reg{}
	for _, inst := range insts {
		for _, def := range inst.Defs() {
			if def.Class.Bank != mir.Vector {
				continue
			}
			r, size := mir.Reg(isa.V0), int(def.Class.Size)
			for taken.HasAny(r, size) {
				r += mir.Reg(min(size, 2))
			}
			taken.Add(r, size)
			homes[def.Temp()] = r
			s.f.Interface.WholeWaveVGPRs = max(s.f.Interface.WholeWaveVGPRs, int(r)-int(isa.V0)+size)
		}
		for _, o := range inst.Operands() {
			if r, ok := homes[o.Temp()]; ok && lastUse[o.Temp()] == inst {
				taken.Remove(r, int(o.Class.Size))
			}
		}
		s.wrap(inst, homes, false)
	}
	for k, w := range results {
		if _, ok := homes[w.Temp()]; ok {
			results[k] = s.pseudo(mir.Copy, w.Class, w)
			s.wrap(s.block.Last(), homes, true)
		}
	}
}

// wrap turns vector code into a [machine.WholeWave]. Scalar code only learns that all lanes are on.
func (s *selector) wrap(inst *mir.Inst, homes map[mir.Temp]mir.Reg, active bool) {
	wrapped := &machine.Wrapped{Inner: inst.Clone(), Tied: -1, Active: active, Name: inst.OpName()}
	inner := &wrapped.Inner
	for k, arg := range inner.Args {
		if arg == s.f.Exec() {
			inner.Args[k] = s.f.AllLanes()
		} else if machine.TiedTo(inst, k) == 0 {
			wrapped.Tied = k
		}
	}
	if !machine.Info(inst).Format.IsVALU() && !slices.ContainsFunc(inst.Defs(), fit.IsVector) {
		inst.Set(*inner)
		return
	}
	if inst.Op.IsPseudo() && !machine.IsMove(inst) || machine.Info(inst).Matrix != nil || len(inst.Defs()) > 1 && wrapped.Tied >= 0 {
		s.refuse("%s in whole-wave mode", inst.OpName())
	}
	place := func(operands []mir.Operand) (temps []mir.Operand) {
		for k, o := range operands {
			if r, ok := homes[o.Temp()]; ok {
				operands[k] = mir.Phys(r, o.Class)
				operands[k].Flags = o.Flags & (fit.Signs | mir.Sext)
			} else if o.IsTemp() {
				temps = append(temps, o)
			}
		}
		return temps
	}
	inst.Set(mir.Content{Op: machine.WholeWave, Defs: place(inner.Defs), Args: place(inner.Args), Extra: wrapped})
}
