package combine

import (
	"slices"

	"wavestep/backend/gcn/internal/fit"
	"wavestep/backend/gcn/internal/machine"
	"wavestep/backend/gcn/isa"
	"wavestep/backend/mir"
)

// byteSource is one byte of a temp, or with no temp a byte of zeros.
type byteSource struct {
	temp  mir.Temp
	index int64
}

// shuffle describes a word as bytes of other words.
type shuffle struct {
	bytes [4]byteSource
	steps int // the instructions that make it
}

// mostShuffleDepth bounds the search for the bytes of a word.
const mostShuffleDepth = 5

// bytesOf traces an argument's bytes through the instructions that only its user needs.
func (c *combiner) bytesOf(user *mir.Inst, arg mir.Operand, depth int) shuffle {
	if def := c.absorbable(user, arg); def != nil && depth < mostShuffleDepth {
		if s, ok := c.shuffleOf(def, depth+1); ok {
			return s
		}
	}
	return shuffle{bytes: [4]byteSource{{arg.Temp(), 0}, {arg.Temp(), 1}, {arg.Temp(), 2}, {arg.Temp(), 3}}}
}

// shuffleOf describes an instruction that only moves and clears whole bytes.
func (c *combiner) shuffleOf(inst *mir.Inst, depth int) (s shuffle, ok bool) {
	op := machine.Opcode(inst)
	if op == isa.VOrB32 && inst.Args()[0].IsTemp() && inst.Args()[1].IsTemp() {
		s = c.bytesOf(inst, inst.Args()[0], depth)
		other := c.bytesOf(inst, inst.Args()[1], depth)
		for k, b := range other.bytes {
			if b.temp != 0 && s.bytes[k].temp != 0 {
				return s, false
			} else if b.temp != 0 {
				s.bytes[k] = b
			}
		}
		s.steps += other.steps + 1
		return s, true
	}
	// The rest shift right by some bits, which may be negative, and then mask.
	var from mir.Operand
	right, mask := int64(0), int64(-1)
	switch op {
	case isa.VAndB32:
		from = inst.Args()[1]
		mask, ok = c.constant(inst.Args()[0])
	case isa.VLshrrevB32, isa.VLshlrevB32:
		from = inst.Args()[1]
		right, ok = c.constant(inst.Args()[0])
		if op == isa.VLshlrevB32 {
			right = -right
		}
	case isa.VBfeU32:
		if p, isPart := c.extracted(inst); isPart {
			shift, width := p.sel.Bits()
			from, right, mask, ok = p.of, int64(shift), 1<<width-1, true
		}
	}
	if !ok || right%8 != 0 || !from.IsTemp() {
		return s, false
	}
	before := c.bytesOf(inst, from, depth)
	for k := range int64(4) {
		switch kept, at := uint8(mask>>(8*k)), k+right/8; {
		case kept != 0 && kept != 0xff:
			return s, false
		case kept != 0 && at >= 0 && at < 4:
			s.bytes[k] = before.bytes[at]
		}
	}
	s.steps = before.steps + 1
	return s, true
}

// permute turns three or more instructions that gather bytes from two words into v_perm.
func (c *combiner) permute(inst *mir.Inst) {
	const leastSteps, zeroSelector, unchanged = 3, 0x0c, 0x03020100
	if machine.Opcode(inst) != isa.VOrB32 || inst.Extra != nil || !c.IsUsed(inst.Defs()[0]) {
		return
	}
	s, ok := c.shuffleOf(inst, 0)
	if !ok || s.steps < leastSteps {
		return
	}
	var sources []mir.Operand // the low word of the pair, then the high one
	var selector uint32
	for k, b := range s.bytes {
		pick := uint32(zeroSelector)
		if b.temp != 0 {
			source := c.f.Operand(b.temp)
			if !slices.Contains(sources, source) {
				sources = append(sources, source)
			}
			pick = uint32(4*slices.Index(sources, source)) + uint32(b.index)
		}
		selector |= pick << (8 * k)
	}
	if len(sources) == 1 && selector == unchanged && fit.IsVector(sources[0]) {
		c.f.Rewrite("permute", inst, func() { c.Set(inst, machine.Copy(inst.Defs()[0], sources[0])) }, "%v puts every byte back where it was", inst)
	} else if len(sources) == 1 || len(sources) == 2 {
		c.become("permute", inst, c.Def(inst.Args()[1]),
			machine.Real(isa.VPermB32, inst.Defs()[0], sources[len(sources)-1], sources[0], mir.Imm(int64(int32(selector)), 1)))
	}
}
