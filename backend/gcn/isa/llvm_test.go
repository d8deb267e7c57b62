package isa

import (
	"bytes"
	"encoding/binary"
	"flag"
	"fmt"
	"math/rand/v2"
	"os/exec"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"wavestep/backend/gcn/isa/internal/table"
)

var samples = flag.Int("samples", 1, "instructions of each form to compare with llvm-mc; with more than one, every set is disassembled")

// answer is what llvm-mc made of one instruction. It is empty if that was refused.
type answer struct {
	text      string
	bytes     []byte
	complaint string
}

var complaint = regexp.MustCompile(`<stdin>:(\d+):\d+: error: (.*)`)

// askLLVM runs llvm-mc on some lines. A marker after each shows where its answer ends.
func askLLVM(t *testing.T, s *Set, lines []string, options ...string) []answer {
	t.Helper()
	tool, err := exec.LookPath("llvm-mc-22")
	if err != nil {
		t.Skip("needs llvm-mc-22")
	}
	const markerText = "s_movk_i32 s101, 0x7abc"
	marker := markerText
	args := []string{"-triple=amdgcn-amd-amdhsa", "-mcpu=" + s.String(), "-show-encoding", fmt.Sprintf("-mattr=+wavefrontsize%d", s.WaveSize)}
	if slices.Contains(options, "-disassemble") {
		marker = listBytes(s.New(SMovkI32, R(S(101), 1), Imm(0x7abc)).Encode(nil))
	}
	cmd := exec.CommandContext(t.Context(), tool, append(args, options...)...)
	cmd.Stdin = strings.NewReader(strings.Join(lines, "\n"+marker+"\n") + "\n" + marker + "\n")
	var complaints strings.Builder
	cmd.Stderr, cmd.Env = &complaints, append(cmd.Environ(), "LLVM_DISABLE_SYMBOLIZATION=1")
	out, err := cmd.Output()
	answers := []answer{{}}
	for line := range strings.Lines(string(out)) {
		text, encoding, ok := strings.Cut(line, "; encoding: [")
		last := &answers[len(answers)-1]
		text = strings.TrimSpace(text)
		switch {
		case text == markerText:
			answers = append(answers, answer{})
		case ok && last.text == "":
			last.text = strings.Join(strings.Fields(text), " ")
			for number := range strings.SplitSeq(strings.TrimRight(encoding, "]\n"), ",") {
				n, _ := strconv.ParseUint(number, 0, 8)
				last.bytes = append(last.bytes, byte(n))
			}
		}
	}
	if len(answers) != len(lines)+1 {
		if len(lines) == 1 {
			t.Logf("llvm-mc fails on %s: %v", lines[0], err)
			return []answer{{}}
		}
		return append(askLLVM(t, s, lines[:len(lines)/2], options...), askLLVM(t, s, lines[len(lines)/2:], options...)...)
	}
	for _, match := range complaint.FindAllStringSubmatch(complaints.String(), -1) {
		line, _ := strconv.Atoi(match[1])
		answers[(line-1)/2].complaint = match[2]
	}
	return answers[:len(lines)]
}

func listBytes(code []byte) string { return "[" + fmt.Sprintf("% #x", code) + "]" }

// askInEitherSpelling is askLLVM, except that gfx12 must be told to name halves.
func askInEitherSpelling(t *testing.T, s *Set, lines []string, true16 func(int) bool, options ...string) []answer {
	t.Helper()
	answers := askLLVM(t, s, lines, options...)
	if s.edition >= table.GFX1200 {
		for i, other := range askLLVM(t, s, lines, append(options, "-mattr=+real-true16")...) {
			if true16(i) {
				answers[i] = other
			}
		}
	}
	return answers
}

func TestAssemblesAsLLVM(t *testing.T) {
	eachSet(t, func(t *testing.T, s *Set) { checkAssembly(t, s, everyForm(t, s, *samples)) })
}

func checkAssembly(t *testing.T, s *Set, insts []Inst) {
	t.Helper()
	if len(insts) == 0 {
		return
	}
	var lines []string
	for _, in := range insts {
		lines = append(lines, in.String())
	}
	for i, want := range askInEitherSpelling(t, s, lines, func(i int) bool { return insts[i].True16 }) {
		in, err := s.Parse(lines[i])
		switch {
		case err != nil:
			t.Errorf("%s: %v", lines[i], err)
		case want.text == "":
			t.Errorf("%s: llvm-mc says: %s", lines[i], want.complaint)
		case !bytes.Equal(in.Encode(nil), want.bytes) || !bytes.Equal(insts[i].Encode(nil), want.bytes) && !in.Info().Is(oddSuffix):
			t.Errorf("%s: encoded as % x, want % x", lines[i], in.Encode(nil), want.bytes)
		case in.String() != want.text && in.Op != SVersion:
			t.Errorf("%s: llvm-mc prints %s", in, want.text)
		}
	}
}

