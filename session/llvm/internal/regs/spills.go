package regs

import (
	"strconv"
	"strings"

	"wavestep/ir/graph"
	"wavestep/ir/lazy"
	"wavestep/session/internal/dump"
)

// Traffic counts the instructions that spill and reload, and the registers that the spills store.
type Traffic struct{ Spills, Reloads, Registers int }

// Spills returns, for each loop depth, the spill pseudo-instructions of SGPRs and those of vector registers.
// Allocation makes them, and a later pass turns them into ordinary instructions.
func Spills(f *dump.Function) (scalar, vector []Traffic) {
	var flow *blockGraph
	var loops *graph.Forest
	for i := range f.Lines {
		transfer, ok := TransferOf(&f.Lines[i])
		if !ok {
			continue
		}
		if flow == nil {
			flow = newBlockGraph(f)
			loops = graph.Cycles(flow)
		}
		byDepth, depth := &vector, loops.Depth(flow.blockAt(i))
		if strings.HasPrefix(f.Lines[i].Opcode(true), "SI_SPILL_S") {
			byDepth = &scalar
		}
		for len(*byDepth) <= depth {
			*byDepth = append(*byDepth, Traffic{})
		}
		if !transfer.Reloads {
			(*byDepth)[depth].Spills++
			bits, _ := strconv.Atoi(number.FindString(f.Lines[i].Opcode(true)))
			(*byDepth)[depth].Registers += max(bits/32, 1)
		} else {
			(*byDepth)[depth].Reloads++
		}
	}
	return scalar, vector
}

// Transfer is what a spill or a reload moves.
type Transfer struct {
	Register, Slot string
	Reloads        bool
}

// TransferOf reads a spill pseudo-instruction.
func TransferOf(line *dump.Line) (t Transfer, ok bool) {
	if line.Label || !strings.Contains(line.Text, "SI_SPILL_") {
		return t, false
	}
	opcode := line.Opcode(true)
	t.Reloads, t.Slot = strings.HasSuffix(opcode, "_RESTORE"), stackSlot.FindString(line.Text)
	for start, end := range dump.Names(line.Text) {
		t.Register = line.Text[start:end]
		break
	}
	return t, t.Slot != "" && (t.Reloads || strings.HasSuffix(opcode, "_SAVE"))
}

var (
	number      = lazy.MustCompile(`\d+`)
	stackSlot   = lazy.MustCompile(`%stack\.\d+`)
	stackAccess = lazy.MustCompile(` (from|into) (%stack\.\d+)`)
)

// StackAccess returns the slot that an instruction's memory operand names, with its direction, or nothing.
func StackAccess(text string) Transfer {
	if !strings.Contains(text, "%stack.") {
		return Transfer{}
	}
	if m := stackAccess.FindStringSubmatch(text); m != nil {
		return Transfer{Slot: m[2], Reloads: m[1] == "from"}
	}
	return Transfer{}
}
