package launch

import (
	"bytes"
	"fmt"
	"io/fs"
	"math"
	"reflect"
	"strings"
	"testing"
)

func npy(version byte, descr, order, shape, data string) []byte {
	header := fmt.Sprintf("{'descr': %s, 'fortran_order': %s, 'shape': %s, }  \n", descr, order, shape)
	length := le.AppendUint32(nil, uint32(len(header)))
	if version == 1 {
		length = length[:2]
	}
	return fmt.Appendf(nil, "%s%c\x00%s%s%s", npyMagic, version, length, header, data)
}

func TestReadArray(t *testing.T) {
	for want, file := range map[string][]byte{
		"i16 [2] 01000200":                   npy(1, "'<i2'", "False", "(2,)", "\x01\x00\x02\x00"),
		"u16 [2] 01000200":                   npy(2, "'>u2'", "False", "(2L,)", "\x00\x01\x00\x02"),
		"f16 [] 003c":                        npy(3, `"<f2"`, "False", "()", "\x00\x3c"),
		"u8 [2 3] 010203040506":              npy(1, "'|u1'", "True", "(2, 3)", "\x01\x04\x02\x05\x03\x06"),
		"i8 [2 1 2 2] 0001020304050607":      npy(1, "'|i1'", "True", "(2, 1, 2, 2)", "\x00\x04\x02\x06\x01\x05\x03\x07"),
		"u8 [1] 01":                          npy(1, "'|b1'", "False", "(1,)", "\x01"),
		"f32 [1 2] 0000803f00000040":         npy(1, "'>c8'", "False", "(1,)", "\x3f\x80\x00\x00\x40\x00\x00\x00"),
		"f64 [0 3] ":                         npy(1, "'<f8'", "True", "(0, 3)", ""),
		"cut off: shape (2,) needs 8 bytes":  npy(1, "'<f4'", "False", "(2,)", "1234567"),
		"cut off in its header":              npy(2, "'<f4'", "False", "(2,)", "")[:20],
		"1 bytes follow its array":           npy(1, "'<f4'", "False", "(1,)", "12345"),
		"pickled Python objects":             npy(1, "'|O'", "False", "(1,)", "\x80\x03"),
		"holds records":                      npy(3, "[('é', '<f4')]", "False", "(1,)", "1234"),
		`type "<U3" is not one of numbers`:   npy(1, "'<U3'", "False", "(0,)", ""),
		`no GPU has its type "<f16"`:         npy(1, "'<f16'", "False", "(0,)", ""),
		"version 4.0":                        npy(4, "'<f4'", "False", "(0,)", ""),
		"larger than 4 GiB":                  npy(1, "'<f4'", "False", "(65536, 65536, 65536, 65536)", ""),
		"header is damaged":                  npy(1, "'<f4'", "False", "(-1,)", ""),
		"an archive, such as numpy.savez":    []byte("PK\x03\x04"),
		"no .npy file, such as numpy.save w": []byte("1,2,3\n"),
	} {
		a, err := ReadArray(file)
		if got := fmt.Sprintf("%s %v %x", a.Type, a.Shape, a.Data); err == nil && got != want || err != nil && !strings.Contains(err.Error(), want) {
			t.Errorf("got %s and %v, want %s", got, err, want)
		}
	}
}

func TestEncodedArrayIsAlignedAndReadsBack(t *testing.T) {
	file := Array{Type: "bf16", Shape: []uint64{2, 1}, Data: []byte{1, 2, 3, 4}}.Encode()
	a, err := ReadArray(file)
	if got := fmt.Sprintf("%s %v %x", a.Type, a.Shape, a.Data); err != nil || got != "u16 [2 1] 01020304" || len(file)%64 != 4 {
		t.Errorf("got %s and %v from %q", got, err, file)
	}
}

func parseArgWithFiles(arg string) (Launch, error) {
	files := map[string][]byte{
		"f64.npy":    npy(1, "'<f8'", "False", "(1, 1)", string(le.AppendUint64(nil, math.Float64bits(0.1)))),
		"i64.npy":    npy(1, "'<i8'", "False", "(1,)", string(le.AppendUint64(nil, 300))),
		"opaque.npy": npy(1, "'<V2'", "False", "(1,)", "\x80\x3f"),
	}
	launches, err := ParseWith("l.json", withArg(`{"kind": "buffer", `+arg+"}"), func(name string) ([]byte, error) {
		if files[name] == nil {
			return nil, fs.ErrNotExist
		}
		return files[name], nil
	})
	if err != nil {
		return Launch{}, err
	}
	return launches[0], nil
}

