package interp

import (
	"slices"

	"wavestep/ir"
)

// edge is a way out of a block, with the copies that the target's phis stand for.
type edge struct {
	target int
	copies []transfer
}

type transfer struct{ to, from column }

// link names the edges from one block to another.
type link struct{ from, to *ir.Block }

// declarePhi gives a phi its columns, and files its entries for edgeTo.
func (d *decoder) declarePhi(phi *ir.Inst) {
	d.values[phi.ID()] = d.fresh(phi.Type())
	for i, from := range phi.Incoming() {
		l := link{from, phi.Block()}
		if known := d.entries[l]; len(known) == 0 || known[len(known)-1].User != phi {
			d.entries[l] = append(known, ir.Use{User: phi, Index: i})
		}
	}
}

func (d *decoder) edgeTo(target ir.Value) *edge {
	from, to := d.inst.Block(), target.(*ir.Block)
	e := &edge{target: d.places[to.ID()]}
	if e.target <= d.places[from.ID()] {
		e.target = d.latches[to.ID()]
	}
	var copies []transfer
	written := map[column]bool{}
	for _, entry := range d.entries[link{from, to}] {
		phi := entry.User
		for i, source := range d.value(phi.Operand(entry.Index)) {
			t := transfer{d.values[phi.ID()][i], source}
			if written[source] { // phis read before any writes
				t.from = d.column()
				e.copies = append(e.copies, transfer{t.from, source})
			}
			copies, written[t.to] = append(copies, t), true
		}
	}
	e.copies = append(e.copies, copies...)
	return e
}

func (w *wave) take(e *edge, lanes uint64) {
	if lanes == 0 {
		return
	}
	if len(e.copies) > 0 {
		w.activate(lanes)
		for _, t := range e.copies {
			w.move(w.at(t.to), w.at(t.from))
		}
	}
	w.frame.send(e.target, lanes)
}

func (d *decoder) jump(target ir.Value) {
	e := d.edgeTo(target)
	d.emit(func(w *wave) { w.take(e, w.exec) })
}

func (d *decoder) terminator(inst *ir.Inst) {
	switch {
	case inst.Op == ir.Br && inst.NumOperands() == 1:
		d.jump(inst.Operand(0))
	case inst.Op == ir.Br:
		condition, then, otherwise := d.operand(0)[0], d.edgeTo(inst.Operand(1)), d.edgeTo(inst.Operand(2))
		d.emit(func(w *wave) {
			all, taken, in := w.exec, uint64(0), w.at(condition)
			for _, lane := range w.active {
				taken |= w.decide(lane, in[lane], "the branch condition") << lane
			}
			w.take(then, taken)
			w.take(otherwise, all&^taken)
		})
	case inst.Op == ir.Switch:
		d.multiway(inst)
	case inst.Op == ir.Ret:
		d.ret(inst)
	case inst.Op == ir.Unreachable:
		d.fail("unreachable code is reached")
	default:
		panic(unsupported("%v", inst.Op))
	}
}

func (d *decoder) fail(what string) {
	d.emit(func(w *wave) { panic(w.undefined(w.active[0], "%s", what)) })
}

func (d *decoder) multiway(inst *ir.Inst) {
	selector := d.operand(0)[0]
	wide := len(d.operand(0)) > 1
	if wide {
		selector = d.number(0)
	}
	otherwise, cases := d.edgeTo(inst.Operand(1)), map[uint64]*edge{}
	edges := map[ir.Value]*edge{inst.Operand(1): otherwise}
	for i := 2; i < inst.NumOperands(); i += 2 {
		label, target := inst.Operand(i).(*ir.Const), inst.Operand(i+1)
		if edges[target] == nil {
			edges[target] = d.edgeTo(target)
		}
		key := label.Bits()
		if wide { // switch on the number of the case instead
			key = uint64(i)
			selector = d.pick(d.compareInts(ir.IntEQ, 0, inst.Operand(0), label)[0], d.number(key), selector, 64)
		}
		cases[key] = edges[target]
	}
	d.emit(func(w *wave) {
		var chosen [maxLanes]*edge
		for _, lane := range w.active {
			chosen[lane] = cases[w.decide(lane, w.at(selector)[lane], "the switch value")]
			if chosen[lane] == nil {
				chosen[lane] = otherwise
			}
		}
		for first, e := range chosen[:w.width] {
			var lanes uint64
			for lane := first; e != nil && lane < w.width; lane++ {
				if chosen[lane] == e {
					lanes, chosen[lane] = lanes|1<<lane, nil
				}
			}
			w.take(e, lanes)
		}
	})
}

