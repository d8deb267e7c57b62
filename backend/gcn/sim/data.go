package sim

import (
	"bytes"
	"encoding/binary"
	"errors"
	"slices"

	"wavestep/backend/internal/scan"
)

// maxSectionSize bounds the code and each data section, in bytes.
const maxSectionSize = 1 << 30

// section is a run of code or data. It keeps its content as pieces, so that
// large zeroed or filled areas cost nothing until a launch needs them.
type section struct {
	name       string
	writable   bool
	base, size uint64
	pieces     []piece
	labels     []label // in rising order; kept only if it is writable
}

type label struct {
	name   string
	offset uint64
}

// piece is count copies of some bytes.
type piece struct {
	offset, count uint64
	bytes         []byte
}

// contents returns a fresh copy of the section.
func (sec *section) contents() []byte {
	data := make([]byte, sec.size)
	for _, p := range sec.pieces {
		copy(data[p.offset:], bytes.Repeat(p.bytes, int(p.count)))
	}
	return data
}

// changedVariables returns the stretches from one label to the next that are no longer as loaded.
func (m *machine) changedVariables() map[string][]byte {
	changed := map[string][]byte{}
	for i, sec := range m.program.data {
		if !sec.writable || m.sections[i] == nil {
			continue
		}
		before, now := sec.contents(), m.sections[i]
		for _, l := range slices.Backward(sec.labels) {
			if !bytes.Equal(before[l.offset:len(now)], now[l.offset:]) {
				changed[l.name] = now[l.offset:]
			}
			now = now[:l.offset]
		}
	}
	return changed
}

// fixup is a number in a data section that link computes.
type fixup struct {
	into []byte
	expr span
}

var numberWidths = map[string]int{
	".byte": 1, ".short": 2, ".hword": 2, ".2byte": 2, ".long": 4, ".int": 4, ".4byte": 4, ".quad": 8, ".8byte": 8,
}

// dataDirective reads a directive that adds to the current section, if name is one.
func (l *loader) dataDirective(s *scan.Scanner, name string) bool {
	before := l.code.size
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
			l.fill(s, 1, text)
		}
	case ".zero", ".space", ".skip":
		if count, value := s.Expr(), optional(0); value == 0 {
			l.fill(s, count, nil)
		} else {
			l.fill(s, count, []byte{byte(value)})
		}
	case ".fill":
		count, width, value := s.Expr(), optional(1), optional(0) // Only 32 bits of the value count.
		l.fill(s, count, le.AppendUint64(nil, uint64(uint32(value)))[:min(max(width, 0), 8)])
	case ".p2align", ".p2alignl", ".balign", ".align":
		align := s.Expr()
		if name == ".p2align" || name == ".p2alignl" {
			align = 1 << uint64(align)
		}
		if align <= 0 || align > sectionGap || align&(align-1) != 0 {
			s.Failf(start, "the alignment must be a power of two up to %d", sectionGap)
			return true
		}
		l.fill(s, -int64(l.current.size)&(align-1), nil)
		return true // whatever the padding is, nothing reads it
	default:
		width := numberWidths[name]
		if width == 0 {
			return false
		}
		for more := true; more; more = s.Accept(",") {
			l.number(s, width)
		}
	}
	s.ExpectEnd()
	if l.code.size > before {
		// Raw bytes among instructions would need a disassembler; they stop the wave that meets them.
		l.program.code = append(l.program.code, inst{line: l.lineNumber, address: codeBase + before, run: refuse(errDataInCode)})
	}
	return true
}

var errDataInCode = errorf(errors.ErrUnsupported, "execution reached data in the code")

var le = binary.LittleEndian

// fill appends count copies of the bytes; nil stands for one zero byte.
func (l *loader) fill(s *scan.Scanner, count int64, bytes []byte) {
	sec, width := l.current, uint64(len(bytes))
	if bytes == nil {
		width = 1
	}
	if count < 0 || count > maxSectionSize || sec.size+uint64(count)*width > maxSectionSize {
		s.Failf(0, "a section holds from 0 to %d bytes", maxSectionSize)
		return
	}
	if len(bytes) > 0 {
		sec.pieces = append(sec.pieces, piece{sec.size, uint64(count), bytes})
	}
	sec.size += uint64(count) * width
}

// number appends the value of an expression, now or, if it has a symbol, when linking.
func (l *loader) number(s *scan.Scanner, width int) {
	at, symbolic := l.rest(s), false
	s.Resolve = func(string) (int64, error) {
		symbolic = true
		return 1, nil
	}
	bytes := le.AppendUint64(nil, uint64(s.Expr()))[:width]
	if symbolic {
		l.fixups = append(l.fixups, fixup{bytes, at})
	}
	l.fill(s, 1, bytes)
}
