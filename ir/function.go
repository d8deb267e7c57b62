package ir

import (
	"iter"
	"slices"
	"strings"

	"wavestep/ir/trace"
)

// unit is what a function shares with the parts split off it: IDs, names and a timeline.
type unit struct {
	room
	rec        *trace.Recorder
	values     []Value // the locals by ID, erased ones too
	rare       []*rareParts
	texts      strings.Builder // of all names
	names      map[string]bool
	suffix     int // the last one used to make a name unique
	nextNumber int
	revision   int
	mentions   map[trace.ID][]*DebugRecord // may hold records that have moved on
}

// Function is one private copy of a function's body.
type Function struct {
	unit        *unit
	global      *Global
	args        []*Arg
	first, last *Block
	parts       []*Function
}

// NewFunction returns a function with g's parameters and no blocks.
func NewFunction(g *Global) *Function {
	f := &Function{unit: &unit{room: *spareRooms.Get().(*room), values: []Value{nil}, mentions: map[trace.ID][]*DebugRecord{}}, global: g}
	f.args = f.newArgs()
	return f
}

// InstList returns what Insts yields now.
func (f *Function) InstList() []*Inst {
	return slices.AppendSeq(make([]*Inst, 0, f.NumIDs()), f.Insts())
}

func (f *Function) newArgs() []*Arg {
	args := make([]*Arg, len(f.global.ValueType.Fields))
	for i, t := range f.global.ValueType.Fields {
		args[i] = &Arg{fn: f, index: i}
		f.unit.enroll(args[i], t)
	}
	return args
}

func (u *unit) enroll(v Local, t *Type) {
	*v.base() = local{unit: u, typ: t, id: trace.ID(len(u.values))}
	u.values = append(u.values, v)
}

// Global returns the function's symbol, type and attributes.
func (f *Function) Global() *Global { return f.global }

// Layout returns the data layout of the function's module.
func (f *Function) Layout() *DataLayout { return f.global.Module.Layout }

// Args returns the parameters.
func (f *Function) Args() []*Arg { return f.args }

// Entry returns the first block.
func (f *Function) Entry() *Block { return f.first }

// LastBlock returns the last block.
func (f *Function) LastBlock() *Block { return f.last }

// Parts returns the functions split off this one. They share its IDs and its timeline.
func (f *Function) Parts() []*Function { return f.parts }

// WithParts returns the parts and then f, in the order in which they print.
func (f *Function) WithParts() []*Function { return append(f.parts[:len(f.parts):len(f.parts)], f) }

// Revision returns a number that rises whenever, in the function or a part, an operand
// changes or an instruction leaves its place.
func (f *Function) Revision() int { return f.unit.revision }

// Record attaches a recorder to the function and its parts, or with nil detaches it.
func (f *Function) Record(rec *trace.Recorder) { f.unit.rec = rec }

// Recorder returns the attached recorder. It may be nil, and is usable even then.
func (f *Function) Recorder() *trace.Recorder { return f.unit.rec }

// NumIDs returns the length of a slice that every ID so far can index.
func (f *Function) NumIDs() int { return len(f.unit.values) }

// Value returns the value with an ID, even an erased one. ID 0 gives nil.
func (f *Function) Value(id trace.ID) Local {
	local, _ := f.unit.values[id].(Local)
	return local
}

// Blocks yields the blocks in order. The loop may erase the current block.
func (f *Function) Blocks() iter.Seq[*Block] {
	return func(yield func(*Block) bool) {
		for b := f.first; b != nil; {
			next := b.next
			if !yield(b) {
				return
			}
			b = next
		}
	}
}

// Insts yields every instruction in order, as [Block.Insts] does.
func (f *Function) Insts() iter.Seq[*Inst] {
	return func(yield func(*Inst) bool) {
		for b := range f.Blocks() {
			for inst := range b.Insts() {
				if !yield(inst) {
					return
				}
			}
		}
	}
}
