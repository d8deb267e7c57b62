// Package verify checks machine IR between the stages of the GCN back end.
package verify

import (
	"errors"
	"fmt"
	"slices"

	"wavestep/backend/gcn/internal/machine"
	"wavestep/backend/gcn/isa"
	"wavestep/backend/mir"
	"wavestep/ir/graph"
)

// SSA checks a function that has its wave graph and is still to be spilled: each temp
// has one definition, which dominates its uses along its bank's graph; phis match
// their edges; no edge is critical; and each instruction has the shape of its
// opcode, with facts about memory if that accesses any.
func SSA(f *machine.Function) error {
	graphs := [...]*mir.Graph{f.Graph(mir.WaveGraph), f.Graph(mir.LaneGraph)}
	trees := [...]*graph.Tree{graph.Dominators(graphs[mir.WaveGraph]), graph.Dominators(graphs[mir.LaneGraph])}
	defined := make([]*mir.Block, f.NumTemps())
	available := func(arg mir.Operand, at *mir.Block) error {
		if !arg.IsTemp() {
			return nil
		}
		kind := mir.GraphOf(arg.Class.Bank)
		if def := defined[arg.Temp()]; def == nil || !trees[kind].Dominates(graphs[kind].Node(def), graphs[kind].Node(at)) {
			return fmt.Errorf("no definition of %v dominates its use", arg.Temp())
		}
		if class := f.Operand(arg.Temp()).Class; class != arg.Class {
			return fmt.Errorf("%v is of class %v", arg.Temp(), class)
		}
		return nil
	}
	for inst := range f.Insts() {
		b, errs := inst.Block(), []error{checkShape(inst)}
		for _, arg := range inst.Args() {
			if inst.Op != mir.Phi {
				errs = append(errs, available(arg, b))
			}
		}
		for _, def := range inst.Defs() {
			if def.IsTemp() && defined[def.Temp()] != nil {
				errs = append(errs, fmt.Errorf("%v is defined twice", def.Temp()))
			}
			defined[def.Temp()] = b
		}
		if err := errors.Join(errs...); err != nil {
			return invalid(inst, err)
		}
	}
	for _, b := range f.Blocks() {
		for _, bank := range machine.Banks {
			preds := b.Edges(mir.GraphOf(bank)).Preds
			for k, pred := range preds {
				if len(preds) > 1 && len(pred.Edges(mir.GraphOf(bank)).Succs) > 1 {
					return invalid(pred.Last(), fmt.Errorf("the edge to %v is critical", b))
				}
				for _, phi := range b.Phis(bank) {
					if err := available(phi.Args()[k], pred); err != nil {
						return invalid(phi, err)
					}
				}
			}
		}
	}
	return nil
}

func invalid(inst *mir.Inst, err error) error {
	return fmt.Errorf("invalid machine IR in %v, at %v: %w", inst.Block(), inst, err)
}

func dwords(operands []mir.Operand) (n int) {
	for _, o := range operands {
		n += int(o.Class.Size)
	}
	return n
}

var memoryKinds = map[isa.AccessKind]mir.MemoryKind{isa.Load: mir.Load, isa.Store: mir.Store, isa.Atomic: mir.Update}

func checkShape(inst *mir.Inst) error {
	isVector := func(o mir.Operand) bool { return o.IsTemp() && o.Class.Bank != mir.Scalar }
	switch b := inst.Block(); {
	case b.WaveOnly() && (slices.ContainsFunc(inst.Defs(), isVector) || slices.ContainsFunc(inst.Args(), isVector)):
		return errors.New("a block off the lane graph holds vector code")
	case inst.Op == mir.Phi && inst.Prev() != nil && inst.Prev().Op != mir.Phi:
		return errors.New("a phi follows another instruction")
	case inst.Op == mir.Phi && len(inst.Args()) != len(b.Edges(mir.GraphOf(inst.Defs()[0].Class.Bank)).Preds):
		return errors.New("the phi lacks an argument for each predecessor")
	case (inst.Op == mir.Compose || inst.Op == mir.Split) && dwords(inst.Defs()) != dwords(inst.Args()):
		return errors.New("the parts do not add up to the whole")
	case inst.Op.IsPseudo():
		return nil
	}
	info := machine.Info(inst)
	if len(inst.Args()) < len(info.Src) || len(inst.Defs()) < len(info.Dst) && !info.Is(isa.ReturnsWithGLC) {
		return fmt.Errorf("%s takes %d results and %d arguments", info.Name, len(info.Dst), len(info.Src))
	}
	if kind := inst.Memory.Kind; kind != memoryKinds[info.Access.Kind] && (kind != mir.Fence || info.Access.Kind != isa.NoAccess) {
		return errors.New("its facts about memory do not suit its opcode")
	}
	return nil
}

// checkConstraints checks the registers of one instruction against each other and against the budget.
func checkConstraints(f *machine.Function, inst *mir.Inst) error {
	for _, o := range inst.Operands() {
		if o.IsTemp() && (o.Flags&mir.Assigned == 0 || machine.BankOf(o.Reg) != o.Class.Bank || machine.BankOf(o.Reg+mir.Reg(o.Class.Size)-1) != o.Class.Bank) {
			return fmt.Errorf("%v has no register of its bank", o.Temp())
		}
		if align := f.Set.Alignment(isa.Reg(o.Reg), int(o.Class.Size)); o.IsTemp() && o.Flags&mir.Fixed == 0 && int(o.Reg)%align != 0 {
			return fmt.Errorf("%v does not start at a multiple of %d", o.Temp(), align)
		}
	}
	for k, def := range inst.Defs() {
		if !def.IsTemp() || machine.IsMove(inst) || inst.Op == mir.Phi {
			continue
		}
		tied := false
		for i, arg := range inst.Args() {
			if machine.TiedTo(inst, i) == k {
				tied = true
				if arg.IsTemp() && arg.Reg != def.Reg {
					return fmt.Errorf("%v and %v must share a register", def.Temp(), arg.Temp())
				}
			} else if machine.WritesEarly(inst, k) && machine.Overlap(def, arg) {
				return fmt.Errorf("%v is written before %v is read", def.Temp(), arg.Temp())
			}
		}
		if slices.ContainsFunc(inst.Defs()[:k], func(other mir.Operand) bool { return machine.Overlap(def, other) }) {
			return fmt.Errorf("%v overlaps another result", def.Temp())
		}
		usable := f.Resources.Usable[def.Class.Bank]
		if def.Flags&mir.Fixed == 0 && !tied && isa.Reg(def.Reg) != isa.VCC && !usable.HasAll(def.Reg, int(def.Class.Size)) {
			return fmt.Errorf("%v lies outside the budget", def.Temp())
		}
	}
	return nil
}
