package history

// This file finds the allocator's decisions among a pass's edits: spills, reloads and assignments.

import (
	"fmt"
	"strings"

	"wavestep/ir/trace"
	"wavestep/session/internal/dump"
	"wavestep/session/llvm/internal/regs"
)

// assignment is the register that a virtual one gets.
type assignment struct {
	virtual  string
	physical regs.Tuple
	// disputed says that its lines name different registers, of which this is the most common.
	disputed  bool
	announced bool
}

func (a *assignment) String() string {
	if a.disputed {
		return fmt.Sprintf("%s gets %v in most of its lines", a.virtual, a.physical)
	}
	return fmt.Sprintf("%s gets %v", a.virtual, a.physical)
}

// assignments compares the operands of the lines in which physical registers have taken the place of virtual
// ones. It returns, by line, the assignments that it shows.
func (c *change) assignments(waveSize int) map[int][]*assignment {
	byLine, byName := map[int][]*assignment{}, map[string]*assignment{}
	type vote struct {
		*assignment
		physical regs.Tuple
	}
	votes := map[vote]int{}
	var classes map[string]string
	var remaining map[string]bool
	for j, i := range c.partner {
		line := &c.lines[j]
		if i == unmatched || line.Label || c.old[i].text == line.Text || pattern(c.old[i].text) != pattern(line.Text) {
			continue
		}
		old := dump.ParseMachineInst(c.old[i].text)
		for k, was := range old.Registers[:min(len(old.Registers), len(line.Registers))] {
			if was.Name[0] != '%' || line.Registers[k].Name[0] != '$' {
				continue
			}
			if classes == nil {
				classes, remaining = c.classes(), namesOf(c.lines)
			}
			if remaining[was.Name] {
				continue
			}
			was.Class = classes[was.Name]
			physical := regs.Holding(was, line.Registers[k].Name, waveSize)
			a := byName[was.Name]
			if a == nil {
				a = &assignment{virtual: was.Name, physical: physical}
				byName[was.Name] = a
			}
			votes[vote{a, physical}]++
			a.disputed = a.disputed || physical != a.physical
			if votes[vote{a, physical}] > votes[vote{a, a.physical}] {
				a.physical = physical
			}
			byLine[j] = append(byLine[j], a)
		}
	}
	return byLine
}

// classes returns that of each virtual register, which only its definitions show.
func (c *change) classes() map[string]string {
	classes := map[string]string{}
	for _, n := range c.old {
		for _, o := range dump.ParseMachineInst(n.text).Registers {
			if o.Class != "" {
				classes[o.Name] = o.Class
			}
		}
	}
	return classes
}

// assign announces those of a line's assignments that no line above it had.
func (h *History) assign(n *node, assignments []*assignment) {
	results := n.Results()
	for _, a := range assignments {
		temp := h.temps[a.virtual]
		if temp == nil {
			continue
		}
		for _, result := range results {
			if result == temp.ref && temp.origin == nil {
				temp.origin = n
			}
		}
		if !a.announced {
			a.announced, temp.assigned = true, a.physical
			h.announce(trace.Assign, temp.ref, a)
		}
	}
}

// traffic is the detail of a spill or a reload.
type traffic regs.Transfer

func (t traffic) String() string {
	if t.Reloads {
		return fmt.Sprintf("reloads %s from %s", t.Register, t.Slot)
	}
	return fmt.Sprintf("spills %s to %s", t.Register, t.Slot)
}

// spiller follows a pass's lines from top to bottom, to tell which value a spill or a reload is of.
type spiller struct {
	definitions map[string]*node // the first of a virtual register, and the latest of a physical one
	slots       map[string]*node // the value last spilled to each
	shared      map[string]bool  // the slots that have held several
}

func newSpiller() *spiller {
	return &spiller{map[string]*node{}, map[string]*node{}, map[string]bool{}}
}

func (s *spiller) passOver(n *node, line *dump.Line) {
	for _, o := range line.Registers {
		if o.Def && (o.Name[0] == '$' || s.definitions[o.Name] == nil) {
			s.definitions[o.Name] = n
		}
	}
}

// trace gives a new spill or reload the definition of its value as its origin.
func (s *spiller) trace(n *node, t regs.Transfer) {
	if t.Reloads {
		n.origin, n.guessed = s.slots[t.Slot], s.shared[t.Slot]
		return
	}
	n.origin, n.guessed = s.definitions[t.Register], false
	if held, used := s.slots[t.Slot]; used && held != n.origin {
		s.shared[t.Slot] = true
	}
	s.slots[t.Slot] = n.origin
}

func (h *History) announceTransfer(n *node, t regs.Transfer) {
	kind := trace.Spill
	if t.Reloads {
		kind = trace.Reload
	}
	t.Register, t.Slot = regs.Short(strings.Clone(t.Register)), strings.Clone(t.Slot)
	h.announce(kind, n.ref, traffic(t))
}
