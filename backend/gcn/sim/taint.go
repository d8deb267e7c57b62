package sim

// This file follows unwritten bits through registers. While an instruction's sources are
// all written, that costs a few masks. Otherwise trial.go finds where the bits go.

import (
	"math"
	"math/bits"

	"wavestep/backend/gcn/isa"
	"wavestep/backend/internal/simulate"
	"wavestep/ir/lazy"
	"wavestep/ir/sanitize"
	"wavestep/ir/target"
)

// mark says where some unwritten bits come from. Of two marks, the greater says more.
type mark uint16

// computed is set in the mark of bits from memory once they have been more than copied.
const computed mark = 1 << 8

func (m mark) origin() sanitize.Origin { return sanitize.Origin(m) }

// derived returns the mark of what is computed from the bits. Compilers do compute with
// registers that nothing has written, where they pad a vector.
func (m mark) derived() mark {
	if m == 0 {
		return 0
	}
	return m | computed
}

const numVectors = isa.NumRegs - int(isa.V0)

// taint says which bits of a wave's registers and scratch memory are unwritten.
type taint struct {
	// halves has, for the low and the high half of each vector register, the lanes with unwritten bits.
	halves [2 * numVectors]uint64
	// details narrows those down. Without one, all the bits of such a half are as the wave got them.
	details  [numVectors]*detail
	detailed [numVectors]bool
	// scalars has the unwritten bits of each scalar register, and of SCC.
	scalars     [isa.V0]uint32
	scalarMarks [isa.V0]mark
	private     [maxLanes]memoryTaint
	// held has the reads whose values are yet to be selected.
	held []heldRead
}

type detail struct {
	bits  vector
	marks [maxLanes]mark
}

// startTaint marks all as unwritten but what the hardware gives a wave.
func (w *Wave) startTaint() {
	m, t := w.machine, w.taint
	for i := range 2 * len(w.vgprs) {
		t.halves[i] = w.allLanes
	}
	for r := range isa.NumScalars {
		t.scalars[r] = math.MaxUint32
	}
	t.scalars[isa.SCC], t.scalarMarks, t.detailed = 1, [isa.V0]mark{}, [numVectors]bool{}
	for lane := range t.private {
		t.private[lane].reset(0)
	}
	clear(t.scalars[:len(m.userSGPRs)])
	clear(t.scalars[m.firstSystem:][:len(m.systemSGPRs)])
	for _, r := range [...]isa.Reg{isa.Null, isa.Exec, isa.ExecHi, isa.FlatScratch, isa.FlatScratch + 1} {
		t.scalars[r] = 0
	}
	if m.set.CPU.Generation >= target.GFX12 {
		t.scalars[groupXRegister], t.scalars[groupYZRegister], t.scalars[waveIDRegister] = 0, 0, 0
	}
	for axis := range m.lastAxis*int(flag(!m.set.CPU.Has(target.PackedIDs))) + 1 {
		t.clean(axis, w.launched)
	}
}

// The methods of taint number vector registers from v0.
func vectorIndex(o *isa.Operand) int { return int(o.Reg - isa.V0) }

func (t *taint) lanes(r int) uint64 { return t.halves[2*r] | t.halves[2*r+1] }

func (t *taint) clean(r int, lanes uint64) {
	t.halves[2*r] &^= lanes
	t.halves[2*r+1] &^= lanes
}

// get returns the unwritten bits of one lane of a vector register.
func (t *taint) get(r, lane int) (uint32, mark) {
	open := uint32(t.halves[2*r]>>lane&1)*0xffff | uint32(t.halves[2*r+1]>>lane&1)*0xffff0000
	if open == 0 || !t.detailed[r] {
		return open, 0
	}
	return open & t.details[r].bits[lane], t.details[r].marks[lane]
}

