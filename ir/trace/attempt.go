package trace

// Decision identifies one application of a rule in a way that holds across runs.
type Decision struct {
	Pass    Pass
	Rule    Rule
	Subject Ref
}

// Decision returns what a rewrite or decline event decided on.
func (e Event) Decision() Decision { return Decision{e.Pass, e.Rule, e.Subject} }

// Attempt is a rule being tried. It holds the place of the rewrite or decline
// event, so that the queries behind the verdict become its children:
//
//	try := rec.Try("mul24", mul.Ref())
//	defer try.End()
//	if bits := widthOf(b); bits > 24 {
//		return try.Decline("%v needs %d bits, the limit is 24", b, bits)
//	}
//	if !try.Fire("both operands fit in 24 bits") {
//		return false
//	}
//	// edit
//
// An attempt that ends without a verdict leaves no trace, so it must make no edit.
type Attempt struct {
	scope Scope
	rule  Rule
}

// Try opens an attempt.
func (r *Recorder) Try(rule Rule, subject Ref) Attempt {
	return Attempt{r.Begin(Decline, subject, nil), rule}
}

// conclude gives the attempt's event its verdict.
func (a Attempt) conclude(kind Kind, required bool, format string, facts []any) {
	r, event := a.scope.rec, a.scope.event()
	event.kind = kind
	r.keepPhrase(event, a.scope.space(), format, facts)
	event.label = r.intern(label{r.labels[event.label].pass, a.rule, required})
}

// Fire reports that the rule applies, and why. It returns false if the user asked
// to skip this decision; the rule must then change nothing.
func (a Attempt) Fire(format string, facts ...any) bool {
	r := a.scope.rec
	if r == nil {
		return true
	}
	a.conclude(Rewrite, false, format, facts)
	if len(r.Skip) > 0 && r.Skip[r.Event(a.scope.seq).Decision()] {
		return a.Decline("skipped on request; it would have fired: %v", r.Event(a.scope.seq).Detail())
	}
	return true
}

// Insist is Fire for a rewrite that the compilation cannot do without, and that
// therefore cannot be skipped.
func (a Attempt) Insist(format string, facts ...any) {
	if a.scope.rec != nil {
		a.conclude(Rewrite, true, format, facts)
	}
}

// Decline reports why the rule does not apply. It returns false, for the rule to pass on.
func (a Attempt) Decline(format string, facts ...any) bool {
	if a.scope.rec != nil {
		a.conclude(Decline, false, format, facts)
	}
	return false
}

// End closes the attempt.
func (a Attempt) End() {
	a.scope.End()
	if r := a.scope.rec; r != nil && a.scope.isPending() {
		r.events.length = int(a.scope.seq)
	}
}
