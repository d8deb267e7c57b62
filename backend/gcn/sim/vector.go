package sim

import (
	"errors"
	"math"
	"math/bits"

	"wavestep/backend/gcn/isa"
	"wavestep/backend/internal/simulate"
	"wavestep/ir/fp"
	"wavestep/ir/launch"
	"wavestep/ir/target"
)

// Vector arithmetic runs in three stages, each over the span of active lanes:
// fetch brings the sources to 64 bits with their modifiers applied, a laneFunc
// computes, and finish and commit scale, clamp, place and write the result.
// Integers are extended by the sign of their type, so a laneFunc sees exact
// values, and a carry or an overflow is still there to be read afterwards.

// laneFunc computes one lane's result from its sources.
type laneFunc func(a, b, c uint64) uint64

// lanes holds a 64-bit value for each lane.
type lanes [maxLanes]uint64

// workspace is the room for the instruction being executed.
type workspace struct {
	src         [3]lanes
	out, lowOut lanes
	// enabled has the lanes to write; first and end bound them.
	enabled    uint64
	first, end int

	broadcast [3]vector
	result    vector
	staged    [4]vector
	locations [maxLanes]location
	observed  launch.Access
	overRead  [64]byte
	matrices  matrixRoom
	indexed   inst
}

func (ws *workspace) enable(mask uint64) {
	ws.enabled, ws.end = mask, bits.Len64(mask)
	ws.first = min(bits.TrailingZeros64(mask), ws.end)
}

func (ws *workspace) span(l *lanes) []uint64 { return l[ws.first:ws.end] }

// element returns the type of each half of a packed type, and any other type unchanged.
func element(t isa.Type) isa.Type {
	switch t {
	case isa.V2F16:
		return isa.F16
	case isa.V2I16:
		return isa.B16
	case isa.V2BF16:
		return isa.BF16
	case isa.V2F32:
		return isa.F32
	case isa.V2B32:
		return isa.B32
	default:
		return t
	}
}

func formatOf(t isa.Type) fp.Format {
	if element(t) == isa.BF16 {
		return fp.BFloat
	}
	return fp.OfWidth(element(t).Bits())
}

func vectorHandler(in *inst) handler {
	for _, family := range [...]func(*inst) handler{matrixHandler, dotHandler, recodingHandler} {
		if run := family(in); run != nil {
			return run
		}
	}
	if in.Mods.NegLo|in.Mods.NegHi != 0 && in.info.Dst[0].Type == isa.V2I16 {
		return refuse(errors.New("neg_lo or neg_hi on integers has no defined result: the manuals allow them only on floats"))
	}
	if name := unmodelledModifier(in); name != "" {
		return refuse(unsupported("%s on %s", name, in.info.Name))
	}
	if run := specialHandler(in.Op); run != nil {
		return run
	}
	switch {
	case in.compute == nil:
		return refuse(unsupported("%s", in.info.Name))
	case in.info.Is(isa.Mixed):
		return (*Wave).mixed
	case in.info.Is(isa.Transcendental):
		return approximate((*Wave).vectorALU)
	case in.Op == isa.VPkFmacF16, in.info.Format == isa.VOP3P && element(in.info.Dst[0].Type) != in.info.Dst[0].Type:
		return (*Wave).packed
	}
	if run := plainHandler(in); run != nil {
		return run
	}
	return (*Wave).vectorALU
}

// approximate marks a handler whose results the manuals leave open in their last bits.
func approximate(run handler) handler {
	return func(w *Wave, in *inst) error {
		w.machine.approximated[in.Op/64] |= 1 << (in.Op % 64)
		return run(w, in)
	}
}

