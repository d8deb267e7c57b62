package mirexec

// This file has the opcodes that are neither real nor generic.

import (
	"math/bits"
	"strings"

	"wavestep/backend/gcn/isa"
	"wavestep/backend/gcn/mirexec/mirtext"
	"wavestep/backend/internal/simulate"
	"wavestep/ir"
	"wavestep/ir/fp"
	"wavestep/ir/lazy"
)

var (
	// inert opcodes compute nothing. A fence needs no more, since memory acts at once.
	inert = lazy.MustCompile(`^(?:IMPLICIT_DEF|INIT_UNDEF|KILL|DBG_\w+|CFI_INSTRUCTION|LIFETIME_(?:START|END)|FAKE_USE|PSEUDO_PROBE|MEMBARRIER|` +
		`ADJCALLSTACK(?:UP|DOWN)|SCHED_(?:GROUP_)?BARRIER|IGLP_OPT|WAVE_BARRIER|ATOMIC_FENCE|S_WAITCNT_lds_direct|SI_MASKED_UNREACHABLE|` +
		`CONVERGENCECTRL_\w+|SI_END_CF|SI_BR_UNDEF)$`)
	spillForm    = lazy.MustCompile(`^SI_SPILL_(S|V|A|AV|WWM_V|WWM_AV)\d+_(SAVE|RESTORE)$`)
	indirectForm = lazy.MustCompile(`^(SI_INDIRECT_SRC|SI_INDIRECT_DST|[SV]_INDIRECT_REG_(?:READ|WRITE)_(?:GPR_IDX|MOVREL)_B(?:32|64))_V\d+$`)
)

// pseudoNamed returns the lowering of an opcode, or nil if it is no pseudo.
func pseudoNamed(name string) func(*function) {
	switch name {
	case "COPY", "PRED_COPY", "LR_SPLIT_COPY", "V_MOV_B64_PSEUDO", "S_MOV_B64_IMM_PSEUDO", "AV_MOV_B32_IMM_PSEUDO", "AV_MOV_B64_IMM_PSEUDO",
		"S_INVERSE_BALLOT_U32", "S_INVERSE_BALLOT_U64", "EXIT_STRICT_WWM":
		return func(f *function) { f.copy(f.def(0), f.use(0)) }
	case "WWM_COPY":
		return func(f *function) { f.copyLanes(f.def(0), f.use(0), true) }
	case "SI_INIT_M0":
		return func(f *function) { f.copy(physical(isa.M0, 1), f.use(0)) }
	case "GET_GROUPSTATICSIZE":
		return func(f *function) { f.copy(f.def(0), number(f.staticLDS())) }
	case "REG_SEQUENCE":
		return (*function).sequence
	case "INSERT_SUBREG", "SUBREG_TO_REG":
		return (*function).insertSubRegister
	case "SI_IF":
		return func(f *function) { f.diverge(splitIf(f.use(0))) }
	case "SI_ELSE":
		return func(f *function) { f.diverge(splitElse) }
	case "SI_IF_BREAK":
		return func(f *function) { f.ifBreak(f.use(0), f.use(1)) }
	case "SI_LOOP":
		return (*function).loop
	case "SI_WATERFALL_LOOP":
		return func(f *function) { f.branchIf(0, func(w *wave) bool { return w.exec() != 0 }) }
	case "SI_CALL", "SI_CALL_ISEL", "G_SI_CALL":
		return (*function).call
	case "SI_RETURN", "S_SETPC_B64_return":
		return (*function).ret
	case "SI_TCRETURN", "SI_TCRETURN_GFX":
		return (*function).tailCall
	case "SI_PC_ADD_REL_OFFSET":
		return (*function).symbolAddress
	case "S_ADD_U64_PSEUDO", "V_ADD_U64_PSEUDO":
		return func(f *function) { f.compute(f.def(0), add, f.use(0), f.use(1)) }
	case "S_SUB_U64_PSEUDO", "V_SUB_U64_PSEUDO":
		return func(f *function) { f.compute(f.def(0), subtract, f.use(0), f.use(1)) }
	case "S_MUL_U64_U32_PSEUDO", "S_MUL_I64_I32_PSEUDO":
		return func(f *function) { f.compute(f.def(0), multiply, f.use(0), f.use(1)) }
	case "S_UADDO_PSEUDO", "S_USUBO_PSEUDO", "S_ADD_CO_PSEUDO", "S_SUB_CO_PSEUDO":
		return (*function).scalarCarry
	case "V_CNDMASK_B64_PSEUDO":
		return func(f *function) { f.choose(f.def(0), f.mask(f.use(2)), f.use(1), f.use(0)) }
	case "FPTRUNC_ROUND_F16_F32_PSEUDO", "FPTRUNC_ROUND_F16_F32_PSEUDO_fake16_e32":
		return func(f *function) { f.narrow(fp.Single, fp.Half) }
	case "FPTRUNC_ROUND_F32_F64_PSEUDO":
		return func(f *function) { f.narrow(fp.Double, fp.Single) }
	case "SI_SPILL_S32_TO_VGPR":
		return (*function).spillToLane
	case "SI_RESTORE_S32_FROM_VGPR":
		return func(f *function) { f.real(f.instruction(isa.VReadlaneB32, f.def(0), f.use(0), f.use(1))) }
	case "V_MOV_B32_indirect_read", "V_MOV_B32_indirect_write":
		return (*function).indexedMove
	case "V_MOVRELS_B32_e32", "S_MOVRELS_B32", "S_MOVRELS_B64":
		return (*function).readRelative
	case "V_MOVRELD_B32_e32", "S_MOVRELD_B32", "S_MOVRELD_B64":
		return (*function).writeRelative
	case "ENTER_STRICT_WWM":
		return (*function).enterWholeWave
	case "V_SET_INACTIVE_B32":
		return (*function).setInactive
	case "INLINEASM":
		return (*function).inlineAssembly
	}
	switch {
	case inert.MatchString(name):
		return func(*function) {}
	case strings.HasPrefix(name, "SI_SPILL_") && spillForm.MatchString(name):
		return (*function).spill
	case strings.Contains(name, "_INDIRECT_") && indirectForm.MatchString(name):
		return (*function).indirect
	}
	return nil
}

