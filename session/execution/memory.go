package execution

import (
	"encoding/binary"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"wavestep/ir"
	"wavestep/ir/launch"
)

// Memory is the LDS, a buffer or a lane's scratch memory. Its data holds until the cursor moves.
type Memory struct {
	// Name is as commands have it: "lds", "buffer 2" or "scratch".
	Name   string
	Data   []byte
	Format Format
	Width  int // of an element, in bits

	space ir.AddrSpace
	base  uint64
}

// Memories returns all that have any content: the LDS, the buffers, and the scratch memory of the lane shown.
func (t *Timeline) Memories() []Memory {
	return slices.DeleteFunc(t.memories(), func(m Memory) bool { return len(m.Data) == 0 })
}

func (t *Timeline) memories() []Memory {
	m := t.now()
	all := []Memory{{Name: "lds", Data: m.Local(), Width: 32, space: ir.LocalSpace}}
	for i, arg := range t.target.launch.Args {
		if arg.Kind == launch.Buffer {
			buffer := Memory{Name: fmt.Sprint("buffer ", i), space: ir.GlobalSpace}
			buffer.base, buffer.Data = m.Buffer(i)
			buffer.Format, buffer.Width = formatOfElement(arg.Type)
			all = append(all, buffer)
		}
	}
	return append(all, Memory{Name: "scratch", Data: t.wave().Private(t.lane), Width: 32, space: ir.PrivateSpace})
}

// IsMemory reports whether a word starts the name of a memory.
func IsMemory(word string) bool { return word == "lds" || word == "buffer" || word == "scratch" }

// Memory returns the one that some words start with, and the other words.
func (t *Timeline) Memory(words []string) (Memory, []string, error) {
	length := 1
	if words[0] == "buffer" {
		length = min(2, len(words))
	}
	var numbers []string
	for _, m := range t.memories() {
		if m.Name == strings.Join(words[:length], " ") {
			return m, words[length:], nil
		}
		if number, isBuffer := strings.CutPrefix(m.Name, "buffer "); isBuffer {
			numbers = append(numbers, number)
		}
	}
	if numbers == nil {
		return Memory{}, nil, errors.New("the launch has no buffer")
	}
	return Memory{}, nil, fmt.Errorf("buffer takes the number of an argument that is one: %s", strings.Join(numbers, ", "))
}

// Offset reads that of a byte in the memory.
func (m Memory) Offset(word string) (int, error) {
	offset, err := strconv.ParseUint(word, 0, 63)
	switch {
	case err != nil:
		return 0, fmt.Errorf("%q is not an offset in bytes", word)
	case offset >= uint64(len(m.Data)):
		return 0, fmt.Errorf("%s has %d bytes, so there is no offset %d", m.Name, len(m.Data), offset)
	}
	return int(offset), nil
}

// As returns the memory in a format, unless that is [Auto].
func (m Memory) As(format Format) Memory {
	if format != Auto {
		m.Format, m.Width = format, 32
	}
	return m
}

// Cells words the elements among some bytes. Where no type is known, those that look alike go by their look.
func (m Memory) Cells(offset, length int) (cells []string) {
	data, format := m.Data[offset:min(offset+length, len(m.Data))], m.Format
	var numbers []uint64
	var dwords []uint32
	for element := range slices.Chunk(data, m.Width/8) {
		var padded [8]byte
		copy(padded[:], element)
		numbers = append(numbers, binary.LittleEndian.Uint64(padded[:]))
		dwords = append(dwords, binary.LittleEndian.Uint32(padded[:]))
	}
	if format == Auto {
		format = guess(dwords)
	}
	for _, n := range numbers {
		cell := format.Spell(n, m.Width)
		if m.Format == Auto && format == Hex {
			cell = "0x" + cell
		}
		cells = append(cells, cell)
	}
	return cells
}

// CellWidth returns the columns that most elements fit in.
func (m Memory) CellWidth() int {
	switch m.Format {
	case Float:
		return 3 * m.Width / 8
	case Halves, BFloats:
		return 10 * m.Width / 16
	default:
		return max(m.Width*5/16, len("-128"))
	}
}

// mostRows is how many lines of memory `print` shows.
const mostRows = 64

