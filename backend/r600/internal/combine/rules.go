package combine

import (
	"math/bits"
	"slices"

	"wavestep/backend/mir"
	"wavestep/backend/r600/internal/isa"
	"wavestep/backend/r600/internal/machine"
	"wavestep/ir/trace"
)

// rules are tried in order on each ALU instruction.
var rules = []struct {
	name  trace.Rule
	why   string
	apply func(*combiner, *mir.Inst) (mir.Content, bool)
}{
	{"fold", "all its sources are constants", (*combiner).fold},
	{"identity", "its result is one of its sources", (*combiner).identity},
	{"shift-count", "a shift reads only five bits of its count", (*combiner).dropCountMask},
	{"bit-field", "one instruction both shifts and masks", (*combiner).bitField},
	{"test", "it makes the comparison itself", (*combiner).absorbTest},
}

func is(o mir.Operand, value int64) bool { return o.Kind == mir.Const && o.Value() == value }

func (*combiner) fold(inst *mir.Inst) (mir.Content, bool) {
	var values [3]uint32
	for k, arg := range inst.Args() {
		if arg.Kind != mir.Const || len(inst.Defs()) == 0 {
			return mir.Content{}, false
		}
		values[k] = isa.Modify(uint32(arg.Value()), arg.Flags&mir.Abs != 0, arg.Flags&mir.Neg != 0)
	}
	return machine.Copy(inst.Defs()[0], machine.Imm(isa.Op(inst.Op).Info().Eval(values[0], values[1], values[2]))), true
}

func (*combiner) identity(inst *mir.Inst) (mir.Content, bool) {
	op, args := isa.Op(inst.Op), inst.Args()
	k := deciding(op, args)
	if k < 0 && op.Is(isa.Commutative) {
		args = slices.Concat(args[1:2], args[:1], args[2:])
		k = deciding(op, args)
	}
	if k < 0 {
		return mir.Content{}, false
	}
	return machine.Copy(inst.Defs()[0], args[k]), true
}

// deciding returns which source is the result, or -1.
func deciding(op isa.Op, args []mir.Operand) int {
	var isFirst, isSecond, isThird bool
	switch op {
	case isa.AddInt, isa.SubInt, isa.XorInt:
		isFirst = is(args[1], 0)
	case isa.OrInt:
		isFirst, isSecond = is(args[1], 0), is(args[1], -1)
	case isa.AndInt:
		isFirst, isSecond = is(args[1], -1), is(args[1], 0)
	case isa.MulloInt:
		isFirst, isSecond = is(args[1], 1), is(args[1], 0)
	case isa.MulhiUint, isa.MulhiInt, isa.AddcUint, isa.SubbUint:
		isSecond = is(args[1], 0)
	case isa.Lshl, isa.Lshr, isa.Ashr:
		isFirst = is(args[0], 0) || is(args[1], 0) || is(args[1], 32)
	case isa.BitAlignInt:
		isSecond = is(args[2], 0) || is(args[2], 32)
	case isa.CndeInt:
		isSecond, isThird = is(args[0], 0) || args[1] == args[2], args[0].Kind == mir.Const
	default:
	}
	return slices.Index([]bool{isFirst, isSecond, isThird}, true)
}

func (c *combiner) dropCountMask(inst *mir.Inst) (mir.Content, bool) {
	if op := isa.Op(inst.Op); op == isa.Lshl || op == isa.Lshr || op == isa.Ashr {
		if and := c.madeBy(inst.Args()[1], isa.AndInt); and != nil && is(and.Args()[1], 31) {
			return machine.ALU(op, inst.Defs(), inst.Args()[0], and.Args()[0]), true
		}
	}
	return mir.Content{}, false
}

func (c *combiner) bitField(inst *mir.Inst) (mir.Content, bool) {
	if isa.Op(inst.Op) == isa.AndInt && inst.Args()[1].Kind == mir.Const {
		mask := inst.Args()[1].Value()
		if shift := c.madeBy(inst.Args()[0], isa.Lshr); shift != nil && mask > 0 && mask&(mask+1) == 0 {
			return machine.ALU(isa.BfeUint, inst.Defs(), shift.Args()[0], shift.Args()[1], machine.Imm(uint32(bits.Len64(uint64(mask))))), true
		}
	}
	return mir.Content{}, false
}

var predicates = map[isa.Op]isa.Op{
	isa.SeteInt: isa.PredSeteInt, isa.SetneInt: isa.PredSetneInt, isa.SetgtInt: isa.PredSetgtInt, isa.SetgeInt: isa.PredSetgeInt,
}

// absorbTest lets a branch or a select test what its condition was computed from.
func (c *combiner) absorbTest(inst *mir.Inst) (mir.Content, bool) {
	test := c.madeBy(inst.Args()[0], isa.SeteInt, isa.SetneInt, isa.SetgtInt, isa.SetgeInt)
	switch op := isa.Op(inst.Op); {
	case test == nil:
	case op == isa.PredSetneInt && is(inst.Args()[1], 0):
		return machine.ALU(predicates[isa.Op(test.Op)], nil, test.Args()...), true
	case op == isa.CndeInt && is(test.Args()[1], 0):
		otherwise, then := inst.Args()[1], inst.Args()[2]
		switch isa.Op(test.Op) {
		case isa.SetneInt:
			then, otherwise = otherwise, then
		case isa.SetgtInt:
			op = isa.CndgtInt
		case isa.SetgeInt:
			op = isa.CndgeInt
		default:
		}
		return machine.ALU(op, inst.Defs(), test.Args()[0], then, otherwise), true
	}
	return mir.Content{}, false
}
