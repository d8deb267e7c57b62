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
func Reversed[E Edit](edit E) Edit { return reversed[E]{edit} }

type reversed[E Edit] struct{ edit E }

func (r reversed[E]) Undo()          { r.edit.Redo() }
func (r reversed[E]) Redo()          { r.edit.Undo() }
func (r reversed[E]) original() Edit { return r.edit }

// Do makes an edit and journals it.
func (r *Recorder) Do(edit Edit) {
	edit.Redo()
	r.Log(edit)
}

// Placer is an edit that may change the layout of the code. Every edit that does
// must be one, so that what shows the code need not read all of it after each step.
type Placer interface {
	Edit
	// Places returns the instruction or the empty block that comes or goes, if any, and what else changes.
	Places() (line Ref, reach Reach)
}

// Reach is how much of the layout an edit changes. Each takes in those before it.
type Reach uint8

// The reaches.
const (
	OneLine  Reach = iota // at most the line that the edit names
	Flow                  // the graph of the blocks too
	AllLines              // any number of lines
)

// SetLayout is [Set] for a field that holds edges, or a list of blocks or functions.
func SetLayout[T any](r *Recorder, reach Reach, field *T, value T) {
	if r != nil {
		r.Log(&layoutSwap[T]{swap[T]{field, *field}, reach})
	}
	*field = value
}

type layoutSwap[T any] struct {
	swap[T]
	reach Reach
}

func (s *layoutSwap[T]) Places() (Ref, Reach) { return Ref{}, s.reach }
