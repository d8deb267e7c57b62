package isa

import (
	"math"
	"slices"
	"strings"
)

// openBundle is the bundle being read. Until it is closed, a literal source holds its number in Reg.
type openBundle struct {
	owner    int // the place in the program that runs the clause
	offset   int // in the text
	insts    Bundle
	complete bool // its last instruction has been read
	words    []Word
}

var opsByName = func() map[string]Op {
	ops := map[string]Op{}
	for op := range numOps {
		ops[op.String()] = op
	}
	return ops
}()

func (k *kernelParser) alu() {
	if k.open.complete {
		k.closeBundle()
	}
	at, name := k.offset(), k.name()
	op, ok := opsByName[name]
	if !ok {
		k.failAt(at, "unknown or unsupported ALU instruction %q", name)
	}
	if len(k.open.insts) == 0 {
		k.open.offset = at
	}
	k.open.complete = k.Accept("*")
	inst := ALU{Op: op, Result: k.resultOf(op), Origin: k.line}
	for range op.Info().Sources {
		k.expect(",")
		inst.Sources = append(inst.Sources, k.source())
	}
	if len(inst.Sources) == 3 && slices.ContainsFunc(inst.Sources, func(s Operand) bool { return s.Abs }) {
		k.failAt(at, "an instruction with three sources cannot take an absolute value")
	}
	k.Accept(",")
	for guard := IfClear; guard <= IfSet; guard++ {
		if k.Accept(guardNames[guard]) {
			inst.Guard = guard
		}
	}
	for swizzle := Swizzle(1); int(swizzle) < len(swizzles); swizzle++ {
		if k.Accept(swizzle.String()) {
			inst.Swizzle = swizzle
		}
	}
	k.open.insts = append(k.open.insts, inst)
}

func (k *kernelParser) resultOf(op Op) Operand {
	var kind Kind
	switch {
	case op == MovaInt:
		kind = Address
	case op.Is(SetsPredicate) && strings.Contains(k.Rest(), specialResults[ExecMask]):
		kind = ExecMask
	case op.Is(SetsPredicate):
		kind = Predicate
	default:
		result := k.inRegister()
		if k.Accept(masked[1:]) {
			result.Kind = Masked
		}
		return result
	}
	k.expect(specialResults[kind], masked[1:])
	return Operand{Kind: kind}
}

func (k *kernelParser) inRegister() Operand {
	if !k.Accept("T(") {
		return Operand{Kind: Register, Reg: k.channelOf(k.register())}
	}
	index := k.number(0, NumRegisters-1)
	k.expect("+", "AR.x", ")")
	o := Operand{Kind: Relative, Reg: k.channelOf(index)}
	k.expect("+")
	return o
}

func (k *kernelParser) source() Operand {
	neg, abs := k.Accept("-"), k.Accept("|")
	o := k.plainSource()
	o.Neg, o.Abs = neg, abs
	if abs {
		k.expect("|")
	}
	return o
}

func (k *kernelParser) plainSource() Operand {
	at := k.offset()
	switch {
	case k.Accept("PS"):
		return k.previous(at, Trans)
	case k.Accept("PV"):
		return k.previous(at, Slot(k.channelOf(0)))
	case k.Accept("KC"):
		bank := k.number(0, 1)
		k.expect("[")
		index, lock := k.number(0, LockedWords/Channels-1), k.clause.Locks[bank]
		if index >= lock.To-lock.From {
			k.failAt(at, "the clause has not locked this constant")
		}
		k.expect("]")
		return Operand{Kind: Cached, Reg: Reg(bank*LockedWords) + k.channelOf(index)}
	case strings.HasPrefix(k.Rest(), "T"):
		return k.inRegister()
	}
	name := k.name()
	for n := range Slot(MaxLiterals) {
		if name == "literal."+n.String() {
			return Operand{Kind: Literal, Reg: Reg(n)}
		}
	}
	for bits, inline := range inlineNames {
		if name == inline {
			return Constant(Word{Bits: bits})
		}
	}
	k.failAt(at, "expected a source operand")
	return Operand{}
}

func (k *kernelParser) previous(at int, slot Slot) Operand {
	done := k.clause.Bundles
	if len(done) == 0 || !slices.ContainsFunc(done[len(done)-1], func(inst ALU) bool { return inst.Slot == slot }) {
		k.failAt(at, "no bundle just before this one in the clause used slot %v", slot)
	}
	return Operand{Kind: Previous, Reg: Reg(slot)}
}

func (k *kernelParser) literals() {
	if !k.open.complete {
		k.fail("literals must follow the last instruction of a bundle")
	}
	first := k.word()
	k.expect(",")
	k.open.words = append(k.open.words, first, k.word())
}

func (k *kernelParser) word() (w Word) {
	if k.Accept("@") {
		w.Symbol = k.name()
		if !strings.HasPrefix(k.Rest(), "+") && !strings.HasPrefix(k.Rest(), "-") {
			return w
		}
	}
	w.Bits = uint32(k.number(math.MinInt32, math.MaxUint32))
	if k.Accept("(") {
		k.Seek(k.Offset() + max(strings.IndexByte(k.Rest(), ')'), 0)) // the same bits as a float
		k.expect(")")
	}
	return w
}

func (k *kernelParser) closeBundle() {
	b := k.open
	if len(b.insts) == 0 {
		return
	}
	if !b.complete {
		k.failAt(b.offset, "no star ends this bundle")
	}
	needed := 0
	for _, inst := range b.insts {
		for i := range inst.Sources {
			if s := &inst.Sources[i]; s.Kind == Literal {
				needed = max(needed, int(s.Reg)+1)
				if needed <= len(b.words) {
					s.Word, s.Reg = b.words[s.Reg], 0
				}
			}
		}
	}
	// The hardware skips as many as the sources name, and takes the rest for instructions.
	needed += needed % 2
	if needed != len(b.words) {
		k.failAt(b.offset, "the bundle must be followed by %d literals, not %d", needed, len(b.words))
	}
	if err := b.insts.check(); err != nil {
		k.failAt(b.offset, "%v", err)
	}
	k.clause.Bundles, k.open = append(k.clause.Bundles, b.insts), openBundle{owner: b.owner}
}
