package isel

import (
	"strings"
	"sync"

	"wavestep/backend/gcn/isa"
	"wavestep/ir"
)

// recipe says how an intrinsic becomes one instruction.
type recipe struct {
	// op is isa.Invalid if the opcode is spelled like the intrinsic.
	op isa.Op
	// signedOp serves on a CPU that lacks op, with both factors marked as signed.
	signedOp isa.Op
	roles    []role
}

// The roles of the immediates that choose part of a register.
var (
	sourceHalf, sourceByte = opSel(0, 1), opSel(0, 2)
	resultHalf, resultByte = opSel(3, 1), opSel(2, 2)

	// The conversions of fp8 without a scale choose through SDWA on CDNA, and have byte_sel on RDNA.
	fp8Byte = immediate(4, func(d *draft, n uint8) {
		if !d.info.Is(isa.HasSDWA) {
			d.mods.ByteSel = n
		} else if n != 0 {
			d.enc, d.mods.SrcSel[0] = isa.SDWA, isa.Byte0+isa.Sel(n)
		}
	})
	fp8Half = immediate(2, func(d *draft, n uint8) {
		if !d.info.Is(isa.HasSDWA) {
			d.mods.OpSel = n
		} else if n != 0 {
			d.enc, d.mods.SrcSel[0] = isa.SDWA, isa.Word1
		}
	})
	fp8ResultByte = immediate(4, func(d *draft, n uint8) {
		if d.info.Is(isa.TakesOpSel) {
			d.mods.OpSel = n << 2
		} else {
			d.mods.ByteSel = n
		}
	})
)

// inM0 is the role of a word that the instruction reads from M0.
func inM0(d *draft, arg ir.Value) { d.setM0(d.word(arg)) }

var recipes = sync.OnceValue(func() map[string]recipe {
	table := map[string]recipe{}
	// spelled adds intrinsics whose opcodes are spelled like them, and as one whose opcode is not.
	spelled := func(names string, roles ...role) {
		for pattern := range strings.FieldsSeq(names) {
			for _, name := range alternatives(pattern) {
				table[name] = recipe{roles: roles}
			}
		}
	}
	as := func(name string, op isa.Op, roles ...role) { table[name] = recipe{op: op, roles: roles} }

	spelled("ashr.pk.{i8,u8}.i32 {qsad,mqsad}.pk.u16.u8 mqsad.u32.u8 prng.b32 cvt.off.f32.i4 dot4.f32.{fp8,bf8}.{fp8,bf8}")
	as("fma.legacy", isa.VFmaLegacyF32)
	as("cvt.pk.i16", isa.VCvtPkI16I32)
	as("cvt.pk.u16", isa.VCvtPkU16U32)
	as("cvt.pknorm.i16", isa.VCvtPknormI16F32)
	as("cvt.pknorm.u16", isa.VCvtPknormU16F32)

	dot, mixedDot := []role{source, source, source, clamps}, []role{signs, source, signs, source, source, clamps}
	as("fdot2", isa.VDot2F32F16, dot...)
	as("fdot2.f32.bf16", isa.VDot2F32Bf16, dot...)
	as("fdot2c.f32.bf16", isa.VDot2F32Bf16, dot...)
	as("fdot2.f16.f16", isa.VDot2F16F16)
	as("fdot2.bf16.bf16", isa.VDot2Bf16Bf16)
	as("sdot2", isa.VDot2I32I16, dot...)
	as("udot2", isa.VDot2U32U16, dot...)
	as("udot4", isa.VDot4U32U8, dot...)
	as("udot8", isa.VDot8U32U4, dot...)
	as("sudot4", isa.VDot4I32Iu8, mixedDot...)
	as("sudot8", isa.VDot8I32Iu4, mixedDot...)
	table["sdot4"] = recipe{isa.VDot4I32I8, isa.VDot4I32Iu8, dot}
	table["sdot8"] = recipe{isa.VDot8I32I4, isa.VDot8I32Iu4, dot}

	spelled("cvt.f32.{fp8,bf8}", source, fp8Byte)
	spelled("cvt.pk.f32.{fp8,bf8}", source, fp8Half)
	spelled("cvt.pk.{fp8,bf8}.f32", source, source, kept, resultHalf)
	spelled("cvt.sr.{fp8,bf8}.f32", source, source, kept, fp8ResultByte)
	spelled("cvt.sr.{f16,bf16}.f32", kept, source, source, resultHalf)
	spelled("cvt.scalef32.f16.{fp8,bf8}", kept, source, source, sourceByte, resultHalf)
	spelled("cvt.scalef32.f32.{fp8,bf8} cvt.scalef32.pk.{f32,f16,bf16}.fp4", source, source, sourceByte)
	spelled("cvt.scalef32.pk.{f32,f16,bf16}.{fp8,bf8}", source, source, sourceHalf)
	spelled("cvt.scalef32.pk.{fp8,bf8}.{f16,bf16}", kept, source, source, resultHalf)
	spelled("cvt.scalef32.pk.{fp8,bf8}.f32", kept, source, source, source, resultHalf)
	spelled("cvt.scalef32.pk.fp4.{f16,bf16}", kept, source, source, resultByte)
	spelled("cvt.scalef32.pk.fp4.f32 cvt.scalef32.sr.{fp8,bf8,pk.fp4}.{f32,f16,bf16}", kept, source, source, source, resultByte)
	spelled(`cvt.scalef32.2xpk16.{fp6,bf6}.f32 cvt.scalef32.pk32.{f32,f16,bf16}.{fp6,bf6} cvt.scalef32.pk32.{fp6,bf6}.{f16,bf16}
		cvt.scalef32.sr.pk32.{fp6,bf6}.{f32,f16,bf16}`)

	spelled(`s.wait.{loadcnt,storecnt,samplecnt,bvhcnt,expcnt,dscnt,kmcnt} s.barrier.{signal,wait} s.get.barrier.state
		s.sleep.var s.sethalt s.{inc,dec}perflevel s.ttracedata.imm s.dcache.{inv.vol,wb,wb.vol} s.get.waveid.in.workgroup
		ds.bpermute.fi.b32`)
	spelled("s.barrier.leave", ignored)
	spelled("s.ttracedata", inM0)
	as("s.bitreplicate", isa.SBitreplicateB64B32)
	return table
})

// alternatives spells out a name in which "{a,b}" stands for a and for b.
func alternatives(pattern string) (names []string) {
	before, rest, ok := strings.Cut(pattern, "{")
	if !ok {
		return []string{pattern}
	}
	choices, after, _ := strings.Cut(rest, "}")
	for choice := range strings.SplitSeq(choices, ",") {
		names = append(names, alternatives(before+choice+after)...)
	}
	return names
}
