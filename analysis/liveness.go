package analysis

import (
	"wavestep/ir"
	"wavestep/ir/graph"
)

// liveness holds the values that are live out of each node.
//
// Each value is followed back from its uses to its definition (Brandner et al.,
// "Computing Liveness Sets for SSA-Form Programs", 2011), so the work is
// proportional to the size of the answer.
type liveness struct {
	cfg *CFG
	out [][]ir.Local
	// lastIn is the latest value found live into each node. No earlier one is asked about.
	lastIn []ir.Local
}

func newLiveness(cfg *CFG) *liveness {
	return &liveness{cfg: cfg, out: make([][]ir.Local, cfg.Len()), lastIn: make([]ir.Local, cfg.Len())}
}

// add follows a value to node def, which is [graph.None] for an argument.
func (l *liveness) add(v ir.Local, def int) {
	var work []int // nodes that need v
	leave := func(n int) {
		if out := l.out[n]; len(out) == 0 || out[len(out)-1] != v {
			l.out[n], work = append(out, v), append(work, n)
		}
	}
	for _, use := range v.Uses() {
		if use.User.Op != ir.Phi {
			work = append(work, l.cfg.Node(use.User.Block()))
		} else if pred := l.cfg.Node(use.User.Incoming()[use.Index]); pred != graph.None {
			leave(pred)
		}
	}
	for len(work) > 0 {
		n := work[len(work)-1]
		work = work[:len(work)-1]
		if n == graph.None || n == def || l.lastIn[n] == v {
			continue
		}
		l.lastIn[n] = v
		for _, pred := range l.cfg.Preds(n) {
			leave(pred)
		}
	}
}
