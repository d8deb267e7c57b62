package mirexec

// This file has the arithmetic among the generic opcodes. A result that would be poison is some number.

import (
	"math"
	"math/bits"
	"slices"
	"strings"

	"wavestep/backend/gcn/isa"
	"wavestep/ir/fp"
)

func (f *function) uses(from int) (places []place) {
	for i := from; i < len(f.inst.Uses); i++ {
		places = append(places, f.use(i))
	}
	return places
}

func (f *function) arithmetic() {
	name := f.inst.Opcode
	if op := targetOpcode(name); op != "" {
		f.asReal(op, f.uses(0))
		return
	}
	if len(f.inst.Defs) == 0 || len(f.inst.Uses) == 0 {
		panic(unsupported("%s", name))
	}
	dst := f.def(0)
	switch name {
	case "G_ICMP", "G_FCMP":
		f.elementwise(dst, f.comparison(f.operand(0).Name, f.use(1).width()), f.uses(1)...)
	case "G_AND", "G_OR", "G_XOR":
		f.bitwise(dst, integerFormula(name, 64))
	case "G_FCANONICALIZE":
		f.canonicalize(dst, f.use(0))
	case "G_FPEXT", "G_FPTRUNC", "G_FPTOSI", "G_FPTOUI", "G_FPTOSI_SAT", "G_FPTOUI_SAT", "G_SITOFP", "G_UITOFP":
		f.elementwise(dst, f.conversion(name, f.use(0).width(), dst.width()), f.use(0))
	case "G_FLDEXP", "G_STRICT_FLDEXP":
		format, width := f.format(dst.width()), f.use(1).width()
		f.elementwise(dst, func(a, n, _ uint64) uint64 { return format.Ldexp(a, int(max(min(signed(n, width), 1<<20), -1<<20))) }, f.uses(0)...)
	case "G_FCOPYSIGN":
		format, sign := f.format(dst.width()), f.format(f.use(1).width()).Sign()
		f.elementwise(dst, func(a, b, _ uint64) uint64 { return format.Abs(a) | format.Sign()*flag(b&sign != 0) }, f.uses(0)...)
	case "G_UBFX", "G_SBFX":
		f.bitField(dst)
	case "G_AMDGPU_MAD_U64_U32":
		f.asReal("v_mad_u64_u32", f.uses(0))
	case "G_AMDGPU_MAD_I64_I32":
		f.asReal("v_mad_i64_i32", f.uses(0))
	default:
		width := f.use(0).width()
		if len(f.inst.Defs) == 2 {
			first, second := f.twoResults(name, width)
			f.elementwise(f.def(1), second, f.uses(0)...)
			f.elementwise(dst, first, f.uses(0)...)
			return
		}
		f.elementwise(dst, f.formula(name, width), f.uses(0)...)
	}
}

// targetOpcode returns the instruction that one of AMDGPU's own generic opcodes stands for, or "". A star is the width.
func targetOpcode(name string) string {
	name, _ = strings.CutPrefix(name, "G_AMDGPU_")
	switch name {
	case "FFBH_U32", "FFBL_B32", "CVT_F32_UBYTE0", "CVT_F32_UBYTE1", "CVT_F32_UBYTE2", "CVT_F32_UBYTE3", "CVT_PK_I16_I32":
		return "v_" + strings.ToLower(name)
	case "RCP_IFLAG":
		return "v_rcp_iflag_f32"
	case "SMED3":
		return "v_med3_i*"
	case "UMED3":
		return "v_med3_u*"
	case "FMED3":
		return "v_med3_f*"
	}
	return ""
}

// bitField extracts one. What regbankselect leaves in a VGPR it means as v_bfe, which cannot take a whole dword.
func (f *function) bitField(dst place) {
	name := f.inst.Opcode
	if r := f.registers[f.inst.Defs[0].Name]; r != nil && r.class != "_" && dst.bank == vectorBank && dst.bits == 32 {
		f.asReal(map[string]string{"G_UBFX": "v_bfe_u32", "G_SBFX": "v_bfe_i32"}[name], f.uses(0))
		return
	}
	f.compute(dst, f.formula(name, dst.width()), f.uses(0)...)
}

// bitwise takes operands of any size.
func (f *function) bitwise(dst place, op formula) {
	for offset := 0; offset < dst.typ.size(); offset += 64 {
		width := min(64, dst.typ.size()-offset)
		f.compute(dst.part(offset, width), op, f.use(0).part(offset, width), f.use(1).part(offset, width))
	}
}

func (f *function) format(width int) fp.Format {
	if width != 16 && width != 32 && width != 64 {
		panic(unsupported("%s on %d bits", f.describe(), width))
	}
	return fp.OfWidth(width)
}

