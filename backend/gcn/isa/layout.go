package isa

import (
	"maps"
	"strconv"

	"wavestep/backend/gcn/isa/internal/table"
)

// layout says where the fields of one format and encoding are. Encoding and decoding both follow it.
type layout struct {
	format Format
	enc    Encoding
	dwords int
	// match has the bits that tell the layout from others, under mask.
	match, mask words
	// firstCode is added to an opcode's number.
	firstCode uint16
	fields    [numRoles]field
	// only, unless nil, picks the opcodes that have this layout and not the format's usual one.
	only func(*Info) bool
}

type fields map[role]field

// with returns the fields with some added or replaced.
func (f fields) with(changes ...fields) fields {
	f = maps.Clone(f)
	for _, change := range changes {
		maps.Copy(f, change)
	}
	return f
}

func bitAt(position uint8) field { return at(position, 1) }
func vgprAt(start uint8) field   { return at(start, 8).as(vector) }

// layouts collects those of an edition.
type layouts struct {
	edition table.Edition
	list    []*layout
}

// add adds a layout whose first dword starts with the binary digits of prefix.
func (l *layouts) add(format Format, enc Encoding, prefix string, dwords int, f fields) *layout {
	added := &layout{format: format, enc: enc, dwords: dwords}
	for role, field := range f {
		added.fields[role] = field
	}
	digits, err := strconv.ParseUint(prefix, 2, 32)
	if err != nil {
		panic(err)
	}
	l.list = append(l.list, added)
	return added.require(at(uint8(32-len(prefix)), uint8(len(prefix))), uint32(digits))
}

// require makes a field's value part of what tells the layout.
func (l *layout) require(f field, value uint32) *layout {
	f.put(&l.match, value)
	f.put(&l.mask, f.mask())
	return l
}

// pick returns the fields of the edition, given lists of editions with their fields.
func (l *layouts) pick(byEditions map[string]fields) (picked fields) {
	picked = fields{}
	for list, f := range byEditions {
		if l.edition.In(list) {
			maps.Copy(picked, f)
		}
	}
	return picked
}

// since returns later from an edition on, and else earlier.
func since[T any](l *layouts, e table.Edition, later, earlier T) T {
	if l.edition >= e {
		return later
	}
	return earlier
}

func layoutsOf(edition table.Edition) []*layout {
	l := &layouts{edition: edition}
	l.scalar()
	l.vector()
	l.packed()
	l.scalarMemory()
	l.localMemory()
	if edition >= table.GFX1200 {
		l.vectorMemory12()
	} else {
		l.flat()
		l.buffer()
		l.image()
	}
	if edition < table.GFX1100 {
		l.add(VINTRP, E32, since(l, table.GFX1010, "110010", "110101"), 1, fields{fOpcode: at(16, 2), fDst: vgprAt(18), fSrc0: vgprAt(0), fImmediate: at(8, 8)})
	} else {
		load := fields{fOpcode: at(20, 2), fDst: vgprAt(0), fImmediate: at(8, 8), fWaitResults: at(16, 4)}
		l.add(LDSDIR, E32, "11001110", 1, load.with(since(l, table.GFX1200, fields{fWaitSources: bitAt(23)}, nil)))
		l.add(VINTRP, E32, "11001101", 2, fields{fOpcode: at(16, 7), fDst: vgprAt(0), fWaitExports: at(8, 3), fSrc0: at(32, 9), fSrc1: at(41, 9), fSrc2: at(50, 9)}).
			require(at(11, 5), 0).require(at(61, 3), 0)
	}
	l.add(EXP, E32, since(l, table.GFX1010, "111110", "110001"), 2, fields{
		fEnabled: at(0, 4), fSrc0: at(4, 6), fSrc1: vgprAt(32), fSrc2: vgprAt(40), fSrc3: vgprAt(48), fSrc4: vgprAt(56), fDone: bitAt(11),
	}.with(since(l, table.GFX1100, fields{fRow: bitAt(13)}, fields{fCompressed: bitAt(10), fValidMask: bitAt(12)})))
	return l.list
}

