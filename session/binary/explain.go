package binary

import (
	"cmp"
	"fmt"
	"iter"
	"slices"

	"wavestep/backend/gcn/isa"
	"wavestep/backend/gcn/live"
	"wavestep/ir/source"
	"wavestep/ir/trace"
	"wavestep/session/view"
)

// nearest returns, for each of some registers, the first instruction that a search finds for it.
func nearest(registers live.Set, search iter.Seq2[int, live.Set]) map[isa.Reg]int {
	found := map[isa.Reg]int{}
	for i, met := range search {
		for r := range met.And(registers).All() {
			found[r] = i
		}
		registers = registers.Without(met)
		if registers.IsEmpty() {
			break
		}
	}
	return found
}

func (c *code) Live(ref view.Ref) []view.Live {
	i := c.Number(ref)
	inUse := c.flow.InUse(i)
	fresh := inUse.And(c.flow.Writes(i))
	writers, readers := nearest(inUse.Without(fresh), c.flow.Writers(i, inUse.Without(fresh))), nearest(inUse, c.flow.Readers(i, inUse.And(c.flow.After(i))))
	for r := range inUse.And(c.flow.Reads(i)).Without(c.flow.After(i)).Without(fresh).All() {
		readers[r] = i
	}
	for r := range fresh.All() {
		writers[r] = i
	}
	var values []view.Live
	for first, n := range inUse.Runs() {
		for past := first + isa.Reg(n); first < past; first += isa.Reg(n) {
			for n = 1; first+isa.Reg(n) < past && writers[first+isa.Reg(n)] == writers[first]; {
				n++
			}
			values = append(values, c.describeRun(first, n, writers, readers))
		}
	}
	slices.SortStableFunc(values, func(a, b view.Live) int { return cmp.Compare(min(b.VGPRs, 1), min(a.VGPRs, 1)) })
	return values
}

func (c *code) describeRun(first isa.Reg, n int, writers, readers map[isa.Reg]int) view.Live {
	value := view.Live{Name: first.Range(n), Registers: view.Registers{SGPRs: n}, Defined: c.origin()}
	if first.IsVector() {
		value.Registers = view.Registers{VGPRs: n}
	}
	if writer, known := writers[first]; known && writer != live.Entry {
		value.Ref, value.Defined = instRef(writer), source.Printable(c.inst(writer).Text())
		value.Location = source.Printable(c.inst(writer).Location().String())
		value.Lines = c.inst(writer).Location().Lines()
	}
	for r := first; r < first+isa.Reg(n) && value.NextUse == ""; r++ {
		if reader, known := readers[r]; known {
			value.NextUse = source.Printable(c.inst(reader).Text())
			if value.Lines == nil {
				value.Lines = c.inst(reader).Location().Lines()
			}
		}
	}
	return value
}

// origin says where the registers come from that hold something at the entry.
func (c *code) origin() string {
	if c.kernel != nil {
		return "set when the wave starts"
	}
	return "set by the caller"
}

// mostTold bounds each list of instructions in an explanation.
const mostTold = 32

func (c *code) Neighbours(ref view.Ref) (writers, readers []view.Ref) {
	if ref.Space != trace.MachineInst {
		return nil, nil
	}
	i := c.Number(ref)
	collect := func(search iter.Seq2[int, live.Set]) (refs []view.Ref) {
		for k := range search {
			refs = append(refs, instRef(k))
			if len(refs) == 8*mostTold {
				break
			}
		}
		return refs
	}
	return collect(c.flow.Writers(i, c.flow.Reads(i))), collect(c.flow.Readers(i, c.flow.Writes(i).And(c.flow.After(i))))
}

// step returns the line of an explanation that leads to an instruction.
func (c *code) step(i int, label string) view.Step {
	if i == live.Entry {
		return view.Step{Seq: -1, Label: label, Text: c.origin()}
	}
	text := c.inst(i).Text()
	if at := c.inst(i).Location(); at.Line != 0 {
		text += "  ; " + at.String()
	}
	return view.Step{Seq: i, Ref: instRef(i), Pass: c.blockNames[c.flow.BlockOf(i)], Label: label, Text: source.Printable(text)}
}