// formula returns that of an opcode whose first operand has so many bits.
func (f *function) formula(name string, width int) formula {
	op := integerFormula(name, width)
	if op == nil && floatFormula(name, fp.Single) != nil {
		op = floatFormula(name, f.format(width))
	}
	if op == nil {
		panic(unsupported("%s", f.inst.Opcode))
	}
	return op
}

// canonicalize is the one generic opcode that must flush where the mode says so. The others may.
func (f *function) canonicalize(dst, src place) {
	format := f.format(dst.width())
	flushes := f.allocate(place{bank: scalarBank, bits: 32})
	f.do(func(w *wave) { w.set(&flushes, 0, flag(w.Flushes(format))) })
	f.elementwise(dst, func(a, flushes, _ uint64) uint64 {
		if flushes != 0 {
			a = format.Flush(a)
		}
		return format.Canonicalize(a)
	}, src, flushes)
}

// floatPredicates is in the order of their bits: equal, greater, less and unordered.
var floatPredicates = strings.Fields("false oeq ogt oge olt ole one ord uno ueq ugt uge ult ule une true")

var integerPredicates = map[string]isa.Cond{
	"eq": isa.Equal, "ne": isa.Less | isa.Greater, "lt": isa.Less, "le": isa.Less | isa.Equal, "gt": isa.Greater, "ge": isa.Greater | isa.Equal,
}

func (f *function) comparison(operand string, width int) formula {
	kind, predicate, _ := strings.Cut(strings.TrimSuffix(operand, ")"), "(")
	if holds := slices.Index(floatPredicates, predicate); kind == "floatpred" && holds >= 0 {
		format := f.format(width)
		return func(a, b, _ uint64) uint64 {
			x, y := format.Float(a), format.Float(b)
			outcome := flag(x == y) | flag(x > y)<<1 | flag(x < y)<<2 | flag(math.IsNaN(x) || math.IsNaN(y))<<3
			return flag(uint64(holds)&outcome != 0)
		}
	}
	holds, bias := integerPredicates[strings.TrimLeft(predicate, "su")], flag(strings.HasPrefix(predicate, "s"))<<(width-1)
	if kind != "intpred" || holds == 0 {
		f.refuseForm()
	}
	return func(a, b, _ uint64) uint64 {
		a, b = a^bias, b^bias
		return flag(a < b && holds&isa.Less != 0 || a == b && holds&isa.Equal != 0 || a > b && holds&isa.Greater != 0)
	}
}

func (f *function) conversion(name string, from, to int) formula {
	switch name {
	case "G_SITOFP":
		format := f.format(to)
		return func(a, _, _ uint64) uint64 { return format.FromInt(signed(a, from)) }
	case "G_UITOFP":
		return unary(f.format(to).FromUint)
	}
	source := f.format(from)
	switch name {
	case "G_FPTOSI", "G_FPTOSI_SAT":
		return func(a, _, _ uint64) uint64 { return uint64(source.ToInt(a, to)) }
	case "G_FPTOUI", "G_FPTOUI_SAT":
		return func(a, _, _ uint64) uint64 { return source.ToUint(a, to) }
	}
	target := f.format(to)
	return func(a, _, _ uint64) uint64 { return target.Convert(source, a) }
}

func unary(op func(uint64) uint64) formula { return func(a, _, _ uint64) uint64 { return op(a) } }
func pairwise(op func(a, b uint64) uint64) formula {
	return func(a, b, _ uint64) uint64 { return op(a, b) }
}

// twoResults returns the formulas of an opcode with a second result, such as a carry.
func (f *function) twoResults(name string, width int) (first, second formula) {
	if name == "G_FFREXP" {
		format := f.format(width)
		return func(a, _, _ uint64) uint64 {
				fraction, _ := format.Frexp(a)
				return fraction
			}, func(a, _, _ uint64) uint64 {
				_, exponent := format.Frexp(a)
				return uint64(exponent)
			}
	}
	carries := flag(len(f.inst.Uses) > 2)
	sum := func(a, b, c uint64) uint64 { return a + b + c&carries }
	difference := func(a, b, c uint64) uint64 { return a - b - c&carries }
	top := func(x uint64) uint64 { return x >> (width - 1) & 1 }
	switch name {
	case "G_UADDO", "G_UADDE":
		return sum, func(a, b, c uint64) uint64 { return top(a&b | (a|b)&^sum(a, b, c)) }
	case "G_USUBO", "G_USUBE":
		return difference, func(a, b, c uint64) uint64 { return top(^a&b | ^(a^b)&difference(a, b, c)) }
	case "G_SADDO", "G_SADDE":
		return sum, func(a, b, c uint64) uint64 { return top(^(a ^ b) & (a ^ sum(a, b, c))) }
	case "G_SSUBO", "G_SSUBE":
		return difference, func(a, b, c uint64) uint64 { return top((a ^ b) & (a ^ difference(a, b, c))) }
	case "G_UMULO":
		high := integerFormula("G_UMULH", width)
		return multiply, func(a, b, _ uint64) uint64 { return flag(high(a, b, 0) != 0) }
	case "G_SMULO":
		high := integerFormula("G_SMULH", width)
		return multiply, func(a, b, _ uint64) uint64 { return flag((high(a, b, 0)+top(a*b))&ones(width) != 0) }
	case "G_UDIVREM":
		return integerFormula("G_UDIV", width), integerFormula("G_UREM", width)
	case "G_SDIVREM":
		return integerFormula("G_SDIV", width), integerFormula("G_SREM", width)
	}
	panic(unsupported("%s", name))
}

