package isa

import (
	"crypto/sha256"
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/aymanbagabas/go-udiff"
)

var update = flag.Bool("update", false, "rewrite testdata; run the tests against llvm-mc too")

// TestGoldenEncodings pins the text and bytes of the instructions that TestAssemblesAsLLVM
// confirms: for each format a digest of all its forms, and the first of them to read.
func TestGoldenEncodings(t *testing.T) {
	var got strings.Builder
	for _, s := range testSets() {
		var listings [numFormats][]string
		for _, in := range everyForm(t, s, 1) {
			format := in.Info().Format
			listings[format] = append(listings[format], fmt.Sprintf("%x %s", in.Encode(nil), in))
		}
		for format, lines := range listings {
			if len(lines) > 0 {
				digest := sha256.Sum256([]byte(strings.Join(lines, "\n")))
				fmt.Fprintf(&got, "%s %s %d %x: %s\n", testName(s), Format(format), len(lines), digest[:4], lines[0])
			}
		}
	}
	path := filepath.Join("testdata", "encodings.txt")
	if *update {
		if err := os.WriteFile(path, []byte(got.String()), 0o666); err != nil {
			t.Fatal(err)
		}
	}
	want, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	if diff := udiff.Unified(path, "now", string(want), got.String()); diff != "" {
		t.Error(diff)
	}
}

func TestReadsAndDecodesWhatItWrites(t *testing.T) {
	eachSet(t, func(t *testing.T, s *Set) {
		for _, in := range everyForm(t, s, 1) {
			code := in.Encode(nil)
			if read, err := s.Parse(in.String()); err != nil || read.String() != in.String() {
				t.Errorf("%s is read as %s: %v", in, read, err)
			}
			decoded, size, err := s.Decode(code)
			if err != nil || size != len(code) || size != in.Size() || string(decoded.Encode(nil)) != string(code) || decoded.Validate() != nil {
				t.Errorf("%s is decoded as %s, of %d bytes: %v", in, decoded, size, err)
			}
			if _, _, err := s.Decode(code[:len(code)-1]); err == nil && in.Info().Format != VOP3PX2 { // which starts with an instruction
				t.Errorf("%s is decoded though cut short", in)
			}
		}
	})
}

func FuzzDecode(f *testing.F) {
	sets := testSets()
	f.Add(uint8(8), []byte("\x00\x10\xac\xd3\x39\x37\x02\x00\xae\x89\xae\xd3\x4e\xf9\xaa\x1c"))
	f.Add(uint8(12), []byte("\x8a\xbf\x82\xf2\x04\x00\x40\x00\x06\x00\x00\x00"))
	f.Add(uint8(15), []byte("\x01\x05\x92\xc8\x02\x07\x00\x00\x00\x00\x80\x3f"))
	f.Fuzz(func(t *testing.T, which uint8, code []byte) { checkDecoding(t, sets[int(which)%len(sets)], code) })
}

// checkDecoding holds Decode to its word on any bytes.
func checkDecoding(t *testing.T, s *Set, code []byte) {
	in, size, err := s.Decode(code)
	if err != nil {
		return
	}
	if size > len(code) || size != in.Size() || in.String() == "" {
		t.Fatalf("% x is decoded as %s, of %d bytes", code, in, size)
	}
	if in.Validate() != nil {
		return
	}
	if again, _, err := s.Decode(in.Encode(nil)); err != nil || again.String() != in.String() {
		t.Errorf("% x is decoded as %s, and after encoding as %s: %v", code, in, again, err)
	}
}

func TestDecodesRandomWords(t *testing.T) {
	eachSet(t, func(t *testing.T, s *Set) {
		random, code := rand.NewChaCha8([32]byte{byte(s.edition)}), make([]byte, 20)
		for range 20_000 {
			_, _ = random.Read(code) // never fails
			checkDecoding(t, s, code)
		}
	})
}

func BenchmarkDisassemble(b *testing.B) {
	s := Named("gfx1100")
	var code, text []byte
	for _, line := range []string{"v_fma_f32 v0, v1, s2, 1.0", "v_add_nc_u32 v1, v2, v3", "s_waitcnt vmcnt(0)", "global_load_b32 v0, v1, s[0:1] offset:8"} {
		in, err := s.Parse(line)
		if err != nil {
			b.Fatal(err)
		}
		code = in.Encode(code)
	}
	for at := 0; b.Loop(); {
		in, size, _ := s.Decode(code[at:])
		text, at = in.Append(text[:0]), (at+size)%len(code)
	}
}
