package flow

import (
	"cmp"
	"slices"

	"wavestep/backend/gcn/internal/machine"
	"wavestep/backend/gcn/isa"
	"wavestep/backend/mir"
	"wavestep/ir"
)

// lowerPhis moves the scalar phis of a stop from the lane graph to the wave graph.
func (p *plan) lowerPhis(s *stop) {
	lane, wave := s.block.Lane().Preds, s.block.Wave().Preds
	var scalar []*mir.Inst
	body := s.block.First()
	for ; body.IsPhi(); body = body.Next() {
		if body.Defs()[0].Class.Bank == mir.Scalar {
			scalar = append(scalar, body)
		}
	}
	if len(scalar) == 0 {
		return
	}
	if !s.guarded { // The wave comes along the edges of its lanes, and with all of them.
		laneIndex := make(map[*mir.Block]int, len(lane))
		for k, pred := range lane {
			laneIndex[pred] = k
		}
		for _, phi := range scalar {
			args := make([]mir.Operand, len(wave))
			for k, pred := range wave {
				args[k] = phi.Args()[laneIndex[pred]]
			}
			if phi.Op != mir.Phi || !slices.Equal(args, phi.Args()) {
				phi.Set(mir.Content{Op: mir.Phi, Defs: phi.Defs(), Args: args})
			}
		}
		return
	}
	for _, phi := range scalar {
		def := phi.Defs()[0]
		value := p.collect(s, def.Class, p.f.Holds(def.Temp()), phi.Args(), phi.Op == machine.MaskPhi)
		phi.Set(machine.Copy(def, value))
		p.f.Recorder().Fold(func() { phi.Move(mir.Before(body)) })
	}
}

// variable is a scalar that the predecessors of one stop assign and the stop reads.
type variable struct {
	*plan
	class mir.Class
	holds ir.Local
	// known has the value at the end of a block of the wave graph.
	known map[*mir.Block]mir.Operand
	// carrier is the header through which the value goes round a loop, and
	// carried is the value there.
	carrier *mir.Block
	carried mir.Operand
}

// collect returns, in the guard of a stop, what its predecessors give: values has
// one for each. With perLane, each gives only the bits of its own lanes.
func (p *plan) collect(s *stop, class mir.Class, holds ir.Local, values []mir.Operand, perLane bool) mir.Operand {
	initial := mir.Operand{Kind: mir.Undef, Class: class}
	if perLane {
		initial = mir.Imm(0, class.Size)
	}
	v := &variable{plan: p, class: class, holds: holds, known: map[*mir.Block]mir.Operand{p.stops[s.dominator].block: initial}}
	if s.header != nowhere && p.stops[p.stops[s.header].latch].waiting != nowhere {
		v.carrier, v.carried = p.stops[s.header].block, p.f.NewTemp(class, holds)
	}

	preds := s.block.Lane().Preds
	order := make([]int, len(preds))
	for k := range order {
		order[k] = k
	}
	slices.SortFunc(order, func(a, b int) int { return cmp.Compare(p.positionOf(preds[a]), p.positionOf(preds[b])) })
	for _, k := range order {
		switch value := values[k]; {
		case value.Kind == mir.Undef:
		case perLane:
			v.known[preds[k]] = v.addLanes(preds[k], value)
		default:
			v.known[preds[k]] = value
		}
	}

	if v.carrier != nil {
		v.insertPhi(v.carrier, v.carried, []mir.Operand{initial, v.after(v.carrier.Wave().Preds[1])})
	}
	return v.after(s.guard)
}

// addLanes sets the bits that a mask has for the lanes of a block. They are clear
// until now, since a lane takes only one edge.
func (v *variable) addLanes(b *mir.Block, mask mir.Operand) mir.Operand {
	is := func(o mir.Operand, value int64) bool { return o.Kind == mir.Const && o.Value() == value }
	combine := func(op isa.Op, x, y mir.Operand) mir.Operand {
		result := v.f.NewTemp(v.class, v.holds)
		atExit(b, machine.Real(op, result, x, y))
		return result
	}
	before, lanes := v.after(b), v.f.Exec()
	switch {
	case is(mask, 0):
		return before
	case !is(mask, -1):
		lanes = combine(v.f.Set.Mask.And, mask, lanes)
	case is(before, 0):
		lanes = v.lanesOf(v.stopOf(b))
	}
	if is(before, 0) {
		return lanes
	}
	return combine(v.f.Set.Mask.Or, before, lanes)
}

// after returns the value at the end of a block, and positions the phis that takes.
func (v *variable) after(b *mir.Block) mir.Operand {
	if value, ok := v.known[b]; ok {
		return value
	}
	if b == v.carrier {
		return v.carried
	}
	preds := b.Wave().Preds
	if !b.WaveOnly() && v.stopOf(b).latch != nowhere {
		preds = preds[:1] // No other loop assigns the variable.
	}
	args := make([]mir.Operand, len(preds))
	for k, pred := range preds {
		args[k] = v.after(pred)
	}
	value := args[0]
	if slices.ContainsFunc(args, func(arg mir.Operand) bool { return arg != value }) {
		value = v.f.NewTemp(v.class, v.holds)
		v.insertPhi(b, value, args)
	}
	v.known[b] = value
	return value
}

func (v *variable) insertPhi(b *mir.Block, def mir.Operand, args []mir.Operand) {
	mir.Insert(mir.AtStart(b), b.Last().Source(), mir.Content{Op: mir.Phi, Defs: []mir.Operand{def}, Args: args})
}
