package recorded

import (
	"slices"

	"wavestep/backend/mir"
	"wavestep/ir"
	"wavestep/ir/trace"
	"wavestep/session/view"
)

// Holdings implements [view.Allocator].
func (s *source) Holdings() func(inst view.Ref) (reads, writes []view.Holding) {
	unit, replaced := s.run.Machine, s.replaced()
	wordsIn := unit.Words()
	named := func(cell mir.Cell) (words []view.Word) {
		for _, w := range wordsIn(cell) {
			last, _ := w.Value.(ir.Local)
			for same := []ir.Local{last}; len(same) > 0; same = append(same[1:], replaced[same[0]]...) {
				word := view.Word{Value: same[0].String(), Type: last.Type(), Index: w.Index, Count: w.Count}
				if isUsers(same[0]) && !slices.Contains(words, word) {
					words = append(words, word)
				}
			}
		}
		return words
	}
	holdings := func(operands []mir.Operand) (all []view.Holding) {
		for _, o := range operands {
			for offset := uint8(0); o.HasReg() && offset < o.Class.Size; offset++ {
				all = append(all, view.Holding{Register: int(o.Reg) + int(offset), Words: named(mir.Cell{Temp: o.Temp(), Offset: offset})})
			}
		}
		return all
	}
	return func(ref view.Ref) (reads, writes []view.Holding) {
		inst := unit.Inst(ref.ID)
		return holdings(inst.Args()), holdings(inst.Defs())
	}
}

// isUsers reports whether a value has a name, or a number that the input gave it.
func isUsers(v ir.Local) bool {
	inst, isInst := v.(*ir.Inst)
	return v.Name().Text != "" || v.Name().Number >= 0 && (!isInst || inst.Born() == trace.NoEvent)
}

// replaced returns, for each value, those whose uses it took over. It leaves the timeline at its end.
func (s *source) replaced() map[ir.Local][]ir.Local {
	f, timeline := s.run.Function, s.run.Timeline
	replaced, gone := map[ir.Local][]ir.Local{}, map[ir.Local]bool{}
	for _, e := range timeline.Events() {
		if e.Subject.Space != trace.IRValue {
			continue
		}
		old := f.Value(e.Subject.ID)
		var with ir.Value
		if r, ok := e.Detail().(ir.Replacement); ok {
			with = r.With
		} else if _, isArg := old.(*ir.Arg); isArg && e.Kind == trace.Rewrite { // whose edits have no events
			timeline.Goto(e.Seq - 1)
			uses := slices.Clone(old.Uses())
			timeline.Goto(e.Seq)
			if len(uses) > 0 && len(old.Uses()) == 0 {
				with = uses[0].User.Operand(uses[0].Index)
			}
		}
		// A value goes only once, and never to one that has gone, so there is no cycle.
		if heir, ok := with.(ir.Local); ok && heir != old && !gone[old] && !gone[heir] && heir.Type() == old.Type() {
			replaced[heir], gone[old] = append(replaced[heir], old), true
		}
	}
	timeline.Goto(trace.Seq(timeline.Len() - 1))
	return replaced
}
