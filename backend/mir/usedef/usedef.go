// Package usedef links the temps of a machine function in SSA form to their
// definitions and their users, and keeps the links true through its own edits.
package usedef

import (
	"slices"

	"wavestep/backend/mir"
)

// Chains holds the links of one function. Instructions may move freely; other edits must go through it.
type Chains struct {
	f     *mir.Function
	temps []chain
}

type chain struct {
	def   *mir.Inst
	uses  int
	users []*mir.Inst
}

// New links the temps of a function.
func New(f *mir.Function) *Chains {
	c := &Chains{f: f, temps: make([]chain, f.NumTemps(), f.NumTemps()+f.NumTemps()/8)}
	room := make([]*mir.Inst, len(c.temps)) // most temps have one user
	for t := range c.temps {
		c.temps[t].users = room[t : t : t+1]
	}
	for inst := range f.Insts() {
		c.link(inst)
	}
	return c
}

// Def returns the instruction that makes an operand, or nil.
func (c *Chains) Def(o mir.Operand) *mir.Inst {
	if !o.IsTemp() {
		return nil
	}
	return c.temps[o.Temp()].def
}

// Uses returns how many arguments read a temp.
func (c *Chains) Uses(o mir.Operand) int { return c.temps[o.Temp()].uses }

// IsUsed reports whether any argument reads a temp.
func (c *Chains) IsUsed(o mir.Operand) bool { return c.Uses(o) > 0 }

// Users lists every instruction that reads a temp. So that an edit takes constant
// time, the list keeps those that have been erased, or changed to read it no more.
func (c *Chains) Users(t mir.Temp) []*mir.Inst { return c.temps[t].users }

// NewTemp returns a new temp that holds no IR value.
func (c *Chains) NewTemp(class mir.Class) mir.Operand {
	o := c.f.NewTemp(class, nil)
	c.temps = append(c.temps, make([]chain, int(o.Temp())+1-len(c.temps))...)
	return o
}

// Insert adds an instruction that serves the same IR as another.
func (c *Chains) Insert(at mir.Position, like *mir.Inst, content mir.Content) {
	c.link(mir.Insert(at, like.Source(), content))
}

// Set changes what an instruction does.
func (c *Chains) Set(inst *mir.Inst, content mir.Content) {
	c.unlink(inst)
	inst.Set(content)
	c.link(inst)
}

// Erase removes an instruction.
func (c *Chains) Erase(inst *mir.Inst) {
	c.unlink(inst)
	inst.Erase()
}

// Replace makes the users of a temp use another of its class.
func (c *Chains) Replace(old, with mir.Operand) {
	isOld := func(o mir.Operand) bool { return o.IsTemp() && o.Temp() == old.Temp() }
	for _, user := range c.Users(old.Temp()) {
		if user.Block() == nil || !slices.ContainsFunc(user.Args(), isOld) {
			continue
		}
		content := user.Clone()
		for k, arg := range content.Args {
			if isOld(arg) {
				content.Args[k] = arg.WithTemp(with.Temp())
			}
		}
		c.Set(user, content)
	}
}

func (c *Chains) link(inst *mir.Inst) {
	for _, def := range inst.Defs() {
		if def.IsTemp() {
			c.temps[def.Temp()].def = inst
		}
	}
	for _, arg := range inst.Args() {
		if arg.IsTemp() {
			t := &c.temps[arg.Temp()]
			t.uses++
			if n := len(t.users); n == 0 || t.users[n-1] != inst {
				t.users = append(t.users, inst)
			}
		}
	}
}

func (c *Chains) unlink(inst *mir.Inst) {
	for _, arg := range inst.Args() {
		if arg.IsTemp() {
			c.temps[arg.Temp()].uses--
		}
	}
}
