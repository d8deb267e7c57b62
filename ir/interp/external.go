package interp

import (
	"slices"
	"strings"

	"wavestep/ir"
)

// A run may reach outside its module: by a call to a function of another file or, in a
// test, through a probe. A probe is assembly without an instruction, such as "; use $0", or
// an access at a constant address where nothing lies, such as poison. What goes out is an
// Effect, to be compared with another run's. What comes in is made up.

// World is what lies outside the module, and watches it.
type World struct {
	// Results has the bytes that a function of another file returns, every time. The default is zeros.
	Results map[ir.Name][]byte
	// Filler is each byte that a probe reads. One byte for all gives a widened load the same answer.
	Filler byte
	// Watch asks for [Trail.Guards].
	Watch bool
}

// Effect is one thing that a work-item did outside the module.
type Effect struct {
	Target
	// Optional is set if the compiler may leave it out, or do it at another time.
	Optional bool
	// WorkItem counts through all the work-groups.
	WorkItem int
	Types    []*ir.Type
	Values   []Bytes
}

// Target is what an effect went to.
type Target struct {
	Kind   TargetKind
	Callee ir.Name
}

// TargetKind classifies a [Target].
type TargetKind uint8

// The kinds of target.
const (
	FunctionTarget TargetKind = iota
	AssemblyTarget
	NowhereTarget
)

func (t Target) String() string {
	return [...]string{"a call to @" + t.Callee.String(), "inline assembly", "a store to no object"}[t.Kind]
}

// maxEffects bounds those of one run.
const maxEffects = 1 << 15

// noteEffect emits the code that notes an effect with some values, given as their columns in a row.
func (d *decoder) noteEffect(e Effect, values value) {
	type layout struct {
		columns value
		slots   []slot
	}
	layouts := make([]layout, len(e.Types))
	for i, t := range e.Types {
		n := len(d.widthsOf(t))
		layouts[i].columns, layouts[i].slots = d.toSlots(values[:n], t)
		values = values[n:]
	}
	d.emit(func(w *wave) {
		for _, lane := range w.active {
			if len(w.run.effects) == maxEffects {
				panic(unsupported("more than %d calls and probes that leave the module", maxEffects))
			}
			e.WorkItem, e.Values = w.group.first+w.first+lane, make([]Bytes, len(layouts))
			for i, l := range layouts {
				size := uint64(d.layout.StoreSize(e.Types[i]))
				must(w.run.memory.Reserve("values that leave the module", size*markedSize))
				e.Values[i] = undefinedBytes(size)
				for k, s := range l.slots {
					e.Values[i].store(s.offset, s.width, w.at(l.columns[k])[lane])
				}
			}
			w.run.effects = append(w.run.effects, e)
		}
	})
}

// isExternal reports whether a call to a function gets a stand-in.
func (p *Program) isExternal(g *ir.Global) bool {
	own := p.module.Lookup(g.Name)
	return p.options.External && g.SplitFrom == nil && own != nil && own.Source == nil && !strings.HasPrefix(g.Name.Text, "llvm.")
}

// callExternal decodes a call to a function of another file. Args are its fixed arguments.
func (d *decoder) callExternal(call *ir.Inst, callee *ir.Global, args value) value {
	e := Effect{Target: Target{Callee: callee.Name}, Optional: !call.HasSideEffects()}
	var passed value
	for i, arg := range call.Args() {
		t, v := arg.Type(), value(nil)
		if n := len(d.widthsOf(t)); i < len(call.Site.FuncType.Fields) {
			v, args = args[:n], args[n:]
		} else {
			v = d.arg(i)
		}
		if byval, ok := slices.Concat(call.Site.Param(i), callee.Param(i)).Get("byval"); ok {
			t, v = byval.Type, d.load(byval.Type, v[0], access{space: t.Space, align: 1})
		}
		e.Types, passed = append(e.Types, t), append(passed, v...)
	}
	d.emit(func(w *wave) { w.matchConvention(call, callee) })
	if !call.CallHas("speculatable") { // or else any call at all is allowed
		d.noteEffect(e, passed)
	}
	return d.invent(call.Type(), func(w *wave, data []byte) { copy(data, w.run.World.Results[callee.Name]) })
}

// standIn returns the code that an indirect call enters in place of a function of another file.
func (p *Program) standIn(call *ir.Inst, callee *ir.Global) *function {
	if call.Site.NumArgs > len(call.Site.FuncType.Fields) {
		panic(unsupported("an indirect call to %v, which is variadic", callee))
	}
	d := &decoder{Program: p, fn: &function{global: callee}}
	d.startBlock()
	var args value
	for _, t := range call.Site.FuncType.Fields {
		args = append(args, d.fresh(t)...)
	}
	d.giveBack(d.callExternal(call, callee, args))
	return d.fn
}

// invent returns a value whose bytes in memory are what fill writes over zeros.
func (d *decoder) invent(t *ir.Type, fill func(w *wave, data []byte)) value {
	if t == ir.Void {
		return nil
	}
	slots := d.slotsOf(t, 0, nil)
	result, content := d.columns(len(slots)), Bytes{Data: make([]byte, d.layout.StoreSize(t))}
	d.emit(func(w *wave) {
		clear(content.Data)
		fill(w, content.Data)
		for i, s := range slots {
			for _, lane := range w.active {
				w.at(result[i])[lane] = content.load(s.offset, s.width)
			}
		}
	})
	return d.regroup(result, slotWidths(slots), d.widthsOf(t))
}

// madeUp returns what a probe reads, or without probes undef.
func (d *decoder) madeUp(t *ir.Type) value {
	if !d.options.Probes {
		return d.value(ir.Undef(t))
	}
	return d.invent(t, func(w *wave, data []byte) {
		for i := range data {
			data[i] = w.run.World.Filler
		}
	})
}

// probeAsm notes the inputs of assembly that has no instruction.
func (d *decoder) probeAsm(call *ir.Inst) {
	if !d.options.Probes || call.Site.NumArgs == 0 {
		return
	}
	e := Effect{Target: Target{Kind: AssemblyTarget}, Optional: !call.HasSideEffects()}
	var inputs value
	for i, arg := range call.Args() {
		e.Types, inputs = append(e.Types, arg.Type()), append(inputs, d.arg(i)...)
	}
	d.noteEffect(e, inputs)
}

// isProbe reports whether an instruction accesses a constant address that belongs to no object.
func isProbe(inst *ir.Inst) bool {
	if inst.Op != ir.Load && inst.Op != ir.Store && inst.Op != ir.AtomicRMW {
		return false
	}
	address := inst.Address()
	for {
		switch v := address.(type) {
		case *ir.Inst:
			switch {
			case v.Op == ir.GetElementPtr || v.Op == ir.AddrSpaceCast || v.Op == ir.BitCast:
				address = v.Operand(0)
			case v.Intrinsic() == ir.GCNAddrspacecastNonnull:
				address = v.Args()[0]
			default:
				return false
			}
		case *ir.Const:
			props, operands := v.Expr()
			if v.Kind() != ir.ExprConst || props.Op.IsBinary() {
				return v.Kind() != ir.ExprConst
			}
			address = operands[0]
		default:
			return false
		}
	}
}

func (d *decoder) probe(inst *ir.Inst) value {
	e := Effect{Target: Target{Kind: NowhereTarget}, Types: []*ir.Type{inst.AccessType()}}
	switch inst.Op {
	case ir.Store:
		d.noteEffect(e, d.operand(0))
		return nil
	case ir.AtomicRMW:
		d.noteEffect(e, d.operand(1))
	}
	return d.keepMetadata(d.madeUp(inst.Type()), inst)
}
