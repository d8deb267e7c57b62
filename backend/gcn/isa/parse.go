package isa

import (
	"slices"
	"strings"

	"wavestep/backend/gcn/isa/internal/table"
	"wavestep/backend/internal/scan"
	"wavestep/ir/target"
)

// reader reads the instructions of a set.
type reader struct {
	*scan.Scanner
	set *Set
}

// Scanner returns a scanner of a line that knows the functions in which llc counts registers.
func (s *Set) Scanner(line string) *scan.Scanner {
	scanner := scan.New(line)
	scanner.Call = s.countRegisters
	return scanner
}

func (s *Set) countRegisters(function string, args []int64) (count int64, ok bool) {
	switch {
	case function == "totalnumvgprs" && len(args) == 2:
		agprs, vgprs := args[0], args[1]
		if s.CPU.SharesVectorFile() && agprs > 0 {
			return (vgprs+3)&^3 + agprs, true
		}
		return max(agprs, vgprs), true
	case function == "extrasgprs" && len(args) == 3:
		// VCC, the XNACK mask and flat scratch are stacked in that order.
		vcc, flatScratch, xnack := args[0] != 0, args[1] != 0 || s.Scratch == Scratch, args[2] != 0
		if s.CPU.Generation >= target.GFX10 {
			flatScratch, xnack = false, false
		}
		return int64(max(2*bit(vcc, 0), 4*bit(xnack, 0), 6*bit(flatScratch, 0))), true
	}
	return 0, false
}

// Parse reads one instruction in llvm-mc's syntax, with or without a comment
// after it, and validates it. A mnemonic without a suffix gets the shortest
// encoding. The error is a *scan.Error.
func (s *Set) Parse(line string) (Inst, error) {
	scanner := s.Scanner(line)
	in := s.Read(scanner)
	return in, scanner.Err()
}

// Read reads the rest of a line as Parse does.
func (s *Set) Read(scanner *scan.Scanner) Inst { return reader{scanner, s}.inst() }

func (r reader) inst() Inst {
	start := r.Offset()
	in := r.half()
	if in.Enc == DualX {
		r.Expect("::")
		second := r.Offset()
		in.Y = new(r.half())
		if in.Y.Enc != DualX {
			r.Failf(second, "expected a v_dual instruction")
		}
		in.Y.Enc = DualY
	}
	r.ExpectEnd()
	if r.Err() == nil {
		if err := in.Validate(); err != nil {
			r.Failf(start, "%v", err)
		}
	}
	return in
}

// half reads a whole instruction, or half of a VOPD one.
func (r reader) half() Inst {
	start := r.Offset()
	mnemonic := r.Name()
	in, suffix := r.lookupMnemonic(strings.ToLower(mnemonic))
	if in.Op == Invalid {
		r.Failf(start, "%.40s is not a supported %s instruction", mnemonic, r.set)
		return in
	}
	info := in.Info()
	r.operands(&in)
	r.chooseEncoding(&in, suffix)
	if !info.Has(in.Enc) && in.Enc != DualX {
		r.Failf(start, "%s has no %s form", info.Name, encodingNames[in.Enc])
		return in
	}
	r.modifiers(&in)
	if info.ReturnsInPlace() && in.Mods.GLC {
		in.Dst[0] = R(in.Src[0].Reg, int(in.DstSlot(0).Dwords))
	}
	if suffix == "" || suffix == "_dpp" {
		in.Enc = in.Shortest()
	}
	return in
}

// ldsSuffix tells the loads into LDS from the plain ones with the same mnemonic, in the index of names.
const ldsSuffix = " lds"

func (s *Set) indexNames() map[string]Op {
	ops := make(map[string]Op, 2*len(s.ops))
	rows := table.Rows()
	for _, op := range s.ops {
		info := s.infos[op]
		if info.Is(saysLDS) {
			ops[info.Name+ldsSuffix] = op
			continue
		}
		ops[info.Name] = op
		if name := rows[op-1].Name; ops[name] == Invalid && s.edition >= table.GFX1010 {
			ops[name] = op
		}
		if info.Matrix != nil && s.edition.In("g94-950") {
			if earlier, ok := rows[op-1].In(table.GFX90A, nil); ok {
				ops[earlier.Name] = op
			}
		}
	}
	if s.AGPRs > 0 {
		ops["v_accvgpr_read"], ops["v_accvgpr_write"] = VAccvgprReadB32, VAccvgprWriteB32
	}
	return ops
}

