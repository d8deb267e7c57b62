package regalloc

import (
	"wavestep/backend/gcn/internal/machine"
	"wavestep/backend/gcn/internal/regfile"
	"wavestep/backend/gcn/isa"
	"wavestep/backend/mir"
)

const (
	// maxChain bounds how many leaders a wish is followed through.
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
	a.occupy(def.Temp, r)
	a.wishes.settle(def.Temp, r, def.Class.Size)
	if wish := a.wishes.temps[def.Temp]; wish.leader != 0 && !a.wishes.temps[wish.leader].hasReg && r >= wish.offset {
		if class := a.class(wish.leader); class.Size > def.Class.Size && a.allowed(class, r-wish.offset) {
			a.wishes.settle(wish.leader, r-wish.offset, class.Size)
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
		for _, arg := range inst.Args {
			if arg.IsTemp() {
				a.wishes.promise(a.home[arg.Temp], arg.Class.Size, a.wishes.now+clauseReach)
			}
		}
	}
}

// allowed reports whether a value of a class may be put at a register, were that free.
func (a *allocator) allowed(class mir.Class, r mir.Reg) bool {
	return regfile.Aligned(r, class) && a.f.Resources.Usable[class.Bank].HasAll(r, int(class.Size)) ||
		r == vcc && class == a.f.Mask()
}

// suits reports whether a result can be put at a register, and would not have to leave it for a call.
func (a *allocator) suits(result mir.Operand, r mir.Reg) bool {
	size := int(result.Class.Size)
	return a.allowed(result.Class, r) && !a.busy.HasAny(r, size) &&
		(!a.wishes.temps[result.Temp].survives || !a.wishes.destroyed.HasAny(r, size))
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
		return best, move.Args[0].IsTemp() && move.Args[0].Class.Bank == result.Class.Bank && regfile.Aligned(best, result.Class)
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
	wish := &a.wishes.temps[result.Temp]
	if r, ok := a.wished(result); ok {
		return r, true
	}
	if wish.shortens && wish.lastRead-a.wishes.now <= vccReach && a.suits(result, vcc) {
		return vcc, true
	}
	// With its addend's register, a multiply-add has a short form.
	if op := isa.Op(content.Op); op == isa.VMadF32 && content.Args[2].IsTemp() && a.suits(result, content.Args[2].Reg) {
		return content.Args[2].Reg, true
	}
	return a.find(result.Class, wish.survives, a.affordable[result.Class.Bank])
}

// wished returns the place that a temp's own wish or its leaders give it. If none of
// them has a place yet, it picks one for the widest.
func (a *allocator) wished(result mir.Operand) (mir.Reg, bool) {
	t, offset := result.Temp, mir.Reg(0)
	widest, widestOffset, survives := t, offset, false
	for range maxChain {
		wish := &a.wishes.temps[t]
		if wish.hasReg && a.suits(result, wish.reg+offset) {
			return wish.reg + offset, true
		}
		if wish.hasReg && t != result.Temp {
			break
		}
		if survives = survives || wish.survives; a.class(t).Size >= a.class(widest).Size {
			widest, widestOffset = t, offset
		}
		if wish.leader == 0 {
			break
		}
		t, offset = wish.leader, offset+wish.offset
	}
	if widest == result.Temp {
		return 0, false
	}
	class := a.class(widest)
	first, ok := a.find(class, survives, a.affordable[class.Bank])
	if !ok || !regfile.Aligned(first+widestOffset, result.Class) {
		return 0, false
	}
	a.wishes.settle(widest, first, class.Size)
	return first + widestOffset, true
}

// find returns the cheapest free place for a value, in the tiers up to last.
func (a *allocator) find(class mir.Class, survives bool, last int) (mir.Reg, bool) {
	tiers, promised := a.tiers[class.Bank], a.wishes.stillPromised()
	search := func(tiers []mir.RegSet, busy mir.RegSet) (mir.Reg, bool) {
		for i := range tiers {
			free := tiers[i].Minus(busy)
			if r, ok := regfile.Find(free.Minus(promised), class); ok {
				return r, true
			}
			if r, ok := regfile.Find(free, class); ok {
				return r, true
			}
		}
		return 0, false
	}
	if survives {
		if r, ok := search(tiers, a.busy.Union(a.wishes.destroyed)); ok {
			return r, true
		}
	}
	return search(tiers[:last+1], a.busy)
}
