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
