package regfile

import (
	"cmp"
	"slices"

	"wavestep/backend/gcn/internal/machine"
	"wavestep/backend/gcn/isa"
	"wavestep/backend/mir"
)

// Need is a run of registers that must be held just before an instruction, just
// after it, or both.
type Need struct {
	Class         mir.Class
	Before, After bool
	// Temp is the value that must be there beforehand, or 0. From is where it is now.
	Temp mir.Temp
	From mir.Reg
	// Arg and Def are the operands that the need stands for, or -1. One that
	// stands for neither is the home of a live temp.
	Arg, Def int
	// Reg is the answer.
	Reg    mir.Reg
	pinned bool
}

// IsHome reports whether the need is where a live temp is kept.
func (n *Need) IsHome() bool { return n.Arg < 0 && n.Def < 0 }

// Packing asks for a place for every value of one bank around one instruction, given
// that any of them may be moved just before it.
type Packing struct {
	Set   *isa.Set
	Needs []Need
	// closed holds the registers that no value may be given, before the instruction and after.
	closed occupancy
}

// occupancy is a set of registers on each side of an instruction.
type occupancy struct{ before, after mir.RegSet }

func (o *occupancy) add(n *Need) {
	if n.Before {
		o.before.Add(n.Reg, int(n.Class.Size))
	}
	if n.After {
		o.after.Add(n.Reg, int(n.Class.Size))
	}
}

// against returns the registers that stand in a need's way.
func (o *occupancy) against(n *Need) (set mir.RegSet) {
	if n.Before {
		set = o.before
	}
	if n.After {
		set = set.Union(o.after)
	}
	return set
}

// Constrains reports whether an instruction asks more of a bank than enough free registers.
func Constrains(inst *mir.Inst, bank mir.Bank) bool {
	if inst.Op == machine.Call || inst.Op == machine.InlineAsm {
		return true
	}
	for k := range inst.Defs() {
		if d := &inst.Defs()[k]; d.IsTemp() && d.Class.Bank == bank && (d.Flags&mir.Fixed != 0 || machine.WritesEarly(inst, k)) {
			return true
		}
	}
	for k := range inst.Args() {
		if a := &inst.Args()[k]; a.IsTemp() && a.Class.Bank == bank && isBound(inst, k) {
			return true
		}
	}
	return false
}

// isBound reports whether an argument is read from a place that the instruction dictates.
func isBound(inst *mir.Inst, arg int) bool {
	return inst.Args()[arg].Flags&mir.Fixed != 0 || machine.TiedTo(inst, arg) >= 0
}

// NewPacking returns the packing of an instruction. live holds the temps that are in
// registers before it, and survives says which of them still are afterwards.
func NewPacking(f *machine.Function, inst *mir.Inst, bank mir.Bank, live []mir.Temp, survives func(mir.Temp) bool) *Packing {
	p := &Packing{Set: f.Set, Needs: make([]Need, 0, len(live)+len(inst.Args())+len(inst.Defs()))}
	if inst.Op != machine.TailCall {
		p.closed.after = f.Clobbers(inst)
	}
	if inst.Op == machine.InlineAsm {
		p.closed.before = p.closed.after
	}
	var readInPlace []mir.Temp
	tied := make([]bool, len(inst.Defs()))
	for k, arg := range inst.Args() {
		switch {
		case !arg.IsTemp() || arg.Class.Bank != bank:
		case !isBound(inst, k):
			readInPlace = append(readInPlace, arg.Temp())
		default:
			need := Need{Class: arg.Class, Before: true, Temp: arg.Temp(), Arg: k, Def: machine.TiedTo(inst, k)}
			if need.Def >= 0 {
				def := inst.Defs()[need.Def]
				tied[need.Def] = true
				need.After = true
				need.Class.Size = max(arg.Class.Size, def.Class.Size)
				if def.Flags&mir.Fixed != 0 {
					arg = def
				}
			}
			need.Reg, need.pinned = arg.Reg, arg.Flags&mir.Fixed != 0
			p.Needs = append(p.Needs, need)
		}
	}
	for k, def := range inst.Defs() {
		if def.IsTemp() && def.Class.Bank == bank && !tied[k] {
			p.Needs = append(p.Needs, Need{Class: def.Class, Before: machine.WritesEarly(inst, k), After: true,
				Arg: -1, Def: k, Reg: def.Reg, pinned: def.Flags&mir.Fixed != 0})
		}
	}
	for _, t := range live {
		if class := f.Operand(t).Class; class.Bank == bank {
			if after := survives(t); after || slices.Contains(readInPlace, t) {
				p.Needs = append(p.Needs, Need{Class: class, Before: true, After: after, Temp: t, Arg: -1, Def: -1})
			}
		}
	}
	return p
}

// Coexist reports whether some temps of one bank can all be in registers at once.
func Coexist(f *machine.Function, temps []mir.Temp, usable mir.RegSet) bool {
	p := Packing{Set: f.Set, Needs: make([]Need, len(temps))}
	for i, t := range temps {
		p.Needs[i] = Need{Class: f.Operand(t).Class, After: true}
	}
	return p.Pack(usable)
}

