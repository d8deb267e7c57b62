package isa

import (
	"slices"

	"wavestep/backend/gcn/isa/internal/table"
)

// modifier is one of the words that follow the operands. An opcode takes it if its
// layout has the field, and when is nil or agrees.
type modifier struct {
	name   string
	role   role
	syntax syntax
	when   func(*Info, Encoding) bool
	// names spells the values of a choice.
	names []string
	// unsaid is its value where the assembly leaves it out. With always, it is printed even then.
	unsaid uint32
	always bool
}

// syntax is how a modifier is spelled.
type syntax uint8

const (
	bare        syntax = iota // glc
	decimal                   // offset:16
	hexadecimal               // dmask:0xf
	smallNumber               // decimal up to 10, then hexadecimal
	bitList                   // op_sel:[0,1]
	choice                    // dst_sel:BYTE_0
	ownSyntax                 // each has its own
)

func having(flags Flags) func(*Info, Encoding) bool {
	return func(info *Info, _ Encoding) bool { return info.Is(flags) }
}

func accesses(info *Info, _ Encoding) bool { return info.Access.Kind != NoAccess }

// hasPolicy returns the test for a bit of the cache policy, as gfx942 spells it or as the others do.
func hasPolicy(asGFX942 bool) func(*Info, Encoding) bool {
	return func(info *Info, enc Encoding) bool {
		return takesPolicyBits(info, enc) && asGFX942 == (info.set.edition.In("g94-950") && info.Format != SMEM)
	}
}

func takesPolicyBits(info *Info, enc Encoding) bool {
	return info.Access.Kind != NoAccess && (info.Format != MIMG || hasTexels(info, enc)) || info.Is(takesPolicy)
}

func hasOffset(info *Info, _ Encoding) bool {
	switch info.Format {
	case SMEM:
		return len(info.Src) > 0 && info.Src[len(info.Src)-1].Type == ByteOffset
	case DS:
		return info.Access.Stride == 0 && info.Op != DsNop
	default:
		return info.Access.Kind != NoAccess
	}
}

func hasTwoOffsets(info *Info, _ Encoding) bool { return info.Access.Stride != 0 }

func isDoubleMatrix(info *Info) bool {
	return info.Matrix.A == ElemF64 && info.set.edition >= table.Generic94
}

var (
	selNames    = []string{"BYTE_0", "BYTE_1", "BYTE_2", "BYTE_3", "WORD_0", "WORD_1", "DWORD"}
	unusedNames = []string{"UNUSED_PAD", "UNUSED_SEXT", "UNUSED_PRESERVE"}
	scopeNames  = []string{"SCOPE_CU", "SCOPE_SE", "SCOPE_DEV", "SCOPE_SYS"}
	omodNames   = []string{Mul2: "mul:2", Mul4: "mul:4", Div2: "div:2"}
)

// code returns the hardware's number for the part, in which Dword comes last.
func (s Sel) code() uint32 { return (uint32(s) + 6) % 7 }

// modifiers is in the order of printing.
var modifiers []modifier

