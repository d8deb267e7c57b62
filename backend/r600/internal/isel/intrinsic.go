package isel

import (
	"math"

	"wavestep/backend/mir"
	"wavestep/backend/r600/internal/isa"
	"wavestep/ir"
)

// direct gives the instruction that takes an intrinsic's arguments as they are.
var direct = map[ir.Intrinsic]isa.Op{
	ir.LLVMSmin: isa.MinInt, ir.LLVMSmax: isa.MaxInt, ir.LLVMUmin: isa.MinUint, ir.LLVMUmax: isa.MaxUint,
	ir.LLVMCtpop: isa.BcntInt, ir.LLVMBitreverse: isa.BfrevInt, ir.LLVMFshr: isa.BitAlignInt,
	ir.LLVMFloor: isa.Floor, ir.LLVMCeil: isa.Ceil, ir.LLVMTrunc: isa.Trunc, ir.LLVMRint: isa.Rndne,
	ir.LLVMMinnum: isa.MinDX10, ir.LLVMMaxnum: isa.MaxDX10, ir.LLVMMinimumnum: isa.MinDX10, ir.LLVMMaximumnum: isa.MaxDX10,
	ir.LLVMFmuladd: isa.MuladdIEEE, ir.LLVMFma: isa.Fma, ir.LLVMExp2: isa.ExpIEEE, ir.LLVMLog2: isa.LogIEEE,
	ir.GCNRcp: isa.RecipIEEE, ir.GCNSqrt: isa.SqrtIEEE, ir.R600RecipsqrtIeee: isa.RecipsqrtIEEE,
}

// fusingCPU is the one Evergreen CPU with a fused multiply-add.
const fusingCPU = "cypress"

func float(v float32) word { return imm(math.Float32bits(v)) }

// composed gives the intrinsics that take a few instructions.
var composed = map[ir.Intrinsic]func(s *selector, x words) word{
	ir.LLVMAbs:  func(s *selector, x words) word { return s.op(isa.MaxInt, x[0], s.op(isa.SubInt, zero, x[0])) },
	ir.LLVMCtlz: func(s *selector, x words) word { return s.op(isa.MinUint, s.op(isa.FfbhUint, x[0]), imm(32)) },
	ir.LLVMCttz: func(s *selector, x words) word { return s.op(isa.MinUint, s.op(isa.FfblInt, x[0]), imm(32)) },
	ir.LLVMFshl: func(s *selector, x words) word { return s.funnelLeft(x[0], x[1], x[2]) },
	ir.LLVMBswap: func(s *selector, x words) word {
		return s.op(isa.BfiInt, imm(0x00ff00ff), s.op(isa.BitAlignInt, x[0], x[0], imm(24)), s.op(isa.BitAlignInt, x[0], x[0], imm(8)))
	},
	ir.LLVMUaddSat: func(s *selector, x words) word {
		return s.op(isa.AddInt, s.op(isa.MinUint, x[0], s.op(isa.NotInt, x[1])), x[1])
	},
	ir.LLVMUsubSat: func(s *selector, x words) word { return s.op(isa.SubInt, s.op(isa.MaxUint, x[0], x[1]), x[1]) },
	ir.LLVMSaddSat: func(s *selector, x words) word {
		sum := s.op(isa.AddInt, x[0], x[1])
		return s.saturate(x[0], sum, s.op(isa.XorInt, sum, x[1]))
	},
	ir.LLVMSsubSat: func(s *selector, x words) word {
		return s.saturate(x[0], s.op(isa.SubInt, x[0], x[1]), s.op(isa.XorInt, x[0], x[1]))
	},
	ir.LLVMFabs:         func(s *selector, x words) word { return s.op(isa.Mov, modified(x[0], mir.Abs)) },
	ir.LLVMCopysign:     func(s *selector, x words) word { return s.op(isa.BfiInt, imm(math.MaxInt32), x[0], x[1]) },
	ir.LLVMCanonicalize: func(s *selector, x words) word { return s.op(isa.MulIEEE, x[0], float(1)) },
	ir.LLVMSin:          func(s *selector, x words) word { return s.op(isa.Sin, s.turns(x[0])) },
	ir.LLVMCos:          func(s *selector, x words) word { return s.op(isa.Cos, s.turns(x[0])) },
}

// saturate gives the limit on the side of x where the result has the other sign, and suspect is negative.
func (s *selector) saturate(x, result, suspect word) word {
	wrapped := s.op(isa.AndInt, s.op(isa.XorInt, result, x), suspect)
	return s.op(isa.CndgeInt, wrapped, result, s.op(isa.XorInt, s.sign(x), imm(math.MaxInt32)))
}

// turns gives an angle as a fraction of the circle, from -0.5 to 0.5.
func (s *selector) turns(radians word) word {
	turns := s.op(isa.MulIEEE, radians, float(0.5/math.Pi))
	return s.op(isa.Add, turns, modified(s.op(isa.Rndne, turns), mir.Neg))
}

func (s *selector) intrinsic(inst *ir.Inst) words {
	in := inst.Intrinsic()
	if r, ok := idRegisters[in]; ok {
		return words{s.ids[r]}
	}
	if dword, ok := sizeParameters[in]; ok {
		return words{s.parameter(dword)}
	}
	op, isDirect := direct[in]
	switch {
	case in == ir.R600ImplicitargPtr:
		return s.intoParameters(inst, s.implicit)
	case in == ir.LLVMFma && s.f.CPU.Name != fusingCPU:
		return s.refuse("%v for any CPU but %s", inst.Callee(), fusingCPU)
	case !isDirect && composed[in] == nil:
		return s.refuse("the intrinsic %v", inst.Callee())
	}
	var args words
	for _, arg := range inst.Args() {
		args = append(args, s.word(arg))
	}
	if isDirect {
		return words{s.op(op, args...)}
	}
	return words{composed[in](s, args)}
}
