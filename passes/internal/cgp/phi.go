package cgp

import (
	"slices"

	"wavestep/ir"
	"wavestep/ir/target"
)

// breakPhi breaks a phi of a large vector into phis of at most 32 bits or one lane, so
// that a lane which is unused or constant costs no register.
func (p *pass) breakPhi(phi *ir.Inst) bool {
	t := phi.Type()
	if !p.options.BreakLargePhis || t.Lanes() == 1 || p.fn.Layout().Bits(t) <= int64(p.options.LargePhiBits) {
		return false
	}
	try := p.rec.Try("break-phi", phi.Ref())
	defer try.End()
	careless := p.options.Bugs.Has(target.SlicePlacement)
	for i, pred := range phi.Incoming() {
		if end := pred.Last(); end == phi.Operand(i) && !careless || end.Op.IsPad() {
			return try.Decline("%v comes from a block whose %v leaves no place to slice it", phi.Operand(i), end.Op)
		}
	}
	if first := phi.Block().FirstNonPhi(); first.Op == ir.CatchSwitch {
		return try.Decline("%v leaves no place to put the slices together", first)
	}
	const tally = "in the chain of %[3]v, %[1]d of %[2]d phis take a vector that comes apart for free; the least is %[4]d"
	if p.options.ForceBreakLargePhis {
		if !try.Fire("%v has %d bits, and amdgpu-codegenprepare-force-break-large-phis is on", phi, p.fn.Layout().Bits(t)) {
			return false
		}
	} else if chain := p.chainOf(phi); chain.promising < chain.needed() {
		return try.Decline(tally, chain.promising, chain.size, phi, chain.needed())
	} else if !try.Fire(tally, chain.promising, chain.size, phi, chain.needed()) {
		return false
	}
	return p.replace(phi, p.slicePhi(phi))
}

// phiChain describes the phis that feed one another. They are broken all or none, since
// a mixture would take the vector apart and rebuild it between them.
type phiChain struct{ size, promising int }

// needed returns two thirds of the chain, rounded up.
func (c *phiChain) needed() int { return (2*c.size + 2) / 3 }

func (p *pass) chainOf(start *ir.Inst) *phiChain {
	if chain := p.chains[start]; chain != nil {
		return chain
	}
	chain := &phiChain{}
	var work []*ir.Inst
	reach := func(v ir.Value) {
		if phi := ir.As(v, ir.Phi); phi != nil && p.chains[phi] != chain {
			p.chains[phi], work = chain, append(work, phi)
		}
	}
	for reach(start); chain.size < len(work); chain.size++ {
		phi := work[chain.size]
		if slices.ContainsFunc(phi.Operands(), comesApart) {
			chain.promising++
		}
		for _, v := range phi.Operands() {
			reach(v)
		}
		for _, use := range phi.Uses() {
			reach(use.User)
		}
	}
	return chain
}

// comesApart reports whether instruction selection, which sees one block at a time, can
// take lanes from a vector without building it.
func comesApart(v ir.Value) bool {
	beside := func(inst *ir.Inst, operand int) bool {
		source, ok := inst.Operand(operand).(*ir.Inst)
		return ok && source.Block() == inst.Block()
	}
	lanes, written := uint64(v.Type().Len), map[uint64]bool{}
	for insert := ir.As(v, ir.InsertElement); insert != nil; insert = ir.As(v, ir.InsertElement) {
		lane := ir.Number(insert.Operand(2))
		v = insert.Operand(0)
		// In unreachable code a chain can be a ring, which the test of order breaks.
		source, computed := v.(*ir.Inst)
		if lane == nil || lane.Bits() >= lanes || computed && (!beside(insert, 0) || !source.Precedes(insert)) {
			return false
		}
		written[lane.Bits()] = true
		if uint64(len(written)) == lanes {
			return true
		}
	}
	if shuffle := ir.As(v, ir.ShuffleVector); shuffle != nil {
		return ir.IsConstant(shuffle.Operand(1)) || beside(shuffle, 0) || beside(shuffle, 1)
	}
	return ir.IsConstant(v)
}

// slice is a run of lanes that gets a phi of its own.
type slice struct {
	first, lanes int
	phi          *ir.Inst
}

// slicesOf packs lanes of 8 and 16 bits into registers, and leaves the rest single.
func (p *pass) slicesOf(t *ir.Type) []slice {
	packed := 1
	if bits := p.fn.Layout().Bits(t.Elem); bits == 8 || bits == 16 {
		packed = 32 / int(bits)
	}
	var all []slice
	for first := 0; first < t.Len; first += packed {
		if first+packed > t.Len {
			packed = 1
		}
		all = append(all, slice{first: first, lanes: packed})
	}
	return all
}

func (s slice) of(b *ir.Builder, vector ir.Value) ir.Value {
	if s.lanes == 1 {
		return b.ExtractElement(vector, s.first)
	}
	mask := make([]int, s.lanes)
	for i := range mask {
		mask[i] = s.first + i
	}
	return b.Shuffle(vector, ir.Poison(vector.Type()), mask)
}

// slicePhi makes the small phis, and returns the vector put together from them.
func (p *pass) slicePhi(phi *ir.Inst) ir.Value {
	t, block := phi.Type(), phi.Block()
	parts := p.slicesOf(t)
	located := func(at ir.Position, line *ir.Inst) *ir.Builder {
		b := ir.NewBuilder(at, phi)
		b.Location = line.Meta.Get(ir.DebugLocation)
		return b
	}
	var b *ir.Builder
	for i, part := range parts {
		b = located(ir.AfterPhis(block), block.FirstNonPhi())
		partType := t.Elem
		if part.lanes > 1 {
			partType = ir.Vector(part.lanes, t.Elem)
		}
		parts[i].phi = b.Phi(partType)
		if !p.options.Bugs.Has(target.SlicePlacement) {
			b.At = ir.AtStart(block) // after any landingpad
		}
		cut := map[*ir.Block]ir.Value{} // two edges from one block must bring one value
		for k, pred := range phi.Incoming() {
			if cut[pred] == nil {
				place, computed := phi.Operand(k).(*ir.Inst)
				if !computed {
					place = pred.Last()
				}
				cut[pred] = part.of(located(ir.Before(pred.Last()), place), phi.Operand(k))
			}
			parts[i].phi.AddIncoming(cut[pred], pred)
		}
	}
	var vector ir.Value = ir.Poison(t)
	for _, part := range parts {
		if part.lanes == 1 {
			vector = b.InsertElement(vector, part.phi, part.first)
		} else {
			vector = b.Intrinsic(ir.LLVMVectorInsert, t, vector, part.phi, i64(int64(part.first)))
		}
	}
	return vector
}