func (l *layouts) scalar() {
	dst, src0, src1, immediate := at(16, 7), at(0, 8), at(8, 8), at(0, 16)
	l.add(SOP1, E32, "101111101", 1, fields{fOpcode: at(8, 8), fDst: dst, fSrc0: src0, fImmediate: src0})
	l.add(SOPC, E32, "101111110", 1, fields{fOpcode: at(16, 7), fSrc0: src0, fSrc1: src1, fImmediate: src1})
	l.add(SOPP, E32, "101111111", 1, fields{fOpcode: at(16, 7), fImmediate: immediate})
	l.add(SOPK, E32, "1011", 1, fields{fOpcode: at(23, 5), fDst: dst, fSrc0: dst, fImmediate: immediate})
	l.add(SOP2, E32, "10", 1, fields{fOpcode: at(23, 7), fDst: dst, fSrc0: src0, fSrc1: src1})
}

// dpp returns the fields of the dword that DPP adds at a position.
func (l *layouts) dpp(start uint8) fields {
	return fields{fSrc0: vgprAt(start), fDPP: at(start+8, 9), fBoundCtrl: bitAt(start + 19), fBankMask: at(start+24, 4), fRowMask: at(start+28, 4)}.
		with(since(l, table.GFX1010, fields{fFetchInactive: bitAt(start + 18)}, nil))
}

// addDPP8 adds a layout whose source field at src0 says that a last dword picks lanes.
func (l *layouts) addDPP8(format Format, enc Encoding, prefix string, f fields) {
	dwords, src0 := 2, f[fSrc0]
	if enc == E64DPP8 {
		dwords = 3
	}
	start := uint8(32 * (dwords - 1))
	// The marker is 233, or 234 to fetch inactive lanes: bit 1 is the flag, and bit 0 its complement.
	low := src0.runs[0].start
	f = f.with(fields{fSrc0: vgprAt(start), fLanes: at(start+8, 24), fFetchInactive: bitAt(low + 1), fMarker: bitAt(low)})
	l.add(format, enc, prefix, dwords, f).require(at(low+2, 7), codeDPP8>>2)
}

func (l *layouts) vector() {
	dst, src0, src1 := vgprAt(17), at(0, 9), vgprAt(9)
	sdwa := fields{
		fSrc0: at(32, 8).then(55, 1).as(sdwaSource), fSrc0Sel: at(48, 3), fSrc1Sel: at(56, 3),
		fSext: bitAt(51).then(59, 1), fNeg: bitAt(52).then(60, 1), fAbs: bitAt(53).then(61, 1),
	}
	sdwaSrc1 := fields{fSrc1: at(9, 8).then(63, 1).as(sdwaSource)}
	sdwaResult := fields{fDstSel: at(40, 3), fDstUnused: at(43, 2), fClamp: bitAt(45), fOMod: at(46, 2)}
	for _, short := range [...]struct {
		format       Format
		prefix       string
		fields, sdwa fields
	}{
		{VOP1, "0111111", fields{fOpcode: at(9, 8), fDst: dst, fSrc0: src0}, sdwaResult},
		{VOPC, "0111110", fields{fOpcode: at(17, 8), fSrc0: src0, fSrc1: src1}, sdwaSrc1.with(fields{fDst: at(40, 8).as(sdwaMask)})},
		{VOP2, "0", fields{fOpcode: at(25, 6), fDst: dst, fSrc0: src0, fSrc1: src1}, sdwaSrc1.with(sdwaResult)},
	} {
		if l.edition < table.GFX1100 {
			l.add(short.format, SDWA, short.prefix, 2, short.fields.with(sdwa, short.sdwa)).require(src0, codeSDWA)
		}
		if short.format != VOPC || l.edition >= table.GFX1100 {
			signs := fields{fNeg: bitAt(52).then(54, 1), fAbs: bitAt(53).then(55, 1)}
			l.add(short.format, DPP, short.prefix, 2, short.fields.with(l.dpp(32), signs)).require(src0, codeDPP)
			if l.edition >= table.GFX1010 {
				l.addDPP8(short.format, DPP8, short.prefix, short.fields)
			}
		}
		l.add(short.format, E32, short.prefix, 1, short.fields)
	}

	long := longSources.with(fields{
		fOpcode: at(16, 10), fCarry: at(8, 7), fOpSel: at(11, 4), fOMod: at(59, 2),
		fSrcByte: bitAt(12).then(11, 1), fDstByte: at(13, 2), fBitOp: at(61, 3).then(8, 3).then(59, 2),
	})
	prefix := since(l, table.GFX1010, "110101", "110100")
	for _, format := range [...]Format{VOPC, VOP2, VOP1, VOP3} {
		first := len(l.list)
		l.addLong(format, prefix, long)
		for _, added := range l.list[first:] {
			added.firstCode = map[Format]uint16{VOP2: 0x100, VOP1: since[uint16](l, table.GFX1010, 0x180, 0x140)}[format]
		}
	}
	if l.edition == table.GFX950 {
		swap := l.add(VOP1, E64, prefix, 2, long.with(fields{fOpSel: {}, fFetchInactive: bitAt(11), fBoundCtrl: bitAt(12)}))
		swap.firstCode, swap.only = 0x140, func(info *Info) bool { return info.Is(takesFetch) }
	}
	if l.edition >= table.GFX1100 {
		l.add(VOP2, DualX, "110010", 2, fields{fOpcode: at(22, 4), fDst: vgprAt(56), fSrc0: src0, fSrc1: src1})
		l.add(VOP2, DualY, "110010", 2, fields{fOpcode: at(17, 5), fDst: at(49, 7).as(pairs), fSrc0: at(32, 9), fSrc1: vgprAt(41)})
	}
}