// mask returns a register of an opcode that takes it as a lane mask.
func (f *function) mask(p place) place {
	if p.bank == vectorBank {
		f.refuseForm()
	}
	p.isMask = true
	return p
}

func (f *function) copy(dst, src place) { f.copyLanes(dst, src, false) }

// copyLanes copies between any two banks, in the active lanes or in all.
func (f *function) copyLanes(dst, src place, all bool) {
	lanes := func(w *wave) uint64 {
		if all && (dst.bank == vectorBank || dst.isMask) {
			return f.allLanes
		}
		return w.lanesOf(&dst)
	}
	isBoolean := func(p place) bool { return p.bank == vectorBank || !p.isMask && p.typ.size() == 1 }
	to, from := dst.raw(), src.raw()
	switch {
	case dst.bank == conditionCode && f.fromDAG():
		f.do(func(w *wave) { *w.SCC() = w.uniform(&from)&w.exec() != 0 })
	case src.bank == conditionCode && f.fromDAG(): // it stands for a lane mask there
		f.do(func(w *wave) { w.move(&to, new(number(-int64(flag(*w.SCC())))), lanes(w)) })
	case dst.bank == conditionCode, src.bank == conditionCode:
		f.compute(dst, func(a, _, _ uint64) uint64 { return a }, src)
	case dst.isMask && isBoolean(src):
		f.compute(dst, func(a, _, _ uint64) uint64 { return flag(a != 0) }, src)
	case src.isMask && isBoolean(dst):
		f.compute(dst, func(a, _, _ uint64) uint64 { return -a }, src)
	case dst.merges:
		f.do(func(w *wave) { w.set(&to, 0, w.get(&to, 0)&^lanes(w)|w.get(&from, 0)&lanes(w)) })
	case dst.isMask:
		f.do(func(w *wave) { w.move(&to, &from, 1) })
	default:
		f.do(func(w *wave) { w.move(&to, &from, lanes(w)) })
	}
}

// formula computes one lane's result.
type formula func(a, b, c uint64) uint64

func add(a, b, _ uint64) uint64      { return a + b }
func subtract(a, b, _ uint64) uint64 { return a - b }
func multiply(a, b, _ uint64) uint64 { return a * b }

// compute adds a step that applies a formula to up to three places of at most 64 bits.
func (f *function) compute(dst place, op formula, sources ...place) {
	for _, p := range append(sources, dst) {
		if p.bits > 64 || len(sources) > 3 {
			panic(unsupported("%s on %d bits", f.describe(), p.bits))
		}
	}
	f.do(func(w *wave) {
		lanes, v := w.lanesOf(&dst), &w.run.operands
		for i := range sources {
			w.read(&sources[i], lanes, &v[i])
		}
		for lane := range simulate.Lanes(lanes) {
			v[3][lane] = op(v[0][lane], v[1][lane], v[2][lane])
		}
		w.write(&dst, lanes, &v[3])
	})
}

