// Package passes holds the table of IR passes and the driver that runs one.
package passes

import (
	"fmt"
	"slices"
	"strings"

	"wavestep/ir"
	"wavestep/ir/target"
	"wavestep/ir/trace"
	"wavestep/ir/verify"
	"wavestep/passes/internal/cgp"
	"wavestep/passes/internal/inline"
	"wavestep/passes/internal/latecgp"
	"wavestep/passes/internal/outargs"
)

// Pass is one row of the table.
type Pass struct {
	Name    trace.Pass // as LLVM spells it
	Label   string     // a short name for the screen
	Summary string

	// required says that the pass runs on optnone functions too.
	required bool
	run      func(*ir.Function, Env) error
}

// Env is what a pass may use besides its function.
type Env struct {
	Options *target.Options
	// Callee gives the fixed body of a function to inline, which is only read. It
	// fails for a function that has none or that leads back to the caller. If
	// Callee is nil, nothing is inlined.
	Callee ir.Bodies
}

var table = []Pass{
	{Name: "amdgpu-rewrite-out-arguments", Label: "out-args",
		Summary: "returns in registers what a function stores through its pointer arguments",
		run:     func(f *ir.Function, env Env) error { return outargs.Run(f, env.Options) }},
	{Name: "always-inline", Label: "inline", required: true,
		Summary: "replaces calls of alwaysinline functions with their bodies",
		run:     func(f *ir.Function, env Env) error { inline.Run(f, env.Callee); return nil }},
	{Name: "amdgpu-codegenprepare", Label: "codegenprepare",
		Summary: "rewrites multiplies, divisions, roots and large phis into what the GPU does well",
		run:     func(f *ir.Function, env Env) error { return cgp.Run(f, env.Options) }},
	{Name: "amdgpu-late-codegenprepare", Label: "late",
		Summary: "widens small constant loads, and packs byte vectors that cross blocks",
		run:     func(f *ir.Function, env Env) error { return latecgp.Run(f, env.Options) }},
}

// All returns every pass, in the default order.
func All() []Pass { return slices.Clone(table) }

// Lookup returns the pass with a name or a label.
func Lookup(name string) (Pass, error) {
	var names []string
	for _, p := range table {
		if string(p.Name) == name || p.Label == name {
			return p, nil
		}
		names = append(names, string(p.Name))
	}
	return Pass{}, fmt.Errorf("unknown pass %q; the passes are %s", name, strings.Join(names, ", "))
}

// Inline replaces a plain call by a copy of the callee's body, whatever its attributes say.
func Inline(call *ir.Inst, callee *ir.Function) { inline.Expand(call, callee) }

// InvalidError says that a pass ran to its end but left IR that does not verify,
// as some bug switches make it. The function can still be printed.
type InvalidError struct {
	Pass trace.Pass
	Err  error // from [verify.Function]
}

func (e *InvalidError) Error() string { return fmt.Sprintf("%s left invalid IR: %v", e.Pass, e.Err) }

// Unwrap returns the verifier's error.
func (e *InvalidError) Unwrap() error { return e.Err }

// Run runs the pass on a function and on the parts already split off it, and
// verifies the result. The error is an *[InvalidError] if only that fails. A panic
// becomes an error too, which wraps the panic's value if that is an error.
func (p Pass) Run(f *ir.Function, env Env) error {
	rec := f.Recorder()
	return rec.RunPass(p.Name, p.Summary, func() (err error) {
		defer trace.Recover(&err, p.Name, f.Global())
		ids, revision := f.NumIDs(), f.Revision()
		for _, part := range f.WithParts() {
			if g := part.Global(); g.Attrs.Has("optnone") && !p.required {
				try := rec.Try("optnone", trace.Ref{})
				try.Decline("%v is optnone, so the pass leaves it alone", g)
				try.End()
			} else if err := p.run(part, env); err != nil {
				return err
			}
		}
		// Most functions come through a pass unchanged, and they were verified before it.
		if f.NumIDs() == ids && f.Revision() == revision {
			return nil
		}
		if err := verify.Function(f); err != nil {
			return &InvalidError{p.Name, err}
		}
		return nil
	})
}
