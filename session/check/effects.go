package check

import (
	"cmp"
	"fmt"
	"slices"

	"wavestep/ir/interp"
)

// anyWorkItem stands in an effect of machine code, which does not tell whose it is.
const anyWorkItem = -1

// compareEffects holds what a run did outside its module to what the original did.
func (t *trial) compareEffects(got []interp.Effect) verdict {
	want := t.want.Effects
	optional := map[interp.Target]bool{}
	for _, e := range slices.Concat(want, got) {
		optional[e.Target] = optional[e.Target] || e.Optional
	}
	for i, e := range got {
		if optional[e.Target] && !among(want, i, func(w interp.Effect) bool { return allows(w, e) }) {
			return verdict{differs: fmt.Sprintf("there is now %s, which the original lacks", t.spellEffect(e))}
		}
	}
	required := func(all []interp.Effect) []interp.Effect {
		kept := slices.DeleteFunc(slices.Clone(all), func(e interp.Effect) bool { return optional[e.Target] })
		slices.SortStableFunc(kept, func(a, b interp.Effect) int { return cmp.Compare(a.WorkItem, b.WorkItem) })
		return kept
	}
	want, got = required(want), required(got)
	if len(got) > 0 && got[0].WorkItem == anyWorkItem && t.items() > 1 {
		return verdict{differs: t.differUnordered(want, got)}
	}
	for i := range min(len(want), len(got)) {
		if !allows(want[i], got[i]) {
			return verdict{differs: fmt.Sprintf("there was %s, and is now %s", t.spellEffect(want[i]), t.spellEffect(got[i]))}
		}
	}
	return verdict{differs: t.differInNumber(want, got)}
}

// differUnordered compares the effects of several work-items, whose order among each other is open.
func (t *trial) differUnordered(want, got []interp.Effect) string {
	for i, e := range want {
		if !among(got, i, func(g interp.Effect) bool { return allows(e, g) }) {
			return t.spellEffect(e) + " is gone"
		}
	}
	for i, e := range got {
		if !among(want, i, func(w interp.Effect) bool { return allows(w, e) }) {
			return fmt.Sprintf("there is now %s, which the original lacks", t.spellEffect(e))
		}
	}
	return t.differInNumber(want, got)
}

func (t *trial) differInNumber(want, got []interp.Effect) string {
	switch {
	case len(got) < len(want):
		return t.spellEffect(want[len(got)]) + " is gone"
	case len(got) > len(want):
		return fmt.Sprintf("there is now %s, after the original's last", t.spellEffect(got[len(want)]))
	}
	return ""
}

// among reports whether one of some effects matches. It looks at a likely place first.
func among(effects []interp.Effect, likely int, matches func(interp.Effect) bool) bool {
	likely = min(likely, len(effects))
	return slices.ContainsFunc(effects[likely:], matches) || slices.ContainsFunc(effects[:likely], matches)
}

// allows reports whether an effect may stand for one of the original's.
func allows(want, got interp.Effect) bool {
	return want.Target == got.Target && (got.WorkItem == want.WorkItem || got.WorkItem == anyWorkItem) &&
		slices.EqualFunc(want.Values, got.Values, func(w, g interp.Bytes) bool { return len(w.Data) == len(g.Data) && w.Compare(g).Mismatch < 0 })
}

func (t *trial) spellEffect(e interp.Effect) string {
	text := e.String()
	for i, value := range e.Values {
		text += []string{" with ", ", "}[min(i, 1)] + spell(t.module.Layout, value, 0, e.Types[i])
	}
	if e.WorkItem != anyWorkItem && t.items() > 1 {
		text += fmt.Sprintf(" in work-item %d", e.WorkItem)
	}
	return text
}