// choose copies one of two places of any size, by a condition of each lane.
func (f *function) choose(dst, condition, ifTrue, ifFalse place) {
	for offset := 0; offset < dst.bits; offset += 64 {
		width := min(64, dst.bits-offset)
		if dst.isMask {
			width = 1
		}
		f.compute(dst.part(offset, width), func(c, a, b uint64) uint64 {
			if c != 0 {
				return a
			}
			return b
		}, condition, ifTrue.part(offset, width), ifFalse.part(offset, width))
	}
}

// subRegisterOf returns the part of a register that an operand names.
func (f *function) subRegisterOf(whole place, index int) place {
	if f.operand(index).Kind != mirtext.SubRegister {
		f.refuseForm()
	}
	return whole.part(subRegister(f.operand(index).Name))
}

func (f *function) sequence() {
	for i := 0; i < len(f.inst.Uses); i += 2 {
		f.copy(f.subRegisterOf(f.def(0), i+1), f.use(i))
	}
}

func (f *function) insertSubRegister() {
	f.copy(f.def(0), f.use(0))
	f.copy(f.subRegisterOf(f.def(0), 2), f.use(1))
}

func (f *function) symbolAddress() {
	low, high := f.operand(0), f.operand(1)
	address := f.addressOf(low)
	if high.Kind == mirtext.Symbol && high.Value == low.Value+8 {
		address -= 4 // before LLVM 18, the offsets took in the distance from s_getpc_b64
	}
	f.copy(f.def(0), number(int64(address)))
}

// scalarCarry lowers the additions and subtractions whose carries are lane masks, with all bits alike.
func (f *function) scalarCarry() {
	sum, carryOut, a, b, carryIn := f.def(0), f.def(1).raw(), f.use(0), f.use(1), number(0)
	if len(f.inst.Uses) > 2 {
		carryIn = f.use(2).raw()
	}
	withCarry := bits.Add64
	if strings.Contains(f.inst.Opcode, "SUB") {
		withCarry = bits.Sub64
	}
	both := func(a, b, c uint64) (uint64, uint64) { return withCarry(a&ones(32), b&ones(32), flag(c != 0)) }
	f.compute(carryOut, func(a, b, c uint64) uint64 {
		result, _ := both(a, b, c)
		return -(result >> 32 & 1)
	}, a, b, carryIn)
	f.compute(sum, func(a, b, c uint64) uint64 {
		result, _ := both(a, b, c)
		return result
	}, a, b, carryIn)
}

// narrow converts a float in the direction that an operand names as the mode register does.
func (f *function) narrow(from, to fp.Format) {
	rounding := fp.Rounding(f.immediate(1) & 3)
	f.compute(f.def(0), func(a, _, _ uint64) uint64 { return to.RoundTo(from.Float(a), rounding) }, f.use(0))
}

func (f *function) spillToLane() {
	in := f.instruction(isa.VWritelaneB32, f.def(0), f.use(0), f.use(1))
	in.old = new(f.use(2))
	f.real(in)
}

// spill saves a register in its stack slot or restores it. A scalar lies in the first lane's memory.
func (f *function) spill() {
	m := spillForm.FindStringSubmatch(f.inst.Opcode)
	saves := m[2] == "SAVE"
	slot, offset := f.use(int(flag(saves))), int64(0)
	if m[1] != "S" {
		offset = f.immediate(len(f.inst.Uses) - 1)
	}
	a := access{address: slot, space: ir.PrivateSpace, offset: int(offset), stores: saves}
	if saves {
		a.data = f.use(0).raw()
	} else {
		a.data = f.def(0).raw()
	}
	a.size = a.data.bits / 8
	switch m[1] {
	case "S":
		a.lanes = 1
	case "WWM_V", "WWM_AV":
		a.lanes = f.allLanes
	}
	f.access(a)
}

// indirect reads or writes the element of a tuple that a register and a constant choose.
func (f *function) indirect() {
	name, tuple := f.inst.Opcode, f.use(0)
	first := func(i int) int {
		offset, _ := f.subRegisterAt(i)
		return offset
	}
	switch {
	case strings.HasPrefix(name, "SI_INDIRECT_SRC"):
		f.readElement(f.def(0), tuple, f.use(1), 32, 32*int(f.immediate(2)))
	case strings.HasPrefix(name, "SI_INDIRECT_DST"):
		f.writeElement(f.def(0), tuple, f.use(3).part(0, 32), f.use(1), 32, 32*int(f.immediate(2)))
	case strings.Contains(name, "_READ_"):
		f.readElement(f.def(0), tuple, f.use(1), 32, first(2))
	case strings.Contains(name, "_GPR_IDX_"):
		f.writeElement(f.def(0), tuple, f.use(1).part(0, 32), f.use(2), 32, first(3))
	default:
		value := f.use(1).part(0, 32<<flag(strings.Contains(name, "_B64_")))
		f.writeElement(f.def(0), tuple, value, physical(isa.M0, 1), 32, first(2))
	}
}

