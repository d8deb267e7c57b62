package known

import (
	"math/bits"

	"wavestep/ir"
	"wavestep/ir/fp"
	"wavestep/ir/target"
)

func (q query) width(v ir.Value) int { return int(q.fn.Layout().Bits(v.Type().Scalar())) }

func (q query) bits(v ir.Value) Bits {
	k := Bits{Width: q.width(v)}
	if k.Width > 64 {
		return k
	}
	if c, ok := v.(*ir.Const); ok {
		return q.constantBits(c, k)
	}
	if _, isArg := v.(*ir.Arg); isArg || q.depth < maxDepth {
		k = q.statedRange(v, k)
	}
	if q.depth >= maxDepth {
		return k
	}
	if inst, ok := v.(*ir.Inst); ok {
		k = k.both(q.deeper().instBits(inst, k.unknown()))
	}
	if v.Type().IsPointer() {
		k = k.withTrailingZeros(bits.TrailingZeros64(uint64(q.statedAlign(v))))
	}
	for cond := range q.assumptions(v) {
		k = k.both(q.implied(v, cond, true))
	}
	if k.conflicts() {
		return k.unknown()
	}
	return k
}

func (q query) constantBits(c *ir.Const, k Bits) Bits {
	if c.IsZero() {
		return exactly(k.Width, 0)
	}
	if props, operands := c.Expr(); props != nil && q.depth < maxDepth {
		return q.deeper().operatorBits(props, operands, k)
	}
	lanes, ok := constantLanes(c, q.lanes)
	if !ok {
		return k
	}
	k = k.impossible()
	for _, lane := range lanes {
		k = k.either(exactly(k.Width, lane.Bits()))
	}
	return k
}

// halfOpen returns the bits of the numbers from low up to but not including high, which may wrap.
func halfOpen(width int, low, high uint64) Bits {
	low, high = low&lowMask(width), (high-1)&lowMask(width)
	if low > high {
		return Bits{Width: width}
	}
	return between(width, low, high)
}

// statedRange reads range attributes and !range.
func (q query) statedRange(v ir.Value, k Bits) Bits {
	own, declared := q.trustedAttrs(v)
	for _, attrs := range [...]ir.Attrs{own, declared} {
		if low, high, ok := attrs.Range(); ok {
			k = k.both(halfOpen(k.Width, low, high))
		}
	}
	if inst, ok := v.(*ir.Inst); ok && !q.bare {
		node, listed := inst.Meta.Get("range"), k.impossible()
		for i := 0; node.Const(i) != nil && node.Const(i+1) != nil; i += 2 {
			listed = listed.either(halfOpen(k.Width, node.Const(i).Bits(), node.Const(i+1).Bits()))
		}
		if !listed.conflicts() {
			k = k.both(listed)
		}
	}
	return k
}

// intrinsicAlign holds the alignments that intrinsics promise without saying so.
var intrinsicAlign = map[ir.Intrinsic]int64{
	ir.GCNDispatchPtr: 4, ir.GCNQueuePtr: 4, ir.GCNKernargSegmentPtr: 4, ir.GCNImplicitargPtr: 4,
}

// statedAlign returns the alignment that a pointer's definition promises.
func (q query) statedAlign(v ir.Value) int64 {
	own, declared := q.trustedAttrs(v)
	align := max(own.Number("align"), declared.Number("align"), 1)
	switch v := v.(type) {
	case *ir.Arg:
		if sret, ok := own.Get("sret"); ok && align == 1 && sret.Type != nil && !sret.Type.Opaque {
			return q.fn.Layout().Align(sret.Type)
		}
	case *ir.Global:
		if v.Kind == ir.VariableGlobal && v.Align == 0 && !v.ValueType.Opaque {
			return q.fn.Layout().Align(v.ValueType)
		}
		return max(v.Align, 1)
	case *ir.Inst:
		if v.Op == ir.Alloca {
			return max(v.Align, 1)
		}
		if c := v.Meta.Get("align").Const(0); c != nil {
			align = max(align, c.Int())
		}
		return max(align, intrinsicAlign[v.Intrinsic()])
	}
	return align
}

// instBits and the functions below it get the query for the operands, and in k the result's width.
func (q query) instBits(inst *ir.Inst, k Bits) Bits {
	switch inst.Op {
	case ir.Select:
		return q.armBits(inst, true).either(q.armBits(inst, false))
	case ir.Phi:
		return q.phiBits(inst, k)
	case ir.Call:
		return q.callBits(inst, k)
	case ir.Freeze:
		if q.freeOf(poison, inst.Operand(0)) {
			return q.bits(inst.Operand(0))
		}
	case ir.ExtractElement, ir.InsertElement, ir.ShuffleVector:
		for i, from := range sources(inst, q.lanes) {
			part := q.in(from.lanes).bits(from.value)
			if i > 0 {
				part = part.either(k)
			}
			k = part
		}
	case ir.ExtractValue:
		if call := ir.As(inst.Operand(0), ir.Call); call != nil && inst.Indices[0] == 0 {
			if op, ok := checkedOperators[call.Intrinsic()]; ok {
				return binary(op, 0, q.bits(call.Arg(0)), q.bits(call.Arg(1)))
			}
		}
	default:
		if inst.Op.IsBinary() || inst.Op.IsCast() || inst.Op == ir.GetElementPtr {
			return q.operatorBits(inst.SharedProps, inst.Operands(), k)
		}
	}
	return k
}

