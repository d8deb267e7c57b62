package interp

import (
	"wavestep/ir"
	"wavestep/ir/launch"
)

// intrinsic refuses the types that IR allows an intrinsic but that give it no meaning, such
// as one flag for a whole vector.
func (d *decoder) intrinsic(inst *ir.Inst) value {
	if !inst.Intrinsic().ShapesAgree(inst.Site.FuncType) {
		panic(d.unsupportedTypes())
	}
	d.keepDenials(inst)
	result := d.knownIntrinsic(inst)
	if len(result) != len(d.widthsOf(inst.Type())) {
		panic(d.unsupportedTypes())
	}
	return result
}

func (d *decoder) unsupportedTypes() halt {
	return unsupported("%v with the type %v", d.inst.Callee(), d.inst.Site.FuncType)
}

func (d *decoder) knownIntrinsic(inst *ir.Inst) value {
	in, t, args := inst.Intrinsic(), inst.Type(), inst.Args()
	if in == ir.UnknownIntrinsic {
		return d.named(inst)
	}
	if rule, ok := intIntrinsics[in]; ok {
		return d.elementwise(args, func(scalars []value) value { return d.ints(rule, args[0].Type().Scalar(), t.Scalar(), scalars...) })
	}
	if rule, ok := floatIntrinsics[in]; ok {
		return d.floats(rule, t, args...)
	}
	if rule, ok := overflowIntrinsics[in]; ok {
		return d.withOverflow(rule, args)
	}
	if read, ok := dispatchIntrinsics[in]; ok {
		return value{d.compute(read)}
	}
	if in == ir.LLVMVectorInsert {
		return d.insertVector(inst)
	}
	for _, family := range []func(*ir.Inst) (value, bool){d.floatIntrinsic, d.reduction, d.pointerIntrinsic, d.crossLane, d.listIntrinsic, d.effect} {
		if result, ok := family(inst); ok {
			return result
		}
	}
	panic(unsupported("%v", inst.Callee()))
}

type dispatchValue func(w *wave, lane int) cell

func component(dim int, of func(w *wave, lane int) launch.Dim3) dispatchValue {
	return func(w *wave, lane int) cell { return cell{bits: uint64(of(w, lane)[dim])} }
}

func kernelArguments(w *wave, _ int) cell {
	if w.run.options.Audit && !w.frame.fn.global.IsKernel() {
		w.undecided("outside a kernel the pointer to its arguments is null, unless the function is inlined,")
	}
	return w.run.kernarg.pointer(placed)
}

func localID(w *wave, lane int) launch.Dim3 { return w.group.LocalID(w.first + lane) }
func groupID(w *wave, _ int) launch.Dim3    { return w.group.ID }
func groupCount(w *wave, _ int) launch.Dim3 { return w.run.launch.GroupCount() }
func gridSize(w *wave, _ int) launch.Dim3   { return w.run.launch.GridSize() }
func groupSize(w *wave, _ int) launch.Dim3  { return w.run.launch.GroupSize() }

// clock rises with every reading. Like whatever else only the machine decides, it is loose.
func clock(w *wave, lane int) cell {
	w.clock += bit(lane == w.active[0])
	return tainted(loose, w.run.steps+w.clock, 64)
}