func (t *taint) set(r, lane int, open uint32, from mark) {
	t.clean(r, 1<<lane)
	if open == 0 {
		return
	}
	if t.details[r] == nil {
		t.details[r] = new(detail)
	}
	d := t.details[r]
	if !t.detailed[r] {
		for lane := range d.bits {
			d.bits[lane], d.marks[lane] = math.MaxUint32, 0
		}
		t.detailed[r] = true
	}
	d.bits[lane], d.marks[lane] = open, from
	t.halves[2*r] |= flag(open&0xffff != 0) << lane
	t.halves[2*r+1] |= flag(open>>16 != 0) << lane
}

// scalar returns the unwritten bits of an operand that is in no vector register, up to 64.
func (t *taint) scalar(o *isa.Operand) (open uint64, from mark) {
	for i := range isa.Reg(o.Size) {
		if r := o.Reg + i; t.scalars[r] != 0 {
			open, from = open|uint64(t.scalars[r])<<(i%2*32), max(from, t.scalarMarks[r])
		}
	}
	return open, from
}

func (t *taint) setScalar(o *isa.Operand, open uint64, from mark) {
	for i := range isa.Reg(o.Size) {
		t.scalars[o.Reg+i], t.scalarMarks[o.Reg+i] = uint32(open>>(32*i)), from
	}
	t.scalars[isa.Null] = 0
}

// flow says how an instruction's results depend on its sources.
type flow uint8

const (
	laneWise  flow = iota // each active lane's on that lane's
	crossLane             // each active lane's on any lane's
	wholeWave             // every lane's on any lane's
	copies                // it is a plain move between vector registers
	oneLane               // v_readlane_b32 and v_writelane_b32
	controls              // it acts on the wave, and what it writes comes from there
	accesses              // memory, which taint_memory.go follows
	indexes               // M0 decides which registers it uses
)

// footprint is the registers that an instruction reads and writes.
type footprint struct {
	flow flow
	// moves is set if it only rearranges, masks or selects bits.
	moves         bool
	reads, writes registerList
}

type registerList struct {
	halves  []uint16 // as in taint.halves
	scalars []isa.Reg
}

// Which halves of its registers an operand has.
const (
	lowHalf = 1 << iota
	highHalf
	bothHalves = lowHalf | highHalf
)

func (l *registerList) add(o *isa.Operand, halves int) {
	if o.Kind != isa.Register || o.Reg == isa.Null {
		return
	}
	for r := o.Reg; r < o.Reg+isa.Reg(o.Size); r++ {
		if !r.IsVector() {
			if r < isa.NumScalars || r == isa.SCC {
				l.scalars = append(l.scalars, r)
			}
			continue
		}
		for half := range 2 {
			if halves>>half&1 != 0 {
				l.halves = append(l.halves, uint16(2*int(r-isa.V0)+half))
			}
		}
	}
}

var movesBits = lazy.MustCompile(`^(ds_|[sv]_(pk_)?(c?mov|accvgpr|swap|perm|read|write|cndmask|cselect|pack|and|or|not|bitop|bfi|bfe|sext|align|lshl_or|(lshl|lshr|ashr)(rev)?_[bi]))`)

// plan works out the footprint of an instruction, in the storage that f has.
func (f *footprint) plan(in *inst) {
	f.reads = registerList{f.reads.halves[:0], f.reads.scalars[:0]}
	f.writes = registerList{f.writes.halves[:0], f.writes.scalars[:0]}
	if in.halves == nil {
		f.add(in)
	}
	for _, half := range in.halves {
		f.add(half)
	}
}

