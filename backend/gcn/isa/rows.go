package isa

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"wavestep/backend/gcn/isa/internal/table"
)

// The words of a row in the table are a format, the operands, flags, and traits with an argument.
//
// The operands are "destinations=sources". Each is a key of slotKinds, then ".type" unless it
// is plain bits, "*dwords" unless the type says so, "~" if it takes neg and abs and is no float
// or the other way round, and "'" if it is half a VGPR from gfx11 on.

const (
	scalar = SGPRs | Inlines | Literals
	anySrc = scalar | VGPRs
)

var slotKinds = map[string]Slot{
	"s": {Takes: SGPRs}, "v": {Takes: VGPRs}, "g": {Takes: AGPRs}, "m": {Takes: VGPRs | AGPRs}, "v?": {Takes: VGPRs | Absent},
	"x": {Takes: scalar}, "a": {Takes: anySrc}, "k": {Takes: Literals, role: fLiteral},
	"l": {Takes: SGPRs | Inlines}, "w": {Takes: VGPRs | Inlines}, "c": {Takes: VGPRs | AGPRs | Inlines},
	"mask": {Takes: SGPRs, Type: LaneMask},

	"addr": {Takes: VGPRs, role: fAddress}, "addr?": {Takes: VGPRs | Absent, role: fAddress},
	"base": {Takes: SGPRs, role: fBase}, "base?": {Takes: SGPRs | Absent, role: fBase},
	"data": {Takes: VGPRs, role: fData0}, "sdata": {Takes: SGPRs, role: fData0}, "sampler": {Takes: SGPRs, role: fSampler},
	"soffset": {Takes: SGPRs | Inlines, role: fScalarOffset}, "sgproffset": {Takes: SGPRs, role: fScalarOffset},
	"smoffset": {Takes: SGPRs | Field, Type: ByteOffset, role: fScalarOffset},
	"offset":   {Takes: Field, Type: ByteOffset, role: fOffset},

	"simm16": immediate(SImm16), "uimm16": immediate(UImm16), "count": immediate(Count), "number": immediate(Count), "decimal": immediate(Decimal),
	"label": immediate(Target), "counters": immediate(WaitCounts), "hwreg": immediate(HWRegField), "message": immediate(Message),
	"gpridx": immediate(IndexMode), "depctr": immediate(Dependences), "delay": immediate(Delay), "version": immediate(Version),
	"target": {Takes: Field, Type: ExportTarget}, "attribute": immediate(Attribute), "parameter": {Takes: Field, Type: Parameter},
}

func immediate(t Type) Slot { return Slot{Takes: Field, Type: t, role: fImmediate} }

var typeNames = map[string]Type{
	"i32": I32, "f32": F32, "b16": B16, "i16": I16, "f16": F16, "bf16": BF16, "i64": I64, "f64": F64,
	"v2i16": V2I16, "v2f16": V2F16, "v2bf16": V2BF16, "v2f32": V2F32, "v2b32": V2B32,
}

var flagNames = map[string]Flags{
	"keeps": ReadsDst, "early": EarlyClobber, "effects": SideEffects, "branch": Branch, "ends": Terminator, "call": Call,
	"mixed": Mixed, "trans": Transcendental, "clamp": TakesClamp, "omod": TakesOMod, "opsel": TakesOpSel,
	"short": NoE64, "sdwa": HasSDWA, "dpp": HasDPP, "onlydual": onlyDual, "noexec": ignoresExec,
	"true16": needsTrue16, "bytesel": takesByteSel, "bitop": takesBitOp, "indexkey": takesIndexKey, "fetch": takesFetch,
	"policy": takesPolicy, "d16": takesD16, "nodstsel": noDstSel, "gds": needsGDS, "saylds": saysLDS, "oddsuffix": oddSuffix,
}

// implicitNames follow "<" for what is read, and ">" for what is written.
var implicitNames = map[string]Implicit{"scc": WithSCC, "vcc": WithVCC, "exec": WithExec, "m0": WithM0}

// accessNames are followed by the size in bytes.
var accessNames = map[string]Update{
	"load": 0, "store": 0, "atomic": 0, "swap": AtomicSwap, "cmpswap": AtomicCmpSwap, "cmpstore": AtomicCmpStore,
	"add": AtomicAdd, "sub": AtomicSub, "rsub": AtomicRSub, "smin": AtomicSMin, "umin": AtomicUMin, "smax": AtomicSMax, "umax": AtomicUMax,
	"and": AtomicAnd, "or": AtomicOr, "xor": AtomicXor, "maskor": AtomicMaskOr, "inc": AtomicInc, "dec": AtomicDec,
	"fadd": AtomicFAdd, "fmin": AtomicFMin, "fmax": AtomicFMax, "fcmpswap": AtomicFCmpSwap, "fcmpstore": AtomicFCmpStore,
	"subclamp": AtomicSubClamp, "condsub": AtomicCondSub, "pkaddf16": AtomicPkAddF16, "pkaddbf16": AtomicPkAddBF16,
	"wrap": AtomicWrap, "condswap": AtomicCondSwap, "orderedadd": AtomicOrderedAdd,
}

