package hsaco

import (
	"bytes"
	"io"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"wavestep/backend/gcn/live"
	"wavestep/backend/gcn/objdump"
	"wavestep/backend/gcn/object"
	"wavestep/backend/gcn/sim"
	"wavestep/ir/launch"
)

const fillInts = "_ZN4demo4fillIiEEvPT_"

func read(t testing.TB, name string) []byte {
	data, err := os.ReadFile("testdata/" + name)
	if err != nil {
		t.Fatal(err)
	}
	return data
}

func open(data []byte) (*File, error) {
	return Open("test", io.NewSectionReader(bytes.NewReader(data), 0, int64(len(data))))
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func (f *File) named(name string) object.Symbol {
	return f.Functions[slices.IndexFunc(f.Functions, func(s object.Symbol) bool { return s.Name == name })]
}

// The kernel calls a function, which reads a table through a pointer that the loader fills in.
func TestLinkedAndRelocatableObjectsRun(t *testing.T) {
	for _, name := range []string{"gfx900.hsaco", "gfx900.o"} {
		f := must(open(read(t, name)))
		p := must(f.Link(f.named(fillInts)))
		result, err := sim.New(p).Run(must(launch.Parse("l", `{"kernel": "`+fillInts+`", "grid": [5], "group": [5], "args": [{"kind": "buffer", "size": 20}]}`))[0], launch.Limits{})
		if err != nil {
			t.Fatalf("%s: %v", name, err)
		}
		for i, want := range []uint32{3, 5, 7, 11, 3} {
			if got := le.Uint32(result.Buffers[0][4*i:]); got != want {
				t.Errorf("%s: element %d is %d, want %d", name, i, got, want)
			}
		}
		if i, _ := p.Find(f.named("_ZN4demo7collatzEPi").Address); p.Code[i].Info().Name != "" {
			t.Errorf("%s: another kernel was decoded too", name)
		}
	}
}

func TestObjectsHaveTheInstructionsAndLinesOfTheirAssembly(t *testing.T) {
	text := must(object.Assemble("gfx900.s", string(read(t, "gfx900.s"))))
	branch := regexp.MustCompile(`(s_c?branch\w*) .*`)
	for _, name := range []string{"gfx900.hsaco", "gfx900.o"} {
		f := must(open(read(t, name)))
		if err := f.LineFault(); err != nil || len(f.Functions) != 4 {
			t.Fatalf("%s has %d functions, and the error %v", name, len(f.Functions), err)
		}
		for _, want := range text.Symbols {
			if want.Kind != object.Function {
				continue
			}
			p := must(f.Function(f.named(want.Name)))
			for i, in := range p.Code {
				same := text.Body(want)[i]
				if got, want := branch.ReplaceAllString(in.String(), "$1"), branch.ReplaceAllString(same.String(), "$1"); got != want {
					t.Errorf("%s has %s, want %s", name, got, want)
				}
				if (in.Source == nil) != (same.Source == nil) || in.Source != nil && *in.Source != *same.Source {
					t.Errorf("%s: %v is from %v, want %v", name, in.Inst, in.Source, same.Source)
				}
			}
			if k := text.Kernel(want.Name); k != nil && p.Kernels[0].Metadata.Entry() != k.Metadata.Entry() {
				t.Errorf("%s has the metadata\n%s\nwant\n%s", name, p.Kernels[0].Metadata.Entry(), k.Metadata.Entry())
			}
		}
	}
}

func disassembly(sections []objdump.Section) string {
	var text strings.Builder
	if err := objdump.Write(&text, "gfx900.hsaco", sections, objdump.Options{}); err != nil {
		return err.Error()
	}
	return text.String()
}

func TestDisassemblyIsLLVMs(t *testing.T) {
	if got := disassembly(must(open(read(t, "gfx900.hsaco"))).Text()); got != string(read(t, "gfx900.txt")) {
		t.Errorf("the disassembly differs from gfx900.txt:\n%s", got)
	}
	// The object has several sections, and so another order, addresses and padding.
	instructions := func(sections []objdump.Section) []string {
		lines := regexp.MustCompile(`(?m)^\t[a-z][^/]*//`).FindAllString(disassembly(sections), -1)
		slices.Sort(lines)
		return slices.DeleteFunc(lines, func(line string) bool { return strings.HasPrefix(line, "\ts_nop") })
	}
	got := instructions(objdump.Encode(must(object.Assemble("gfx900.s", string(read(t, "gfx900.s"))))))
	if want := instructions(must(open(read(t, "gfx900.o"))).Text()); len(want) == 0 || !slices.Equal(got, want) {
		t.Errorf("assembly gives\n%s\nand its object\n%s", got, want)
	}
}

// useAll does with a file all that can be done short of running it.
func useAll(data []byte) error {
	f, err := open(data)
	if err != nil {
		return err
	}
	for _, function := range f.Functions {
		p, err := f.Function(function)
		if err != nil {
			return err
		}
		live.Analyze(p.Body(function), p.Kernel(function.Name))
		if _, err := f.Link(function); err != nil {
			return err
		}
	}
	if err := objdump.Write(io.Discard, "", f.Text(), objdump.Options{}); err != nil {
		return err
	}
	return f.LineFault()
}

func TestDamageIsNamed(t *testing.T) {
	whole := read(t, "gfx900.hsaco")
	f := must(open(whole))
	section := func(name string) (header, content int) {
		i := slices.IndexFunc(f.sections, func(s *section) bool { return s.Name == name })
		return int(le.Uint64(whole[40:])) + 64*i, int(f.sections[i].Offset)
	}
	textHeader, _ := section(".text")
	_, note := section(".note")
	_, descriptors := section(".rodata")
	_, relocation := section(".rela.dyn")
	_, lines := section(".debug_line")
	for _, c := range []struct {
		at          int
		bytes, want string
	}{
		{18, "\x3e", "no code object"},
		{8, "\x01", "version 3 is not supported"},
		{48, "\x2a", "instruction set of gfx803"},
		{48, "\xee", "instruction set of unknown-0xee"},
		{41, "\xff", "cut off"},
		{textHeader + 36, "\x01", `".text" does not fit`},
		{textHeader + 16, "\x00\x03", "overlap"},
		{note + 7, "\x7f", "a note does not fit"},
		{note + 20, "\xdf\x7f\xff\xff\xff", "a list is too long"},
		{note + 20, strings.Repeat("\x91", 40), "nested too deeply"},
		{descriptors + 19, "\x40", "points outside the code"},
		{relocation + 8, "\x63", "relocation type 99"},
		{relocation + 12, "\x63", "names symbol 99"},
		{lines + 4, "\x63", "the line table cannot be read"},
	} {
		damaged := slices.Clone(whole)
		copy(damaged[c.at:], c.bytes)
		if err := useAll(damaged); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("with %q at %d, the error is %v, want %q", c.bytes, c.at, err, c.want)
		}
	}
}

func FuzzOpen(f *testing.F) {
	f.Add(read(f, "gfx900.hsaco"))
	f.Add(read(f, "gfx900.o"))
	f.Fuzz(func(t *testing.T, data []byte) {
		if err := useAll(data); err != nil && strings.Contains(err.Error(), "internal error") {
			t.Error(err)
		}
	})
}