var checkedOperators = map[ir.Intrinsic]ir.Opcode{
	ir.LLVMSaddWithOverflow: ir.Add, ir.LLVMUaddWithOverflow: ir.Add,
	ir.LLVMSsubWithOverflow: ir.Sub, ir.LLVMUsubWithOverflow: ir.Sub,
	ir.LLVMSmulWithOverflow: ir.Mul, ir.LLVMUmulWithOverflow: ir.Mul,
}

// operatorBits covers what may be an instruction or a constant expression.
func (q query) operatorBits(props *ir.Props, operands []ir.Value, k Bits) Bits {
	x := operands[0]
	switch op := props.Op; {
	case op == ir.Mul && x == operands[1]:
		return q.squareBits(x, q.flags(props))
	case op.IsBinary():
		if y := q.bits(operands[1]); !q.unfrozen || !overshifts(op, y) {
			return binary(op, q.flags(props), q.bits(x), y)
		}
	case op == ir.GetElementPtr:
		return q.addressBits(props, operands)
	case op == ir.BitCast:
		return q.bitCastBits(x, k)
	case op == ir.Trunc && q.width(x) > 64:
		return k.withLeadingZeros(k.Width - q.unsignedWidth(x))
	case q.width(x) > 64:
	case op == ir.SExt:
		return q.bits(x).signResize(k.Width)
	case op == ir.ZExt && props.Flags.Has(ir.NonNeg):
		from := q.bits(x)
		return from.withSignOf(exactly(from.Width, 0)).resize(k.Width)
	case op == ir.Trunc || op == ir.ZExt || op == ir.PtrToInt || op == ir.PtrToAddr || op == ir.IntToPtr:
		return q.bits(x).resize(k.Width)
	}
	return k
}

// overshifts reports whether hardware, which takes the amount of a shift modulo 32 or 64,
// may give a result that no valid amount with the same known bits gives.
func overshifts(op ir.Opcode, amount Bits) bool {
	width := uint64(amount.Width)
	wraps := (width == 32 || width == 64) && amount.Min() < width
	return (op == ir.Shl || op == ir.LShr || op == ir.AShr) && amount.Max() >= width && !wraps
}

func (q query) squareBits(x ir.Value, flags ir.Flags) Bits {
	factor := q.bits(x)
	k := product(factor, factor, flags)
	if flags.Has(ir.NSW) {
		k = k.withSignOf(exactly(k.Width, 0))
	}
	if q.freeOf(undef, x) { // two uses of undef may differ
		k.Zero |= 2 & k.mask()
		if needed := 2 * (k.Width - q.signBits(x) + 1); needed < k.Width {
			k = k.withLeadingZeros(k.Width - needed + 1)
		}
	}
	return k
}

func (q query) addressBits(gep *ir.Props, operands []ir.Value) Bits {
	k, layout := q.bits(operands[0]), q.fn.Layout()
	if k.isUnknown() || gep.ElemType.Scalable || layout.IndexBits(operands[0].Type().Scalar().Space) != k.Width {
		return k.unknown()
	}
	constant, terms := layout.Offsets(gep.ElemType, operands[1:])
	for _, term := range terms {
		index := k.unknown()
		if q.width(term.Index) <= 64 {
			index = q.bits(term.Index).signResize(k.Width)
		}
		k = sum(k, product(index, exactly(k.Width, uint64(term.Stride)), 0), 0)
	}
	return sum(k, exactly(k.Width, uint64(constant)), 0)
}

func (q query) bitCastBits(x ir.Value, k Bits) Bits {
	from, width := x.Type(), q.width(x)
	switch {
	case width > 64 || from.Scalable:
	case from.Scalar().IsFloat():
		if format, ok := from.Format(); ok && width == k.Width {
			return floatBits(q.float(x), format)
		}
	case width == k.Width:
		return q.bits(x)
	case !from.IsVector():
	case k.Width%width == 0: // several lanes join
		parts := k.Width / width
		for part := range parts {
			var lanes laneSet
			for lane := range from.Len / parts {
				if q.lanes.has(lane) {
					lanes |= only(lane*parts + part)
				}
			}
			piece := q.in(lanes).bits(x)
			k = k.both(Bits{k.Width, piece.Zero << (part * width), piece.One << (part * width)})
		}
	case width%k.Width == 0: // each lane splits
		parts := width / k.Width
		var lanes, pieces laneSet
		for lane := range from.Len * parts {
			if q.lanes.has(lane) {
				lanes, pieces = lanes|only(lane/parts), pieces|only(lane%parts)
			}
		}
		whole := q.in(lanes).bits(x)
		k = k.impossible()
		for part := range parts {
			if pieces.has(part) {
				k = k.either(shiftBy(ir.LShr, 0, whole, part*k.Width).resize(k.Width))
			}
		}
	}
	return k
}