// unmodelledModifier names a modifier that assemblers accept on the instruction,
// but whose effect there the simulator does not know, or returns "".
func unmodelledModifier(in *inst) string {
	m := &in.Mods
	clamps := in.info.Is(isa.TakesClamp)
	switch in.Op {
	case isa.VAlignbitB32, isa.VAlignbyteB32:
		if m.OpSel&0b11 != 0 {
			return "op_sel of the data"
		}
		clamps = false
	case isa.VCvtPkrtzF16F32, isa.VCvtPkF16F32, isa.VCvtPkBf16F32:
		if m.OMod != isa.NoOMod {
			return "an output modifier"
		}
		clamps = false
	case isa.VQsadPkU16U8, isa.VMqsadPkU16U8, isa.VMqsadU32U8, isa.VPackB32F16, isa.VPkMulLoU16, isa.VPkLshlrevB16, isa.VPkMovB32:
		clamps = false
	case isa.VPkFmacF16:
		if in.Enc == isa.E64 {
			return "the long encoding"
		}
	default:
	}
	switch {
	case m.Clamp && !clamps:
		return "clamp"
	case m.NegLo|m.NegHi != 0 && in.Op == isa.VPkMovB32:
		return "neg_lo or neg_hi"
	case m.OpSel&isa.OpSelDst != 0 && !in.writesHalf():
		return "op_sel of the result"
	}
	return ""
}

func (w *Wave) vectorALU(in *inst) error {
	w.fetchAll(in)
	w.machine.compute(in.compute)
	return w.finishAndCommit(in)
}

// fetchAll fetches the sources. The old destination follows them if the opcode reads it.
func (w *Wave) fetchAll(in *inst) {
	ws, m := &w.machine.workspace, &in.Mods
	if in.isScalar() {
		ws.enable(1)
	} else {
		ws.enable(w.exec())
	}
	for i, slot := range in.info.Src {
		o, values := &in.Src[i], ws.span(&ws.src[i])
		if slot.Type == isa.LaneMask {
			ws.spread(w.scalar(in, i), values)
			continue
		}
		w.fetch(in, i)
		switch {
		case in.Enc == isa.SDWA && m.SrcSel[i] != isa.Dword:
			shift, width := m.SrcSel[i].Bits()
			for lane, v := range values {
				values[lane] = bitField(v, uint64(shift), uint64(width), o.Sext)
			}
		case m.OpSel>>i&1 != 0:
			shiftDown(values, 16)
		}
		w.condition(in, values, slot.Type, o.Abs, o.Neg)
	}
	if n := len(in.info.Src); in.info.Is(isa.ReadsDst) && n < len(ws.src) {
		old := ws.span(&ws.src[n])
		w.fetchRegisters(&in.Dst[0], old)
		shiftDown(old, 16*int(flag(m.OpSel&isa.OpSelDst != 0)))
		w.condition(in, old, in.info.Dst[0].Type, false, false)
	}
}

// isScalar reports whether the instruction computes one value, whatever EXEC is. It does so in lane 0.
func (in *inst) isScalar() bool {
	return in.info.Format.IsSALU() || in.Dst[0].IsScalarReg() && in.info.Dst[0].Type != isa.LaneMask
}

// spread gives each lane its bit of the mask.
func (ws *workspace) spread(mask uint64, values []uint64) {
	mask >>= ws.first
	for lane := range values {
		values[lane], mask = mask&1, mask>>1
	}
}

// gather is the inverse of spread for the given bit of the enabled lanes' values.
func (ws *workspace) gather(values []uint64, bit int) (mask uint64) {
	for lane, v := range values {
		mask |= v >> (bit & 63) & 1 << (lane & 63)
	}
	return mask << ws.first & ws.enabled
}

func (ws *workspace) read(from *vector, values []uint64) {
	for lane, v := range from[ws.first:][:len(values)] {
		values[lane] = uint64(v)
	}
}

// fetch copies the raw bits of source i.
func (w *Wave) fetch(in *inst, i int) {
	ws := &w.machine.workspace
	switch o, values := &in.Src[i], ws.span(&ws.src[i]); {
	case o.Kind != isa.Register:
		fill(values, in.constants[i])
	case (in.Enc.IsDPP() || in.Enc.IsDPP8()) && i == permutedSource(in):
		w.fetchAcrossLanes(in, i)
	default:
		w.fetchRegisters(o, values)
	}
}

func (w *Wave) fetchRegisters(o *isa.Operand, values []uint64) {
	ws := &w.machine.workspace
	if !o.IsVector() {
		fill(values, w.scalarRegister(o))
		return
	}
	ws.read(w.vgpr(o, 0), values)
	if o.Size > 1 {
		for lane, high := range w.vgpr(o, 1)[ws.first:][:len(values)] {
			values[lane] |= uint64(high) << 32
		}
	}
}