var longSources = fields{fDst: vgprAt(0), fSrc0: at(32, 9), fSrc1: at(41, 9), fSrc2: at(50, 9), fAbs: at(8, 3), fNeg: at(61, 3), fClamp: bitAt(15)}

// addLong adds a layout of two dwords, and its DPP forms.
func (l *layouts) addLong(format Format, prefix string, f fields) {
	if l.edition >= table.GFX1100 {
		l.add(format, E64DPP, prefix, 3, f.with(l.dpp(64))).require(f[fSrc0], codeDPP)
		l.addDPP8(format, E64DPP8, prefix, f)
	}
	enc := E32
	if format.isShort() {
		enc = E64
	}
	l.add(format, enc, prefix, 2, f)
}

func (l *layouts) packed() {
	prefix := since(l, table.GFX1010, "110011000", "110100111")
	// matrix returns the fields of an MFMA that starts at a position.
	matrix := func(start uint8) fields {
		f := fields{
			fOpcode: at(start+16, 7), fDst: vgprAt(start), fCBSZ: at(start+8, 3), fABID: at(start+11, 4), fBLGP: at(start+61, 3),
			fSrc0: at(start+32, 9).then(start+59, 1), fSrc1: at(start+41, 9).then(start+60, 1), fSrc2: at(start+50, 9),
		}
		if l.edition >= table.GFX90A {
			f[fDst], f[fSrc2] = f[fDst].then(start+15, 1), f[fSrc2].then(start+15, 1)
		}
		return f
	}
	if l.edition == table.GFX950 {
		// v_mfma_ld_scale_b32, and then an MFMA with a flag where abid would be.
		scales := fields{fSrc3: at(32, 9), fSrc4: at(41, 9), fOpSel: at(11, 2), fOpSelHi: at(59, 2), fABID: {}}
		l.add(VOP3PX2, E32, prefix+"0101100", 4, matrix(64).with(scales)).require(at(87, 9), 0b110100111).require(bitAt(75), 1)
	}
	l.addLong(VOP3P, prefix, longSources.with(fields{
		fOpcode: at(16, 7), fOpSel: at(11, 3), fOpSelHi: at(59, 2).then(14, 1), fNegLo: at(61, 3), fNegHi: at(8, 3), fIndexKey: at(11, 2),
	}))
	if l.edition.In("908-950") {
		l.add(VOP3P, E32, prefix, 2, matrix(0)).only = func(info *Info) bool { return info.Matrix != nil }
	}
}

