package launch

import (
	"encoding/hex"
	"errors"
	"slices"
	"strings"
	"testing"
)

const example = `{"kernel": "k", "grid": [10, 3], "group": [4, 2], "offset": [7, 0], "args": [
	{"kind": "buffer", "size": 12},
	{"kind": "buffer", "type": "f16", "data": [1.5, "nan", "-inf"]},
	{"kind": "value", "type": "i8", "data": [-1, 2]},
	{"kind": "local", "size": 100}]}`

func mustParse(t *testing.T) Launch {
	t.Helper()
	launches, err := Parse("l.json", "["+example+"]")
	if err != nil {
		t.Fatal(err)
	}
	return launches[0]
}

func withArg(arg string) string {
	return `{"kernel": "k", "grid": [1], "group": [1], "args": [` + arg + `]}`
}

func TestParseErrors(t *testing.T) {
	for text, want := range map[string]string{
		"":                       "1:1: error: unexpected end",
		"{\n  kernel":            "2:3: error: invalid character",
		"[]":                     "no launch",
		"3":                      "want an object",
		`{"grids": 1}`:           `unknown field "grids"`,
		`{"grid": [-1]}`:         "grid: want a list of whole numbers",
		"[" + example + ", {}]":  "launch 2: kernel: a name is required",
		withArg(`7`):             "args[0]: want an object",
		withArg(`{"kind": "x"}`): "args[0].kind: want buffer, value or local",

		`{"kernel": "k", "grid": [1], "group": [1, 1]}`:              "group: has 2 dimensions, but grid has 1",
		`{"kernel": "k", "grid": [0], "group": [1]}`:                 "grid[0]: must be at least 1",
		`{"kernel": "k", "grid": [1, 1], "group": [65536, 65536]}`:   "more than the limit of 1024 work-items",
		withArg(`{"kind": "buffer"}`):                                "exactly one of size, hex, data and file",
		withArg(`{"kind": "value", "hex": "abc"}`):                   "args[0].hex: want pairs",
		withArg(`{"kind": "local", "hex": "00"}`):                    "a size and no content",
		withArg(`{"kind": "value", "data": [1]}`):                    "args[0].type: want one of",
		withArg(`{"kind": "value", "type": "u8", "data": [1, 256]}`): "args[0].data[1]: 256 is not a value of type u8",
	} {
		if _, err := Parse("l.json", text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", text, err, want)
		}
	}
}

func TestAFloatThatOverflowsIsRefused(t *testing.T) {
	const refused = ""
	for _, c := range []struct{ typ, text, want string }{
		{"f16", "65519.9", "\xff\x7b"},
		{"f16", "65520", refused},
		{"f16", "-1e6", refused},
		{"f16", "1e999", refused},
		{"f16", "-inf", "\x00\xfc"},
		{"f16", "1e-30", "\x00\x00"},
		{"bf16", "1.00390626", "\x81\x3f"},
		{"bf16", "3.4e38", refused},
		{"f32", "1e39", refused},
		{"f32", "inf", "\x00\x00\x80\x7f"},
		{"f64", "1e309", refused},
	} {
		got, err := Element(c.typ).Append(nil, c.text)
		if (err != nil) != (c.want == refused) || err == nil && string(got) != c.want {
			t.Errorf("%s %s: got %x and %v, want %x", c.typ, c.text, got, err, c.want)
		}
	}
}

func TestPartialGroups(t *testing.T) {
	groups := slices.Collect(mustParse(t).Groups())
	want := Group{ID: Dim3{2, 1, 0}, Size: Dim3{2, 1, 1}, origin: Dim3{8, 2, 0}}
	if len(groups) != 6 || groups[5] != want {
		t.Fatalf("got %v", groups)
	}
	if got := groups[2].GlobalID(3); got != (Dim3{9, 1, 0}) {
		t.Errorf("got work-item %v", got)
	}
}

var exampleKernel = Kernel{Params: []Param{{Size: 8}, {Offset: 8, Size: 8}, {Offset: 16, Size: 2}, {Offset: 20, Size: 4}}, LocalSize: 20}

func TestPrepare(t *testing.T) {
	mem := NewMemory(Limits{})
	d, err := Prepare(mem, mustParse(t), exampleKernel)
	if err != nil {
		t.Fatal(err)
	}
	for name, test := range map[string]struct {
		address uint64
		want    string
	}{
		"buffer":          {le.Uint64(mem.Slice(d.Kernarg+8, 8)), "003e007e00fc"},
		"value and local": {d.Kernarg + 16, "ff02000020000000"},
		"block counts":    {d.Kernarg + 24, "020000000100000001000000"},
		"sizes and rests": {d.Hidden + 12, "040002000100020001000000"},
		"global offset":   {d.Hidden + 40, "0700000000000000"},
		"packet":          {d.Packet + 2, "020004000200010000000a00000003000000"},
	} {
		if got := hex.EncodeToString(mem.Slice(test.address, uint64(len(test.want)/2))); got != test.want {
			t.Errorf("%s: got %s, want %s", name, got, test.want)
		}
	}
	if buffers := d.Result().Buffers; d.LocalSize != 132 || len(buffers[0]) != 12 || buffers[2] != nil {
		t.Errorf("got %d bytes of local memory and the buffers %v", d.LocalSize, buffers)
	}
}

func TestPrepareRefusesMismatches(t *testing.T) {
	for want, change := range map[string]func(*Launch){
		"takes 4 arguments, but the launch gives 3": func(l *Launch) { l.Args = l.Args[:3] },
		"args[0]: the value has 12 bytes":           func(l *Launch) { l.Args[0].Kind = Value },
		"args[2]: a buffer is passed as a pointer":  func(l *Launch) { l.Args[2].Kind = Buffer },
		"needs 65568 bytes of local memory":         func(l *Launch) { l.Args[3].Size = MaxLocalSize },
		ErrMemoryLimit.Error():                      func(l *Launch) { l.Args[0].Size = 1 << 60 },
	} {
		l := mustParse(t)
		change(&l)
		if _, err := Prepare(NewMemory(Limits{}), l, exampleKernel); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestMemoryBounds(t *testing.T) {
	mem := NewMemory(Limits{Memory: 20})
	addr, _, err := mem.Alloc("a", 16)
	if err != nil || len(mem.Slice(addr+12, 4)) != 4 {
		t.Fatal("cannot read the last dword: ", err)
	}
	for address, want := range map[uint64]string{addr + 13: "offset 13 of a", addr - 1: "offset -1 of a", 0: "unmapped", LocalAperture: "unmapped"} {
		if mem.Slice(address, 4) != nil || !strings.Contains(mem.Fault(address, 4).Error(), want) {
			t.Errorf("%#x: got %v, want %q", address, mem.Fault(address, 4), want)
		}
	}
	if _, _, err := mem.Alloc("b", 5); !errors.Is(err, ErrMemoryLimit) {
		t.Errorf("got %v past the limit", err)
	}
}

func FuzzParse(f *testing.F) {
	f.Add(example)
	f.Fuzz(func(t *testing.T, text string) {
		launches, _ := Parse("l.json", text)
		for _, l := range launches {
			if err := l.validate(); err != nil {
				t.Errorf("accepted an invalid launch: %v", err)
			}
		}
	})
}
