package isa

// Clause is a run of scalar, or of vector, memory instructions with nothing between
// them. With XNACK on, the hardware runs all of it again after a page fault, so none
// may overwrite what one of them reads. The zero value is an empty clause.
type Clause struct {
	length        int
	scalar        bool
	reads, writes regSet
}

type regSet [NumRegs / 64]uint64

// Add moves past an instruction, which joins the clause, starts another or ends it.
func (c *Clause) Add(in *Inst) {
	info := in.Info()
	inMemory := info.Format == SMEM || info.Format.IsVMEM()
	if c.length > 0 && (!inMemory || c.scalar != (info.Format == SMEM)) {
		*c = Clause{}
	}
	if !inMemory {
		return
	}
	c.length, c.scalar = c.length+1, info.Format == SMEM
	for i := range info.Src {
		addRegisters(&c.reads, &in.Src[i])
	}
	for i := range info.Dst {
		addRegisters(&c.writes, &in.Dst[i])
	}
}

func addRegisters(set *regSet, o *Operand) {
	for r := o.Reg; o.Kind == Register && r < o.Reg+Reg(o.Size); r++ {
		set[r/64] |= 1 << (r % 64)
	}
}

// Len returns the number of instructions.
func (c *Clause) Len() int { return c.length }

// Loads reports whether an instruction of the clause has a result.
func (c *Clause) Loads() bool { return c.writes != regSet{} }

// OverwritesSource reports whether the clause writes a register that it also reads.
func (c *Clause) OverwritesSource() bool {
	for i, read := range c.reads {
		if read&c.writes[i] != 0 {
			return true
		}
	}
	return false
}
