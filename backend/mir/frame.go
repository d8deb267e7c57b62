package mir

import "wavestep/ir/trace"

// FrameKind says what a frame object is for.
type FrameKind uint8

// The kinds of frame object.
const (
	LocalObject      FrameKind = iota // an alloca
	SpillSlot                         // holds a spilled value
	SavedRegister                     // holds a caller's register
	IncomingArgument                  // lies in the caller's frame, at an offset that the convention fixes
)

func (k FrameKind) String() string {
	return [...]string{"object", "spill slot", "saved register", "stack argument"}[k]
}

// FrameObject is a piece of one work-item's private memory. Sizes are in bytes.
type FrameObject struct {
	Kind        FrameKind
	Name        string
	Size, Align int64
	// Variable is what the source calls an alloca.
	Variable string
	// InLanes marks scalars that are kept in the lanes of vector registers, four bytes a lane.
	InLanes bool

	offset int64
	placed bool
	home   string
}

func (o *FrameObject) String() string { return "frame(" + o.Name + ")" }

// Offset returns where the object starts, and whether that has been decided.
func (o *FrameObject) Offset() (int64, bool) { return o.offset, o.placed }

// Frame returns the function's frame objects.
func (f *Function) Frame() []*FrameObject { return f.frame }

// AddObject adds a frame object, as part of the latest event.
func (f *Function) AddObject(o *FrameObject) { trace.Set(f.rec, &f.frame, append(f.frame, o)) }

// Place decides where an object starts, as part of the latest event.
func (f *Function) Place(o *FrameObject, offset int64) {
	trace.Set(f.rec, &o.offset, offset)
	trace.Set(f.rec, &o.placed, true)
}

// Home words where the object is, as "s33+16" or "v40 lanes 0-1". It is empty until that is decided.
func (o *FrameObject) Home() string { return o.home }

// SetHome words where an object is, as part of the latest event.
func (f *Function) SetHome(o *FrameObject, home string) { trace.Set(f.rec, &o.home, home) }
