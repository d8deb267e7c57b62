package regalloc

import (
	"testing"

	"pgregory.net/rapid"

	"wavestep/backend/gcn/internal/machine"
	"wavestep/backend/gcn/isa"
	"wavestep/backend/mir"
)

// TestParallelCopies runs the moves of arbitrary copies, cycles and all, on registers that hold their own numbers.
func TestParallelCopies(t *testing.T) {
	const regs, spare = 8, 20
	rapid.Check(t, func(t *rapid.T) {
		var want, got [mir.NumRegs]int64
		for r := range want {
			want[r], got[r] = int64(r), int64(r)
		}
		copied := mir.Content{Op: mir.Copy}
		set, banks := isa.Named(rapid.SampledFrom([]string{"gfx900", "gfx908", "gfx90a", "gfx942", "gfx1100"}).Draw(t, "cpu")), []isa.Reg{isa.S0, isa.V0}
		if set.AGPRs > 0 {
			banks = append(banks, isa.A0)
		}
		for _, first := range banks {
			sources := rapid.Permutation([]isa.Reg{0, 1, 2, 3, 4, 5, 6, 7}).Draw(t, "sources")
			for i := range isa.Reg(regs) {
				from := machine.Reg(first+sources[i], 1)
				switch rapid.IntRange(0, 9).Draw(t, "kind") {
				case 0:
					continue
				case 1:
					from = mir.Imm(-1-int64(i%2), 1)
				case 2:
					from = machine.Reg(isa.S0+i, 1)
				case 3:
					from = mir.Imm(1000, 1)
				}
				copied.Defs, copied.Args = append(copied.Defs, machine.Reg(first+i, 1)), append(copied.Args, from)
				want[first+i] = int64(from.Reg) + from.Value()
			}
		}
		f := &machine.Function{Set: set, Function: mir.NewUnit(machine.Syntax{Set: set}, nil).NewFunction(nil),
			Resources: machine.Resources{Spare: spare, SpareVGPR: mir.Reg(isa.V(spare))}}
		b := f.NewBlock("moves", nil)
		sequence(f, movesOf(&copied), mir.AtEnd(b), nil)
		for inst := range b.Insts() {
			to, from, op := inst.Defs()[0], inst.Args()[0], machine.Opcode(inst)
			hardware := machine.Hardware(inst)
			if err := hardware.Validate(); err != nil || machine.Info(inst).Writes&isa.WithSCC != 0 {
				t.Fatalf("%v is invalid or writes SCC: %v", inst, err)
			}
			before := got
			for i := range int(to.Class.Size) {
				part := dword(from, i)
				got[int(to.Reg)+i] = part.Value()
				if part.HasReg() {
					got[int(to.Reg)+i] = before[part.Reg]
				}
			}
			if op == isa.VSwapB32 {
				got[from.Reg] = before[to.Reg]
			}
		}
		got[spare] = want[spare]
		copy(got[isa.V(spare):][:machine.SpareVGPRs(set)], want[isa.V(spare):])
		for r := range want {
			if got[r] != want[r] {
				t.Fatalf("%v holds %d, want %d", isa.Reg(r), got[r], want[r])
			}
		}
	})
}