var dispatchIntrinsics = map[ir.Intrinsic]dispatchValue{
	ir.GCNWorkitemIDX: component(0, localID), ir.GCNWorkitemIDY: component(1, localID), ir.GCNWorkitemIDZ: component(2, localID),
	ir.R600ReadTidigX: component(0, localID), ir.R600ReadTidigY: component(1, localID), ir.R600ReadTidigZ: component(2, localID),
	ir.GCNWorkgroupIDX: component(0, groupID), ir.GCNWorkgroupIDY: component(1, groupID), ir.GCNWorkgroupIDZ: component(2, groupID),
	ir.R600ReadTgidX: component(0, groupID), ir.R600ReadTgidY: component(1, groupID), ir.R600ReadTgidZ: component(2, groupID),
	ir.R600ReadNgroupsX: component(0, groupCount), ir.R600ReadNgroupsY: component(1, groupCount), ir.R600ReadNgroupsZ: component(2, groupCount),
	ir.R600ReadGlobalSizeX: component(0, gridSize), ir.R600ReadGlobalSizeY: component(1, gridSize), ir.R600ReadGlobalSizeZ: component(2, gridSize),
	ir.R600ReadLocalSizeX: component(0, groupSize), ir.R600ReadLocalSizeY: component(1, groupSize), ir.R600ReadLocalSizeZ: component(2, groupSize),

	ir.GCNKernargSegmentPtr: kernelArguments,
	ir.GCNImplicitargPtr:    func(w *wave, _ int) cell { return cell{w.run.dispatch.Hidden, w.run.dispatch.Kernarg, placed} },
	ir.GCNDispatchPtr:       func(w *wave, _ int) cell { return cell{w.run.dispatch.Packet, w.run.dispatch.Packet, placed} },
	ir.GCNQueuePtr:          func(w *wave, _ int) cell { return cell{w.run.dispatch.Queue, w.run.dispatch.Queue, placed} },
	ir.R600ImplicitargPtr: func(w *wave, _ int) cell {
		if w.run.implicit == nil {
			panic(unsupported("an R600 intrinsic on another target"))
		}
		return w.run.implicit.pointer(placed)
	},
	ir.GCNWavefrontsize: func(w *wave, _ int) cell { return cell{bits: uint64(w.run.cpu.waveSize)} },
	ir.GCNDispatchID:    func(*wave, int) cell { return tainted(loose, 0, 64) },
	ir.GCNSGetpc:        func(*wave, int) cell { return tainted(loose, variablesStart, 64) },
	ir.GCNGroupstaticsize: func(w *wave, _ int) cell {
		var size uint64
		for _, s := range w.run.symbols.local.symbols {
			size += s.size * bit(s != w.run.symbols.dynamic)
		}
		return tainted(loose, size, 32)
	},
	ir.GCNLdsKernelID: func(w *wave, _ int) cell {
		if id := w.run.entry.global.Meta.Get("llvm.amdgcn.lds.kernel.id").Const(0); id != nil {
			return cell{bits: id.Bits()}
		}
		return tainted(poison, 0, 32)
	},
	ir.LLVMReadcyclecounter: clock, ir.LLVMReadsteadycounter: clock, ir.GCNSMemtime: clock, ir.GCNSMemrealtime: clock,
}

var (
	reductionOpcodes = map[ir.Intrinsic]ir.Opcode{
		ir.LLVMVectorReduceAdd: ir.Add, ir.LLVMVectorReduceMul: ir.Mul, ir.LLVMVectorReduceAnd: ir.And, ir.LLVMVectorReduceOr: ir.Or,
		ir.LLVMVectorReduceXor: ir.Xor, ir.LLVMVectorReduceFadd: ir.FAdd, ir.LLVMVectorReduceFmul: ir.FMul,
		ir.GCNWaveReduceAdd: ir.Add, ir.GCNWaveReduceAnd: ir.And, ir.GCNWaveReduceOr: ir.Or, ir.GCNWaveReduceXor: ir.Xor,
	}
	reductionIntrinsics = map[ir.Intrinsic]ir.Intrinsic{
		ir.LLVMVectorReduceSmax: ir.LLVMSmax, ir.LLVMVectorReduceSmin: ir.LLVMSmin, ir.LLVMVectorReduceUmax: ir.LLVMUmax, ir.LLVMVectorReduceUmin: ir.LLVMUmin,
		ir.LLVMVectorReduceFmax: ir.LLVMMaxnum, ir.LLVMVectorReduceFmin: ir.LLVMMinnum,
		ir.LLVMVectorReduceFmaximum: ir.LLVMMaximum, ir.LLVMVectorReduceFminimum: ir.LLVMMinimum,
		ir.GCNWaveReduceMax: ir.LLVMSmax, ir.GCNWaveReduceMin: ir.LLVMSmin, ir.GCNWaveReduceUmax: ir.LLVMUmax, ir.GCNWaveReduceUmin: ir.LLVMUmin,
	}
)

// reduction folds a vector's elements, or a wave's lanes, from the first.
func (d *decoder) reduction(inst *ir.Inst) (value, bool) {
	t := inst.Type()
	opcode, byOpcode := reductionOpcodes[inst.Intrinsic()]
	step, byIntrinsic := reductionIntrinsics[inst.Intrinsic()]
	switch {
	case !byOpcode && !byIntrinsic:
		return nil, false
	case inst.Intrinsic().SamePerWave() && (!t.IsInt() || t.Bits > 64):
		return nil, false
	case inst.Intrinsic().SamePerWave() && byOpcode:
		return d.reduceLanes(binaryOp(opcode, 0, t.Bits)), true
	case inst.Intrinsic().SamePerWave():
		return d.reduceLanes(intIntrinsics[step].at(t.Bits, t.Bits)), true
	}
	var terms []value
	for _, arg := range inst.Args() {
		whole := d.value(arg)
		for i := range arg.Type().Lanes() {
			terms = append(terms, d.element(whole, arg.Type(), i))
		}
	}
	result := terms[0]
	for _, term := range terms[1:] {
		switch {
		case t.IsFloat() && byOpcode:
			result = value{d.float(d.floatOp(floatInstructions[opcode], t, t, t), []value{result, term})}
		case t.IsFloat():
			result = value{d.float(d.floatOp(floatIntrinsics[step], t, t, t), []value{result, term})}
		case byOpcode:
			result = d.binary(opcode, 0, t, result, term)
		default:
			result = d.ints(intIntrinsics[step], t, t, result, term)
		}
	}
	return result, true
}