// data returns a field for a VGPR that the bit at acc turns into an AGPR, where the edition allows that.
func (l *layouts) data(start, acc uint8) field {
	if l.edition.In("90a-950") {
		return vgprAt(start).then(acc, 1)
	}
	return vgprAt(start)
}

func (l *layouts) scalarMemory() {
	l.add(SMEM, E32, since(l, table.GFX1010, "111101", "110000"), 2, l.pick(map[string]fields{
		"9-12": {fDst: at(6, 7), fData0: at(6, 7), fBase: at(0, 6).as(pairs), fScalarOffset: at(57, 7)},
		"9-11": {fOpcode: at(18, 8), fImmediate: at(6, 7), fOffset: at(32, 21).as(signed)},
		"9":    {fGLC: bitAt(16), fHasOffset: bitAt(17), fHasScalarOffset: bitAt(14)},
		"10":   {fGLC: bitAt(16), fDLC: bitAt(14)},
		"11":   {fGLC: bitAt(14), fDLC: bitAt(13)},
		"12":   {fOpcode: at(13, 6), fImmediate: at(6, 5), fOffset: at(32, 24).as(signed), fNV: bitAt(20), fScope: at(21, 2), fHint: at(23, 2)},
	}))
}

func (l *layouts) localMemory() {
	l.add(DS, E32, "110110", 2, l.pick(map[string]fields{
		"9-12": {fOffset: at(0, 16), fOffset0: at(0, 8), fOffset1: at(8, 8),
			fAddress: vgprAt(32), fData0: l.data(40, 25), fData1: l.data(48, 25), fDst: l.data(56, 25)},
		"9":     {fOpcode: at(17, 8), fGDS: bitAt(16)},
		"10-12": {fOpcode: at(18, 8)},
		"10-11": {fGDS: bitAt(17)},
	}))
}

// flatSegments lists the formats by the number of their segment.
var flatSegments = [...]Format{FLAT, Scratch, Global}

func (l *layouts) flat() {
	for segment, format := range flatSegments {
		f := l.pick(map[string]fields{
			"9-11": {fAddress: vgprAt(32), fData0: l.data(40, 55), fBase: at(48, 7), fDst: l.data(56, 55)},
			// The bit that loads into LDS counts as part of the opcode.
			"g9-90a,10":  {fOpcode: at(18, 7).then(13, 1)},
			"g94-950,11": {fOpcode: at(18, 7)},
			"9-10":       {fGLC: bitAt(16), fSLC: bitAt(17), fMarker: at(14, 2)},
			"9,11":       {fOffset: at(0, 13).as(signed)},
			"90a-950":    {fSC1: bitAt(25)},
			"g94-950":    {fHasAddress: bitAt(13)},
			"10":         {fOffset: at(0, 12).as(signed), fDLC: bitAt(12)},
			"11":         {fDLC: bitAt(13), fGLC: bitAt(14), fSLC: bitAt(15), fMarker: at(16, 2), fHasAddress: bitAt(55)},
		})
		if format == FLAT {
			f[fOffset] = at(0, f[fOffset].runs[0].width-1)
		}
		marker := f[fMarker]
		delete(f, fMarker)
		l.add(format, E32, "110111", 2, f).require(marker, uint32(segment))
	}
}

