package combine

// Hoisting goes from inner loops outward, so a value leaves as many as it can. What it
// moves holds its registers throughout the loop, so each loop has only so many to give.

import (
	"slices"

	"wavestep/analysis"
	"wavestep/backend/gcn/internal/effect"
	"wavestep/backend/gcn/internal/machine"
	"wavestep/backend/gcn/internal/regfile"
	"wavestep/backend/gcn/isa"
	"wavestep/backend/mir"
	"wavestep/ir/graph"
)

const (
	// hoistedVGPRs is how far hoisting may raise a function's VGPRs, even if that costs no wave.
	hoistedVGPRs = 8
	// maskSGPRs are left for the execution masks, which come later.
	maskSGPRs = 24
	// fewUsers bounds the users that are looked at to tell that a value dies before a loop.
	fewUsers = 8
)

// hoisting is the state of one function's loops.
type hoisting struct {
	*combiner
	regions *regions
	// peaks has the most registers that are live in each loop, and limit the most that may be.
	// Both are measured when they are first needed.
	peaks map[*graph.Loop]analysis.Registers
	limit analysis.Registers

	loop      *graph.Loop
	preheader *mir.Block
	copies    map[[2]mir.Operand]*mir.Inst // those moved to the preheader, by the class of the result and the argument
}

// hoist moves what is the same in each iteration of a loop before the loop.
func (c *combiner) hoist(r *regions) {
	if len(r.loops.Loops) == 0 || c.setsMode(isa.SSetregB32) {
		return
	}
	own := map[*graph.Loop][]int{}
	for _, node := range r.dom.Preorder() {
		own[r.loops.Innermost(node)] = append(own[r.loops.Innermost(node)], node)
	}
	h := &hoisting{combiner: c, regions: r}
	calls := map[*graph.Loop]bool{}
	for _, loop := range slices.Backward(r.loops.Loops) {
		// What lives across a call takes a saved register, or is spilled.
		calls[loop] = calls[loop] || slices.ContainsFunc(own[loop], func(node int) bool { return hasCall(r.Block(node)) })
		calls[loop.Parent] = calls[loop.Parent] || calls[loop]
		h.loop, h.preheader, h.copies = loop, r.Block(r.dom.Parent(loop.Header)), map[[2]mir.Operand]*mir.Inst{}
		if calls[loop] || h.preheader.Last().Op != mir.Jump {
			continue
		}
		for _, node := range own[loop] {
			h.hoistFrom(r.Block(node))
		}
		if h.peaks != nil {
			h.peaks[loop.Parent] = h.peaks[loop.Parent].Max(h.peaks[loop])
		}
	}
}

func hasCall(b *mir.Block) bool {
	for inst := range b.Insts() {
		if inst.Op == machine.Call || inst.Op == machine.InlineAsm {
			return true
		}
	}
	return false
}

func (h *hoisting) hoistFrom(b *mir.Block) {
	otherMode := false // a division turns denormals on for its own steps
	for next := b.First(); next != nil; {
		inst := next
		next = inst.Next()
		otherMode = otherMode || effect.SetsMode(inst)
		if otherMode && machine.Info(inst).Format.IsVALU() || machine.ReadsSCC(inst) || !h.isInvariant(inst, nil) {
			continue
		}
		// What reads SCC stays with what wrote it.
		group := []*mir.Inst{inst}
		for later := next; later != nil && effect.WritesSCC(inst); later = later.Next() {
			if machine.ReadsSCC(later) {
				group = append(group, later)
			} else if effect.WritesSCC(later) {
				break
			}
		}
		if slices.ContainsFunc(group[1:], func(reader *mir.Inst) bool { return !h.isInvariant(reader, group) }) {
			continue
		}
		for slices.Contains(group, next) {
			next = next.Next()
		}
		h.move(group)
	}
}

func (h *hoisting) isInside(inst *mir.Inst) bool {
	return h.loop.Contains(h.regions.Node(inst.Block()))
}

// isInvariant reports whether an instruction could stand before the loop, if some others did.
func (h *hoisting) isInvariant(inst *mir.Inst, others []*mir.Inst) bool {
	for _, arg := range inst.Args() {
		if def := h.Def(arg); def != nil && h.isInside(def) && !slices.Contains(others, def) {
			return false
		}
	}
	format := machine.Info(inst).Format
	switch {
	case inst.IsPhi() || effect.Has(inst) || effect.SeesLanes(inst):
		return false
	case machine.IsMove(inst):
		return inst.Op == mir.Split || h.hasUser(inst.Defs()[0], readsInPlace)
	case format.IsVALU():
		// A mask made earlier has bits for lanes that have left since, which only the vector unit ignores.
		return !slices.ContainsFunc(inst.Defs(), func(def mir.Operand) bool { return def.Class.Bank == mir.Scalar && h.hasUser(def, readsAllLanes) })
	}
	return format.IsSALU() || inst.Op == machine.SymbolAddress
}

// hasUser reports whether any argument that reads a temp passes a test.
func (c *combiner) hasUser(temp mir.Operand, test func(user *mir.Inst, arg int) bool) bool {
	for _, user := range c.Users(temp.Temp()) {
		for k, arg := range user.Args() {
			if user.Block() != nil && arg.IsTemp() && arg.Temp() == temp.Temp() && test(user, k) {
				return true
			}
		}
	}
	return false
}

