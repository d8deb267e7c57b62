package regalloc

import (
	"slices"

	"wavestep/backend/gcn/internal/machine"
	"wavestep/backend/gcn/isa"
	"wavestep/backend/mir"
)

// hints records where each temp would best be, so that no copy is needed.
//
// A temp that flows into a phi, a tuple or a tied result follows that one, its
// leader. The first follower to be placed picks a place for the leader, and those
// registers are reserved until the leader is complete: other temps avoid them if they can.
type hints struct {
	temps []hint
	// destroyed holds what the function's calls and inline assembly clobber.
	destroyed     mir.RegSet
	position      []int32 // by instruction ID, in the order of the code
	now           int32
	reserved      mir.RegSet
	reservedUntil [mir.NumRegs]int32 // the position at which each lapses
}

type hint struct {
	leader mir.Temp
	offset mir.Reg // within the leader
	// reg is a register that a use fixes, or that a follower has picked, or where the temp was put.
	reg    mir.Reg
	hasReg bool
	// complete is the position up to which followers may still arrive.
	complete int32
	// survives is set for a temp that is live across something that clobbers registers.
	survives bool
	// shortens is set for a lane mask that saves bytes by being in VCC, and goes round no loop.
	shortens bool
	// made, firstRead and lastRead are positions. A split does not count as the first read.
	made, firstRead, lastRead int32
	// parts are what a tuple is composed of.
	parts []mir.Operand
}

func newHints(f *machine.Function, liveness *mir.Liveness) *hints {
	w := &hints{temps: make([]hint, f.NumTemps()), position: make([]int32, f.NumInsts())}
	for inst := range f.Insts() {
		w.now++
		w.position[inst.ID()] = w.now
	}
	var live mir.TempSet
	for _, b := range f.Blocks() {
		clobbers := false
		for inst := range b.Insts() {
			w.note(inst)
			clobbers = clobbers || inst.Op == machine.Call || inst.Op == machine.InlineAsm
		}
		if clobbers {
			live.Reset(liveness.Out(b))
			w.noteSurvivors(f, b, &live)
		}
	}
	w.noteSums(f)
	for _, b := range f.Blocks() {
		if slices.ContainsFunc(b.Wave().Preds, func(pred *mir.Block) bool { return w.position[pred.Last().ID()] >= w.position[b.First().ID()] }) {
			for t := range liveness.In(b).All() {
				w.temps[t].shortens = false
			}
		}
	}
	return w
}

func (w *hints) note(inst *mir.Inst) {
	at := w.position[inst.ID()]
	for k := range inst.Args() {
		hint := &w.temps[inst.Args()[k].Temp()]
		hint.lastRead = at
		if hint.firstRead == 0 && inst.Op != mir.Split {
			hint.firstRead = at
		}
	}
	for k := range inst.Defs() {
		w.temps[inst.Defs()[k].Temp()].made = at
	}
	switch inst.Op {
	case mir.Phi:
		result := inst.Defs()[0]
		for k, pred := range inst.Block().Edges(mir.GraphOf(result.Class.Bank)).Preds {
			w.follow(inst.Args()[k], result, 0, pred.Last())
		}
	case mir.Compose:
		w.temps[inst.Defs()[0].Temp()].parts = inst.Args()
		offset := mir.Reg(0)
		for _, arg := range inst.Args() {
			w.follow(arg, inst.Defs()[0], offset, inst)
			offset += mir.Reg(arg.Class.Size)
		}
	case mir.Copy:
		for k, arg := range inst.Args() {
			w.follow(arg, inst.Defs()[k], 0, inst)
		}
	default:
		for k, arg := range inst.Args() {
			if hint := &w.temps[arg.Temp()]; arg.IsTemp() && arg.Flags&mir.Fixed != 0 && !hint.hasReg {
				hint.reg, hint.hasReg = arg.Reg, true
			} else if def := machine.TiedTo(inst, k); def >= 0 {
				w.follow(arg, inst.Defs()[def], 0, inst)
			}
		}
		if info := machine.Info(inst); info.Format >= isa.VOP1 && info.Format <= isa.VOPC {
			w.noteMasks(inst.Defs(), info.Dst)
			w.noteMasks(inst.Args(), info.Src)
		}
	}
}

