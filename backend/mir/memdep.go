package mir

import (
	"fmt"

	"wavestep/analysis"
	"wavestep/ir"
	"wavestep/ir/trace"
)

// Look is an instruction that a dependence query came to.
type Look struct {
	Inst *Inst
	// Stops says that the asker must keep its order with it.
	Stops bool
	Why   string
}

func (l Look) String() string {
	verdict := "passes"
	if l.Stops {
		verdict = "stops at"
	}
	return fmt.Sprintf("%s %v; %s", verdict, l.Inst, l.Why)
}

// LookAt relates an access to another instruction of its block that has facts about memory.
func (i *Inst) LookAt(other *Inst) Look {
	m, o := i.Memory, other.Memory
	switch why := m.WhyApart(o); {
	case o.Kind == Fence:
		return Look{other, true, "it is part of a fence"}
	case !m.IsPlain() || !o.IsPlain():
		return Look{other, true, "one of them is volatile or atomic, or loads into LDS"}
	case m.Kind == Load && o.Kind == Load:
		return Look{other, false, "both only read"}
	case why != "":
		return Look{other, false, why}
	}
	return Look{other, true, "they may touch the same bytes"}
}

// QueryMove returns what keeps an access from moving, down or up, to another instruction of its block, or nil.
// orders selects the instructions without facts about memory that do. It reports a memdep.query
// event, with an alias.query child for each instruction that it looks at.
func (f *Function) QueryMove(access, goal *Inst, down bool, orders func(*Inst) bool) (obstacle *Inst) {
	scope := f.rec.Begin(trace.MemDepQuery, access.Ref(), nil)
	defer scope.End()
	step := (*Inst).Prev
	if down {
		step = (*Inst).Next
	}
	for other := step(access); other != goal && obstacle == nil; other = step(other) {
		look := Look{other, true, "it has an effect that accesses keep their order with"}
		if other.Memory.Kind != NoMemory {
			look = access.LookAt(other)
		} else if !orders(other) {
			continue
		}
		if f.rec != nil {
			f.rec.Emit(trace.AliasQuery, other.Ref(), look)
		}
		if look.Stops {
			obstacle = other
		}
	}
	switch {
	case f.rec == nil:
	case obstacle != nil:
		scope.Describe(trace.Say("a move of %v to %v: %v, %v", access, goal, analysis.Clobber, obstacle))
	default:
		scope.Describe(trace.Say("a move of %v to %v: %v, nothing between them interferes", access, goal, analysis.Def))
	}
	return obstacle
}

// maxLooks is how many accesses [Inst.Explain] looks at.
const maxLooks = 100

// Explain walks back from an access, within its block, to the first instruction that it must follow.
// It returns the answer in words, and what it looked at.
func (i *Inst) Explain() (answer string, looks []Look) {
	say := func(answer analysis.Dependence, finding any) string {
		return fmt.Sprintf("before %v: %v, %v", i, answer, finding)
	}
	if i.Memory.Invariant {
		return say(analysis.NonFuncLocal, "nothing writes what it reads while the kernel runs"), nil
	}
	for other := i.prev; other != nil; other = other.prev {
		look := Look{other, true, "it serves a call, a barrier or an ordered access"}
		if other.Memory.Kind != NoMemory {
			look = i.LookAt(other)
		} else if other.source == 0 || other.source == i.source || other.Source().Effects().Other == ir.NoAccess {
			continue
		}
		if len(looks) == maxLooks {
			return say(analysis.Unknown, fmt.Sprintf("the walk stops after %d accesses", maxLooks)), looks
		}
		looks = append(looks, look)
		if look.Stops {
			return say(analysis.Clobber, other), looks
		}
	}
	return say(analysis.NonLocal, "nothing in the block interferes"), looks
}