func (d *decoder) ret(inst *ir.Inst) {
	if inst.NumOperands() == 0 {
		return
	}
	d.giveBack(d.keepAttrs(d.operand(0), inst.Operand(0).Type(), d.fn.global.ResultAttrs))
}

func (d *decoder) giveBack(result value) {
	d.emit(func(w *wave) {
		for i, to := range w.frame.result {
			w.move(w.within(w.frame.caller.cells, to), w.at(result[i]))
		}
	})
}

// prologue applies the parameters' attributes, and copies what is passed byval.
func (d *decoder) prologue(f *ir.Function) {
	for _, arg := range f.Args() {
		v := d.keepAttrs(d.values[arg.ID()], arg.Type(), arg.Attrs())
		if byval, ok := arg.Attrs().Get("byval"); ok && !f.Global().IsKernel() {
			size, space := uint64(d.layout.Size(byval.Type)), arg.Type().Space
			private := d.uniform(func(w *wave) cell {
				o := w.push(size, arg.Attrs().Number("align"))
				o.name = arg.String()
				return d.castPointer(o.pointer(placed), ir.PrivateSpace, space, true)
			})
			d.copyMemory(value{private}, v, d.number(size), space, space)
			v = value{private}
		}
		d.values[arg.ID()] = v
	}
}

// call decodes call, invoke and callbr. Nothing unwinds, so an invoke is a call and a jump.
func (d *decoder) call(inst *ir.Inst) value {
	var result value
	if asm, ok := inst.Operand(0).(*ir.InlineAsm); ok {
		result = d.inlineAsm(inst, asm)
	} else if inst.Intrinsic() != ir.NotIntrinsic {
		result = d.intrinsic(inst)
	} else {
		result = d.callFunction(inst)
	}
	result = d.keepMetadata(d.keepAttrs(result, inst.Type(), inst.Site.ResultAttrs), inst)
	if inst.Op != ir.Call {
		d.values[inst.ID()] = result
		d.jump(inst.Block().Succs()[0])
	}
	return result
}

func (d *decoder) callFunction(inst *ir.Inst) value {
	var args value
	for i, t := range inst.Site.FuncType.Fields {
		args = append(args, d.keepAttrs(d.arg(i), t, inst.Site.Param(i))...)
	}
	result := d.fresh(inst.Type())
	if callee := inst.Callee(); callee != nil {
		if d.isExternal(callee) {
			return d.callExternal(inst, callee, args)
		}
		if result, ok := d.libraryCall(callee); ok {
			return result
		}
		defer d.passVariadic(inst)()
		var fn *function
		d.emitYielding(func(w *wave) {
			if fn == nil {
				fn = d.function(callee)
			}
			w.matchConvention(inst, fn.global)
			w.enter(w.run.callee(fn), args, result)
		})
		return result
	}
	pointer := d.operand(0)[0]
	defer d.passVariadic(inst)()
	d.emitYielding(func(w *wave) {
		targets, first := w.at(pointer), w.active[0]
		var lanes uint64
		for _, lane := range w.active {
			lanes |= bit(w.decide(lane, targets[lane], "the callee") == targets[first].bits) << lane
		}
		s := d.symbols.global.find(targets[first].bits)
		if s == nil || s.global.Kind != ir.FunctionGlobal {
			panic(w.undefined(first, "a call to address %#x, which is no function", targets[first].bits))
		}
		if have, want := s.global.ValueType, inst.Site.FuncType; !d.sameShape(have, want) {
			panic(w.undefined(first, "a call of type %v to %v, which has type %v", want, s.global, have))
		}
		w.matchConvention(inst, s.global)
		w.frame.pending, w.frame.together = w.exec&^lanes, w.frame.together|lanes
		w.activate(lanes)
		if d.isExternal(s.global) {
			w.enter(d.standIn(inst, s.global), args, result)
		} else {
			w.enter(w.run.callee(d.function(s.global)), args, result)
		}
	})
	return result
}

// sameShape reports whether two function types pass scalars of the same widths.
func (p *Program) sameShape(a, b *ir.Type) bool {
	same := func(x, y *ir.Type) bool { return slices.Equal(p.widthsOf(x), p.widthsOf(y)) }
	return a == b || same(a.Elem, b.Elem) && slices.EqualFunc(a.Fields, b.Fields, same)
}
