package interp

import (
	"slices"

	"wavestep/ir"
	"wavestep/ir/fp"
)

// A matrix instruction computes D = A·B + C for one or more blocks. The elements are spread
// over the lanes of the whole wave, whichever are active; matrix_layout.go says how.

// spot is where an element lies: in which lane, and which of that lane's items it is.
type spot struct{ lane, item int }

// layout places an element. For A and B, outer is the row or the column, and inner runs
// along the sum. For C and D they are the row and the column.
type layout func(block, outer, inner int) spot

// matrixOperand is an argument as elements.
type matrixOperand struct {
	encoding
	source ir.Value
	items  value
	layout layout
	// copies is how many rows of 16 lanes must each hold the whole matrix, if more than one.
	copies  int
	negated bool
	// scale, if any, has in each lane the scale of 32 elements.
	scale *matrixOperand
}

const scaleRun = 32

func (d *decoder) matrixOperand(index int, e encoding, l layout) *matrixOperand {
	return &matrixOperand{encoding: e, source: d.inst.Arg(index), items: d.unpackArg(index, e.width), layout: l}
}

func (m *matrixOperand) read(w *wave, block, outer, inner int) number {
	at := m.layout(block, outer, inner)
	c := w.inLane(m.source, m.items[at.item], at.lane, m.width)
	for row := 1; row < m.copies; row++ {
		other := w.inLane(m.source, m.items[at.item], at.lane+16*row, m.width)
		switch {
		case other.kind >= loose && other.kind > c.kind:
			c = other
		case c.kind < loose && other.bits != c.bits:
			panic(unsupported("%v with an operand that differs between lanes %d and %d", w.frame.inst().Callee(), at.lane, at.lane+16*row))
		}
	}
	n := m.decode(w, c)
	if m.negated {
		n.value = -n.value
	}
	if m.scale != nil {
		by := m.scale.read(w, block, outer, inner/scaleRun)
		n = number{n.value * by.value, n.radius * by.value, max(n.kind, by.kind)}
	}
	return n
}

var scaleEncoding = encoding{8, func(_ *wave, c cell) number { return number{value: fp.E8M0(c.bits).Float(), kind: plainKind(c)} }}

// product is one matrix instruction. Its blocks are square, with size rows.
type product struct {
	size, depth, blocks int
	a, b, c             *matrixOperand
	// indices, if A is sparse, says for each element that A stores which of four it is. A then has half the depth.
	indices *matrixOperand
	acc     *accumulator
	// rest has the items of the result that the instruction does not write.
	rest value
}

// productsPerStep is how many products count as one step.
const productsPerStep = 64

func (d *decoder) multiply(p product) value {
	result, stored := slices.Clone(p.rest), p.depth
	if p.indices != nil {
		stored /= 2
	}
	if result == nil {
		result = make(value, len(p.c.items))
	}
	written := map[int]bool{}
	for block := range p.blocks {
		for row := range p.size {
			if item := p.c.layout(block, row, 0).item; !written[item] {
				written[item], result[item] = true, d.column()
			}
		}
	}
	d.block.steps += uint64(p.blocks * p.size * p.size * stored / productsPerStep)
	d.emit(func(w *wave) {
		if len(w.active) < w.run.cpu.waveSize {
			w.undecided("a matrix instruction reads lanes that are off")
		}
		for block := range p.blocks {
			p.multiplyBlock(w, block, stored, result)
		}
	})
	return d.regroup(result, slices.Repeat([]int{p.acc.width}, len(result)), d.widthsOf(d.inst.Type()))
}

func (p *product) multiplyBlock(w *wave, block, stored int, result value) {
	room := p.size*p.depth + 2*stored
	w.run.numbers = slices.Grow(w.run.numbers[:0], room)[:room]
	a, picked, b := w.run.numbers[:stored], w.run.numbers[stored:2*stored], w.run.numbers[2*stored:]
	for i := range b {
		b[i] = p.b.read(w, block, i/p.depth, i%p.depth)
	}
	var picks []int
	for row := range p.size {
		picks = picks[:0]
		for k := range a {
			a[k] = p.a.read(w, block, row, k)
			if p.indices != nil {
				index := p.indices.read(w, block, row, k)
				a[k].kind, picks = max(a[k].kind, index.kind), append(picks, k/2*4+int(index.value))
			}
		}
		for col := range p.size {
			at := p.c.layout(block, row, col)
			if w.exec>>at.lane&1 == 0 {
				continue
			}
			factors := b[col*p.depth:][:p.depth]
			if p.indices != nil {
				for k, pick := range picks {
					picked[k] = factors[pick]
				}
				factors = picked
			}
			w.at(result[at.item])[at.lane] = p.acc.sum(w, a, factors, p.c.read(w, block, row, col))
		}
	}
}
