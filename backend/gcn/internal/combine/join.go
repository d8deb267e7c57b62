package combine

// This file joins accesses of vector memory and LDS that go through the same registers.

import (
	"slices"

	"wavestep/backend/gcn/internal/effect"
	"wavestep/backend/gcn/internal/fit"
	"wavestep/backend/gcn/internal/machine"
	"wavestep/backend/gcn/isa"
	"wavestep/backend/mir"
)

// vectorWindow is how many instructions a join may move an access across.
const vectorWindow = 48

// opPair is a load and the store like it.
type opPair struct{ load, store isa.Op }

func (p opPair) of(kind mir.MemoryKind) isa.Op {
	if kind == mir.Load {
		return p.load
	}
	return p.store
}

var (
	// wholes has, by format and bytes, the accesses that two neighbours may become.
	wholes = map[isa.Format]map[int32]opPair{
		isa.Global: {
			2: {isa.GlobalLoadUshort, isa.GlobalStoreShort}, 4: {isa.GlobalLoadDword, isa.GlobalStoreDword},
			8: {isa.GlobalLoadDwordx2, isa.GlobalStoreDwordx2}, 12: {isa.GlobalLoadDwordx3, isa.GlobalStoreDwordx3},
			16: {isa.GlobalLoadDwordx4, isa.GlobalStoreDwordx4},
		},
		isa.DS: {
			2: {isa.DsReadU16, isa.DsWriteB16}, 4: {isa.DsReadB32, isa.DsWriteB32},
			8: {isa.DsReadB64, isa.DsWriteB64}, 16: {isa.DsReadB128, isa.DsWriteB128},
		},
	}
	// localPairs has the accesses of two elements of LDS, by the bytes of one and the elements that an offset counts in.
	localPairs = map[[2]int32]opPair{
		{4, 1}: {isa.DsRead2B32, isa.DsWrite2B32}, {4, farStride}: {isa.DsRead2st64B32, isa.DsWrite2st64B32},
		{8, 1}: {isa.DsRead2B64, isa.DsWrite2B64}, {8, farStride}: {isa.DsRead2st64B64, isa.DsWrite2st64B64},
	}
)

const (
	farStride = 64
	// pairOffsets is how many values each offset of a pair can have.
	pairOffsets = 256
)

func isMergeable(inst *mir.Inst) bool {
	info := machine.Info(inst)
	return inst.Memory.IsPlain() && (info.Format == isa.Global || info.Format == isa.DS && inst.Memory.Place != nil) &&
		info.Access.Stride == 0 && info.Access.Half == isa.Whole && !info.Access.Transposed && !machine.ModifiersOf(inst).Pinned
}

// mergeAccesses joins each access of global memory or LDS to an earlier one, and
// the result again. A load moves up and a store down, past nothing that could tell.
func (c *combiner) mergeAccesses(b *mir.Block) {
	for inst := range b.Insts() {
		for inst != nil && isMergeable(inst) {
			inst = c.mergeWithEarlier(inst)
		}
	}
}

// mergeWithEarlier returns the access that does the work of one and of its nearest partner, or nil.
func (c *combiner) mergeWithEarlier(inst *mir.Inst) *mir.Inst {
	for other, n := inst.Prev(), 0; other != nil && n < vectorWindow; other, n = other.Prev(), n+1 {
		if other.Memory.Kind != inst.Memory.Kind {
			continue
		}
		if both, ok := jointOf(other, inst); ok {
			return c.merge(other, inst, both)
		}
		c.declineMerge(inst, other)
	}
	return nil
}

// joint is one instruction for two accesses.
type joint struct {
	op        isa.Op
	mods      isa.Mods
	low, high *mir.Inst
	bytes     int32
	isPair    bool  // it has an offset for each, and they need not be neighbours
	rebase    int32 // what must be added to the address first
}

func bytesOfAccess(inst *mir.Inst) int32 { return int32(machine.Info(inst).Access.Bytes) }