// lossy lists opcodes whose text may drop bits, or that llvm-mc spells in two ways.
var lossy = []Op{DsSwizzleB32, SVersion, SDelayAlu, VPkFmacF16}

// leftOut matches what llvm-mc takes and we do not: the operands of pixel shaders, and some that mean nothing.
var leftOut = regexp.MustCompile(`interp|lds_direct|ds_direct|_param_load|s_endpgm \d|store.* tfe|scale_offset|^ds_gws\w+ a|^v_cvt_f64_[iu]32_dpp|^s_\w+_f16 .*0x\w{5}|src_flat_scratch_base`)

// TestDisassemblesAsLLVM takes the bytes of every form, as they are and with a few bits flipped. Those that
// llvm-mc takes to text and back are an instruction, and must give us the same text, and then the same bytes.
func TestDisassemblesAsLLVM(t *testing.T) {
	eachSet(t, func(t *testing.T, s *Set) {
		if *samples == 1 && (!s.edition.In("900,950,1030,1100,1200") || s.WaveSize != s.CPU.WaveSize) {
			return // the others have much the same layouts
		}
		r := rand.New(rand.NewPCG(1, 2))
		var codes [][]byte
		var lines []string
		for _, in := range everyForm(t, s, *samples) {
			for flips := range 3 {
				code := in.Encode(nil)
				for range flips {
					code[r.IntN(len(code))] ^= 1 << r.IntN(8)
				}
				code = append(code, 0x78, 0x56, 0, 0) // in case it takes a literal
				if !crashesLLVM(s, code) {
					codes, lines = append(codes, code), append(lines, listBytes(code))
				}
			}
		}
		true16 := func(i int) bool {
			in, _, _ := s.Decode(codes[i])
			return in.True16
		}
		theirs := askInEitherSpelling(t, s, lines, true16, "-disassemble")
		for i := range lines {
			lines[i], _, _ = strings.Cut(theirs[i].text, "/*")
		}
		var disputed []Inst
		for i, again := range askInEitherSpelling(t, s, lines, true16) {
			code, want := codes[i], theirs[i].text
			in, size, err := s.Decode(code)
			isSound := again.text != "" && bytes.HasPrefix(code, again.bytes) && want == lines[i] && !leftOut.MatchString(want)
			isOurs := err == nil && in.Validate() == nil && bytes.Equal(in.Encode(nil), code[:size])
			switch {
			case isSound && err != nil:
				t.Errorf("%s: % x: %v", want, code, err)
			case isOurs && !isSound && in.String() != want && !slices.Contains(lossy, in.Op) && in.Info().Format != VOP3PX2:
				in.decoded = false
				disputed = append(disputed, in)
			case isSound && in.String() != want:
				t.Errorf("%s: llvm-mc prints % x as %s", in, code[:size], want)
			case isSound && in.Validate() == nil: // llvm-mc lets some pass that cannot work
				if read, err := s.Parse(want); err != nil || !bytes.Equal(read.Encode(nil), again.bytes) {
					t.Errorf("%s: it is not read as % x: %v", want, again.bytes, err)
				}
			}
		}
		// The disassembler has faults of its own. Where it differs and is not sound, the assembler decides.
		checkAssembly(t, s, disputed)
	})
}

// crashesLLVM reports whether llvm-mc 22 may crash on some bytes: SDWA with a selection that
// does not exist, or a constant where gfx9 has none. askLLVM survives that, but slowly.
func crashesLLVM(s *Set, code []byte) bool {
	w := words{binary.LittleEndian.Uint32(code), binary.LittleEndian.Uint32(code[4:])}
	has := func(f field, value uint32) bool { return f.get(&w) == value }
	if has(at(31, 1), 0) && has(at(0, 9), codeSDWA) {
		return has(at(40, 3), 7) || has(at(43, 2), 3) || has(at(48, 3), 7) || has(at(56, 3), 7) || has(at(32, 8), codeLiteral) || has(at(9, 8), codeLiteral)
	}
	isMFMA := s.AGPRs > 0 && has(at(22, 10), 0b1101001111)
	if isConstant := func(f field) bool { return f.get(&w)>>7 == 1 }; isMFMA && (isConstant(at(32, 9)) || isConstant(at(41, 9))) {
		return true
	}
	return s.edition < table.GFX1010 && (has(at(56, 8), codeLiteral) || has(at(32, 9), codeLiteral) || has(at(41, 9), codeLiteral) || has(at(50, 9), codeLiteral))
}
