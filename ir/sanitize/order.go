package sanitize

// Scope is a set of waves that share a view of memory.
type Scope uint8

// The scopes.
const (
	WaveScope Scope = iota
	GroupScope
	DeviceScope
)

// wave is what one of the running group knows and has made known.
type wave struct {
	// acquired has the accesses of others that lie behind all of its own. heard adds what
	// barriers and flags of its group have told it since, and afar what flags of other groups have.
	acquired, heard, afar *clock
	// released is what its next write to a flag tells the group and the device.
	released [DeviceScope + 1]release
	// arrived is what it tells the next barrier.
	arrived release
}

// release is some accesses of a wave, with those that it had heard of.
type release struct {
	own   Horizon
	heard *clock
}

// Release says that a wave's accesses up to a horizon, and those that it has heard of, are visible to a scope.
func (s *Sanitizer) Release(wave int, scope Scope, complete Horizon) {
	w := &s.waves[wave]
	w.released[scope] = release{complete, w.heard}
}

// Acquire says that a wave's later accesses see what it has heard of from a scope.
func (s *Sanitizer) Acquire(wave int, scope Scope) {
	w := &s.waves[wave]
	if scope == DeviceScope {
		w.heard = join(w.heard, w.afar)
	}
	if scope >= GroupScope {
		w.acquired = w.heard
	}
}

// Arrive says that a wave has come to a barrier, or has ended, with its accesses complete up to a horizon.
func (s *Sanitizer) Arrive(wave int, complete Horizon) {
	w := &s.waves[wave]
	w.arrived = release{complete, w.heard}
}

// Barrier says that the waves of the group have met. Each hears of what all had completed when they arrived.
func (s *Sanitizer) Barrier() {
	horizons := make([]Horizon, len(s.waves))
	var heard, afar *clock
	for i := range s.waves {
		w := &s.waves[i]
		horizons[i], heard, afar = w.arrived.own, join(heard, w.arrived.heard), join(afar, w.afar)
	}
	all := join(heard, clockOf(s.group.number, horizons))
	for i := range s.waves {
		w := &s.waves[i]
		if w.heard == heard {
			w.heard = all
		} else {
			w.heard = join(w.heard, all)
		}
		w.afar = afar
	}
	s.barriers++
}

// flag is what the writes to a word tell an atomic read of it.
type flag struct {
	group *group
	// told is by the scope that reader and writer share.
	told [DeviceScope + 1]*clock
	// writer stands in for told until that is needed. In machine code nearly every store may set a flag, and few do.
	writer *writer
}

type writer struct {
	wave, waves int
	released    [DeviceScope + 1]release
}

// flagOf returns what a write by a wave tells, or nil if it has released nothing.
func (s *Sanitizer) flagOf(wave int) *flag {
	released := &s.waves[wave].released
	if *released == [len(released)]release{} {
		return nil
	}
	return &flag{group: s.group, writer: &writer{wave, len(s.waves), *released}}
}

func (f *flag) tells(scope Scope) *clock {
	if w := f.writer; w != nil {
		for scope := GroupScope; scope <= DeviceScope; scope++ {
			horizons := make([]Horizon, w.waves)
			horizons[w.wave] = w.released[scope].own
			f.told[scope] = join(w.released[scope].heard, clockOf(f.group.number, horizons))
		}
		f.writer = nil
	}
	return f.told[scope]
}

// then returns the flag after an atomic update, which passes on what earlier writes told. Either may be nil.
func (f *flag) then(update *flag) *flag {
	switch {
	case f == nil:
		return update
	case update == nil:
		return f
	}
	both := &flag{group: update.group}
	both.told[DeviceScope], both.told[GroupScope] = join(f.tells(DeviceScope), update.tells(DeviceScope)), update.tells(GroupScope)
	if f.group == update.group {
		both.told[GroupScope] = join(f.tells(GroupScope), both.told[GroupScope])
	}
	return both
}

func (s *Sanitizer) hear(wave int, f *flag) {
	w := &s.waves[wave]
	w.afar = join(w.afar, f.tells(DeviceScope))
	if f.group == s.group {
		w.heard = join(w.heard, f.tells(GroupScope))
	}
}

// follows reports whether an earlier access, which may be nil, lies behind one that a wave makes now.
// The scope is that within which the later one sees memory without an acquire.
func (s *Sanitizer) follows(wave int, coherent Scope, earlier *event) bool {
	if earlier == nil || earlier.wave == wave && earlier.group == s.group {
		return true
	}
	w := &s.waves[wave]
	if coherent == WaveScope {
		return w.acquired.has(earlier)
	}
	return w.heard.has(earlier) || coherent == DeviceScope && w.afar.has(earlier)
}
