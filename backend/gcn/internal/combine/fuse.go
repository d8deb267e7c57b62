package combine

import (
	"slices"

	"wavestep/backend/gcn/internal/fit"
	"wavestep/backend/gcn/internal/machine"
	"wavestep/backend/gcn/isa"
	"wavestep/backend/mir"
)

// fold tries the rules that put the work of an argument's definition into its user.
func (c *combiner) fold(inst *mir.Inst) {
	if inst.Op == mir.Split {
		c.narrowProduct(inst)
	}
	if !machine.Info(inst).Format.IsVALU() && !machine.Info(inst).Format.IsSALU() {
		c.storeHighHalf(inst)
		return
	}
	c.dropCarry(inst)
	c.broadcast(inst)
	if c.selectResult(inst) || c.convertByte(inst) || c.insertBits(inst) || c.median(inst) || c.saturate(inst) || c.fuse(inst) || c.addCondition(inst) || c.mixHalves(inst) || c.readAcross(inst) {
		return
	}
	c.declineFusion(inst)
	for k := range min(len(inst.Args()), 2) {
		c.selectSource(inst, k)
	}
}

// absorbable returns the definition of an argument if it is plain, in the same
// block, and has no other use.
func (c *combiner) absorbable(user *mir.Inst, arg mir.Operand) *mir.Inst {
	def := c.Def(arg)
	if def == nil || def.Block() != user.Block() || c.Uses(arg) != 1 || arg.Flags != 0 || def.Extra != nil || len(def.Defs()) != 1 ||
		slices.ContainsFunc(def.Args(), func(o mir.Operand) bool { return o.Kind == mir.Physical }) {
		return nil
	}
	return def
}

// absorbableAs is absorbable for one opcode.
func (c *combiner) absorbableAs(op isa.Op, user *mir.Inst, arg mir.Operand) *mir.Inst {
	if def := c.absorbable(user, arg); def != nil && machine.Opcode(def) == op {
		return def
	}
	return nil
}

// constant returns the value of an operand that is a constant or a copy of one.
func (c *combiner) constant(o mir.Operand) (int64, bool) {
	if def := c.Def(o); def != nil && def.Op == mir.Copy && o.Flags == 0 {
		o = def.Args()[0]
	}
	return o.Value(), o.Kind == mir.Const && o.Flags == 0
}

// values returns the two arguments of an instruction, with a shift's amount last.
func values(inst *mir.Inst) (a, b mir.Operand) {
	switch machine.Opcode(inst) {
	case isa.VLshlrevB32, isa.VLshrrevB32, isa.VAshrrevI32:
		return inst.Args()[1], inst.Args()[0]
	}
	return inst.Args()[0], inst.Args()[1]
}

// fusions gives the instruction that computes outer(inner(a, b), c) from a, b and c.
var fusions = map[struct{ outer, inner isa.Op }]isa.Op{
	{isa.VAddU32, isa.VAddU32}:     isa.VAdd3U32,
	{isa.VAddU32, isa.VLshlrevB32}: isa.VLshlAddU32,
	{isa.VAddU32, isa.VXorB32}:     isa.VXadU32,
	{isa.VAddU32, isa.VMulU32U24}:  isa.VMadU32U24,
	{isa.VAddU32, isa.VMulI32I24}:  isa.VMadI32I24,
	{isa.VLshlrevB32, isa.VAddU32}: isa.VAddLshlU32,
	{isa.VXorB32, isa.VXorB32}:     isa.VXor3B32,
	{isa.VOrB32, isa.VOrB32}:       isa.VOr3B32,
	{isa.VOrB32, isa.VAndB32}:      isa.VAndOrB32,
	{isa.VOrB32, isa.VLshlrevB32}:  isa.VLshlOrB32,
	{isa.VMinI32, isa.VMinI32}:     isa.VMin3I32,
	{isa.VMinU32, isa.VMinU32}:     isa.VMin3U32,
	{isa.VMinF32, isa.VMinF32}:     isa.VMin3F32,
	{isa.VMaxI32, isa.VMaxI32}:     isa.VMax3I32,
	{isa.VMaxU32, isa.VMaxU32}:     isa.VMax3U32,
	{isa.VMaxF32, isa.VMaxF32}:     isa.VMax3F32,
}

