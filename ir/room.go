package ir

import (
	"slices"
	"sync"

	"wavestep/ir/slab"
)

// room is the memory that a function's instructions come from.
type room struct {
	insts    slab.Slab[Inst]
	props    slab.Slab[Props]
	operands slab.Lists[operand]
	uses     slab.Lists[Use]
	others   []Value      // the operands that are no locals
	recent   *recentProps // or nil
}

var spareRooms = sync.Pool{New: func() any { return new(room) }}

// Reserve makes room for so many more values.
func (f *Function) Reserve(values int) {
	u := f.unit
	u.values = slices.Grow(u.values, values)
	u.operands.Reserve(2 * values)
	u.uses.Reserve(2 * values)
}

// Trim gives up the memory that is only of use while the function and its parts grow.
func (f *Function) Trim() {
	u := f.unit
	u.operands.Trim()
	u.uses.Compact(func(yield func(*slab.List) bool) {
		for i := 1; i < len(u.values) && yield(&localOf(u.values[i]).uses); i++ {
		}
	})
	u.values, u.others, u.recent, u.names = slices.Clone(u.values), slices.Clone(u.others), nil, nil
	texts := u.texts.String()
	u.texts.Reset()
	u.texts.WriteString(texts)
}

// Recycle gives the function's memory to the next that is made, which spares a module of many a tenth of its time.
// Nothing may use the function, or a value of it, afterwards.
func (f *Function) Recycle() {
	r := f.unit.room
	r.insts.Reset()
	r.props.Reset()
	if r.recent != nil {
		clear(r.recent[:])
	}
	r.operands.Reset()
	r.uses.Reset()
	clear(r.others)
	r.others = r.others[:0]
	*f.unit = unit{}
	spareRooms.Put(&r)
}