func (r reader) lookupMnemonic(mnemonic string) (in Inst, suffix string) {
	in.Set = r.set
	if name, ok := strings.CutPrefix(mnemonic, "v_dual_"); ok {
		in.Op, in.Enc = r.set.Lookup("v_"+name), DualX
		return in, "dual"
	}
	if strings.Contains(r.Rest(), "lds") && slices.Contains(r.words(), "lds") {
		in.Op = r.set.Lookup(mnemonic + ldsSuffix)
		if in.Op != Invalid {
			return in, ""
		}
	}
	for _, enc := range [...]Encoding{E64DPP, E32, E64, SDWA, DPP} {
		if name, ok := strings.CutSuffix(mnemonic, encodingNames[enc]); ok {
			in.Op, in.Enc = r.set.Lookup(name), enc
			return in, encodingNames[enc]
		}
	}
	in.Op = r.set.Lookup(mnemonic)
	return in, ""
}

// words returns the names in the rest of the line, without their arguments.
func (r reader) words() (names []string) {
	rest, _, _ := strings.Cut(r.Rest(), ";")
	rest, _, _ = strings.Cut(rest, "//")
	for word := range strings.FieldsFuncSeq(rest, func(c rune) bool { return c == ' ' || c == '\t' || c == '\r' || c == ',' }) {
		name, _, _ := strings.Cut(word, ":")
		names = append(names, name)
	}
	return names
}

// chooseEncoding picks the widest encoding that the suffix and the modifiers to come allow.
func (r reader) chooseEncoding(in *Inst, suffix string) {
	info := in.Info()
	if !info.Format.IsVALU() || in.Enc == DualX {
		return
	}
	asked := E32
	if in.Src[0].Sext || in.Src[1].Sext {
		asked = SDWA
	}
	for _, name := range r.words() {
		switch {
		case name == "dpp8":
			asked = DPP8
		case isDPPControl(name):
			asked = DPP
		case name == "dst_sel", name == "dst_unused", name == "src0_sel", name == "src1_sel":
			asked = SDWA
		}
	}
	switch {
	case asked.crossesLanes() && (suffix == "" || in.Enc.crossesLanes()):
		if in.Enc == E64DPP || info.Has(E64DPP) {
			asked += E64DPP - DPP
		}
		in.Enc = asked
	case in.Enc.crossesLanes() && info.Has(in.Enc):
		r.Failf(r.Offset(), "expected a DPP control, such as quad_perm or row_shr")
	case asked != E32 && suffix != "" && asked != in.Enc:
		r.Failf(r.Offset(), "this modifier needs the %s form", encodingNames[asked])
	case asked == SDWA:
		in.Enc = SDWA
	case suffix == "" && info.Has(E64):
		in.Enc = E64
	case in.Enc == E64 && !info.Format.isShort():
		in.Enc = E32
	}
}

func (r reader) operands(in *Inst) {
	info := in.Info()
	// The assembly may leave out an atomic's result, and a compare's or select's vcc.
	short := func() bool { return r.countOperands() == len(info.Dst)+len(info.Src)-1 }
	dsts, srcs := info.Dst, info.Src
	switch {
	case info.ReturnsInPlace(), info.Is(ReturnsWithGLC) && short():
		dsts = nil
	case info.Format == VOPC && len(dsts) > 0 && short():
		dsts, in.Dst[0] = nil, r.set.Mask.VCC
	case in.Op == VCndmaskB32 && (in.Enc == DualX || short()):
		srcs, in.Src[2] = srcs[:2], r.set.Mask.VCC
	}
	read := func(slot Slot, half uint8) Operand {
		o := r.operand(slot)
		if o.half != Whole {
			in.True16 = true
			in.Mods.OpSel |= half * uint8(bit(o.half == HighHalf, 0))
		}
		r.Accept(",")
		return o.Operand
	}
	for i, slot := range dsts {
		in.Dst[i] = read(slot, OpSelDst)
	}
	for i, slot := range srcs {
		in.Src[i] = read(slot, 1<<i)
	}
}
