package trace

import "fmt"

// Recorder collects the events and edits of one function's compilation. An edit
// belongs to the latest event. All methods are no-ops on a nil Recorder.
type Recorder struct {
	// Skip holds the decisions that must not fire in this run.
	Skip map[Decision]bool
	// Watch, when set, is called before each event is recorded. It may panic to abandon the run.
	Watch func(next Seq)

	*store
	labelIndexes map[label]labelIndex
	factIndexes  map[any]factIndex
	templates    map[template]factIndex
	phrases      [numSpaces]struct {
		*phrases
		index tableIndex
	}
	pass    labelIndex
	cause   Seq
	folding int // how many Fold calls are in progress
}

// NewRecorder returns an empty recorder.
func NewRecorder() *Recorder {
	r := &Recorder{store: &store{}, cause: NoEvent,
		labelIndexes: map[label]labelIndex{}, factIndexes: map[any]factIndex{}, templates: map[template]factIndex{}}
	r.pass = r.intern(label{})
	return r
}

// Emit records an event under the innermost open one.
func (r *Recorder) Emit(kind Kind, subject Ref, detail fmt.Stringer) {
	if r != nil {
		r.keep(r.add(kind, subject.ID), subject.Space, detail)
	}
}

// add records an event, which the caller must give a detail.
func (r *Recorder) add(kind Kind, subject ID) *packed {
	if r.Watch != nil {
		r.Watch(Seq(r.Len()))
	}
	return r.events.at(int(r.events.add(packed{cause: r.cause, subject: subject, firstEdit: int32(r.edits.length), label: r.pass, kind: kind})))
}

// Say records an event whose detail is a sentence; see [Say].
func (r *Recorder) Say(kind Kind, subject Ref, format string, facts ...any) {
	if r != nil {
		r.keepPhrase(r.add(kind, subject.ID), subject.Space, format, facts)
	}
}

// Latest returns the last event recorded.
func (r *Recorder) Latest() Seq {
	if r == nil {
		return NoEvent
	}
	return Seq(r.Len() - 1)
}

// Fold runs edits as part of the latest event: they are journaled as always,
// but announce no insert, replace or erase events of their own.
func (r *Recorder) Fold(edits func()) {
	if r != nil {
		r.folding++
		defer func() { r.folding-- }()
	}
	edits()
}

// Announces reports whether an edit made now should emit its own event.
func (r *Recorder) Announces() bool { return r != nil && r.folding == 0 }

// Scope is an open event: the cause of everything recorded until End.
type Scope struct {
	rec *Recorder
	seq Seq
}

// Begin records an event and opens it. The detail may be nil if Describe follows.
func (r *Recorder) Begin(kind Kind, subject Ref, detail fmt.Stringer) Scope {
	if r == nil {
		return Scope{}
	}
	r.Emit(kind, subject, detail)
	r.cause = r.Latest()
	return Scope{r, r.cause}
}

func (s Scope) event() *packed { return s.rec.events.at(int(s.seq)) }

func (s Scope) space() Space { return s.rec.details[s.event().table].space }

// Describe sets the detail, for an event whose outcome is known only after its children.
func (s Scope) Describe(detail fmt.Stringer) {
	if s.rec != nil {
		s.rec.keep(s.event(), s.space(), detail)
	}
}

// Reword gives the latest event another detail.
func (r *Recorder) Reword(detail fmt.Stringer) { Scope{r, r.Latest()}.Describe(detail) }

// End closes the event.
func (s Scope) End() {
	if s.rec != nil {
		s.rec.cause = s.event().cause
	}
}

// RunPass runs a pass between its pass.begin and pass.end events. If run fails,
// an error event takes the place of pass.end.
func (r *Recorder) RunPass(pass Pass, summary string, run func() error) error {
	if r == nil {
		return run()
	}
	r.pass = r.intern(label{pass: pass})
	scope := r.Begin(PassBegin, Ref{}, Say("%s: %s", pass, summary))
	defer scope.End()
	edits := r.edits.length
	err := run()
	r.cause = scope.seq
	switch {
	case err != nil:
		r.Say(Failure, Ref{}, "%v", err)
	case r.edits.length == edits:
		r.Say(PassEnd, Ref{}, "%s changed nothing", pass)
	default:
		r.Say(PassEnd, Ref{}, "%s is done", pass)
	}
	return err
}
