package sim

// This file says which lane and which item of an operand holds each element of a matrix.
// An item counts elements through the operand's registers, from the low bits of the first.

import (
	"wavestep/ir/target"
)

// cell is where an element lies.
type cell struct{ lane, item int }

// inputCell returns the cell of element k of the first row of A, or column of B, in the first block.
// Other rows and blocks follow in the next lanes. The operand has depth elements in each row.
func (p *product) inputCell(k, depth int, format number, isSparseB bool) cell {
	if p.generation == target.GFX11 {
		return cell{0, k} // every 16 lanes repeat all of it
	}
	// Groups of lanes take turns to hold runs of consecutive elements.
	stride, groups, longestRun := p.size*p.blocks, maxLanes/(p.size*p.blocks), 128
	if p.generation >= target.GFX12 {
		groups, longestRun = 2, 64<<flag(isSparseB)
	}
	run := depth / groups
	if format.bits >= 8 {
		run = min(run, longestRun/format.bits)
	}
	turn := k / run
	c := cell{stride * (turn % groups), run*(turn/groups) + k%run}
	return p.spread(c, depth/groups, format)
}

// spread turns a cell of gfx12 in waves of 32 lanes into that for 64, where the upper
// lanes take the second half of an operand's registers if it has several.
func (p *product) spread(c cell, items int, format number) cell {
	if p.generation >= target.GFX12 && p.lanes == 64 && items*format.bits > 32 {
		return cell{c.lane + 32*(c.item/(items/2)), c.item % (items / 2)}
	}
	return c
}

// outputCell returns the cell in C and D of the first element of a row. The other columns follow in the next lanes.
func (p *product) outputCell(block, row int) cell {
	switch p.generation {
	case target.GFX9:
		// Rows go in groups to a run of lanes, and when the lanes are used up, to further registers.
		height, runs := 4, maxLanes/p.size
		if p.result.bits == 64 {
			height = 1
		}
		group := (block*p.size + row) / height
		if height == 1 {
			group = row*p.blocks + block
		}
		return cell{p.size * (group % runs), height*(group/runs) + row%height}
	case target.GFX11:
		// A result of 16 bits has a register to itself.
		runs, halves := p.lanes/p.size, 32/p.result.bits
		return cell{p.size * (row % runs), row/runs*halves + p.resultHalf}
	default:
		const rowsInLane = 8
		return p.spread(cell{p.size * (row / rowsInLane), row % rowsInLane}, rowsInLane, p.result)
	}
}

// laneOfA applies cbsz and abid, by which one block of lanes stands in for its neighbours.
func (p *product) laneOfA(lane int) int {
	blockOf := lane / p.size % p.blocks
	chosen := blockOf>>p.broadcastSize<<p.broadcastSize + p.broadcastBlock
	return lane + p.size*(chosen-blockOf)
}

// laneOfB applies blgp.
func (p *product) laneOfB(lane int) int {
	switch pattern := p.lanePattern; pattern {
	case 0:
		return lane
	case 1, 2:
		return lane%32 + 32*(pattern-1)
	case 3:
		return (lane + 16) % 64
	default:
		return lane%16 + 16*(pattern-4)
	}
}
