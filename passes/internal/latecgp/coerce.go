package latecgp

// This file is the live register optimizer. Selection works on one block at a
// time, and passes a <4 x i8> between blocks in four registers. Cast to i32 after
// its definition and back where it is used, it takes one.

import (
	"slices"

	"wavestep/ir"
	"wavestep/ir/target"
	"wavestep/ir/trace"
)

const (
	ruleCoerce trace.Rule = "coerce"

	dwordBits = 32
)

type valueInBlock struct {
	value ir.Value
	block *ir.Block
}

// coerce packs the web of a vector with small lanes.
func (p *pass) coerce(seed *ir.Inst) bool {
	if !crossesBlocks(seed) || p.isSpent(seed) {
		return false
	}
	try := p.rec.Try(ruleCoerce, seed.Ref())
	defer try.End()
	t := seed.Type()
	if dwordBits%t.Elem.Bits != 0 {
		return try.Decline("lanes of %v do not divide a register", t.Elem)
	}
	if !p.pays(seed) {
		return try.Decline("%v reaches no store, intrinsic or sub-dword operation in another block, so it would only be unpacked again", seed)
	}
	w, obstacle := p.collect(seed)
	if obstacle != nil {
		for _, phi := range w.phis.list {
			p.unpackable[phi] = obstacle
		}
		return try.Decline("a phi in the web of %v merges %v, and only instructions and zero can be packed", seed, obstacle)
	}
	var terminator *ir.Inst
	if !p.has(target.CoerceTerminator) {
		terminator = w.dropTerminators()
	}
	switch {
	case len(w.phis.list)+len(w.defs.list) > 0:
	case terminator != nil:
		return try.Decline("%v is defined by %v, which ends its block, so no cast can follow it", terminator, terminator.Op)
	case p.packed[seed] != nil: // its web is done
		return false
	default:
		return try.Decline("only phis take %v out of its block, and packing pays for none of them", seed)
	}
	if !try.Fire("%v crosses blocks as %v, not as %d registers; definitions: %d, phis: %d, users: %d",
		seed, packedType(t), t.Len, len(w.defs.list), len(w.phis.list), len(w.users.list)) {
		// The user meant the web, which the walk will meet again at its other members.
		for _, member := range slices.Concat(w.phis.list, w.defs.list) {
			p.skipped[member] = true
		}
		return false
	}
	p.rewrite(w)
	p.forgetUses()
	return true
}

// isSpent reports whether a value needs no decision: its web was skipped, or it has
// been packed and only the phis that were replaced still use it across blocks.
func (p *pass) isSpent(inst *ir.Inst) bool {
	return p.skipped[inst] || p.packed[inst] != nil && !p.pays(inst)
}

func packedType(vector *ir.Type) *ir.Type {
	if dwords := (vector.Len*vector.Elem.Bits + dwordBits - 1) / dwordBits; dwords > 1 {
		return ir.Vector(dwords, ir.I32)
	}
	return ir.I32
}

func (p *pass) rewrite(w *web) {
	for _, def := range w.defs.list {
		if p.packed[def] == nil {
			p.packed[def] = pack(def)
		}
	}
	twins := make([]*ir.Inst, len(w.phis.list))
	for i, phi := range w.phis.list {
		twins[i] = builderAt(ir.Before(phi), phi, nil).Named(suffixed(phi, ".tc")).Phi(packedType(phi.Type()))
		p.packed[phi] = twins[i]
	}
	for i, phi := range w.phis.list {
		for k, pred := range phi.Incoming() {
			var incoming ir.Value = ir.Zero(twins[i].Type())
			if def, ok := phi.Operand(k).(*ir.Inst); ok {
				incoming = p.packed[def]
			}
			twins[i].AddIncoming(incoming, pred)
		}
		p.dead.Add(phi, twins[i])
	}
	for _, user := range w.users.list {
		for k, operand := range user.Operands() {
			if def, ok := operand.(*ir.Inst); ok && p.packed[def] != nil {
				if v := p.valueIn(user.Block(), def); v != operand {
					user.SetOperand(k, v)
				}
			}
		}
	}
}

// valueIn returns what stands for a packed definition in a block.
func (p *pass) valueIn(b *ir.Block, def *ir.Inst) ir.Value {
	if def.Op != ir.Phi && def.Block() == b {
		return def
	}
	key := valueInBlock{p.packed[def], b}
	if p.unpacked[key] == nil {
		at, next := ir.AtStart(b), b.FirstNonPhi()
		if p.has(target.CoerceBeforeLandingpad) {
			at = ir.AfterPhis(b)
		} else if next.Op.IsPad() {
			next = next.Next()
		}
		p.unpacked[key] = unpack(builderAt(at, def, next), key.value, def.Type())
	}
	return p.unpacked[key]
}

// builderAt returns a builder whose instructions come from origin, but have the
// source line of their neighbour, so that stepping does not jump back.
func builderAt(at ir.Position, origin, neighbour *ir.Inst) *ir.Builder {
	b := ir.NewBuilder(at, origin)
	b.Location = nil
	if neighbour != nil {
		b.Location = neighbour.Meta.Get(ir.DebugLocation)
	}
	return b
}

func suffixed(v ir.Value, suffix string) string { return v.(ir.Local).Name().Text + suffix }

// paddedLanes returns how many lanes fill the registers that a vector is packed in.
func paddedLanes(vector *ir.Type) int {
	return packedType(vector).Lanes() * dwordBits / vector.Elem.Bits
}

// resize shuffles a vector to another length. New lanes are poison.
func resize(b *ir.Builder, vector ir.Value, lanes int) ir.Value {
	mask := make([]int, lanes)
	for lane := range mask {
		mask[lane] = min(lane, vector.Type().Len)
	}
	return b.Shuffle(vector, ir.Poison(vector.Type()), mask)
}

func pack(def *ir.Inst) ir.Value {
	b := builderAt(ir.After(def), def, def.Next())
	var whole ir.Value = def
	if lanes := paddedLanes(def.Type()); lanes != def.Type().Len {
		whole = resize(b, def, lanes)
	}
	return b.Named(suffixed(def, ".bc")).Cast(ir.BitCast, whole, packedType(def.Type()))
}

func unpack(b *ir.Builder, packed ir.Value, t *ir.Type) ir.Value {
	switch lanes := paddedLanes(t); {
	case lanes == t.Len:
		return b.Named(suffixed(packed, ".bc")).Cast(ir.BitCast, packed, t)
	case packed.Type().IsVector():
		return resize(b, b.Cast(ir.BitCast, packed, ir.Vector(lanes, t.Elem)), t.Len)
	}
	return b.Cast(ir.BitCast, b.Cast(ir.Trunc, packed, ir.Int(t.Len*t.Elem.Bits)), t)
}
