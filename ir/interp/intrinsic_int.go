package interp

import (
	"cmp"
	"encoding/binary"
	"math/big"
	"math/bits"

	"wavestep/ir"
)

// intRule is an integer intrinsic: on operands of a width up to 64, and on wider ones if it takes any.
type intRule struct {
	narrow func(width int, a, b, c uint64) (uint64, bool)
	wide   wideOp
}

func (r intRule) at(operandWidth, resultWidth int) *intOp {
	return &intOp{width: resultWidth, eval: func(a, b, c uint64) (uint64, bool) { return r.narrow(operandWidth, a, b, c) }}
}

var intIntrinsics = map[ir.Intrinsic]intRule{
	ir.LLVMSmax: extreme(true, 1), ir.LLVMSmin: extreme(true, -1), ir.LLVMUmax: extreme(false, 1), ir.LLVMUmin: extreme(false, -1),
	ir.LLVMScmp: threeWay(true), ir.LLVMUcmp: threeWay(false),
	ir.LLVMSaddSat: saturating(ir.Add, true), ir.LLVMSsubSat: saturating(ir.Sub, true), ir.LLVMSshlSat: saturating(ir.Shl, true),
	ir.LLVMUaddSat: saturating(ir.Add, false), ir.LLVMUsubSat: saturating(ir.Sub, false), ir.LLVMUshlSat: saturating(ir.Shl, false),
	ir.LLVMFshl: funnel(true), ir.LLVMFshr: funnel(false),
	ir.LLVMAbs: {
		func(width int, a, minIsPoison, _ uint64) (uint64, bool) {
			return uint64(max(signed(a, width), -signed(a, width))), minIsPoison == 0 || a != 1<<(width-1)
		},
		func(n wideInts, x []*big.Int) (*big.Int, bool) {
			r := new(big.Int).Abs(n.signed(x[0]))
			return r, x[1].Sign() == 0 || n.holds(r, true)
		}},
	ir.LLVMCtpop: {
		func(_ int, a, _, _ uint64) (uint64, bool) { return uint64(bits.OnesCount64(a)), true },
		func(_ wideInts, x []*big.Int) (*big.Int, bool) {
			count := 0
			for _, word := range x[0].Bits() {
				count += bits.OnesCount(uint(word))
			}
			return big.NewInt(int64(count)), true
		}},
	ir.LLVMCtlz: {
		func(width int, a, zeroIsPoison, _ uint64) (uint64, bool) {
			return uint64(width - bits.Len64(a)), a != 0 || zeroIsPoison == 0
		},
		func(n wideInts, x []*big.Int) (*big.Int, bool) {
			return big.NewInt(int64(n.width - x[0].BitLen())), x[0].Sign() != 0 || x[1].Sign() == 0
		}},
	ir.LLVMCttz: {
		func(width int, a, zeroIsPoison, _ uint64) (uint64, bool) {
			return uint64(min(bits.TrailingZeros64(a), width)), a != 0 || zeroIsPoison == 0
		},
		func(n wideInts, x []*big.Int) (*big.Int, bool) {
			return big.NewInt(int64(new(big.Int).SetBit(x[0], n.width, 1).TrailingZeroBits())), x[0].Sign() != 0 || x[1].Sign() == 0
		}},
	ir.LLVMBswap:      reversal(bits.ReverseBytes64),
	ir.LLVMBitreverse: reversal(bits.Reverse64),

	ir.GCNMulU24:   plain(func(a, b, _ uint64) uint64 { return (a & ones(24)) * (b & ones(24)) }),
	ir.GCNMulI24:   plain(func(a, b, _ uint64) uint64 { return uint64(signed(a, 24) * signed(b, 24)) }),
	ir.GCNMulhiU24: plain(func(a, b, _ uint64) uint64 { return (a & ones(24)) * (b & ones(24)) >> 32 }),
	ir.GCNMulhiI24: plain(func(a, b, _ uint64) uint64 { return uint64(signed(a, 24) * signed(b, 24) >> 32) }),
	ir.GCNUbfe:     bitField(false),
	ir.GCNSbfe:     bitField(true),
	ir.GCNSffbh: {narrow: func(width int, a, _, _ uint64) (uint64, bool) {
		x := signed(a, width)
		length := bits.Len64(uint64(x ^ x>>63))
		return uint64(width-length) | -bit(length == 0), true
	}},
	ir.GCNPerm:      plain(permuteBytes),
	ir.GCNAlignbyte: plain(func(a, b, c uint64) uint64 { return (a<<32 | b) >> (8 * (c & 3)) }),
	ir.GCNLerp: plain(func(a, b, c uint64) (r uint64) {
		for at := 0; at < 32; at += 8 {
			r |= (a>>at&0xff + b>>at&0xff + c>>at&1) >> 1 << at
		}
		return r
	}),
	ir.GCNSadU8:   plain(func(a, b, c uint64) uint64 { return differences(a, b, 8, false) + c }),
	ir.GCNSadHiU8: plain(func(a, b, c uint64) uint64 { return differences(a, b, 8, false)<<16 + c }),
	ir.GCNSadU16:  plain(func(a, b, c uint64) uint64 { return differences(a, b, 16, false) + c }),
	ir.GCNMsadU8:  plain(func(a, b, c uint64) uint64 { return differences(a, b, 8, true) + c }),
}

