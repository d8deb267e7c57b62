package ir

import "strings"

// Access says whether memory may be read, written or both.
type Access uint8

// The kinds of access.
const (
	NoAccess Access = iota
	Reads
	Writes
	ReadsAndWrites
)

// Effects bounds what an instruction does to memory.
type Effects struct {
	Args   Access // through its pointer operands
	Hidden Access // to state that no pointer in the module reaches
	Other  Access
}

// Any returns the access to memory of whatever kind.
func (e Effects) Any() Access { return e.Args | e.Hidden | e.Other }

func (e Effects) within(bound Effects) Effects {
	return Effects{e.Args & bound.Args, e.Hidden & bound.Hidden, e.Other & bound.Other}
}

func everywhere(a Access) Effects { return Effects{a, a, a} }

// Effects returns what the instruction may do to memory. An ordered atomic
// counts as touching all of it, and a volatile access as changing hidden state.
func (i *Inst) Effects() Effects {
	var e Effects
	switch i.Op {
	case Load:
		e.Args = Reads
	case Store:
		e.Args = Writes
	case CmpXchg, AtomicRMW, VAArg:
		e.Args = ReadsAndWrites
	case Fence, CatchPad, CatchRet:
		return everywhere(ReadsAndWrites)
	case Call, Invoke, CallBr:
		return i.callEffects()
	}
	switch {
	case max(i.Ordering, i.Failure) > Monotonic:
		return everywhere(ReadsAndWrites)
	case i.Flags.Has(Volatile) || i.Ordering == Monotonic:
		e.Hidden = ReadsAndWrites
	}
	return e
}

func (i *Inst) callEffects() Effects {
	if in := i.Intrinsic(); in > UnknownIntrinsic {
		switch traits := intrinsics[in].traits; {
		case traits&touchesAll != 0:
			return everywhere(ReadsAndWrites)
		case traits&touchesArgs != 0:
			return Effects{Args: ReadsAndWrites}
		case traits&touchesHidden != 0:
			return Effects{Hidden: ReadsAndWrites}
		}
		return Effects{}
	}
	e := i.Site.Attrs.Effects()
	if callee := i.Callee(); callee != nil {
		e = e.within(callee.Attrs.Effects())
	}
	if asm, ok := i.Operand(0).(*InlineAsm); ok && asm.SideEffect {
		e.Hidden = ReadsAndWrites
	}
	return e
}

var accessNames = map[string]Access{"read": Reads, "write": Writes, "readwrite": ReadsAndWrites}

// Effects reads memory(...).
func (as Attrs) Effects() Effects {
	if a, ok := as.Get("memory"); ok {
		return memoryAttr(a.Value)
	}
	return everywhere(ReadsAndWrites)
}

func memoryAttr(text string) Effects {
	var e Effects
	for clause := range strings.SplitSeq(text, ",") {
		place, how, placed := strings.Cut(strings.TrimSpace(clause), ":")
		access := accessNames[strings.TrimSpace(how)]
		switch {
		case !placed:
			e = everywhere(accessNames[place])
		case place == "argmem":
			e.Args = access
		case place == "inaccessiblemem":
			e.Hidden = access
		default:
			e.Other |= access
		}
	}
	return e
}

// CallHas reports whether a call or the function it names has a function attribute.
func (i *Inst) CallHas(key AttrKey) bool {
	return i.Site.Attrs.Has(key) || i.Callee() != nil && i.Callee().Attrs.Has(key)
}

// HasSideEffects reports whether the instruction must stay even if nothing uses its result.
func (i *Inst) HasSideEffects() bool {
	if i.Op.IsTerminator() || i.Op.IsPad() || i.Effects().Any()&Writes != 0 {
		return true
	}
	return i.Op == Call && i.Intrinsic() <= UnknownIntrinsic && (!i.CallHas("nounwind") || !i.CallHas("willreturn"))
}

// IsDead reports whether the instruction has neither uses nor side effects.
func (i *Inst) IsDead() bool { return i.uses.Len() == 0 && !i.HasSideEffects() }
