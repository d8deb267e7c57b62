package trace

import (
	"fmt"
	"reflect"
)

// Note is the little that a frequent event keeps in place of its detail: what neither its subject
// nor a C, which many events share, can tell.
type Note[C any] interface {
	Detail(in C, subject ID) fmt.Stringer
}

// EmitNote is [Recorder.Emit] for a note.
func EmitNote[C comparable, N Note[C]](r *Recorder, kind Kind, subject Ref, in C, note N) {
	if r != nil {
		keepNote(r, r.add(kind, subject.ID), subject.Space, in, note)
	}
}

// DescribeByNote is [Scope.Describe] for a note.
func DescribeByNote[C comparable, N Note[C]](s Scope, in C, note N) {
	if s.rec != nil {
		keepNote(s.rec, s.event(), s.space(), in, note)
	}
}

// detailTable has the details of one type, for the events whose subjects are in one space.
type detailTable struct {
	space   Space
	entries entries
}

type entries interface {
	detail(entry int32, subject ID) fmt.Stringer
	trim()
}

type notes[C comparable, N Note[C]] struct {
	in C
	chunked[N]
}

func (n *notes[C, N]) detail(entry int32, subject ID) fmt.Stringer {
	return (*n.at(int(entry))).Detail(n.in, subject)
}

func keepNote[C comparable, N Note[C]](r *Recorder, event *packed, space Space, in C, note N) {
	for index, table := range r.details {
		if n, ok := table.entries.(*notes[C, N]); ok && table.space == space && n.in == in {
			event.table, event.entry = tableIndex(index), n.add(note)
			return
		}
	}
	n := &notes[C, N]{in: in}
	event.table, event.entry = added[tableIndex](&r.details, detailTable{space, n}), n.add(note)
}

// keep gives an event any detail, or with nil none yet.
func (r *Recorder) keep(event *packed, space Space, detail fmt.Stringer) {
	switch detail := detail.(type) {
	case nil:
		keepNote(r, event, space, none{}, pending{})
	case *phrase:
		r.keepPhrase(event, space, detail.format, detail.facts)
	default:
		keepNote(r, event, space, none{}, whole{detail})
	}
}

// none is what a note works in if it needs nothing but itself.
type none struct{}

// whole is a detail as its own note.
type whole struct{ detail fmt.Stringer }

func (w whole) Detail(none, ID) fmt.Stringer { return w.detail }

// pending stands for a detail that is still to come.
type pending struct{}

func (pending) Detail(none, ID) fmt.Stringer {
	return Say("the pass stopped before this had an outcome")
}

func (s Scope) isPending() bool {
	_, is := s.rec.details[s.event().table].entries.(*notes[none, pending])
	return is
}

// factIndex is a place in a store's facts.
type factIndex int32

// template is what the phrases with one format share.
type template struct {
	format string
	facts  int
}

// phrases keeps a phrase as the index of its template, followed by those of its facts.
type phrases struct {
	facts *chunked[any]
	chunked[factIndex]
}

func (p *phrases) detail(entry int32, _ ID) fmt.Stringer {
	fact := func(k int) any { return *p.facts.at(int(*p.at(int(entry) + k))) }
	t := fact(0).(template)
	said := newPhrase(t.format)
	for k := range t.facts {
		said.facts = append(said.facts, fact(1+k))
	}
	return said
}

func (r *Recorder) keepPhrase(event *packed, space Space, format string, facts []any) {
	table := &r.phrases[space]
	if table.phrases == nil {
		table.phrases = &phrases{facts: &r.facts}
		table.index = added[tableIndex](&r.details, detailTable{space, table.phrases})
	}
	event.table, event.entry = table.index, table.add(internIn(r, r.templates, template{format, len(facts)}))
	for _, fact := range facts {
		table.add(r.internFact(fact))
	}
}

// internFact keeps one copy of the facts that recur: numbers, names and instructions.
func (r *Recorder) internFact(fact any) factIndex {
	if kind := reflect.ValueOf(fact).Kind(); kind <= reflect.Uint64 || kind == reflect.String || kind == reflect.Pointer {
		return internIn(r, r.factIndexes, fact)
	}
	return factIndex(r.facts.add(fact))
}

func internIn[T comparable](r *Recorder, indexes map[T]factIndex, fact T) factIndex {
	index, known := indexes[fact]
	if !known {
		index = factIndex(r.facts.add(fact))
		indexes[fact] = index
	}
	return index
}
