package trace

// Edit is one change to a C, such as a function. Apply makes it, and returns the edit that takes
// it back. Edits are undone and redone strictly in order, so each finds the state it left.
type Edit[C, E any] interface {
	Apply(in C) (inverse E)
}

// Do makes an edit and journals it.
func Do[C comparable, E Edit[C, E]](r *Recorder, in C, edit E) {
	inverse := edit.Apply(in)
	if r == nil {
		return
	}
	for index, table := range r.editTables {
		if e, ok := table.(*edits[C, E]); ok && e.in == in {
			e.add(inverse)
			r.edits.add(tableIndex(index))
			return
		}
	}
	e := &edits[C, E]{in: in}
	e.add(inverse)
	r.edits.add(added[tableIndex](&r.editTables, editTable(e)))
}

// Placer is an edit that may change the layout of the code. Every edit that does
// must be one, so that what shows the code need not read all of it after each step.
type Placer[C any] interface {
	// Places returns the instruction or the empty block that comes or goes, if any, and what else
	// changes. The answer is the same for an edit and its inverse.
	Places(in C) (line Ref, reach Reach)
}

// Reach is how much of the layout an edit changes. Each takes in those before it.
type Reach uint8

// The reaches.
const (
	OneLine  Reach = iota // at most the line that the edit names
	Flow                  // the graph of the blocks too
	AllLines              // any number of lines
)

// editTable has the edits of one type. Of each it holds whichever direction is not in effect.
type editTable interface {
	flip(entry int)
	places(entry int) (Ref, Reach)
	size() int
	trim()
}

type edits[C comparable, E Edit[C, E]] struct {
	in C
	chunked[E]
}

func (e *edits[C, E]) size() int { return e.length }

func (e *edits[C, E]) flip(entry int) {
	edit := e.at(entry)
	*edit = (*edit).Apply(e.in)
}

func (e *edits[C, E]) places(entry int) (Ref, Reach) {
	if placer, ok := any(e.at(entry)).(Placer[C]); ok {
		return placer.Places(e.in)
	}
	return Ref{}, OneLine
}

// Set assigns to a field and journals the assignment.
func Set[T any](r *Recorder, field *T, value T) { SetLayout(r, OneLine, field, value) }

// SetLayout is [Set] for a field that holds edges, or a list of blocks or functions.
func SetLayout[T any](r *Recorder, reach Reach, field *T, value T) {
	Do(r, reach, assignment[T]{field, value})
}

// assignment works in its own reach, which so costs nothing for each.
type assignment[T any] struct {
	field *T
	value T
}

func (a assignment[T]) Apply(Reach) assignment[T] {
	*a.field, a.value = a.value, *a.field
	return a
}

func (assignment[T]) Places(reach Reach) (Ref, Reach) { return Ref{}, reach }