func init() {
	modifiers = []modifier{
		{name: "format", role: fFormat, syntax: ownSyntax, unsaid: 1, when: func(info *Info, _ Encoding) bool { return info.Format == MTBUF }},
		{name: "idxen", role: fIdxEn, when: hasAddress},
		{name: "offen", role: fOffEn, when: hasAddress},
		{name: "offset", role: fOffset, syntax: ownSyntax, when: hasOffset},
		{name: "offset0", role: fOffset0, syntax: decimal, when: hasTwoOffsets},
		{name: "offset1", role: fOffset1, syntax: decimal, when: hasTwoOffsets},
		{name: "gds", role: fGDS, when: func(info *Info, _ Encoding) bool {
			return info.Is(needsGDS) || !info.set.edition.In("90a-950") && !slices.Contains(onlyLocal, info.Op)
		}},
		{name: "dmask", role: fDMask, syntax: hexadecimal, when: hasTexels},
		{name: "dim", role: fDim, syntax: choice, names: dimNames, always: true, when: hasTexels},
		{name: "unorm", role: fUnorm, when: hasTexels},
		{name: "glc", role: fGLC, when: hasPolicy(false)},
		{name: "sc0", role: fGLC, when: hasPolicy(true)},
		{name: "slc", role: fSLC, when: hasPolicy(false)},
		{name: "nt", role: fSLC, when: hasPolicy(true)},
		{name: "dlc", role: fDLC, when: takesPolicyBits},
		{name: "scc", role: fSC1, when: hasPolicy(false)},
		{name: "sc1", role: fSC1, when: hasPolicy(true)},
		{name: "th", role: fHint, syntax: ownSyntax, when: takesPolicyBits},
		{name: "scope", role: fScope, syntax: choice, names: scopeNames, when: takesPolicyBits},
		{name: "nv", role: fNV, when: takesPolicyBits},
		{name: "r128", role: fR128, when: hasTexels},
		{name: "a16", role: fA16, when: func(info *Info, _ Encoding) bool {
			return info.Op != ImageBvh8IntersectRay && info.Op != ImageBvhDualIntersectRay
		}},
		{name: "tfe", role: fTFE, when: func(info *Info, enc Encoding) bool {
			return info.Format == MIMG && hasTexels(info, enc) || info.Format == MUBUF && info.Access.Kind == Load && !info.Access.LDS
		}},
		{name: "lwe", role: fLWE, when: hasTexels},
		{name: "da", role: fDA},
		{name: "d16", role: fD16, when: having(takesD16)},
		{name: "done", role: fDone},
		{name: "compr", role: fCompressed},
		{name: "vm", role: fValidMask},
		{name: "row_en", role: fRow},
		{name: "wait_vdst", role: fWaitResults, syntax: decimal, always: true, when: func(info *Info, _ Encoding) bool { return info.set.edition < table.GFX1200 }},
		{name: "wait_va_vdst", role: fWaitResults, syntax: decimal, always: true, when: func(info *Info, _ Encoding) bool { return info.set.edition >= table.GFX1200 }},
		{name: "wait_vm_vsrc", role: fWaitSources, syntax: decimal, always: true},
		{name: "wait_exp", role: fWaitExports, syntax: decimal, always: true},

		{name: "bitop3", role: fBitOp, syntax: smallNumber, when: having(takesBitOp)},
		{name: "index_key", role: fIndexKey, syntax: decimal, when: having(takesIndexKey)},
		{name: "op_sel", role: fOpSel, syntax: bitList, when: having(TakesOpSel | needsTrue16)},
		{name: "op_sel_hi", role: fOpSelHi, syntax: bitList, when: having(TakesOpSel)},
		{name: "neg_lo", role: fNegLo, syntax: bitList},
		{name: "neg_hi", role: fNegHi, syntax: bitList},
		{name: "byte_sel", role: fSrcByte, syntax: decimal, when: func(info *Info, _ Encoding) bool { return info.Is(takesByteSel) && len(info.Src) == 1 }},
		{name: "byte_sel", role: fDstByte, syntax: decimal, when: func(info *Info, _ Encoding) bool { return info.Is(takesByteSel) && len(info.Src) > 1 }},
		{name: "cbsz", role: fCBSZ, syntax: decimal},
		{name: "abid", role: fABID, syntax: decimal, when: func(info *Info, _ Encoding) bool { return info.Matrix.A != ElemF8F6F4 }},
		{name: "blgp", role: fBLGP, syntax: decimal, when: func(info *Info, _ Encoding) bool { return !info.Matrix.Sparse && !isDoubleMatrix(info) }},
		{name: "neg", role: fBLGP, syntax: bitList, when: func(info *Info, _ Encoding) bool { return isDoubleMatrix(info) }},
		{name: "clamp", role: fClamp, when: func(info *Info, enc Encoding) bool { return info.Is(TakesClamp) || enc == SDWA }},
		{name: "output modifier", role: fOMod, syntax: ownSyntax, when: func(info *Info, enc Encoding) bool {
			return info.Is(TakesOMod) && (enc != SDWA || info.Dst[0].Type.IsFloat() || info.Dst[0].Type == V2F16 || info.Op == VCvtPkrtzF16F32 || info.Is(noDstSel))
		}},

		{name: "dst_sel", role: fDstSel, syntax: choice, names: selNames, unsaid: Dword.code(), always: true, when: hasDstSel},
		{name: "dst_unused", role: fDstUnused, syntax: choice, names: unusedNames, unsaid: uint32(UnusedPreserve), always: true, when: hasDstSel},
		{name: "src0_sel", role: fSrc0Sel, syntax: choice, names: selNames, unsaid: Dword.code(), always: true},
		{name: "src1_sel", role: fSrc1Sel, syntax: choice, names: selNames, unsaid: Dword.code(), always: true,
			when: func(info *Info, _ Encoding) bool { return info.Format != VOP1 }},
		{name: "DPP control", role: fDPP, syntax: ownSyntax, always: true},
		{name: "dpp8", role: fLanes, syntax: ownSyntax, always: true},
		{name: "row_mask", role: fRowMask, syntax: hexadecimal, unsaid: 0xf, always: true},
		{name: "bank_mask", role: fBankMask, syntax: hexadecimal, unsaid: 0xf, always: true},
		{name: "bound_ctrl", role: fBoundCtrl, syntax: decimal},
		{name: "fi", role: fFetchInactive, syntax: decimal},
	}
}

