package split

import (
	"slices"

	"wavestep/backend/internal/rewrite"
	"wavestep/ir"
)

// Memory says what one access can move.
type Memory interface {
	// Widest returns the most bytes, up to size, of one access that is aligned to
	// align: 1, 2 or a multiple of 4.
	Widest(space ir.AddrSpace, size, align int64) int64
}

// Vectors replaces vectors and aggregates by their scalars, and makes each load
// and store one that memory allows: of a scalar, or of a vector of i32. It also drops each freeze.
func Vectors(f *ir.Function, memory Memory, pairing Pairing) {
	withdrawPromises(f)
	v := &vectors{layout: f.Layout(), memory: memory, pairing: pairing}
	v.packHalves(f)
	v.run(f, "split-vectors", v)
}

type vectors struct {
	splitter
	layout  *ir.DataLayout
	memory  Memory
	pairing Pairing
}

func (*vectors) splits(t *ir.Type) bool { return t.IsVector() || t.IsAggregate() }

func (v *vectors) partTypes(t *ir.Type) []*ir.Type {
	var types []*ir.Type
	for _, f := range fieldsOf(v.layout, t) {
		types = append(types, f.typ)
	}
	return types
}

// scalarsIn returns how many scalars a type has.
func scalarsIn(t *ir.Type) int {
	switch t.Kind {
	case ir.VectorKind, ir.ArrayKind:
		return t.Len * scalarsIn(t.Elem)
	case ir.StructKind:
		return scalarsBefore(t, len(t.Fields))
	}
	return 1
}

// scalarsBefore returns how many scalars precede the member at a path.
func scalarsBefore(t *ir.Type, path ...int) int {
	count := 0
	for depth, index := range path {
		if t.Kind == ir.StructKind {
			for _, field := range t.Fields[:index] {
				count += scalarsIn(field)
			}
		} else {
			count += index * scalarsIn(t.Elem)
		}
		if depth+1 < len(path) {
			t = t.Member(index)
		}
	}
	return count
}

func (v *vectors) takeApart(b rewrite.Builder, whole ir.Value) []ir.Value {
	t := whole.Type()
	if !v.splits(t) {
		return []ir.Value{whole}
	}
	if dwords := v.dwordsFor(t); dwords != nil && !ir.IsConstant(whole) {
		packed := v.takeApart(b, b.Cast(ir.BitCast, whole, dwords))
		return regroup(b, filled(fieldsOf(v.layout, dwords), packed), fieldsOf(v.layout, t))
	}
	var parts []ir.Value
	for i := range t.Members() {
		if t.IsVector() {
			parts = append(parts, b.Element(whole, i))
		} else {
			parts = append(parts, v.takeApart(b, b.ExtractValue(whole, i))...)
		}
	}
	return parts
}

func (v *vectors) putTogether(b rewrite.Builder, t *ir.Type, parts []ir.Value) ir.Value {
	switch dwords := v.dwordsFor(t); {
	case dwords != nil && slices.ContainsFunc(parts, isComputed):
		packed := regroup(b, filled(fieldsOf(v.layout, t), parts), fieldsOf(v.layout, dwords))
		return b.Cast(ir.BitCast, v.putTogether(b, dwords, packed), t)
	case t.IsVector():
		return b.Vector(parts...)
	case !t.IsAggregate():
		return parts[0]
	}
	var whole ir.Value = ir.Poison(t)
	for i := range t.Members() {
		n := scalarsIn(t.Member(i))
		whole, parts = b.InsertValue(whole, v.putTogether(b, t.Member(i), parts[:n]), i), parts[n:]
	}
	return whole
}

func isComputed(v ir.Value) bool { return !ir.IsConstant(v) }

// worksByLane reports whether an intrinsic on vectors is that on scalars, lane by lane.
func worksByLane(in ir.Intrinsic) bool {
	return ir.LLVMAbs <= in && in <= ir.LLVMConvertFromFp16 || in == ir.LLVMPtrmask
}

func (v *vectors) concerns(inst *ir.Inst) bool {
	switch inst.Op {
	case ir.Load, ir.Store:
		return !v.isOneAccess(inst)
	case ir.Freeze:
		return true
	case ir.Call:
		in := inst.Intrinsic()
		return in == ir.LLVMVectorInsert || worksByLane(in) && inst.Arg(0).Type().IsVector()
	case ir.Ret, ir.CmpXchg, ir.AtomicRMW, ir.VAArg:
		return false
	}
	return v.touches(inst)
}