func (f *footprint) add(in *inst) {
	info, scc := in.info, isa.R(isa.SCC, 1)
	// A packed or matrix instruction, or a conversion of small floats, has its own use for op_sel.
	isUsual := info.Format != isa.VOP3P && info.Matrix == nil && in.compute != nil
	for i, slot := range info.Src {
		halves := bothHalves
		if isUsual && in.Enc != isa.SDWA && slot.Type.Bits() == 16 {
			halves = lowHalf << (in.Mods.OpSel >> i & 1)
		}
		f.reads.add(&in.Src[i], halves)
	}
	written, keeps := bothHalves, info.Is(isa.ReadsDst) || f.flow == crossLane
	if info.Format.IsVALU() && info.Matrix == nil {
		switch part, unused := destinationPart(in); {
		case in.compute == nil && recodingName.MatchString(in.Op.String()):
			keeps = true
		case unused != isa.UnusedPreserve || part == isa.Dword:
		case part == isa.Word0, part == isa.Word1:
			written = lowHalf << flag(part == isa.Word1)
		default:
			keeps = true
		}
	}
	for i := range info.Dst {
		f.writes.add(&in.Dst[i], written)
	}
	if keeps {
		f.reads.add(&in.Dst[0], written)
	}
	switch in.Op {
	case isa.VSwapB32, isa.VSwapB16, isa.VSwaprelB32, isa.VPermlane16SwapB32, isa.VPermlane32SwapB32:
		f.reads.add(&in.Dst[0], bothHalves)
		f.reads.add(&in.Src[0], bothHalves)
		f.writes.add(&in.Src[0], bothHalves)
	default:
	}
	for _, implicit := range [...]struct {
		which    isa.Implicit
		register *isa.Operand
	}{{isa.WithSCC, &scc}, {isa.WithVCC, &in.Set.Mask.VCC}, {isa.WithExec, &in.Set.Mask.Exec}} {
		if info.Reads&implicit.which&^isa.WithExec != 0 { // EXEC never stays unwritten
			f.reads.add(implicit.register, bothHalves)
		}
		if info.Writes&implicit.which != 0 {
			f.writes.add(implicit.register, bothHalves)
		}
	}
}

func newFootprint(in *inst) *footprint {
	f := &footprint{flow: flowOf(in), moves: movesBits.MatchString(in.Op.String())}
	if in.Y != nil {
		f.moves = f.moves && movesBits.MatchString(in.Y.Op.String())
	}
	f.plan(in)
	return f
}

func flowOf(in *inst) flow {
	switch in.Op {
	case isa.VReadlaneB32, isa.VWritelaneB32:
		return oneLane
	case isa.VMovreldB32, isa.VMovrelsB32, isa.VMovrelsdB32, isa.VMovrelsd2B32, isa.VSwaprelB32,
		isa.SMovrelsB32, isa.SMovrelsB64, isa.SMovreldB32, isa.SMovreldB64, isa.SMovrelsd2B32:
		return indexes
	case isa.VPermlane16B32, isa.VPermlanex16B32, isa.VPermlane16VarB32, isa.VPermlanex16VarB32, isa.VPermlane64B32,
		isa.VPermlane16SwapB32, isa.VPermlane32SwapB32, isa.DsSwizzleB32, isa.DsPermuteB32, isa.DsBpermuteB32, isa.DsBpermuteFiB32:
		return crossLane
	case isa.VMovB32, isa.VAccvgprReadB32, isa.VAccvgprWriteB32, isa.VAccvgprMovB32:
		if in.Y == nil && in.Src[0].IsVector() && plainHandler(in) != nil {
			return copies
		}
	default:
	}
	switch format := in.info.Format; {
	case in.info.Access.Kind != isa.NoAccess:
		return accesses
	case in.info.Matrix != nil:
		return wholeWave
	case in.Enc.IsDPP() || in.Enc.IsDPP8():
		return crossLane
	case format.IsVALU(), format.IsSALU() && format != isa.SOPP && !in.info.Is(isa.SideEffects|isa.Terminator|isa.Branch|isa.Call):
		return laneWise
	}
	return controls
}

