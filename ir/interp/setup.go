package interp

import (
	"encoding/binary"
	"fmt"
	"slices"

	"wavestep/ir"
	"wavestep/ir/launch"
	"wavestep/ir/target"
)

// prepare lays out the memory of a launch.
func (p *Program) prepare(g *ir.Global, l launch.Launch, limits launch.Limits) (*run, error) {
	r := &run{Program: p, launch: l, limits: limits.OrDefault(), memory: launch.NewMemory(limits), denormal: denormalsOf(g),
		nextBuffer: buffersStart, variables: map[ir.Name]*object{}, seen: map[*function]bool{}}
	if p.options.Races {
		r.races = map[byteOf]history{}
	}
	if limits.Sanitized {
		r.startSearch()
	}
	if p.r600 { // the hardware has no other mode
		r.denormal.single = flushing{flushToSigned, flushToSigned}
	}
	params := launch.ParamsOf(g)
	var err error
	if r.dispatch, err = launch.Prepare(r.memory, l, launch.Kernel{ABI: target.ABIOf(p.module), Params: params, LocalLimit: p.cpu.localBytes}); err != nil {
		return nil, err
	}
	if err := l.CheckGroups(r.limits.Steps); err != nil {
		return nil, err
	}
	return r, catch(func() {
		r.kernarg = r.mapConstant("the kernel arguments", r.dispatch.Kernarg)
		r.mapConstant("the dispatch packet", r.dispatch.Packet)
		r.mapConstant("the queue", r.dispatch.Queue)
		r.observed = make([]*object, len(l.Args))
		r.mapArgs(params)
		if p.r600 {
			r.mapImplicit()
		}
		r.mapHost(g)
		r.entry = p.entryOf(g, params)
		if result := g.ValueType.Elem; result != ir.Void {
			p.widthsOf(result) // refuses one that is too large
			r.result = undefinedBytes(uint64(p.layout.StoreSize(result)))
		}
	})
}

// mapBuffer makes global memory an object. With low set, it gets a 32-bit address in place of its own.
func (r *run) mapBuffer(name string, address uint64, data []byte, low bool) *object {
	size := uint64(len(data))
	if low {
		address = claim(&r.nextBuffer, addressesEnd, size, 1<<16)
	}
	return r.global.add(&object{base: address, size: size, name: name, Bytes: Bytes{Data: data}})
}

func (r *run) mapConstant(name string, address uint64) *object {
	o := r.mapBuffer(name, address, r.memory.Tail(address), r.r600)
	o.readOnly = true
	return o
}

func (r *run) mapArgs(params []launch.Param) {
	objects := make([]*object, len(params))
	for i, arg := range r.launch.Args {
		address, width := r.dispatch.Pointers[i], int(params[i].Size*8)
		switch arg.Kind {
		case launch.Value:
			continue
		case launch.Buffer:
			objects[i] = r.mapBuffer(fmt.Sprint("buffer ", i), address, r.dispatch.Result().Buffers[i], width == 32)
			r.observed[i], objects[i].param = objects[i], i+1
		case launch.Local:
			objects[i] = &object{base: address, size: arg.Len(), name: fmt.Sprint("local argument ", i), param: i + 1}
			r.locals = append(r.locals, objects[i])
		case launch.Alias:
			objects[i] = objects[arg.Of]
		}
		r.kernarg.store(int(params[i].Offset), width, advance(objects[i].pointer(placed), cell{bits: arg.Offset}, width))
	}
}

// mapImplicit builds what follows R600's explicit arguments: the number of dimensions and the global offset.
func (r *run) mapImplicit() {
	data := make([]byte, 16)
	data[0] = byte(len(r.launch.Grid))
	for dim, offset := range r.launch.Offset {
		binary.LittleEndian.PutUint32(data[4+4*dim:], uint32(offset))
	}
	r.implicit = r.mapBuffer("the implicit arguments", 0, data, true)
}

// prepareCall makes a call a launch whose arguments are all values.
func (p *Program) prepareCall(c Call, limits launch.Limits) (*run, error) {
	g := c.Function
	params := launch.ParamsOf(g)
	if len(c.Args) != len(params) {
		return nil, fmt.Errorf("%v takes %d arguments, but the call gives %d", g, len(params), len(c.Args))
	}
	l := c.Grid()
	l.Kernel = g.Name.String()
	for i, arg := range c.Args {
		if arg.Data == nil && (!g.ValueType.Fields[i].IsPointer() || arg.Object < 0 || arg.Object >= len(c.Objects)) {
			return nil, fmt.Errorf("argument %d of %v has neither a value nor an object", i, g)
		}
		l.Args = append(l.Args, launch.Arg{Kind: launch.Value, Data: arg.Data, Size: params[i].Size})
	}
	r, err := p.prepare(g, l, limits)
	if err != nil {
		return nil, err
	}
	return r, catch(func() {
		r.mapObjects(c.Objects)
		for i, arg := range c.Args {
			if arg.Data == nil {
				t := g.ValueType.Fields[i]
				pointer := p.castPointer(r.observed[arg.Object].pointer(pinned+kind(bit(c.Movable))), c.Objects[arg.Object].Space, t.Space, true)
				width := p.widthsOf(t)[0]
				r.kernarg.store(int(params[i].Offset), width, advance(pointer, cell{bits: uint64(arg.Offset)}, width))
			}
		}
	})
}

func (r *run) mapObjects(objects []Object) {
	nextLocal, nextPrivate := uint64(objectGap), uint64(privateStart)
	r.observed = make([]*object, len(objects))
	for i, given := range objects {
		size := uint64(len(given.Data))
		o := &object{size: size, name: fmt.Sprint("object ", i), Bytes: Bytes{Data: slices.Clone(given.Data)}}
		switch {
		case given.Space == ir.LocalSpace:
			o.base, r.locals = claim(&nextLocal, localStart, size, 0), append(r.locals, o)
		case given.Space == ir.PrivateSpace, given.Space == ir.FlatSpace && r.r600:
			o.base, r.privates = claim(&nextPrivate, privateEnd, size, 0), append(r.privates, o)
		default:
			address, data, err := r.memory.Alloc(o.name, size)
			must(err)
			copy(data, given.Data)
			o = r.mapBuffer(o.name, address, data, r.layout.Bits(ir.Pointer(given.Space)) == 32)
		}
		r.observed[i] = o
	}
}

// entryOf builds the code that every wave starts in: it loads the arguments, calls g
// and keeps the first work-item's result.
func (p *Program) entryOf(g *ir.Global, params []launch.Param) *function {
	d := &decoder{Program: p, fn: &function{global: g}}
	d.startBlock()
	segment := d.uniform(func(w *wave) cell { return w.run.kernarg.pointer(placed) })
	var args value
	for i, t := range g.ValueType.Fields {
		address := d.displace(segment, d.number(params[i].Offset), 64)
		if g.IsKernel() && g.Param(i).Has("byref") {
			args = append(args, address)
		} else {
			args = append(args, d.load(t, address, access{space: ir.ConstantSpace, align: 1})...)
		}
	}
	d.block.steps = uint64(max(len(args)-len(params), 0)) // a scalar argument is free
	t := g.ValueType.Elem
	result := d.fresh(t)
	d.emitYielding(func(w *wave) { w.enter(w.run.callee(p.function(g)), args, result) })
	stored, slots := d.toSlots(result, t)
	d.emit(func(w *wave) {
		for i, s := range slots {
			if w.first == 0 {
				w.run.result.store(s.offset, s.width, w.at(stored[i])[0])
			}
		}
	})
	return d.fn
}