func fact(label, format string, args ...any) view.Step {
	return view.Step{Seq: -1, Label: label, Text: source.Printable(fmt.Sprintf(format, args...))}
}

// tell returns a line for each instruction that a search finds, in the order of the code.
func (c *code) tell(verb string, search iter.Seq2[int, live.Set]) (steps []view.Step) {
	met, more := map[int]live.Set{}, false
	for i, registers := range search {
		more = len(met) == mostTold
		if more {
			break
		}
		met[i] = met[i].Or(registers)
	}
	for i, registers := range met {
		steps = append(steps, c.step(i, spell(registers)+" "+verb))
	}
	slices.SortFunc(steps, func(a, b view.Step) int { return a.Seq - b.Seq })
	if more {
		steps = append(steps, fact("", "and more, further away"))
	}
	return steps
}

func (c *code) Why(ref view.Ref) view.Why {
	i, node := c.Number(ref), c.Node(ref)
	why, n := view.Why{Title: source.Printable(node.Text())}, c.flow.BlockOf(i)
	if at := node.Location(); at.Line != 0 {
		why.Steps = append(why.Steps, fact("source", "%v", at))
	}
	place := fmt.Sprintf("instruction %d, at %#x, in %s", i, c.address(i), c.blockNames[n])
	if line := c.flow.Code[i].Line; line != 0 {
		place += fmt.Sprintf(", on line %d", line)
	}
	why.Steps = append(why.Steps, fact("place", "%s", place))
	if loop := c.loops.Innermost(n); loop != nil {
		why.Steps = append(why.Steps, fact("loop", "that of %s, with %s, at depth %d", c.blockNames[loop.Header], view.Count(len(loop.Nodes), "block"), c.loops.Depth(n)))
	}
	if ref.Space == trace.MachineBlock {
		for _, pred := range c.flow.Graph.Preds(n) {
			why.Steps = append(why.Steps, c.step(c.flow.Blocks[pred].End-1, "comes after"))
		}
		why.Steps = append(why.Steps, fact("live", "%s", cmp.Or(spell(c.flow.Before(i)), "nothing")))
		return why
	}
	written, after := c.flow.Writes(i), c.flow.After(i)
	why.Steps = slices.Concat(why.Steps, []view.Step{fact("in use", "%v", c.pressure[i])},
		c.tell("from", c.flow.Writers(i, c.flow.Reads(i))), c.tell("to", c.flow.Readers(i, written.And(after))))
	if unread := written.Without(after); !unread.IsEmpty() {
		why.Steps = append(why.Steps, fact(spell(unread)+" to", "nothing"))
	}
	return why
}

func (c *code) WhyRegisters(ref view.Ref, word string) (view.Why, error) {
	registers, ok := parseRegisters(word)
	if !ok {
		return view.Why{}, fmt.Errorf("%q names no SGPR, VGPR or AGPR; they go as v3, s[4:5], a0 or vcc", word)
	}
	i := c.Number(ref)
	alive := registers.And(c.flow.Before(i))
	why := view.Why{Title: fmt.Sprintf("%s before instruction %d", spell(registers), i), Steps: c.tell("from", c.flow.Writers(i, alive))}
	if read := alive.And(c.flow.Reads(i)); !read.IsEmpty() {
		why.Steps = append(why.Steps, c.step(i, spell(read)+" to"))
	}
	why.Steps = append(why.Steps, c.tell("to", c.flow.Readers(i, alive.Without(c.flow.Writes(i))))...)
	if dead := registers.Without(alive); !dead.IsEmpty() {
		why.Steps = append(why.Steps, fact(spell(dead), "not live"))
	}
	return why, nil
}
