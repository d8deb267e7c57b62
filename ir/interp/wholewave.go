package interp

import (
	"slices"

	"wavestep/ir"
)

// Whole-wave code runs from set.inactive to strict.wwm, with every lane on. Each strict.wwm
// computes its operand anew on a wave of full width, from the instructions of its block that
// lead back to a set.inactive. Those also run in their place, so nothing else may see their results.

// maxWholeWave bounds the instructions that one strict.wwm computes.
const maxWholeWave = 256

func endsWholeWave(inst *ir.Inst) bool {
	return inst.Intrinsic() == ir.GCNStrictWwm || inst.Intrinsic() == ir.UnknownIntrinsic && inst.Callee().IntrinsicName() == "llvm.amdgcn.wwm"
}

// runsOnAnyLane reports whether an instruction only computes, and cannot fail.
func runsOnAnyLane(inst *ir.Inst) bool {
	switch op := inst.Op; {
	case op == ir.Call:
		in := inst.Intrinsic()
		_, readsDispatch := dispatchIntrinsics[in]
		if in == ir.UnknownIntrinsic {
			return endsWholeWave(inst) || slices.Contains(laneMoves, inst.Callee().IntrinsicName())
		}
		return in != ir.NotIntrinsic && !readsDispatch && !inst.HasSideEffects()
	case op.IsBinary():
		return op < ir.UDiv || op > ir.SRem
	default:
		return op.IsCast() || slices.Contains([]ir.Opcode{ir.FNeg, ir.ICmp, ir.FCmp, ir.Select, ir.Freeze,
			ir.ExtractElement, ir.InsertElement, ir.ShuffleVector, ir.ExtractValue, ir.InsertValue}, op)
	}
}

var laneMoves = []string{"llvm.amdgcn.permlane16", "llvm.amdgcn.permlanex16", "llvm.amdgcn.permlane16.var", "llvm.amdgcn.permlanex16.var",
	"llvm.amdgcn.permlane64", "llvm.amdgcn.permlane16.swap", "llvm.amdgcn.permlane32.swap", "llvm.amdgcn.mov.dpp8"}

// setInactive decodes the intrinsic in its place, and notes the whole-wave code that follows from it.
func (d *decoder) setInactive() value {
	contained := true
	d.wholeWaveCode[d.inst] = true
	for work := []*ir.Inst{d.inst}; len(work) > 0; work = work[1:] {
		for _, use := range work[0].Uses() {
			switch user := use.User; {
			case user.Block() != d.inst.Block() || !runsOnAnyLane(user) || user.Intrinsic() == ir.GCNSetInactive:
				contained = false
			case !endsWholeWave(user) && !d.wholeWaveCode[user]:
				d.wholeWaveCode[user], work = true, append(work, user)
			}
		}
	}
	if !contained {
		d.emit(func(w *wave) {
			if w.exec != ones(w.run.cpu.waveSize) {
				panic(unsupported("whole-wave code that has a branch or an effect before its strict.wwm, while some lanes are off"))
			}
		})
	}
	return d.arg(0)
}

// wholeWaveSlice lists what v needs, operands first: instructions to run on all lanes, and their inputs.
func (d *decoder) wholeWaveSlice(v ir.Value) (code []*ir.Inst, inputs []ir.Local) {
	seen := map[ir.Value]bool{}
	var visit func(v ir.Value)
	visit = func(v ir.Value) {
		local, isLocal := v.(ir.Local)
		if !isLocal || seen[v] {
			return
		}
		seen[v] = true
		if len(seen) > maxWholeWave {
			panic(unsupported("whole-wave code of more than %d instructions", maxWholeWave))
		}
		inst, isInst := v.(*ir.Inst)
		countsLanes := isInst && (inst.Intrinsic() == ir.GCNMbcntLo || inst.Intrinsic() == ir.GCNMbcntHi)
		if !isInst || !countsLanes && (!d.wholeWaveCode[inst] || inst.Block() != d.inst.Block()) {
			inputs = append(inputs, local)
			return
		}
		for _, operand := range inst.Operands() {
			visit(operand)
		}
		code = append(code, inst)
	}
	visit(v)
	return code, inputs
}

// wholeWave decodes strict.wwm.
func (d *decoder) wholeWave() value {
	operand := d.inst.Arg(0)
	if inst, ok := operand.(*ir.Inst); !ok || !d.wholeWaveCode[inst] {
		return d.arg(0)
	}
	code, inputs := d.wholeWaveSlice(operand)
	inner := *d
	inner.fn = &function{global: d.fn.global}
	inner.startBlock()
	outer := map[ir.Local]value{}
	rebind := func(v ir.Local, to value) { outer[v], d.values[v.ID()] = d.values[v.ID()], to }
	defer func() {
		for v, columns := range outer {
			d.values[v.ID()] = columns
		}
	}()

	type input struct {
		transfer
		source ir.Value
		width  int
	}
	var copies []input
	for _, v := range inputs {
		from, to := d.value(v), inner.fresh(v.Type())
		for i, width := range d.widthsOf(v.Type()) {
			copies = append(copies, input{transfer{to[i], from[i]}, v, width})
		}
		rebind(v, to)
	}
	wasActive := inner.column()
	for _, inst := range code {
		inner.inst = inst
		d.block.steps += d.stepsOf(inst)
		if inst.Intrinsic() != ir.GCNSetInactive {
			rebind(inst, inner.translate(inst))
			continue
		}
		var merged value
		for i, width := range d.widthsOf(inst.Type()) {
			merged = append(merged, inner.pick(wasActive, inner.arg(0)[i], inner.arg(1)[i], width))
		}
		rebind(inst, merged)
	}

	computed, result, fn := d.value(operand), d.fresh(operand.Type()), inner.fn
	d.emit(func(w *wave) {
		whole := &wave{run: w.run, group: w.group, first: w.first, width: w.run.cpu.waveSize, overflow: w.overflow}
		whole.activate(ones(whole.width))
		whole.enter(fn, nil, nil)
		for lane := range whole.width {
			whole.at(wasActive)[lane] = cell{bits: w.exec >> lane & 1}
			for _, c := range copies {
				whole.at(c.to)[lane] = w.inLane(c.source, c.from, lane, c.width)
			}
		}
		for _, op := range fn.blocks[0].ops {
			op.run(whole)
		}
		for i, to := range result {
			w.move(w.at(to), whole.at(computed[i]))
		}
		whole.leave()
	})
	return result
}

// inLane returns what any lane has in a column of v. Where that is not sure, it is
// unspecified, with the bits that a uniform value would have.
func (w *wave) inLane(v ir.Value, c column, lane, width int) cell {
	if c < 0 || w.hasComputed(v, lane) {
		return w.at(c)[lane]
	}
	return tainted(loose, w.at(c)[w.active[0]].bits, width)
}
