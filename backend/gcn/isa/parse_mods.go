package isa

import (
	"math"
	"math/bits"
	"slices"
	"strings"
)

// modifiers reads what follows the operands. Without a suffix on the mnemonic,
// an SDWA or DPP modifier also chooses the encoding.
func (s reader) modifiers(in *Inst, hasSuffix bool) {
	info, m := in.Info(), &in.Mods
	m.OpSelHi = info.plainOpSelHi()
	sdwa := Mods{DstUnused: UnusedPreserve}
	dpp := Mods{RowMask: 0xf, BankMask: 0xf, DPP: noControl}
	enc := in.Enc
	if !hasSuffix && (in.Src[0].Sext || in.Src[1].Sext) {
		enc = SDWA
	}
	for !s.AtEnd() {
		start := s.Offset()
		if !s.AtName() {
			s.ExpectEnd()
		}
		switch name := s.Name(); {
		case s.memoryModifier(name, m), s.arithmeticModifier(name, in):
		case s.sdwaModifier(name, &sdwa):
			enc = SDWA
		case s.dppModifier(name, &dpp):
			enc = DPP
		default:
			s.Failf(start, "%.30s is not a supported modifier", name)
		}
		if hasSuffix && enc != in.Enc {
			s.Failf(start, "this modifier needs the %s form", encodingSuffixes[enc])
		}
		s.Accept(",")
	}
	switch in.Enc = enc; enc {
	case SDWA:
		m.DstSel, m.SrcSel = sdwa.DstSel, sdwa.SrcSel
		if info.Format != VOPC {
			m.DstUnused = sdwa.DstUnused
		}
	case DPP:
		if dpp.DPP == noControl {
			s.Failf(s.Offset(), "expected a DPP control, such as quad_perm or row_shr")
		}
		m.DPP, m.RowMask, m.BankMask, m.BoundCtrl = dpp.DPP, dpp.RowMask, dpp.BankMask, dpp.BoundCtrl
	default:
	}
}

const noControl DPPControl = math.MaxUint16

// argument reads the colon and the number after a modifier's name.
func (s reader) argument(lowest, highest int64) int64 {
	s.Expect(":")
	return s.Number(lowest, highest)
}

// packedList reads a list such as ":[1,0,1]" into fields of the given width, the first lowest.
func (s reader) packedList(width int) uint8 {
	s.Expect(":")
	s.Expect("[")
	packed := s.Number(0, 1<<width-1)
	for i := 1; i < 4 && s.Accept(","); i++ {
		packed |= s.Number(0, 1<<width-1) << (i * width)
	}
	s.Expect("]")
	return uint8(packed)
}

func (s reader) memoryModifier(name string, m *Mods) bool {
	switch name {
	case "offset", "offset0":
		s.Expect(":")
		if s.AcceptCall("swizzle") {
			m.Offset = int32(s.swizzle())
		} else {
			m.Offset = int32(s.Number(math.MinInt32, math.MaxInt32))
		}
	case "offset1":
		m.Offset1 = uint8(s.argument(0, math.MaxUint8))
	case "glc":
		m.GLC = true
	case "slc":
		m.SLC = true
	case "offen":
		m.OffEn = true
	case "idxen":
		m.IdxEn = true
	default:
		return false
	}
	return true
}

func (s reader) arithmeticModifier(name string, in *Inst) bool {
	info, m := in.Info(), &in.Mods
	switch name {
	case "clamp":
		m.Clamp = true
	case "mul", "div":
		start := s.Offset()
		s.Expect(":")
		text := name + ":" + s.Name()
		i := slices.Index(omodNames[:], text)
		if i < 0 && !strings.HasSuffix(text, ":1") {
			s.Failf(start, "expected mul:2, mul:4 or div:2")
		}
		m.OMod = OMod(max(i, 0))
	case "op_sel":
		m.OpSel = s.packedList(1)
		if n := len(info.Src); info.Format == VOP3 && m.OpSel>>n == 1 {
			m.OpSel = m.OpSel&^(1<<n) | OpSelDst
		}
	case "op_sel_hi":
		m.OpSelHi = s.packedList(1)
	case "neg_lo":
		m.NegLo = s.packedList(1)
	case "neg_hi":
		m.NegHi = s.packedList(1)
	default:
		return false
	}
	return true
}

