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
		op := d.floatOp(rule, t, t, t)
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

func (d *decoder) modify(inst *ir.Inst) value {
	t, a, operand := inst.Type(), d.accessOf(inst), d.operand(1)
	result, slots := d.fresh(t), d.slotsOf(t, 0, nil)
	update, commutes := d.update(inst.RMW, t.Scalar())
	a.commutes = commutes && len(inst.Uses()) == 0
	d.inspect(d.operand(0)[0], func(w *wave, lane int, pointer cell) {
		o, at := w.reach(lane, pointer, &a)
		for i, s := range slots {
			old := o.load(at+s.offset, s.width)
			o.store(at+s.offset, s.width, update(w, old, w.at(operand[i])[lane]))
			w.at(result[i])[lane] = old
		}
	})
	return result
}

func (d *decoder) exchange(inst *ir.Inst) value {
	a, expected, replacement := d.accessOf(inst), d.operand(1), d.operand(2)
	result, slots := d.fresh(inst.Type()), d.slotsOf(inst.AccessType(), 0, nil)
	d.inspect(d.operand(0)[0], func(w *wave, lane int, pointer cell) {
		o, at := w.reach(lane, pointer, &a)
		equal := true
		for i, s := range slots {
			old, want := o.load(at+s.offset, s.width), w.at(expected[i])[lane]
			if max(old.kind, want.kind) > placed {
				w.undecided("the comparison depends on a value that the IR leaves open,")
			}
			w.at(result[i])[lane], equal = old, equal && old.bits == want.bits
		}
		w.at(result[len(slots)])[lane] = cell{bits: bit(equal)}
		for i, s := range slots {
			if equal {
				o.store(at+s.offset, s.width, w.at(replacement[i])[lane])
			}
		}
	})
	return result
}
