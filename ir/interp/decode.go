package interp

import (
	"fmt"
	"slices"

	"wavestep/ir"
)

// function is decoded code. Its parameters are the first columns of a frame.
type function struct {
	global  *ir.Global
	body    *ir.Function // nil for code that the interpreter adds
	size    uint64       // see codeSize
	blocks  []*block     // in the order of order.go; nil until the first call
	columns int
}

type block struct {
	ops     []operation
	insts   uint64
	steps   uint64    // see stepsOf
	source  *ir.Block // nil for a block that the interpreter adds
	lastRun int       // the latest to have come here
}

// operation is a step of an instruction, for the active lanes.
type operation struct {
	run    func(*wave)
	inst   *ir.Inst
	yields bool // it may change the frame or stop the wave
}

// decoder translates one function. Blocks come in an order that puts a definition
// before its uses, phis aside. An instruction that only rearranges scalars emits
// nothing: its value names the columns of its operands.
type decoder struct {
	*Program
	fn            *function
	denormal      denormals
	relaxed       ir.Flags          // the fast-math flags that hold for every operation
	values        []value           // by ID
	places        []int             // by a block's ID, its place in fn.blocks
	latches       []int             // by a loop head's ID, the place of its latch
	entries       map[link][]ir.Use // of the phis, by the edge that they are for
	wholeWaveCode map[*ir.Inst]bool // see wholewave.go
	block         *block
	inst          *ir.Inst
}

// function returns the code for g, which may not be decoded yet.
func (p *Program) function(g *ir.Global) *function {
	fn := p.functions[g.Name]
	if fn == nil {
		f := p.body(g)
		fn = &function{global: f.Global(), body: f, size: p.codeSize(f)}
		p.functions[g.Name] = fn
	}
	return fn
}

func (p *Program) body(g *ir.Global) *ir.Function {
	if g.SplitFrom == nil {
		if original := p.module.Lookup(g.Name); original != nil {
			g = original
		}
		if g.Source == nil {
			panic(unsupported("a call to %v, which has no body in this file", g))
		}
		f, err := p.bodies(g)
		must(err)
		return f
	}
	parts := p.body(g.SplitFrom).Parts()
	at := slices.IndexFunc(parts, func(part *ir.Function) bool { return part.Global().Name == g.Name })
	if at < 0 {
		panic(halt{fmt.Errorf("%v is not a part of %v", g, g.SplitFrom)})
	}
	return parts[at]
}

func (p *Program) decode(fn *function) {
	f := fn.body
	d := &decoder{Program: p, fn: &function{global: f.Global()}, denormal: denormalsOf(f.Global()), entries: map[link][]ir.Use{}, wholeWaveCode: map[*ir.Inst]bool{},
		values: make([]value, f.NumIDs()), places: make([]int, f.NumIDs()), latches: make([]int, f.NumIDs())}
	if p.options.Bounds {
		d.relaxed = p.options.Relaxed | relaxationsOf(f.Global())
	}
	for _, arg := range f.Args() {
		d.values[arg.ID()] = d.fresh(arg.Type())
	}
	order := blockOrder(f)
	for i, place := range order {
		if place.latch {
			d.latches[place.block.ID()] = i
			continue
		}
		d.places[place.block.ID()] = i
		for phi := range place.block.Phis() {
			d.declarePhi(phi)
		}
	}
	for i, place := range order {
		d.startBlock()
		if place.latch {
			head := d.places[place.block.ID()]
			d.emit(func(w *wave) { w.frame.send(head, w.exec) })
			continue
		}
		d.block.source = place.block
		if i == 0 {
			d.prologue(f)
		}
		for inst := range place.block.Insts() {
			d.instruction(inst)
		}
	}
	fn.blocks, fn.columns = d.fn.blocks, d.fn.columns
}

func (d *decoder) startBlock() {
	d.block = &block{}
	d.fn.blocks = append(d.fn.blocks, d.block)
}

// instruction decodes one instruction. What cannot be executed fails only when it is reached.
func (d *decoder) instruction(inst *ir.Inst) {
	d.inst = inst
	d.block.insts++
	d.block.steps += d.stepsOf(inst)
	if inst.Op == ir.Phi {
		return
	}
	if err := catch(func() { d.values[inst.ID()] = d.translate(inst) }); err != nil {
		d.emit(func(*wave) { panic(halt{err}) })
	}
}

func (d *decoder) translate(inst *ir.Inst) value {
	if inst.Ordering != ir.NotAtomic {
		return d.ordered(inst)
	}
	return d.translatePlain(inst)
}

