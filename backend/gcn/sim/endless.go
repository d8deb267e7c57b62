package sim

import "wavestep/ir/launch"

// repeats reports whether the machine, between two turns, is known to have been in this state before.
// Waits and hazards are left out: they may end a launch in a fault, but change no value.
func (m *Machine) repeats() bool {
	return m.watch.Due(m.steps) && m.watch.Repeats(m.steps, m.digestWaves, m.digestMemory)
}

func (m *Machine) digestWaves(d *launch.Digest) {
	d.Add(uint64(m.current), m.clockReadings)
	for _, w := range m.Waves() {
		d.Add(uint64(w.state), uint64(w.pc), flag(w.scc), uint64(w.mode), w.missed, flag(w.signalled))
		d.AddDwords(w.sgprs[:])
		for r := range w.vgprs {
			d.AddDwords(w.vgprs[r][:m.waveSize])
		}
	}
	if m.guest != nil {
		m.guest.Digest(d)
	}
}

func (m *Machine) digestMemory(d *launch.Digest) {
	d.AddBytes(m.local)
	m.memory.Digest(d)
	for i, sec := range m.program.Data {
		if sec.Writable {
			d.AddBytes(m.sections[i])
		}
	}
	for _, w := range m.Waves() {
		for _, data := range &w.private {
			d.AddBytes(data)
		}
	}
}

// clock counts executed instructions, so that runs are repeatable.
func (m *Machine) clock() uint64 {
	m.clockReadings++
	return m.steps
}
