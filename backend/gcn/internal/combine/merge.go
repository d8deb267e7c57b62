package combine

import (
	"cmp"
	"math/bits"
	"slices"

	"wavestep/backend/gcn/internal/machine"
	"wavestep/backend/mir"
)

// scalarWindow is how many instructions a merge may move a scalar load across.
const scalarWindow = 96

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
		if !machine.IsScalarLoad(inst) || !inst.Memory.Unclobbered || inst.Args()[1].Kind != mir.Const {
			continue
		}
		from, start := origin{inst.Args()[0].Temp(), inst.Memory.Invariant}, inst.Args()[1].Value()/4
		g, ok := open[from]
		if !ok || index-groups[g][0].index > scalarWindow {
			g, open[from] = len(groups), len(groups)
			groups = append(groups, nil)
		}
		groups[g] = append(groups[g], scalarLoad{inst, index, start, start + int64(inst.Defs()[0].Class.Size)})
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
			split.Defs = append(split.Defs, load.inst.Defs()[0])
			next = load.end
			memory = memory.Join(load.inst.Memory)
			if load.inst != first {
				c.Erase(load.inst)
			}
		}
		content := machine.Real(op, whole, first.Args()[0], mir.Imm(4*start, 1))
		content.Memory = memory
		c.Set(first, content)
		c.Insert(mir.After(first), first, split)
	}, "%v and %d more from the same base become one %v", first, len(loads)-1, c.name(op))
}