func plain(f func(a, b, c uint64) uint64) intRule {
	return intRule{narrow: func(_ int, a, b, c uint64) (uint64, bool) { return f(a, b, c), true }}
}

func compareNarrow(width int, a, b uint64, isSigned bool) int {
	if isSigned {
		return cmp.Compare(signed(a, width), signed(b, width))
	}
	return cmp.Compare(a, b)
}

// extreme picks the first operand if it compares as wanted, and otherwise the second.
func extreme(isSigned bool, wanted int) intRule {
	return intRule{
		func(width int, a, b, _ uint64) (uint64, bool) {
			if compareNarrow(width, a, b, isSigned) == wanted {
				return a, true
			}
			return b, true
		},
		func(n wideInts, x []*big.Int) (*big.Int, bool) { return x[bit(n.compare(x, isSigned) != wanted)], true },
	}
}

func threeWay(isSigned bool) intRule {
	return intRule{
		func(width int, a, b, _ uint64) (uint64, bool) {
			return uint64(compareNarrow(width, a, b, isSigned)), true
		},
		func(n wideInts, x []*big.Int) (*big.Int, bool) {
			return big.NewInt(int64(n.compare(x, isSigned))), true
		},
	}
}

// checkedOp returns an operator that reports overflow as poison.
func checkedOp(op ir.Opcode, isSigned bool, width int) func(a, b, _ uint64) (uint64, bool) {
	if isSigned {
		return binaryEval(op, ir.NSW, width)
	}
	return binaryEval(op, ir.NUW, width)
}

func saturating(op ir.Opcode, isSigned bool) intRule {
	var checked [65]func(a, b, _ uint64) (uint64, bool)
	for width := 1; width <= 64; width++ {
		checked[width] = checkedOp(op, isSigned, width)
	}
	return intRule{
		func(width int, a, b, _ uint64) (uint64, bool) {
			r, fits := checked[width](a, b, 0)
			switch {
			case fits:
			case isSigned: // overflow keeps to the side of the first operand
				r = ones(width)>>1 + a>>(width-1)
			default:
				r = -bit(op != ir.Sub)
			}
			return r, op != ir.Shl || b < uint64(width)
		},
		func(n wideInts, x []*big.Int) (*big.Int, bool) {
			r, ok := n.unbounded(op, x, isSigned)
			return n.clamp(r, isSigned), ok
		},
	}
}

