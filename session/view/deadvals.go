package view

import (
	"fmt"
	"slices"

	"wavestep/ir"
	"wavestep/ir/source"
	"wavestep/ir/trace"
)

// DeadVal is a value that a pass has given up, or an operand that went with it.
type DeadVal struct {
	Ref        Ref
	Seq        int    // the event that added it, or took it along
	Number     int    // its place in DeadVals, from 1; 0 for an operand that the sweep reached
	Text       string // the instruction at that event
	ReplacedBy string // may be empty
	Skipped    bool   // whether the walk has passed over it
	Swept      bool   // whether it has been erased
	Inferred   bool   // whether it is only known to be gone from LLVM's next dump
}

// deadValue is the whole life of a [DeadVal]. What never happens is at never.
type deadValue struct {
	ref                             Ref
	number                          int
	added, replaced, skipped, swept trace.Seq
}

const never = trace.Seq(1<<31 - 1)

// deadValuesOf returns a pass's dead values in the order in which they appear.
func (v *Viewer) deadValuesOf(pass Pass) []deadValue {
	var values []deadValue
	index, replaced, count := map[Ref]int{}, map[Ref]trace.Seq{}, 0
	for e := range v.timeline.Between(trace.Seq(pass.Begin), trace.Seq(pass.End)) {
		if _, ok := e.Detail().(ir.Replacement); ok {
			replaced[e.Subject] = e.Seq
		}
		erased := e.Kind == trace.Erase && v.src.Inferred()
		if erased {
			replaced[e.Subject] = e.Seq
		}
		i, known := index[e.Subject]
		_, sweeping := v.Enclosing(int(e.Seq), trace.DeadSweep)
		taken := e.Kind == trace.DeadSweep || e.Kind == trace.Erase && sweeping
		if !known && (e.Kind == trace.DeadAdd || taken || erased) && e.Subject != (Ref{}) {
			i, known = len(values), true
			index[e.Subject] = i
			values = append(values, deadValue{e.Subject, 0, e.Seq, never, never, never})
			if !taken {
				count++
				values[i].number = count
			}
		}
		switch {
		case known && e.Kind == trace.DeadSkip:
			values[i].skipped = e.Seq
		case known && (e.Kind == trace.Erase || taken):
			values[i].swept = min(values[i].swept, e.Seq)
		}
	}
	for i, value := range values {
		if seq, ok := replaced[value.ref]; ok {
			values[i].replaced = seq
		}
	}
	return values
}

// DeadVals returns the DeadVals of the latest pass that has any, followed by
// the operands that its sweep has reached. For LLVM they are what the latest pass has erased.
func (v *Viewer) DeadVals() List[DeadVal] {
	cursor, add := v.cursor, v.latest(v.deadAdds)
	switch {
	case v.src.Inferred() && len(v.deadAdds) == 0:
		return empty[DeadVal]("no pass of LLVM's erases anything from this function")
	case len(v.deadAdds) == 0:
		return empty[DeadVal]("no pass leaves a dead value in this function")
	case add == trace.NoEvent:
		return empty[DeadVal](fmt.Sprintf("nothing is dead yet; the first value joins at event %d", v.deadAdds[0]))
	}
	pass := v.passOf(add)
	values := v.dead.get(pass, func() []deadValue { return v.deadValuesOf(v.passes[pass]) })
	n, _ := slices.BinarySearchFunc(values, cursor+1, func(d deadValue, seq trace.Seq) int { return int(d.added - seq) })
	current := slices.IndexFunc(values[:n], func(d deadValue) bool { return d.ref == v.timeline.Event(cursor).Subject })
	if current < 0 {
		current = n - 1
	}
	return List[DeadVal]{Len: n, Current: current, row: func(i int) DeadVal {
		d := values[i]
		words := v.deadWords(d)
		dead := DeadVal{Ref: d.ref, Seq: int(d.added), Number: d.number, Text: words[0],
			Skipped: d.skipped <= cursor, Swept: d.swept <= cursor, Inferred: v.src.Inferred()}
		if d.replaced <= cursor {
			dead.ReplacedBy = words[1]
		}
		return dead
	}}
}

// deadWords returns a dead value's text and its replacement. They are kept,
// since the cursor may be far from the events that have them.
func (v *Viewer) deadWords(d deadValue) [2]string {
	words, known := v.deadText[d.added]
	if !known {
		v.timeline.Goto(d.added - 1)
		words[0] = source.Printable(v.src.Node(d.ref).Brief())
		if d.replaced != never {
			v.timeline.Goto(d.replaced)
			switch detail := v.timeline.Event(d.replaced).Detail().(type) {
			case ir.Replacement:
				words[1] = source.Printable(detail.With.String())
			case Supplanted:
				words[1] = source.Printable(detail.SupplantedBy())
			}
		}
		v.deadText[d.added] = words
	}
	return words
}
