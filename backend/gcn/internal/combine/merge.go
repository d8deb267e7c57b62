package combine

import (
	"cmp"
	"math/bits"
	"slices"

	"wavestep/backend/gcn/internal/effect"
	"wavestep/backend/gcn/internal/fit"
	"wavestep/backend/gcn/internal/machine"
	"wavestep/backend/gcn/isa"
	"wavestep/backend/mir"
)

// How many instructions a merge may move an access across.
const (
	scalarWindow = 96
	vectorWindow = 24
)

// scalarLoad is a load at a constant offset, with its place in the block.
type scalarLoad struct {
	inst       *mir.Inst
	index      int
	start, end int64 // in dwords
}

// mergeScalarLoads makes one load of several from the same base. They may move up
// past anything, since nothing before them writes what they read.
func (c *combiner) mergeScalarLoads(b *mir.Block) {
	// A merged load speaks for all its parts when waits are placed.
	type origin struct {
		base      mir.Temp
		invariant bool
	}
	var groups [][]scalarLoad
	open := map[origin]int{}
	index := 0
	for inst := range b.Insts() {
		index++
		if inst.Op == machine.Call {
			index += scalarWindow
		}
		if !machine.IsScalarLoad(inst) || !inst.Memory.Unclobbered || inst.Args[1].Kind != mir.Const {
			continue
		}
		from, start := origin{inst.Args[0].Temp, inst.Memory.Invariant}, inst.Args[1].Value/4
		g, ok := open[from]
		if !ok || index-groups[g][0].index > scalarWindow {
			g, open[from] = len(groups), len(groups)
			groups = append(groups, nil)
		}
		groups[g] = append(groups[g], scalarLoad{inst, index, start, start + int64(inst.Defs[0].Class.Size)})
	}
	for _, loads := range groups {
		slices.SortStableFunc(loads, func(x, y scalarLoad) int { return cmp.Compare(x.start, y.start) })
		for len(loads) > 0 {
			n := longestRun(loads)
			if n > 1 {
				c.loadTogether(loads[:n])
			}
			loads = loads[n:]
		}
	}
}

// longestRun returns how many of the first loads one instruction can do. It reads
// nothing past the last of them, and leaves each aligned as a tuple must be.
func longestRun(loads []scalarLoad) int {
	best, used, start := 1, int64(0), loads[0].start
	for k, load := range loads {
		size, span := load.end-load.start, load.end-start
		if span > 16 || k > 0 && load.start < loads[k-1].end || (load.start-start)%min(size, 4) != 0 {
			break
		}
		used += size
		if bits.OnesCount64(uint64(span)) == 1 && 2*used >= span {
			best = k + 1
		}
	}
	return best
}

func (c *combiner) loadTogether(loads []scalarLoad) {
	first := slices.MinFunc(loads, func(x, y scalarLoad) int { return x.index - y.index }).inst
	start, dwords := loads[0].start, loads[len(loads)-1].end-loads[0].start
	op := machine.ScalarLoads[bits.TrailingZeros64(uint64(dwords))]
	c.f.Rewrite("merge-loads", first, func() {
		whole := c.NewTemp(machine.SGPRs(int(dwords)))
		split := mir.Content{Op: mir.Split, Args: []mir.Operand{whole}}
		next, memory := start, first.Memory
		for _, load := range loads {
			for ; next < load.start; next++ {
				split.Defs = append(split.Defs, c.NewTemp(machine.SGPRs(1)))
			}
			split.Defs = append(split.Defs, load.inst.Defs[0])
			next = load.end
			memory = memory.Join(load.inst.Memory)
			if load.inst != first {
				c.Erase(load.inst)
			}
		}
		content := machine.Real(op, whole, first.Args[0], mir.Imm(4*start, 1))
		content.Memory = memory
		c.Set(first, content)
		c.Insert(mir.After(first), first, split)
	}, "%v and %d more from the same base become one %v", first, len(loads)-1, c.name(op))
}

var (
	globalLoads  = [...]isa.Op{1: isa.GlobalLoadDword, isa.GlobalLoadDwordx2, isa.GlobalLoadDwordx3, isa.GlobalLoadDwordx4}
	globalStores = [...]isa.Op{1: isa.GlobalStoreDword, isa.GlobalStoreDwordx2, isa.GlobalStoreDwordx3, isa.GlobalStoreDwordx4}
	localPairs   = map[isa.Op]isa.Op{
		isa.DsReadB32: isa.DsRead2B32, isa.DsReadB64: isa.DsRead2B64, isa.DsWriteB32: isa.DsWrite2B32, isa.DsWriteB64: isa.DsWrite2B64,
	}
)

func isMergeable(inst *mir.Inst) bool {
	info := machine.Info(inst)
	if !inst.Memory.IsPlain() || info.Access.Bytes < 4 || info.Access.Transposed {
		return false
	}
	return info.Format == isa.Global || localPairs[machine.Opcode(inst)] != isa.Invalid
}

