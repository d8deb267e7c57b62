package isa

import (
	"slices"
	"strings"
)

// costClass is a set of opcodes that take the same time.
type costClass uint8

const (
	costControl costClass = iota // waits, barriers and the like
	costHint                     // what only delays other instructions
	costBranch
	costScalar
	costScalarFloat
	costScalarMemory
	costLocal
	costMemory
	costVector
	costWide // integers of 64 bits
	costConvert
	costMultiply // of whole dwords
	costTranscendental
	costDoubleConvert
	costDoubleAdd
	costDouble
	costDoubleRoot
	costMatrix
	numCostClasses
)

// Cost returns the time that the instruction takes when nothing is in its way. A VOPD instruction costs what one half does.
func (in *Inst) Cost() Cost {
	const passCycles, sleepCycles = 4, 64
	info, costs := in.Info(), in.Set.Costs()
	c := costs.classes[info.costClass()]
	switch {
	case in.Op == SNop:
		c.Issue *= int(in.Src[0].Value&15) + 1
	case in.Op == SSleep:
		c.Issue += sleepCycles * int(in.Src[0].Value&127)
	case info.Matrix != nil:
		if c.Pipe == MatrixPipe {
			c.Busy = passCycles * in.Passes()
		} else {
			c.Busy = costs.wmmaCycles(info.Matrix.A)
		}
		c.Latency += c.Busy
	case info.Format.IsVALU() && in.Set.WaveSize > costs.Lanes:
		c.Issue, c.Busy, c.Latency = 2*c.Issue, 2*c.Busy, c.Latency+c.Busy
	}
	return c
}

func (c *Costs) wmmaCycles(e Element) int {
	switch e {
	case ElemF16, ElemBF16:
		return c.wmma[0]
	case ElemIU4:
		return c.wmma[2]
	default:
		return c.wmma[1]
	}
}

func (info *Info) costClass() costClass {
	switch format := info.Format; {
	case format.IsVALU():
		return info.vectorCostClass()
	case format == SMEM:
		return costScalarMemory
	case format == DS:
		return costLocal
	case !format.IsSALU():
		return costMemory
	case info.Op == SDelayAlu, info.Op == SWaitcntDepctr:
		return costHint
	case info.Is(Branch | Call):
		return costBranch
	case format == SOPP:
		return costControl
	case info.hasSlot(func(s Slot) bool { return s.Type.IsFloat() }):
		return costScalarFloat
	}
	return costScalar
}

func (info *Info) vectorCostClass() costClass {
	name := info.Op.String()
	named := func(prefixes ...string) bool {
		return slices.ContainsFunc(prefixes, func(p string) bool { return strings.HasPrefix(name, p) })
	}
	double := info.hasSlot(func(s Slot) bool { return s.Type == F64 })
	switch {
	case info.Matrix != nil:
		return costMatrix
	case double && named("v_rcp_", "v_rsq_", "v_sqrt_"):
		return costDoubleRoot
	case double && named("v_cvt_"):
		return costDoubleConvert
	case double && named("v_mul_", "v_fma", "v_div_", "v_trig_"):
		return costDouble
	case double:
		return costDoubleAdd
	case info.Is(Transcendental):
		return costTranscendental
	case named("v_cvt_"):
		return costConvert
	case named("v_mul_lo_u32", "v_mad_u64_", "v_mad_i64_", "v_qsad_", "v_mqsad_"), info.Op == VMulHiU32, info.Op == VMulHiI32:
		return costMultiply
	case info.Format != VOP3P && info.hasSlot(func(s Slot) bool { return s.Takes&VGPRs != 0 && s.Dwords == 2 }):
		return costWide
	}
	return costVector
}

func (info *Info) hasSlot(matches func(Slot) bool) bool {
	return slices.ContainsFunc(info.Src, matches) || slices.ContainsFunc(info.Dst, matches)
}
