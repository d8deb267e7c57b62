package sim

// This file tells a debugger what a wave's next instruction will read and write. Nothing in it changes the state.

import (
	"math/bits"
	"slices"

	"wavestep/backend/gcn/isa"
)

// Write is a register that an instruction writes, in some lanes if it has lanes.
type Write struct {
	Reg   isa.Reg
	Lanes uint64
}

// Cell is one lane of a register. For a scalar register, it is the lane on whose behalf it is read.
type Cell struct {
	Reg  isa.Reg
	Lane int
}

// next returns the wave's next instruction, with the registers that M0 makes of its operands.
// It is nil if the instruction names registers that the kernel lacks.
func (w *Wave) next() *inst {
	const fieldMask = 1<<10 - 1
	in, m0 := w.machine.program.at(w.pc), w.sgprs[isa.M0]
	var by [4]uint32 // for three sources and the destination
	switch in.Op {
	case isa.VMovrelsB32, isa.SMovrelsB32, isa.SMovrelsB64:
		by[0] = m0
	case isa.VMovreldB32, isa.SMovreldB32, isa.SMovreldB64:
		by[3] = m0
	case isa.VMovrelsdB32:
		by[0], by[3] = m0, m0
	case isa.VMovrelsd2B32, isa.SMovrelsd2B32, isa.VSwaprelB32:
		by[0], by[3] = m0&fieldMask, m0>>16&fieldMask
	default:
		for i := 0; i < len(by) && w.mode&modeIndexing != 0 && in.info.Format.IsVALU(); i++ {
			by[i] = m0 & indexMask * (m0 >> (indexModeShift + i) & 1)
		}
	}
	switch {
	case !w.machine.owned.covers(&in.needs):
		return nil
	case by == [4]uint32{}:
		return in
	}
	moved := new(*in)
	for i, o := range [...]*isa.Operand{&moved.Src[0], &moved.Src[1], &moved.Src[2], &moved.Dst[0]} {
		inRange := true
		if o.IsVGPR() {
			inRange = w.shift(o, by[i])
		} else if o.IsScalarReg() && in.info.Format.IsSALU() && by[i] != 0 {
			inRange = uint64(o.Reg)+uint64(by[i])+uint64(o.Size) <= uint64(w.machine.owned.sgprs)
			o.Reg = (o.Reg + isa.Reg(by[i])) * isa.Reg(flag(inRange))
		}
		if !inRange && o == &moved.Dst[0] {
			*o = isa.Operand{}
		}
	}
	return moved
}

func (in *inst) swaps() bool {
	return slices.Contains([]isa.Op{isa.VSwapB32, isa.VSwapB16, isa.VSwaprelB32, isa.VPermlane16SwapB32, isa.VPermlane32SwapB32}, in.Op)
}

func (in *inst) usesDPP() bool { return in.Enc.IsDPP() || in.Enc.IsDPP8() }

// implicit yields the registers that an instruction uses without naming them.
func (in *inst) implicit(with isa.Implicit) (operands [4]isa.Operand) {
	if with == 0 {
		return operands
	}
	mask := int(in.Set.Mask.VCC.Size)
	for i, o := range [...]isa.Operand{isa.R(isa.SCC, 1), isa.R(isa.VCC, mask), isa.R(isa.Exec, mask), isa.R(isa.M0, 1)} {
		if with&[...]isa.Implicit{isa.WithSCC, isa.WithVCC, isa.WithExec, isa.WithM0}[i] != 0 {
			operands[i] = o
		}
	}
	return operands
}

// AppendWrites appends the registers that the wave's next instruction writes.
func (w *Wave) AppendWrites(writes []Write) []Write {
	in := w.next()
	if in == nil {
		return writes
	}
	lanes := w.exec()
	switch {
	case in.Op == isa.VWritelaneB32:
		lanes = 1 << (w.scalar(in, 1) % uint64(w.machine.waveSize))
	case in.info.Matrix != nil:
		lanes = w.allLanes
	case in.usesDPP() && in.Src[permutedSource(in)].IsVector():
		w.machine.enable(lanes)
		w.fetchAcrossLanes(in, permutedSource(in))
		lanes = w.machine.enabled
	}
	add := func(o *isa.Operand) {
		for i := isa.Reg(0); o.Kind == isa.Register && o.Reg != isa.Null && i < isa.Reg(o.Size); i++ {
			writes = append(writes, Write{o.Reg + i, lanes})
		}
	}
	for i := range in.info.Dst {
		add(&in.Dst[i])
	}
	if in.swaps() {
		add(&in.Src[0])
	}
	if in.Y != nil {
		add(&in.Y.Dst[0])
	}
	if in.info.Writes != 0 {
		for _, o := range in.implicit(in.info.Writes) {
			add(&o)
		}
	}
	return writes
}

