package cgp

import "wavestep/ir"

// divisionLoop expands a division of 33 to 64 bits into a loop, if the option asks for it.
func (p *pass) divisionLoop(inst *ir.Inst) bool {
	if !p.options.ExpandDiv64 || inst.Type().Bits <= 32 {
		return false
	}
	try := p.rec.Try("div64-loop", inst.Ref())
	defer try.End()
	if !try.Fire("amdgpu-codegenprepare-expand-div64 is on, so %v becomes a loop that finds one bit a round", inst) {
		return false
	}
	b, signed := before(inst), inst.Op == ir.SDiv || inst.Op == ir.SRem
	x, y := b.Resize(ir.Extension(signed), inst.Operand(0), ir.I64), b.Resize(ir.Extension(signed), inst.Operand(1), ir.I64)
	var sign ir.Value
	if signed {
		x, y = b.Freeze(x), b.Freeze(y)
		signX, signY := b.Binary(ir.AShr, x, i64(63)), b.Binary(ir.AShr, y, i64(63))
		// Both arms take magnitudes; each keeps LLVM's order of instructions and operands.
		if inst.Op == ir.SDiv {
			x = b.Binary(ir.Sub, b.Binary(ir.Xor, signX, x), signX)
			y = b.Binary(ir.Sub, b.Binary(ir.Xor, signY, y), signY)
			sign = b.Binary(ir.Xor, signY, signX)
		} else {
			x, y = b.Binary(ir.Xor, x, signX), b.Binary(ir.Xor, y, signY)
			x, y, sign = b.Binary(ir.Sub, x, signX), b.Binary(ir.Sub, y, signY), signX
		}
	}
	isRemainder := inst.Op == ir.URem || inst.Op == ir.SRem
	if isRemainder {
		x, y = b.Freeze(x), b.Freeze(y)
	}
	result := longDivision(b, inst, x, y)
	if isRemainder {
		result = b.Binary(ir.Sub, x, b.Binary(ir.Mul, y, result))
	}
	if signed {
		result = b.Binary(ir.Sub, b.Binary(ir.Xor, result, sign), sign)
	}
	return replaceNow(inst, b.Cast(ir.Trunc, result, inst.Type()))
}

// longDivision splits the block before inst and puts a shift-and-subtract loop between
// the halves. It returns x/y, unsigned, and leaves the builder before inst.
func longDivision(b *ir.Builder, inst *ir.Inst, x, y ir.Value) ir.Value {
	head, f := inst.Block(), inst.Block().Function()
	end := ir.SplitBlock(inst, "div.end")
	block := func(name string) *ir.Block {
		added := f.NewBlock(name)
		f.InsertBlock(added, end)
		return added
	}
	exit, loop, enter, align := block("div.exit"), block("div.loop"), block("div.enter"), block("div.align")
	op, yes := b.Binary, ir.ConstBool(true)
	merge := func(phi *ir.Inst, first ir.Value, from *ir.Block, second ir.Value, otherwise *ir.Block) ir.Value {
		phi.AddIncoming(first, from)
		phi.AddIncoming(second, otherwise)
		return phi
	}

	// The quotient has gap+1 bits. It is 0 if y is the longer, and x if y is 1 and x has 64 bits.
	b.At = ir.AtEnd(head)
	y, x = b.Freeze(y), b.Freeze(x)
	zero := op(ir.Or, b.Compare(ir.IntEQ, y, i64(0)), b.Compare(ir.IntEQ, x, i64(0)))
	gap := op(ir.Sub, b.Intrinsic(ir.LLVMCtlz, ir.I64, y, yes), b.Intrinsic(ir.LLVMCtlz, ir.I64, x, yes))
	zero = b.Select(zero, yes, b.Compare(ir.IntUGT, gap, i64(63)))
	whole := b.Compare(ir.IntEQ, gap, i64(63))
	early := b.Select(zero, i64(0), x)
	b.Branch(b.Select(zero, yes, whole), end, align)

	b.At = ir.AtEnd(align)
	rounds := op(ir.Add, gap, i64(1))
	firstLow := op(ir.Shl, x, op(ir.Sub, i64(63), gap))
	b.Branch(b.Compare(ir.IntEQ, rounds, i64(0)), exit, enter)

	b.At = ir.AtEnd(enter)
	firstHigh, belowY := op(ir.LShr, x, rounds), op(ir.Add, y, i64(-1))
	b.Jump(loop)

	// high:low shifts left; the rest of x leaves low as the quotient's bits enter it.
	b.At = ir.AtEnd(loop)
	bit, left, high, low := b.Phi(ir.I64), b.Phi(ir.I64), b.Phi(ir.I64), b.Phi(ir.I64)
	shifted := op(ir.Or, op(ir.Shl, high, i64(1)), op(ir.LShr, low, i64(63)))
	nextLow := op(ir.Or, bit, op(ir.Shl, low, i64(1)))
	fits := op(ir.AShr, op(ir.Sub, belowY, shifted), i64(63))
	nextBit := op(ir.And, fits, i64(1))
	nextHigh := op(ir.Sub, shifted, op(ir.And, fits, y))
	nextLeft := op(ir.Add, left, i64(-1))
	b.Branch(b.Compare(ir.IntEQ, nextLeft, i64(0)), exit, loop)
	merge(bit, i64(0), enter, nextBit, loop)
	merge(left, rounds, enter, nextLeft, loop)
	merge(high, firstHigh, enter, nextHigh, loop)
	merge(low, firstLow, enter, nextLow, loop)

	b.At = ir.AtEnd(exit)
	lastBit, lastLow := merge(b.Phi(ir.I64), i64(0), align, nextBit, loop), merge(b.Phi(ir.I64), firstLow, align, nextLow, loop)
	quotient := op(ir.Or, lastBit, op(ir.Shl, lastLow, i64(1)))
	b.Jump(end)

	b.At = ir.Before(inst)
	return merge(b.Phi(ir.I64), quotient, exit, early, head)
}
