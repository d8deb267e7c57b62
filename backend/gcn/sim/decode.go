package sim

import (
	"sync"

	"wavestep/backend/gcn/isa"
)

// inst is an instruction with all that can be worked out before it runs.
type inst struct {
	isa.Inst
	info    *isa.Info
	run     handler
	address uint64
	// line and at place it in the text.
	line, at int
	// target is the index of the instruction at a branch's label.
	target int
	// constants holds the value of each source that is a constant or a symbol.
	constants [4]uint64
	needs     registerNeeds
	compute   laneFunc
}

// noTarget marks a branch that gives a distance and not a label.
const noTarget = -1

// handler executes an instruction. The wave's program counter has already moved on.
type handler func(w *wave, in *inst) error

func refuse(err error) handler { return func(*wave, *inst) error { return err } }

// decoder shares what is the same for every use of an opcode.
type decoder struct {
	compute [isa.NumOps]laneFunc
}

func (d *decoder) decode(in *inst) {
	info := in.Info()
	in.info = info
	in.needs.vcc = info.Reads&isa.WithVCC != 0
	for i := range info.Dst {
		in.needs.add(&in.Dst[i])
	}
	for i := range info.Src {
		in.needs.add(&in.Src[i])
	}
	switch format := info.Format; {
	case format.IsSALU():
		in.run = scalarHandler(in)
	case format.IsVALU():
		if d.compute[in.Op] == nil {
			d.compute[in.Op] = semantics(in.Op)
		}
		in.compute = d.compute[in.Op]
		in.run = vectorHandler(in)
	default:
		in.run = memoryHandler(in)
	}
}

const waveSize = 64

var gfx900 = sync.OnceValue(func() *isa.Set { return isa.Named("gfx900") })
