package regalloc

import (
	"math"
	"slices"

	"wavestep/backend/gcn/internal/machine"
	"wavestep/backend/gcn/internal/regfile"
	"wavestep/backend/gcn/isa"
	"wavestep/backend/mir"
)

const (
	// maxChain bounds how many leaders a hint is followed through.
	maxChain = 6
	// vccReach is for how many instructions one mask may keep VCC from the others.
	vccReach = 16
	// clauseReach is how many instructions ahead a clause of loads is taken to go on.
	clauseReach = 4

	vcc = mir.Reg(isa.VCC)
)

// settle puts a result in its registers. A tuple that has no place yet is planned around it.
func (a *allocator) settle(def *mir.Operand, r mir.Reg) {
	*def = assigned(*def, r)
	a.occupy(def.Temp(), r)
	a.hints.settle(def.Temp(), r, def.Class.Size)
	if hint := a.hints.temps[def.Temp()]; hint.leader != 0 && !a.hints.temps[hint.leader].hasReg && r >= hint.offset {
		if class := a.class(hint.leader); class.Size > def.Class.Size && a.allowed(class, r-hint.offset) {
			a.hints.settle(hint.leader, r-hint.offset, class.Size)
		}
	}
}

// spareClause keeps loads that stand together from overwriting their addresses, which would cost an s_nop.
func (a *allocator) spareClause(inst *mir.Inst) {
	format := machine.Info(inst).Format
	if format != isa.SMEM && !format.IsVMEM() {
		return
	}
	for _, step := range [...]func(*mir.Inst) *mir.Inst{(*mir.Inst).Prev, (*mir.Inst).Next} {
		neighbour := step(inst)
		if neighbour != nil && neighbour.Op == mir.Split {
			neighbour = step(neighbour)
		}
		if neighbour == nil || machine.Info(neighbour).Format != format {
			continue
		}
		for _, arg := range inst.Args() {
			if arg.IsTemp() {
				a.hints.reserve(a.home[arg.Temp()], arg.Class.Size, a.hints.now+clauseReach)
			}
		}
	}
}

// spareUnreadParts keeps other results out of the unread dwords of a load until it has been waited for.
func (a *allocator) spareUnreadParts(s step) {
	if load := s.inst.Prev(); s.inst.Op != mir.Split || load == nil || load.Memory.Kind != mir.Load {
		return
	}
	arrived := int32(math.MaxInt32)
	for _, def := range s.inst.Defs() {
		if read := a.hints.temps[def.Temp()].firstRead; read > a.hints.now {
			arrived = min(arrived, read)
		}
	}
	if arrived == math.MaxInt32 {
		arrived = a.hints.now + 2*clauseReach
	}
	for _, def := range s.inst.Defs() {
		if slices.Contains(s.ending, def.Temp()) {
			a.hints.reserve(a.home[def.Temp()], def.Class.Size, arrived)
		}
	}
}

// allowed reports whether a value of a class may be put at a register, were that free.
func (a *allocator) allowed(class mir.Class, r mir.Reg) bool {
	return regfile.Aligned(a.f.Set, r, class) && a.f.Resources.Usable[class.Bank].HasAll(r, int(class.Size)) ||
		r == vcc && class == a.f.Mask()
}

// suits reports whether a result can be put at a register, and would not have to leave it for a call.
func (a *allocator) suits(result mir.Operand, r mir.Reg) bool {
	size := int(result.Class.Size)
	return a.allowed(result.Class, r) && !a.busy.HasAny(r, size) &&
		(!a.hints.temps[result.Temp()].survives || !a.hints.destroyed.HasAny(r, size))
}

// share finds the place where most of the result of a move already is, if the rest of that place is free.
func (a *allocator) share(move *mir.Content, def int) (best mir.Reg, found bool) {
	result := move.Defs[def]
	switch move.Op {
	case mir.Copy:
		arg := move.Args[def]
		return arg.Reg, arg.IsTemp() && arg.Class == result.Class
	case mir.Split:
		best = move.Args[0].Reg
		for _, earlier := range move.Defs[:def] {
			best += mir.Reg(earlier.Class.Size)
		}
		return best, move.Args[0].IsTemp() && move.Args[0].Class.Bank == result.Class.Bank && regfile.Aligned(a.f.Set, best, result.Class)
	case mir.Compose:
		most, offset := 0, mir.Reg(0)
		for _, arg := range move.Args {
			if first := arg.Reg - offset; arg.IsTemp() && arg.Reg >= offset && a.allowed(result.Class, first) {
				if n := a.inPlace(move, first); n > most {
					best, most = first, n
				}
			}
			offset += mir.Reg(arg.Class.Size)
		}
		return best, most > 0
	}
	return 0, false
}

// inPlace counts the registers of a tuple at first that hold their part already.
// It returns 0 if one of the others is busy, or lies beyond the cheap registers.
func (a *allocator) inPlace(compose *mir.Content, first mir.Reg) (count int) {
	bank := compose.Defs[0].Class.Bank
	for _, arg := range compose.Args {
		size := int(arg.Class.Size)
		if arg.IsTemp() && arg.Reg == first {
			count += size
		} else if a.busy.HasAny(first, size) || !a.tiers[bank][a.affordable[bank]].HasAll(first, size) {
			return 0
		}
		first += mir.Reg(size)
	}
	return count
}

