package history

// A loop pass prints only its loop, with the blocks before and after it.
// This file fits such a dump into the whole function.

import (
	"slices"

	"wavestep/session/internal/dump"
)

// blockEnd returns where the block that starts at a label ends.
func blockEnd(lines []dump.Line, label int) int {
	end := label + 1
	for end < len(lines) && !lines[end].Label {
		end++
	}
	return end
}

// matchWithinLoop matches again, against only the blocks that the dump has, so that
// a new instruction is not taken for its like elsewhere.
func (c *change) matchWithinLoop() {
	all, matched := linesOf(c.old), c.kept()
	var some []dump.Line
	var places []int
	for j, label := range c.partner {
		if !c.lines[j].Label || label == unmatched {
			continue
		}
		// To take a new block for one that the dump leaves out would erase all that is in that one.
		end, was, now := blockEnd(all, label), all[label].Name(), c.lines[j].Name()
		same := was == now
		if dump.Numbered(was, false) && dump.Numbered(now, false) {
			found := len(slices.DeleteFunc(slices.Clone(matched[label:end]), func(is bool) bool { return !is }))
			same = 2*found > end-label
		}
		if !same {
			c.partner[j] = unmatched
			continue
		}
		for i := label; i < end; i++ {
			some, places = append(some, all[i]), append(places, i)
		}
	}
	for j, k := range match(some, c.lines, false) {
		if c.lines[j].Label {
			continue
		}
		c.partner[j] = k
		if k != unmatched {
			c.partner[j] = places[k]
		}
	}
}

// guessOuterNames takes each number that the dump uses but does not define for
// the one that an instruction had in the same place before.
func (c *change) guessOuterNames(stable map[string]string) {
	numbered := func(text string) []string {
		return slices.DeleteFunc(dump.NamesIn(text), func(name string) bool { return !dump.Numbered(name, false) })
	}
	for j, i := range c.partner {
		if i == unmatched {
			continue
		}
		was, now := numbered(c.old[i].text), numbered(c.lines[j].Text)
		for k, name := range now {
			if _, known := stable[name]; !known && len(was) == len(now) {
				stable[name] = was[k]
			}
		}
	}
}

// addOtherBlocks puts the dump's blocks in the places that they had, and keeps the others between them.
func (c *change) addOtherBlocks() {
	all := linesOf(c.old)
	dumped := map[int][2]int{} // by old label: a range of the dump, with the new blocks that follow
	start, label := 0, unmatched
	for j, i := range c.partner {
		if c.lines[j].Label && i != unmatched {
			if label != unmatched {
				dumped[label], start = [2]int{start, j}, j
			}
			label = i
		}
	}
	dumped[label] = [2]int{start, len(c.lines)}
	var lines []dump.Line
	var partner []int
	for label := 0; label < len(all); label = blockEnd(all, label) {
		if r, ok := dumped[label]; ok {
			lines, partner = append(lines, c.lines[r[0]:r[1]]...), append(partner, c.partner[r[0]:r[1]]...)
			continue
		}
		for i, end := label, blockEnd(all, label); i < end; i++ {
			lines, partner = append(lines, all[i]), append(partner, i)
		}
	}
	c.lines, c.partner = lines, partner
}