// integerFormula returns nil for an opcode that has none. Operands come without the bits beyond the width.
func integerFormula(name string, width int) formula {
	n, unused := uint64(width), max(64-width, 0)
	s := func(a uint64) int64 { return signed(a, width) }
	pick := func(first bool, a, b uint64) uint64 { return b ^ (a^b)&-flag(first) }
	// limit returns the signed number of the greatest magnitude that has the sign of a.
	limit := func(a uint64) uint64 { return ones(width-1) + flag(s(a) < 0) }
	high := func(hi, lo uint64) uint64 { return hi<<unused | lo>>n }
	switch name {
	case "G_ADD", "G_PTR_ADD":
		return add
	case "G_SUB":
		return subtract
	case "G_MUL", "G_AMDGPU_S_MUL_U64_U32", "G_AMDGPU_S_MUL_I64_I32":
		return multiply
	case "G_AND", "G_PTRMASK":
		return func(a, b, _ uint64) uint64 { return a & b }
	case "G_OR":
		return func(a, b, _ uint64) uint64 { return a | b }
	case "G_XOR":
		return func(a, b, _ uint64) uint64 { return a ^ b }
	case "G_SHL":
		return func(a, b, _ uint64) uint64 { return a << (b % n) }
	case "G_LSHR":
		return func(a, b, _ uint64) uint64 { return a >> (b % n) }
	case "G_ASHR":
		return func(a, b, _ uint64) uint64 { return uint64(s(a) >> (b % n)) }
	case "G_FSHL":
		return func(a, b, c uint64) uint64 { return a<<(c%n) | b>>(n-c%n) }
	case "G_FSHR":
		return func(a, b, c uint64) uint64 { return a<<(n-c%n) | b>>(c%n) }
	case "G_ROTL":
		return func(a, b, _ uint64) uint64 { return a<<(b%n) | a>>(n-b%n) }
	case "G_ROTR":
		return func(a, b, _ uint64) uint64 { return a<<(n-b%n) | a>>(b%n) }
	case "G_UDIV":
		return func(a, b, _ uint64) uint64 { return a / max(b, 1) }
	case "G_UREM":
		return func(a, b, _ uint64) uint64 { return a % max(b, 1) }
	case "G_SDIV":
		return func(a, b, _ uint64) uint64 { return uint64(s(a) / s(max(b, 1))) }
	case "G_SREM":
		return func(a, b, _ uint64) uint64 { return uint64(s(a) % s(max(b, 1))) }
	case "G_UMULH":
		return func(a, b, _ uint64) uint64 { return high(bits.Mul64(a, b)) }
	case "G_SMULH":
		return func(a, b, _ uint64) uint64 {
			return high(bits.Mul64(a, b)) - b*flag(s(a) < 0) - a*flag(s(b) < 0)
		}
	case "G_UMIN":
		return func(a, b, _ uint64) uint64 { return min(a, b) }
	case "G_UMAX":
		return func(a, b, _ uint64) uint64 { return max(a, b) }
	case "G_SMIN":
		return func(a, b, _ uint64) uint64 { return uint64(min(s(a), s(b))) }
	case "G_SMAX":
		return func(a, b, _ uint64) uint64 { return uint64(max(s(a), s(b))) }
	case "G_ABS":
		return func(a, _, _ uint64) uint64 { return pick(s(a) < 0, -a, a) }
	case "G_UCMP":
		return func(a, b, _ uint64) uint64 { return flag(a > b) - flag(a < b) }
	case "G_SCMP":
		return func(a, b, _ uint64) uint64 { return flag(s(a) > s(b)) - flag(s(a) < s(b)) }
	case "G_UADDSAT":
		return func(a, b, _ uint64) uint64 { return a + min(b, ones(width)-a) }
	case "G_USUBSAT":
		return func(a, b, _ uint64) uint64 { return a - min(a, b) }
	case "G_SADDSAT":
		return func(a, b, _ uint64) uint64 { return pick(s(^(a^b)&(a^(a+b))) < 0, limit(a), a+b) }
	case "G_SSUBSAT":
		return func(a, b, _ uint64) uint64 { return pick(s((a^b)&(a^(a-b))) < 0, limit(a), a-b) }
	case "G_CTPOP":
		return func(a, _, _ uint64) uint64 { return uint64(bits.OnesCount64(a)) }
	case "G_CTLZ", "G_CTLZ_ZERO_UNDEF":
		return func(a, _, _ uint64) uint64 { return uint64(width - bits.Len64(a)) }
	case "G_CTTZ", "G_CTTZ_ZERO_UNDEF":
		return func(a, _, _ uint64) uint64 { return uint64(min(bits.TrailingZeros64(a), width)) }
	case "G_BSWAP":
		return func(a, _, _ uint64) uint64 { return bits.ReverseBytes64(a) >> unused }
	case "G_BITREVERSE":
		return func(a, _, _ uint64) uint64 { return bits.Reverse64(a) >> unused }
	case "G_SEXT_INREG":
		return func(a, b, _ uint64) uint64 { return uint64(signed(a, int(min(b, 64)))) }
	case "G_UBFX":
		return func(a, b, c uint64) uint64 { return a >> (b % n) & ones(int(min(c, 64))) }
	case "G_SBFX":
		return func(a, b, c uint64) uint64 { return uint64(signed(uint64(s(a)>>(b%n)), int(min(c, 64)))) }
	}
	return nil
}

