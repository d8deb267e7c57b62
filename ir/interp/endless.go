package interp

import "wavestep/ir/launch"

// repeats reports whether a group, whose waves have each had a turn, is known to have been in this state before.
func (r *run) repeats(g *group, waves []*wave) bool {
	registers := func(d *launch.Digest) {
		d.Add(uint64(g.signals), uint64(len(r.effects)), uint64(len(r.host.output)))
		for _, w := range waves {
			w.digest(d)
		}
	}
	memory := func(d *launch.Digest) {
		r.global.digest(d)
		g.local.digest(d)
		for _, w := range waves {
			w.stack.digest(d)
		}
	}
	return g.watch.Due(r.steps) && g.watch.Repeats(r.steps, registers, memory)
}

func (w *wave) digest(d *launch.Digest) {
	d.Add(w.exec, bit(w.barrier), bit(w.signaled), w.missed, uint64(w.overflow), w.clock)
	for f := w.frame; f != nil; f = f.caller {
		d.AddBytes([]byte(f.fn.global.Name.Text))
		d.Add(uint64(f.fn.global.Name.Number), uint64(f.at), uint64(f.next), f.lanes, uint64(f.objects), f.pending, f.together, uint64(len(f.waiting)))
		for _, a := range f.waiting {
			d.Add(uint64(a.block), a.lanes)
		}
		for _, c := range f.cells {
			d.Add(c.bits, c.aux, uint64(c.kind))
		}
	}
}

func (a *arena) digest(d *launch.Digest) {
	for _, o := range a.objects {
		d.Add(o.base, o.owners)
		d.AddBytes(o.Data)
		for _, m := range o.marks {
			d.Add(uint64(m.aux) | uint64(m.kind)<<8 | uint64(m.index)<<16 | uint64(m.size)<<24)
		}
	}
}
