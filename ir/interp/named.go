package interp

import (
	"math"
	"slices"
	"strings"

	"wavestep/ir"
	"wavestep/ir/fp"
)

// The intrinsics that the compiler has no number for are told apart by name. The verifier
// has checked their types.

// named decodes one of those.
func (d *decoder) named(inst *ir.Inst) value {
	name, isGCN := strings.CutPrefix(inst.Callee().IntrinsicName(), "llvm.amdgcn.")
	families := []func(name string) (value, bool){d.generic}
	if name == "" {
		name, families = strings.TrimPrefix(inst.Callee().Name.Text, "llvm.amdgcn."), []func(string) (value, bool){d.retiredAtomic}
	}
	if isGCN {
		families = []func(string) (value, bool){d.hint, d.arithmeticNamed, d.permlane, d.buffer, d.transfer, d.matrix, d.dot, d.convertSmall}
	}
	if inst.Callee().HasOldSignature() {
		panic(d.unsupportedTypes())
	}
	for _, family := range families {
		if result, ok := family(name); ok {
			return result
		}
	}
	panic(unsupported("%v", inst.Callee()))
}

// hints only bear on timing, caches and tracing.
var hints = strings.Fields(`iglp.opt s.setprio.inc.wg s.sleep.var s.incperflevel s.decperflevel s.ttracedata s.ttracedata.imm
	s.wait.loadcnt s.wait.storecnt s.wait.dscnt s.wait.kmcnt s.wait.expcnt s.wait.samplecnt s.wait.bvhcnt s.wait.event.export.ready
	s.dcache.inv.vol s.dcache.wb s.dcache.wb.vol buffer.wbinvl1.sc s.prefetch.data s.buffer.prefetch.data flat.prefetch global.prefetch`)

func (d *decoder) hint(name string) (value, bool) {
	switch name {
	case "s.barrier.signal", "s.barrier.signal.isfirst", "s.barrier.wait":
		return d.splitBarrier(name == "s.barrier.wait"), true
	case "wave.id":
		return value{d.uniform(func(w *wave) cell { return cell{bits: uint64(w.first / d.cpu.waveSize)} })}, true
	}
	return nil, slices.Contains(hints, name)
}

func (d *decoder) splitBarrier(waits bool) value {
	if id := int16(d.immediate(0)); id != -1 {
		panic(unsupported("%v on barrier %d, which is not the work-group's", d.inst.Callee(), id))
	}
	if waits {
		d.emitYielding((*wave).await)
		return nil
	}
	isFirst := d.uniform((*wave).signal)
	return value{isFirst}[:len(d.widthsOf(d.inst.Type()))]
}

var namedInts = map[string]intRule{
	"prng.b32":       plain(func(a, _, _ uint64) uint64 { return uint64(nextRandom(uint32(a))) }),
	"ashr.pk.i8.i32": shiftAndPack(-128, 127),
	"ashr.pk.u8.i32": shiftAndPack(0, 255),
	"s.quadmask":     plain(func(a, _, _ uint64) uint64 { return spread(a, 4, 1) }),
	"s.wqm":          plain(func(a, _, _ uint64) uint64 { return spread(a, 4, 4) }),
	"s.bitreplicate": plain(func(a, _, _ uint64) uint64 { return spread(a, 1, 2) }),
	"cvt.off.f32.i4": plain(func(a, _, _ uint64) uint64 { return fp.Single.Round(float64(signed(a, 4)) / 16) }),
}

// nextRandom steps the hardware's shift register.
func nextRandom(x uint32) uint32 { return x<<1 ^ x>>31*197 }

func shiftAndPack(low, high int64) intRule {
	return plain(func(a, b, amount uint64) uint64 {
		narrow := func(x uint64) uint64 { return uint64(min(max(signed(x, 32)>>(amount&31), low), high)) & 0xff }
		return narrow(a) | narrow(b)<<8
	})
}

// spread gives a field of ones for each field of a that is not zero.
func spread(a uint64, from, to int) (r uint64) {
	for i := range 64 / max(from, to) {
		r |= bit(a>>(i*from)&ones(from) != 0) * ones(to) << (i * to)
	}
	return r
}

func truthTable(table int) intRule {
	return plain(func(a, b, c uint64) (r uint64) {
		for row := range uint64(8) {
			literal := func(x uint64, place int) uint64 { return x ^ (row>>place&1 - 1) }
			r |= literal(a, 2) & literal(b, 1) & literal(c, 0) & -(uint64(table) >> row & 1)
		}
		return r
	})
}