// eachOrder calls try with the two arguments of a plain instruction, and then the
// other way round if it commutes, until try succeeds.
func eachOrder(inst *mir.Inst, try func(a, b mir.Operand) bool) bool {
	if len(inst.Args()) != 2 || len(inst.Defs()) != 1 || inst.Extra != nil {
		return false
	}
	a, b := values(inst)
	return try(a, b) || machine.Info(inst).Swapped == machine.Opcode(inst) && try(b, a)
}

func (c *combiner) fuse(inst *mir.Inst) bool {
	outer := machine.Opcode(inst)
	return eachOrder(inst, func(arg, other mir.Operand) bool {
		inner := c.absorbable(inst, arg)
		if inner == nil {
			return false
		}
		if op, ok := fusions[struct{ outer, inner isa.Op }{outer, machine.Opcode(inner)}]; ok {
			a, b := values(inner)
			return c.become("fuse", inst, inner, machine.Real(op, inst.Defs()[0], a, b, other))
		}
		return c.fuseScalar(inst, inner, other)
	})
}

// fuseScalar needs no care for SCC: selection reads it only from comparisons, from
// s_add_u32 and s_sub_u32, and from operations on masks.
func (c *combiner) fuseScalar(inst, inner *mir.Inst, other mir.Operand) bool {
	op := isa.Invalid
	args := []mir.Operand{other, {}}
	switch outer := machine.Opcode(inst); machine.Opcode(inner) {
	case isa.SLshlB32:
		if n, ok := c.constant(inner.Args()[1]); ok && outer == isa.SAddI32 && n >= 1 && n <= 4 {
			op = [...]isa.Op{isa.SLshl1AddU32, isa.SLshl2AddU32, isa.SLshl3AddU32, isa.SLshl4AddU32}[n-1]
			args[0], args[1] = inner.Args()[0], other
		}
	case isa.SNotB32:
		op = map[isa.Op]isa.Op{isa.SAndB32: isa.SAndn2B32, isa.SOrB32: isa.SOrn2B32, isa.SXorB32: isa.SXnorB32}[outer]
		args[1] = inner.Args()[0]
	}
	return op != isa.Invalid && c.become("fuse", inst, inner, machine.Real(op, inst.Defs()[0], args...))
}

// addCondition adds 1 in some lanes as a carry.
func (c *combiner) addCondition(inst *mir.Inst) bool {
	return machine.Opcode(inst) == isa.VAddU32 && eachOrder(inst, func(arg, other mir.Operand) bool {
		bit := c.absorbableAs(isa.VCndmaskB32, inst, arg)
		if bit == nil || bit.Args()[0] != mir.Imm(0, 1) || bit.Args()[1] != mir.Imm(1, 1) {
			return false
		}
		content := machine.Real(isa.VAddcCoU32, inst.Defs()[0], bit.Args()[0], other, bit.Args()[2])
		content.Defs = append(content.Defs, c.NewTemp(c.f.Mask()))
		return c.become("fuse", inst, bit, content)
	})
}

// insertBits finds the ways of writing "y where x is set, and z elsewhere".
func (c *combiner) insertBits(inst *mir.Inst) bool {
	bfi := func(inner *mir.Inst, x, y, z mir.Operand) bool {
		return c.become("bit-select", inst, inner, machine.Real(isa.VBfiB32, inst.Defs()[0], x, y, z))
	}
	return eachOrder(inst, func(arg, z mir.Operand) bool {
		inner := c.absorbable(inst, arg)
		if inner == nil {
			return false
		}
		switch [2]isa.Op{machine.Opcode(inst), machine.Opcode(inner)} {
		case [2]isa.Op{isa.VAndB32, isa.VNotB32}: // ~x & z
			return bfi(inner, inner.Args()[0], mir.Imm(0, 1), z)
		case [2]isa.Op{isa.VOrB32, isa.VNotB32}: // ~x | y
			return bfi(inner, inner.Args()[0], z, mir.Imm(-1, 1))
		case [2]isa.Op{isa.VOrB32, isa.VAndB32}: // x & y | ~x & z
			rest := c.absorbableAs(isa.VBfiB32, inst, z)
			return rest != nil && rest.Args()[1] == mir.Imm(0, 1) && eachOrder(inner, func(x, y mir.Operand) bool {
				return x == rest.Args()[0] && bfi(inner, x, y, rest.Args()[2])
			})
		case [2]isa.Op{isa.VXorB32, isa.VAndB32}: // (y ^ z) & x ^ z
			return eachOrder(inner, func(differing, x mir.Operand) bool {
				xor := c.absorbableAs(isa.VXorB32, inner, differing)
				return xor != nil && eachOrder(xor, func(y, same mir.Operand) bool { return same == z && bfi(inner, x, y, z) })
			})
		}
		return false
	})
}

