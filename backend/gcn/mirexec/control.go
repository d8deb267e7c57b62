package mirexec

// Phis and the pseudos of divergent control flow mean what they are lowered to.
//
// A phi has a register of its own. Each predecessor copies its value there for the lanes that are
// active before it branches, and the phi's block copies it out. A block in which lanes meet
// again enables them at its very start, wherever in it SI_END_CF or SI_ELSE stands.

import (
	"slices"
	"strings"

	"wavestep/backend/gcn/mirexec/mirtext"
)

type block struct {
	*mirtext.Block
	first int // the index of its first step
	// outgoing has the values that it gives to phis.
	outgoing []phiInput
	// branchSetsExec is set if a control-flow intrinsic has left EXEC for G_BRCOND to change.
	branchSetsExec bool
}

type phiInput struct {
	phi   *mirtext.Inst
	value mirtext.Operand
}

func isPhi(in *mirtext.Inst) bool { return in.Opcode == "PHI" || in.Opcode == "G_PHI" }

func isTerminator(in *mirtext.Inst) bool {
	switch in.Opcode {
	case "SI_IF", "SI_ELSE", "SI_LOOP", "SI_WATERFALL_LOOP", "SI_BR_UNDEF", "S_BRANCH", "G_BR", "G_BRCOND":
		return true
	}
	return strings.HasPrefix(in.Opcode, "S_CBRANCH_") || strings.HasSuffix(in.Opcode, "_term")
}

// rejoined returns the mask of the lanes that an instruction enables again, if it does.
func rejoined(in *mirtext.Inst) (mask mirtext.Operand, ok bool) {
	switch intrinsic := intrinsicOf(in); {
	case (in.Opcode == "SI_END_CF" || in.Opcode == "SI_ELSE") && len(in.Uses) > 0:
		return in.Uses[0], true
	case (intrinsic == "amdgcn.end.cf" || intrinsic == "amdgcn.else") && len(in.Uses) > 1:
		return in.Uses[1], true
	}
	return mask, false
}

func (f *function) findBlocks() {
	for _, b := range f.Blocks {
		f.blocks[b.Number] = &block{Block: b}
	}
	for in := range f.insts() {
		for i := 0; isPhi(in) && i+1 < len(in.Uses); i += 2 {
			from := f.blockAt(in.Uses[i+1])
			from.outgoing = append(from.outgoing, phiInput{in, in.Uses[i]})
		}
	}
}

func (f *function) blockAt(label mirtext.Operand) *block {
	b := f.blocks[int(label.Value)]
	if label.Kind != mirtext.Label || b == nil {
		panic(unsupported("%s in the place of a block", label.Name))
	}
	return b
}

// phiRegister returns the register in which the predecessors leave the value of the phi that is being lowered.
func (f *function) phiRegister() place {
	result := f.def(0)
	name := "phi " + f.inst.Defs[0].Name
	if _, ok := f.named[name]; !ok {
		f.named[name] = f.allocate(result)
	}
	return f.named[name]
}

func (f *function) lowerBlock(b *block) {
	f.block, b.first = b, len(f.steps)
	body := b.Insts
	joins := slices.ContainsFunc(body, func(in *mirtext.Inst) bool {
		_, ok := rejoined(in)
		return ok
	})
	for ; len(body) > 0 && isPhi(body[0]); body = body[1:] {
		f.complete(body[0], func() { f.copyLanes(f.def(0), f.phiRegister(), joins) })
	}
	late := f.rejoinEarly(body)
	end := slices.IndexFunc(body, isTerminator)
	if end < 0 {
		end = len(body)
	}
	// A value that a terminator makes is passed on after that.
	made := map[string]*mirtext.Inst{}
	for _, in := range body[end:] {
		for _, o := range in.Defs {
			made[o.Name] = in
		}
	}
	for i, in := range body {
		if i == end {
			f.feedPhis(made, nil)
		}
		if late[in] {
			f.attempt(in, f.rejoin)
		}
		f.complete(in, f.lowerInst)
		if i >= end {
			f.feedPhis(made, in)
			f.attempt(in, f.skipIfNoLanes)
		}
	}
	if end == len(body) {
		f.feedPhis(made, nil)
	}
}

