package sim

import (
	"errors"
	"fmt"

	"wavestep/backend/internal/simulate"
	"wavestep/backend/r600/internal/isa"
)

// aluState is what the ALUs keep between bundles.
type aluState struct {
	previous  [isa.NumSlots]lanes // PV and PS
	address   lanes               // AR.x
	addressed mask                // the lanes that have set it in this clause
	predicate mask
	leaving   mask // the lanes that turn inactive after this clause
}

func (w *wave) aluClause(c *isa.Control) error {
	if c.Op == isa.PushBeforeALU {
		if err := w.push(pushEntry); err != nil {
			return err
		}
	}
	w.alu.addressed, w.alu.leaving = 0, 0
	for _, b := range c.Bundles {
		if err := w.bundle(c, b); err != nil {
			return err
		}
	}
	w.line = c.Origin
	w.active &^= w.alu.leaving
	if c.Op == isa.PopAfterALU {
		return w.pop(1)
	}
	return nil
}

// bundle reads every source before it writes any result.
func (w *wave) bundle(c *isa.Control, b isa.Bundle) error {
	var results [isa.NumSlots]lanes
	var running [isa.NumSlots]mask
	for i := range b {
		inst := &b[i]
		if err := w.step(inst.Origin); err != nil {
			return err
		}
		running[i] = w.active & [...]mask{isa.Always: w.active, isa.IfClear: ^w.alu.predicate, isa.IfSet: w.alu.predicate}[inst.Guard]
		var sources [3]lanes
		for k, s := range inst.Sources {
			if err := w.read(&sources[k], c, s, running[i]); err != nil {
				return err
			}
		}
		eval := inst.Op.Info().Eval
		for lane := range simulate.Lanes(running[i]) {
			results[i][lane] = eval(sources[0][lane], sources[1][lane], sources[2][lane])
		}
	}
	for i := range b {
		w.line = b[i].Origin
		for lane := range simulate.Lanes(running[i]) {
			if err := w.write(&b[i], lane, results[i][lane]); err != nil {
				return err
			}
		}
	}
	return nil
}

func (w *wave) read(values *lanes, c *isa.Control, s isa.Operand, running mask) error {
	switch s.Kind {
	case isa.Register:
		*values = w.registers[s.Reg]
	case isa.Previous:
		*values = w.alu.previous[s.Reg]
	case isa.Relative:
		for lane := range simulate.Lanes(running) {
			r, err := w.relative(s.Reg, lane)
			if err != nil {
				return err
			}
			values[lane] = w.registers[r][lane]
		}
	default:
		value, err := w.constant(c, s)
		if err != nil {
			return err
		}
		for lane := range values {
			values[lane] = value
		}
	}
	if s.Abs || s.Neg {
		for lane, value := range values {
			values[lane] = isa.Modify(value, s.Abs, s.Neg)
		}
	}
	return nil
}

func (w *wave) constant(c *isa.Control, s isa.Operand) (uint32, error) {
	if s.Kind == isa.Cached {
		word := c.Locks[s.Reg/isa.LockedWords].From*isa.Channels + int(s.Reg%isa.LockedWords)
		data, err := w.access(isa.ParameterBuffer, 4*uint64(word), 4, reading)
		if err != nil {
			return 0, err
		}
		return le.Uint32(data), nil
	}
	address, defined := w.symbols[s.Word.Symbol]
	if s.Word.Symbol != "" && !defined {
		return 0, fmt.Errorf("%w: the file does not define %s", errors.ErrUnsupported, s.Word.Symbol)
	}
	return address + s.Word.Bits, nil
}

// relative returns the register that a lane reaches from base.
func (w *wave) relative(base isa.Reg, lane int) (isa.Reg, error) {
	index := base.Index() + int(int32(w.alu.address[lane]))
	switch {
	case w.alu.addressed>>lane&1 == 0:
		return 0, w.blame(lane, errors.New("AR.x is used, but no MOVA_INT in this clause has set it"))
	case index < 0 || index >= w.kernel.Registers:
		return 0, w.blame(lane, fmt.Errorf("out of bounds: relative addressing reaches T%d, but the kernel has %d registers", index, w.kernel.Registers))
	}
	return isa.T(index, base.Channel()), nil
}

func (w *wave) write(inst *isa.ALU, lane int, value uint32) error {
	w.alu.previous[inst.Slot][lane] = value
	switch own := mask(1) << lane; inst.Result.Kind {
	case isa.Register:
		w.registers[inst.Result.Reg][lane] = value
	case isa.Relative:
		r, err := w.relative(inst.Result.Reg, lane)
		if err != nil {
			return err
		}
		w.registers[r][lane] = value
	case isa.Address:
		w.alu.address[lane] = value
		w.alu.addressed |= own
	case isa.Predicate:
		w.alu.predicate &^= own
		if value != 0 {
			w.alu.predicate |= own
		}
	case isa.ExecMask:
		w.alu.leaving &^= own
		if value == 0 {
			w.alu.leaving |= own
		}
	default:
	}
	return nil
}