// choose finds free registers for a result.
func (a *allocator) choose(content *mir.Content, def int) (mir.Reg, bool) {
	result := content.Defs[def]
	hint := &a.hints.temps[result.Temp()]
	if r, ok := a.hinted(result, content.Args); ok {
		return r, true
	}
	if hint.shortens && hint.lastRead-a.hints.now <= vccReach && a.suits(result, vcc) {
		return vcc, true
	}
	// With its addend's register, a multiply-add has a short form.
	if op := isa.Op(content.Op); a.f.Set.Has(machine.Accumulating[op]) && content.Args[2].IsTemp() && a.suits(result, content.Args[2].Reg) {
		return content.Args[2].Reg, true
	}
	if r, ok := a.besideNeighbour(content); ok && !hint.survives {
		return r, true
	}
	return a.find(result.Class, hint.survives, a.affordable[result.Class.Bank])
}

// hinted returns the place that a temp's own hint or its leaders give it. If none of
// them has a place yet, it picks one for the widest.
func (a *allocator) hinted(result mir.Operand, args []mir.Operand) (mir.Reg, bool) {
	t, offset := result.Temp(), mir.Reg(0)
	widest, widestOffset, survives := t, offset, false
	for range maxChain {
		hint := &a.hints.temps[t]
		if hint.hasReg && a.suits(result, hint.reg+offset) {
			return hint.reg + offset, true
		}
		if hint.hasReg && t != result.Temp() {
			break
		}
		survives = survives || hint.survives
		if a.class(t).Size >= a.class(widest).Size {
			widest, widestOffset = t, offset
		}
		if hint.leader == 0 {
			break
		}
		t, offset = hint.leader, offset+hint.offset
	}
	if widest == result.Temp() {
		return 0, false
	}
	class := a.class(widest)
	first, ok := a.vacated(widest, result, widestOffset, args)
	if !ok || survives {
		first, ok = a.find(class, survives, a.affordable[class.Bank])
	}
	if !ok || !regfile.Aligned(a.f.Set, first+widestOffset, result.Class) {
		return 0, false
	}
	a.hints.settle(widest, first, class.Size)
	return first + widestOffset, true
}

// vacated finds a place for a tuple around an argument that makes way for its first part,
// where each other register is free by the time that its part is made. So a sum of 64 bits replaces its addend.
func (a *allocator) vacated(tuple mir.Temp, result mir.Operand, offset mir.Reg, args []mir.Operand) (mir.Reg, bool) {
	class, parts := a.class(tuple), a.hints.temps[tuple].parts
	if class.Bank != mir.Vector || len(parts) == 0 || a.hints.temps[result.Temp()].leader != tuple {
		return 0, false
	}
	reserved := a.hints.stillReserved()
	isVacated := func(r mir.Reg) bool {
		for _, part := range parts {
			made := max(a.hints.temps[part.Temp()].made, a.hints.now)
			for range part.Class.Size {
				if reserved.Has(r) || a.busy.Has(r) && (!part.IsTemp() || a.busyUntil[r] > made) {
					return false
				}
				r++
			}
		}
		return true
	}
	for _, arg := range args {
		first := arg.Reg - offset
		if arg.IsTemp() && arg.Class.Bank == class.Bank && a.suits(result, arg.Reg) && a.allowed(class, first) &&
			a.tiers[class.Bank][0].HasAll(first, int(class.Size)) && isVacated(first) {
			return first, true
		}
	}
	return 0, false
}

// besideNeighbour finds a cheap register of the other parity than the last instruction's result, so that the two may issue as one.
func (a *allocator) besideNeighbour(content *mir.Content) (mir.Reg, bool) {
	last := a.unpaired
	if last == nil || !a.mayPair(content) || slices.ContainsFunc(content.Args, func(o mir.Operand) bool { return o.Temp() == last.Defs()[0].Temp() }) {
		return 0, false
	}
	for r := range a.tiers[mir.Vector][0].Minus(a.busy).Minus(a.hints.stillReserved()).All() {
		if (r^last.Defs()[0].Reg)&1 != 0 {
			return r, true
		}
	}
	return 0, false
}

func (a *allocator) mayPair(content *mir.Content) bool {
	return !content.Op.IsPseudo() && content.Extra == nil && a.f.Set.Info(isa.Op(content.Op)).Has(isa.DualY)
}

// notePair keeps track of the instruction that the next one may issue with.
func (a *allocator) notePair(inst *mir.Inst) {
	switch last := a.unpaired; {
	case !a.mayPair(new(inst.Content())):
	case last != nil && (last.Defs()[0].Reg^inst.Defs()[0].Reg)&1 != 0:
		a.unpaired = nil
	default:
		a.unpaired = inst
	}
}

// find returns the cheapest free place for a value, in the tiers up to last.
func (a *allocator) find(class mir.Class, survives bool, last int) (mir.Reg, bool) {
	tiers, reserved := a.tiers[class.Bank], a.hints.stillReserved()
	search := func(tiers []mir.RegSet, busy mir.RegSet) (mir.Reg, bool) {
		for _, taken := range [...]mir.RegSet{busy.Union(reserved), busy} {
			for i := range tiers {
				if r, ok := regfile.Find(a.f.Set, tiers[i].Minus(taken), class); ok {
					return r, true
				}
			}
		}
		return 0, false
	}
	if survives {
		if r, ok := search(tiers, a.busy.Union(a.hints.destroyed)); ok {
			return r, true
		}
	}
	return search(tiers[:last+1], a.busy)
}
