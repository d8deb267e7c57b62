package mirexec

// This file has the intrinsics that GlobalISel keeps until it selects. One that is an instruction runs as that.

import (
	"cmp"
	"math/bits"
	"strconv"
	"strings"

	"wavestep/backend/gcn/isa"
	"wavestep/backend/gcn/mirexec/mirtext"
	"wavestep/ir"
	"wavestep/ir/target"
)

// intrinsicOf returns the name, without llvm., of the intrinsic that an instruction calls, or "".
func intrinsicOf(in *mirtext.Inst) string {
	if !strings.HasPrefix(in.Opcode, "G_INTRINSIC") || len(in.Uses) == 0 {
		return ""
	}
	name, ok := strings.CutPrefix(in.Uses[0].Name, "intrinsic(@llvm.")
	if !ok {
		return ""
	}
	return strings.TrimSuffix(name, ")")
}

// describe names the instruction that is being lowered.
func (f *function) describe() string {
	switch {
	case f.inst == nil:
		return "the start of @" + f.Name
	case intrinsicOf(f.inst) != "":
		return "llvm." + intrinsicOf(f.inst) + " in generic machine IR"
	}
	return f.inst.Opcode
}

// intrinsicOpcodes has those with the operands of an instruction. A star is the width of the first.
var intrinsicOpcodes = map[string]string{
	"rcp": "v_rcp_f*", "rsq": "v_rsq_f*", "sqrt": "v_sqrt_f*", "exp2": "v_exp_f*", "log": "v_log_f*", "sin": "v_sin_f*", "cos": "v_cos_f*",
	"fract": "v_fract_f*", "frexp.mant": "v_frexp_mant_f*", "fmed3": "v_med3_f*", "div.fixup": "v_div_fixup_f*", "class": "v_cmp_class_f*",
	"trig.preop": "v_trig_preop_f*", "fmul.legacy": "v_mul_legacy_f32", "fma.legacy": "v_fma_legacy_f32", "fmad.ftz": "v_mad_f*",
	"cubeid": "v_cubeid_f32", "cubema": "v_cubema_f32", "cubesc": "v_cubesc_f32", "cubetc": "v_cubetc_f32",
	"mul.i24": "v_mul_i32_i24", "mul.u24": "v_mul_u32_u24", "mulhi.i24": "v_mul_hi_i32_i24", "mulhi.u24": "v_mul_hi_u32_u24",
	"ubfe": "v_bfe_u*", "sbfe": "v_bfe_i*", "sffbh": "v_ffbh_i32", "perm": "v_perm_b32", "alignbyte": "v_alignbyte_b32", "lerp": "v_lerp_u8",
	"sad.u8": "v_sad_u8", "sad.hi.u8": "v_sad_hi_u8", "sad.u16": "v_sad_u16", "msad.u8": "v_msad_u8",
	"cvt.pkrtz": "v_cvt_pkrtz_f16_f32", "cvt.pk.i16": "v_cvt_pk_i16_i32", "cvt.pk.u16": "v_cvt_pk_u16_u32", "cvt.pk.u8.f32": "v_cvt_pk_u8_f32",
	"cvt.pknorm.i16": "v_cvt_pknorm_i16_f32", "cvt.pknorm.u16": "v_cvt_pknorm_u16_f32",
	"mbcnt.lo": "v_mbcnt_lo_u32_b32", "mbcnt.hi": "v_mbcnt_hi_u32_b32", "ds.permute": "ds_permute_b32", "ds.bpermute": "ds_bpermute_b32",
	"s.barrier.signal": "s_barrier_signal", "s.barrier.wait": "s_barrier_wait",
}

// argumentIntrinsics has those that return what a function is given, by its name in argumentInfo.
var argumentIntrinsics = map[string]string{
	"workitem.id.x": "workItemIDX", "workitem.id.y": "workItemIDY", "workitem.id.z": "workItemIDZ",
	"workgroup.id.x": "workGroupIDX", "workgroup.id.y": "workGroupIDY", "workgroup.id.z": "workGroupIDZ",
	"kernarg.segment.ptr": "kernargSegmentPtr", "implicitarg.ptr": "implicitArgPtr", "dispatch.ptr": "dispatchPtr", "queue.ptr": "queuePtr",
	"dispatch.id": "dispatchID", "lds.kernel.id": "LDSKernelId",
}

