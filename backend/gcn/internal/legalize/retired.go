package legalize

import (
	"strings"

	"wavestep/backend/internal/expand"
	"wavestep/backend/internal/rewrite"
	"wavestep/ir"
)

// atomicIntrinsics are those that an atomicrmw can stand for. Most are retired, but older releases of ROCm emit them.
var atomicIntrinsics = []struct {
	name string
	rmw  ir.RMWOp
}{
	{"atomic.inc", ir.RMWUIncWrap}, {"atomic.dec", ir.RMWUDecWrap}, {"atomic.cond.sub", ir.RMWUSubCond},
	{"atomic.csub", ir.RMWUSubSat}, {"global.atomic.csub", ir.RMWUSubSat},
	{"ds.fadd", ir.RMWFAdd}, {"global.atomic.fadd", ir.RMWFAdd}, {"flat.atomic.fadd", ir.RMWFAdd},
	{"ds.fmin", ir.RMWFMin}, {"global.atomic.fmin", ir.RMWFMin}, {"flat.atomic.fmin", ir.RMWFMin},
	{"ds.fmax", ir.RMWFMax}, {"global.atomic.fmax", ir.RMWFMax}, {"flat.atomic.fmax", ir.RMWFMax},
}

// atomicCalls turns those into instructions. They take a pointer and an operand, and some also an ordering, a scope and volatility.
var atomicCalls = expand.Rule{Name: "atomic-intrinsic", Why: "an atomicrmw says the same", Match: func(call *ir.Inst) expand.Expansion {
	if call.Intrinsic() != ir.UnknownIntrinsic || call.Site.NumArgs < 2 || !call.Arg(0).Type().IsPointer() || call.Type() != call.Arg(1).Type() {
		return nil
	}
	t := call.Type()
	for _, in := range atomicIntrinsics {
		if !strings.HasPrefix(call.Callee().Name.Text+".", "llvm.amdgcn."+in.name+".") {
			continue
		}
		switch isFloat := in.rmw == ir.RMWFAdd || in.rmw == ir.RMWFMin || in.rmw == ir.RMWFMax; {
		case isFloat && t == ir.Vector(2, ir.I16): // from before IR had bfloat
			t = ir.Vector(2, ir.BFloat)
		case isFloat && !t.Scalar().IsFloat(), !isFloat && t != ir.I32 && t != ir.I64:
			return nil
		}
		return expand.One(func(b rewrite.Builder, call *ir.Inst) ir.Value {
			props := atomicProps(call)
			props.RMW, props.Align = in.rmw, b.Layout.StoreSize(t)
			return b.Cast(ir.BitCast, b.Add(props, t, call.Arg(0), b.Cast(ir.BitCast, call.Arg(1), t)), call.Type())
		})
	}
	return nil
}}

// orderings has them by the numbers that the intrinsics use.
var orderings = map[uint64]ir.Ordering{2: ir.Monotonic, 4: ir.Acquire, 5: ir.Release, 6: ir.AcqRel}

// atomicProps promises what the instruction behind such an intrinsic always assumed.
func atomicProps(call *ir.Inst) ir.Props {
	props := ir.Props{Op: ir.AtomicRMW, Ordering: ir.SeqCst, Scope: "agent"}
	if args := call.Args(); len(args) == 5 {
		if c := ir.Number(args[2]); c != nil && orderings[c.Bits()] != ir.NotAtomic {
			props.Ordering = orderings[c.Bits()]
		}
		if !rewrite.IsInt(args[4], 0) {
			props.Flags = ir.Volatile
		}
	}
	private := int64(ir.PrivateSpace)
	props.Meta = props.Meta.With(notFineGrained, ir.Tuple()).With("amdgpu.ignore.denormal.mode", ir.Tuple())
	if call.Arg(0).Type().Space == ir.FlatSpace {
		props.Meta = props.Meta.With(notInSpaces, ir.Tuple(ir.ConstInt(ir.I32, private), ir.ConstInt(ir.I32, private+1)))
	}
	return props
}
