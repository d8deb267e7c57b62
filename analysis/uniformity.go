package analysis

import (
	"fmt"

	"wavestep/ir"
	"wavestep/ir/graph"
	"wavestep/ir/trace"
)

// Uniformity tells which values are the same in all lanes of a wave that compute
// them together. The others are divergent.
//
// Divergence starts at the sources in uniformity_sources.go and spreads in three
// ways: to the users of a value; from a branch to the phis where its sides meet
// again (uniformity_joins.go); and to whatever, outside a loop that lanes leave at
// different times, uses a value from inside it.
//
// A phi stays uniform even where lanes meet if, undef aside, it merges only one
// uniform value. A value made after the analysis counts as uniform.
type Uniformity struct {
	cfg      *CFG
	causes   []*divergence // by ID; nil for what is uniform
	branches []bool        // by node
	joins    []bool        // by node
	// staggered holds the loops that lanes leave at different times, scrambled
	// those in which lanes may be at different iterations.
	staggered, scrambled map[*graph.Loop]bool
	work                 []trace.ID
	paths                *pathTracer
}

// divergence says why a value is divergent.
type divergence struct {
	source ir.Local  // where the divergence starts
	what   string    // a noun phrase for the source
	block  *ir.Block // ends that phrase, if the cause is control flow
}

// NewUniformity analyses the function of a graph.
func NewUniformity(cfg *CFG) *Uniformity {
	u := &Uniformity{cfg: cfg, causes: make([]*divergence, cfg.fn.NumIDs()), work: make([]trace.ID, 0, cfg.fn.NumIDs()),
		branches: make([]bool, cfg.Len()), joins: make([]bool, cfg.Len()),
		staggered: map[*graph.Loop]bool{}, scrambled: map[*graph.Loop]bool{}}
	for _, arg := range cfg.fn.Args() {
		if !isScalarArg(arg) {
			u.mark(arg, &divergence{source: arg, what: "an argument passed in VGPRs"})
		}
	}
	for inst := range cfg.fn.Insts() {
		if what := divergenceSource(inst); what != "" {
			u.mark(inst, &divergence{source: inst, what: what})
		}
	}
	for ; len(u.work) > 0; u.work = u.work[1:] {
		v := cfg.fn.Value(u.work[0])
		for _, use := range v.Uses() {
			u.mark(use.User, u.causes[v.ID()])
		}
		if inst, ok := v.(*ir.Inst); ok && inst.Op.IsTerminator() {
			u.branchDiverges(cfg.Node(inst.Block()))
		}
	}
	u.paths = nil
	return u
}

func (u *Uniformity) mark(v ir.Local, why *divergence) {
	if inst, ok := v.(*ir.Inst); u.Divergent(v) || ok && isAlwaysUniform(inst) {
		return
	}
	u.causes[v.ID()] = why
	u.work = append(u.work, v.ID())
}

// Divergent reports whether lanes may disagree on a value where it is defined.
// For an instruction without a result, it tells of the operands.
func (u *Uniformity) Divergent(v ir.Value) bool {
	l, ok := v.(ir.Local)
	return ok && int(l.ID()) < len(u.causes) && u.causes[l.ID()] != nil
}

// QueryDivergent is [Uniformity.Divergent] for a decision: it reports a
// uniform.query event with the reason.
func (u *Uniformity) QueryDivergent(v ir.Value) bool {
	if rec := u.cfg.fn.Recorder(); rec != nil {
		var subject trace.Ref
		if l, ok := v.(ir.Local); ok {
			subject = l.Ref()
		}
		rec.Say(trace.UniformQuery, subject, "%v is %v", v, u.Explain(v))
	}
	return u.Divergent(v)
}

// Explain gives the answer for a value, worded as in "divergent: depends on %id, the work-item ID".
func (u *Uniformity) Explain(v ir.Value) fmt.Stringer {
	if !u.Divergent(v) {
		return isUniform
	}
	why := u.causes[v.(ir.Local).ID()]
	if why.source == v {
		return origin{why}
	}
	return why
}

var isUniform = trace.Say("uniform: every lane has the same value")

func (d *divergence) String() string { return trace.Text(d) }

func (d *divergence) AppendTo(out []byte) []byte {
	return d.appendWhat(append(trace.Append(append(out, "divergent: depends on "...), d.source), ", "...))
}

func (d *divergence) appendWhat(out []byte) []byte {
	if out = append(out, d.what...); d.block != nil {
		out = d.block.AppendTo(append(out, ' '))
	}
	return out
}