func floatBits(f float, format fp.Format) Bits {
	k := Bits{Width: format.Width()}
	if f.classes != 0 && f.never(^(fp.AnyInf | fp.AnyZero)) {
		k = k.impossible()
		if !f.never(fp.AnyInf) {
			k = k.either(exactly(k.Width, format.Inf()))
		}
		if !f.never(fp.AnyZero) {
			k = k.either(exactly(k.Width, 0))
		}
		k.Zero &^= k.sign()
	}
	switch f.sign() {
	case signClear:
		k.Zero |= k.sign()
	case signSet:
		k.One |= k.sign()
	}
	return k
}

var binaryIntrinsics = map[ir.Intrinsic]func(x, y Bits) Bits{
	ir.LLVMUmax: unsignedMax, ir.LLVMUmin: unsignedMin, ir.LLVMSmax: signedMax, ir.LLVMSmin: signedMin,
	ir.LLVMUaddSat: unsignedSaturating, ir.LLVMSaddSat: signedSaturating,
	ir.LLVMUsubSat: func(x, y Bits) Bits { return unsignedSaturating(x.not(), y).not() },
	ir.LLVMSsubSat: func(x, y Bits) Bits { return signedSaturating(x.not(), y).not() },
}

func (q query) callBits(call *ir.Inst, k Bits) Bits {
	in := call.Intrinsic()
	if transfer, ok := binaryIntrinsics[in]; ok {
		k = transfer(q.bits(call.Arg(0)), q.bits(call.Arg(1)))
		if low, high, ok := signedClamp(call); ok {
			k = k.both(halfOpen(k.Width, low.Bits(), high.Bits()+1))
		}
		return k
	}
	flagged := func() bool { c := ir.Number(call.Arg(1)); return c != nil && !c.IsZero() }
	count := func(most int) Bits { return between(k.Width, 0, uint64(most)) }
	switch in {
	case ir.GCNWorkitemIDX, ir.GCNWorkitemIDY, ir.GCNWorkitemIDZ:
		return count(target.MaxWorkGroupSize - 1)
	case ir.GCNWavefrontsize:
		return count(64)
	case ir.LLVMAbs:
		return absolute(q.bits(call.Arg(0)), flagged())
	case ir.LLVMCtpop:
		return count(bits.OnesCount64(q.bits(call.Arg(0)).Max()))
	case ir.LLVMCtlz, ir.LLVMCttz:
		ones, most := q.bits(call.Arg(0)).One, k.Width
		if flagged() {
			most--
		}
		if in == ir.LLVMCttz {
			return count(min(most, bits.TrailingZeros64(ones)))
		}
		return count(min(most, k.Width-bits.Len64(ones)))
	case ir.LLVMBswap, ir.LLVMBitreverse:
		reverse, x := bits.Reverse64, q.bits(call.Arg(0))
		if in == ir.LLVMBswap {
			reverse = bits.ReverseBytes64
		}
		return Bits{k.Width, reverse(x.Zero) >> (64 - k.Width), reverse(x.One) >> (64 - k.Width)}
	case ir.LLVMFshl, ir.LLVMFshr:
		if c := ir.Number(call.Arg(2)); c != nil {
			left := int(c.Bits() % uint64(k.Width))
			if in == ir.LLVMFshr {
				left = k.Width - left
			}
			high, low, right := q.bits(call.Arg(0)), q.bits(call.Arg(1)), k.Width-left
			return Bits{k.Width, (high.Zero<<left | low.Zero>>right) & k.mask(), (high.One<<left | low.One>>right) & k.mask()}
		}
	case ir.LLVMPtrmask:
		if q.width(call.Arg(1)) == k.Width {
			return binary(ir.And, 0, q.bits(call.Arg(0)), q.bits(call.Arg(1)))
		}
	case ir.LLVMVectorReduceAnd, ir.LLVMVectorReduceOr, ir.LLVMVectorReduceUmax, ir.LLVMVectorReduceUmin,
		ir.LLVMVectorReduceSmax, ir.LLVMVectorReduceSmin:
		return q.in(allLanes).bits(call.Arg(0))
	}
	return k
}

// signedClamp matches smax(smin(x, high), low) and smin(smax(x, low), high).
func signedClamp(outer *ir.Inst) (low, high *ir.Const, ok bool) {
	switch outer.Intrinsic() {
	case ir.LLVMSmax:
		if inner := ir.AsIntrinsic(outer.Arg(0), ir.LLVMSmin); inner != nil {
			low, high = ir.Number(outer.Arg(1)), ir.Number(inner.Arg(1))
		}
	case ir.LLVMSmin:
		if inner := ir.AsIntrinsic(outer.Arg(0), ir.LLVMSmax); inner != nil {
			low, high = ir.Number(inner.Arg(1)), ir.Number(outer.Arg(1))
		}
	}
	return low, high, low != nil && high != nil && low.SignedBig().Cmp(high.SignedBig()) <= 0
}
