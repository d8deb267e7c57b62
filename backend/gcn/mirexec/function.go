package mirexec

import (
	"errors"
	"fmt"
	"iter"
	"slices"
	"strings"

	"wavestep/backend/gcn/isa"
	"wavestep/backend/gcn/mirexec/mirtext"
	"wavestep/backend/gcn/object"
	"wavestep/ir"
)

// function is a machine function, with the state of its lowering to steps.
type function struct {
	*Program
	*mirtext.Function
	global   *ir.Global
	set      *isa.Set
	allLanes uint64
	// isGeneric is set while it has opcodes of GlobalISel, and entersWWM once si-wqm has marked where all lanes run.
	isGeneric, entersWWM bool

	registers                  map[string]*register
	named                      map[string]place // the physical registers that have been looked up
	scalarDwords, vectorDwords int
	stackLayout
	// arguments has copies of what the function is given beside its parameters, for the intrinsics that ask.
	arguments map[string]place

	blocks map[int]*block
	block  *block
	inst   *mirtext.Inst
	// whenPlaced is what remains to be done once every block has its first step.
	whenPlaced []func()
}

func (p *Program) newFunction(text *mirtext.Function) (*function, error) {
	f := &function{Program: p, Function: text, global: p.Module.Lookup(ir.Name{Text: text.Name}),
		registers: map[string]*register{}, named: map[string]place{}, arguments: map[string]place{}, blocks: map[int]*block{}}
	if f.global == nil || f.global.Kind != ir.FunctionGlobal {
		return nil, fmt.Errorf("%s has no IR for the machine function %q, so its parameters are not known", p.File.Name, text.Name)
	}
	cpu, err := p.Options.CPUFor(f.global)
	if err != nil {
		return nil, err
	}
	if f.set = isa.For(cpu); f.set == nil {
		return nil, unsupported("machine IR for %v", cpu)
	}
	f.allLanes = ones(f.set.WaveSize)
	return f, nil
}

func (f *function) insts() iter.Seq[*mirtext.Inst] {
	return func(yield func(*mirtext.Inst) bool) {
		for _, b := range f.Blocks {
			for _, in := range b.Insts {
				if !yield(in) {
					return
				}
			}
		}
	}
}

// symbols returns the names whose addresses the code takes.
func (f *function) symbols() (names []string) {
	for in := range f.insts() {
		for _, o := range in.Uses {
			if o.Kind == mirtext.Symbol && !strings.HasPrefix(in.Opcode, "INLINEASM") {
				names = append(names, o.Name)
			}
		}
	}
	return names
}

func (f *function) lower() {
	f.collectRegisters()
	for in := range f.insts() {
		f.entersWWM = f.entersWWM || in.Opcode == "ENTER_STRICT_WWM"
	}
	f.attempt(nil, func() {
		if f.FailedISel {
			panic(unsupported("a function on which GlobalISel has given up"))
		}
		f.layOutStack()
		f.findBlocks()
		f.enter()
	})
	for _, text := range f.Blocks {
		if b := f.blocks[text.Number]; b != nil {
			f.lowerBlock(b)
		}
	}
	f.inst = nil
	if f.global.IsShader() {
		f.fail(unsupported("a shader that branches to its epilogue"))
	} else {
		f.fail(errors.New("execution ran past the function's last block"))
	}
	for _, finish := range f.whenPlaced {
		finish()
	}
}

// attempt lowers an instruction, or a part of one. What that refuses is refused if it is ever reached.
func (f *function) attempt(in *mirtext.Inst, lower func()) {
	defer func() {
		switch thrown := recover().(type) {
		case nil:
		case refusal:
			f.fail(thrown)
		default:
			panic(thrown)
		}
	}()
	f.inst = in
	lower()
}

// complete is attempt for all that remains of an instruction.
func (f *function) complete(in *mirtext.Inst, lower func()) {
	before := len(f.steps)
	f.attempt(in, lower)
	if len(f.steps) > before {
		f.steps[len(f.steps)-1].completes = true
	}
}

func (f *function) lowerInst() {
	name := f.inst.Opcode
	if f.global.IsShader() && (name == "S_ENDPGM" || name == "SI_RETURN_TO_EPILOG") {
		f.endShader()
	} else if lower := pseudoNamed(name); lower != nil {
		lower(f)
	} else if strings.HasPrefix(name, "G_") {
		f.generic()
	} else {
		f.real(f.decode())
	}
}

func (f *function) nextAddress() uint64 {
	last := &f.linked.Code[len(f.linked.Code)-1]
	return last.Address + uint64(last.Bytes)
}

// slot returns the place in the code for the next step. Only the distance from s_getpc_b64 to a symbol operand has to be true.
func (f *function) slot() object.Inst {
	slot := object.Inst{Address: f.nextAddress(), Bytes: 4}
	if f.inst != nil {
		slot.Line = f.inst.Line
		slot.Bytes <<= flag(slices.ContainsFunc(f.inst.Uses, func(o mirtext.Operand) bool { return o.Kind == mirtext.Symbol }))
	}
	return slot
}

func (f *function) emitAt(slot object.Inst, run func(*wave) error) {
	f.linked.Code = append(f.linked.Code, slot)
	f.steps = append(f.steps, &step{run: run, function: f, inst: f.inst})
}

// emit adds a step.
func (f *function) emit(run func(*wave) error) { f.emitAt(f.slot(), run) }

// do adds a step that cannot fail.
func (f *function) do(run func(*wave)) {
	f.emit(func(w *wave) error {
		run(w)
		return nil
	})
}

func (f *function) fail(err error) { f.emit(func(*wave) error { return err }) }

// refuseForm refuses an opcode that is known, but not with the operands that it has here.
func (f *function) refuseForm() { panic(unsupported("this form of %s", f.inst.Opcode)) }

// operand returns one of the instruction's explicit uses.
func (f *function) operand(i int) mirtext.Operand {
	if i < 0 || i >= len(f.inst.Uses) {
		f.refuseForm()
	}
	return f.inst.Uses[i]
}

func (f *function) use(i int) place { return f.place(f.operand(i)) }

func (f *function) def(i int) place {
	if i >= len(f.inst.Defs) {
		f.refuseForm()
	}
	return f.place(f.inst.Defs[i])
}

func (f *function) immediate(i int) int64 {
	if f.operand(i).Kind != mirtext.Integer {
		f.refuseForm()
	}
	return f.operand(i).Value
}