func funnel(left bool) intRule {
	// Both take a window of the two operands side by side; this is where it starts.
	start := func(width, amount uint64) uint64 {
		if left {
			return width - amount
		}
		return amount
	}
	return intRule{
		func(width int, a, b, c uint64) (uint64, bool) {
			at := start(uint64(width), c%uint64(width))
			return a<<(uint64(width)-at) | b>>at, true
		},
		func(n wideInts, x []*big.Int) (*big.Int, bool) {
			amount := new(big.Int).Mod(x[2], big.NewInt(int64(n.width))).Uint64()
			both := new(big.Int).Lsh(x[0], uint(n.width))
			return both.Rsh(both.Or(both, x[1]), uint(start(uint64(n.width), amount))), true
		},
	}
}

func reversal(reverse func(uint64) uint64) intRule {
	return intRule{
		func(width int, a, _, _ uint64) (uint64, bool) { return reverse(a) >> (64 - width), true },
		func(n wideInts, x []*big.Int) (*big.Int, bool) {
			var digits []byte
			for _, limb := range limbs(x[0], (n.width+63)/64) {
				digits = binary.BigEndian.AppendUint64(digits, reverse(limb))
			}
			r := new(big.Int).SetBytes(digits)
			return r.Rsh(r, uint(8*len(digits)-n.width)), true
		},
	}
}

func bitField(isSigned bool) intRule {
	return intRule{narrow: func(width int, a, offset, length uint64) (uint64, bool) {
		offset, n := offset&uint64(width-1), int(length)&(width-1)
		if isSigned {
			return uint64(signed(uint64(signed(a, width)>>offset), n)), true
		}
		return a >> offset & ones(n), true
	}}
}

// permuteBytes is v_perm_b32.
func permuteBytes(high, low, selectors uint64) (r uint64) {
	source := high<<32 | low
	for at := 0; at < 32; at += 8 {
		switch selector := selectors >> at & 0xff; {
		case selector < 8:
			r |= source >> (8 * selector) & 0xff << at
		case selector < 12:
			r |= source >> (16*(selector-8) + 15) & 1 * 0xff << at
		case selector > 12:
			r |= 0xff << at
		}
	}
	return r
}

// differences sums the distances between the fields of two dwords; if masked, not where b's is zero.
func differences(a, b uint64, width int, masked bool) (sum uint64) {
	for at := 0; at < 32; at += width {
		if x, y := a>>at&ones(width), b>>at&ones(width); y != 0 || !masked {
			sum += max(x, y) - min(x, y)
		}
	}
	return sum
}

func (d *decoder) ints(rule intRule, from, to *ir.Type, args ...value) value {
	switch {
	case max(from.Bits, to.Bits) <= 64:
		return value{d.integer(rule.at(from.Bits, to.Bits), args...)}
	case rule.wide == nil:
		panic(unsupported("%v", d.inst.Callee()))
	}
	return d.wide(to, from.Bits, args, rule.wide)
}

type overflowRule struct {
	op       ir.Opcode
	isSigned bool
}

var overflowIntrinsics = map[ir.Intrinsic]overflowRule{
	ir.LLVMSaddWithOverflow: {ir.Add, true}, ir.LLVMUaddWithOverflow: {ir.Add, false},
	ir.LLVMSsubWithOverflow: {ir.Sub, true}, ir.LLVMUsubWithOverflow: {ir.Sub, false},
	ir.LLVMSmulWithOverflow: {ir.Mul, true}, ir.LLVMUmulWithOverflow: {ir.Mul, false},
}

func (d *decoder) withOverflow(rule overflowRule, operands []ir.Value) value {
	t := operands[0].Type().Scalar()
	checked := checkedOp(rule.op, rule.isSigned, min(t.Bits, 64))
	overflows := intRule{
		func(_ int, a, b, _ uint64) (uint64, bool) { _, fits := checked(a, b, 0); return bit(!fits), true },
		func(n wideInts, x []*big.Int) (*big.Int, bool) {
			r, _ := n.unbounded(rule.op, x, rule.isSigned)
			return big.NewInt(int64(bit(!n.holds(r, rule.isSigned)))), true
		},
	}
	return append(d.elementwise(operands, func(args []value) value { return d.binary(rule.op, 0, t, args[0], args[1]) }),
		d.elementwise(operands, func(args []value) value { return d.ints(overflows, t, ir.I1, args...) })...)
}
