package known

import (
	"fmt"
	"math/rand/v2"
	"testing"

	"wavestep/ir"
)

// members lists the numbers that have some known bits.
func members(k Bits) (all []uint64) {
	for n := range k.mask() + 1 {
		if has(k, n) {
			all = append(all, n)
		}
	}
	return all
}

func has(k Bits, n uint64) bool { return n&k.Zero == 0 && n&k.One == k.One }

// checkSound tries a transfer function on random facts of a few bits, against every pair
// of numbers that they allow. compute reports false for poison.
func checkSound(t *testing.T, name string, transfer func(x, y Bits) Bits, compute func(k Bits, a, b uint64) (uint64, bool)) {
	random := rand.New(rand.NewPCG(1, 1))
	for range 600 {
		width := 1 + random.IntN(6)
		pick := func() Bits {
			value, known := exactly(width, random.Uint64()), random.Uint64()|random.Uint64()
			return Bits{width, value.Zero & known, value.One & known}
		}
		x, y := pick(), pick()
		k := transfer(x, y)
		if k.conflicts() || (k.Zero|k.One)&^k.mask() != 0 {
			t.Fatalf("%s of %v and %v is malformed: %#v", name, x, y, k)
		}
		for _, a := range members(x) {
			for _, b := range members(y) {
				if n, ok := compute(x, a, b); ok && !has(k, n&k.mask()) {
					t.Fatalf("%s of %v and %v is said to be %v, but %d and %d give %b", name, x, y, k, a, b, n)
				}
			}
		}
	}
}

// operate computes an operator, and whether its flags hold, by doing it again in more bits.
func operate(op ir.Opcode, flags ir.Flags, k Bits, a, b uint64) (uint64, bool) {
	fold := func(op ir.Opcode, t *ir.Type, a, b int64) *ir.Const {
		return ir.Number(ir.Fold(ir.Props{Op: op}, t, ir.ConstInt(t, a), ir.ConstInt(t, b)))
	}
	narrow, signedB := ir.Int(k.Width), k.signed(b)
	result := fold(op, narrow, int64(a), int64(b))
	if op == ir.Shl {
		signedB = int64(b)
	}
	lost := map[ir.Opcode]ir.Opcode{ir.UDiv: ir.URem, ir.SDiv: ir.SRem}[op]
	switch {
	case result == nil,
		flags.Has(ir.NUW) && fold(op, ir.I64, int64(a), int64(b)).Bits() != result.Bits(),
		flags.Has(ir.NSW) && fold(op, ir.I64, k.signed(a), signedB).Int() != result.Int(),
		flags.Has(ir.Exact) && lost != ir.NoOpcode && !fold(lost, narrow, int64(a), int64(b)).IsZero(),
		flags.Has(ir.Exact) && lost == ir.NoOpcode && a&lowMask(int(b)) != 0:
		return 0, false
	}
	return result.Bits(), true
}

func TestOperatorsAreSound(t *testing.T) {
	wrapping, exact := []ir.Flags{ir.NUW, ir.NSW, ir.NUW | ir.NSW}, []ir.Flags{ir.Exact}
	flagsOf := map[ir.Opcode][]ir.Flags{ir.Add: wrapping, ir.Sub: wrapping, ir.Mul: wrapping, ir.Shl: wrapping,
		ir.UDiv: exact, ir.SDiv: exact, ir.LShr: exact, ir.AShr: exact}
	for op := ir.Add; op <= ir.Xor; op++ {
		for _, flags := range append(flagsOf[op], 0) {
			checkSound(t, fmt.Sprint(op, " ", flags),
				func(x, y Bits) Bits { return binary(op, flags, x, y) },
				func(k Bits, a, b uint64) (uint64, bool) { return operate(op, flags, k, a, b) })
		}
	}
}

func TestIntrinsicsAreSound(t *testing.T) {
	clamp := func(k Bits, n int64) uint64 { return uint64(min(max(n, -int64(k.sign())), int64(k.sign()-1))) }
	for in, compute := range map[ir.Intrinsic]func(k Bits, a, b uint64) uint64{
		ir.LLVMUmax:    func(_ Bits, a, b uint64) uint64 { return max(a, b) },
		ir.LLVMUmin:    func(_ Bits, a, b uint64) uint64 { return min(a, b) },
		ir.LLVMSmax:    func(k Bits, a, b uint64) uint64 { return uint64(max(k.signed(a), k.signed(b))) },
		ir.LLVMSmin:    func(k Bits, a, b uint64) uint64 { return uint64(min(k.signed(a), k.signed(b))) },
		ir.LLVMUaddSat: func(k Bits, a, b uint64) uint64 { return min(a+b, k.mask()) },
		ir.LLVMUsubSat: func(_ Bits, a, b uint64) uint64 { return a - min(a, b) },
		ir.LLVMSaddSat: func(k Bits, a, b uint64) uint64 { return clamp(k, k.signed(a)+k.signed(b)) },
		ir.LLVMSsubSat: func(k Bits, a, b uint64) uint64 { return clamp(k, k.signed(a)-k.signed(b)) },
	} {
		checkSound(t, in.String(), binaryIntrinsics[in], func(k Bits, a, b uint64) (uint64, bool) { return compute(k, a, b), true })
	}
	for _, minIsPoison := range []bool{false, true} {
		checkSound(t, "abs", func(x, _ Bits) Bits { return absolute(x, minIsPoison) }, func(k Bits, a, _ uint64) (uint64, bool) {
			return uint64(max(k.signed(a), -k.signed(a))), !minIsPoison || a != k.sign()
		})
	}
}
