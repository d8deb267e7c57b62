package split

import (
	"sort"

	"wavestep/backend/internal/rewrite"
	"wavestep/ir"
)

// field is a scalar at a bit offset within something larger.
type field struct {
	typ          *ir.Type
	offset, bits int64
	value        ir.Value // nil where only the shape matters
}

func (f field) end() int64 { return f.offset + f.bits }

// fieldsOf returns the scalars of a type as they lie in memory, lowest first.
func fieldsOf(layout *ir.DataLayout, t *ir.Type) []field { return appendFields(nil, layout, t, 0) }

func appendFields(fields []field, layout *ir.DataLayout, t *ir.Type, offset int64) []field {
	if !t.IsVector() && !t.IsAggregate() {
		return append(fields, field{typ: t, offset: offset, bits: layout.Bits(t)})
	}
	for i := range t.Members() {
		start := 8 * layout.MemberOffset(t, i)
		if t.IsVector() {
			start = int64(i) * layout.Bits(t.Elem)
		}
		fields = appendFields(fields, layout, t.Member(i), offset+start)
	}
	return fields
}

func filled(fields []field, values []ir.Value) []field {
	for i := range fields {
		fields[i].value = values[i]
	}
	return fields
}

// piece is a run of bits of an i32, and where they lie in the whole.
type piece struct {
	dword               ir.Value
	shift, bits, offset int64
	// clean says that the dword has no bit set above the run.
	clean bool
}

// regroup returns the values of the wanted fields, made of the bits that the given ones have there.
func regroup(b rewrite.Builder, given, wanted []field) []ir.Value {
	cut := make([][]piece, len(given))
	values := make([]ir.Value, len(wanted))
	for i, want := range wanted {
		first := sort.Search(len(given), func(k int) bool { return given[k].end() > want.offset })
		if first < len(given) && given[first].offset == want.offset && given[first].bits == want.bits {
			values[i] = reinterpret(b, given[first].value, want.typ)
			continue
		}
		var pieces []piece
		for k := first; k < len(given) && given[k].offset < want.end(); k++ {
			if cut[k] == nil {
				cut[k] = piecesOf(b, given[k])
			}
			pieces = append(pieces, cut[k]...)
		}
		values[i] = assemble(b, mergeNeighbours(pieces), want)
	}
	return values
}

func reinterpret(b rewrite.Builder, v ir.Value, t *ir.Type) ir.Value {
	switch {
	case v.Type() == t:
		return v
	case ir.IsUndefined(v):
		return ir.Undef(t)
	}
	return b.FromBits(b.Bits(v), t)
}

func piecesOf(b rewrite.Builder, f field) []piece {
	if ir.IsUndefined(f.value) {
		return nil
	}
	bits := b.Bits(f.value)
	// A scalar that was cut out of a dword can go back with its neighbours in one move.
	if trunc := ir.As(bits, ir.Trunc); trunc != nil && trunc.Operand(0).Type() == ir.I32 {
		p := piece{dword: trunc.Operand(0), bits: f.bits, offset: f.offset}
		if dword, count := rewrite.WithConst(p.dword, ir.LShr); count != nil && count.Bits() <= uint64(32-f.bits) {
			p.dword, p.shift = dword, count.Int()
		}
		return []piece{p}
	}
	var pieces []piece
	for i, dword := range b.Dwords(bits) {
		start := 32 * int64(i)
		pieces = append(pieces, piece{dword: dword, bits: min(32, f.bits-start), offset: f.offset + start, clean: true})
	}
	return pieces
}

func mergeNeighbours(pieces []piece) []piece {
	var merged []piece
	for _, p := range pieces {
		if n := len(merged); n > 0 {
			if last := &merged[n-1]; last.dword == p.dword && last.shift+last.bits == p.shift && last.offset+last.bits == p.offset {
				last.bits, last.clean = last.bits+p.bits, p.clean
				continue
			}
		}
		merged = append(merged, p)
	}
	return merged
}

// assemble builds one field from the pieces that overlap it.
func assemble(b rewrite.Builder, pieces []piece, want field) ir.Value {
	if len(pieces) == 0 {
		return ir.Undef(want.typ)
	}
	var dwords []ir.Value
	for start := want.offset; start < want.end(); start += 32 {
		end := min(start+32, want.end())
		var dword ir.Value = ir.Zero(ir.I32)
		for _, p := range pieces {
			from, to := max(p.offset, start), min(p.offset+p.bits, end)
			if from >= to {
				continue
			}
			bits := b.OpInt(ir.LShr, p.dword, p.shift+from-p.offset)
			// Bits past the end of the dword are shifted out or truncated.
			if to < end && !p.clean {
				bits = b.Low(bits, int(to-from))
			}
			dword = b.Op(ir.Or, dword, b.OpInt(ir.Shl, bits, from-start))
		}
		dwords = append(dwords, dword)
	}
	return b.FromBits(b.Join(ir.Int(int(want.bits)), dwords...), want.typ)
}
