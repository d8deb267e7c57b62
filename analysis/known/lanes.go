package known

import "wavestep/ir"

// laneSet is a set of vector lanes. Lanes 64 apart share a bit, which only makes a
// query look at more than it must.
type laneSet uint64

const allLanes = ^laneSet(0)

func only(lane int) laneSet { return 1 << (lane % 64) }

func (s laneSet) has(lane int) bool { return s&only(lane) != 0 }

// source is some lanes of a value. A scalar has all.
type source struct {
	value ir.Value
	lanes laneSet
}

// laneIndex returns a constant index that is in range for a vector.
func laneIndex(vector, index ir.Value) (lane int, ok bool) {
	c := ir.Number(index)
	if t := vector.Type(); c == nil || t.Scalable || c.Type().Bits > 64 || c.Bits() >= uint64(t.Len) {
		return 0, false
	}
	return int(c.Bits()), true
}

// sources returns where the wanted lanes of an extractelement, an insertelement or a
// shufflevector come from. It returns nil if it cannot tell.
func sources(inst *ir.Inst, wanted laneSet) []source {
	vector := inst.Operand(0)
	n := vector.Type().Len
	if vector.Type().Scalable {
		return nil
	}
	var first, second laneSet
	switch inst.Op {
	case ir.ExtractElement:
		first = allLanes
		if lane, ok := laneIndex(vector, inst.Operand(1)); ok {
			first = only(lane)
		}
	case ir.InsertElement:
		first, second = wanted, allLanes
		if lane, ok := laneIndex(vector, inst.Operand(2)); ok && n < 64 {
			first &= (only(n) - 1) &^ only(lane)
			if !wanted.has(lane) {
				second = 0
			}
		}
	case ir.ShuffleVector:
		for lane, pick := range inst.Mask() {
			switch {
			case !wanted.has(lane):
			case pick < 0:
				return nil
			case pick < n:
				first |= only(pick)
			default:
				second |= only(pick - n)
			}
		}
	}
	var found []source
	for i, lanes := range []laneSet{first, second} {
		if lanes != 0 {
			found = append(found, source{inst.Operand(i), lanes})
		}
	}
	return found
}

// constantLanes returns the wanted lanes of a constant, those that are poison aside.
// It returns false if one of them is not a number.
func constantLanes(c *ir.Const, wanted laneSet) ([]*ir.Const, bool) {
	if number := ir.Number(c); number != nil {
		return []*ir.Const{number}, true
	}
	if c.Kind() != ir.AggregateConst || !c.Type().IsVector() {
		return nil, false
	}
	var numbers []*ir.Const
	for lane := range c.Type().Len {
		member, ok := c.Member(lane).(*ir.Const)
		switch {
		case !wanted.has(lane) || ok && member.Kind() == ir.PoisonConst:
		case ir.Number(c.Member(lane)) == nil:
			return nil, false
		default:
			numbers = append(numbers, member)
		}
	}
	return numbers, len(numbers) > 0
}