func (d *decoder) pointerIntrinsic(inst *ir.Inst) (value, bool) {
	t := inst.Type()
	switch in := inst.Intrinsic(); in {
	case ir.LLVMLaunderInvariantGroup, ir.LLVMStripInvariantGroup, ir.LLVMExpect, ir.LLVMExpectWithProbability:
		return d.arg(0), true
	case ir.GCNAddrspacecastNonnull:
		return d.castSpace(inst.Arg(0), t.Scalar().Space, true), true
	case ir.GCNIsShared, ir.GCNIsPrivate:
		space := ir.LocalSpace
		if in == ir.GCNIsPrivate {
			space = ir.PrivateSpace
		}
		return value{d.transform(d.arg(0)[0], func(c cell) cell {
			if c.kind.isPointer() {
				c.kind = exact
			}
			return tainted(c.kind, bit(d.segment(c.bits) == space), 1)
		})}, true
	case ir.LLVMPtrmask:
		widths := d.widthsOf(t.Scalar())
		return d.elementwise(inst.Args(), func(args []value) value {
			return replaced(args[0], 0, value{d.combine(args[0][0], args[1][0], func(pointer, mask cell) cell {
				mask.bits = pointer.bits&mask.bits - pointer.bits
				return advance(pointer, mask, widths[0])
			})})
		}), true
	case ir.LLVMIsConstant:
		return value{d.columnOf(tainted(loose, bit(ir.IsConstant(inst.Arg(0))), 1))}, true
	case ir.LLVMObjectsize: // "unknown" is always a right answer, but not the only one
		if !t.IsInt() || t.Bits > 64 {
			return nil, false
		}
		smallest := ir.Number(inst.Arg(1)) != nil && ir.Number(inst.Arg(1)).Bits() != 0
		return value{d.columnOf(tainted(loose, ones(t.Bits)*bit(!smallest), t.Bits))}, true
	case ir.LLVMReturnaddress, ir.LLVMFrameaddress:
		return d.freeze(d.value(ir.Undef(t))), true
	case ir.LLVMStacksave:
		return value{d.uniform(func(w *wave) cell { return w.push(0, 0).pointer(placed) })}, true
	case ir.LLVMStackrestore:
		d.inspect(d.arg(0)[0], func(w *wave, lane int, saved cell) {
			depth, _ := w.stack.search(w.decide(lane, saved, "the saved stack"))
			w.pop(max(depth+1, w.frame.objects), 1<<lane)
		})
		return nil, true
	}
	return nil, false
}

// effect decodes the intrinsics that act on memory or on the wave, and those that do nothing here.
func (d *decoder) effect(inst *ir.Inst) (value, bool) {
	switch in := inst.Intrinsic(); in {
	case ir.LLVMMemcpy, ir.LLVMMemcpyInline, ir.LLVMMemmove:
		d.copyMemory(d.arg(0), d.arg(1), d.arg(2)[0], inst.Arg(0).Type().Space, inst.Arg(1).Type().Space)
	case ir.LLVMMemset, ir.LLVMMemsetInline:
		d.setMemory(d.arg(0), d.arg(1)[0], d.arg(2)[0], inst.Arg(0).Type().Space)
	case ir.LLVMLifetimeStart, ir.LLVMLifetimeEnd:
		d.markLifetime(inst.Arg(inst.Site.NumArgs - 1))
	case ir.LLVMAssume:
		if d.options.Audit {
			d.inspect(d.arg(0)[0], func(w *wave, lane int, c cell) {
				if w.decide(lane, c, "the assumption") == 0 {
					panic(w.undefined(lane, "the assumption is false"))
				}
			})
		}
	case ir.LLVMTrap, ir.LLVMUbsantrap:
		d.fail("the program traps")
	case ir.GCNUnreachable:
		d.fail("unreachable code is reached")
	case ir.GCNSBarrier, ir.R600GroupBarrier:
		d.emitYielding((*wave).arrive)
	case ir.GCNSSetreg:
		d.setRegister()
	case ir.GCNSSleep:
		d.emit((*wave).serve)
	case ir.GCNEndpgm:
		d.emitYielding((*wave).retire)
	case ir.LLVMDebugtrap, ir.LLVMVaEnd, ir.GCNEndCf, ir.GCNWaveBarrier, ir.GCNSWaitcnt, ir.GCNSNop, ir.GCNSSetprio,
		ir.GCNSSendmsg, ir.GCNSDcacheInv, ir.GCNBufferWbinvl1, ir.GCNBufferWbinvl1Vol:
	default:
		return d.value(ir.Zero(inst.Type())), in.IsHint()
	}
	return nil, true
}
