package isa

// words holds the dwords of an instruction.
type words [5]uint32

// field is where a number stands in an instruction: one or two runs of bits, the
// low part first. No run crosses a dword. The zero value is a field that does not exist.
type field [2]struct{ start, width uint8 }

// at returns the field of so many bits from a position on.
func at(start, width uint8) field { return field{{start, width}} }

// then adds a run of higher bits.
func (f field) then(start, width uint8) field { return field{f[0], {start, width}} }

func (f field) exists() bool { return f[0].width != 0 }

func (f field) get(w *words) uint32 {
	run := func(i int) uint32 { return w[f[i].start/32] >> (f[i].start % 32) & (1<<f[i].width - 1) }
	return run(0) | run(1)<<f[0].width
}

// put sets the field, which must be clear. Bits that do not fit are dropped.
func (f field) put(w *words, n uint32) {
	for _, run := range f {
		w[run.start/32] |= n & (1<<run.width - 1) << (run.start % 32)
		n >>= run.width
	}
}
