package regs

import (
	"strings"

	"wavestep/ir/graph"
	"wavestep/session/internal/dump"
)

// Traffic counts the instructions that spill and reload.
type Traffic struct{ Spills, Reloads int }

// Spills returns, for each loop depth, the spill pseudo-instructions of SGPRs and those of vector registers.
// Allocation makes them, and a later pass turns them into ordinary instructions.
func Spills(f *dump.Function) (scalar, vector []Traffic) {
	var flow *blockGraph
	var loops *graph.Forest
	for i := range f.Lines {
		kind, isSpill := strings.CutPrefix(f.Lines[i].Opcode(true), "SI_SPILL_")
		saves, restores := strings.HasSuffix(kind, "_SAVE"), strings.HasSuffix(kind, "_RESTORE")
		if !isSpill || !saves && !restores {
			continue
		}
		if flow == nil {
			flow = newBlockGraph(f)
			loops = graph.Cycles(flow)
		}
		byDepth, depth := &vector, loops.Depth(flow.blockAt(i))
		if kind[0] == 'S' {
			byDepth = &scalar
		}
		for len(*byDepth) <= depth {
			*byDepth = append(*byDepth, Traffic{})
		}
		if saves {
			(*byDepth)[depth].Spills++
		} else {
			(*byDepth)[depth].Reloads++
		}
	}
	return scalar, vector
}