func (v *vectors) rewrite(b rewrite.Builder, inst *ir.Inst) []ir.Value {
	t := inst.Type()
	operand := func(k int) []ir.Value { return v.parts(b, inst.Operand(k)) }
	switch inst.Op {
	case ir.Load:
		return v.load(b, inst)
	case ir.Store:
		v.store(b, inst, operand(0))
		return nil
	case ir.Freeze: // A register holds one value, however it came by it.
		parts := slices.Clone(operand(0))
		for i, part := range parts {
			parts[i] = rewrite.Defined(part)
		}
		return parts
	case ir.BitCast:
		return regroup(b, filled(fieldsOf(v.layout, inst.Operand(0).Type()), operand(0)), fieldsOf(v.layout, t))
	case ir.ExtractValue:
		return operand(0)[scalarsBefore(inst.Operand(0).Type(), inst.Indices...):][:scalarsIn(t)]
	case ir.InsertValue:
		parts := slices.Clone(operand(0))
		copy(parts[scalarsBefore(t, inst.Indices...):], operand(1))
		return parts
	case ir.ExtractElement:
		return []ir.Value{extract(b, operand(0), inst.Operand(1))}
	case ir.InsertElement:
		return insert(b, operand(0), inst.Operand(1), inst.Operand(2))
	case ir.ShuffleVector:
		return shuffle(slices.Concat(operand(0), operand(1)), inst.Mask())
	case ir.Call:
		if inst.Intrinsic() == ir.LLVMVectorInsert {
			parts := slices.Clone(operand(1))
			copy(parts[ir.Number(inst.Arg(2)).Bits():], operand(2))
			return parts
		}
	case ir.Select:
		if !inst.Operand(0).Type().IsVector() {
			return choose(b, inst.Operand(0), operand(1), operand(2))
		}
	}
	return v.byLane(b, inst)
}

func extract(b rewrite.Builder, lanes []ir.Value, index ir.Value) ir.Value {
	if c := ir.Number(index); c != nil {
		return lanes[c.Bits()%uint64(len(lanes))] // Out of range, any value will do.
	}
	index = b.Resize(ir.ZExt, index, ir.I32)
	result := lanes[0]
	for lane := 1; lane < len(lanes); lane++ {
		result = b.Select(b.CompareInt(ir.IntEQ, index, int64(lane)), lanes[lane], result)
	}
	return result
}

func insert(b rewrite.Builder, lanes []ir.Value, elem, index ir.Value) []ir.Value {
	lanes = slices.Clone(lanes)
	if c := ir.Number(index); c != nil {
		lanes[c.Bits()%uint64(len(lanes))] = elem
		return lanes
	}
	index = b.Resize(ir.ZExt, index, ir.I32)
	for lane := range lanes {
		lanes[lane] = b.Select(b.CompareInt(ir.IntEQ, index, int64(lane)), elem, lanes[lane])
	}
	return lanes
}

func shuffle(lanes []ir.Value, mask []int) []ir.Value {
	result := make([]ir.Value, len(mask))
	for i, lane := range mask {
		if lane < 0 {
			result[i] = ir.Poison(lanes[0].Type())
		} else {
			result[i] = lanes[lane]
		}
	}
	return result
}

// byLane repeats an operation for each lane, or for each two. An intrinsic may return a pair of vectors.
func (v *vectors) byLane(b rewrite.Builder, inst *ir.Inst) []ir.Value {
	results, scalar := []*ir.Type{inst.Type()}, inst.Type().Scalar()
	if inst.Type().Kind == ir.StructKind {
		results = inst.Type().Fields
		scalar = ir.Struct(false, results[0].Elem, results[1].Elem)
	}
	operands := make([][]ir.Value, inst.NumOperands())
	for k := range operands {
		operands[k] = v.parts(b, inst.Operand(k))
	}
	lanes, lane := results[0].Len, 0
	parts := make([]ir.Value, lanes*len(results))
	for inPairs := v.pairing.Keeps != nil && v.pairing.Keeps(inst); inPairs && lane+1 < lanes; lane += 2 {
		args := make([]ir.Value, len(operands))
		for k, operand := range operands {
			args[k] = operand[0]
			if len(operand) > 1 {
				args[k] = v.pair(b, operand[lane:lane+2])
			}
		}
		copy(parts[lane:], v.takeApart(b, repeat(b, inst, ir.Vector(2, scalar), args)))
	}
	for ; lane < lanes; lane++ {
		args := make([]ir.Value, len(operands))
		for k, operand := range operands {
			args[k] = operand[min(lane, len(operand)-1)]
		}
		for field, part := range v.takeApart(b, repeat(b, inst, scalar, args)) {
			parts[field*lanes+lane] = part
		}
	}
	return parts
}

// repeat does what an instruction does, on other operands and at another type.
func repeat(b rewrite.Builder, inst *ir.Inst, t *ir.Type, operands []ir.Value) ir.Value {
	if inst.Op != ir.Call {
		return b.Make(inst.Props(), t, operands...)
	}
	call := b.Intrinsic(inst.Intrinsic(), t, operands[1:]...)
	props := call.Props()
	props.Flags, props.Meta = inst.Flags, inst.Meta
	call.SetProps(props)
	return call
}
