// Package code is what the back ends have in common: the job that each is given,
// and the finished code that it hands back.
package code

import (
	"fmt"
	"strings"

	"wavestep/analysis"
	"wavestep/backend/mir"
	"wavestep/ir"
	"wavestep/ir/target"
)

// Function is one function's finished code. It is plain data, which does not move
// with a timeline's cursor.
type Function struct {
	Global *ir.Global
	CPU    *target.CPU
	Lines  Listing
	Stats  Stats
	// Numbered counts the numbered registers of each bank that the function and its callees use.
	Numbered analysis.Registers
	// Clobbers holds the registers that a call of the function may change.
	Clobbers mir.RegSet
	// Before and After are the directives around the lines in an assembly file,
	// and Metadata is the function's entry in the file's list of kernels.
	Before, After, Metadata string
	// Driven is nil under HSA. Under another OS it takes the place of those three, which then serve only the simulator.
	Driven *Driven
	// Warning, if not empty, says why the code is only a trap.
	Warning string
}

// Driven describes a function to a driver that sets the hardware's registers itself.
type Driven struct {
	Before, After string
	// Settings and Reserved go into the metadata of the whole file.
	Settings []Setting
	Reserved Stats
	// Refusal, if not empty, names what the function needs and the driver does not provide.
	Refusal string
}

// Setting is the value of a hardware register.
type Setting struct{ Register, Value uint32 }

// Stats is what a function costs. Registers and scratch include those of its callees.
type Stats struct {
	analysis.Registers       // the SGPRs with vcc and the other special ones
	ScratchBytes       int64 `json:"scratch_bytes"` // for one work-item
	// DynamicStack says that ScratchBytes is no bound, because of recursion, an
	// unknown callee or an alloca of variable size.
	DynamicStack bool           `json:"dynamic_stack"`
	LDSBytes     int64          `json:"lds_bytes"`
	SGPRSpills   int            `json:"sgpr_spills"` // registers stored
	VGPRSpills   int            `json:"vgpr_spills"`
	Instructions int            `json:"instructions"`
	CodeBytes    int            `json:"code_bytes"`
	Occupancy    int            `json:"occupancy"` // waves on one SIMD
	LimitedBy    analysis.Limit `json:"limited_by"`
}

func (s Stats) String() string {
	more, waves := "", "waves"
	if s.Occupancy == 1 {
		waves = "wave"
	}
	if s.DynamicStack {
		more = " or more"
	}
	return fmt.Sprintf("%d VGPRs, %d SGPRs, scratch %d bytes%s, LDS %d bytes, spills %d VGPRs and %d SGPRs, "+
		"code size %d bytes in %d instructions, occupancy %d %s (limited by %s)",
		s.VGPRs, s.SGPRs, s.ScratchBytes, more, s.LDSBytes, s.VGPRSpills, s.SGPRSpills,
		s.CodeBytes, s.Instructions, s.Occupancy, waves, s.LimitedBy)
}

// SymbolName returns the name that a global has for the linker.
func SymbolName(g *ir.Global) string {
	if g.Name.Text == "" {
		return fmt.Sprint("__unnamed_", g.Name.Number)
	}
	return strings.TrimPrefix(g.Name.Text, "\x01") // which only forbids a prefix
}