// jointOf returns what does the work of two accesses of one kind, if anything does.
func jointOf(earlier, later *mir.Inst) (both joint, ok bool) {
	format := machine.Info(later).Format
	if machine.Info(earlier).Format != format || !isMergeable(earlier) || earlier.Args()[0] != later.Args()[0] {
		return both, false
	}
	low, high := earlier, later
	if machine.ModifiersOf(low).Offset > machine.ModifiersOf(high).Offset {
		low, high = high, low
	}
	mods, highMods := machine.ModifiersOf(low).Mods, machine.ModifiersOf(high).Mods
	policy, last := highMods, len(low.Args())-1
	policy.Offset = mods.Offset
	if mods != policy || format == isa.Global && low.Args()[last] != high.Args()[last] {
		return both, false
	}
	size, highSize := bytesOfAccess(low), bytesOfAccess(high)
	both = joint{mods: mods, low: low, high: high, bytes: size + highSize}
	whole, exists := wholes[format][both.bytes]
	isAligned := format == isa.Global || int32(low.Memory.Align) >= both.bytes
	switch {
	case exists && isAligned && highMods.Offset-mods.Offset == size && (size == highSize || min(size, highSize) >= 4):
		both.op = whole.of(low.Memory.Kind)
		return both, true
	case format == isa.DS && size == highSize:
		return asPair(both, size, mods.Offset, highMods.Offset)
	}
	return both, false
}

// asPair fits two offsets into LDS into one instruction. Where they are too large, a round
// number goes into the address, which the pairs near them then share.
func asPair(both joint, size, low, high int32) (_ joint, ok bool) {
	for _, way := range [...]struct{ stride, rebase int32 }{{1, 0}, {farStride, 0}, {1, low &^ (pairOffsets*size - 1)}} {
		ops, exists := localPairs[[2]int32{size, way.stride}]
		unit, first, second := size*way.stride, low-way.rebase, high-way.rebase
		if exists && first != second && first%unit == 0 && second%unit == 0 && second/unit < pairOffsets {
			both.op, both.isPair, both.rebase = ops.of(both.low.Memory.Kind), true, way.rebase
			both.mods.Offset, both.mods.Offset1 = first/unit, uint8(second/unit)
			return both, true
		}
	}
	return both, false
}

// ordersStores reports whether an instruction that accesses nothing keeps a store from moving past it.
func ordersStores(inst *mir.Inst) bool { return effect.Touches(inst) != 0 }

// merge joins two accesses, if the one that moves depends on nothing between them. It returns the result, or nil.
func (c *combiner) merge(earlier, later *mir.Inst, both joint) *mir.Inst {
	isLoad := later.Memory.Kind == mir.Load
	mover, goal, orders := earlier, later, ordersStores
	if isLoad {
		mover, goal, orders = later, earlier, effect.Has
	}
	if obstacle := c.f.QueryMove(mover, goal, !isLoad, orders); obstacle != nil {
		c.f.Decline("merge-accesses", later.Ref(), "%v does not join %v: it takes a move past %v", later, earlier, obstacle)
		return nil
	}
	fired := c.f.Rewrite("merge-accesses", later, func() {
		content := fit.With(c.f.Set, mir.Content{Op: mir.Op(both.op), Args: slices.Clone(both.low.Args())}, isa.E32, both.mods)
		content.Memory = both.low.Memory.Join(both.high.Memory)
		if both.rebase != 0 {
			content.Args[0] = c.compute(goal, isa.VAddU32, mir.Imm(int64(both.rebase), 1), content.Args[0])
		}
		switch {
		case isLoad:
			content.Defs = []mir.Operand{c.NewTemp(machine.VGPRs(int(both.bytes+3) / 4))}
			c.loadBoth(goal, mover, content, both)
			return
		case both.isPair:
			content.Args = append(content.Args, both.high.Args()[1])
		default:
			content.Args[1] = c.joinData(goal, both)
		}
		c.Erase(mover)
		c.Set(goal, content)
	}, "%v joins %v, as %v", later, earlier, c.name(both.op))
	if !fired {
		return nil
	}
	return goal
}