func (s reader) sdwaModifier(name string, m *Mods) bool {
	var sel *Sel
	switch name {
	case "dst_sel":
		sel = &m.DstSel
	case "src0_sel":
		sel = &m.SrcSel[0]
	case "src1_sel":
		sel = &m.SrcSel[1]
	case "dst_unused":
		s.Expect(":")
		m.DstUnused = Unused(s.Choice("a value of dst_unused", unusedNames[:]))
		return true
	default:
		return false
	}
	s.Expect(":")
	*sel = Sel(s.Choice("a part of a register", selNames[:]))
	return true
}

func (s reader) dppModifier(name string, m *Mods) bool {
	switch name {
	case "quad_perm":
		m.DPP = DPPControl(s.packedList(2))
	case "row_mask":
		m.RowMask = uint8(s.argument(0, 0xf))
	case "bank_mask":
		m.BankMask = uint8(s.argument(0, 0xf))
	case "bound_ctrl":
		s.argument(0, 1) // both values set the bit
		m.BoundCtrl = true
	default:
		return s.dppControl(name, m)
	}
	return true
}

func (s reader) dppControl(name string, m *Mods) (known bool) {
	start := s.Offset()
	var n DPPControl
	for _, f := range dppForms {
		if f.name != name {
			continue
		}
		if !known && f.last != 0 {
			n = DPPControl(s.argument(0, 64))
		}
		if known = true; n >= f.first && n <= f.last {
			m.DPP = f.control + n - f.first
			return true
		}
	}
	if known {
		s.Failf(start, "%s does not take %d", name, n)
	}
	return known
}

// SwizzleQuad marks a ds_swizzle pattern whose low byte permutes each four
// lanes. Without it, the pattern holds three 5-bit masks for the lane number:
// and, or, xor.
const SwizzleQuad = 0x8000

// A pattern from SwizzleRotate on rotates each 32 lanes by bits 5 to 9, to the right if it has
// SwizzleRight; the low bits mark what of a lane's number stays. SwizzleFFT starts another mode.
const SwizzleRotate, SwizzleRight, SwizzleFFT = 0xc000, 0x400, 0xe000

// swizzle reads the arguments of the swizzle macro and returns the pattern.
func (s reader) swizzle() int64 {
	const keepAll, orShift, xorShift = 31, 5, 10
	next := func(lowest, highest int64) int64 {
		s.Expect(",")
		return s.Number(lowest, highest)
	}
	groupSize := func(lowest, highest int64) int64 {
		start := s.Offset()
		n := next(lowest, highest)
		if bits.OnesCount64(uint64(n)) != 1 {
			s.Failf(start, "the group size must be a power of two")
		}
		return n
	}
	var pattern int64
	switch start := s.Offset(); s.Name() {
	case "QUAD_PERM":
		pattern = SwizzleQuad | next(0, 3) | next(0, 3)<<2 | next(0, 3)<<4 | next(0, 3)<<6
	case "ROTATE":
		pattern = SwizzleRotate | next(0, 1)*SwizzleRight | next(0, 31)<<5
	case "FFT":
		pattern = SwizzleFFT | next(0, 31)
	case "BROADCAST":
		size := groupSize(2, 32)
		pattern = keepAll&^(size-1) | next(0, size-1)<<orShift
	case "SWAP":
		pattern = keepAll | groupSize(1, 16)<<xorShift
	case "REVERSE":
		pattern = keepAll | (groupSize(2, 32)-1)<<xorShift
	case "BITMASK_PERM":
		s.Expect(",")
		spec := s.Quoted()
		if len(spec) != 5 || strings.Trim(spec, "01pi") != "" {
			s.Failf(start, "expected five of the characters 0, 1, p and i")
		}
		for _, c := range []byte(spec) {
			pattern = pattern<<1 | int64(bit(c == 'p' || c == 'i', 0)|bit(c == '1', orShift)|bit(c == 'i', xorShift))
		}
	default:
		s.Failf(start, "unsupported swizzle mode")
	}
	s.Expect(")")
	return pattern
}
