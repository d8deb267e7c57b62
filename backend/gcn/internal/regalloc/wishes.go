package regalloc

import (
	"slices"

	"wavestep/backend/gcn/internal/machine"
	"wavestep/backend/gcn/isa"
	"wavestep/backend/mir"
)

// wishes records where each temp would best be, so that no copy is needed.
//
// A temp that flows into a phi, a tuple or a tied result follows that one, its
// leader. The first follower to be placed picks a place for the leader, and those
// registers are promised until the leader is complete: other temps avoid them if they can.
type wishes struct {
	temps []wish
	// destroyed holds what the function's calls and inline assembly clobber.
	destroyed mir.RegSet
	position  []int32 // by instruction ID, in the order of the code
	now       int32
	promised  mir.RegSet
	promises  [mir.NumRegs]int32 // the position at which each lapses
}

type wish struct {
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
	lastRead int32
}

func newWishes(f *machine.Function, liveness *mir.Liveness) *wishes {
	w := &wishes{temps: make([]wish, f.NumTemps()), position: make([]int32, f.NumInsts())}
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
	for _, b := range f.Blocks() {
		if slices.ContainsFunc(b.Wave().Preds, func(pred *mir.Block) bool { return w.position[pred.Last().ID()] >= w.position[b.First().ID()] }) {
			for t := range liveness.In(b).All() {
				w.temps[t].shortens = false
			}
		}
	}
	return w
}

func (w *wishes) note(inst *mir.Inst) {
	for k := range inst.Args {
		w.temps[inst.Args[k].Temp].lastRead = w.position[inst.ID()]
	}
	switch inst.Op {
	case mir.Phi:
		result := inst.Defs[0]
		for k, pred := range inst.Block().Edges(result.Class.Bank).Preds {
			w.follow(inst.Args[k], result, 0, pred.Last())
		}
	case mir.Compose:
		offset := mir.Reg(0)
		for _, arg := range inst.Args {
			w.follow(arg, inst.Defs[0], offset, inst)
			offset += mir.Reg(arg.Class.Size)
		}
	case mir.Copy:
		for k, arg := range inst.Args {
			w.follow(arg, inst.Defs[k], 0, inst)
		}
	default:
		for k, arg := range inst.Args {
			if wish := &w.temps[arg.Temp]; arg.IsTemp() && arg.Flags&mir.Fixed != 0 && !wish.hasReg {
				wish.reg, wish.hasReg = arg.Reg, true
			} else if def := machine.TiedTo(inst, k); def >= 0 {
				w.follow(arg, inst.Defs[def], 0, inst)
			}
		}
		if info := machine.Info(inst); info.Format >= isa.VOP1 && info.Format <= isa.VOPC {
			w.noteMasks(inst.Defs, info.Dst)
			w.noteMasks(inst.Args, info.Src)
		}
	}
}

func (w *wishes) noteMasks(operands []mir.Operand, slots []isa.Slot) {
	for k, slot := range slots {
		if slot.Type == isa.LaneMask && operands[k].IsTemp() {
			w.temps[operands[k].Temp].shortens = true
		}
	}
}

// follow makes a temp wish to be part of another by the time of an instruction. Its first such wish counts.
func (w *wishes) follow(part, whole mir.Operand, offset mir.Reg, by *mir.Inst) {
	if !part.IsTemp() || !whole.IsTemp() || part.Class.Bank != whole.Class.Bank || part.Temp == whole.Temp {
		return
	}
	if wish := &w.temps[part.Temp]; wish.leader == 0 {
		wish.leader, wish.offset = whole.Temp, offset
		w.temps[whole.Temp].complete = max(w.temps[whole.Temp].complete, w.position[by.ID()])
	}
}

// noteSurvivors marks what is live across the clobbers of a block. It uses up live, which holds what is live out.
func (w *wishes) noteSurvivors(f *machine.Function, b *mir.Block, live *mir.TempSet) {
	for inst := range b.Backward() {
		for _, def := range inst.Defs {
			live.Remove(def.Temp)
		}
		if clobbers := f.Clobbers(inst); clobbers != (mir.RegSet{}) {
			w.destroyed = w.destroyed.Union(clobbers)
			for _, t := range live.Members() {
				w.temps[t].survives = true
			}
		}
		for _, arg := range inst.Args {
			if arg.IsTemp() {
				live.Add(arg.Temp)
			}
		}
	}
}

// settle records where a temp has been put, or is planned to be, for its followers still to come.
func (w *wishes) settle(t mir.Temp, first mir.Reg, size uint8) {
	wish := &w.temps[t]
	wish.reg, wish.hasReg = first, true
	w.promise(first, size, wish.complete)
}

// promise asks other temps to avoid some registers until a position.
func (w *wishes) promise(first mir.Reg, size uint8, until int32) {
	if until > w.now {
		w.promised.Add(first, int(size))
		for r := range mir.Reg(size) {
			w.promises[first+r] = max(w.promises[first+r], until)
		}
	}
}

// stillPromised returns the registers that are promised now.
func (w *wishes) stillPromised() mir.RegSet {
	for r := range w.promised.All() {
		if w.promises[r] <= w.now {
			w.promised.Remove(r, 1)
		}
	}
	return w.promised
}
