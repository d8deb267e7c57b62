package isa

import (
	"math"
	"slices"
	"strings"
)

// modifiers reads what follows the operands, as the instruction's encoding has it.
func (r reader) modifiers(in *Inst) {
	f := in.form()
	if f == nil {
		return
	}
	for _, m := range f.mods {
		if m.unsaid != 0 {
			in.Mods.set(m.role, m.unsaid)
		}
	}
	for r.AtName() && !r.AtEnd() {
		start := r.Offset()
		name := r.Name()
		i := slices.IndexFunc(f.mods, func(m boundModifier) bool { return m.answersTo(name) })
		switch {
		case i >= 0:
			in.Mods.set(f.mods[i].role, r.modifier(in, &f.mods[i], name))
		case name == "lds" && in.Info().Is(saysLDS):
		case slices.ContainsFunc(modifiers, func(m modifier) bool { return m.answersTo(name) }):
			r.Failf(start, "%s takes no %s in this form", in.Info().Name, name)
		default:
			r.Failf(start, "%.30s is not a supported modifier", name)
		}
		r.Accept(",")
	}
}

func (m *modifier) answersTo(name string) bool {
	switch m.role {
	case fOMod:
		return name == "mul" || name == "div"
	case fDPP:
		return isDPPControl(name)
	default:
		return name == m.name
	}
}

// modifier reads what follows a modifier's name, and returns its value.
func (r reader) modifier(in *Inst, m *boundModifier, name string) uint32 {
	info, start := in.Info(), r.Offset()
	switch {
	case m.syntax == bare:
		return 1
	case m.role == fDPP:
		return r.dppControl(name)
	case m.role == fLanes:
		return r.list(8, 3)
	case m.syntax == bitList:
		n := r.list(4, 1)
		if last := info.selects - 1; m.role == fOpSel && info.selectsDst() && n>>last == 1 {
			n = n&^(1<<last) | OpSelDst
		}
		switch m.role {
		case fOpSel:
			n |= uint32(in.Mods.OpSel) // the halves that the operands named
			if info.Format == VOP2 {
				n &^= 4 // the addend is the result
			}
		case fOpSelHi:
			n &= m.mask
		default:
		}
		return n
	}
	r.Expect(":")
	switch {
	case m.syntax == choice:
		start, word := r.Offset(), r.Name()
		i := slices.IndexFunc(m.names, func(name string) bool { return name == word || name == "SQ_RSRC_IMG_"+word })
		if i < 0 {
			r.Failf(start, "%.30q is not a value of %s", word, name)
		}
		return uint32(max(i, 0))
	case m.role == fOMod:
		text := name + ":" + r.Name()
		i := slices.Index(omodNames, text)
		if i < 0 && !strings.HasSuffix(text, ":1") {
			r.Failf(start, "expected mul:2, mul:4 or div:2")
		}
		return uint32(max(i, 0))
	case m.role == fHint:
		return r.hint(info.Access.Kind)
	case m.role == fFormat:
		return r.bufferFormat()
	case m.role == fBoundCtrl && in.Enc.IsDPP():
		r.Number(0, 1) // both values set the bit
		return 1
	case m.role == fOffset && in.Op == DsSwizzleB32 && r.AcceptCall("swizzle"):
		return uint32(r.swizzle())
	case m.role == fOffset || m.role == fOffset0:
		n := r.Number(math.MinInt32, math.MaxInt32)
		in.ZeroOffset = n == 0 && info.Format == SMEM
		return uint32(n)
	}
	return uint32(r.Number(0, int64(m.mask)))
}

// list reads up to count numbers such as ":[1,0,1]" into fields of the given width, the first lowest.
func (r reader) list(count, width int) uint32 {
	r.Expect(":")
	r.Expect("[")
	packed := r.Number(0, 1<<width-1)
	for i := 1; i < count && r.Accept(","); i++ {
		packed |= r.Number(0, 1<<width-1) << (i * width)
	}
	r.Expect("]")
	return uint32(packed)
}

func (r reader) hint(kind AccessKind) uint32 {
	start, word := r.Offset(), r.Name()
	name, ok := strings.CutPrefix(word, hintPrefixes[kind])
	i := slices.Index(hintNames[kind], strings.Replace(name, "RT_RETURN", "RETURN", 1))
	switch {
	case word == "TH_DEFAULT":
		return 0
	case ok && name == "BYPASS" && kind != Atomic:
		return bypassHint
	case !ok || name == "" || i < 0:
		r.Failf(start, "%.30q is not a hint for this access", word)
	}
	return uint32(max(i, 0))
}
