package isel

import (
	"slices"

	"wavestep/backend/gcn/internal/machine"
	"wavestep/backend/gcn/isa"
	"wavestep/backend/internal/rewrite"
	"wavestep/backend/mir"
	"wavestep/ir"
)

// phi is an IR phi under way. Its edges come in as their blocks are selected, some
// before the phi and some after.
type phi struct {
	op    mir.Op
	class mir.Class
	// args and insts have an entry for each machine phi. An i64 or a value of more than two words
	// takes one for each word, since those are used apart; any other value takes one.
	args  [][]mir.Operand
	insts []*mir.Inst
}

func (s *selector) phiOf(inst *ir.Inst) *phi {
	if p := s.phis[inst.ID()]; p != nil {
		return p
	}
	t := inst.Type()
	p := &phi{op: mir.Phi, class: machine.SGPRs(s.count(t)), args: make([][]mir.Operand, 1)}
	if hasNarrowElements(t) {
		p.class = machine.SGPRs(s.bitDwords(t))
	}
	switch {
	case t == ir.I1:
		p.class = s.f.Mask()
		if s.uniform.Divergent(inst) {
			p.op = machine.MaskPhi
		}
	case t.IsAggregate() || t.IsVector() && !s.hasPlainBits(t):
		s.refuse("a phi of %v", t)
	case t == ir.I64 || p.class.Size > 2:
		p.class.Size, p.args = 1, make([][]mir.Operand, p.class.Size)
	}
	// Where lanes meet, a uniform phi may be undefined in some of them. In SGPRs it
	// is sure to read the same from any.
	if s.inVGPRs[inst.ID()] && (s.uniform.Divergent(inst) || !s.uniform.DivergentJoin(inst.Block())) {
		p.class.Bank = mir.Vector
	}
	s.phis[inst.ID()] = p
	return p
}

func (s *selector) phi(inst *ir.Inst) []word {
	p := s.phiOf(inst)
	var ws []word
	for _, args := range p.args {
		def := s.temp(p.class)
		p.insts = append(p.insts, s.insertPhi(p.op, def, args))
		if inst.Type() == ir.I1 {
			return []word{def}
		}
		ws = append(ws, s.split(def)...)
	}
	if known := s.known.Bits(inst); inst.Type().IsInt() {
		for k := range ws {
			ws[k] = s.within(ws[k], ^uint32(known.Zero>>(32*k)))
		}
	}
	return s.fromBits(inst, ws)
}

// insertPhi adds a phi after those that the block has, and so before their splits.
func (s *selector) insertPhi(op mir.Op, def mir.Operand, args []mir.Operand) *mir.Inst {
	inst := s.insert(mir.Content{Op: op, Defs: []mir.Operand{def}, Args: slices.Clip(args)})
	switch {
	case s.lastPhi == nil || s.lastPhi.Block() != s.block:
		inst.Move(mir.AtStart(s.block))
	case op == mir.Phi && s.lastPhi.Op == machine.MaskPhi:
		inst.Move(mir.AtStart(s.block))
		return inst
	default:
		inst.Move(mir.After(s.lastPhi))
	}
	s.lastPhi = inst
	return inst
}

// edge leads from the current block to an IR block, and makes its phis' arguments ready.
func (s *selector) edge(from, to *ir.Block) {
	mir.Connect(mir.LaneGraph, s.block, s.blocks[to.ID()])
	for inst := range to.Phis() {
		p := s.phiOf(inst)
		for k, arg := range s.phiArgs(inst, p, inst.IncomingFrom(from)) {
			p.args[k] = append(p.args[k], arg)
			if p.insts != nil {
				c := p.insts[k].Content()
				c.Args = slices.Clip(p.args[k])
				p.insts[k].Set(c)
			}
		}
	}
}

func (s *selector) phiArgs(inst *ir.Inst, p *phi, v ir.Value) []mir.Operand {
	if ir.IsUndefined(v) || s.err != nil {
		return slices.Repeat([]mir.Operand{{Class: p.class}}, len(p.args))
	}
	ws := s.bitsOf(v)
	if inst.Type() == ir.I1 {
		if p.op == mir.Phi && s.uniform.DivergentJoin(inst.Block()) && !isConst(ws[0]) {
			// Lanes that come by other edges will read their bits too.
			s.setSCC(ws[0])
			return []mir.Operand{s.op(s.f.Set.Mask.Select, s.f.AllLanes(), s.f.NoLanes())}
		}
		return ws
	}
	var args []mir.Operand
	for part := range slices.Chunk(ws, int(p.class.Size)) {
		if slices.ContainsFunc(part, word.IsTemp) {
			args = append(args, s.joinIn(p.class.Bank, part...))
		} else {
			args = append(args, s.join(part...))
		}
	}
	return args
}