func (d *decoder) translatePlain(inst *ir.Inst) value {
	switch op := inst.Op; {
	case d.options.Probes && isProbe(inst):
		return d.probe(inst)
	case op.IsCall():
		return d.call(inst)
	case op.IsTerminator():
		d.watchGuards(inst)
		d.terminator(inst)
		return nil
	case op.IsCast():
		return d.cast(inst)
	case op.IsBinary() && op < ir.FAdd:
		return d.arithmetic(inst)
	case op.IsBinary() || op == ir.FNeg:
		return d.floats(floatInstructions[op], inst.Type(), inst.Operands()...)
	}
	switch inst.Op {
	case ir.ICmp:
		return d.compareInts(inst.Pred, inst.Flags, inst.Operand(0), inst.Operand(1))
	case ir.FCmp:
		return d.floats(floatComparison(inst.Pred), inst.Type(), inst.Operands()...)
	case ir.Select:
		return d.choose(inst)
	case ir.Freeze:
		return d.freeze(d.operand(0))
	case ir.VAArg:
		return d.nextArgument(inst)
	case ir.Alloca:
		return d.alloca(inst)
	case ir.Load:
		address, a := d.accessOf(inst)
		a.guard, a.typed = d.guardOf(inst), d.options.Audit && d.hasSpareBits(inst.Type())
		return d.keepMetadata(d.load(inst.Type(), address, a), inst)
	case ir.Store:
		address, a := d.accessOf(inst)
		d.store(inst.Operand(0), inst.AccessType(), d.operand(0), address, a)
		return nil
	case ir.GetElementPtr:
		return d.elementPointer(inst)
	case ir.AtomicRMW:
		address, a := d.accessOf(inst)
		return d.modify(inst.RMW, address, a, d.operand(1))
	case ir.CmpXchg:
		address, a := d.accessOf(inst)
		return d.exchange(inst.AccessType(), address, a, d.operand(1), d.operand(2))
	case ir.Fence:
		return nil
	case ir.ExtractElement:
		return d.extractElement(inst)
	case ir.InsertElement:
		return d.insertElement(inst)
	case ir.ShuffleVector:
		return d.shuffle(inst)
	case ir.ExtractValue:
		from, to := d.span(inst.Operand(0).Type(), inst.Indices...)
		return d.operand(0)[from:to]
	case ir.InsertValue:
		from, _ := d.span(inst.Type(), inst.Indices...)
		return replaced(d.operand(0), from, d.operand(1))
	}
	panic(unsupported("%v", inst.Op))
}

func (d *decoder) emit(run func(*wave)) {
	d.block.ops = append(d.block.ops, operation{run: run, inst: d.inst})
}

func (d *decoder) emitYielding(run func(*wave)) {
	d.block.ops = append(d.block.ops, operation{run, d.inst, true})
}

func (d *decoder) column() column {
	d.fn.columns++
	return column(d.fn.columns - 1)
}

// fresh returns new columns for a value of a type.
func (d *decoder) fresh(t *ir.Type) value { return d.columns(len(d.widthsOf(t))) }

func (d *decoder) columns(n int) value {
	v := make(value, n)
	for i := range v {
		v[i] = d.column()
	}
	return v
}

func (d *decoder) number(n uint64) column { return d.columnOf(cell{bits: n}) }

func (d *decoder) operand(index int) value { return d.value(d.inst.Operand(index)) }

func (d *decoder) arg(index int) value { return d.value(d.inst.Arg(index)) }

func (d *decoder) value(v ir.Value) value {
	if local, ok := v.(ir.Local); ok {
		if d.values[local.ID()] == nil { // its definition was refused, so no run gets here
			return d.fresh(v.Type())
		}
		return d.values[local.ID()]
	}
	cells := d.cellsOf(v)
	columns := make(value, len(cells))
	for i, c := range cells {
		columns[i] = d.columnOf(c)
	}
	return columns
}

// element returns one element of a vector of a type. A scalar stands for every element.
func (d *decoder) element(v value, t *ir.Type, index int) value {
	if !t.IsVector() {
		return v
	}
	size := len(v) / t.Len
	return v[index*size : (index+1)*size]
}

// elementwise decodes an operation on scalars once for each element of its vector operands.
func (d *decoder) elementwise(operands []ir.Value, scalar func(args []value) value) value {
	whole, count := make([]value, len(operands)), 1
	for i, operand := range operands {
		whole[i], count = d.value(operand), max(count, operand.Type().Lanes())
	}
	var result value
	for index := range count {
		args := make([]value, len(operands))
		for i, operand := range operands {
			args[i] = d.element(whole[i], operand.Type(), index)
		}
		result = append(result, scalar(args)...)
	}
	return result
}

// three returns the lowest column of each of up to three arguments, and zero for the rest.
func (d *decoder) three(args []value) (a, b, c column) {
	columns := [3]column{d.number(0), d.number(0), d.number(0)}
	for i, arg := range args[:min(len(args), 3)] {
		columns[i] = arg[0]
	}
	return columns[0], columns[1], columns[2]
}

// compute emits an operation that gives each active lane a cell.
func (d *decoder) compute(f func(w *wave, lane int) cell) column {
	result := d.column()
	d.emit(func(w *wave) {
		out := w.at(result)
		for _, lane := range w.active {
			out[lane] = f(w, lane)
		}
	})
	return result
}

// uniform emits an operation that gives all active lanes one cell.
func (d *decoder) uniform(f func(w *wave) cell) column {
	result := d.column()
	d.emit(func(w *wave) {
		c, out := f(w), w.at(result)
		for _, lane := range w.active {
			out[lane] = c
		}
	})
	return result
}

// transform emits an operation on one column.
func (d *decoder) transform(a column, f func(cell) cell) column {
	result := d.column()
	d.emit(func(w *wave) {
		in, out := w.at(a), w.at(result)
		for _, lane := range w.active {
			out[lane] = f(in[lane])
		}
	})
	return result
}

// combine emits an operation on two columns.
func (d *decoder) combine(a, b column, f func(x, y cell) cell) column {
	result := d.column()
	d.emit(func(w *wave) {
		x, y, out := w.at(a), w.at(b), w.at(result)
		for _, lane := range w.active {
			out[lane] = f(x[lane], y[lane])
		}
	})
	return result
}

// inspect emits an operation that looks at each active lane of a column.
func (d *decoder) inspect(a column, f func(w *wave, lane int, c cell)) {
	d.emit(func(w *wave) {
		in := w.at(a)
		for _, lane := range w.active {
			f(w, lane, in[lane])
		}
	})
}
