package isa

import (
	"fmt"
	"math/rand/v2"
	"os/exec"
	"regexp"
	"strings"
	"testing"
)

// randomOperand returns an operand that the slot may take in some encoding.
func randomOperand(r *rand.Rand, slot Slot) Operand {
	size := int(slot.Dwords)
	for {
		switch Class(1<<r.IntN(6)) & slot.Takes {
		case SGPRs:
			if r.IntN(3) == 0 && size <= 2 {
				return R([]Reg{VCC, VCC, VCC, M0, SharedBase}[r.IntN(5)], size)
			}
			return R(S(4*r.IntN(20)+r.IntN(2)*size%4), size)
		case VGPRs:
			return R(V(r.IntN(250)), size)
		case Inlines:
			f := inlineFloats[r.IntN(len(inlineFloats))]
			return Imm([]int64{r.Int64N(81) - 16, int64(f.half), int64(f.single), int64(f.double)}[r.IntN(4)])
		case Literals:
			return Imm(FromLiteral(r.Uint32(), slot.Type))
		case Absent:
			return Operand{Kind: Off}
		case Field:
			return Imm(randomField(r, slot.Type))
		default:
		}
	}
}

func randomField(r *rand.Rand, t Type) int64 {
	switch t {
	case WaitCounts:
		return gfx900.PackWait(gfx900.UnpackWait(r.Int64()))
	case IndexMode, Count:
		return r.Int64N(16)
	case Message:
		return 1
	default:
		return r.Int64N(1 << 16)
	}
}

// randomInst returns a valid instruction, with as many random modifiers as it will take.
func randomInst(r *rand.Rand, op Op, enc Encoding) (Inst, bool) {
	info := gfx900.Info(op)
	for range 2000 {
		in := Inst{Set: gfx900, Op: op, Enc: enc}
		for i, slot := range info.Dst {
			in.Dst[i] = randomOperand(r, slot)
		}
		for i, slot := range info.Src {
			in.Src[i] = randomOperand(r, slot)
		}
		if info.Format == MUBUF {
			in.Mods.OffEn, in.Mods.IdxEn = r.IntN(2) == 0, r.IntN(3) == 0
		}
		if address := in.Memory().Address; info.Format.IsVMEM() && address.IsVGPR() {
			address.Size = uint8(1 + r.IntN(2))
		}
		if info.Is(ReturnsWithGLC) {
			if in.Mods.GLC = r.IntN(2) == 0; !in.Mods.GLC {
				in.Dst[0] = Operand{}
			} else if info.returnsInPlace() {
				in.Dst[0].Reg = in.Src[0].Reg
			}
		}
		if in.Validate() == nil {
			return decorate(r, in), true
		}
	}
	return Inst{}, false
}

func decorate(r *rand.Rand, in Inst) Inst {
	lowest, highest := in.Set.OffsetRange(in.Op)
	small := func(n int) uint8 { return uint8(r.IntN(n)) }
	sources := max(len(in.Srcs()), 1)
	for _, change := range []func(*Inst){
		func(in *Inst) { in.Mods.Offset = lowest + r.Int32N(highest-lowest+1) },
		func(in *Inst) { in.Mods.Offset1 = small(256) },
		func(in *Inst) { in.Mods.GLC = true },
		func(in *Inst) { in.Mods.SLC = true },
		func(in *Inst) { in.Mods.Clamp = true },
		func(in *Inst) { in.Mods.OMod = OMod(small(4)) },
		func(in *Inst) { in.Mods.OpSel = small(16) },
		func(in *Inst) { in.Mods.OpSelHi = small(1 << sources) },
		func(in *Inst) { in.Mods.NegLo, in.Mods.NegHi = small(8), small(8) },
		func(in *Inst) { in.Mods.DstSel, in.Mods.DstUnused = Sel(small(7)), Unused(small(3)) },
		func(in *Inst) { in.Mods.SrcSel[0] = Sel(small(7)) },
		func(in *Inst) { in.Mods.SrcSel[1] = Sel(small(7)) },
		func(in *Inst) { in.Mods.DPP = DPPControl(0xe0 + r.IntN(0x64)) },
		func(in *Inst) { in.Mods.RowMask, in.Mods.BankMask = small(16), small(16) },
		func(in *Inst) { in.Mods.BoundCtrl = true },
		func(in *Inst) { in.Src[r.IntN(sources)].Neg = true },
		func(in *Inst) { in.Src[r.IntN(sources)].Abs = true },
		func(in *Inst) { o := &in.Src[r.IntN(sources)]; o.Sext = o.Kind == Register },
	} {
		changed := in
		if change(&changed); r.IntN(2) == 0 && changed.Validate() == nil {
			in = changed
		}
	}
	return in
}

// everyForm returns a few random instructions for each encoding of each opcode.
func everyForm(t *testing.T) []Inst {
	t.Helper()
	r := rand.New(rand.NewPCG(1, 2))
	var insts []Inst
	for op := Invalid + 1; op < NumOps; op++ {
		info := gfx900.Info(op)
		for enc, exists := range [...]bool{E32: true, E64: info.hasEncodings(), SDWA: info.Is(HasSDWA), DPP: info.Is(HasDPP)} {
			for i := 0; exists && i < 8; i++ {
				in, ok := randomInst(r, op, Encoding(enc))
				if !ok {
					t.Fatalf("found no valid %s%s", op, encodingSuffixes[enc])
				}
				insts = append(insts, in)
			}
		}
	}
	return insts
}

func TestReadsWhatItPrints(t *testing.T) {
	for _, in := range everyForm(t) {
		again, err := gfx900.Parse(in.String())
		if err != nil {
			t.Errorf("%s: %v", in, err)
		} else if again.String() != in.String() || string(again.Encode(nil)) != string(in.Encode(nil)) {
			t.Errorf("%s is read as %s", in, again)
		}
	}
}

func TestTextAndBytesEqualLLVMs(t *testing.T) {
	tool, err := exec.LookPath("llvm-mc-22")
	if err != nil {
		t.Skip("needs llvm-mc-22")
	}
	insts := everyForm(t)
	var source, complaints strings.Builder
	for _, in := range insts {
		fmt.Fprintln(&source, in)
	}
	cmd := exec.CommandContext(t.Context(), tool, "-triple=amdgcn-amd-amdhsa", "-mcpu=gfx900", "-show-encoding")
	cmd.Stdin, cmd.Stderr = strings.NewReader(source.String()), &complaints
	out, err := cmd.Output()
	lines := regexp.MustCompile(`(?m)^\t(.*?) *; encoding: \[(.*)\]`).FindAllStringSubmatch(string(out), -1)
	if err != nil || len(lines) != len(insts) {
		t.Fatalf("llvm-mc accepts %d of %d instructions: %v\n%s", len(lines), len(insts), err, &complaints)
	}
	for i, in := range insts {
		text, want := lines[i][1], strings.ReplaceAll(lines[i][2], ",", " ")
		if got := fmt.Sprintf("% #x", in.Encode(nil)); got != want || len(in.Encode(nil)) != in.Size() {
			t.Errorf("%s: encoded as %s, want %s", in, got, want)
		}
		// We print a swizzle pattern as a number, llvm-mc as a macro.
		if text != in.String() && in.Op != DsSwizzleB32 {
			t.Errorf("%s: llvm-mc prints %s", in, text)
		}
	}
}
