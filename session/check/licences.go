package check

// This file lists the differences that are no fault of LLVM's, or cannot be shown to be one.

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"wavestep/ir"
	"wavestep/ir/interp"
	"wavestep/ir/launch"
	"wavestep/ir/lazy"
	"wavestep/ir/target"
)

// excuse takes a difference back. It may hide a fault, so other inputs that agree do not make up for it.
func (t *trial) excuse(stage, licence string) verdict {
	v := verdict{unsure: "the results differ, but " + licence}
	t.tally.leaveOut(stage + " was not compared: " + v.unsure)
	return v
}

// These match passes under the names of either pass manager.
var (
	knowsLibraries = lazy.MustCompile(`(?i)simplify-?lib|use-?native`)
	instruments    = lazy.MustCompile(`(?i)sw-?lower-?lds|^asan|sanitizer`)
	removesMisfits = lazy.MustCompile(`(?i)remove-?incompatible`)
)

// licenceOf says why one of LLVM's passes may change what a trial does, or returns "".
func (t *trial) licenceOf(pass string) string {
	isLibrary := func(g *ir.Global) bool {
		return g != t.global && g.Kind == ir.FunctionGlobal && !strings.HasPrefix(g.Name.Text, "llvm.")
	}
	switch {
	case instruments.MatchString(pass):
		return pass + " adds calls to a sanitizer's runtime"
	case removesMisfits.MatchString(pass):
		return pass + " removes the functions that the CPU cannot run"
	case knowsLibraries.MatchString(pass) && slices.ContainsFunc(reachable([]*ir.Global{t.global}), isLibrary):
		return pass + " replaces library functions by what their names promise"
	}
	return ""
}

// excuseVariadics takes back a misaligned access where there are variable arguments. LLVM packs them
// at multiples of four bytes, but stores them with the alignment of their types, which private memory does not mind.
func (t *trial) excuseVariadics(stage string, v verdict) verdict {
	isVariadic := func(g *ir.Global) bool { return g.Kind == ir.FunctionGlobal && g.ValueType.Variadic }
	if v.kind == Fault && strings.Contains(v.err.Error(), "not aligned") && slices.ContainsFunc(reachable([]*ir.Global{t.global}), isVariadic) {
		return t.excuse(stage, "LLVM overstates the alignment of a variable argument")
	}
	return v
}

// effectLLVMMayChange says why LLVM's passes are free to change an effect of the original, or returns "".
func (t *trial) effectLLVMMayChange() string {
	for _, e := range t.want.Effects {
		switch {
		case e.Kind == interp.NowhereTarget:
			return "the original stores to an address where nothing lies"
		case e.Kind == interp.FunctionTarget && t.module.Lookup(e.Callee).ValueType.Variadic:
			return fmt.Sprintf("LLVM lowers the call to @%v, which is variadic, to something else", e.Callee)
		}
	}
	return ""
}

// leastVGPRs is how many any function may use. For a larger result, llc chooses between registers and memory by the function's own limit.
const leastVGPRs = 32

// sharesStack reports whether a function's arguments or its result may lie in its caller's private memory.
func sharesStack(g *ir.Global) bool {
	dwords := 0 // at most
	for _, t := range append([]*ir.Type{g.ValueType.Elem}, g.ValueType.Fields...) {
		if t.IsAggregate() || t.Scalar().IsPointer() && t.Scalar().Space != ir.GlobalSpace {
			return true
		}
		dwords += t.Lanes() * (t.Scalar().Bits/32 + 2)
	}
	return dwords >= leastVGPRs || g.Conv == ir.GraphicsConv
}

// codeLicence says why LLVM's code may differ from the IR when it runs here, or returns "". The run has left a result or an error.
func (m *machine) codeLicence(result *launch.Result, err error) string {
	has := func(feature string) bool {
		return strings.Contains(m.request.Foreign.Features+","+m.global.Attrs.Value("target-features"), feature)
	}
	isOddVector := func(arg *ir.Arg) bool {
		t := arg.Type()
		return t.IsVector() && t.Elem.Bits > 1 && t.Elem.Bits%8 != 0 && len(arg.Uses()) > 0
	}
	// These are the calls between their code and ours.
	crossings := slices.DeleteFunc(reachable([]*ir.Global{m.global}), func(g *ir.Global) bool {
		return !isExternal(g) && (g != m.global || m.harness == nil)
	})
	returnsMuch := func(g *ir.Global) bool {
		return g.Conv == ir.GraphicsConv && g.Module.Layout.Size(g.ValueType.Elem) > 4*leastVGPRs
	}
	hasFlatScratch := m.cpu.Has(target.FlatScratch)
	switch {
	case has("+architected-sgprs") && m.cpu.Generation < target.GFX12, has("+architected-flat-scratch") && !hasFlatScratch:
		return fmt.Sprintf("its features have waves start in a way that they do not on %v", m.cpu)
	case has("+enable-flat-scratch") && !hasFlatScratch && len(crossings) > 0 && (err != nil || slices.ContainsFunc(crossings, sharesStack)):
		return "+enable-flat-scratch changes the calling convention, which the check's own functions do not follow"
	case errors.Is(err, launch.ErrTooFewRegisters) && slices.ContainsFunc(crossings, isExternal):
		return "llc cannot know how many registers a function of another file takes"
	case slices.ContainsFunc(crossings, returnsMuch):
		return "where amdgpu_gfx returns so large a result depends on the registers that llc allows the function"
	case m.harness == nil && slices.ContainsFunc(m.body.Args(), isOddVector):
		return "nothing lays down how a kernel gets a vector whose elements are not whole bytes"
	case result != nil && result.FlushedInMemory && m.cpu.Name != "gfx908" && m.cpu.Name != "gfx90a":
		return "an atomic sum has lost a denormal, as the manual has it, which LLVM holds that this CPU keeps"
	}
	return ""
}
