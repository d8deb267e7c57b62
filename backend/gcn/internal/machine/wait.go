package machine

import (
	"wavestep/backend/gcn/isa"
	"wavestep/backend/mir"
)

// Wait is the Extra of an s_waitcnt that the back end has made. It may name any
// counter: the wait stage ends by giving each the instruction that the set has for it.
type Wait struct {
	Set    *isa.Set
	Counts isa.Wait
	// Soft says that it only serves the memory model, and so need not wait where nothing is under way.
	Soft bool
}

func (w Wait) String() string {
	if w.Counts == isa.NoWait() {
		return "(only keeps order)"
	}
	return w.Set.FormatWait(w.Counts)
}

// Content returns the wait as an instruction.
func (w Wait) Content() mir.Content {
	return mir.Content{Op: mir.Op(isa.SWaitcnt), Args: []mir.Operand{mir.Imm(w.Set.PackWait(w.Counts), 1)}, Extra: w}
}

// WaitOf returns what an instruction waits for, if it is one that waits on counters.
func WaitOf(inst *mir.Inst) (Wait, bool) {
	if w, ok := inst.Extra.(Wait); ok {
		return w, true
	}
	if info := Info(inst); !info.Format.IsSALU() || !info.Is(isa.SideEffects) {
		return Wait{}, false
	}
	in := Hardware(inst)
	counts, ok := in.Wait()
	return Wait{Set: in.Set, Counts: counts}, ok
}

// Drain returns the counts that wait until some queues are empty.
func Drain(set *isa.Set, queues ...isa.Queue) isa.Wait {
	counts := isa.NoWait()
	for _, q := range queues {
		counts[set.CounterOf(q)] = 0
	}
	return counts
}
