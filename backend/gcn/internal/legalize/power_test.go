package legalize_test

import (
	"encoding/binary"
	"math"
	"testing"

	"wavestep/ir"
	"wavestep/ir/interp"
	"wavestep/ir/launch"
	"wavestep/ir/parse"
)

// The interpreter allows llvm.pow any error, so Go's is the reference.
func TestPowerKnowsTheSpecialCases(t *testing.T) {
	module, err := parse.Module("test.ll", `define float @f(float %x, float %y) {
		%r = call float @llvm.pow.f32(float %x, float %y)
		ret float %r
	}`)
	if err != nil {
		t.Fatal(err)
	}
	program := interp.New(module, lowered, interp.Options{})
	arg := func(v float64) interp.Arg {
		return interp.Arg{Data: binary.LittleEndian.AppendUint32(nil, math.Float32bits(float32(v)))}
	}
	values := []float64{0, math.Copysign(0, -1), 1, -1, 0.5, -0.5, 2, -2, 3, -3, 2.5, math.Inf(1), math.Inf(-1), math.NaN()}
	for _, x := range values {
		for _, y := range values {
			outcome, err := program.Call(interp.Call{Function: module.Lookup(ir.Name{Text: "f"}), Args: []interp.Arg{arg(x), arg(y)}}, launch.Limits{})
			if err != nil {
				t.Fatal(err)
			}
			got, want := float64(math.Float32frombits(binary.LittleEndian.Uint32(outcome.Result.Data))), math.Pow(x, y)
			near := math.Signbit(got) == math.Signbit(want) && (got == want || math.Abs(got/want-1) < 1e-6)
			if !near && (!math.IsNaN(got) || !math.IsNaN(want)) {
				t.Errorf("pow(%v, %v) is %v, want %v", x, y, got, want)
			}
		}
	}
}
