package history

import (
	"maps"
	"slices"
	"strings"

	"wavestep/ir/trace"
	"wavestep/session/internal/dump"
	"wavestep/session/llvm/internal/regs"
	"wavestep/session/view"
)

// change is the way from a listing to the next dump.
type change struct {
	*listing
	old     []*node
	lines   []dump.Line // what the listing is to become, with stable names
	partner []int       // for each of lines, its index in old, or unmatched
	stays   []bool      // for each of lines, whether it keeps its place
	header  string
}

func linesOf(nodes []*node) []dump.Line {
	lines := make([]dump.Line, len(nodes))
	for i, n := range nodes {
		lines[i] = n.line()
	}
	return lines
}

// changeTo compares the listing with a dump, which it takes over.
func (l *listing) changeTo(f *dump.Function) *change {
	c := &change{listing: l, old: slices.Collect(l.nodes()), lines: f.Lines, header: f.Header}
	c.partner = match(linesOf(c.old), c.lines, l.machine)
	partial := f.Header == "" && !l.machine
	if partial {
		c.header = l.header
		c.matchWithinLoop()
	}
	c.stabilize(partial)
	if partial {
		c.addOtherBlocks()
	}
	c.stays = make([]bool, len(c.lines))
	for _, p := range unmoved(c.inSameBlock()) {
		c.stays[p.B] = true
	}
	return c
}

// inSameBlock returns the partners without those that went from one lasting block to another.
// Those have moved, even where it would take fewer moves to shift a label past them.
func (c *change) inSameBlock() []int {
	lasting := map[*node]bool{}
	for j, i := range c.partner {
		if i != unmatched && c.lines[j].Label {
			lasting[c.old[i]] = true
		}
	}
	partner, block := slices.Clone(c.partner), unmatched
	for j, i := range partner {
		if c.lines[j].Label {
			block = i
		} else if i != unmatched && block != unmatched && c.old[i].block != c.old[block] && lasting[c.old[i].block] {
			partner[j] = unmatched
		}
	}
	return partner
}

// stabilize gives the lines their stable names. A line that is as it was gets its old text.
func (c *change) stabilize(partial bool) {
	stable := map[string]string{}
	for _, name := range dump.Arguments(c.header) {
		c.taken[strings.Clone(name)] = true
	}
	for j := range c.lines {
		name := c.lines[j].Name()
		if !dump.Numbered(name, c.machine) {
			continue
		}
		if i := c.partner[j]; i != unmatched && dump.Numbered(c.old[i].Name(), c.machine) {
			stable[name] = c.old[i].Name()
		} else {
			stable[name] = c.claim(name)
		}
	}
	if partial {
		c.guessOuterNames(stable)
		maps.Copy(c.stable, stable)
	} else {
		c.stable = stable
	}
	for j := range c.lines {
		line := &c.lines[j]
		line.Text = c.restate(line)
		if i := c.partner[j]; i != unmatched && alike(c.old[i].text, line.Text) {
			line.Text = c.old[i].text
		}
	}
}

func alike(a, b string) bool {
	return a == b || dump.WithoutMetadataNumbers(a) == dump.WithoutMetadataNumbers(b)
}

// empty reports whether the dump has the same code as the listing.
func (c *change) empty() bool {
	for j, stays := range c.stays {
		if !stays || c.old[c.partner[j]].text != c.lines[j].Text {
			return false
		}
	}
	return len(c.lines) == len(c.old) && alike(c.header, c.listing.header)
}

// kept returns, for each old line, whether it has a partner.
func (c *change) kept() []bool {
	kept := make([]bool, len(c.old))
	for _, i := range c.partner {
		if i != unmatched {
			kept[i] = true
		}
	}
	return kept
}