// origin words a divergence for the value in which it starts.
type origin struct{ why *divergence }

func (o origin) String() string { return string(o.why.appendWhat([]byte("divergent: it is "))) }

// DivergentBranch reports whether lanes may leave a block by different edges.
func (u *Uniformity) DivergentBranch(b *ir.Block) bool {
	n := u.cfg.Node(b)
	return n != graph.None && u.branches[n]
}

// DivergentJoin reports whether lanes may arrive at a block by different edges.
func (u *Uniformity) DivergentJoin(b *ir.Block) bool {
	n := u.cfg.Node(b)
	return n != graph.None && u.joins[n]
}

// divergentUse reports whether lanes may disagree on an operand. Beyond a
// divergent value, that is so for a uniform one defined in a loop that the lanes
// left at different times on their way to the user.
func (u *Uniformity) divergentUse(use ir.Use) bool {
	v := use.User.Operand(use.Index)
	if u.Divergent(v) {
		return true
	}
	def, ok := v.(*ir.Inst)
	if !ok || len(u.staggered) == 0 {
		return false
	}
	from, to := u.cfg.Node(def.Block()), u.cfg.Node(use.User.Block())
	if from == graph.None || to == graph.None {
		return false
	}
	for loop := u.cfg.Cycles().Innermost(from); loop != nil && !loop.Contains(to); loop = loop.Parent {
		if u.staggered[loop] {
			return true
		}
	}
	return false
}

// branchDiverges spreads the divergence of a node's terminator along control flow.
func (u *Uniformity) branchDiverges(branch int) {
	if branch == graph.None || len(u.cfg.Succs(branch)) < 2 {
		return
	}
	u.branches[branch] = true
	if !u.cfg.Dominators().Reachable(branch) {
		return
	}
	if u.paths == nil {
		u.paths = newPathTracer(u.cfg)
	}
	joins, exits := u.paths.trace(branch)
	for _, join := range joins {
		u.lanesMeet(join, branch)
		if loop := u.paths.scrambledBy(branch, join); loop != nil {
			u.scramble(loop)
		}
	}
	for _, exit := range exits {
		loop := u.cfg.Cycles().Innermost(branch)
		for loop.Parent != nil && !loop.Parent.Contains(exit) {
			loop = loop.Parent
		}
		u.stagger(loop)
	}
}

func (u *Uniformity) lanesMeet(join, branch int) {
	if u.joins[join] {
		return
	}
	u.joins[join] = true
	for phi := range u.cfg.Block(join).Phis() {
		if !u.Divergent(phi) && !mergesOneValue(phi) {
			u.mark(phi, &divergence{phi, "a phi that merges the sides of the divergent branch in", u.cfg.Block(branch)})
		}
	}
}

func mergesOneValue(phi *ir.Inst) bool {
	var only ir.Value
	for _, v := range phi.Operands() {
		if v == phi || ir.IsUndefined(v) {
			continue
		}
		if only != nil && !ir.Same(only, v) {
			return false
		}
		only = v
	}
	return true
}

func (u *Uniformity) stagger(loop *graph.Loop) {
	if u.staggered[loop] {
		return
	}
	for i := 0; i < len(loop.Nodes); i++ {
		n := loop.Nodes[i]
		if inner := u.cfg.Cycles().Innermost(n); u.staggered[inner] {
			i += len(inner.Nodes) - 1 // What leaves both loops has been marked.
			continue
		}
		for def := range u.cfg.Block(n).Insts() {
			for _, use := range def.Uses() {
				if at := u.cfg.Node(use.User.Block()); at != graph.None && !loop.Contains(at) && !u.Divergent(use.User) {
					u.mark(use.User, &divergence{def, "which lanes keep from different iterations of the loop at", u.cfg.Block(loop.Header)})
				}
			}
		}
	}
	u.staggered[loop] = true
}

func (u *Uniformity) scramble(loop *graph.Loop) {
	if u.scrambled[loop] {
		return
	}
	u.scrambled[loop] = true
	for _, n := range loop.Nodes {
		for inst := range u.cfg.Block(n).Insts() {
			if !inst.Op.IsTerminator() && !u.Divergent(inst) {
				u.mark(inst, &divergence{inst, "computed in a loop that lanes enter at different blocks, such as", u.cfg.Block(loop.Header)})
			}
		}
	}
}
