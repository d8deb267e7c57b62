package ir

import "wavestep/ir/trace"

// MoveToEnd makes the block the last of its function, as part of the latest event.
func (b *Block) MoveToEnd() {
	f := b.fn
	b.unit.rec.Do(trace.Reversed(linkBlock{b, b.next, f}))
	b.unit.rec.Do(linkBlock{b, nil, f})
}
