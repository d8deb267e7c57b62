package trace

// Set assigns to a field and journals the assignment.
func Set[T any](r *Recorder, field *T, value T) {
	if r != nil {
		r.Log(&swap[T]{field, *field})
	}
	*field = value
}

// swap holds whichever value the field does not have now.
type swap[T any] struct {
	field *T
	other T
}

func (s *swap[T]) Undo() { *s.field, s.other = s.other, *s.field }
func (s *swap[T]) Redo() { s.Undo() }

// Reversed returns the edit that does what edit undoes.
func Reversed(edit Edit) Edit { return reversed{edit} }

type reversed struct{ edit Edit }

func (r reversed) Undo() { r.edit.Redo() }
func (r reversed) Redo() { r.edit.Undo() }

// Do makes an edit and journals it.
func (r *Recorder) Do(edit Edit) {
	edit.Redo()
	r.Log(edit)
}

// Placer is an edit that may change the layout of the code. Every edit that does
// must be one, so that what shows the code need not read all of it after each step.
type Placer interface {
	Edit
	// Places returns the instruction that comes or goes, if any, and whether blocks or edges change.
	Places() (inst Ref, flow bool)
}

// SetFlow is [Set] for a field that holds functions, blocks or edges.
func SetFlow[T any](r *Recorder, field *T, value T) {
	if r != nil {
		r.Log(&flowSwap[T]{swap[T]{field, *field}})
	}
	*field = value
}

type flowSwap[T any] struct{ swap[T] }

func (*flowSwap[T]) Places() (inst Ref, flow bool) { return Ref{}, true }
