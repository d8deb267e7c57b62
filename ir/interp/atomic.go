package interp

import "wavestep/ir"

// Atomics take effect lane by lane, from the lowest.

var atomicOpcodes = map[ir.RMWOp]ir.Opcode{ir.RMWAdd: ir.Add, ir.RMWSub: ir.Sub, ir.RMWAnd: ir.And, ir.RMWOr: ir.Or, ir.RMWXor: ir.Xor}

var atomicIntrinsics = map[ir.RMWOp]ir.Intrinsic{
	ir.RMWMax: ir.LLVMSmax, ir.RMWMin: ir.LLVMSmin, ir.RMWUMax: ir.LLVMUmax, ir.RMWUMin: ir.LLVMUmin, ir.RMWUSubSat: ir.LLVMUsubSat,
}

var atomicFloats = map[ir.RMWOp]floatRule{
	ir.RMWFAdd: floatInstructions[ir.FAdd], ir.RMWFSub: floatInstructions[ir.FSub],
	ir.RMWFMax: floatIntrinsics[ir.LLVMMaxnum], ir.RMWFMin: floatIntrinsics[ir.LLVMMinnum],
	ir.RMWFMaximum: floatIntrinsics[ir.LLVMMaximum], ir.RMWFMinimum: floatIntrinsics[ir.LLVMMinimum],
}

var atomicOthers = map[ir.RMWOp]func(old, x uint64) uint64{
	ir.RMWNand:     func(old, x uint64) uint64 { return ^(old & x) },
	ir.RMWUIncWrap: func(old, x uint64) uint64 { return (old + 1) * bit(old < x) },
	ir.RMWUDecWrap: func(old, x uint64) uint64 { return min(old-1, x) },
	ir.RMWUSubCond: func(old, x uint64) uint64 { return old - x*bit(old >= x) },
}

// update returns what an atomicrmw makes of one scalar, and whether its like commute.
func (d *decoder) update(rmw ir.RMWOp, t *ir.Type) (f func(w *wave, old, x cell) cell, commutes bool) {
	if rmw == ir.RMWXchg {
		return func(_ *wave, _, x cell) cell { return x }, false
	}
	if rule, ok := atomicFloats[rmw]; ok {
		rule.traits &^= obeysMode // memory has no mode register
		op := d.floatOp(rule, t, t, t)
		ignoresMode := d.inst.Op != ir.AtomicRMW || d.inst.Meta.Get("amdgpu.ignore.denormal.mode") != nil
		if ignoresMode && op.denormal.single == (flushing{}) {
			op.denormal.single = flushing{inherit, inherit} // so it may flush, but need not
		}
		return func(w *wave, old, x cell) cell { return op.apply(w, &[3]cell{old, x}) }, false
	}
	if t.Bits > 64 {
		panic(unsupported("atomicrmw %v on %v", rmw, t))
	}
	var op *intOp
	if opcode, ok := atomicOpcodes[rmw]; ok {
		op, commutes = binaryOp(opcode, 0, t.Bits), true
	} else if in, ok := atomicIntrinsics[rmw]; ok {
		op, commutes = intIntrinsics[in].at(t.Bits, t.Bits), true
	} else {
		other := atomicOthers[rmw]
		op = &intOp{width: t.Bits, eval: func(a, b, _ uint64) (uint64, bool) { return other(a, b), true }}
	}
	return func(_ *wave, old, x cell) cell { return op.apply(old, x, cell{}) }, commutes
}

// atomically emits an update by each lane. One that its buffer does not wholly cover does nothing, and gives zeros.
func (d *decoder) atomically(address column, a access, result value, update func(w *wave, lane int, o *object, at int)) {
	a.updates = true
	d.inspect(address, func(w *wave, lane int, pointer cell) {
		if w.covered(lane, &a) == a.size {
			o, at := w.reach(lane, pointer, &a)
			update(w, lane, o, at)
			return
		}
		for _, c := range result {
			w.at(c)[lane] = cell{}
		}
	})
}

func (d *decoder) modify(rmw ir.RMWOp, address column, a access, operand value) value {
	t := d.inst.Type()
	result, slots := d.fresh(t), d.slotsOf(t, 0, nil)
	update, commutes := d.update(rmw, t.Scalar())
	a.commutes = commutes && len(d.inst.Uses()) == 0
	d.atomically(address, a, result, func(w *wave, lane int, o *object, at int) {
		if w.run.search != nil {
			w.checkOutput(lane, o, operand, slots, false)
		}
		for i, s := range slots {
			old := w.label(lane, o.load(at+s.offset, s.width))
			o.store(at+s.offset, s.width, update(w, old, w.at(operand[i])[lane]))
			w.at(result[i])[lane] = old
		}
	})
	return result
}

// exchange returns the old value, and then whether it was the expected one.
func (d *decoder) exchange(t *ir.Type, address column, a access, expected, replacement value) value {
	old, slots := d.fresh(t), d.slotsOf(t, 0, nil)
	isExpected := func(w *wave, lane int) bool {
		equal := true
		for i := range old {
			have, want := w.at(old[i])[lane], w.at(expected[i])[lane]
			if max(have.kind, want.kind) > placed {
				w.undecided("the comparison depends on a value that the IR leaves open,")
			}
			equal = equal && have.bits == want.bits
		}
		return equal
	}
	d.atomically(address, a, old, func(w *wave, lane int, o *object, at int) {
		for i, s := range slots {
			w.at(old[i])[lane] = w.label(lane, o.load(at+s.offset, s.width))
		}
		if isExpected(w, lane) {
			for i, s := range slots {
				o.store(at+s.offset, s.width, w.at(replacement[i])[lane])
			}
		}
	})
	return append(old, d.compute(func(w *wave, lane int) cell { return cell{bits: bit(isExpected(w, lane))} }))
}