// Sources returns the registers from which the wave's next instruction makes a cell that it writes.
// If complete is false, it also draws on other lanes, which are not listed.
func (w *Wave) Sources(of Cell) (cells []Cell, complete bool) {
	in, lane := w.next(), of.Lane
	if in.Y != nil {
		in = in.halves[flag(in.Y.Dst[0].Reg == of.Reg)]
	}
	dst := isa.R(of.Reg, 1)
	switch {
	case in.info.Matrix != nil:
		return cellsOf(lane, isa.R(in.Src[2].Reg+of.Reg-in.Dst[0].Reg, int(flag(in.Src[2].IsVector())))), false
	case in.Op == isa.VPermlane16SwapB32 || in.Op == isa.VPermlane32SwapB32:
		return nil, false
	case in.swaps() && in.Src[0].Reg == of.Reg:
		return cellsOf(lane, in.Dst[0]), true
	case in.swaps():
		return cellsOf(lane, in.Src[0]), true
	case in.Op == isa.VReadlaneB32:
		return cellsOf(int(w.scalar(in, 1))&(w.machine.waveSize-1), in.Src[0]), true
	case in.Op == isa.VReadfirstlaneB32:
		return cellsOf(bits.TrailingZeros64(w.exec())%w.machine.waveSize, in.Src[0]), true
	case in.Op == isa.VWritelaneB32:
		return cellsOf(lane, in.Src[0]), true
	case in.info.Access.Kind == isa.Load && in.info.Access.Half == isa.Whole:
		return w.Addressing(lane), !in.info.Access.Transposed
	}
	moved, complete := in.movedSource(), true
	for i, o := range in.Srcs() {
		from, known := lane, true
		if i == moved {
			from, known = w.sourceLane(in, i, lane)
		}
		if known && from >= 0 {
			cells = append(cells, cellsOf(from, o)...)
		}
		complete = complete && known
	}
	keeps := in.info.Is(isa.ReadsDst) || in.info.Access.Half != isa.Whole || in.Enc == isa.SDWA && in.Mods.DstUnused == isa.UnusedPreserve ||
		len(in.info.Dst) > 0 && in.info.Dst[0].Halves
	if keeps && in.Dst[0].Overlaps(&dst) {
		cells = append(cells, of)
	}
	reads := in.info.Reads
	if !in.info.Format.IsSALU() {
		reads &^= isa.WithExec // it chooses the lanes, and is no part of a result
	}
	for _, o := range in.implicit(reads) {
		cells = append(cells, cellsOf(lane, o)...)
	}
	return cells, complete
}

// Addressing returns the registers that make a lane's address in the wave's next instruction, which accesses memory.
func (w *Wave) Addressing(lane int) []Cell {
	m := &w.next().memory
	return slices.Concat(cellsOf(lane, *m.Address), cellsOf(lane, *m.Base), cellsOf(lane, *m.Offset))
}

// Stored returns the registers that the wave's next instruction stores for a lane, or combines with memory.
func (w *Wave) Stored(lane int) []Cell {
	m := &w.next().memory
	return append(cellsOf(lane, *m.Data[0]), cellsOf(lane, *m.Data[1])...)
}

func cellsOf(lane int, o isa.Operand) (cells []Cell) {
	for r := o.Reg; o.Kind == isa.Register && r < o.Reg+isa.Reg(o.Size); r++ {
		if r.IsVector() || r == isa.SCC || r < isa.NumScalars && r != isa.Null {
			cells = append(cells, Cell{r, lane})
		}
	}
	return cells
}

// movedSource returns the source that a lane takes from another lane, or -1.
func (in *inst) movedSource() int {
	switch in.Op {
	case isa.DsSwizzleB32, isa.DsPermuteB32, isa.DsBpermuteB32, isa.DsBpermuteFiB32:
		return len(in.info.Src) - 1
	case isa.VPermlane16B32, isa.VPermlanex16B32, isa.VPermlane16VarB32, isa.VPermlanex16VarB32, isa.VPermlane64B32:
		return 0
	default:
		if in.usesDPP() && in.Src[permutedSource(in)].IsVector() {
			return permutedSource(in)
		}
		return -1
	}
}

// sourceLane returns the lane whose source i reaches another, or -1 if none does.
// It runs the move on a copy of the wave, in which that source holds the numbers of the lanes.
func (w *Wave) sourceLane(in *inst, i, lane int) (from int, known bool) {
	probe := &Wave{machine: w.machine, index: w.index, allLanes: w.allLanes}
	probe.copyFrom(w)
	if !in.usesDPP() {
		for k := range in.info.Src {
			if k != i && in.Src[k].Overlaps(&in.Src[i]) {
				return 0, false
			}
		}
	}
	for n := range maxLanes {
		probe.vgpr(&in.Src[i], 0)[n] = uint32(n + 1)
	}
	if in.usesDPP() {
		probe.fetchAcrossLanes(in, i)
		return int(uint32(w.machine.src[i][lane])) - 1, true
	}
	if !slices.ContainsFunc(in.Srcs(), func(o isa.Operand) bool { return o.Overlaps(&in.Dst[0]) }) {
		*probe.vgpr(&in.Dst[0], 0) = vector{}
	}
	err := in.run(probe, in)
	from = int(probe.vgpr(&in.Dst[0], 0)[lane]) - 1
	return from, err == nil && from < w.machine.waveSize
}
