package sanitize

// Path is a way to memory. On each, the accesses of a wave complete in the order of their issue.
type Path uint8

// The paths. An executor that completes each access at once needs only the first.
const (
	LocalPath Path = iota
	LoadPath
	StorePath
	ScalarPath
	FillPath // from global memory into LDS
	NumPaths
)

// Horizon divides the accesses of a wave: on each path, those before a step are complete.
type Horizon [NumPaths]uint64

// Before returns the horizon with one step on all paths.
func Before(step uint64) Horizon { return Horizon{step, step, step, step, step} }

// clock is a set of accesses: a horizon for each wave of each work-group. It never changes, and nil is empty.
//
// A launch may have a million groups, each of which learns of all before it through a counter. So a
// clock is a tree that shares what it can with those that it was joined from. The root stands for
// group 0, and the digits of a later group's number, from the lowest, lead to its node.
type clock struct {
	waves    []Horizon
	children [fanOut]*clock
}

const fanOut = 4

// clockOf returns the clock that knows only of one group.
func clockOf(group uint64, waves []Horizon) *clock {
	if group == 0 {
		return &clock{waves: waves}
	}
	c := new(clock)
	c.children[(group-1)%fanOut] = clockOf((group-1)/fanOut, waves)
	return c
}

func (c *clock) has(e *event) bool {
	for group := e.group.number; c != nil && group != 0; group = (group - 1) / fanOut {
		c = c.children[(group-1)%fanOut]
	}
	return c != nil && e.wave < len(c.waves) && e.step < c.waves[e.wave][e.Path]
}

// join returns the union, which is a or b itself if that holds the other.
func join(a, b *clock) *clock {
	switch {
	case a == b || a == nil:
		return b
	case b == nil:
		return a
	}
	isA, isB := covers(a.waves, b.waves), covers(b.waves, a.waves)
	waves := a.waves
	if isB {
		waves = b.waves
	} else if !isA {
		waves = latest(a.waves, b.waves)
	}
	var children [fanOut]*clock
	for i := range children {
		children[i] = join(a.children[i], b.children[i])
	}
	switch {
	case isB && children == b.children:
		return b
	case isA && children == a.children:
		return a
	}
	return &clock{waves, children}
}

// covers and latest take lists of one length, or empty ones.
func covers(a, b []Horizon) bool {
	if len(a) == 0 {
		return len(b) == 0
	}
	for wave := range b {
		for path, step := range &b[wave] {
			if step > a[wave][path] {
				return false
			}
		}
	}
	return true
}

func latest(a, b []Horizon) []Horizon {
	both := make([]Horizon, len(a))
	for wave := range both {
		for path := range NumPaths {
			both[wave][path] = max(a[wave][path], b[wave][path])
		}
	}
	return both
}