// apply renames, edits the listing from top to bottom, and then erases what is left over.
// It returns the node of each line.
func (h *History) apply(c *change, pass Pass) []*node {
	renamings, successors := c.substitutions()
	h.rename(c, renamings)
	h.announceRemarks(pass)
	if !alike(c.header, c.listing.header) {
		if c.listing.header != "" {
			h.announce(trace.Replace, trace.Ref{}, trace.Say("the function becomes %s", strings.Clone(c.header)))
		}
		trace.Set(h.rec, &c.listing.header, strings.Clone(c.header))
	}
	var assignments map[int][]*assignment
	if pass.Allocating {
		assignments = c.assignments(h.cpu.WaveSize)
	}
	kept, spills := c.kept(), newSpiller()
	nodes, origins := make([]*node, len(c.lines)), c.origins(kept)
	prev, block, blockMoved := &c.ring, (*node)(nil), false
	for j := range c.lines {
		line, i := &c.lines[j], c.partner[j]
		var n *node
		if i == unmatched {
			n = h.newLine(c.listing, line, origins[j])
		} else {
			n = c.old[i]
		}
		if line.Label {
			block, blockMoved = n, !c.stays[j]
		}
		transfer, transfers := regs.TransferOf(line)
		switch {
		case i == unmatched:
			if transfers {
				spills.trace(n, transfer)
				h.announceTransfer(n, transfer)
			} else {
				h.announce(trace.Insert, n.ref, inserted{n})
			}
			n.born = h.rec.Latest()
			trace.Do(h.rec, h, place{n, prev})
		case !c.stays[j]:
			// What only follows its label is part of the label's move.
			if line.Label || !blockMoved || n.block != block || i < c.partner[j-1] {
				h.announce(trace.Replace, n.ref, moved{n, n.block})
			}
			trace.Do(h.rec, h, place{n, prev})
		}
		if n.block != block {
			trace.Set(h.rec, &n.block, block)
		}
		if !alike(n.text, line.Text) {
			switch {
			case assignments[j] != nil:
				h.assign(n, assignments[j])
			case transfers && n.Opcode() != line.Opcode(true): // it takes the place of a copy
				h.announceTransfer(n, transfer)
			default:
				h.announce(trace.Replace, n.ref, replaced{n, n.text})
			}
			h.setText(n, line.Text)
		}
		if pass.Allocating {
			spills.passOver(n, line)
		}
		nodes[j], prev = n, n
	}
	for i, n := range slices.Backward(c.old) {
		if !kept[i] {
			h.announce(trace.Erase, n.ref, erased{n, strings.Clone(successors[n.Name()])})
			trace.Do(h.rec, h, place{line: n})
		}
	}
	return nodes
}

// origin is what a new instruction was made from.
type origin struct {
	node    *node
	guessed bool
}

// origins finds those of the new instructions. An access to a stack slot comes from the spill or the reload of that slot
// that is erased from the same gap. Any other is guessed to come from the last instruction that is erased there,
// or else from the one after the gap, if that changes.
func (c *change) origins(kept []bool) []origin {
	origins := make([]origin, len(c.lines))
	var neighbour *node
	var transfers map[regs.Transfer]*node
	for j := len(c.lines) - 1; j >= 0; j-- {
		i := c.partner[j]
		if i == unmatched {
			origins[j] = origin{neighbour, true}
			if transfer := transfers[regs.StackAccess(c.lines[j].Text)]; transfer != nil {
				origins[j] = origin{transfer, false}
			}
			continue
		}
		neighbour, transfers = nil, nil
		switch {
		case i > 0 && !kept[i-1] && !c.old[i-1].label:
			neighbour, transfers = c.old[i-1], map[regs.Transfer]*node{}
			for k := i - 1; k >= 0 && !kept[k]; k-- {
				if t, ok := regs.TransferOf(new(c.old[k].line())); ok {
					transfers[regs.Transfer{Slot: t.Slot, Reloads: t.Reloads}] = c.old[k]
				}
			}
		case !alike(c.old[i].text, c.lines[j].Text) && !c.old[i].label:
			neighbour = c.old[i]
		}
	}
	return origins
}

// The details of events. Each is worded with the cursor on its event.
type (
	inserted struct{ *node }
	erased   struct {
		*node
		successor string
	}
	moved    struct{ line, from *node }
	replaced struct {
		*node
		was string
	}
)

func (e inserted) String() string     { return "inserts " + e.Brief() }
func (e erased) String() string       { return "erases " + e.Brief() }
func (e erased) SupplantedBy() string { return e.successor }

// mostParts is how many changed parts of a line are worded one by one.
const mostParts = 3

// String leads with the parts that change, if they are few.
func (e replaced) String() string {
	was, now := dump.Brief(e.was), e.Brief()
	if was == now {
		was, now = e.was, e.text
	}
	gone, come := view.ChangedParts(was, now)
	if len(gone) == 0 || len(gone) > mostParts {
		return was + " becomes " + now
	}
	parts := make([]string, len(gone))
	for i := range parts {
		switch from, to := strings.Trim(gone[i].Of(was), ", "), strings.Trim(come[i].Of(now), ", "); {
		case from == "":
			parts[i] = "adds " + to
		case to == "":
			parts[i] = "drops " + from
		default:
			parts[i] = from + " becomes " + to
		}
	}
	return strings.Join(parts, "; ") + " in " + now
}

func (e moved) String() string {
	switch {
	case e.line.label:
		return "moves the block " + e.line.Name()
	case e.line.block == e.from:
		return "moves " + e.line.Brief() + " within " + e.from.Name()
	}
	return "moves " + e.line.Brief() + " from " + e.from.Name() + " to " + e.line.block.Name()
}