func legacyFMA(f fp.Format, a, b, c uint64) uint64 {
	if f.Abs(a) == 0 || f.Abs(b) == 0 {
		return f.Add(0, c)
	}
	return f.FMA(a, b, c)
}

// legacyFMAByManual hands on the addend where the product is zero, even if that is -0. LLVM folds the sum.
func legacyFMAByManual(f fp.Format, a, b, c uint64) uint64 {
	if f.Abs(a) == 0 || f.Abs(b) == 0 {
		return c
	}
	return f.FMA(a, b, c)
}

// normalized maps [-1, 1] or [0, 1] to the integers of 16 bits.
func normalized(isSigned bool) floatRule {
	lowest, steps := 0.0, float64(math.MaxUint16)
	if isSigned {
		lowest, steps = -1, math.MaxInt16
	}
	return unary(func(f fp.Format, a uint64) uint64 {
		if f.IsNaN(a) {
			return 0
		}
		return uint64(int64(math.RoundToEven(min(max(f.Float(a), lowest), 1) * steps)))
	}, monotone)
}

func (d *decoder) arithmeticNamed(name string) (value, bool) {
	t, args := d.inst.Type(), d.inst.Args()
	rule, isInt := namedInts[name]
	switch name {
	case "bitop3":
		rule, isInt, args = truthTable(d.immediate(3)), true, args[:3]
	case "fma.legacy":
		return d.floats(floatRule{eval: legacyFMA, other: legacyFMAByManual, traits: monotone}, t, args...), true
	case "dead":
		return d.value(ir.Poison(t)), true
	case "cvt.pknorm.i16", "cvt.pknorm.u16":
		rule := normalized(name == "cvt.pknorm.i16")
		return append(d.floats(rule, ir.I16, args[0]), d.floats(rule, ir.I16, args[1])...), true
	case "wave.reduce.sub":
		if t.IsInt() && t.Bits <= 64 {
			return d.binary(ir.Sub, 0, t, value{d.number(0)}, d.reduceLanes(binaryOp(ir.Add, 0, t.Bits))), true
		}
	case "cvt.pk.i16":
		return d.packPair(plain(func(a, _, _ uint64) uint64 { return uint64(min(max(signed(a, 32), -1<<15), 1<<15-1)) })), true
	case "cvt.pk.u16":
		return d.packPair(plain(func(a, _, _ uint64) uint64 { return min(a, 1<<16-1) })), true
	}
	if !isInt {
		return nil, false
	}
	if !ir.SameShape(t, args[0].Type()) {
		panic(d.unsupportedTypes())
	}
	return d.elementwise(args, func(scalars []value) value { return d.ints(rule, args[0].Type().Scalar(), t.Scalar(), scalars...) }), true
}

func (d *decoder) packPair(narrow intRule) value {
	return append(d.ints(narrow, ir.I32, ir.I16, d.arg(0)), d.ints(narrow, ir.I32, ir.I16, d.arg(1))...)
}

var roundings = map[ir.MDString]fp.Rounding{
	"round.tonearest": fp.NearestEven, "round.upward": fp.Upward, "round.downward": fp.Downward, "round.towardzero": fp.TowardZero,
}

// generic decodes the intrinsics of no target.
func (d *decoder) generic(name string) (value, bool) {
	inst, t := d.inst, d.inst.Type()
	switch name {
	case "llvm.fptrunc.round":
		text, _ := inst.Arg(1).(*ir.MetadataValue).Metadata.(ir.MDString)
		mode, known := roundings[text]
		source, _ := floatFormat(inst.Arg(0).Type())
		if !known || !ir.SameShape(t, inst.Arg(0).Type()) {
			return nil, false
		}
		return d.floats(unary(func(f fp.Format, a uint64) uint64 { return f.RoundTo(source.Float(a), mode) }, monotone), t, inst.Arg(0)), true
	case "llvm.vector.extract":
		whole, first := inst.Arg(0).Type(), d.immediate(1)
		if whole.Elem != t.Elem || first < 0 || first > whole.Len-t.Len {
			return nil, false
		}
		return d.arg(0)[first*len(d.widthsOf(t.Elem)):][:len(d.widthsOf(t))], true
	case "llvm.masked.load", "llvm.masked.gather":
		return d.maskedLoad(), true
	case "llvm.masked.store", "llvm.masked.scatter":
		d.maskedStore()
		return nil, true
	case "llvm.ssa.copy":
		return d.arg(0), true
	case "llvm.experimental.convergence.entry", "llvm.experimental.convergence.anchor", "llvm.experimental.convergence.loop", "llvm.fake.use":
		return d.value(ir.Undef(t)), true
	}
	return nil, false
}