// onlyLocal lists the DS opcodes that cannot reach the global data share.
var onlyLocal = []Op{DsNop, DsPermuteB32, DsBpermuteB32, DsBvhStackRtnB32}

func hasDstSel(info *Info, _ Encoding) bool { return !info.Is(noDstSel) }

func hasAddress(info *Info, enc Encoding) bool {
	return accesses(info, enc) && info.Op != BufferStoreLdsDword
}

// place returns where a modifier is kept, if that is a flag or a byte.
func (m *Mods) place(r role) (*bool, *uint8) {
	switch r {
	case fGLC:
		return &m.GLC, nil
	case fSLC:
		return &m.SLC, nil
	case fDLC:
		return &m.DLC, nil
	case fSC1:
		return &m.SC1, nil
	case fNV:
		return &m.NV, nil
	case fOffEn:
		return &m.OffEn, nil
	case fIdxEn:
		return &m.IdxEn, nil
	case fTFE:
		return &m.TFE, nil
	case fGDS:
		return &m.GDS, nil
	case fClamp:
		return &m.Clamp, nil
	case fBoundCtrl:
		return &m.BoundCtrl, nil
	case fFetchInactive:
		return &m.FetchInactive, nil
	case fUnorm:
		return &m.Image.Unorm, nil
	case fDA:
		return &m.Image.DA, nil
	case fR128:
		return &m.Image.R128, nil
	case fA16:
		return &m.Image.A16, nil
	case fLWE:
		return &m.Image.LWE, nil
	case fD16:
		return &m.Image.D16, nil
	case fDone:
		return &m.Export.Done, nil
	case fCompressed:
		return &m.Export.Compressed, nil
	case fValidMask:
		return &m.Export.ValidMask, nil
	case fRow:
		return &m.Export.Row, nil
	case fWaitResults, fWaitSources, fWaitExports:
		return nil, &m.Pending[r-fWaitResults]
	case fOffset1:
		return nil, &m.Offset1
	case fScope:
		return nil, (*uint8)(&m.Scope)
	case fFormat:
		return nil, &m.Format
	case fOMod:
		return nil, (*uint8)(&m.OMod)
	case fOpSel:
		return nil, &m.OpSel
	case fOpSelHi:
		return nil, &m.OpSelHi
	case fNegLo:
		return nil, &m.NegLo
	case fNegHi:
		return nil, &m.NegHi
	case fDstSel:
		return nil, (*uint8)(&m.DstSel)
	case fSrc0Sel, fSrc1Sel:
		return nil, (*uint8)(&m.SrcSel[r-fSrc0Sel])
	case fDstUnused:
		return nil, (*uint8)(&m.DstUnused)
	case fRowMask:
		return nil, &m.RowMask
	case fBankMask:
		return nil, &m.BankMask
	case fCBSZ:
		return nil, &m.CBSZ
	case fABID:
		return nil, &m.ABID
	case fBLGP:
		return nil, &m.BLGP
	case fIndexKey:
		return nil, &m.IndexKey
	case fSrcByte, fDstByte:
		return nil, &m.ByteSel
	case fBitOp:
		return nil, &m.BitOp
	case fDMask:
		return nil, &m.Image.DMask
	case fDim:
		return nil, &m.Image.Dim
	default:
		return nil, nil
	}
}