// sub0Index is the number by which an immediate names sub0.
const sub0Index = 3

// subRegisterAt returns the bits that an operand selects. Of the bare numbers for them, only that of sub0 is the same in every LLVM.
func (f *function) subRegisterAt(i int) (offset, width int) {
	switch o := f.operand(i); {
	case o.Kind == mirtext.SubRegister:
		return subRegister(o.Name)
	case f.immediate(i) != sub0Index:
		f.refuseForm()
	}
	return 0, 32
}

// elementAt returns the part of a tuple that a lane's index chooses, if that lies within it.
func (w *wave) elementAt(tuple, index *place, lane, stride, first, width int) (element place, ok bool) {
	offset := first + stride*int(int32(w.get(index, lane)))
	if offset < 0 || offset+width > tuple.bits {
		return element, false
	}
	return tuple.part(offset, width), true
}

// readElement takes the bits from first+stride*index on. An index out of range gives an unspecified value.
func (f *function) readElement(dst, tuple, index place, stride, first int) {
	width := dst.bits
	if dst.isMask {
		width = 1
	}
	f.do(func(w *wave) {
		for lane := range simulate.Lanes(w.lanesOf(&dst)) {
			if element, ok := w.elementAt(&tuple, &index, lane, stride, first, width); !ok {
				continue
			} else if dst.isMask {
				w.set(&dst, lane, w.get(&element, lane))
			} else {
				w.move(&dst, &element, 1<<lane)
			}
		}
	})
}

func (f *function) writeElement(dst, tuple, value, index place, stride, first int) {
	if value.isMask {
		f.refuseForm()
	}
	f.copy(dst, tuple)
	f.do(func(w *wave) {
		for lane := range simulate.Lanes(w.lanesOf(&dst)) {
			if element, ok := w.elementAt(&dst, &index, lane, stride, first, value.bits); ok {
				w.move(&element, &value, 1<<lane)
			}
		}
	})
}

// readRelative lowers a move from M0 registers further on, which in a virtual register means within its tuple.
func (f *function) readRelative() {
	from := f.operand(0)
	if from.Kind == mirtext.Physical {
		if dst := f.def(0); dst.virtual || f.use(0).bank != dst.bank {
			f.refuseForm()
		}
		f.real(f.decode())
		return
	}
	element := f.place(from)
	from.Sub = ""
	tuple := f.place(from)
	f.readElement(f.def(0), tuple, physical(isa.M0, 1), 32, element.first-tuple.first)
}

// writeRelative lowers a move whose destination is a use, since it only says where the tuple starts.
func (f *function) writeRelative() {
	op := f.set.Lookup(strings.ToLower(strings.TrimSuffix(f.inst.Opcode, "_e32")))
	f.physicalMove(op, f.use(0), f.use(1))
}

func (f *function) indexedMove() {
	if strings.HasSuffix(f.inst.Opcode, "_write") {
		f.physicalMove(isa.VMovB32, f.use(0), f.use(1))
	} else {
		f.physicalMove(isa.VMovB32, f.def(0), f.use(0))
	}
}

func (f *function) physicalMove(op isa.Op, dst, src place) {
	in := f.instruction(op, dst, src)
	if !in.fitsInPlace() {
		f.refuseForm()
	}
	f.real(in)
}

func (f *function) enterWholeWave() {
	f.real(f.instruction(f.set.Mask.OrSaveExec, f.def(0), f.use(0)))
}

// setInactive runs with all lanes on. Before si-wqm, nothing says yet which instructions do.
func (f *function) setInactive() {
	if !f.entersWWM || f.immediate(0) != 0 || f.immediate(2) != 0 {
		panic(unsupported("%s before si-wqm", f.inst.Opcode))
	}
	f.choose(f.def(0), f.mask(f.use(4)), f.use(1), f.use(3))
}

// inlineAssembly admits only what has no instructions. A result is then the operand that is tied to it, or junk.
func (f *function) inlineAssembly() {
	for line := range strings.Lines(f.operand(0).Name) {
		if line = strings.TrimSpace(line); line != "" && line[0] != ';' {
			panic(unsupported("inline assembly"))
		}
	}
	for _, o := range f.inst.Uses {
		if o.Tied && !o.Def {
			f.copy(f.use(int(o.Value)), f.place(o))
		}
	}
}
