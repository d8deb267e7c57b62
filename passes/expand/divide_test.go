package expand_test

import (
	"math"
	"math/rand/v2"
	"testing"

	"wavestep/ir"
	"wavestep/ir/fp"
	"wavestep/ir/parse"
	"wavestep/ir/target"
	"wavestep/passes/expand"
)

var operators = []ir.Opcode{ir.UDiv, ir.SDiv, ir.URem, ir.SRem}

// expansion is straight-line code that divides its function's two arguments.
type expansion struct {
	op     ir.Opcode
	fn     *ir.Function
	result ir.Value
}

func build(t *testing.T, op ir.Opcode, small bool) expansion {
	t.Helper()
	module, err := parse.Module("t.ll", "define void @f(i32 %x, i32 %y) {\nret void\n}")
	if err != nil {
		t.Fatal(err)
	}
	f, err := module.Lookup(ir.Name{Text: "f"}).Body()
	if err != nil {
		t.Fatal(err)
	}
	b, x, y := ir.NewBuilder(ir.AtStart(f.Entry()), nil), f.Args()[0], f.Args()[1]
	if small {
		cpu, _ := target.Lookup("gfx900")
		return expansion{op, f, expand.DivideSmall(b, cpu, op, x, y)}
	}
	return expansion{op, f, expand.Divide(b, op, x, y)}
}

// exact reports whether the code divides correctly when rcp is so many steps from the nearest float.
func (e expansion) exact(x, y int64, rcpError int) bool {
	a, b := ir.ConstInt(ir.I32, x), ir.ConstInt(ir.I32, y)
	values := map[ir.Value]ir.Value{e.fn.Args()[0]: a, e.fn.Args()[1]: b}
	for inst := e.fn.Entry().First(); inst.Op != ir.Ret; inst = inst.Next() {
		operands := inst.Operands()
		for i, v := range operands {
			if known, ok := values[v]; ok {
				operands[i] = known
			}
		}
		arg := func(i int) uint64 { return ir.Number(operands[1+i]).Bits() }
		switch inst.Intrinsic() {
		case ir.GCNRcp:
			values[inst] = ir.ConstBits(ir.Float, fp.Single.Rcp(arg(0))+uint64(rcpError))
		case ir.LLVMTrunc:
			values[inst] = ir.ConstBits(ir.Float, fp.Single.Trunc(arg(0)))
		case ir.LLVMFabs:
			values[inst] = ir.ConstBits(ir.Float, fp.Single.Abs(arg(0)))
		case ir.GCNFmadFtz:
			values[inst] = ir.ConstBits(ir.Float, fp.Single.Mad(arg(0), arg(1), arg(2)))
		default:
			values[inst] = ir.Fold(inst.Props(), inst.Type(), operands...)
		}
	}
	want := ir.Fold(ir.Props{Op: e.op}, ir.I32, a, b)
	return ir.Number(want) == nil || ir.Same(values[e.result], want)
}

func TestSmallDivisionSurvivesAnInexactReciprocal(t *testing.T) {
	const limit = 1 << expand.SmallDividendBits
	random := rand.New(rand.NewPCG(1, 2))
	for _, op := range operators {
		e := build(t, op, true)
		for range 400 {
			// The hardest dividends are the largest, at a multiple of the divisor or just below.
			y := 1 + random.Int64N(1<<random.IntN(23))
			for _, x := range []int64{limit / y * y, limit/y*y - 1, limit} {
				y := y
				if op == ir.SDiv || op == ir.SRem {
					x, y = x*(1-2*random.Int64N(2)), y*(1-2*random.Int64N(2))
				}
				for rcpError := -1; rcpError <= 1; rcpError++ {
					if !e.exact(x, y, rcpError) {
						t.Fatalf("%v %d, %d is wrong with rcp off by %d", op, x, y, rcpError)
					}
				}
			}
		}
	}
}

func TestSmallDivisionCannotTakeOneBitMore(t *testing.T) {
	const limit = 2 << expand.SmallDividendBits
	e := build(t, ir.UDiv, true)
	for y := int64(1); y < 1000; y++ {
		if !e.exact(limit/y*y-1, y, 1) {
			return
		}
	}
	t.Error("found no wrong quotient, so the limit may be too cautious")
}

func TestDivision(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	numbers := []int64{0, 1, 2, 3, -1, -2, 1<<24 + 1, math.MaxInt32, math.MinInt32, math.MinInt32 + 1}
	for range 30 {
		numbers = append(numbers, int64(random.Int32()>>random.IntN(31))*(1-2*random.Int64N(2)))
	}
	for _, op := range operators {
		e := build(t, op, false)
		for _, x := range numbers {
			for _, y := range numbers[1:] {
				if y != 0 && (!e.exact(x, y, 0) || !e.exact(x, y, -1)) {
					t.Fatalf("%v %d, %d is wrong", op, x, y)
				}
			}
		}
	}
}
