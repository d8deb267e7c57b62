package ir

import (
	_ "embed"
	"slices"
	"strings"
	"sync"
)

//go:embed intrinsic_signatures.txt
var signatureText string

// signatures gives, by name, the pattern of every intrinsic that is AMDGPU's or no target's.
var signatures = sync.OnceValue(func() map[string]*typePattern {
	table := map[string]*typePattern{}
	for in := UnknownIntrinsic + 1; int(in) < len(intrinsics); in++ {
		table[in.String()] = &typePatterns()[in]
	}
	var prefix string
	var pattern *typePattern
	for line := range strings.Lines(signatureText) {
		switch line[0] {
		case '#', '\n':
		case '[':
			prefix = strings.Trim(line, "[]\r\n")
		case '\t':
			for name := range strings.FieldsSeq(line) {
				table[prefix+name] = pattern
			}
		default:
			pattern = new(readPattern(line))
		}
	}
	return table
})

// signature returns an intrinsic's name without types and its pattern, or nil if neither table has it.
func (g *Global) signature() (string, *typePattern) {
	switch g.Intrinsic {
	case NotIntrinsic:
		return "", nil
	case UnknownIntrinsic:
	default:
		return g.Intrinsic.String(), &typePatterns()[g.Intrinsic]
	}
	for name := g.Name.Text; name != "llvm"; name = name[:strings.LastIndexByte(name, '.')] {
		if p := signatures()[name]; p != nil {
			if name == g.Name.Text || p.isOverloaded() {
				return name, p
			}
			break
		}
	}
	return "", nil
}

// IntrinsicName returns the name, without types, of the intrinsic that g is to LLVM, even if the
// compiler does not know it. It returns "" for any other function, and for another target's.
func (g *Global) IntrinsicName() string {
	name, _ := g.signature()
	return name
}

var otherTargets = strings.Fields("aarch64 arm bpf dx hexagon loongarch mips nvvm ppc riscv s390 spv ve wasm x86 xcore")

// IsForeignIntrinsic reports whether g is named as an intrinsic of another target.
func (g *Global) IsForeignIntrinsic() bool {
	target, _, _ := strings.Cut(strings.TrimPrefix(g.Name.Text, "llvm."), ".")
	return g.Intrinsic == UnknownIntrinsic && slices.Contains(otherTargets, target)
}

// retiredIntrinsics start the names, less "llvm.", that LLVM 22 has dropped but still converts.
var retiredIntrinsics = strings.Fields(`amdgcn.alignbit amdgcn.atomic.cond.sub amdgcn.atomic.csub amdgcn.atomic.dec amdgcn.atomic.inc
	amdgcn.ds.fadd amdgcn.ds.fmax amdgcn.ds.fmin amdgcn.flat.atomic.f amdgcn.global.atomic.csub amdgcn.global.atomic.f
	dbg.addr experimental.stepvector experimental.vector. flt.rounds invariant.group.barrier vector.splice`)

// NeedsDeclaration reports whether g is no intrinsic that LLVM knows by its name alone.
func (g *Global) NeedsDeclaration() bool {
	retired := func(start string) bool { return strings.HasPrefix(g.Name.Text, "llvm."+start) }
	return g.IntrinsicName() == "" && !g.IsForeignIntrinsic() && !slices.ContainsFunc(retiredIntrinsics, retired)
}

// TakesImmediate reports whether a function is an intrinsic whose argument at an index may have to be a constant.
func (g *Global) TakesImmediate(index int) bool {
	_, p := g.signature()
	if p == nil || g.HasOldSignature() {
		return g.IsForeignIntrinsic() || g.Param(index).Has("immarg")
	}
	return p.results+index < len(p.slots) && p.slots[p.results+index].immediate
}

// oldArities gives the numbers of parameters that an intrinsic once had, and that LLVM still converts.
var oldArities = map[string][]int{
	"llvm.masked.load": {4}, "llvm.masked.store": {4}, "llvm.masked.gather": {4}, "llvm.masked.scatter": {4},
	"llvm.ptr.annotation": {4}, "llvm.var.annotation": {4}, "llvm.coro.end": {2},
	"llvm.amdgcn.wmma.i32.16x16x64.iu8": {7}, "llvm.amdgcn.swmmac.i32.16x16x128.iu8": {8},
}

// HasOldSignature reports whether an intrinsic that the compiler does not know is declared as
// an earlier release had it. It is printed back so, and LLVM converts it.
func (g *Global) HasOldSignature() bool {
	return g.Intrinsic == UnknownIntrinsic && slices.Contains(oldArities[g.IntrinsicName()], len(g.ValueType.Fields))
}

// CheckIntrinsicCall checks the type of an intrinsic, and that the arguments of a call are constant where they must be.
func (g *Global) CheckIntrinsicCall(args []Value) error {
	name, p := g.signature()
	if p == nil || g.HasOldSignature() {
		return nil
	}
	return p.check(name, g.ValueType, args)
}
