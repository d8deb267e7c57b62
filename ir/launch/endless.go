package launch

import (
	"cmp"
	"encoding/binary"
	"fmt"
	"math/bits"
)

// ErrEndless is the error of a work-group that has come back to an earlier state. It is an [ErrStepLimit], whatever the limit.
var ErrEndless error = endless{}

type endless struct{}

func (endless) Error() string {
	return "the loop is endless: the work-group's registers and all memory are as they were before, and groups run one at a time"
}

func (endless) Unwrap() error { return ErrStepLimit }

// GroupTooLong returns the error for a work-group that has used up [Limits.GroupSteps].
func (l Limits) GroupTooLong() error {
	return fmt.Errorf("%w: one work-group has run %d instructions; the loop may be endless", ErrStepLimit, l.GroupSteps)
}

// Digest is a hash of a machine's state, and the same on every run.
type Digest struct{ sum, words uint64 }

// Add takes in some numbers.
func (d *Digest) Add(words ...uint64) {
	const odd = 0x9e37_79b9_7f4a_7c15
	for _, word := range words {
		high, low := bits.Mul64(d.sum^word, odd)
		d.sum = high ^ low + odd
	}
	d.words += uint64(len(words))
}

// AddDwords takes in some registers.
func (d *Digest) AddDwords(dwords []uint32) {
	for _, dword := range dwords {
		d.Add(uint64(dword))
	}
}

// AddBytes takes in some memory.
func (d *Digest) AddBytes(data []byte) {
	for ; len(data) >= 8; data = data[8:] {
		d.Add(binary.LittleEndian.Uint64(data))
	}
	var rest [8]byte
	copy(rest[:], data)
	d.Add(binary.LittleEndian.Uint64(rest[:]), uint64(len(data)))
}

// Watch finds that a work-group's state repeats, by Brent's method for cycles: it compares each state with
// the last one whose number was a power of two. Memory, which may be large, is read only once the rest has repeated.
// A Watch may be copied.
type Watch struct {
	due, memoryDue, looks uint64
	registers, memory     Digest
}

const (
	// firstLook spares short groups any cost.
	firstLook = 1 << 16
	// The next look comes so much later that it adds a few percent to the steps' own time.
	leastGap, wordsPerStep = 1 << 12, 2
	// Memory is read only where a loop looks endless, and so may cost more.
	memoryWordsPerStep = 32
)

// NewWatch is for a group that starts after some steps.
func NewWatch(steps uint64) Watch { return Watch{due: steps + firstLook} }

// Due reports whether it is time for [Watch.Repeats].
func (w *Watch) Due(steps uint64) bool { return steps >= w.due }

// Repeats reports whether it has seen this state before. The two functions together must give all that decides the group's future.
func (w *Watch) Repeats(steps uint64, registers, memory func(*Digest)) bool {
	var now, stored Digest
	registers(&now)
	if now == w.registers && steps >= w.memoryDue {
		memory(&stored)
		if stored == w.memory {
			return true
		}
		w.memory, w.memoryDue = cmp.Or(w.memory, stored), steps+stored.words/memoryWordsPerStep
	}
	w.looks++
	if w.looks&(w.looks-1) == 0 && (now != w.registers || stored != Digest{}) {
		w.registers, w.memory = now, stored
	}
	// The gap must not depend on what was found, or the looks could miss that state from then on.
	w.due = steps + leastGap + now.words/wordsPerStep
	return false
}
