package isa

// words holds the dwords of an instruction.
type words [5]uint32

// field is where a number stands in an instruction: up to three runs of bits, the
// lowest part first. No run crosses a dword. The zero value is a field that does not exist.
type field struct {
	runs   [3]run
	count  uint8
	coding coding
}

type run struct{ start, width uint8 }

// coding says how a field's number stands for an operand.
type coding uint8

const (
	// The zero value: as in the 9-bit source field, whose tenth bit chooses the AGPRs.
	_ coding = iota
	// vector: a VGPR's number, whose ninth bit chooses the AGPRs. A scalar result is coded as a source.
	vector
	// sdwaSource: a source with its ninth bit inverted.
	sdwaSource
	// sdwaMask: an SGPR with the eighth bit set, or zero for VCC.
	sdwaMask
	// pairs and quads: a register's number divided by 2 and by 4.
	pairs
	quads
	signed
)

// at returns the field of so many bits from a position on.
func at(start, width uint8) field { return field{}.then(start, width) }

// then adds a run of higher bits.
func (f field) then(start, width uint8) field {
	f.runs[f.count] = run{start, width}
	f.count++
	return f
}

func (f field) as(c coding) field {
	f.coding = c
	return f
}

func (f *field) exists() bool { return f.count != 0 }

// mask returns the highest number that the field holds.
func (f *field) mask() uint32 { return 1<<(f.runs[0].width+f.runs[1].width+f.runs[2].width) - 1 }

func (f *field) get(w *words) (n uint32) {
	var shift uint8
	for _, r := range f.runs[:f.count] {
		n |= w[r.start/32] >> (r.start % 32) & (1<<r.width - 1) << shift
		shift += r.width
	}
	return n
}

// put sets the bits of a number in the field. Those that do not fit are dropped.
func (f *field) put(w *words, n uint32) {
	for _, r := range f.runs[:f.count] {
		w[r.start/32] |= n & (1<<r.width - 1) << (r.start % 32)
		n >>= r.width
	}
}

// role is what a field holds.
type role uint8

const (
	// fNone is the role of an operand that has no field: VCC in a short encoding, or a result in place.
	fNone role = iota
	fLiteral
	fOpcode
	fMarker // more of the bits that tell the layout

	fDst
	fCarry
	fSrc0
	fSrc1
	fSrc2
	fSrc3
	fSrc4
	fImmediate
	fAddress
	fBase
	fScalarOffset
	fData0
	fData1
	fSampler

	// These have a bit for each source.
	fNeg
	fAbs
	fSext

	// These follow from the operands.
	fHasOffset
	fHasScalarOffset
	fHasAddress
	fMoreAddresses
	fEnabled

	// The rest are modifiers.
	fOffset
	fOffset0
	fOffset1
	fGLC
	fSLC
	fDLC
	fSC1
	fNV
	fHint
	fScope
	fOffEn
	fIdxEn
	fTFE
	fGDS
	fFormat
	fClamp
	fOMod
	fOpSel
	fOpSelHi
	fNegLo
	fNegHi
	fDstSel
	fDstUnused
	fSrc0Sel
	fSrc1Sel
	fDPP
	fLanes
	fRowMask
	fBankMask
	fBoundCtrl
	fFetchInactive
	fCBSZ
	fABID
	fBLGP
	fIndexKey
	fSrcByte
	fDstByte
	fBitOp
	fDMask
	fDim
	fUnorm
	fDA
	fR128
	fA16
	fLWE
	fD16
	fDone
	fCompressed
	fValidMask
	fRow
	fWaitResults
	fWaitSources
	fWaitExports
	numRoles
)
