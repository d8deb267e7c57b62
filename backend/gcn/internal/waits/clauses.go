package waits

import (
	"wavestep/backend/gcn/internal/machine"
	"wavestep/backend/gcn/isa"
	"wavestep/backend/mir"
)

// breakClauses parts neighbouring memory instructions of one kind where they could not
// all be run again. With XNACK on, the hardware does that after a page fault.
func breakClauses(f *machine.Function) {
	var clause isa.Clause
	for inst := range f.Insts() {
		if format := machine.Info(inst).Format; format != isa.SMEM && !format.IsVMEM() && inst.Op != machine.InlineAsm {
			clause = isa.Clause{}
			continue
		}
		code := appendHardware(make([]isa.Inst, 0, 1), inst)
		if spoils(clause, code) {
			insertCure(f, inst, f.Set.New(isa.SNop, isa.Imm(0)), "must start a new clause, or a replay after a page fault would find its inputs changed")
			clause = isa.Clause{}
		}
		for i := range code {
			clause.Add(&code[i])
		}
	}
}

// spoils reports whether some code continues a clause so that a replay would go wrong.
func spoils(clause isa.Clause, code []isa.Inst) bool {
	for i := range code {
		length, loaded := clause.Len(), clause.Loads()
		clause.Add(&code[i])
		if length == 0 || clause.Len() <= length {
			return false
		}
		// A store in the clause might be seen by a load that is run again.
		if loaded && (clause.OverwritesSource() || code[i].Info().Access.Kind != isa.Load) {
			return true
		}
	}
	return false
}

// appendHardware appends the instructions that one stands for: for inline assembly, any number.
func appendHardware(code []isa.Inst, inst *mir.Inst) []isa.Inst {
	if inst.Op != machine.InlineAsm {
		return append(code, machine.Hardware(inst))
	}
	for _, line := range machine.MeasureAsm(inst) {
		if line.Inst.Op != isa.Invalid {
			code = append(code, line.Inst)
		}
	}
	return code
}

// longestClause is less than the 63 that s_clause can count, since other waves stand still for a clause.
const longestClause = 32

// markClauses puts an s_clause before each run of vector loads, so that no other wave comes between them in the cache.
func markClauses(f *machine.Function) {
	for _, b := range f.Blocks() {
		for inst := b.First(); inst != nil; {
			first, length := inst, 1
			for inst = inst.Next(); inst != nil && length < longestClause && joinsClause(first, inst); inst = inst.Next() {
				length++
			}
			if length > 1 {
				clause := f.Set.New(isa.SClause, isa.Imm(int64(length-1)))
				f.Rewrite("clause", first, func() { mir.Insert(mir.Before(first), first.Source(), machine.FromHardware(&clause)) },
					"%v starts a clause of %d loads, which no other wave interrupts", first, length)
			}
		}
	}
}

func joinsClause(first, next *mir.Inst) bool {
	a, b := machine.Info(first), machine.Info(next)
	return a.Format == b.Format && a.Format.IsVMEM() && a.Format != isa.MIMG &&
		a.Access.Kind == isa.Load && b.Access.Kind == isa.Load && len(first.Defs()) > 0 && len(next.Defs()) > 0
}
