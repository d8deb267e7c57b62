package interp

// Variable arguments lie in private memory, each aligned to a dword, and a list of them is a flat
// pointer to the next. Clang reads them with that layout, without va_arg.

import "wavestep/ir"

const variadicAlign = 4

var listType = ir.Pointer(ir.FlatSpace)

// passVariadic lays out the variable arguments of a call. What it returns frees them.
func (d *decoder) passVariadic(call *ir.Inst) (free func()) {
	if !call.Site.FuncType.Variadic || call.Flags.Has(ir.MustTail) || d.r600 {
		return func() {}
	}
	first := len(call.Site.FuncType.Fields)
	offsets := []int64{0}
	for i, arg := range call.Args()[first:] {
		t := arg.Type()
		if byval, ok := call.Site.Param(first + i).Get("byval"); ok {
			t = byval.Type
		}
		offsets = append(offsets, ir.AlignUp(offsets[i]+d.layout.Size(t), variadicAlign))
	}
	depth := d.uniform(func(w *wave) cell { return cell{bits: uint64(len(w.stack.objects))} })
	area := d.uniform(func(w *wave) cell {
		o := w.push(uint64(offsets[len(offsets)-1]), variadicAlign)
		o.name = "the variable arguments"
		w.frame.passing = o
		return d.castPointer(o.pointer(placed), ir.PrivateSpace, ir.FlatSpace, true)
	})
	for i, arg := range call.Args()[first:] {
		at := d.displace(area, d.number(uint64(offsets[i])), 64)
		if byval, ok := call.Site.Param(first + i).Get("byval"); ok {
			d.copyMemory(value{at}, d.arg(first+i), d.number(uint64(d.layout.Size(byval.Type))), ir.FlatSpace, arg.Type().Space)
		} else {
			d.storeUnaligned(arg.Type(), d.arg(first+i), at, ir.FlatSpace)
		}
	}
	return func() {
		d.emit(func(w *wave) {
			w.frame.passing = nil
			w.pop(int(w.at(depth)[w.active[0]].bits), w.exec)
		})
	}
}

func (d *decoder) storeUnaligned(t *ir.Type, v value, pointer column, space ir.AddrSpace) {
	d.checkSpace(space)
	d.store(nil, t, v, pointer, access{space: space, size: uint64(d.layout.StoreSize(t)), align: 1, writes: true})
}

func (d *decoder) loadList(list ir.Value) value {
	d.checkSpace(list.Type().Space)
	return d.load(listType, d.value(list)[0], access{space: list.Type().Space, align: 1})
}

func (d *decoder) storeList(list ir.Value, next value) {
	d.storeUnaligned(listType, next, d.value(list)[0], list.Type().Space)
}

func (d *decoder) listIntrinsic(inst *ir.Inst) (value, bool) {
	switch inst.Intrinsic() {
	case ir.LLVMVaStart:
		d.storeList(inst.Arg(0), value{d.uniform(func(w *wave) cell {
			caller := w.frame.caller
			if caller == nil || caller.passing == nil {
				panic(unsupported("%v where no call has laid out variable arguments", inst.Callee()))
			}
			return d.castPointer(caller.passing.pointer(placed), ir.PrivateSpace, ir.FlatSpace, true)
		})})
	case ir.LLVMVaCopy:
		d.storeList(inst.Arg(0), d.loadList(inst.Arg(1)))
	case ir.LLVMVaEnd:
	default:
		return nil, false
	}
	return nil, true
}

func (d *decoder) nextArgument(inst *ir.Inst) value {
	next := d.loadList(inst.Operand(0))[0]
	size := d.number(uint64(ir.AlignUp(d.layout.Size(inst.Type()), variadicAlign)))
	d.storeList(inst.Operand(0), value{d.displace(next, size, 64)})
	return d.load(inst.Type(), next, access{space: ir.FlatSpace, align: 1})
}