// must returns what a table has for a word. The table is part of the program, so anything else is a bug.
func must[T any](in map[string]T, word string) T {
	value, ok := in[word]
	if !ok {
		panic(fmt.Sprintf("isa: the table has the unknown word %q", word))
	}
	return value
}

func atoi(digits string) uint8 {
	n, err := strconv.ParseUint(digits, 10, 8)
	if err != nil {
		panic(err)
	}
	return uint8(n)
}

// readRows fills in the opcodes of the set.
func (s *Set) readRows() {
	rows, reverses := table.Rows(), map[Op]string{}
	s.compares = map[compareKey]Op{}
	var buffer [16]string
	for i := range rows {
		placement, ok := rows[i].In(s.edition, buffer[:0])
		if !ok {
			continue
		}
		info := &Info{Op: Op(i + 1), Name: placement.Name, Code: uint16(placement.Code), set: s}
		var operands string
		for _, word := range placement.Words {
			if strings.Contains(word, "=") {
				operands = word
			} else if name, ok := strings.CutPrefix(word, "reverse:"); ok {
				reverses[info.Op] = name
			} else {
				info.readWord(word)
			}
		}
		dsts, srcs, _ := strings.Cut(operands, "=")
		info.Dst, info.Src = info.readSlots(dsts), info.readSlots(srcs)
		info.complete(rows[i].Name)
		s.infos[info.Op], s.ops = info, append(s.ops, info.Op)
		if info.Cond != 0 && info.Writes&WithExec == 0 {
			s.compares[compareKey{info.Format, info.Src[0].Type, info.Cond}] = info.Op
		}
	}
	s.pairUp(reverses)
}

func (info *Info) readWord(word string) {
	access := &info.Access
	trait, argument, hasArgument := strings.Cut(word, ":")
	switch {
	case word[0] == '<':
		info.Reads |= must(implicitNames, word[1:])
	case word[0] == '>':
		info.Writes |= must(implicitNames, word[1:])
	case word[0] <= 'Z':
		info.Format = Format(slices.Index(formatNames[:], word))
	case word == "commutes":
		info.Swapped = info.Op
	case word == "neg":
		info.negLo, info.negHi = 7, 7
	case word == "signed":
		access.Signed = true
	case word == "lo":
		access.Half = LowHalf
	case word == "hi":
		access.Half = HighHalf
	case word == "lds":
		access.LDS = true
	case word == "formatted":
		access.Formatted = true
	case word == "transposes":
		access.Transposed = true
	case !hasArgument:
		info.Flags |= must(flagNames, word)
	case trait == "stride":
		access.Stride = atoi(argument)
	case trait == "dual":
		info.Flags, info.dualCode = info.Flags|HasDual, atoi(argument)
	case trait == "neglo":
		info.negLo = atoi(argument)
	case trait == "neghi":
		info.negHi = atoi(argument)
	case trait == "opsel":
		info.Flags, info.selects = info.Flags|TakesOpSel, atoi(argument)
	case trait == "load":
		access.Kind, access.Bytes = Load, atoi(argument)
	case trait == "store":
		access.Kind, access.Bytes = Store, atoi(argument)
	default:
		access.Kind, access.Bytes, access.Update = Atomic, atoi(argument), must(accessNames, trait)
	}
}

func (info *Info) readSlots(list string) (slots []Slot) {
	for text := range strings.FieldsFuncSeq(list, func(c rune) bool { return c == ',' }) {
		text, halves := strings.CutSuffix(text, "'")
		text, oddSigns := strings.CutSuffix(text, "~")
		text, size, hasSize := strings.Cut(text, "*")
		kind, typeName, hasType := strings.Cut(text, ".")
		slot := must(slotKinds, kind)
		if hasType {
			slot.Type = must(typeNames, typeName)
		}
		switch {
		case hasSize:
			slot.Dwords = atoi(size)
		case slot.Type == LaneMask:
			slot.Dwords = info.set.Mask.Dwords
		case slot.Type.Bits() == 64 || slot.Type == V2F32 || slot.Type == V2B32:
			slot.Dwords = 2
		case slot.Takes != Field:
			slot.Dwords = 1
		}
		if hasSize && !hasType {
			slot.Type = [...]Type{B32, B64, Dwords}[min(slot.Dwords, 3)-1]
		}
		hasSigns := info.Format.IsVALU() && (info.Format < VOP3P || info.Is(Mixed))
		slot.Signs = hasSigns && slot.Type.IsFloat() != oddSigns
		slot.Halves = halves && info.set.edition >= table.GFX1100
		slots = append(slots, slot)
	}
	return slots
}

