package object

import "wavestep/backend/internal/scan"

// maxSectionSize bounds the code and each data section, in bytes.
const maxSectionSize = 1 << 30

// nopEncoding is s_nop 0, with which assemblers pad code.
const nopEncoding = 0xbf800000

// fixup is a number in a data section that link computes.
type fixup struct {
	into []byte
	expr span
}

var numberWidths = map[string]int{
	".byte": 1, ".short": 2, ".hword": 2, ".2byte": 2, ".long": 4, ".int": 4, ".4byte": 4, ".quad": 8, ".8byte": 8,
}

// dataDirective reads a directive that adds to the current section, if name is one.
func (a *assembler) dataDirective(s *scan.Scanner, name string) bool {
	before := a.code.Size
	optional := func(otherwise int64) int64 {
		if s.Accept(",") {
			return s.Expr()
		}
		return otherwise
	}
	switch start := s.Offset(); name {
	case ".ascii", ".asciz", ".string":
		for more := true; more; more = s.Accept(",") {
			text := []byte(s.Quoted())
			if name != ".ascii" {
				text = append(text, 0)
			}
			a.fill(s, 1, text)
		}
	case ".zero", ".space", ".skip":
		if count, value := s.Expr(), optional(0); value == 0 {
			a.fill(s, count, nil)
		} else {
			a.fill(s, count, []byte{byte(value)})
		}
	case ".fill":
		count, width, value := s.Expr(), optional(1), optional(0) // Only 32 bits of the value count.
		a.fill(s, count, le.AppendUint64(nil, uint64(uint32(value)))[:min(max(width, 0), 8)])
	case ".p2align", ".p2alignl", ".balign", ".align":
		align := s.Expr()
		if name == ".p2align" || name == ".p2alignl" {
			align = 1 << uint64(align)
		}
		if align <= 0 || align > sectionGap || align&(align-1) != 0 {
			s.Failf(start, "the alignment must be a power of two up to %d", sectionGap)
			return true
		}
		padding := -int64(a.current.Size) & (align - 1)
		if a.current == a.code && padding%4 == 0 {
			dword := int64(nopEncoding)
			if name == ".p2alignl" {
				dword = optional(dword)
			}
			a.fill(s, padding/4, le.AppendUint32(nil, uint32(dword)))
		} else {
			a.fill(s, padding, nil)
		}
		return true // whatever the padding is, nothing reads it
	default:
		width := numberWidths[name]
		if width == 0 {
			return false
		}
		for more := true; more; more = s.Accept(",") {
			a.number(s, width)
		}
	}
	s.ExpectEnd()
	if a.code.Size > before {
		a.addCode(Inst{Address: Base + before, Bytes: uint32(a.code.Size - before)}, a.line.start)
	}
	return true
}

// fill appends count copies of the bytes; nil stands for one zero byte.
func (a *assembler) fill(s *scan.Scanner, count int64, bytes []byte) {
	sec, width := a.current, uint64(len(bytes))
	if bytes == nil {
		width = 1
	}
	if count < 0 || count > maxSectionSize || sec.Size+uint64(count)*width > maxSectionSize {
		s.Failf(0, "a section holds from 0 to %d bytes", maxSectionSize)
		return
	}
	if len(bytes) > 0 {
		sec.Pieces = append(sec.Pieces, Piece{sec.Size, uint64(count), bytes})
	}
	sec.Size += uint64(count) * width
}

// number appends the value of an expression, now or, if it has a symbol, when linking.
func (a *assembler) number(s *scan.Scanner, width int) {
	at, symbolic := a.rest(s), false
	s.Resolve = func(string) (int64, error) {
		symbolic = true
		return 1, nil
	}
	bytes := le.AppendUint64(nil, uint64(s.Expr()))[:width]
	if symbolic {
		a.fixups = append(a.fixups, fixup{bytes, at})
	}
	a.fill(s, 1, bytes)
}
