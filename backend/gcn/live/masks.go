package live

import "wavestep/backend/gcn/isa"

// maskChange is what an instruction does to EXEC.
type maskChange uint8

const (
	unchanged maskChange = iota
	narrows              // it may switch lanes off, as at the start of an if
	widens               // it switches on those that an earlier change switched off
	fills                // it switches all on
	swaps                // it switches the active lanes off and the waiting ones on, as at an else
	anyChange
)

// deepest is the most changes of mask that are told apart since a lane was switched off.
const deepest = 4

// lanes has the live registers of a lane by its depth: 0 if it is active, and otherwise one more than
// the narrowings that are open since it was switched off. Scalar registers stand at depth 0.
type lanes [deepest + 1]Set

// leads reports whether a change can take a lane from one depth to another.
func (c maskChange) leads(from, to int) bool {
	deeper := to == min(from+1, deepest)
	switch c {
	case unchanged:
		return to == from
	case narrows:
		return deeper || from == 0 && to == 0
	case widens: // one restore may stand for several
		return to < from || to == from && (from == 0 || from == deepest)
	case fills:
		return to == 0
	case swaps:
		return from <= 1 && to == 1-from || from > 1 && to <= from
	}
	return to <= from || deeper
}

// cross takes the state over a change of mask: forwards for a step of 1, and backwards for -1.
func (l *lanes) cross(change maskChange, step int) {
	if change == unchanged {
		return
	}
	old := *l
	*l = lanes{old[0].And(scalars)}
	for from := range l {
		for to := range l {
			if step > 0 && change.leads(from, to) || step < 0 && change.leads(to, from) {
				l[to] = l[to].Or(old[from].And(vectors))
			}
		}
	}
}

// along returns the part of a state that takes an edge. At a branch on EXEC, a lane goes the way that its own bit would lead.
func (f *Function) along(from, to int, l lanes) lanes {
	last, succs := f.Code[f.Blocks[from].End-1].Op, f.Graph.Succs(from)
	switch {
	case len(succs) != 2 || last != isa.SCbranchExecz && last != isa.SCbranchExecnz:
	case (to == succs[1]) == (last == isa.SCbranchExecz):
		l[0] = l[0].And(scalars)
	default:
		l = lanes{l[0]}
	}
	return l
}

func (l *lanes) add(other lanes) {
	for depth := range l {
		l[depth] = l[depth].Or(other[depth])
	}
}

func isExec(o *isa.Operand) bool { return o.Kind == isa.Register && o.Reg == isa.Exec }

func isAllOnes(o *isa.Operand) bool { return o.Kind == isa.Constant && int32(o.Value) == -1 }

func writesExec(in *isa.Inst) bool {
	exec := isa.R(isa.Exec, 2)
	return in.Info().Writes&isa.WithExec != 0 || in.Dst[0].Overlaps(&exec) || in.Dst[1].Overlaps(&exec)
}

// savesExec reports whether an instruction copies EXEC to its destination.
func savesExec(in *isa.Inst) bool {
	switch m := &in.Set.Mask; in.Op {
	case m.AndSaveExec, m.OrSaveExec, m.XorSaveExec:
		return true
	default:
		return in.Op == m.Mov && isExec(&in.Src[0])
	}
}

// findMaskChanges sorts the writes to EXEC by the idioms that compilers use. Any other may do anything.
func (f *Function) findMaskChanges() {
	const none = -1
	var writers [isa.NumScalars]int // one more than the last instruction before this one that writes each
	previous := none                // the last change of mask
	for i := range f.Code {
		in, e := &f.Code[i].Inst, &f.effects[i]
		mask, writer := &in.Src[0], none
		if isExec(mask) {
			mask = &in.Src[1]
		}
		if mask.IsScalarReg() && mask.Reg < isa.NumScalars {
			writer = writers[mask.Reg] - 1
		}
		for r := range e.writes.And(scalars).All() {
			writers[r] = i + 1
		}
		if !writesExec(in) {
			continue
		}
		made := &isa.Inst{Set: in.Set}
		if writer != none {
			made = &f.Code[writer].Inst
		}
		e.change = changeOf(in, made)
		nearby := writer != none && f.blockOf[writer] == f.blockOf[i] && writer >= i-longestExcursion
		switch m := &in.Set.Mask; {
		case nearby && in.Op == m.Mov && e.change == widens:
			f.markExcursion(writer, i, previous == writer && made.Op == m.OrSaveExec && isAllOnes(&made.Src[0]))
		case nearby && in.Op == m.Xor && isExec(&in.Src[0]) && previous == writer && made.Op == m.AndSaveExec:
			e.change = swaps // the end of a loop over the values of a divergent operand
		case nearby && in.Op == m.Xor && isExec(&in.Src[0]) && previous == writer && made.Op == m.OrSaveExec:
			// An else in two steps. Between them, the lanes of both sides run.
			e.change, f.effects[writer].change = swaps, unchanged
			for k := writer + 1; k <= i; k++ {
				f.effects[k].readDepth, f.effects[k].runDepth = max(f.effects[k].readDepth, 1), 1
			}
		}
		previous = i
	}
}

// changeOf classifies a write to EXEC, given the instruction that made its operand.
func changeOf(in, made *isa.Inst) maskChange {
	m := &in.Set.Mask
	whole := isExec(&in.Dst[0]) && in.Dst[0].Size == m.Dwords
	updates := whole && (isExec(&in.Src[0]) || isExec(&in.Src[1]))
	switch {
	case in.Op == m.AndSaveExec, in.Info().Format == isa.VOPC, updates && in.Op == m.And, whole && in.Op == m.AndN2 && isExec(&in.Src[0]):
		return narrows
	case in.Op == isa.SAndn2SaveexecB32 || in.Op == isa.SAndn2SaveexecB64:
		return swaps
	case isAllOnes(&in.Src[0]) && (in.Op == m.OrSaveExec || whole && in.Op == m.Mov):
		return fills
	case in.Op == m.OrSaveExec, updates && in.Op == m.Or, whole && in.Op == m.Mov && made.Op != isa.Invalid && savesExec(made):
		return widens
	}
	return anyChange
}

// longestExcursion bounds the search for the start of one, in instructions.
const longestExcursion = 256

// markExcursion handles code that saves EXEC, changes it, and puts it back within one block. Any lane may
// take part in between, and none is sure to, unless that code runs on the whole wave.
func (f *Function) markExcursion(save, restore int, wholeWave bool) {
	for k := save; k <= restore; k++ {
		e := &f.effects[k]
		e.change, e.readDepth, e.runDepth = unchanged, deepest, deepest
		if !wholeWave {
			e.kills = e.kills.Without(vectors)
		}
	}
}

// upTo joins the states of the lanes up to a depth.
func (l *lanes) upTo(depth uint8) Set {
	s := l[0]
	for _, deeper := range l[1 : depth+1] {
		s = s.Or(deeper)
	}
	return s
}
