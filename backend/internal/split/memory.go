package split

import (
	"slices"

	"wavestep/backend/internal/rewrite"
	"wavestep/ir"
)

// isOneAccess reports whether a load or store can stay as it is.
func (v *vectors) isOneAccess(inst *ir.Inst) bool {
	t := inst.AccessType()
	if v.splits(t) {
		return false
	}
	size := v.layout.StoreSize(t)
	whole := v.layout.Bits(t) == 8*size && size&(size-1) == 0 && size <= 8
	return whole && v.memory.Widest(inst.Address().Type().Space, size, inst.Align) == size
}

// chunk is one of the accesses that a load or store becomes.
type chunk struct {
	typ           *ir.Type
	offset, align int64 // in bytes
}

// chunksOf covers the bytes of an access, and lists the scalars of all the chunks.
func (v *vectors) chunksOf(inst *ir.Inst) (chunks []chunk, fields []field) {
	total := v.layout.StoreSize(inst.AccessType())
	for offset := int64(0); offset < total; {
		align := inst.Align | offset
		align &= -align
		size := v.memory.Widest(inst.Address().Type().Space, total-offset, align)
		c := chunk{ir.Int(int(8 * size)), offset, align}
		if size > 4 && inst.Ordering == ir.NotAtomic {
			c.typ = ir.Vector(int(size/4), ir.I32)
		}
		chunks, fields = append(chunks, c), appendFields(fields, v.layout, c.typ, 8*offset)
		offset += size
	}
	return chunks, fields
}

// valueMetadata describes the value of a whole access, so it does not hold for a chunk.
var valueMetadata = []ir.AttachmentKind{"range", "nonnull", "noundef", "align", "dereferenceable", "dereferenceable_or_null", "nofpclass", "tbaa"}

func (c chunk) props(inst *ir.Inst) ir.Props {
	props := inst.Props()
	props.Align = c.align
	props.Meta = slices.DeleteFunc(slices.Clone(props.Meta), func(a ir.Attachment) bool { return slices.Contains(valueMetadata, a.Kind) })
	return props
}

func (v *vectors) load(b rewrite.Builder, inst *ir.Inst) []ir.Value {
	chunks, fields := v.chunksOf(inst)
	var loaded []ir.Value
	for _, c := range chunks {
		loaded = append(loaded, v.takeApart(b, b.Add(c.props(inst), c.typ, b.OffsetBy(inst.Address(), c.offset)))...)
	}
	return regroup(b, filled(fields, loaded), fieldsOf(v.layout, inst.Type()))
}

func (v *vectors) store(b rewrite.Builder, inst *ir.Inst, parts []ir.Value) {
	chunks, fields := v.chunksOf(inst)
	parts = regroup(b, filled(fieldsOf(v.layout, inst.AccessType()), parts), fields)
	for _, c := range chunks {
		n := c.typ.Lanes()
		b.Add(c.props(inst), ir.Void, v.putTogether(b, c.typ, parts[:n]), b.OffsetBy(inst.Address(), c.offset))
		parts = parts[n:]
	}
}
