package schedule

import "slices"

// gauge follows the pressure while tasks are taken out of an order. What is left keeps
// that order, so the pressure is known for the whole rest of the block.
type gauge struct {
	*block
	order []*task
	// front is the place of the first task that is not done.
	front int
	live  registers
	taken []*task
}

// begin starts a pass over an order. changes has what each task that is left adds to the pressure.
func (b *block) begin(order []*task) *gauge {
	for place, t := range order {
		t.place, t.waiting, t.done, t.arrives = place, len(t.Preds), false, 0
		for _, v := range t.uses {
			v.users, v.pending = v.users[:0], 0
		}
	}
	for _, t := range order {
		for _, v := range t.uses {
			v.users = append(v.users, t)
			v.pending++
		}
	}
	for place, t := range order {
		b.changes[place] = t.made
		for _, v := range t.uses {
			if !v.livesOn && v.users[len(v.users)-1] == t {
				b.changes[place] = b.changes[place].minus(v.size)
			}
		}
	}
	return &gauge{block: b, order: order, live: b.entry}
}

// peak returns the most registers that the rest of the order takes.
func (g *gauge) peak() registers {
	live, peak := g.live, g.live
	for _, change := range g.changes[g.front:] {
		live = live.plus(change)
		peak = peak.max(live)
	}
	return peak
}

// count makes a task the next, as far as pressure goes. uncount takes back the latest count.
func (g *gauge) count(t *task) {
	t.done = true
	for _, v := range t.uses {
		v.pending--
	}
	g.shift(t, registers.plus, registers.minus)
}

func (g *gauge) uncount(t *task) {
	g.shift(t, registers.minus, registers.plus)
	for _, v := range t.uses {
		v.pending++
	}
	t.done = false
}

// shift starts the lives of a task's results now, and ends those that ended with it at the last user that is left.
func (g *gauge) shift(t *task, add, remove func(a, b registers) registers) {
	own := &g.changes[t.place]
	g.live, *own = add(g.live, t.made), remove(*own, t.made)
	for _, v := range t.uses {
		if v.livesOn {
			continue
		}
		end := &g.live
		if v.pending > 0 {
			last := v.lastPending()
			if last.place > t.place {
				continue
			}
			end = &g.changes[last.place]
		}
		*end, *own = remove(*end, v.size), add(*own, v.size)
	}
}

func (v *value) lastPending() *task {
	for _, user := range slices.Backward(v.users) {
		if !user.done {
			return user
		}
	}
	return nil
}

// take appends a task to the new order.
func (g *gauge) take(t *task) {
	if g.taken == nil {
		g.taken = make([]*task, 0, len(g.order))
	}
	g.count(t)
	g.taken = append(g.taken, t)
	for _, v := range t.uses { // so that no search for the last passes it again
		for len(v.users) > 0 && v.users[len(v.users)-1].done {
			v.users = v.users[:len(v.users)-1]
		}
	}
	for _, succ := range t.Succs {
		g.task(succ).waiting--
	}
	for g.front < len(g.order) && g.order[g.front].done {
		g.front++
	}
}

// growth returns what a task would add to the pressure if it came next.
func (t *task) growth() registers {
	growth := t.made
	for _, v := range t.uses {
		if v.pending == 1 && !v.livesOn {
			growth = growth.minus(v.size)
		}
	}
	return growth
}
