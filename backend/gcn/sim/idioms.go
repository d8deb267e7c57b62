package sim

// An atomic load that needs to reach no further than the work-group is the same
// instruction as a plain one. This file knows two by the code around them.

import (
	"slices"

	"wavestep/backend/gcn/isa"
	"wavestep/backend/gcn/object"
)

// idiom is what a read is for.
type idiom uint8

const (
	ordinary idiom = iota
	// polls: a loop does nothing else with memory than read this address, so it waits for another wave to write there.
	polls
	// seeds: it gives a compare-and-swap its first guess.
	seeds
)

// idiomReach is how many instructions may lie between the parts of an idiom.
const idiomReach = 48

func (p *Program) idiomOf(in *inst) idiom {
	access := &in.info.Access
	if access.Kind == isa.NoAccess || access.Kind == isa.Store || access.Bytes > widestAtomic || access.Stride != 0 || in.info.Format == isa.Scratch {
		return ordinary
	}
	if p.spins(in.index) {
		return polls
	}
	first := true
	for i, next := range p.ahead(in.index) {
		switch info := next.Info(); {
		case info.Access.Kind == isa.NoAccess:
			continue
		case first && next.Op == in.Op && next.Mods == in.Mods && p.spins(in.index+1+i):
			return polls // a compiler has put the first round before the loop
		case access.Kind == isa.Load && compares(info.Access.Update) && info.Access.Bytes == access.Bytes && (info.Format == isa.DS) == (in.info.Format == isa.DS):
			return seeds
		}
		first = false
	}
	return ordinary
}

func compares(update isa.Update) bool {
	return update == isa.AtomicCmpSwap || update == isa.AtomicCmpStore || update == isa.AtomicFCmpSwap || update == isa.AtomicFCmpStore
}

// ahead returns the instructions that follow one within reach, up to a barrier, a call or the end.
func (p *Program) ahead(index int) []object.Inst {
	code := p.Code[index+1 : min(index+1+idiomReach, len(p.Code))]
	for i := range code {
		if interrupts(&code[i]) {
			return code[:i]
		}
	}
	return code
}

func interrupts(in *object.Inst) bool {
	return in.Op == isa.SBarrier || in.Op == isa.SBarrierWait || in.Op == isa.SSetpcB64 || in.Op == isa.SEndpgm || in.Info().Is(isa.Call)
}

// spins reports whether an access is the only one of a small loop, and has the same address in each round.
func (p *Program) spins(index int) bool {
	access, ahead := &p.Code[index], p.ahead(index)
	for i := range ahead {
		if ahead[i].Info().Access.Kind != isa.NoAccess {
			return false
		}
		if to := ahead[i].Target; to == 0 || to > access.Address {
			continue
		}
		head, _ := p.Find(ahead[i].Target)
		if index-head > idiomReach {
			return false
		}
		before, loop := p.Code[head:index], p.Code[head:index+i+2]
		if slices.ContainsFunc(before, func(in object.Inst) bool { return interrupts(&in) || in.Info().Access.Kind != isa.NoAccess }) {
			return false
		}
		operands := access.Memory()
		return staysFixed(operands.Address, before, loop) && staysFixed(operands.Base, before, loop) && staysFixed(operands.Offset, before, loop)
	}
	return false
}

// staysFixed reports whether a loop leaves an operand alone, or copies it afresh in the instructions before its use.
func staysFixed(o *isa.Operand, before, loop []object.Inst) bool {
	for i := range isa.Reg(o.Size) {
		r := isa.R(o.Reg+i, 1)
		if lastWriter(&r, loop) == nil {
			continue
		}
		move := lastWriter(&r, before)
		if move == nil || move.Op != isa.VMovB32 && move.Op != isa.VMovB64 || lastWriter(&move.Src[0], loop) != nil {
			return false
		}
	}
	return true
}

func lastWriter(o *isa.Operand, code []object.Inst) *isa.Inst {
	for i := len(code) - 1; i >= 0; i-- {
		for in := &code[i].Inst; in != nil; in = in.Y {
			if in.Dst[0].Overlaps(o) || in.Dst[1].Overlaps(o) {
				return in
			}
		}
	}
	return nil
}