// noteSums has each step of a sum follow the phi that it starts from and returns to, so that the sum stays in one register.
func (w *hints) noteSums(f *machine.Function) {
	type step struct{ phi, before mir.Temp }
	steps := make([]step, len(w.temps))
	for inst := range f.Insts() {
		if len(inst.Defs()) == 0 || !inst.Defs()[0].IsTemp() || steps[inst.Defs()[0].Temp()].phi != 0 { // a reload defines it again
			continue
		}
		result := inst.Defs()[0]
		if inst.Op == mir.Phi {
			steps[result.Temp()].phi = result.Temp()
			continue
		}
		for _, arg := range inst.Args() { // the last counts, as the addend of a product does
			if arg.IsTemp() && arg.Class == result.Class && arg.Temp() != result.Temp() && steps[arg.Temp()].phi != 0 && w.temps[arg.Temp()].lastRead == w.position[inst.ID()] {
				steps[result.Temp()] = step{steps[arg.Temp()].phi, arg.Temp()}
			}
		}
	}
	for inst := range f.Insts() {
		if inst.Op != mir.Phi {
			continue
		}
		phi := inst.Defs()[0].Temp()
		for _, arg := range inst.Args() {
			for t := arg.Temp(); t != phi && steps[t].phi == phi; t = steps[t].before {
				steps[t].phi = 0 // so that no other edge walks on from here
				if w.temps[t].leader == 0 {
					w.temps[t].leader = phi
				}
			}
		}
	}
}

func (w *hints) noteMasks(operands []mir.Operand, slots []isa.Slot) {
	for k, slot := range slots {
		if slot.Type == isa.LaneMask && operands[k].IsTemp() {
			w.temps[operands[k].Temp()].shortens = true
		}
	}
}

// follow hints that a temp should be part of another by the time of an instruction. Its first such hint counts.
func (w *hints) follow(part, whole mir.Operand, offset mir.Reg, by *mir.Inst) {
	if !part.IsTemp() || !whole.IsTemp() || part.Class.Bank != whole.Class.Bank || part.Temp() == whole.Temp() {
		return
	}
	if hint := &w.temps[part.Temp()]; hint.leader == 0 {
		hint.leader, hint.offset = whole.Temp(), offset
		w.temps[whole.Temp()].complete = max(w.temps[whole.Temp()].complete, w.position[by.ID()])
	}
}

// noteSurvivors marks what is live across the clobbers of a block. It uses up live, which holds what is live out.
func (w *hints) noteSurvivors(f *machine.Function, b *mir.Block, live *mir.TempSet) {
	for inst := range b.Backward() {
		for _, def := range inst.Defs() {
			live.Remove(def.Temp())
		}
		if clobbers := f.Clobbers(inst); clobbers != (mir.RegSet{}) {
			w.destroyed = w.destroyed.Union(clobbers)
			for _, t := range live.Members() {
				w.temps[t].survives = true
			}
		}
		for _, arg := range inst.Args() {
			if arg.IsTemp() {
				live.Add(arg.Temp())
			}
		}
	}
}

// settle records where a temp has been put, or is planned to be, for its followers still to come.
func (w *hints) settle(t mir.Temp, first mir.Reg, size uint8) {
	hint := &w.temps[t]
	hint.reg, hint.hasReg = first, true
	w.reserve(first, size, hint.complete)
}

// reserve asks other temps to avoid some registers until a position.
func (w *hints) reserve(first mir.Reg, size uint8, until int32) {
	if until > w.now {
		w.reserved.Add(first, int(size))
		for r := range mir.Reg(size) {
			w.reservedUntil[first+r] = max(w.reservedUntil[first+r], until)
		}
	}
}

// stillReserved returns the registers that are reserved now.
func (w *hints) stillReserved() mir.RegSet {
	for r := range w.reserved.All() {
		if w.reservedUntil[r] <= w.now {
			w.reserved.Remove(r, 1)
		}
	}
	return w.reserved
}