func (s *selector) branch(inst *ir.Inst) {
	b := inst.Block()
	for _, succ := range b.Succs() {
		s.edge(b, succ)
	}
	switch {
	case inst.NumOperands() == 1:
		s.insert(mir.Content{Op: mir.Jump})
	case s.uniform.DivergentBranch(b):
		s.insert(branchLanes(s.word(inst.Operand(0))))
	default:
		if !s.countDown(inst.Operand(0)) {
			s.setSCC(s.word(inst.Operand(0)))
		}
		s.insert(mir.Content{Op: machine.BranchSCC})
	}
}

// countDown tests whether a scalar counter is zero by the borrow of its decrement, if only a phi takes that.
func (s *selector) countDown(condition ir.Value) bool {
	test := ir.As(condition, ir.ICmp)
	if test == nil || test.Pred != ir.IntEQ || !rewrite.IsInt(test.Operand(1), 0) {
		return false
	}
	counter := ir.As(test.Operand(0), ir.Phi)
	if counter == nil || counter.Type() != ir.I32 && counter.Type() != ir.I64 || anyVector(s.words(counter)...) {
		return false
	}
	for _, incoming := range counter.Operands() {
		from, step := rewrite.WithConst(incoming, ir.Add)
		if next, _ := incoming.(*ir.Inst); from == counter && step.Int() == -1 && len(next.Uses()) == 1 && next.Block() == s.inst.Block() {
			ws := slices.Clone(s.words(counter))
			ws[0] = s.op(isa.SSubU32, ws[0], imm(1))
			if len(ws) > 1 {
				ws[1] = s.op(isa.SSubbU32, ws[1], zero)
			}
			s.values[next.ID()] = ws
			return true
		}
	}
	return false
}

func branchLanes(mask word) mir.Content {
	return mir.Content{Op: machine.BranchLanes, Args: []mir.Operand{mask}}
}

// addBlocks makes blocks that are to follow the current one. Until selection ends they stand last.
func (s *selector) addBlocks(roles ...string) []*mir.Block {
	added, source := make([]*mir.Block, len(roles)), s.block.Source
	for k, role := range roles {
		added[k] = s.f.NewBlock(source.Name().String()+"."+role, source)
		s.f.AppendBlock(added[k])
	}
	s.order = append(s.order, added...)
	return added
}

// jump ends a block with a jump, and goes on at its target.
func (s *selector) jump(from, to *mir.Block) {
	s.block = from
	s.fork(mir.Content{Op: mir.Jump}, to)
}

// fork ends the current block, and goes on at the first target.
func (s *selector) fork(branch mir.Content, targets ...*mir.Block) {
	for _, to := range targets {
		mir.Connect(mir.LaneGraph, s.block, to)
	}
	s.insert(branch)
	s.block = targets[0]
}

// forEachValue runs body once for each distinct value that the lanes have in some
// words, with just those lanes active and the value in SGPRs. It returns what body
// does, which must be in VGPRs.
func (s *selector) forEachValue(ws []word, body func(value []word) []word) []word {
	b := s.addBlocks("each", "match", "other", "served", "again", "leave", "done")
	header, match, other, served, latch, leave, exit := b[0], b[1], b[2], b[3], b[4], b[5], b[6]
	carry := func(results []word, others ...mir.Operand) {
		for k, w := range results {
			results[k] = s.pseudo(mir.Phi, w.Class, append([]mir.Operand{w}, others...)...)
		}
	}

	s.jump(s.block, header)
	value := s.scalars(ws)
	matches := s.f.AllLanes()
	for k := 0; k < len(ws); k += 2 {
		end := min(k+2, len(ws))
		matches = s.maskAnd(matches, s.compare(ir.IntEQ, value[k:end], ws[k:end]))
	}
	s.fork(branchLanes(matches), match, other)
	results := slices.Clone(body(value))
	s.jump(match, served)
	s.jump(other, served)
	carry(results, mir.Operand{Class: machine.VGPRs(1)})
	s.fork(branchLanes(matches), leave, latch)
	s.jump(latch, header)
	s.jump(leave, exit)
	carry(results)
	return results
}
