package isa

import (
	"errors"
	"slices"
)

// This file holds the rules of a bundle. Hardware does not check them: a bundle
// that breaks one computes with the wrong operands.
//
// Registers are read over three cycles. In each, one register can be read in each
// channel. An instruction's swizzle says in which cycle it reads each source.

// Bundle is the ALU instructions that run together, in the order of their slots.
type Bundle []ALU

// Swizzle is an order of reading sources.
type Swizzle uint8

const readCycles = 3

// swizzles gives the cycle of each source, in a vector slot and in Trans.
var swizzles = [...]struct {
	name          string
	vector, trans []int
}{
	{"", []int{0, 1, 2}, []int{2, 1, 0}},
	{"BS:VEC_021/SCL_122", []int{0, 2, 1}, []int{1, 2, 2}},
	{"BS:VEC_120/SCL_212", []int{1, 2, 0}, []int{2, 1, 2}},
	{"BS:VEC_102/SCL_221", []int{1, 0, 2}, []int{2, 2, 1}},
	{"BS:VEC_201", []int{2, 0, 1}, nil},
	{"BS:VEC_210", []int{2, 1, 0}, nil},
}

func (s Swizzle) String() string { return swizzles[s].name }

var (
	errSlots     = errors.New("the instructions of the bundle do not fit its slots")
	errLiterals  = errors.New("the bundle has more than four literals")
	errConstants = errors.New("the bundle reads more than two pairs of cached constants")
	errPorts     = errors.New("the bundle's swizzles need a read port twice in one cycle")
	errAddress   = errors.New("the bundle both sets and uses AR.x")
	errResults   = errors.New("the bundle writes one result twice")
)

// Literals returns the distinct literals of the bundle, in order.
func (b Bundle) Literals() []Word {
	var words []Word
	for _, inst := range b {
		for _, s := range inst.Sources {
			if s.Kind == Literal && !slices.Contains(words, s.Word) {
				words = append(words, s.Word)
			}
		}
	}
	return words
}

// Size returns how many slots of a clause the bundle takes.
func (b Bundle) Size() int { return len(b) + (len(b.Literals())+1)/2 }

// assignSlots gives each instruction the slot that the hardware infers from their
// order: that of its result's channel, or Trans once the channels stop rising.
func (b Bundle) assignSlots() error {
	next := Slot(0)
	for i := range b {
		inst := &b[i]
		inst.Slot = Slot(inst.Result.Reg.Channel())
		if inst.Slot < next || inst.Op.Is(TransOnly) {
			inst.Slot = Trans
		}
		if inst.Slot < next || inst.Slot == Trans && inst.Op.Is(VectorOnly) {
			return errSlots
		}
		next = inst.Slot + 1
	}
	return nil
}

// check gives the instructions their slots, and tests every rule.
func (b Bundle) check() error {
	if err := b.checkResources(); err != nil {
		return err
	}
	var used ports
	for _, inst := range b {
		// llc lets a relative source share a port with the register that it counts from.
		inst.Sources = slices.Clone(inst.Sources)
		for k, s := range inst.Sources {
			if s.Kind == Relative {
				inst.Sources[k].Kind = Register
			}
		}
		if !used.reserve(&inst) {
			return errPorts
		}
	}
	return nil
}

func (b Bundle) checkResources() error {
	if err := b.assignSlots(); err != nil {
		return err
	}
	var pairs []Reg
	var setsAddress, usesAddress bool
	for i, inst := range b {
		for _, s := range inst.Sources {
			if s.Kind == Cached && !slices.Contains(pairs, s.Reg/2) {
				pairs = append(pairs, s.Reg/2)
			}
			usesAddress = usesAddress || s.Kind == Relative
		}
		usesAddress = usesAddress || inst.Result.Kind == Relative
		setsAddress = setsAddress || inst.Result.Kind == Address
		clashes := func(earlier ALU) bool {
			return earlier.Result == inst.Result && inst.Result.Kind != Masked && (earlier.Guard == inst.Guard || earlier.Guard == Always || inst.Guard == Always)
		}
		if slices.ContainsFunc(b[:i], clashes) {
			return errResults
		}
	}
	switch {
	case len(b.Literals()) > MaxLiterals:
		return errLiterals
	case len(pairs) > 2:
		return errConstants
	case setsAddress && usesAddress:
		return errAddress
	}
	return nil
}

// ports holds what each channel reads in each cycle.
type ports [readCycles][Channels]struct {
	busy bool
	kind Kind
	reg  Reg
}

// reserve takes the ports that an instruction needs, and reports whether they were free.
func (p *ports) reserve(inst *ALU) bool {
	cycles, constants := swizzles[inst.Swizzle].vector, 0
	if inst.Slot == Trans {
		// Trans spends its first cycles on constants, of which it takes two.
		cycles = swizzles[inst.Swizzle].trans
		for _, s := range inst.Sources {
			if s.Kind == Cached || s.Kind == Literal || s.Kind == Inline {
				constants++
			}
		}
	}
	if cycles == nil || constants > 2 {
		return false
	}
	for k, s := range inst.Sources {
		if s.Kind != Register && s.Kind != Relative && s.Kind != Previous {
			continue
		}
		if cycles[k] < constants {
			return false
		}
		twice := k == 1 && inst.Slot != Trans && s.Kind == inst.Sources[0].Kind && s.Reg == inst.Sources[0].Reg
		if s.Kind == Previous || twice {
			continue
		}
		port := &p[cycles[k]][s.Reg.Channel()]
		if port.busy && (port.kind != s.Kind || port.reg != s.Reg) {
			return false
		}
		port.busy, port.kind, port.reg = true, s.Kind, s.Reg
	}
	return true
}

// With returns a new bundle that also holds an instruction, with slots and
// swizzles that keep every rule, or nil if there are none.
func (b Bundle) With(inst ALU) Bundle {
	inst.Slot = Slot(inst.Result.Reg.Channel())
	joined := append(slices.Clone(b), inst)
	rival := slices.IndexFunc(b, func(other ALU) bool { return other.Slot == inst.Slot })
	switch {
	case inst.Op.Is(TransOnly), rival >= 0 && !inst.Op.Is(VectorOnly):
		joined[len(b)].Slot = Trans
	case rival >= 0:
		joined[rival].Slot = Trans
	}
	slices.SortStableFunc(joined, func(x, y ALU) int { return int(x.Slot) - int(y.Slot) })
	if joined.checkResources() != nil || !joined.chooseSwizzles(ports{}) {
		return nil
	}
	return joined
}

func (b Bundle) chooseSwizzles(used ports) bool {
	if len(b) == 0 {
		return true
	}
	for b[0].Swizzle = range Swizzle(len(swizzles)) {
		next := used
		if !next.reserve(&b[0]) {
			continue
		}
		if b[1:].chooseSwizzles(next) {
			return true
		}
		if next == used { // No other choice would leave the rest more.
			break
		}
	}
	return false
}