func TestContentStandsAloneOnceFormatted(t *testing.T) {
	for arg, want := range map[string]string{
		`"file": "f64.npy", "name": "a<b"`:                           `"name": "a<b", "type": "f64", "shape": [1, 1], "data": [0.1]}`,
		`"file": "opaque.npy", "type": "bf16"`:                       `"data": [1]}`,
		`"type": "u8", "size": 40, "fill": [1, 2, 3]`:                `"size": 40, "fill": [1, 2, 3]}`,
		`"type": "f32", "hex": "0100c07f"`:                           `"hex": "0100c07f"}`,
		`"type": "f32", "size": 4, "expect": {"file": "f64.npy"}`:    `"expect": {"data": [0.1], "tolerance": {"absolute": 0, "relative": 0}}}`,
		`"size": 2, "expect": {"type": "i16", "file": "i64.npy"}`:    `"type": "i16", "shape": [1], "size": 2, "expect": {"data": [300],`,
		`"size": 8, "expect": {"file": "f64.npy"}, "tolerance": 0.5`: `{"absolute": 0.5, "relative": 0}`,
	} {
		l, err := parseArgWithFiles(arg)
		text := Format(l, l)
		again, errAgain := Parse("l.json", text)
		if err != nil || errAgain != nil || !strings.Contains(text, want) || !reflect.DeepEqual(again, []Launch{l, l}) {
			t.Errorf("%s: got %s, %v and %v, want %s", arg, text, err, errAgain, want)
		}
	}
}

func TestContentErrors(t *testing.T) {
	for arg, want := range map[string]string{
		`"file": "none.npy"`:                                      "args[0].file: file does not exist",
		`"file": "f64.npy", "type": "f32"`:                        "f64.npy holds f64, but the type is f32",
		`"file": "i64.npy", "type": "f64"`:                        "i64.npy holds i64, but the type is f64",
		`"file": "opaque.npy"`:                                    "opaque items of 2 bytes",
		`"size": 4, "expect": {"file": "f64.npy"}`:                "has 8 bytes of f64, but the buffer has 4",
		`"type": "u8", "size": 1, "expect": {"file": "i64.npy"}`:  "holds 300, which is not a value of type u8",
		`"size": 4, "expect": {"size": 4, "tolerance": 1}`:        "give the buffer a type",
		`"size": 4, "expect": {"size": 4, "tolerance": -1}`:       "not negative",
		`"size": 4, "expect": {"size": 4, "tol": 1}`:              `args[0].expect: unknown field "tol"`,
		`"size": 4, "tolerance": 1`:                               "there is no expect",
		`"type": "f32", "size": 8, "shape": [3]`:                  "do not have the shape [3]",
		`"type": "f32", "size": 99999999999999, "fill": [1]`:      "fill makes up to",
		`"type": "f32", "size": 4, "fill": []`:                    "at least one number",
		`"type": "f32", "file": "f64.npy", "fill": [1]`:           "fill goes with a size",
		`"file": "f64.npy", "expect": {"type": "u8", "size": 8 }`: "is u8, but the buffer's is f64",
	} {
		if _, err := parseArgWithFiles(arg); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", arg, err, want)
		}
	}
}

func TestCompare(t *testing.T) {
	for _, c := range []struct {
		typ                      Element
		got, want, tolerance     string
		mismatches, first, worst int
	}{
		{"f32", `0, "nan", "inf"`, `-0, "nan", "inf"`, "0", 0, 0, 0},
		{"f32", `1.5, 3, 9, 101`, `1, 2, 3, 100`, "0.5", 3, 1, 2},
		{"f16", `1.5, 101`, `1, 100`, `{"relative": 0.02}`, 1, 0, 0},
		{"f32", `5, "nan", 1`, `1, 1, "inf"`, `{"absolute": 1, "relative": 1}`, 3, 0, 1},
		{"i64", `9007199254740993, -1`, `9007199254740992, 9223372036854775807`, "0", 2, 0, 1},
		{"u8", `255, 3`, `0, 4`, "1", 1, 0, 0},
	} {
		l, err := parseArgWithFiles(fmt.Sprintf(`"type": %q, "data": [%s], "expect": {"data": [%s], "tolerance": %s}`, c.typ, c.got, c.want, c.tolerance))
		if err != nil {
			t.Fatal(err)
		}
		if got := l.Args[0].Compare(l.Args[0].Data); got.Mismatches != c.mismatches || got.First.Index != c.first || got.Worst.Index != c.worst {
			t.Errorf("%v: got %+v", c, got)
		}
	}
}

func FuzzReadArray(f *testing.F) {
	f.Add(npy(1, "'>u2'", "True", "(2, 1)", "abcd"))
	f.Fuzz(func(t *testing.T, file []byte) {
		if a, err := ReadArray(file); err == nil && len(a.Shape) <= 64 {
			if again, err := ReadArray(a.Encode()); err != nil || !bytes.Equal(again.Data, a.Data) {
				t.Errorf("got %v and %v from %v", again, err, a)
			}
		}
	})
}
