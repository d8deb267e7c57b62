package target

import (
	"cmp"
	"strings"

	"wavestep/ir"
)

// OS is the runtime that starts a GCN kernel.
type OS uint8

// The runtimes.
const (
	HSA OS = iota
	Mesa
	PAL
	UnknownOS
)

var osNames = [...]string{HSA: "amdhsa", Mesa: "mesa3d", PAL: "amdpal", UnknownOS: "unknown"}

func (os OS) String() string { return osNames[os] }

// OSOf returns the OS of an amdgcn triple, whose vendor may be missing. Any other triple counts as HSA.
func OSOf(triple string) OS {
	arch, rest, _ := strings.Cut(triple, "-")
	if Arch(arch) != GCN {
		return HSA
	}
	for os := range UnknownOS {
		if strings.Contains(rest, os.String()) {
			return os
		}
	}
	return UnknownOS
}

// ObjectVersion is a version of HSA's code objects.
type ObjectVersion int

// The versions that LLVM 22 writes. The last is its default.
const (
	ObjectV4 ObjectVersion = 4 + iota
	ObjectV5
	ObjectV6
)

// IsSupported reports whether the version is one of those.
func (v ObjectVersion) IsSupported() bool { return ObjectV4 <= v && v <= ObjectV6 }

// ABI decides where a GCN kernel finds its arguments. The zero value has the layout of HSA's latest version.
type ABI struct {
	OS      OS
	Version ObjectVersion // counts only under HSA
}

// ABIOf returns the ABI that a module's triple and flags ask for.
func ABIOf(m *ir.Module) ABI {
	abi := ABI{OSOf(m.TripleInForce()), ObjectV6}
	for _, flag := range m.NamedNodes("llvm.module.flags") {
		if c := flag.Const(2); c != nil && flag.Text(1) == "amdhsa_code_object_version" && abi.OS == HSA {
			abi.Version = ObjectVersion(c.Int() / 100)
		}
	}
	return abi
}

// HiddenLayout is an arrangement of what the runtime puts after a kernel's own arguments.
type HiddenLayout uint8

// The layouts.
const (
	HiddenV5   HiddenLayout = iota // the sizes of the grid, its offset, and pointers to services
	HiddenV4                       // the offset of the grid, and pointers to services
	HiddenGrid                     // the number of dimensions and the offset, a dword each
)

// Hidden returns the layout of the hidden arguments.
func (a ABI) Hidden() HiddenLayout {
	switch {
	case a.OS != HSA:
		return HiddenGrid
	case cmp.Or(a.Version, ObjectV6) < ObjectV5:
		return HiddenV4
	}
	return HiddenV5
}

// ExplicitOffset returns where the arguments start, and what their alignment counts from. Without
// an OS they follow the number of groups, the size of the grid and the size of a group.
func (a ABI) ExplicitOffset() int64 {
	if a.OS == UnknownOS {
		return 3 * 3 * 4
	}
	return 0
}

// HiddenOffset returns where the hidden arguments start, given where the explicit ones end.
func (a ABI) HiddenOffset(end int64) int64 {
	if a.OS == HSA {
		return ir.AlignUp(end, 8)
	}
	return ir.AlignUp(end, 4)
}
