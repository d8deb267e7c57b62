package regalloc

import (
	"fmt"
	"slices"
	"strings"

	"wavestep/backend/gcn/internal/machine"
	"wavestep/backend/gcn/isa"
	"wavestep/backend/mir"
	"wavestep/ir/trace"
)

func regName(o mir.Operand) string { return isa.Reg(o.Reg).Range(int(o.Class.Size)) }

// assignment is the detail of the event in which results get their registers: one of them, and the next.
type assignment struct {
	inst   *mir.Inst
	next   *assignment
	result mir.Temp
	other  mir.Temp // completes the reason, unless 0
	reg    mir.Reg
	size   uint8
	reason reason
}

// reason is what a result gains by its registers.
type reason uint8

const (
	isFree reason = iota
	isDemanded
	isShared
	savesCopy
	isShort
	survivesCalls
	wasFreed
	isJoined
)

var reasons = [...]string{
	isFree:        "which is free",
	isShared:      "which it shares with",
	savesCopy:     "to save a copy into",
	isShort:       "for the short encoding",
	survivesCalls: "which no call or inline assembly clobbers",
	wasFreed:      "freed by",
	isJoined:      "which each edge must fill",
}

func (a *assignment) String() string { return trace.Text(a) }

func (a *assignment) AppendTo(out []byte) []byte {
	for ; a != nil; a = a.next {
		out = isa.Reg(a.reg).AppendRange(append(a.result.AppendTo(out), " gets "...), int(a.size))
		if a.reason == isDemanded {
			out = trace.Join(out, ", as ", a.inst.OpName(), " demands")
		} else {
			out = trace.Join(out, ", ", reasons[a.reason])
		}
		if a.other != 0 {
			out = a.other.AppendTo(append(out, ' '))
		}
		if a.next != nil {
			out = append(out, "; "...)
		}
	}
	return out
}

// explain says what each result gains by the registers it has been given.
func (a *allocator) explain(inst *mir.Inst, content mir.Content) (first *assignment) {
	for _, def := range slices.Backward(content.Defs) {
		if !def.IsTemp() {
			continue
		}
		c := &assignment{inst: inst, next: first, result: def.Temp, reg: def.Reg, size: def.Class.Size}
		source := slices.IndexFunc(content.Args, func(arg mir.Operand) bool { return arg.IsTemp() && machine.Overlap(arg, def) })
		switch leader := a.leaderServed(def); {
		case def.Flags&mir.Fixed != 0:
			c.reason = isDemanded
		case machine.IsMove(inst) && source >= 0:
			c.reason, c.other = isShared, content.Args[source].Temp
		case leader != 0:
			c.reason, c.other = savesCopy, leader
		case def.Reg == vcc:
			c.reason = isShort
		case a.hints.temps[def.Temp].survives && !a.hints.destroyed.HasAny(def.Reg, int(def.Class.Size)):
			c.reason = survivesCalls
		case source >= 0:
			c.reason, c.other = wasFreed, content.Args[source].Temp
		case inst.Op == mir.Phi:
			c.reason = isJoined
		}
		first = c
	}
	return first
}

// leaderServed returns the nearest of a result's leaders that has its place around the result, or 0.
func (a *allocator) leaderServed(def mir.Operand) mir.Temp {
	hint, offset := a.hints.temps[def.Temp], mir.Reg(0)
	for i := 0; i < maxChain && hint.leader != 0; i++ {
		leader := hint.leader
		hint, offset = a.hints.temps[leader], offset+hint.offset
		if hint.hasReg && hint.reg+offset == def.Reg {
			return leader
		}
	}
	return 0
}

// movement is the detail of the event in which live values change their registers.
type movement struct {
	moves mir.Content
	inst  *mir.Inst
}

func (m movement) String() string {
	const shown = 4
	var parts []string
	for k, to := range m.moves.Defs[:min(shown, len(m.moves.Defs))] {
		parts = append(parts, fmt.Sprintf("%v goes from %s to %s", to.Temp, regName(m.moves.Args[k]), regName(to)))
	}
	if more := len(m.moves.Defs) - shown; more > 0 {
		parts = append(parts, fmt.Sprintf("and %d more move", more))
	}
	return fmt.Sprintf("%s, to suit the operands of %s", strings.Join(parts, ", "), m.inst.OpName())
}
