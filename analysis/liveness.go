package analysis

import "wavestep/ir/graph"

// Liveness holds the variables that are live into and out of each node of a
// graph. V identifies a variable, which has one definition: an IR value or a
// virtual register.
//
// Each variable is followed back from its uses to its definition (Brandner et al.,
// "Computing Liveness Sets for SSA-Form Programs", 2011), so the work is
// proportional to the size of the answer.
type Liveness[V comparable] struct {
	graph   graph.Graph
	in, out [][]V
	work    []int
}

// NewLiveness returns the liveness of no variables. Declare the uses of one
// variable after another, with [Liveness.Use] and [Liveness.UseOnExit].
func NewLiveness[V comparable](g graph.Graph) *Liveness[V] {
	return &Liveness[V]{graph: g, in: make([][]V, g.Len()), out: make([][]V, g.Len())}
}

// Use declares that an instruction in node at reads v, which node def defines.
// def is [graph.None] for a variable that is live into the entry.
func (l *Liveness[V]) Use(v V, def, at int) {
	for l.work = append(l.work, at); len(l.work) > 0; {
		n := l.work[len(l.work)-1]
		l.work = l.work[:len(l.work)-1]
		if n == def || !addLast(&l.in[n], v) {
			continue
		}
		for _, pred := range l.graph.Preds(n) {
			if addLast(&l.out[pred], v) {
				l.work = append(l.work, pred)
			}
		}
	}
}

// UseOnExit declares that a phi takes v along an edge out of node at.
func (l *Liveness[V]) UseOnExit(v V, def, at int) {
	addLast(&l.out[at], v)
	l.Use(v, def, at)
}

// addLast adds the variable being declared to a set, where it can only be the last.
func addLast[V comparable](set *[]V, v V) (added bool) {
	if n := len(*set); n > 0 && (*set)[n-1] == v {
		return false
	}
	*set = append(*set, v)
	return true
}

// In returns the variables live into a node, its phis aside, in the order declared.
func (l *Liveness[V]) In(n int) []V { return l.in[n] }

// Out returns the variables live out of a node, in the order declared.
func (l *Liveness[V]) Out(n int) []V { return l.out[n] }