// floatFormula returns nil for an opcode that has none.
func floatFormula(name string, f fp.Format) formula {
	library := func(fn func(float64) float64) formula {
		return func(a, _, _ uint64) uint64 { return f.Round(fn(f.Float(a))) }
	}
	switch strings.Replace(name, "_STRICT_", "_", 1) {
	case "G_FADD":
		return pairwise(f.Add)
	case "G_FSUB":
		return pairwise(f.Sub)
	case "G_FMUL":
		return pairwise(f.Mul)
	case "G_FDIV":
		return pairwise(f.Div)
	case "G_FREM":
		return pairwise(f.Rem)
	case "G_FMA":
		return f.FMA
	case "G_FMAD":
		return f.Mad
	case "G_FNEG":
		return unary(f.Neg)
	case "G_FABS":
		return unary(f.Abs)
	case "G_FSQRT":
		return unary(f.Sqrt)
	case "G_FMINNUM", "G_FMINIMUMNUM":
		return pairwise(f.MinNum)
	case "G_FMAXNUM", "G_FMAXIMUMNUM":
		return pairwise(f.MaxNum)
	case "G_FMINNUM_IEEE":
		return pairwise(f.MinIEEE)
	case "G_FMAXNUM_IEEE":
		return pairwise(f.MaxIEEE)
	case "G_FMINIMUM":
		return pairwise(f.Minimum)
	case "G_FMAXIMUM":
		return pairwise(f.Maximum)
	case "G_AMDGPU_CLAMP":
		return unary(f.Clamp)
	case "G_FFLOOR":
		return unary(f.Floor)
	case "G_FCEIL":
		return unary(f.Ceil)
	case "G_INTRINSIC_TRUNC":
		return unary(f.Trunc)
	case "G_INTRINSIC_ROUND":
		return unary(f.RoundAway)
	case "G_FRINT", "G_FNEARBYINT", "G_INTRINSIC_ROUNDEVEN":
		return unary(f.RoundEven)
	case "G_IS_FPCLASS":
		return func(a, classes, _ uint64) uint64 { return flag(f.Is(a, fp.Class(classes))) }
	case "G_FEXP":
		return library(math.Exp)
	case "G_FEXP2":
		return library(math.Exp2)
	case "G_FEXP10":
		return library(func(x float64) float64 { return math.Pow(10, x) })
	case "G_FLOG":
		return library(math.Log)
	case "G_FLOG2":
		return library(math.Log2)
	case "G_FLOG10":
		return library(math.Log10)
	case "G_FSIN":
		return library(math.Sin)
	case "G_FCOS":
		return library(math.Cos)
	case "G_FPOW":
		return func(a, b, _ uint64) uint64 { return f.Round(math.Pow(f.Float(a), f.Float(b))) }
	}
	return nil
}
