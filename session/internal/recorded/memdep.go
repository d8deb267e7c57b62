package recorded

import (
	"wavestep/backend/mir"
	"wavestep/ir"
	"wavestep/session/view"
)

func isAccess(inst *ir.Inst) bool { return inst != nil && inst.Address() != nil && inst.Block() != nil }

// Inquire implements [view.Inquirer].
func (i irInst) Inquire(d *view.Dependences) *view.Inquiry {
	if !isAccess(i.inst) || i.inst.Block().Function() == nil {
		return nil
	}
	q := &view.Inquiry{}
	q.Add(view.BasisLine, view.Ref{}, "the IR as it stands here")
	q.AddIR(d.Explain(i.inst), refOf)
	return q
}

// Inquire implements [view.Inquirer]. Machine IR knows its own block; beyond that, the IR answers.
func (i machineInst) Inquire(d *view.Dependences) *view.Inquiry {
	inst, q := i.inst, &view.Inquiry{}
	if inst.Block() == nil {
		return nil
	}
	hasFacts := inst.Memory.Regions() != 0
	if hasFacts {
		q.Add(view.BasisLine, view.Ref{}, "the facts that machine instructions have about memory, within the block")
		answer, looks := inst.Explain()
		q.Add(view.QueryLine, inst.Ref(), "%s", answer)
		for _, look := range looks {
			q.Add(view.ScannedLine, look.Inst.Ref(), "%v", look)
		}
	}
	if source := inst.Source(); isAccess(source) && (inst.Memory.Place != nil || inst.Memory.Kind == mir.NoMemory) {
		q.Add(view.BasisLine, view.Ref{}, "the IR access that it serves")
		q.AddIR(d.Explain(source), refOf)
	} else if !hasFacts {
		return nil
	}
	return q
}
