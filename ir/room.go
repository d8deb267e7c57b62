package ir

import (
	"sync"

	"wavestep/ir/slab"
)

// room is the memory that a function's instructions come from.
type room struct {
	insts    slab.Slab[Inst]
	operands slab.Slab[operand]
	uses     slab.Slab[Use]
}

var spareRooms = sync.Pool{New: func() any { return new(room) }}

// Recycle gives the function's memory to the next that is made, which spares a module of many a tenth of its time.
// Nothing may use the function, or a value of it, afterwards.
func (f *Function) Recycle() {
	r := f.unit.room
	r.insts.Reset()
	r.operands.Reset()
	r.uses.Reset()
	*f.unit = unit{}
	spareRooms.Put(r)
}