// track executes an instruction, and follows the unwritten bits.
func (w *Wave) track(in *inst) error {
	t, f := w.taint, in.footprint
	if len(t.held) > 0 {
		w.noteSelections(in)
	}
	read, written := w.exec(), w.exec()
	switch f.flow {
	case accesses:
		w.machine.search.parts = 0
		w.checkAddress(in)
		return in.run(w, in)
	case indexes:
		return in.run(w, in)
	case oneLane:
		w.trackLane(in)
		return in.run(w, in)
	case controls:
		w.checkBranch(in)
		t.cleanAll(&f.writes, written)
		return in.run(w, in)
	case wholeWave:
		read, written = w.allLanes, w.allLanes
	case crossLane:
		read = w.allLanes
	default:
	}
	switch {
	case !t.reaches(&f.reads, read):
		t.cleanAll(&f.writes, written)
	case f.flow == copies:
		for lane := range simulate.Lanes(written) {
			open, from := t.get(vectorIndex(&in.Src[0]), lane)
			t.set(vectorIndex(&in.Dst[0]), lane, open, from)
		}
	default:
		return w.try(in, written)
	}
	return in.run(w, in)
}

// executeMoved executes a copy of an instruction whose registers M0 has changed.
func (w *Wave) executeMoved(moved *inst) error {
	if w.taint == nil {
		return moved.run(w, moved)
	}
	s := w.machine.search
	s.moved.flow, s.moved.moves = moved.footprint.flow, moved.footprint.moves
	if s.moved.flow == indexes {
		s.moved.flow = laneWise
	}
	s.moved.plan(moved)
	moved.footprint = &s.moved
	return w.track(moved)
}

// reaches reports whether some registers have unwritten bits, in a scalar or in some lanes.
func (t *taint) reaches(l *registerList, lanes uint64) bool {
	var open uint64
	for _, half := range l.halves {
		open |= t.halves[int(half)%len(t.halves)]
	}
	open &= lanes
	for _, r := range l.scalars {
		open |= uint64(t.scalars[r%isa.V0])
	}
	return open != 0
}

func (t *taint) cleanAll(l *registerList, lanes uint64) {
	for _, half := range l.halves {
		t.halves[int(half)%len(t.halves)] &^= lanes
	}
	for _, r := range l.scalars {
		t.scalars[r%isa.V0] = 0
	}
}

func (w *Wave) trackLane(in *inst) {
	t, lane := w.taint, int(w.scalar(in, 1)%uint64(w.machine.waveSize))
	if in.Op == isa.VReadlaneB32 {
		open, from := t.get(vectorIndex(&in.Src[0]), lane)
		t.setScalar(&in.Dst[0], uint64(open), from)
		return
	}
	open, from := t.scalar(&in.Src[0])
	t.set(vectorIndex(&in.Dst[0]), lane, uint32(open), from)
}

// The uses of unwritten bits that are findings.
const (
	asAddress = "the address"
	asBranch  = "the branch"
	asOutput  = "the value that goes to global memory"
)

// useUnwritten reports a use by the first of some lanes.
func (w *Wave) useUnwritten(in *inst, lanes uint64, role string, from mark) {
	w.machine.search.UseUnwritten(w.lane(in, bits.TrailingZeros64(lanes)%maxLanes), role, from.origin(), "a register that nothing has written")
}

func (w *Wave) checkBranch(in *inst) {
	var open uint64
	var from mark
	lanes := w.exec()
	switch t := w.taint; in.Op {
	case isa.SCbranchScc0, isa.SCbranchScc1:
		open, from = uint64(t.scalars[isa.SCC]), t.scalarMarks[isa.SCC]
	case isa.SCbranchVccz, isa.SCbranchVccnz:
		open, from = t.scalar(&in.Set.Mask.VCC)
		open *= flag(w.vcc()&^open == 0) // one bit that is known to be set decides
		lanes = open
	case isa.SSetpcB64, isa.SSwappcB64:
		open, from = t.scalar(&in.Src[0])
	default:
	}
	if open != 0 {
		w.useUnwritten(in, lanes, asBranch, from)
	}
}

// checkExec follows an instruction that may have let unwritten bits choose the active lanes.
func (w *Wave) checkExec(in *inst) {
	exec := isa.R(isa.Exec, 2)
	if open, from := w.taint.scalar(&exec); open&w.allLanes != 0 {
		w.useUnwritten(in, open, asBranch, from)
	}
	w.taint.setScalar(&exec, 0, 0)
}