func (l *layouts) buffer() {
	common := l.pick(map[string]fields{
		"9-11":      {fOffset: at(0, 12), fGLC: bitAt(14), fAddress: vgprAt(32), fData0: l.data(40, 55), fDst: l.data(40, 55), fBase: at(48, 5).as(quads), fScalarOffset: at(56, 8)},
		"9-10":      {fOffEn: bitAt(12), fIdxEn: bitAt(13), fSLC: bitAt(54)},
		"g9-908,10": {fTFE: bitAt(55)},
		"10":        {fDLC: bitAt(15)},
		"11":        {fSLC: bitAt(12), fDLC: bitAt(13), fTFE: bitAt(53), fOffEn: bitAt(54), fIdxEn: bitAt(55)},
	})
	l.add(MUBUF, E32, "111000", 2, common.with(l.pick(map[string]fields{
		"9":       {fOpcode: at(18, 7).then(16, 1), fSLC: bitAt(17)},
		"90a-950": {fSC1: bitAt(15)},
		"10":      {fOpcode: at(18, 8).then(16, 1)},
		"11":      {fOpcode: at(18, 8)},
	})))
	l.add(MTBUF, E32, "111010", 2, common.with(l.pick(map[string]fields{
		"9-11":    {fFormat: at(19, 7), fTFE: {}},
		"9,11":    {fOpcode: at(15, 4)},
		"90a-950": {fSC1: bitAt(53)},
		"10":      {fOpcode: at(16, 3).then(53, 1)},
	})))
}

func (l *layouts) image() {
	l.add(MIMG, E32, "111100", 2, l.pick(map[string]fields{
		"9-11":      {fDMask: at(8, 4), fAddress: vgprAt(32), fData0: l.data(40, 16), fDst: l.data(40, 16), fBase: at(48, 5).as(quads)},
		"9-10":      {fOpcode: at(18, 7).then(0, 1), fUnorm: bitAt(12), fGLC: bitAt(13), fLWE: bitAt(17), fSLC: bitAt(25), fSampler: at(53, 5).as(quads), fD16: bitAt(63)},
		"g9-908,10": {fTFE: bitAt(16)},
		"9":         {fDA: bitAt(14), fA16: bitAt(15)},
		"90a":       {fSC1: bitAt(7)},
		"10":        {fMoreAddresses: at(1, 2), fDim: at(3, 3), fDLC: bitAt(7), fR128: bitAt(15), fA16: bitAt(62)},
		"11": {fOpcode: at(18, 8), fMoreAddresses: bitAt(0), fDim: at(2, 3), fUnorm: bitAt(7), fSLC: bitAt(12), fDLC: bitAt(13), fGLC: bitAt(14),
			fR128: bitAt(15), fA16: bitAt(16), fD16: bitAt(17), fTFE: bitAt(53), fLWE: bitAt(54), fSampler: at(58, 5).as(quads)},
	}))
}

// vectorMemory12 adds the layouts of three dwords that gfx12 has for all vector memory.
func (l *layouts) vectorMemory12() {
	common := fields{fOpcode: at(14, 8), fNV: bitAt(7), fDst: vgprAt(32), fData0: vgprAt(32), fScope: at(50, 2), fHint: at(52, 3), fAddress: vgprAt(64)}
	flat := common.with(fields{fBase: at(0, 7), fHasAddress: bitAt(49), fData0: vgprAt(55), fOffset: at(72, 24).as(signed)})
	for segment, format := range flatSegments {
		l.add(format, E32, "111011", 3, flat).require(at(24, 2), uint32(segment))
	}
	buffer := common.with(fields{fScalarOffset: at(0, 7), fBase: at(41, 7), fFormat: at(55, 7), fOffEn: bitAt(62), fIdxEn: bitAt(63), fOffset: at(72, 23)})
	l.add(MUBUF, E32, "110001", 3, buffer.with(fields{fTFE: bitAt(22)}))
	l.add(MTBUF, E32, "110001", 3, buffer).firstCode = 128
	image := common.with(fields{fDim: at(0, 3), fR128: bitAt(4), fD16: bitAt(5), fA16: bitAt(6), fDMask: at(22, 4), fBase: at(41, 7)})
	l.add(MIMG, E32, "110100", 3, image.with(fields{fTFE: bitAt(55)}))
	l.add(MIMG, E32, "111001", 3, image.with(fields{fTFE: bitAt(3), fUnorm: bitAt(13), fLWE: bitAt(40), fSampler: at(55, 7)})).only = (*Info).samples
}