// mergeAccesses joins each access of global memory or LDS to an earlier one through
// the same registers. A load moves up and a store down, past nothing that could tell.
func (c *combiner) mergeAccesses(b *mir.Block) {
	for inst := range b.Insts() {
		if !isMergeable(inst) {
			continue
		}
		for other, n := inst.Prev(), 0; other != nil && n < vectorWindow; other, n = other.Prev(), n+1 {
			if other.Memory.Kind != inst.Memory.Kind {
				continue
			}
			if both, ok := jointOf(other, inst); ok {
				c.merge(other, inst, both)
				break
			}
			c.declineMerge(inst, other)
		}
	}
}

// joint is one instruction for two accesses.
type joint struct {
	op        isa.Op
	mods      isa.Mods
	low, high *mir.Inst
	dwords    int
}

// jointOf returns what does the work of two accesses of one kind, if they are neighbours.
func jointOf(earlier, later *mir.Inst) (both joint, ok bool) {
	if !isMergeable(earlier) || machine.Info(earlier).Format != machine.Info(later).Format || earlier.Args[0] != later.Args[0] {
		return both, false
	}
	low, high := earlier, later
	if machine.ModifiersOf(low).Offset > machine.ModifiersOf(high).Offset {
		low, high = high, low
	}
	info := machine.Info(low)
	mods, highMods := machine.ModifiersOf(low).Mods, machine.ModifiersOf(high).Mods
	size, distance := int32(info.Access.Bytes), highMods.Offset-mods.Offset
	dwords, last := (int(size)+int(machine.Info(high).Access.Bytes))/4, len(low.Args)-1
	policy := highMods
	policy.Offset = mods.Offset
	var op isa.Op
	switch {
	case mods != policy:
		return both, false
	case info.Format == isa.DS:
		if low.Op != high.Op || distance == 0 || mods.Offset%size != 0 || distance%size != 0 || highMods.Offset/size > 255 {
			return both, false
		}
		op = localPairs[machine.Opcode(low)]
		mods.Offset, mods.Offset1 = mods.Offset/size, uint8(highMods.Offset/size)
	case distance != size || dwords > 4 || low.Args[last] != high.Args[last]:
		return both, false
	case low.Memory.Kind == mir.Load:
		op = globalLoads[dwords]
	default:
		op = globalStores[dwords]
	}
	return joint{op, mods, low, high, dwords}, true
}

// ordersMemory reports whether an instruction that accesses nothing must keep its place among accesses.
func ordersMemory(inst *mir.Inst) bool { return effect.Touches(inst) != 0 }

// merge joins two neighbours, if the one that moves depends on nothing between them.
func (c *combiner) merge(earlier, later *mir.Inst, both joint) {
	op, mods, low, high, dwords := both.op, both.mods, both.low, both.high, both.dwords
	info, isLoad := machine.Info(low), low.Memory.Kind == mir.Load
	mover, goal, orders := earlier, later, ordersMemory
	if isLoad {
		mover, goal, orders = later, earlier, effect.Has
	}
	if obstacle := c.f.QueryMove(mover, goal, !isLoad, orders); obstacle != nil {
		c.f.Decline("merge-accesses", later.Ref(), "%v does not join %v: it takes a move past %v", later, earlier, obstacle)
		return
	}
	c.f.Rewrite("merge-accesses", later, func() {
		content := fit.With(c.f.Set, mir.Content{Op: mir.Op(op), Args: slices.Clone(low.Args)}, isa.E32, mods)
		content.Memory = low.Memory.Join(high.Memory)
		if isLoad {
			content.Defs = []mir.Operand{c.NewTemp(machine.VGPRs(dwords))}
			split := mir.Content{Op: mir.Split, Defs: slices.Concat(low.Defs, high.Defs), Args: content.Defs}
			c.Erase(later)
			c.Set(earlier, content)
			c.Insert(mir.After(earlier), earlier, split)
			return
		}
		if info.Format == isa.DS {
			content.Args = append(content.Args, high.Args[1])
		} else {
			content.Args[1] = c.NewTemp(machine.VGPRs(dwords))
			parts := slices.Concat(c.parts(low.Args[1]), c.parts(high.Args[1]))
			c.Insert(mir.Before(later), later, mir.Content{Op: mir.Compose, Defs: content.Args[1:2:2], Args: parts})
		}
		c.Erase(earlier)
		c.Set(later, content)
	}, "%v joins %v, as %v", later, earlier, c.name(op))
}

// parts returns what a tuple was put together from, or the operand itself.
func (c *combiner) parts(o mir.Operand) []mir.Operand {
	if def := c.Def(o); def != nil && (def.Op == mir.Compose || def.Op == mir.Copy && def.Args[0].Kind == mir.Const) {
		return def.Args
	}
	return []mir.Operand{o}
}