// Pack solves the packing from scratch, so whether it succeeds does not depend on where
// values are. Taking the longest-lived first is sure to work in a run of registers
// without alignment, and taking the widest first where there are holes and alignment.
func (p *Packing) Pack(usable mir.RegSet) bool {
	pinned, open := p.closed, make([]*Need, 0, len(p.Needs))
	for i := range p.Needs {
		if n := &p.Needs[i]; n.pinned {
			pinned.add(n)
		} else {
			n.Class = Padded(p.Set, n.Class) // so that what fits still does with fewer values
			open = append(open, n)
		}
	}
	for _, order := range [...]func(a, b *Need) int{longestFirst, widestFirst} {
		slices.SortStableFunc(open, order)
		if p.firstFit(open, pinned, []mir.RegSet{usable}, false) == nil {
			return true
		}
	}
	return false
}

// span ranks the needs that last across the instruction first, and then those that end at it.
func (n *Need) span() int {
	switch {
	case n.Before && n.After:
		return 0
	case n.Before:
		return 1
	}
	return 2
}

func longestFirst(a, b *Need) int {
	return cmp.Or(cmp.Compare(a.span(), b.span()), cmp.Compare(b.Class.Size, a.Class.Size))
}

func widestFirst(a, b *Need) int {
	return cmp.Or(cmp.Compare(b.Class.Size, a.Class.Size), cmp.Compare(a.span(), b.span()))
}

// firstFit finds registers for each need in turn, in the first tier that has room. It returns the need that has none.
func (p *Packing) firstFit(open []*Need, taken occupancy, tiers []mir.RegSet, preferOld bool) *Need {
	for _, n := range open {
		busy := taken.against(n)
		n.Reg = n.From
		size := int(n.Class.Size)
		found := preferOld && n.Temp != 0 && Aligned(p.Set, n.From, n.Class) &&
			!busy.HasAny(n.From, size) && tiers[len(tiers)-1].HasAll(n.From, size)
		for i := 0; i < len(tiers) && !found; i++ {
			n.Reg, found = Find(p.Set, tiers[i].Minus(busy), n.Class)
		}
		if !found {
			return n
		}
		taken.add(n)
	}
	return nil
}

// maxDisplacements bounds how often Adjust clears a place for a tuple before it gives up.
const maxDisplacements = 8

// Adjust solves the packing with few moves, or fails. Values stay where they are
// unless they are in the way; a tuple that finds no gap displaces the least it can.
// The tiers are growing sets of registers to choose from. Each need's From must be set.
func (p *Packing) Adjust(tiers []mir.RegSet) bool {
	needs := slices.Clone(p.Needs)
	for range maxDisplacements {
		// Values that stay may share registers, so only what is written drives one out.
		written, taken := p.closed, p.closed
		var open []*Need
		for i := range needs {
			if n := &needs[i]; n.pinned {
				taken.add(n)
				if n.Temp == 0 || n.From != n.Reg {
					written.add(n)
				} else if n.Def >= 0 {
					written.after.Add(n.Reg, int(n.Class.Size))
				}
			}
		}
		pinned := taken
		for i := range needs {
			n := &needs[i]
			if n.pinned {
				continue
			}
			if busy := written.against(n); n.IsHome() && !busy.HasAny(n.From, int(n.Class.Size)) {
				n.Reg = n.From
				taken.add(n)
			} else {
				open = append(open, n)
			}
		}
		slices.SortStableFunc(open, longestFirst)
		stuck := p.firstFit(open, taken, tiers, true)
		if stuck == nil {
			p.Needs = needs
			return true
		}
		if !p.displace(stuck, needs, tiers[len(tiers)-1].Minus(pinned.against(stuck))) {
			return false
		}
	}
	return false
}

// displace pins a need where it displaces the fewest registers, all of narrower values.
func (p *Packing) displace(stuck *Need, needs []Need, allowed mir.RegSet) bool {
	var weight [mir.NumRegs]int
	for i := range needs {
		n := &needs[i]
		if n == stuck || !n.IsHome() || (!n.Before || !stuck.Before) && (!n.After || !stuck.After) {
			continue
		}
		if n.Class.Size >= stuck.Class.Size {
			allowed.Remove(n.From, int(n.Class.Size))
		}
		for r := range mir.Reg(n.Class.Size) {
			weight[n.From+r] += int(n.Class.Size)
		}
	}
	least := 0
	for first := range allowed.All() {
		if !Aligned(p.Set, first, stuck.Class) || !allowed.HasAll(first, int(stuck.Class.Size)) {
			continue
		}
		cost := 0
		for _, w := range weight[first:][:stuck.Class.Size] {
			cost += w
		}
		if !stuck.pinned || cost < least {
			stuck.Reg, stuck.pinned, least = first, true, cost
		}
	}
	return stuck.pinned
}