func (r role) isSel() bool { return r == fDstSel || r == fSrc0Sel || r == fSrc1Sel }

// get returns a modifier as its field holds it.
func (m *Mods) get(r role) uint32 {
	switch flag, number := m.place(r); {
	case flag != nil:
		return bit(*flag, 0)
	case r.isSel():
		return Sel(*number).code()
	case number != nil:
		return uint32(*number)
	case r == fHint:
		return bit(m.GLC, 0) | bit(m.SLC, 1) | bit(m.DLC, 2)
	case r == fDPP:
		return uint32(m.DPP)
	case r == fLanes:
		return m.Lanes
	}
	return uint32(m.Offset)
}

// set is the inverse of get.
func (m *Mods) set(r role, n uint32) {
	switch flag, number := m.place(r); {
	case flag != nil:
		*flag = n != 0
	case r.isSel():
		*number = uint8((n + 1) % 7)
	case number != nil:
		*number = uint8(n)
	case r == fHint:
		m.GLC, m.SLC, m.DLC = n&1 != 0, n&2 != 0, n&4 != 0
	case r == fDPP:
		m.DPP = DPPControl(n)
	case r == fLanes:
		m.Lanes = n
	default:
		m.Offset = int32(n)
	}
}

func bit(set bool, position int) uint32 {
	if set {
		return 1 << position
	}
	return 0
}

// The temporal hints of gfx12, by the kind of access. At system scope, the fourth bypasses the caches.
var hintNames = [...][]string{
	NoAccess: {"RT", "NT", "HT", "LU", "NT_RT", "RT_NT", "NT_HT"},
	Load:     {"RT", "NT", "HT", "LU", "NT_RT", "RT_NT", "NT_HT"},
	Store:    {"RT", "NT", "HT", "WB", "NT_RT", "RT_NT", "NT_HT", "NT_WB"},
	Atomic:   {"RT", "RETURN", "NT", "NT_RETURN", "CASCADE_RT", "", "CASCADE_NT"},
}

var hintPrefixes = [...]string{NoAccess: "TH_LOAD_", Load: "TH_LOAD_", Store: "TH_STORE_", Atomic: "TH_ATOMIC_"}

const bypassHint = 3

// hintName returns the name of a temporal hint, or nothing.
func (in *Inst) hintName(hint uint32) string {
	kind := in.Info().Access.Kind
	names := hintNames[kind]
	switch {
	case int(hint) >= len(names) || names[hint] == "", kind == Atomic && hint > bypassHint && in.Mods.Scope < ScopeDevice:
		return ""
	case kind != Atomic && hint == bypassHint && in.Mods.Scope == ScopeSystem:
		return hintPrefixes[kind] + "BYPASS"
	}
	return hintPrefixes[kind] + names[hint]
}