// readsInPlace reports whether an argument needs no copy if its value lives on.
func readsInPlace(user *mir.Inst, arg int) bool {
	return !user.Op.IsPseudo() && machine.TiedTo(user, arg) < 0 && user.Args()[arg].Flags&mir.Fixed == 0
}

func readsAllLanes(user *mir.Inst, arg int) bool {
	info := machine.Info(user)
	return !info.Format.IsVALU() || arg >= len(info.Src) || info.Src[arg].Type != isa.LaneMask
}

// move takes invariant instructions to the preheader, if the loop has registers for them.
func (h *hoisting) move(group []*mir.Inst) {
	inst, header := group[0], h.regions.Block(h.loop.Header)
	var key [2]mir.Operand
	if inst.Op == mir.Copy && len(inst.Defs()) == 1 {
		key = [...]mir.Operand{{Class: inst.Defs()[0].Class}, inst.Args()[0]}
	}
	if earlier := h.copies[key]; earlier != nil {
		h.f.Rewrite("same-value", inst, func() {
			h.Replace(inst.Defs()[0], earlier.Defs()[0])
			h.Erase(inst)
		}, "%v repeats %v", inst, earlier)
		return
	}
	h.measure()
	before := h.peaks[h.loop]
	after := h.withResults(before, group)
	for _, bank := range [...]mir.Bank{mir.Scalar, mir.Vector} {
		if after.Of(bank) > max(before.Of(bank), h.limit.Of(bank)) {
			h.f.Decline("hoist", inst.Ref(), "%v stays in the loop at %v, which would need %d %ss; hoisting may use %d", inst, header, after.Of(bank), bank.Noun(), h.limit.Of(bank))
			return
		}
	}
	if after.VGPRs > before.VGPRs && !h.alwaysRuns(inst.Block()) {
		h.f.Decline("hoist", inst.Ref(), "%v stays in the loop at %v: it would hold a VGPR, and not every iteration needs it", inst, header)
		return
	}
	h.f.Rewrite("hoist", inst, func() {
		for _, member := range group {
			member.Move(mir.Before(h.preheader.Last()))
		}
		h.peaks[h.loop] = after
		if key != [2]mir.Operand{} {
			h.copies[key] = inst
		}
	}, "%v is the same in each iteration of the loop at %v, and moves to %v", inst, header, h.preheader)
}

// alwaysRuns reports whether a block is on every way round the loop.
func (h *hoisting) alwaysRuns(b *mir.Block) bool {
	r := h.regions
	return !slices.ContainsFunc(r.Preds(h.loop.Header), func(pred int) bool { return h.loop.Contains(pred) && !r.dom.Dominates(r.Node(b), pred) })
}

// withResults returns the loop's peak with the results of some instructions, and without the arguments that only they need there.
func (h *hoisting) withResults(peak analysis.Registers, group []*mir.Inst) analysis.Registers {
	var seen []mir.Temp
	for _, inst := range group {
		for _, def := range inst.Defs() {
			if h.IsUsed(def) {
				peak = peak.With(def.Class.Bank, int(def.Class.Size))
			}
		}
		for _, arg := range inst.Args() {
			if arg.IsTemp() && !slices.Contains(seen, arg.Temp()) && h.diesWith(arg, group) {
				peak = peak.With(arg.Class.Bank, -int(arg.Class.Size))
				seen = append(seen, arg.Temp())
			}
		}
	}
	return peak
}

// diesWith reports whether a temp is sure to be dead in the loop once some instructions have left it.
func (h *hoisting) diesWith(temp mir.Operand, group []*mir.Inst) bool {
	r, def := h.regions, h.Def(temp)
	isMadeEachTime := h.loop.Parent == nil || h.loop.Parent.Contains(r.Node(def.Block()))
	return isMadeEachTime && len(h.Users(temp.Temp())) <= fewUsers && !h.hasUser(temp, func(user *mir.Inst, _ int) bool {
		return !slices.Contains(group, user) && (user.IsPhi() || !r.dom.Dominates(r.Node(user.Block()), r.Node(h.preheader)))
	})
}

// measure finds the peak of each loop, and a limit that costs the function no wave.
func (h *hoisting) measure() {
	if h.peaks != nil {
		return
	}
	pressure, loops := regfile.Pressure(h.f), h.regions.loops
	h.peaks = map[*graph.Loop]analysis.Registers{}
	for node, b := range h.f.Blocks() {
		if loop := loops.Innermost(node); loop != nil {
			peak := h.peaks[loop]
			for inst := range b.Insts() {
				peak = peak.Max(pressure.At(inst))
			}
			h.peaks[loop] = peak
		}
	}
	for _, loop := range slices.Backward(loops.Loops) {
		h.peaks[loop.Parent] = h.peaks[loop.Parent].Max(h.peaks[loop])
	}
	peak := pressure.Peak()
	budget := regfile.NewBudget(h.f, false, peak)
	h.limit = analysis.Registers{SGPRs: budget.SGPRs - maskSGPRs, VGPRs: min(budget.VGPRs, peak.VGPRs+hoistedVGPRs)}
	for waves := h.f.CPU.MaxWaves; waves > 0; waves-- {
		if vgprs, _ := h.f.CPU.Budget(waves); vgprs >= peak.VGPRs {
			h.limit.VGPRs = min(h.limit.VGPRs, vgprs)
			break
		}
	}
}