func fill(values []uint64, v uint64) {
	for lane := range values {
		values[lane] = v
	}
}

func shiftDown(values []uint64, distance int) {
	if distance == 0 {
		return
	}
	for lane := range values {
		values[lane] >>= distance & 63
	}
}

// condition cuts or extends raw bits to their type, and applies sign modifiers and the float mode.
func (w *Wave) condition(in *inst, values []uint64, t isa.Type, abs, neg bool) {
	unused := (64 - t.Bits()) & 63
	if t.IsSigned() {
		for lane, v := range values {
			values[lane] = uint64(int64(v<<unused) >> unused)
		}
		return
	}
	f := formatOf(t)
	keep, flip := math.MaxUint64>>unused&^(flag(abs)*f.Sign()), flag(neg)*f.Sign()
	for lane, v := range values {
		values[lane] = v&keep ^ flip
	}
	if !t.IsFloat() || t == isa.BF16 || seesRawFloats(in) {
		return
	}
	if w.mode.flushesInput(f) {
		apply(values, f.Flush)
	}
	if w.mode&modeIEEE == 0 {
		apply(values, f.Canonicalize) // no NaN signals
	}
}

// seesRawFloats reports whether the float mode leaves the sources alone.
func seesRawFloats(in *inst) bool {
	return in.info.Format == isa.VOPC && testsClass(in.info) || in.Op == isa.VDivFmasF32 || in.Op == isa.VDivFmasF64 || in.Op == isa.SCvtHiF32F16
}

func apply(values []uint64, op func(uint64) uint64) {
	for lane, v := range values {
		values[lane] = op(v)
	}
}

func (ws *workspace) compute(op laneFunc) {
	for lane := range simulate.Lanes(ws.enabled) {
		ws.out[lane] = op(ws.src[0][lane], ws.src[1][lane], ws.src[2][lane])
	}
}

var errRoundingMode = errorf(errors.ErrUnsupported, "only conversions between floats support a rounding mode other than to nearest")

func (w *Wave) finishAndCommit(in *inst) error {
	ws := &w.machine.workspace
	if in.info.Format == isa.SOPC {
		w.scc = ws.out[0] != 0
		return nil
	}
	if in.info.Format == isa.VOPC {
		w.setMask(in, ws.gather(ws.span(&ws.out), 0))
		return nil
	}
	t := in.info.Dst[0].Type
	if (t == isa.V2F16 || t == isa.V2BF16) && w.mode&modeSaturate != 0 {
		return unsupported("%s under FP16_OVFL", in.info.Name)
	}
	if len(in.info.Dst) == 2 && !t.IsFloat() && t.Bits() == 32 {
		w.setScalar(&in.Dst[1], ws.gather(ws.span(&ws.out), 32)) // the carry
	}
	if err := w.finish(in, t); err != nil {
		return err
	}
	w.commit(in)
	return nil
}

// setMask writes the result of a comparison. From gfx10 on, v_cmpx writes only EXEC.
func (w *Wave) setMask(in *inst, mask uint64) {
	if in.Dst[0].Kind == isa.Register {
		w.setScalar(&in.Dst[0], mask)
	}
	if in.info.Writes&isa.WithExec != 0 {
		w.setScalar(&in.Set.Mask.Exec, mask)
	}
}

// finish applies the output modifiers and the float mode to results of type t.
func (w *Wave) finish(in *inst, t isa.Type) error {
	ws := &w.machine.workspace
	values := ws.span(&ws.out)
	if !t.IsFloat() {
		// On a conversion from a float, clamp only concerns exceptions.
		if in.Mods.Clamp && t.Bits() < 64 && !in.info.Src[0].Type.IsFloat() {
			apply(values, func(v uint64) uint64 { return saturate(v, t.Bits(), t.IsSigned()) })
		}
		return nil
	}
	f := formatOf(t)
	if w.mode.rounding(f) != fp.NearestEven && dependsOnRounding(in) {
		return errRoundingMode
	}
	// Before gfx12, the hardware scales only when it flushes denormals and is not in IEEE mode.
	flushes := w.mode.flushesOutput(f)
	if in.Mods.OMod != isa.NoOMod && (flushes && w.mode&modeIEEE == 0 || in.Set.CPU.Generation >= target.GFX12) {
		power := [...]int{isa.Mul2: 1, isa.Mul4: 2, isa.Div2: -1}[in.Mods.OMod]
		apply(values, func(v uint64) uint64 { return f.Add(f.Flush(f.Ldexp(v, power)), 0) })
	}
	if flushes {
		apply(values, f.Flush)
	}
	if f == fp.Half && w.mode&modeSaturate != 0 {
		w.saturateHalves(in)
	}
	if in.Mods.Clamp {
		apply(values, func(v uint64) uint64 {
			if f.IsNaN(v) && w.mode&modeDX10Clamp == 0 {
				return v
			}
			return f.Clamp(v)
		})
	}
	return nil
}

