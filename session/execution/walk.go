package execution

import (
	"context"

	"wavestep/backend"
	"wavestep/backend/gcn/isa"
	"wavestep/session/debugger"
)

// moment is an instruction that a wave is about to execute.
type moment struct {
	seq, pc int
	wave    WaveID
}

// walk takes strides along the instructions of one wave.
type walk struct {
	code      *code
	stride    debugger.Stride
	direction debugger.Direction
	left      int // strides

	// at is where the last stride ended, and latest the last instruction passed.
	at, latest moment
	// depth counts the calls entered since at.
	depth int
	// lineStart is the earliest instruction so far of the line that a walk backwards has come to.
	lineStart *moment
}

// Walk follows the wave shown. Beyond either of its ends, it goes on with the wave that runs there.
func (t *Timeline) Walk(ctx context.Context, stride debugger.Stride, direction debugger.Direction, count int) (bool, error) {
	at := moment{t.cursor, t.PC(), t.Wave()}
	for count > 0 {
		w := &walk{code: t.code, stride: stride, direction: direction, left: count, at: at, latest: at}
		if err := t.follow(ctx, w); err != nil {
			return false, err
		}
		at, count = w.at, w.left
		if count == 0 || at.seq == direction.LastOf(t) {
			break
		}
		t.tape.seek(at.seq + int(direction))
		at, count = moment{t.tape.seq(), t.pcOf(t.tape.machine.Current()), t.tape.running()}, count-1
	}
	t.Goto(at.seq)
	t.attend(at.wave)
	return count == 0, nil
}

// follow goes on until the walk has taken its strides, or its wave has no more instructions.
func (t *Timeline) follow(ctx context.Context, w *walk) error {
	t.tape.seek(w.at.seq)
	own, from := w.at.wave, w.at.seq+int(w.direction)
	// A wave that waits has yet to come to the instruction that it is at.
	waits := w.direction == debugger.Forward && own != t.tape.running()
	switch wave := t.tape.machine.Waves()[own.Index]; {
	case w.direction == debugger.Backward:
		from = int(wave.Until()) - 1 // which skips the turns of the others
	case wave.State() == backend.Ended:
		return nil
	}
	_, _, err := debugger.Quest[moment]{
		Look: func(_ debugger.Timeline, seq int) (moment, bool, error) {
			m := t.tape.machine
			now := moment{seq, t.pcOf(m.Current()), t.tape.running()}
			if w.direction == debugger.Forward && now.wave.Group == own.Group && m.Waves()[own.Index].State() == backend.Ended || m.Done() {
				now.wave.Group = -1
			}
			return now, now.wave == own || now.wave.Group != own.Group, nil
		},
		Stop: func(_ int, now moment) bool {
			switch {
			case now.wave != own:
				return true
			case waits:
				w.at, w.latest, waits = now, now, false
			default:
				w.pass(now)
			}
			return w.left == 0
		},
	}.Search(ctx, t, from, w.direction)
	if w.left > 0 && w.latest != w.at {
		w.land(w.latest)
	}
	return err
}

func (w *walk) land(at moment) { w.at, w.left, w.depth, w.lineStart = at, w.left-1, 0, nil }

// pass takes in the wave's next instruction in the direction of the walk.
func (w *walk) pass(now moment) {
	if w.direction == debugger.Forward {
		w.depth += w.code.depthChange(w.latest.pc, now.pc)
	} else {
		w.depth -= w.code.depthChange(now.pc, w.latest.pc)
	}
	w.latest = now
	switch {
	case w.stride == debugger.ToEvent, w.stride == debugger.ToPassEdge && w.depth < 0:
		w.land(now)
	case w.stride == debugger.ToPassEdge || w.depth > 0:
	case w.direction == debugger.Backward:
		w.passBackwards(now)
	case w.depth < 0 || w.code.hasLine(now.pc) && !w.code.sameLine(now.pc, w.at.pc):
		w.land(now)
	}
}

// passBackwards looks for the start of a line, which shows only at the instruction before it.
func (w *walk) passBackwards(now moment) {
	if w.lineStart != nil && (w.depth < 0 || w.code.hasLine(now.pc) && !w.code.sameLine(now.pc, w.lineStart.pc)) {
		w.land(*w.lineStart)
	}
	w.depth = 0
	if w.code.hasLine(now.pc) {
		w.lineStart = &now
	}
}

// depthChange returns 1 if a wave goes from one instruction to the next by a call, and -1 if by a return.
func (c *code) depthChange(from, to int) int {
	switch in := &c.Code[from]; {
	case in.Info().Is(isa.Call):
		return 1
	case in.Op == isa.SSetpcB64 && to > 0 && c.Code[to-1].Info().Is(isa.Call):
		return -1
	}
	return 0
}
