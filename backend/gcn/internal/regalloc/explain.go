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

// gain is the [trace.Note] of the event in which one result gets its registers, and gains that of several.
type (
	gain struct {
		other  mir.Temp // completes the reason, unless 0
		reason reason
	}
	gains []gain
)

func (g gain) Detail(u *mir.Unit, inst trace.ID) fmt.Stringer  { return gains{g}.Detail(u, inst) }
func (g gains) Detail(u *mir.Unit, inst trace.ID) fmt.Stringer { return &assignment{u.Inst(inst), g} }

// assignment words what each temp among an instruction's results gains.
type assignment struct {
	inst  *mir.Inst
	gains gains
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
	rest := a.gains
	for _, def := range a.inst.Defs() {
		if !def.IsTemp() {
			continue
		}
		out = isa.Reg(def.Reg).AppendRange(append(def.Temp().AppendTo(out), " gets "...), int(def.Class.Size))
		if rest[0].reason == isDemanded {
			out = trace.Join(out, ", as ", a.inst.OpName(), " demands")
		} else {
			out = trace.Join(out, ", ", reasons[rest[0].reason])
		}
		if rest[0].other != 0 {
			out = rest[0].other.AppendTo(append(out, ' '))
		}
		if rest = rest[1:]; len(rest) > 0 {
			out = append(out, "; "...)
		}
	}
	return out
}

// explain reports what each result gains by the registers it has been given.
func (a *allocator) explain(inst *mir.Inst, defs, args []mir.Operand) {
	all := make(gains, 0, 2)
	for _, def := range defs {
		if def.IsTemp() {
			all = append(all, a.gainOf(inst, def, args))
		}
	}
	if len(all) == 1 {
		trace.EmitNote(a.rec, trace.Assign, inst.Ref(), a.f.Unit, all[0])
	} else if len(all) > 1 {
		trace.EmitNote(a.rec, trace.Assign, inst.Ref(), a.f.Unit, slices.Clone(all))
	}
}

func (a *allocator) gainOf(inst *mir.Inst, def mir.Operand, args []mir.Operand) gain {
	source := slices.IndexFunc(args, func(arg mir.Operand) bool { return arg.IsTemp() && machine.Overlap(arg, def) })
	switch leader := a.leaderServed(def); {
	case def.Flags&mir.Fixed != 0:
		return gain{reason: isDemanded}
	case machine.IsMove(inst) && source >= 0:
		return gain{args[source].Temp(), isShared}
	case leader != 0:
		return gain{leader, savesCopy}
	case def.Reg == vcc:
		return gain{reason: isShort}
	case a.hints.temps[def.Temp()].survives && !a.hints.destroyed.HasAny(def.Reg, int(def.Class.Size)):
		return gain{reason: survivesCalls}
	case source >= 0:
		return gain{args[source].Temp(), wasFreed}
	case inst.Op == mir.Phi:
		return gain{reason: isJoined}
	}
	return gain{reason: isFree}
}

// leaderServed returns the nearest of a result's leaders that has its place around the result, or 0.
func (a *allocator) leaderServed(def mir.Operand) mir.Temp {
	hint, offset := a.hints.temps[def.Temp()], mir.Reg(0)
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
		parts = append(parts, fmt.Sprintf("%v goes from %s to %s", to.Temp(), regName(m.moves.Args[k]), regName(to)))
	}
	if more := len(m.moves.Defs) - shown; more > 0 {
		parts = append(parts, fmt.Sprintf("and %d more move", more))
	}
	return fmt.Sprintf("%s, to suit the operands of %s", strings.Join(parts, ", "), m.inst.OpName())
}
