package r600_test

import (
	"fmt"
	"strings"
	"testing"

	"wavestep/backend"
	"wavestep/backend/r600/sim"
	"wavestep/ir"
	"wavestep/ir/interp"
	"wavestep/ir/launch"
	"wavestep/ir/parse"
	"wavestep/ir/target"
)

func read(t *testing.T, text string) *ir.Module {
	t.Helper()
	module, err := parse.Module("test.ll", `target triple = "r600--"`+"\n"+text)
	if err != nil {
		t.Fatalf("%v\n%s", err, text)
	}
	return module
}

func environment(bugs target.Bugs, verify bool) backend.Env {
	options := target.Defaults()
	options.Bugs = bugs
	return backend.Env{Options: &options, Verify: verify}
}

func compile(module *ir.Module, env backend.Env) (string, error) {
	var text strings.Builder
	_, err := backend.WriteModule(&text, module, backend.Output{Options: env.Options}, func(g *ir.Global) (*backend.Result, error) {
		f, err := g.Body()
		if err != nil {
			return nil, err
		}
		return backend.Compile(f, env)
	})
	return text.String(), err
}

// difference runs assembly in the simulator, and words a result that the interpreter rules out.
func difference(t *testing.T, module *ir.Module, assembly string, l launch.Launch) string {
	t.Helper()
	want, err := interp.New(module, (*ir.Global).Body, interp.Options{Bounds: true}).Launch(l, launch.Limits{})
	if err != nil {
		t.Fatal(err)
	}
	program, err := sim.Load("test.s", assembly)
	if err != nil {
		t.Fatal(err)
	}
	got, err := program.Run(l, launch.Limits{})
	if err != nil {
		return err.Error()
	}
	for i, buffer := range got.Buffers {
		if at := want.Memory[i].Compare(interp.Bytes{Data: buffer}).Mismatch; at >= 0 {
			return fmt.Sprintf("buffer %d, byte %d: got %x, want %x", i, at&^3, buffer[at&^3:][:4], want.Memory[i].Data[at&^3:][:4])
		}
	}
	return ""
}

// agree compiles a module, holds its code to the interpreter, and returns the code.
func agree(t *testing.T, text string, l launch.Launch) string {
	t.Helper()
	module := read(t, text)
	assembly, err := compile(module, environment(0, true))
	if err != nil {
		t.Fatalf("%v\n%s", err, text)
	}
	if differs := difference(t, module, assembly, l); differs != "" {
		t.Errorf("%s\n%s", differs, text)
	}
	return assembly
}
