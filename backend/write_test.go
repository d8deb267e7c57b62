package backend_test

import (
	"errors"
	"strings"
	"testing"

	"wavestep/backend"
	"wavestep/ir"
	"wavestep/ir/parse"
	"wavestep/ir/target"
)

const threeFunctions = `
define i32 @a(i32 %x) { ret i32 %x }
define i32 @b(i32 %x) { ret i32 1 }
define i32 @c(i32 %x) { ret i32 2 }`

// write prints the three functions, of which those named in failing do not compile.
func write(t *testing.T, only, failing string) (string, error) {
	module, err := parse.Module("test.ll", threeFunctions)
	if err != nil {
		t.Fatal(err)
	}
	out := backend.Output{Options: new(target.Defaults()), Only: module.Lookup(ir.Name{Text: only}), ShowEncoding: true}
	var text strings.Builder
	_, err = backend.WriteModule(&text, module, out, func(g *ir.Global) (*backend.Result, error) {
		f, err := g.Body()
		if err != nil || strings.Contains(failing, g.Name.Text) {
			return nil, errors.New(g.Name.Text)
		}
		return backend.Compile(f, backend.Env{Options: out.Options})
	})
	return text.String(), err
}

func TestWriteOneFunctionWithItsEncoding(t *testing.T) {
	text, err := write(t, "b", "")
	if err != nil || strings.Contains(text, "\na:") || !strings.Contains(strings.Join(strings.Fields(text), " "), "v_mov_b32_e32 v0, 1 ; 000004: 81 02 00 7e") {
		t.Errorf("got the error %v and\n%s", err, text)
	}
}

func TestWriteReportsTheFirstFailure(t *testing.T) {
	if text, err := write(t, "", "bc"); text != "" || err == nil || err.Error() != "@b: b" {
		t.Errorf("got the error %v and %q, want b and nothing", err, text)
	}
}