// median turns a clamp between two constants into v_med3.
func (c *combiner) median(inst *mir.Inst) bool {
	var opposite, op isa.Op
	switch machine.Opcode(inst) {
	case isa.VMinI32:
		opposite, op = isa.VMaxI32, isa.VMed3I32
	case isa.VMaxI32:
		opposite, op = isa.VMinI32, isa.VMed3I32
	case isa.VMinU32:
		opposite, op = isa.VMaxU32, isa.VMed3U32
	case isa.VMaxU32:
		opposite, op = isa.VMinU32, isa.VMed3U32
	default:
		return false
	}
	return eachOrder(inst, func(arg, outerBound mir.Operand) bool {
		inner := c.absorbableAs(opposite, inst, arg)
		return inner != nil && eachOrder(inner, func(x, innerBound mir.Operand) bool {
			low, lowKnown := c.constant(innerBound)
			high, highKnown := c.constant(outerBound)
			if opposite == isa.VMinI32 || opposite == isa.VMinU32 {
				low, high = high, low
			}
			if op == isa.VMed3U32 {
				low, high = int64(uint32(low)), int64(uint32(high))
			}
			return lowKnown && highKnown && low <= high &&
				c.become("clamp", inst, inner, machine.Real(op, inst.Defs()[0], x, innerBound, outerBound))
		})
	})
}

// saturate turns a float's clamp to [0, 1] into the modifier of what makes it. Both
// give 0 for a NaN, as long as the function keeps the default of "amdgpu-dx10-clamp".
func (c *combiner) saturate(inst *mir.Inst) bool {
	zero, one := mir.Imm(0, 1), mir.Imm(0x3f800000, 1)
	clamp := func(user *mir.Inst, x mir.Operand) bool {
		from := c.absorbable(user, x)
		if from == nil || !machine.Info(from).Is(isa.TakesClamp) || machine.Info(from).Dst[0].Type != isa.F32 ||
			c.f.IR.Global().Attrs.Value("amdgpu-dx10-clamp") == "false" {
			return false
		}
		content := machine.Real(machine.Opcode(from), inst.Defs()[0], slices.Clone(from.Args())...)
		return c.become("saturate", inst, from, fit.With(c.f.Set, content, isa.E32, isa.Mods{Clamp: true}))
	}
	switch machine.Opcode(inst) {
	case isa.VMed3F32:
		return inst.Args()[1] == zero && inst.Args()[2] == one && clamp(inst, inst.Args()[0])
	case isa.VMinF32:
		floor := c.absorbableAs(isa.VMaxF32, inst, inst.Args()[1])
		return inst.Args()[0] == one && floor != nil && floor.Args()[0] == zero && clamp(floor, floor.Args()[1])
	}
	return false
}

// dropCarry frees the SGPRs of a carry that nothing reads.
func (c *combiner) dropCarry(inst *mir.Inst) {
	var op isa.Op
	switch machine.Opcode(inst) {
	case isa.VAddCoU32:
		op = isa.VAddU32
	case isa.VSubCoU32:
		op = isa.VSubU32
	case isa.VSubrevCoU32:
		op = isa.VSubrevU32
	}
	if op != isa.Invalid && !c.IsUsed(inst.Defs()[1]) {
		c.f.Rewrite("unused-carry", inst, func() { c.Set(inst, machine.Real(op, inst.Defs()[0], inst.Args()...)) },
			"nothing reads the carry of %v", inst)
	}
}

// narrowProduct computes only the half of a 64-bit product that is used.
func (c *combiner) narrowProduct(split *mir.Inst) {
	product := c.Def(split.Args()[0])
	if product == nil || c.Uses(split.Args()[0]) != 1 {
		return
	}
	op, half := isa.VMulHiU32, 1
	switch machine.Opcode(product) {
	case isa.VMadI64I32:
		op = isa.VMulHiI32
	case isa.VMadU64U32:
	default:
		return
	}
	if !c.IsUsed(split.Defs()[1]) {
		op, half = isa.VMulLoU32, 0
	}
	if product.Args()[2] == mir.Imm(0, 2) && !c.IsUsed(split.Defs()[1-half]) {
		c.become("half-product", split, product, machine.Real(op, split.Defs()[half], product.Args()[0], product.Args()[1]))
	}
}
