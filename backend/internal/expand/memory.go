package expand

import (
	"slices"

	"wavestep/backend/internal/rewrite"
	"wavestep/ir"
)

// BlockMoves turns memcpy, memmove and memset into loads and stores.
var BlockMoves = Rule{"block-move", "it becomes loads and stores", func(inst *ir.Inst) Expansion {
	switch inst.Intrinsic() {
	case ir.LLVMMemcpy, ir.LLVMMemcpyInline, ir.LLVMMemmove, ir.LLVMMemset, ir.LLVMMemsetInline:
		return moveBlock
	}
	return nil
}}

const (
	// unrolledBytes is the longest block that is moved without a loop.
	unrolledBytes = 256
	// strideBytes is what one step moves.
	strideBytes = 16
)

// blockMove is one such intrinsic. from is a pointer, or the byte to fill with.
type blockMove struct {
	rewrite.Builder
	to, from           ir.Value
	toAlign, fromAlign int64
	flags              ir.Flags
}

func moveBlock(b rewrite.Builder, inst *ir.Inst) []ir.Value {
	m := blockMove{Builder: b, to: inst.Arg(0), from: inst.Arg(1),
		toAlign: max(inst.Site.Param(0).Number("align"), 1), fromAlign: max(inst.Site.Param(1).Number("align"), 1)}
	if !rewrite.IsInt(inst.Arg(3), 0) {
		m.flags = ir.Volatile
	}
	overlaps := inst.Intrinsic() == ir.LLVMMemmove
	size := inst.Arg(2)
	if c := ir.Number(size); c != nil && c.Bits() <= unrolledBytes {
		m.unrolled(0, c.Int(), overlaps)
		return nil
	}
	size = b.Resize(ir.ZExt, size, ir.Int(b.Layout.IndexBits(m.to.Type().Space)))
	if overlaps {
		m.overlapping(size)
		return nil
	}
	bulk := b.OpInt(ir.And, size, -strideBytes)
	m.loop(ir.Zero(size.Type()), bulk, strideBytes, func(at ir.Value) ir.Value { return at })
	if c := ir.Number(bulk); c != nil {
		m.unrolled(c.Int(), ir.Number(size).Int(), false)
	} else {
		m.loop(bulk, size, 1, func(at ir.Value) ir.Value { return at })
	}
	return nil
}

// access describes a move of at most 16 bytes at a multiple of step bytes into the block.
func (m blockMove) access(op ir.Opcode, align, step int64) ir.Props {
	align |= step
	return ir.Props{Op: op, Flags: m.flags, Align: align & -align}
}

// read returns some bytes of the source, at an offset that is a multiple of step.
func (m blockMove) read(at ir.Value, step, size int64) ir.Value {
	t := ir.Int(int(8 * size))
	if size%4 == 0 && size > 4 {
		t = ir.Vector(int(size/4), ir.I32)
	}
	if m.from.Type().IsPointer() {
		return m.Add(m.access(ir.Load, m.fromAlign, step), t, m.Offset(m.from, at))
	}
	fill := m.OpInt(ir.Mul, m.Cast(ir.ZExt, m.from, ir.I32), 0x01010101)
	dwords := slices.Repeat([]ir.Value{fill}, int(size+3)/4)
	if t.IsVector() {
		return m.Vector(dwords...)
	}
	return m.Join(t, dwords...)
}

func (m blockMove) write(at ir.Value, step int64, v ir.Value) {
	m.Add(m.access(ir.Store, m.toAlign, step), ir.Void, v, m.Offset(m.to, at))
}

// unrolled moves the bytes from start to end. If they may overlap, it reads them all first.
func (m blockMove) unrolled(start, end int64, overlaps bool) {
	var writes []func()
	for offset := start; offset < end; offset += strideBytes {
		at := ir.ConstInt(ir.I64, offset)
		v := m.read(at, offset, min(strideBytes, end-offset))
		if write := func() { m.write(at, offset, v) }; overlaps {
			writes = append(writes, write)
		} else {
			write()
		}
	}
	for _, write := range writes {
		write()
	}
}

// loop counts from start to end, and moves step bytes at the place that each count stands for.
func (m blockMove) loop(start, end ir.Value, step int64, place func(count ir.Value) ir.Value) {
	m.While([]ir.Value{start},
		func(count []ir.Value) ir.Value { return m.Compare(ir.IntULT, count[0], end) },
		func(count []ir.Value) []ir.Value {
			at := place(count[0])
			m.write(at, step, m.read(at, step, step))
			return []ir.Value{m.OpInt(ir.Add, count[0], step)}
		})
}

// overlapping moves byte by byte, from the end if the target lies above the source.
func (m blockMove) overlapping(size ir.Value) {
	to, from := m.to, m.from
	if to.Type() != from.Type() {
		flat := ir.Pointer(ir.FlatSpace)
		to, from = m.Cast(ir.AddrSpaceCast, to, flat), m.Cast(ir.AddrSpaceCast, from, flat)
	}
	backward, last := m.Compare(ir.IntUGT, to, from), m.OpInt(ir.Sub, size, 1)
	m.loop(ir.Zero(size.Type()), size, 1, func(count ir.Value) ir.Value {
		return m.Select(backward, m.Op(ir.Sub, last, count), count)
	})
}
