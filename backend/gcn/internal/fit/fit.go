// Package fit makes the arguments of a GCN instruction legal. Selection and
// combining write down what they want computed, and leave register files, literals
// and the constant bus to this package.
package fit

import (
	"slices"

	"wavestep/backend/gcn/internal/machine"
	"wavestep/backend/gcn/isa"
	"wavestep/backend/mir"
	"wavestep/ir/target"
)

// Mover returns a register of a bank that holds an operand, which has no modifiers.
type Mover func(o mir.Operand, to mir.Bank) mir.Operand

// Signs are the modifiers that change a float's sign.
const Signs = mir.Neg | mir.Abs

// IsVector reports whether an operand is in VGPRs.
func IsVector(o mir.Operand) bool { return o.Class.Bank == mir.Vector }

// Args changes the arguments of a real instruction, in place, into ones that it can
// take. It exchanges the first two where that favours the short encoding.
func Args(set *isa.Set, c *mir.Content, move Mover) {
	if set.Info(isa.Op(c.Op)).Format.IsVALU() {
		commute(set, c)
	}
	info := set.Info(isa.Op(c.Op))
	isVALU := info.Format.IsVALU()
	relocate := func(k int, to mir.Bank) {
		o := c.Args[k]
		flags := o.Flags & (Signs | mir.Sext)
		o.Flags &^= flags
		c.Args[k] = move(o, to)
		c.Args[k].Flags |= flags
	}
	for k, slot := range info.Src {
		switch o := c.Args[k]; {
		case o.Kind == mir.Undef || o.Kind == mir.Address || slot.Takes&isa.Field != 0 && o.Kind == mir.Const:
		case slot.Takes&^(isa.Absent|isa.AGPRs) == isa.VGPRs && !IsVector(o):
			relocate(k, mir.Vector)
		case IsVector(o) && slot.Takes&(isa.VGPRs|isa.AGPRs) == 0,
			isLiteral(o, slot) && (slot.Takes&isa.Literals == 0 || !isVALU && !fitsLiteral(o, slot)):
			relocate(k, mir.Scalar)
		}
	}
	switch {
	case isVALU:
		shareBus(set, c, relocate)
	case len(info.Src) == 2 && info.Format != isa.SOPK && info.Format != isa.VINTRP && c.Args[0].Value() != c.Args[1].Value() &&
		isLiteral(c.Args[0], info.Src[0]) && isLiteral(c.Args[1], info.Src[1]):
		relocate(0, mir.Scalar)
	}
}

func isLiteral(o mir.Operand, slot isa.Slot) bool {
	return o.Kind == mir.Const && (slot.Takes&isa.Inlines == 0 || !isa.IsInline(o.Value(), slot.Type))
}

func fitsLiteral(o mir.Operand, slot isa.Slot) bool {
	_, ok := isa.Literal(o.Value(), slot.Type)
	// Whether a 64-bit integer is extended by sign or by zeros must not matter.
	return ok && (slot.Dwords == 1 || slot.Type == isa.F64 || o.Value()>>31 == 0)
}

func commute(set *isa.Set, c *mir.Content) {
	info := set.Info(isa.Op(c.Op))
	if info.Swapped == isa.Invalid || info.Format >= isa.VOP3 || c.Extra != nil || !IsVector(c.Args[0]) || IsVector(c.Args[1]) {
		return
	}
	c.Op, c.Args[0], c.Args[1] = mir.Op(info.Swapped), c.Args[1], c.Args[0]
}

// shareBus leaves vector arithmetic as many scalar arguments as the constant bus carries. Those that
// can only be scalar come first; then SGPRs, since a constant reaches a VGPR in one move.
func shareBus(set *isa.Set, c *mir.Content, relocate func(int, mir.Bank)) {
	info := set.Info(isa.Op(c.Op))
	room, holders := info.ScalarInputs(), make([]mir.Operand, 0, 4)
	if info.Reads&isa.WithVCC != 0 {
		room--
	}
	for k, slot := range info.Src {
		if o := c.Args[k]; slot.Takes&isa.VGPRs == 0 && o.Class.Bank == mir.Scalar && (o.Kind != mir.Const || isLiteral(o, slot)) {
			holders = append(holders, o)
		}
	}
	hasLiteral := false
	for _, constants := range [...]bool{false, true} {
		for k, slot := range info.Src {
			o := c.Args[k]
			o.Flags = 0
			switch {
			case o.Class.Bank != mir.Scalar || slot.Takes&isa.VGPRs == 0 || (o.Kind == mir.Const) != constants,
				constants && !isLiteral(o, slot), !constants && slices.Contains(holders, o):
			case len(holders) >= room:
				relocate(k, mir.Vector)
			case constants && (hasLiteral || !takesLiteral(set, c, k) || !fitsLiteral(o, slot)):
				holders = append(holders, o)
				relocate(k, mir.Scalar)
			default:
				holders, hasLiteral = append(holders, o), constants
			}
		}
	}
}

// HasLongLiterals reports whether the long encoding of vector arithmetic takes a literal too.
func HasLongLiterals(set *isa.Set) bool { return set.CPU.Generation >= target.GFX10 }

// takesLiteral reports whether argument k can be a literal whatever registers are assigned.
func takesLiteral(set *isa.Set, c *mir.Content, k int) bool {
	// llvm-mc cannot read neg or abs around the upper half of a double.
	if c.Args[k].Flags&Signs != 0 && set.Info(isa.Op(c.Op)).Src[k].Type == isa.F64 {
		return false
	}
	if HasLongLiterals(set) {
		mods, hasMods := c.Extra.(*machine.Modifiers)
		return !hasMods || mods.Enc == isa.E32
	}
	format := set.Info(isa.Op(c.Op)).Format
	if k > 0 || c.Extra != nil || len(c.Defs) != 1 || c.Args[0].Flags != 0 {
		return false
	}
	return format == isa.VOP1 || format == isa.VOP2 && IsVector(c.Args[1]) && c.Args[1].Flags == 0
}

// With returns the content with modifiers.
func With(set *isa.Set, c mir.Content, enc isa.Encoding, mods isa.Mods) mir.Content {
	c.Extra = nil
	if enc != isa.E32 || mods != (isa.Mods{}) {
		c.Extra = &machine.Modifiers{Set: set, Op: isa.Op(c.Op), Enc: enc, Mods: mods}
	}
	return c
}
