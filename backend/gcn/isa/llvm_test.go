package isa

import (
	"bytes"
	"flag"
	"fmt"
	"math/rand/v2"
	"os/exec"
	"regexp"
	"strconv"
	"strings"
	"testing"
)

var samples = flag.Int("samples", 1, "instructions of each form to compare with llvm-mc")

// answer is what llvm-mc made of one instruction. It is empty if that was refused.
type answer struct {
	text      string
	bytes     []byte
	complaint string
}

var complaint = regexp.MustCompile(`<stdin>:(\d+):\d+: error: (.*)`)

// askLLVM runs llvm-mc on some lines. A marker after each shows where its answer ends.
func askLLVM(t *testing.T, s *Set, lines []string, disassemble bool) []answer {
	t.Helper()
	tool, err := exec.LookPath("llvm-mc-22")
	if err != nil {
		t.Skip("needs llvm-mc-22")
	}
	const markerText = "s_movk_i32 s101, 0x7abc"
	marker := markerText
	args := []string{"-triple=amdgcn-amd-amdhsa", "-mcpu=" + s.String(), "-show-encoding", fmt.Sprintf("-mattr=+wavefrontsize%d", s.WaveSize)}
	if disassemble {
		marker, args = listBytes(s.New(SMovkI32, R(S(101), 1), Imm(0x7abc)).Encode(nil)), append(args, "-disassemble")
	}
	cmd := exec.CommandContext(t.Context(), tool, args...)
	cmd.Stdin = strings.NewReader(strings.Join(lines, "\n"+marker+"\n") + "\n" + marker + "\n")
	var complaints strings.Builder
	cmd.Stderr = &complaints
	out, err := cmd.Output()
	answers := []answer{{}}
	for line := range strings.Lines(string(out)) {
		text, encoding, ok := strings.Cut(line, "; encoding: [")
		last := &answers[len(answers)-1]
		switch text = strings.TrimSpace(text); {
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
		t.Fatalf("llvm-mc answers %d of %d lines: %v", len(answers)-1, len(lines), err)
	}
	for _, match := range complaint.FindAllStringSubmatch(complaints.String(), -1) {
		line, _ := strconv.Atoi(match[1])
		answers[(line-1)/2].complaint = match[2]
	}
	return answers[:len(lines)]
}

func listBytes(code []byte) string { return "[" + fmt.Sprintf("% #x", code) + "]" }

func TestAssemblesAsLLVM(t *testing.T) {
	eachSet(t, func(t *testing.T, s *Set) {
		insts := everyForm(t, s, *samples)
		var lines []string
		for _, in := range insts {
			lines = append(lines, in.String())
		}
		for i, want := range askLLVM(t, s, lines, false) {
			in, err := s.Parse(lines[i])
			switch {
			case err != nil:
				t.Errorf("UNREAD %s: %v", lines[i], err)
			case want.text == "":
				t.Errorf("REFUSED %s: llvm-mc says: %s", lines[i], want.complaint)
			case !bytes.Equal(in.Encode(nil), want.bytes):
				t.Errorf("BYTES %s: encoded as % x, want % x", lines[i], in.Encode(nil), want.bytes)
			case in.String() != want.text:
				t.Errorf("TEXT %s: llvm-mc prints %s", in, want.text)
			}
		}
	})
}

// TestDisassemblesAsLLVM takes the bytes of every form, as they are and with a few bits flipped.
func TestDisassemblesAsLLVM(t *testing.T) {
	eachSet(t, func(t *testing.T, s *Set) {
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
				if _, size, err := s.Decode(code); err == nil {
					codes, lines = append(codes, code), append(lines, listBytes(code[:size]))
				} else if flips == 0 {
					t.Errorf("UNDECODED %s: %v", in, err)
				}
			}
		}
		for i, want := range askLLVM(t, s, lines, true) {
			in, size, _ := s.Decode(codes[i])
			switch {
			case want.text == "":
				t.Errorf("LENIENT %s: llvm-mc refuses % x, which encodes as % x", in, codes[i][:size], in.Encode(nil))
			case in.String() != want.text:
				t.Errorf("DIS %s: llvm-mc prints % x as %s", in, codes[i][:size], want.text)
			}
		}
	})
}