// rejoinEarly enables the lanes that meet in a block, and returns the instructions whose masks are not yet known there.
func (f *function) rejoinEarly(body []*mirtext.Inst) (late map[*mirtext.Inst]bool) {
	late = map[*mirtext.Inst]bool{}
	defined := map[string]bool{}
	for _, in := range body {
		if mask, ok := rejoined(in); ok && defined[mask.Name] {
			late[in] = true
		} else if ok {
			f.attempt(in, f.rejoin)
		}
		for _, o := range in.Defs {
			defined[o.Name] = true
		}
	}
	return late
}

func (f *function) rejoin() {
	operand, _ := rejoined(f.inst)
	mask := f.place(operand).raw()
	f.do(func(w *wave) {
		w.thenLanes = w.exec()
		w.setExec(w.thenLanes | w.uniform(&mask)&f.allLanes)
	})
}

// feedPhis passes on the values that a terminator has made or, for nil, all others.
func (f *function) feedPhis(made map[string]*mirtext.Inst, by *mirtext.Inst) {
	for _, input := range f.block.outgoing {
		if made[input.value.Name] == by {
			f.attempt(input.phi, func() { f.copy(f.phiRegister(), f.place(input.value)) })
		}
	}
}

// branchIf adds a step that goes to the block of an operand.
func (f *function) branchIf(label int, taken func(*wave) bool) {
	to := f.blockAt(f.operand(label))
	f.do(func(w *wave) {
		if taken(w) {
			w.Goto(to.first)
		}
	})
}

func (f *function) skipIfNoLanes() {
	if f.inst.Opcode == "SI_IF" || f.inst.Opcode == "SI_ELSE" {
		f.branchIf(1, func(w *wave) bool { return w.exec() == 0 })
	}
}

// A split divides the active lanes into those that go on, and those that wait in a mask.
type split func(*wave) (goOn uint64)

func splitIf(condition place) split {
	return func(w *wave) uint64 { return w.lanesWhere(&condition) }
}

func splitElse(w *wave) uint64 { return w.exec() &^ w.thenLanes }

func (f *function) diverge(by split) {
	waiting := f.def(0).raw()
	f.do(func(w *wave) {
		goOn := by(w)
		w.set(&waiting, 0, w.exec()&^goOn)
		w.setExec(goOn)
	})
}

func (f *function) ifBreak(condition, before place) {
	after, before := f.def(0).raw(), before.raw()
	f.do(func(w *wave) { w.set(&after, 0, w.lanesWhere(&condition)|w.uniform(&before)) })
}

func (f *function) loop() {
	done := f.use(0).raw()
	f.branchIf(1, func(w *wave) bool {
		w.setExec(w.exec() &^ w.uniform(&done))
		return w.exec() != 0
	})
}

// divergeAtBranch is diverge for the intrinsics, whose first result steers the G_BRCOND that ends the block.
func (f *function) divergeAtBranch(by split) {
	taken, waiting := f.def(0), f.def(1).raw()
	f.block.branchSetsExec = true
	f.do(func(w *wave) {
		w.nextExec = by(w)
		w.set(&waiting, 0, w.exec()&^w.nextExec)
		w.set(&taken, w.firstLane(), flag(w.nextExec != 0))
	})
}

func (f *function) loopAtBranch() {
	leaves, done := f.def(0), f.use(1).raw()
	f.block.branchSetsExec = true
	f.do(func(w *wave) {
		w.nextExec = w.exec() &^ w.uniform(&done)
		w.set(&leaves, w.firstLane(), flag(w.nextExec == 0))
	})
}

func (f *function) conditionalBranch() {
	condition, setsExec := f.use(0), f.block.branchSetsExec
	f.branchIf(1, func(w *wave) bool {
		taken := w.uniform(&condition) != 0
		if setsExec {
			w.setExec(w.nextExec)
		}
		return taken
	})
}
