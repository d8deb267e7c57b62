package view

import (
	"fmt"

	"wavestep/analysis"
	"wavestep/ir"
	"wavestep/ir/source"
	"wavestep/ir/trace"
)

// MemDep is a memory dependence query of a pass, or else an answer on demand.
type MemDep struct {
	Query   Event       // the location asked about, and the answer
	Scanned List[Event] // each instruction looked at, with its alias answer
	Outcome *Event      // the decision that the pass took next, if any
	Earlier bool        // whether it belongs to a pass before the current one

	OnDemand *Inquiry // if it is set, the rest is not
	Empty    string   // why there is nothing to show; then the rest is unset
}

// Inquirer is a [Node] that may be an access of memory.
type Inquirer interface {
	// Inquire says what it depends on. It returns nil for a node that accesses nothing.
	// It may move the timeline.
	Inquire(*Dependences) *Inquiry
}

// Dependences keeps the analysis of the function last asked about, so that a step need not make it anew.
type Dependences struct {
	version   int // of the timeline, or settledIR
	explainer cached[functionState, analysis.Explainer]
	haste
}

// settledIR stands for every version from selection on, since the IR no longer changes.
const settledIR = -1

type functionState struct {
	function *ir.Function
	version  int
}

// Explain answers for an access in IR.
func (d *Dependences) Explain(access *ir.Inst) []analysis.MemDepQuery {
	state := functionState{access.Block().Function(), d.version}
	if !d.explainer.has(state) && d.putOff() {
		return nil
	}
	return d.explainer.get(state, func() analysis.Explainer { return analysis.NewExplainer(state.function) }).Explain(access)
}

// Inquiry is what an access depends on, worked out on demand.
type Inquiry struct{ Lines []InquiryLine }

// InquiryLine is one line of an [Inquiry].
type InquiryLine struct {
	Kind InquiryKind
	Text string
	Ref  Ref // the instruction that it is about, if any
}

// InquiryKind says what a line of an [Inquiry] is.
type InquiryKind uint8

// The kinds of line.
const (
	BasisLine InquiryKind = iota // whose answer follows, or why none does
	QueryLine
	ScannedLine
)

func (k InquiryKind) String() string { return [...]string{"basis", "query", "scanned"}[k] }

// Add appends a line.
func (q *Inquiry) Add(kind InquiryKind, ref Ref, format string, facts ...any) {
	q.Lines = append(q.Lines, InquiryLine{kind, source.Printable(fmt.Sprintf(format, facts...)), ref})
}

// AddIR appends the answers of memory dependence for an access in IR.
func (q *Inquiry) AddIR(queries []analysis.MemDepQuery, refOf func(*ir.Inst) Ref) {
	for _, query := range queries {
		q.Add(QueryLine, refOf(query.From), "%v", query)
		for _, look := range query.Looks {
			q.Add(ScannedLine, refOf(look.Inst), "%v", look)
		}
	}
}

// MemDep returns what memory dependence has to say. In order of preference, that is about a selected access, which
// may be nothing; the query at the cursor; about the access that the current event is about; or the latest query.
func (v *Viewer) MemDep(selected Ref) MemDep {
	if inquiry := v.inquire(selected); inquiry != nil {
		return MemDep{OnDemand: inquiry}
	}
	query := v.latest(v.queries)
	if next := v.cursor + 1; int(next) < v.Len() && v.timeline.Event(next).Kind == trace.MemDepQuery && v.isVerdict(v.cursor) && v.timeline.Event(next).Cause == v.cursor {
		query = next
	}
	var m MemDep
	if query != trace.NoEvent {
		m = v.recordedQuery(query)
		decision, isDeciding := v.Decision()
		if v.cursor <= v.lastUnder(query) || isDeciding && m.Outcome != nil && m.Outcome.Seq == decision {
			return m
		}
	}
	const onDemand = "; stop on a load or a store, or select one, for an answer on demand"
	switch inquiry := v.inquire(v.Focus()); {
	case inquiry != nil:
		return MemDep{OnDemand: inquiry}
	case v.src.Inferred():
		return MemDep{Empty: "LLVM's dumps have no queries" + onDemand}
	case len(v.queries) == 0:
		return MemDep{Empty: "no pass asks about this function's memory" + onDemand}
	case query == trace.NoEvent:
		return MemDep{Empty: fmt.Sprintf("no query yet; the first is event %d", v.queries[0])}
	}
	return m
}

func (v *Viewer) isVerdict(seq trace.Seq) bool {
	return v.timeline.Event(seq).Kind == trace.Rewrite || v.timeline.Event(seq).Kind == trace.Decline
}

func (v *Viewer) recordedQuery(query trace.Seq) MemDep {
	last := v.lastUnder(query)
	m := MemDep{Query: v.Event(int(query)), Earlier: v.passOf(query) != v.CurrentPass(),
		Scanned: List[Event]{Len: int(last - query), Current: -1, Empty: "there was no instruction to look at",
			row: func(i int) Event { return v.Event(int(query) + 1 + i) }}}
	if query < v.cursor && v.cursor <= last {
		m.Scanned.Current = int(v.cursor - query - 1)
	}
	decision, ok := v.Enclosing(int(query), trace.Rewrite, trace.Decline)
	for seq, end := int(last)+1, v.passes[v.passOf(query)].End; !ok && seq < end; seq++ {
		decision, ok = seq, v.isVerdict(trace.Seq(seq))
	}
	if ok {
		m.Outcome = new(v.Event(decision))
	}
	return m
}

// inquiryKey names an access in one state of the code.
type inquiryKey struct {
	access  Ref
	version int
}

// inquire returns what an access at the cursor depends on, or nil if ref is none.
func (v *Viewer) inquire(ref Ref) *Inquiry {
	node, ok := v.src.Node(ref).(Inquirer)
	if !ok {
		return nil
	}
	v.timeline.Goto(v.showing(v.cursor))
	if v.dependences.version = v.timeline.Version(); v.src.Code().Machine() {
		v.dependences.version = settledIR
	}
	v.dependences.haste = haste{hurried: v.hurried}
	inquiry := v.inquiry.get(inquiryKey{ref, v.timeline.Version()}, func() *Inquiry { return node.Inquire(&v.dependences) })
	if v.dependences.leftOut {
		v.leftOut, v.inquiry.full = true, false
		inquiry.Add(BasisLine, Ref{}, "still analysing")
	}
	return inquiry
}

func (m MemDep) String() string {
	if m.Empty != "" {
		return m.Empty + "\n"
	}
	if m.OnDemand != nil {
		return m.OnDemand.String()
	}
	text := m.Query.String() + pick(m.Earlier, " (in "+m.Query.Pass+")", "") + "\n"
	for i, e := range m.Scanned.All() {
		text += pick(i == m.Scanned.Current, "> ", "  ") + e.String() + "\n"
	}
	if m.Outcome != nil {
		text += "outcome: " + m.Outcome.String() + "\n"
	}
	return text
}

func (q *Inquiry) String() (text string) {
	for _, line := range q.Lines {
		text += [...]string{BasisLine: "on demand: ", QueryLine: "query: ", ScannedLine: "  "}[line.Kind] + line.Text + "\n"
	}
	return text
}