// complete adds what follows from the format, the name and the generation.
func (info *Info) complete(name string) {
	s, format := info.set, info.Format
	switch {
	case format.IsVALU() && !info.Is(ignoresExec), format == VINTRP, format == LDSDIR, format == DS, format == EXP, format.IsVMEM() && info.Access.Kind != NoAccess:
		info.Reads |= WithExec
	default:
	}
	if info.Access.Kind == Atomic && format != DS && len(info.Dst) > 0 {
		info.Flags |= ReturnsWithGLC
	}
	if format == SOPC || format == SOPK || format == VOPC {
		info.Cond = condOf(name)
	}
	if format == VOPC && info.Writes&WithExec != 0 && s.edition >= table.GFX1010 {
		info.Dst = nil
	}
	if s.edition < table.GFX1100 {
		info.Flags &^= HasDual
		if format.isShort() {
			info.Flags &^= TakesOpSel
		}
		info.Flags &^= needsTrue16
		if format >= VOPC {
			info.Flags &^= HasDPP
		}
	} else {
		info.Flags &^= HasSDWA
	}
	if info.selects == 0 {
		info.selects = uint8(len(info.Src)) + uint8(bit(format < VOP3P, 0))
	}
	if format >= VOP3P && format <= VOP3PX2 {
		info.Matrix = matrixOf(name)
	}
	hasData := false
	for i := range info.Src {
		slot := &info.Src[i]
		if slot.Signs && !slot.Type.IsFloat() {
			info.Flags |= TakesSigns
		}
		if slot.role == fData0 && hasData {
			slot.role = fData1
		}
		hasData = hasData || slot.role == fData0
		if slot.role == fScalarOffset && s.edition >= table.GFX1200 {
			slot.Takes &^= Inlines
		}
		info.fitToSet(slot, i)
	}
	for i := range info.Dst {
		info.fitToSet(&info.Dst[i], -1)
	}
}

// fitToSet adapts source i, or for -1 a destination, to the register files and the wave size.
func (info *Info) fitToSet(slot *Slot, i int) {
	s, isAccumulator := info.set, i < 0 || i == 2
	switch {
	case info.Matrix == nil:
		isData := i < 0 || slot.role == fData0 || slot.role == fData1
		if isData && info.Format >= DS && s.CPU.SharesVectorFile() {
			slot.Takes |= AGPRs
		}
		if info.Op == GlobalLoadTrB128 && i < 0 || info.Op == GlobalLoadTrB64 && i < 0 {
			slot.Dwords /= s.Mask.Dwords
		}
	case s.edition == table.GFX908 && isAccumulator:
		slot.Takes = AGPRs
	case s.edition >= table.GFX1200, s.edition >= table.GFX1100 && isAccumulator:
		slot.Dwords = max(slot.Dwords/s.Mask.Dwords, 1) // twice the lanes hold the same matrix
	}
}

var condNames = map[string]Cond{
	"lt": Less, "eq": Equal, "le": Less | Equal, "gt": Greater, "lg": Less | Greater, "ne": Less | Greater, "ge": Greater | Equal,
	"o": Less | Equal | Greater, "t": Less | Equal | Greater, "u": Unordered, "tru": Less | Equal | Greater | Unordered,
	"nge": Less | Unordered, "nlg": Equal | Unordered, "ngt": Less | Equal | Unordered,
	"nle": Greater | Unordered, "neq": Less | Greater | Unordered, "nlt": Greater | Equal | Unordered,
}

// condOf returns the condition in a name such as v_cmp_le_f32.
func condOf(name string) Cond {
	if !strings.HasPrefix(name[1:], "_cmp") {
		return 0
	}
	_, rest, _ := strings.Cut(name[2:], "_")
	cond, _, _ := strings.Cut(rest, "_")
	return condNames[cond]
}

// pairUp finds the opcodes that compute the same with their sources exchanged.
func (s *Set) pairUp(reverses map[Op]string) {
	type comparison struct {
		compareKey
		writes Implicit
	}
	byCond, byName := map[comparison]Op{}, map[string]Op{}
	keyOf := func(info *Info, holds Cond) comparison {
		return comparison{compareKey{info.Format, info.Src[0].Type, holds}, info.Writes}
	}
	var compares []*Info
	for _, op := range s.ops {
		if info := s.infos[op]; info.Format == VOPC && !strings.Contains(info.Name, "class") || info.Format == SOPC && info.Cond != 0 {
			byCond[keyOf(info, info.Cond)], compares = op, append(compares, info)
		} else if reverses[op] != "" {
			byName[op.String()] = op
		}
	}
	for _, info := range compares {
		mirrored := info.Cond&(Equal|Unordered) | info.Cond&Less<<2 | info.Cond&Greater>>2
		info.Swapped = byCond[keyOf(info, mirrored)]
	}
	for op, name := range reverses {
		s.infos[op].Swapped = byName[name]
	}
}