// Print words some bytes after their offsets. A run of equal rows is one "*".
func (m Memory) Print(offset, length int) string {
	var b strings.Builder
	fmt.Fprintf(&b, "%s: %d bytes\n", m.Name, len(m.Data))
	rows, size, end, skipping := 0, m.Width/8*lanesPerRow, offset+length, false
	for at := offset; at < end; at += size {
		repeats := at > offset && at+size < end && string(m.Data[at:at+size]) == string(m.Data[at-size:at])
		switch {
		case repeats && skipping:
			continue
		case rows == mostRows:
			fmt.Fprintf(&b, "  `print %s %d` goes on\n", m.Name, at)
			return b.String()
		case repeats:
			b.WriteString("         *\n")
		default:
			fmt.Fprintf(&b, "  %7d:", at)
			for _, cell := range m.Cells(at, min(size, end-at)) {
				fmt.Fprintf(&b, " %*s", m.CellWidth(), cell)
			}
			b.WriteByte('\n')
		}
		rows, skipping = rows+1, repeats
	}
	return b.String()
}

// Touch is some bytes of a memory that a lane has accessed.
type Touch struct {
	Offset, Size, Lane int
	Written            bool
}

// Touched returns what the last instruction of the wave shown did to a memory.
func (t *Timeline) Touched(m Memory) (touches []Touch) {
	for _, a := range t.lastStep().accesses {
		for lane, address := range a.Addresses {
			if a.Lanes>>lane&1 != 0 && a.Space == m.space && address-m.base < uint64(len(m.Data)) && (m.space != ir.PrivateSpace || lane == t.lane) {
				touches = append(touches, Touch{int(address - m.base), int(a.Size), lane, a.Kind != launch.Load})
			}
		}
	}
	return touches
}

// dword is up to four bytes of memory. Those of the LDS belong to a group, and those of scratch memory to a lane.
type dword struct {
	space   ir.AddrSpace
	address uint64
	size    uint64
}

// dwordAt reads "lds OFFSET", "buffer N OFFSET" or "scratch OFFSET".
func (t *Timeline) dwordAt(words []string) (dword, error) {
	m, rest, err := t.Memory(words)
	if err != nil {
		return dword{}, err
	} else if len(rest) != 1 {
		return dword{}, fmt.Errorf("%s needs one offset in bytes after it", m.Name)
	}
	if offset, err := strconv.ParseUint(rest[0], 0, 32); err == nil && m.space == ir.PrivateSpace { // it grows as it is used
		return dword{m.space, offset, 4}, nil
	}
	offset, err := m.Offset(rest[0])
	return dword{m.space, m.base + uint64(offset), uint64(min(4, len(m.Data)-offset))}, err
}

// content returns what a dword holds where the tape is, for a lane of a wave.
func (t *Timeline) content(d dword, wave, lane int) uint32 {
	m := t.tape.machine
	var data []byte
	switch d.space {
	case ir.LocalSpace:
		data = m.Local()[min(d.address, uint64(len(m.Local()))):]
	case ir.PrivateSpace:
		data = m.Waves()[wave].Private(lane)
		data = data[min(d.address, uint64(len(data))):]
	default:
		data = m.Global(d.address)
	}
	var padded [4]byte
	copy(padded[:d.size], data)
	return binary.LittleEndian.Uint32(padded[:])
}

// spell names a dword as commands do, and gives the format of its buffer.
func (t *Timeline) spell(d dword) (string, Format) {
	m := t.tape.machine
	switch offset := d.address - m.Kernarg(); {
	case d.space == ir.LocalSpace:
		return fmt.Sprint("lds ", d.address), Auto
	case d.space == ir.PrivateSpace:
		return fmt.Sprint("scratch ", d.address), Auto
	case offset < uint64(len(m.Global(m.Kernarg()))):
		return fmt.Sprint("arguments ", offset), Auto
	}
	for i, arg := range t.target.launch.Args {
		if base, data := m.Buffer(i); d.address-base < uint64(len(data)) {
			format, width := formatOfElement(arg.Type)
			if width != 32 && format != Halves && format != BFloats {
				format = Hex
			}
			return fmt.Sprintf("buffer %d %d", i, d.address-base), format
		}
	}
	return fmt.Sprintf("memory %#x", d.address), Auto
}

// writers returns the lanes of an access that write any byte of a dword.
func (d dword) writers(a *launch.Access) (lanes uint64) {
	if a.Kind == launch.Load || a.Space != d.space {
		return 0
	}
	for lane, address := range &a.Addresses {
		if address < d.address+d.size && d.address < address+a.Size {
			lanes |= 1 << lane
		}
	}
	return lanes & a.Lanes
}
