package execution

import (
	"errors"
	"fmt"

	"wavestep/backend/gcn/object"
	"wavestep/ir/launch"
	"wavestep/ir/source"
)

// Finding is a fault of the launch, with the event just before its instruction runs.
type Finding struct {
	Kind     string `json:"kind"`
	Text     string `json:"text"`
	Variable string `json:"variable,omitempty"`
	Seq      int    `json:"seq"`
	Wave     int    `json:"wave"`
	Lane     int    `json:"lane"`
	Inst     string `json:"inst"`
	Source   string `json:"source,omitempty"`
	Repeats  uint64 `json:"repeats,omitempty"`
	// Other came before: the second access of a race, or the first read of what nobody wrote.
	Other *Finding `json:"other,omitempty"`
}

// Findings returns them in order. Whatever fault ends the launch is the last. The caller must not change them.
func (t *Timeline) Findings() []Finding { return t.findings }

// place gives findings their events and source lines, and adds a fault that is none of their kinds.
func (t *Timeline) place(findings []launch.Finding) (all []Finding) {
	at := func(kind, text string, site launch.Site) Finding {
		f := Finding{Kind: kind, Text: source.Printable(text), Seq: min(int(site.Step), t.tape.end), Wave: site.Wave, Lane: site.Lane, Inst: source.Printable(site.Inst)}
		if pc, exact := t.code.Find(object.Base + site.Code.Address); exact {
			f.Source = t.code.place(pc).String()
		}
		return f
	}
	for _, f := range findings {
		found := at(f.Kind.String(), f.Text, f.Site)
		found.Variable, found.Repeats = source.Printable(f.Variable), f.Repeats
		if f.Other != nil && f.Kind == launch.Race {
			found.Other = new(at(found.Kind, "the other access", *f.Other))
		} else if f.Other != nil {
			found.Other = new(at(found.Kind, "the first read", *f.Other))
		}
		all = append(all, found)
	}
	fault, failed := errors.AsType[*launch.Fault](t.tape.fault)
	if _, isFinding := launch.KindOf(t.tape.fault); failed && !isFinding {
		text := fault.Err.Error()
		if errors.Is(fault, launch.ErrStepLimit) && !errors.Is(fault, launch.ErrEndless) {
			text += " (--steps raises the limit)"
		}
		all = append(all, at("fault", text, launch.Site{Inst: fault.Inst, Code: launch.Position{Address: fault.Address},
			Step: uint64(t.tape.end - 1), Wave: t.tape.lastWave, Lane: t.laneOfItem(fault.WorkItem)}))
	}
	return all
}

// laneOfItem returns the lane that holds a position of the grid.
func (t *Timeline) laneOfItem(item launch.Dim3) int {
	l := t.target.launch
	full, local := l.GroupSize(), item
	for d := range item {
		item[d], local[d] = item[d]/full[d], item[d]%full[d]
	}
	size := l.GroupAt(item).Size
	return int(local[0]+size[0]*(local[1]+size[1]*local[2])) % t.WaveSize()
}

// Place says when, by whom and by which instruction.
func (f Finding) Place() string {
	text := fmt.Sprintf("at %d, in wave %d, lane %d: %s", f.Seq, f.Wave, f.Lane, f.Inst)
	if f.Source != "" {
		text += "  ; " + f.Source
	}
	return text
}

func (f Finding) String() string {
	text := fmt.Sprintf("%s: %s\n", f.Kind, f.Text)
	if f.Other != nil {
		text += fmt.Sprintf("  %s is %s\n", f.Other.Text, f.Other.Place())
	}
	return text
}