func (f *function) intrinsic() {
	switch name := strings.TrimPrefix(intrinsicOf(f.inst), "amdgcn."); name {
	case "end.cf", "wave.barrier", "sched.barrier", "sched.group.barrier", "iglp.opt", "s.waitcnt", "s.sleep", "s.setprio", "s.nop", "donothing", "unreachable":
	case "if":
		f.divergeAtBranch(splitIf(f.use(1)))
	case "else":
		f.divergeAtBranch(splitElse)
	case "if.break":
		f.ifBreak(f.use(1), f.use(2))
	case "loop":
		f.loopAtBranch()
	case "s.barrier":
		f.barrier()
	case "ballot":
		f.ballot()
	case "inverse.ballot":
		f.copy(f.def(0), f.mask(f.uniformCopy(f.use(1))))
	case "readfirstlane":
		f.copy(f.def(0), f.uniformCopy(f.use(1)))
	case "readlane":
		f.asReal("v_readlane_b32", f.uses(1))
	case "writelane":
		in := f.instruction(isa.VWritelaneB32, f.def(0), f.use(1), f.use(2))
		in.old = new(f.use(3))
		f.realOnDwords(in)
	case "wavefrontsize":
		f.copy(f.def(0), number(int64(f.set.WaveSize)))
	case "groupstaticsize":
		f.copy(f.def(0), number(f.staticLDS()))
	case "addrspacecast.nonnull":
		f.castSpace(f.def(0), f.use(1))
	case "is.shared", "is.private":
		aperture := apertures[map[string]ir.AddrSpace{"is.shared": ir.LocalSpace, "is.private": ir.PrivateSpace}[name]]
		f.compute(f.def(0), func(a, _, _ uint64) uint64 { return flag(a>>32 == aperture>>32) }, f.use(1))
	case "frexp.exp":
		f.asReal("v_frexp_exp_i"+strconv.Itoa(min(f.use(1).bits, 32))+"_f*", f.uses(1))
	case "div.scale":
		numerator, denominator := f.use(1), f.use(2)
		f.asReal("v_div_scale_f*", []place{f.use(2 - int(f.immediate(3)&1)), denominator, numerator})
	case "div.fmas":
		f.copy(f.mask(physical(isa.VCC, int(f.set.Mask.Dwords))), f.use(4))
		f.asReal("v_div_fmas_f*", f.uses(1)[:3])
	default:
		if argument := argumentIntrinsics[name]; argument != "" {
			f.argument(argument)
		} else if op := intrinsicOpcodes[name]; op != "" {
			f.asReal(op, f.uses(1))
		} else {
			panic(unsupported("%s", f.describe()))
		}
	}
}

// uniformCopy returns a scalar register with the first active lane's value.
func (f *function) uniformCopy(p place) place {
	scalar := f.allocate(place{bank: scalarBank, bits: p.typ.size(), typ: p.typ})
	f.copy(scalar, p)
	return scalar
}

func (f *function) ballot() {
	dst, condition := f.def(0), f.use(1)
	f.do(func(w *wave) { w.move(&dst, new(number(int64(w.lanesWhere(&condition)))), w.lanesOf(&dst)) })
}

func (f *function) barrier() {
	if f.set.Has(isa.SBarrier) {
		f.real(f.instruction(isa.SBarrier))
		return
	}
	f.real(f.instruction(isa.SBarrierSignal, number(-1)))
	f.real(f.instruction(isa.SBarrierWait, number(-1)))
}

// groupIDRegisters is where gfx12 has the ID of the work-group.
var groupIDRegisters = map[string]place{
	"workGroupIDX": physical(isa.TTMP0+9, 1), "workGroupIDY": physical(isa.TTMP0+7, 1).part(0, 16), "workGroupIDZ": physical(isa.TTMP0+7, 1).part(16, 16),
}

func (f *function) argument(name string) {
	given, ok := f.arguments[name]
	offset := int64(0)
	switch fixed, isGroupID := groupIDRegisters[name]; {
	case name == "implicitArgPtr" && f.global.IsKernel():
		given, offset = f.arguments["kernargSegmentPtr"], f.hiddenOffset()
	case name == "LDSKernelId" && f.global.IsKernel():
		id := f.global.Meta.Get("llvm.amdgcn.lds.kernel.id").Const(0)
		if id == nil {
			f.refuseForm()
		}
		given = number(id.Int())
	case isGroupID && f.set.CPU.Generation >= target.GFX12:
		given = fixed
	case !ok && strings.HasPrefix(name, "workItemID") && f.global.IsKernel():
		given = number(0) // it is left out where the group has no such axis
	case !ok:
		panic(unsupported("%s without its register", f.describe()))
	}
	mask := cmp.Or(uint64(f.Info.Arguments[name].Mask), ones(64))
	f.compute(f.def(0), func(a, _, _ uint64) uint64 { return a&mask>>bits.TrailingZeros64(mask) + uint64(offset) }, given)
}

// asReal executes a generic instruction as the real one with a mnemonic, in which a star is the width of the first source.
func (f *function) asReal(mnemonic string, sources []place) {
	if len(sources) > 0 {
		mnemonic = strings.Replace(mnemonic, "*", strconv.Itoa(sources[0].bits), 1)
	}
	op := f.set.Lookup(mnemonic)
	var results []place
	for i, slot := range f.set.Info(op).Dst {
		if results = append(results, f.def(i)); slot.Type == isa.LaneMask {
			results[i] = f.allocate(place{bank: scalarBank, bits: f.set.WaveSize, isMask: true})
		}
	}
	f.realOnDwords(f.instruction(op, append(results, sources...)...))
	for i, result := range results {
		if result.isMask {
			f.compute(f.def(i), func(a, _, _ uint64) uint64 { return a }, result)
		}
	}
}

// realOnDwords refuses operands that are wider than the instruction's, as those of an overloaded intrinsic may be.
func (f *function) realOnDwords(in *instruction) {
	info := in.Info()
	for i, slot := range info.Src {
		if p := in.src[i]; p.isRegister() && p.dwords() > int(slot.Dwords) || p.isMask {
			f.refuseForm()
		}
	}
	if len(info.Dst) > 0 && in.dst[0].dwords() > int(info.Dst[0].Dwords) {
		f.refuseForm()
	}
	f.real(in)
}
