package history

// This file finds what a pass did to names: which values it only renamed, and which took the place of others.

import (
	"fmt"
	"strings"

	"wavestep/ir/trace"
	"wavestep/session/internal/dump"
)

// renaming is a value's old name and its new one.
type renaming struct{ was, now string }

// substitutions compares the lines that differ in nothing but names. A value is renamed if its definition has
// a name that nothing had, and nothing has the old one. Any other name that is gone has a successor.
func (c *change) substitutions() (renamings []renaming, successors map[string]string) {
	var defined []renaming
	successors = map[string]string{}
	disputed := map[string]bool{}
	for j, i := range c.partner {
		if i == unmatched || c.old[i].text == c.lines[j].Text || c.machine && c.lines[j].Label {
			continue
		}
		old, line := c.old[i].line(), c.lines[j]
		if shapes := dump.Shapes([]dump.Line{old, line}); shapes[0] != shapes[1] {
			continue
		}
		was, now := dump.NamesIn(old.Text), dump.NamesIn(line.Text)
		results, _ := old.Split()
		numResults := len(dump.NamesIn(results))
		if old.Label {
			was, now, numResults = []string{old.Name()}, []string{line.Name()}, 1
		}
		for k := range min(len(was), len(now)) {
			if was[k] == now[k] {
				continue
			}
			if other, seen := successors[was[k]]; seen && other != now[k] {
				disputed[was[k]] = true
			}
			successors[was[k]] = now[k]
			if k < numResults {
				defined = append(defined, renaming{was[k], now[k]})
			}
		}
	}
	if len(successors) == 0 {
		return nil, nil
	}
	before, after := namesOf(linesOf(c.old)), namesOf(c.lines)
	for was := range successors {
		if disputed[was] || after[was] {
			delete(successors, was)
		}
	}
	for _, r := range defined {
		if successors[r.was] == r.now && !before[r.now] {
			renamings, before[r.now] = append(renamings, renaming{r.was, strings.Clone(r.now)}), true
			delete(successors, r.was)
		}
	}
	return renamings, successors
}

func namesOf(lines []dump.Line) map[string]bool {
	names := map[string]bool{}
	for i := range lines {
		names[lines[i].Name()] = true
		for start, end := range dump.Names(lines[i].Text) {
			names[lines[i].Text[start:end]] = true
		}
	}
	return names
}

// rename makes all the renamings in one event, so that the rest of the pass shows only what else it does.
func (h *History) rename(c *change, renamings []renaming) {
	if len(renamings) == 0 {
		return
	}
	h.announce(trace.Replace, trace.Ref{}, renamed(renamings))
	names := map[string]string{}
	for _, r := range renamings {
		names[r.was] = r.now
	}
	for _, n := range c.old {
		if text := respell(new(n.line()), names); text != n.text {
			h.setText(n, text)
		}
	}
}

// renamed is a [view.Renaming].
type renamed []renaming

func (r renamed) Renamed() int { return len(r) }

func (r renamed) String() string {
	const shown = 8
	var pairs []string
	for _, pair := range r[:min(len(r), shown)] {
		pairs = append(pairs, pair.was+" to "+pair.now)
	}
	if len(r) > shown {
		pairs = append(pairs, fmt.Sprintf("and %d more", len(r)-shown))
	}
	return "renames " + strings.Join(pairs, ", ")
}