// compute inserts vector arithmetic before an instruction.
func (c *combiner) compute(before *mir.Inst, op isa.Op, args ...mir.Operand) mir.Operand {
	result := c.NewTemp(machine.VGPRs(1))
	c.Insert(mir.Before(before), before, machine.Real(op, result, args...))
	return result
}

// loadBoth makes one load do the work of two, and takes their results from its own.
func (c *combiner) loadBoth(stays, goes *mir.Inst, load mir.Content, both joint) {
	whole := load.Defs[0]
	parts := []mir.Content{{Op: mir.Split, Defs: slices.Concat(both.low.Defs(), both.high.Defs()), Args: load.Defs}}
	if both.bytes <= 4 {
		parts = []mir.Content{c.fieldOf(both.low, whole, 0), c.fieldOf(both.high, whole, 4*int64(both.bytes))}
	}
	c.Erase(goes)
	c.Set(stays, load)
	for _, part := range parts {
		c.Insert(mir.After(stays), stays, part)
	}
}

// fieldOf returns what gives a narrow load's result from a wider one's. The
// fields that are taken from that result in turn come from the wider one directly.
func (c *combiner) fieldOf(narrow *mir.Inst, whole mir.Operand, offset int64) mir.Content {
	result, bits := narrow.Defs()[0], 8*int64(bytesOfAccess(narrow))
	for _, user := range slices.Clone(c.Users(result.Temp())) {
		op := machine.Opcode(user)
		if p, ok := c.extracted(user); ok && user.Block() != nil && (op == isa.VBfeU32 || op == isa.VBfeI32) && p.of == result && user.Args()[1].Value()+user.Args()[2].Value() <= bits {
			c.Set(user, machine.Real(op, user.Defs()[0], whole, mir.Imm(offset+user.Args()[1].Value(), 1), user.Args()[2]))
		}
	}
	op := isa.VBfeU32
	if machine.Info(narrow).Access.Signed {
		op = isa.VBfeI32
	}
	return machine.Real(op, result, whole, mir.Imm(offset, 1), mir.Imm(bits, 1))
}

// joinData returns what two neighbouring stores write, as one value.
func (c *combiner) joinData(before *mir.Inst, both joint) mir.Operand {
	low, high := both.low.Args()[1], both.high.Args()[1]
	whole := c.NewTemp(machine.VGPRs(int(both.bytes+3) / 4))
	if both.bytes > 4 {
		c.Insert(mir.Before(before), before, mir.Content{Op: mir.Compose, Defs: []mir.Operand{whole}, Args: slices.Concat(c.parts(low), c.parts(high))})
		return whole
	}
	bits := 4 * int64(both.bytes)
	mask := int64(1)<<bits - 1
	lowValue, isLowKnown := c.constant(low)
	highValue, isHighKnown := c.constant(high)
	content := machine.Copy(whole, mir.Imm(int64(int32(highValue&mask<<bits|lowValue&mask)), 1))
	if !isLowKnown || !isHighKnown {
		content = machine.Real(isa.VOrB32, whole,
			c.compute(before, isa.VLshlrevB32, mir.Imm(bits, 1), high), c.compute(before, isa.VAndB32, mir.Imm(mask, 1), low))
	}
	c.Insert(mir.Before(before), before, content)
	return whole
}

// parts returns what a tuple was put together from, or the operand itself.
func (c *combiner) parts(o mir.Operand) []mir.Operand {
	if def := c.Def(o); def != nil && (def.Op == mir.Compose || def.Op == mir.Copy && def.Args()[0].Kind == mir.Const) {
		return def.Args()
	}
	return []mir.Operand{o}
}
