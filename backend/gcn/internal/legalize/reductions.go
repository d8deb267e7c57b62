package legalize

import (
	"math"
	"math/big"
	"strings"

	"wavestep/backend/internal/expand"
	"wavestep/backend/internal/rewrite"
	"wavestep/ir"
	"wavestep/ir/target"
)

// laneReduction says how to combine the values of lanes: as an atomic operation would, starting from an identity.
type laneReduction struct {
	rmw      ir.RMWOp
	identity func(t *ir.Type) ir.Value
}

func integer(n int64) func(*ir.Type) ir.Value {
	return func(t *ir.Type) ir.Value { return ir.ConstInt(t, n) }
}

func float(x float64) func(*ir.Type) ir.Value {
	return func(t *ir.Type) ir.Value { return ir.ConstFloat(t, x) }
}

var laneReductions = map[string]laneReduction{
	"add": {ir.RMWAdd, integer(0)}, "sub": {ir.RMWSub, integer(0)},
	"and": {ir.RMWAnd, integer(-1)}, "or": {ir.RMWOr, integer(0)}, "xor": {ir.RMWXor, integer(0)},
	"umin": {ir.RMWUMin, integer(-1)}, "umax": {ir.RMWUMax, integer(0)},
	"min":  {ir.RMWMin, func(t *ir.Type) ir.Value { return ir.ConstBig(t, rewrite.Ones(t.Bits-1)) }},
	"max":  {ir.RMWMax, func(t *ir.Type) ir.Value { return ir.ConstBig(t, new(big.Int).Not(rewrite.Ones(t.Bits-1))) }},
	"fadd": {ir.RMWFAdd, float(math.Copysign(0, -1))}, "fsub": {ir.RMWFSub, float(0)},
	"fmin": {ir.RMWFMin, float(math.NaN())}, "fmax": {ir.RMWFMax, float(math.NaN())},
}

// waveReductions visits the active lanes in a loop. Selection does that itself for most operations on i32.
func waveReductions(cpu *target.CPU) expand.Rule {
	return expand.Rule{Name: "wave-reduction", Why: "no instruction combines all lanes", Match: func(call *ir.Inst) expand.Expansion {
		t := call.Type()
		if in := call.Intrinsic(); in == ir.NotIntrinsic || in != ir.UnknownIntrinsic && t == ir.I32 {
			return nil
		}
		name, ok := strings.CutPrefix(call.Callee().IntrinsicName(), "llvm.amdgcn.wave.reduce.")
		r, isKnown := laneReductions[name]
		if !ok || !isKnown || name[0] == 'f' && !t.IsFloat() || name[0] != 'f' && t != ir.I32 && t != ir.I64 {
			return nil
		}
		return expand.One(func(b rewrite.Builder, call *ir.Inst) ir.Value {
			active := b.Intrinsic(ir.GCNBallot, ir.Int(cpu.WaveSize), ir.ConstBool(true))
			return b.While([]ir.Value{r.identity(t), active},
				func(state []ir.Value) ir.Value { return b.CompareInt(ir.IntNE, state[1], 0) },
				func(state []ir.Value) []ir.Value {
					total, left := state[0], state[1]
					lane := b.Cast(ir.Trunc, b.Apply(ir.LLVMCttz, left, ir.ConstBool(true)), ir.I32)
					v := b.Apply(ir.GCNReadlane, call.Arg(0), lane)
					if op, ok := rmwOperators[r.rmw]; ok {
						total = b.Op(op, total, v)
					} else {
						total = b.Apply(rmwIntrinsics[r.rmw], total, v)
					}
					return []ir.Value{total, b.Op(ir.And, left, b.OpInt(ir.Sub, left, 1))}
				})[0]
		})
	}}
}