// saturateHalves applies FP16_OVFL, by which a half that has overflowed becomes the
// largest. An infinity stays if it comes from one, or from a function of zero.
func (w *Wave) saturateHalves(in *inst) {
	ws := &w.machine.workspace
	count := min(len(in.info.Src)+int(flag(in.info.Is(isa.ReadsDst))), len(ws.src))
	for lane := range simulate.Lanes(ws.enabled) {
		overflowed := fp.Half.Abs(ws.out[lane]) == fp.Half.Inf()
		for i := range count {
			t := element(in.info.Src[min(i, len(in.info.Src)-1)].Type)
			if in.info.Is(isa.Mixed) {
				t = isa.F32
			}
			size := formatOf(t).Abs(ws.src[i][lane])
			if t.IsFloat() && (size == formatOf(t).Inf() || size == 0 && count == 1) {
				overflowed = false
			}
		}
		ws.out[lane] -= flag(overflowed)
	}
}

// commit writes the results to the enabled lanes of the destination.
func (w *Wave) commit(in *inst) {
	ws, dst := &w.machine.workspace, &in.Dst[0]
	if !dst.IsVector() {
		w.setScalar(dst, ws.out[0]&(1<<in.info.Dst[0].Type.Bits()-1))
		return
	}
	part, unused := destinationPart(in)
	shift, width := part.Bits()
	mask := uint32(math.MaxUint32) >> (32 - width)
	keep := uint32(0)
	if unused == isa.UnusedPreserve {
		keep = ^(mask << shift)
	}
	if in.writesHalf() {
		mask &= math.MaxUint16
	}
	low := w.vgpr(dst, 0)
	for lane := range simulate.Lanes(ws.enabled) {
		v := uint32(ws.out[lane]) & mask
		if unused == isa.UnusedSext {
			v = uint32(bitField(uint64(v), 0, uint64(width), true))
		}
		low[lane] = low[lane]&keep | v<<(shift&31)
	}
	if dst.Size == 2 {
		high := w.vgpr(dst, 1)
		for lane := range simulate.Lanes(ws.enabled) {
			high[lane] = uint32(ws.out[lane] >> 32)
		}
	}
}

// writesHalf reports whether the result has 16 bits.
func (in *inst) writesHalf() bool {
	switch in.Op {
	case isa.VAshrPkI8I32, isa.VAshrPkU8I32:
		return true
	default:
		return len(in.info.Dst) > 0 && (in.info.Dst[0].Type.Bits() == 16 || in.info.Dst[0].Halves)
	}
}

// destinationPart says where in its register a result goes. From gfx10 on, one of 16 bits keeps
// the other half. In gfx9 most clear it, but for the opcodes that gfx9 added or redefined.
func destinationPart(in *inst) (isa.Sel, isa.Unused) {
	switch {
	case in.Enc == isa.SDWA:
		return in.Mods.DstSel, in.Mods.DstUnused
	case !in.writesHalf():
		return isa.Dword, isa.UnusedPad
	case in.Mods.OpSel&isa.OpSelDst != 0, in.Op == isa.VMadMixhiF16, in.Op == isa.VFmaMixhiF16:
		return isa.Word1, isa.UnusedPreserve
	case in.Set.CPU.Generation >= target.GFX10, in.info.Is(isa.TakesOpSel), in.Op == isa.VMacF16, in.Op == isa.VMadakF16, in.Op == isa.VMadmkF16:
		return isa.Word0, isa.UnusedPreserve
	}
	return isa.Word0, isa.UnusedPad
}
