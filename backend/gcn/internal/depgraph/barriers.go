package depgraph

import (
	"math/bits"

	"wavestep/backend/gcn/internal/machine"
	"wavestep/backend/gcn/isa"
	"wavestep/backend/mir"
)

// The bits of a scheduling barrier's mask that let arithmetic cross it. Accesses of memory never do.
const (
	anyALU         = 1 << 0
	vectorALU      = 1 << 1
	scalarALU      = 1 << 2
	matrixALU      = 1 << 3
	transcendental = 1 << 10
)

var units = [...]int64{vectorALU, scalarALU, matrixALU, transcendental}

// unitOf returns the bit of the unit that runs an instruction, or 0.
func unitOf(inst *mir.Inst) int64 {
	switch info := machine.Info(inst); {
	case info.Matrix != nil:
		return matrixALU
	case info.Is(isa.Transcendental):
		return transcendental
	case info.Format.IsVALU():
		return vectorALU
	case info.Format.IsSALU():
		return scalarALU
	}
	return 0
}

func stops(barrier *mir.Inst, unit int64) bool { return barrier.Args()[0].Value()&(unit|anyALU) == 0 }

// StopsVectorALU reports whether a scheduling barrier keeps plain vector arithmetic on its side.
func StopsVectorALU(barrier *mir.Inst) bool { return stops(barrier, vectorALU) }

// barrierOrder has, by the position of a unit's bit, the latest barrier that stops it and its work since.
type barrierOrder [11]struct {
	barrier *Node
	since   []*Node
}

func (o *barrierOrder) add(n *Node) {
	inst := n.Insts[0]
	if unit := unitOf(inst); unit != 0 {
		stream := &o[bits.TrailingZeros64(uint64(unit))]
		n.follow(stream.barrier)
		stream.since = append(stream.since, n)
	}
	if inst.Op != machine.SchedBarrier {
		return
	}
	for _, unit := range units {
		if !stops(inst, unit) {
			continue
		}
		stream := &o[bits.TrailingZeros64(uint64(unit))]
		for _, earlier := range stream.since {
			n.follow(earlier)
		}
		stream.barrier, stream.since = n, stream.since[:0]
	}
}
