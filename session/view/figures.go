package view

import (
	"encoding/json"
	"fmt"
	"strings"

	"wavestep/ir/launch"
)

// Figures is what some instructions of the final code cost.
type Figures struct {
	Instructions int `json:"instructions"`
	// Spills and Reloads count the instructions that do that.
	Spills  int `json:"spills"`
	Reloads int `json:"reloads"`
	Ran     Ran `json:"launch,omitzero"`
}

// Ran is a [launch.Profile] in brief. Its cycles are those of all waves, which overlap.
type Ran struct {
	Executed      int `json:"executed"`
	Cycles        int `json:"cycles"`
	Stalls        int `json:"stalls"`
	Awaited       int `json:"awaited"`
	BankConflicts int `json:"bank_conflicts"`
	CacheLines    int `json:"cache_lines"`
	Misses        int `json:"misses"`
}

// RanOf sums up a profile.
func RanOf(p launch.Profile) Ran {
	return Ran{int(p.Count), int(p.Issue + p.Stalled()), int(p.Stalled()), int(p.Awaited), int(p.BankConflicts), int(p.CacheLines), int(p.Misses)}
}

func (f *Figures) add(other Figures) {
	f.Instructions += other.Instructions
	f.Spills += other.Spills
	f.Reloads += other.Reloads
	f.Ran.Executed += other.Ran.Executed
	f.Ran.Cycles += other.Ran.Cycles
	f.Ran.Stalls += other.Ran.Stalls
	f.Ran.Awaited += other.Ran.Awaited
	f.Ran.BankConflicts += other.Ran.BankConflicts
	f.Ran.CacheLines += other.Ran.CacheLines
	f.Ran.Misses += other.Ran.Misses
}

// Column is one figure of a source line or a loop.
type Column struct {
	// Title is for a page, and Short for a pane.
	Title, Short string
	Of           func(LineFigures) int
}

// The columns.
var (
	HoldsColumn        = Column{"holds", "holds", func(l LineFigures) int { return l.Holds.VGPRs }}
	InstructionsColumn = Column{"instructions", "inst", func(l LineFigures) int { return l.Instructions }}
	SpillsColumn       = Column{"spills", "spill", func(l LineFigures) int { return l.Spills }}
	ReloadsColumn      = Column{"reloads", "reld", func(l LineFigures) int { return l.Reloads }}
	CyclesColumn       = Column{"cycles", "cycle", func(l LineFigures) int { return l.Ran.Cycles }}
	StallsColumn       = Column{"stalls", "stall", func(l LineFigures) int { return l.Ran.Stalls }}
	ConflictsColumn    = Column{"conflicts", "bank", func(l LineFigures) int { return l.Ran.BankConflicts }}
	CacheLinesColumn   = Column{"cache lines", "cache", func(l LineFigures) int { return l.Ran.CacheLines }}
)

// Cell returns the figure of a line, or "" for 0.
func (c Column) Cell(l LineFigures) string { return pick(c.Of(l) == 0, "", fmt.Sprint(c.Of(l))) }

// Unit is a kind of instruction, by the part of the GPU that it keeps busy.
type Unit uint8

// The units.
const (
	MatrixUnit Unit = iota
	VectorUnit
	ScalarUnit
	LDSUnit
	MemoryUnit
	ScalarMemoryUnit
	BranchUnit
	WaitUnit
	OtherUnit
	NumUnits
)

func (u Unit) String() string {
	return [...]string{"matrix", "vector", "scalar", "LDS", "memory", "scalar memory", "branch", "wait", "other"}[u]
}

// units goes by mnemonics, so that it also serves LLVM's code for a CPU whose instruction set wavestep lacks. The first that fits counts.
var units = []struct {
	Unit
	prefixes []string
}{
	{MatrixUnit, []string{"v_mfma", "v_smfmac", "v_wmma", "v_swmmac"}},
	{VectorUnit, []string{"v_"}},
	{LDSUnit, []string{"ds_", "lds_"}},
	{MemoryUnit, []string{"global_", "flat_", "scratch_", "buffer_", "tbuffer_", "image_"}},
	{ScalarMemoryUnit, []string{"s_load", "s_store", "s_buffer", "s_scratch", "s_atomic", "s_dcache", "s_prefetch"}},
	{BranchUnit, []string{"s_branch", "s_cbranch", "s_setpc", "s_swappc", "s_call", "s_endpgm"}},
	{WaitUnit, []string{"s_wait", "s_barrier", "s_nop", "s_delay_alu", "s_sleep", "s_clause"}},
	{ScalarUnit, []string{"s_"}},
}

func unitOf(instruction string) Unit {
	for _, u := range units {
		for _, prefix := range u.prefixes {
			if strings.HasPrefix(instruction, prefix) {
				return u.Unit
			}
		}
	}
	return OtherUnit
}

// Mix counts instructions by their unit.
type Mix [NumUnits]int

// MarshalJSON gives an object with a field for each unit.
func (m Mix) MarshalJSON() ([]byte, error) {
	fields := map[string]int{}
	for unit, n := range m {
		fields[strings.ReplaceAll(strings.ToLower(Unit(unit).String()), " ", "_")] = n
	}
	return json.Marshal(fields)
}

func (m Mix) String() string {
	var parts []string
	for unit, n := range m {
		if n > 0 {
			parts = append(parts, fmt.Sprint(n, " ", Unit(unit)))
		}
	}
	return strings.Join(parts, ", ")
}
