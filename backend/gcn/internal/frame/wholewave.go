package frame

import (
	"wavestep/backend/gcn/internal/machine"
	"wavestep/backend/gcn/isa"
	"wavestep/backend/internal/code"
	"wavestep/backend/mir"
)

// placeWholeWave sets aside the VGPRs for what is computed in all lanes. Their inactive lanes are the caller's.
func (fr *frame) placeWholeWave() error {
	f, n := fr.f, fr.f.Interface.WholeWaveVGPRs
	if n == 0 {
		return nil
	}
	free := machine.Files[mir.Vector].Minus(f.Named()).Minus(fr.detour())
	for _, r := range fr.laneVGPRs {
		free.Remove(r, 1)
	}
	for r := range free.All() {
		if r%2 != 0 || !free.HasAll(r, n) {
			continue
		}
		fr.wholeWave = r
		for k := 0; k < n && !f.StartsWave(); k++ {
			fr.laneSaves = append(fr.laneSaves, newSave(machine.Reg(r+mir.Reg(k), 1), "it is written in inactive lanes too"))
			f.Resources.Restored.Add(r+mir.Reg(k), 1)
		}
		return nil
	}
	return code.Refuse(nil, "a function that leaves no %d VGPRs free for whole-wave mode", n)
}

// unwrap writes an instruction of whole-wave mode. Neighbours share one switch of EXEC.
func (w *writer) unwrap(inst *mir.Inst) {
	wrapped, c := inst.Extra.(*machine.Wrapped), machine.Unwrap(inst, w.wholeWave)
	mov, saved := w.f.Set.Mask.Mov, mir.Phys(w.spare, w.f.Mask())
	if !wrapped.Active && !w.allLanesOn {
		w.real(mov, saved, w.f.Exec())
		w.real(mov, w.f.Exec(), w.f.AllLanes())
	}
	if c.Op.IsPseudo() {
		w.movePieces(c)
	} else {
		if wrapped.Tied >= 0 {
			w.movePieces(machine.Copy(c.Defs[0], c.Args[wrapped.Tied]))
			c.Args[wrapped.Tied] = c.Defs[0]
		}
		w.add(c)
	}
	next, isWrapped := inst.Next().Extra.(*machine.Wrapped)
	w.allLanesOn = !wrapped.Active && isWrapped && !next.Active
	if !wrapped.Active && !w.allLanesOn {
		w.real(mov, w.f.Exec(), saved)
	}
}

// movePieces makes a move into VGPRs real. Its results share no register with its arguments.
func (w *writer) movePieces(c mir.Content) {
	for p := range machine.Pieces(&c) {
		from := c.Args[p.Arg]
		if from.HasReg() {
			from = machine.Reg(from.Reg+mir.Reg(p.From), 1)
		} else {
			from = mir.Imm(int64(int32(from.Value()>>(32*p.From))), 1)
		}
		w.real(isa.VMovB32, machine.Reg(c.Defs[p.Def].Reg+mir.Reg(p.To), 1), from)
	}
}
