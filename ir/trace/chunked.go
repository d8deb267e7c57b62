package trace

import "slices"

const chunkLength = 1024

// chunked is a list that grows without being copied, and so never has much room to spare.
type chunked[T any] struct {
	chunks [][]T
	length int
}

func (c *chunked[T]) at(i int) *T { return &c.chunks[i/chunkLength][i%chunkLength] }

// add returns the item's index.
func (c *chunked[T]) add(item T) int32 {
	last := c.length / chunkLength
	if last == len(c.chunks) {
		// The first starts empty, since most functions are small.
		c.chunks = append(c.chunks, make([]T, 0, min(c.length, chunkLength)))
	}
	c.chunks[last] = append(c.chunks[last][:c.length%chunkLength], item)
	c.length++
	return int32(c.length - 1)
}

// trim gives up the spare room.
func (c *chunked[T]) trim() {
	if last := c.length / chunkLength; last < len(c.chunks) {
		c.chunks = append(c.chunks[:last], slices.Clone(c.chunks[last][:c.length%chunkLength]))
	}
}
