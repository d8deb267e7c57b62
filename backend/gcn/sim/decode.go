package sim

import (
	"errors"
	"fmt"
	"sync/atomic"

	"wavestep/backend/gcn/isa"
	"wavestep/backend/gcn/object"
)

// inst is an instruction with all that can be worked out before it runs.
type inst struct {
	object.Inst
	info *isa.Info
	run  handler
	// index is its place in the program's code, and target that of the instruction at a branch's label, or noTarget.
	index, target int
	// constants holds the value of each source that is a constant or a symbol.
	constants [len(isa.Inst{}.Src)]uint64
	needs     registerNeeds
	compute   laneFunc
	// memory has the operands of a memory instruction by their role.
	memory isa.MemoryOperands
	queues isa.Queues
	// halves are those of a VOPD instruction.
	halves []*inst
	passed *atomic.Pointer[transition]
	// hosted is set for a place that a [Guest] executes.
	hosted    bool
	footprint *footprint
	idiom     idiom
	selection *selection
	// surplus is how much more than one step it counts against the limit.
	surplus uint64
}

const noTarget = -1

// handler executes an instruction. The wave's program counter has already moved on.
type handler func(w *Wave, in *inst) error

func refuse(err error) handler { return func(*Wave, *inst) error { return err } }

func unsupported(format string, args ...any) error {
	return errorf(errors.ErrUnsupported, format+" is not supported", args...)
}

// at returns the instruction with an index, which may be that after the last.
func (p *Program) at(index int) *inst {
	if in := p.decoded[index].Load(); in != nil {
		return in
	}
	return p.decode(index)
}

func (p *Program) decode(index int) *inst {
	in := &inst{index: index, target: noTarget, passed: new(atomic.Pointer[transition])}
	if index < len(p.Code) {
		in.Inst = p.Code[index]
	} else if index > 0 {
		last := &p.Code[index-1]
		in.Line, in.Address = last.Line, last.Address+uint64(last.Bytes)
	}
	if in.Op == isa.Invalid {
		in.Set = isa.For(p.Target.CPU)
	}
	if target, ok := p.landing(in.Target); ok {
		in.target = target
	}
	in.prepare()
	in.footprint, in.idiom = newFootprint(in), p.idiomOf(in)
	in.selection = p.selectionOf(in)
	if index == len(p.Code) {
		in.run = refuse(errors.New("execution ran past the last instruction"))
	}
	p.decoded[index].Store(in)
	return in
}

// landing returns the index of the instruction at an address, or after the padding there.
func (p *Program) landing(address uint64) (index int, ok bool) {
	index, exact := p.Find(address)
	if exact || index == 0 {
		return index, exact
	}
	before := &p.Code[index-1]
	end := before.Address + uint64(before.Bytes)
	return index, address == end || address > end && index < len(p.Code)
}

// prepareDual makes an instruction of each half of VOPD.
func (in *inst) prepareDual() {
	for _, half := range [...]isa.Inst{in.Inst.Inst, *in.Y} {
		part := &inst{Inst: in.Inst}
		half.Y = nil
		part.Inst.Inst = half
		part.prepare()
		in.halves = append(in.halves, part)
		for i := range half.Srcs() {
			in.needs.add(&half.Src[i])
		}
		in.needs.add(&half.Dst[0])
	}
	in.run = (*Wave).dual
}

func (in *inst) prepare() {
	info := in.Info()
	in.info, in.queues, in.surplus = info, in.Queues(), weightOf(info)-1
	in.needs.vcc = info.Reads&isa.WithVCC != 0
	for i := range info.Dst {
		in.needs.add(&in.Dst[i])
	}
	for i, slot := range info.Src {
		o := &in.Src[i]
		in.needs.add(o)
		switch o.Kind {
		case isa.Constant:
			in.constants[i] = uint64(o.Value)
		case isa.Symbol:
			in.constants[i] = uint64(isa.FromLiteral(in.Literal, slot.Type))
		default:
		}
	}
	switch format := info.Format; {
	case in.Op == isa.Invalid:
		in.run = refuse(errorf(errors.ErrUnsupported, "execution reached data in the code"))
	case in.Y != nil:
		in.prepareDual()
	case format.IsSALU():
		in.run = scalarHandler(in)
	case format.IsVALU():
		in.compute = semantics(in)
		in.run = vectorHandler(in)
	default:
		in.memory = in.Memory()
		in.run = memoryHandler(in)
	}
}

func (in *inst) fileAddress() uint64 { return in.Address - object.Base }

// position completes "the load ...".
func (in *inst) position() string {
	if in.Line == 0 {
		return fmt.Sprintf("at %#x", in.fileAddress())
	}
	return fmt.Sprintf("on line %d", in.Line)
}
