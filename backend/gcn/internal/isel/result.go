package isel

// This file passes a result that is too large for registers. It lies in the caller's
// frame exactly as a store of its type would leave it.

import (
	"wavestep/backend/gcn/internal/machine"
	"wavestep/backend/mir"
	"wavestep/ir"
)

// bitField is where one word of a value lies in memory, in bits.
type bitField struct {
	offset, width int
	isMask        bool // the word is a lane mask
}

// appendFields appends a field for each word of a type that starts at a bit offset.
func (s *selector) appendFields(fields []bitField, t *ir.Type, offset int) []bitField {
	switch {
	case t.IsVector():
		for i := range t.Len {
			fields = s.appendFields(fields, t.Elem, offset+i*int(s.layout.Bits(t.Elem)))
		}
	case t.IsAggregate():
		for i := range t.Members() {
			fields = s.appendFields(fields, t.Member(i), offset+8*int(s.layout.MemberOffset(t, i)))
		}
	default:
		for done, bits := 0, int(s.layout.Bits(t)); done < bits; done += 32 {
			fields = append(fields, bitField{offset + done, min(bits-done, 32), t == ir.I1})
		}
	}
	return fields
}

// eachUnit visits the parts of a field that lie in one unit of memory each: n bits
// from a bit of the word, at a bit of the unit.
func (f bitField) eachUnit(unitBits int, visit func(unit, inUnit, inWord, n int)) {
	for done := 0; done < f.width; {
		at := f.offset + done
		n := min(f.width-done, unitBits-at%unitBits)
		visit(at/unitBits, at%unitBits, done, n)
		done += n
	}
}

var widthOfBytes = map[int]machine.Width{1: machine.Byte, 2: machine.Short, 4: machine.Dword}

// storeResult writes a result through the pointer that the caller passed, which has only its type's alignment.
func (s *selector) storeResult(t *ir.Type, ws []word) {
	s.storeValue(t, ws, func(past int64) address { return s.addressAt(s.f.Set.Scratch, []word{s.resultPtr}, past) })
}

// storeValue writes a value of any type to private memory that has the type's alignment.
func (s *selector) storeValue(t *ir.Type, ws []word, at func(past int64) address) {
	unitBytes := int(min(s.layout.Align(t), 4))
	current, content := -1, zero
	flush := func() {
		if current >= 0 {
			s.storeWord(at(int64(current*unitBytes)), widthOfBytes[unitBytes], content)
		}
	}
	for k, f := range s.appendFields(nil, t, 0) {
		w := ws[k]
		if f.isMask {
			w = s.pick(w, imm(1), zero)
		}
		f.eachUnit(8*unitBytes, func(unit, inUnit, inWord, n int) {
			if unit != current {
				flush()
				current, content = unit, zero
			}
			content = s.or(content, s.shl(s.field(w, inWord, n), imm(inUnit)))
		})
	}
	flush()
}

// newResultArea returns the object that a call's result comes back in.
func (s *selector) newResultArea(call *ir.Inst) *mir.FrameObject {
	return s.newObject(mir.LocalObject, "result of "+call.String(), ir.AlignUp(s.layout.Size(call.Type()), 4), 4)
}

// loadResult returns the words of a result.
func (s *selector) loadResult(t *ir.Type, area *mir.FrameObject) (ws []word) {
	current, content := -1, zero
	for _, f := range s.appendFields(nil, t, 0) {
		w := zero
		f.eachUnit(32, func(unit, inUnit, inWord, n int) {
			if unit != current {
				current, content = unit, s.loadWord(s.objectAddress(area, int64(4*unit)), machine.Dword)
			}
			w = s.or(w, s.shl(s.field(content, inUnit, n), imm(inWord)))
		})
		if f.isMask {
			w = s.lowBit(w)
		}
		ws = append(ws, w)
	}
	return ws
}
