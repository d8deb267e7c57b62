package view

// A few answers need a look at the whole function. On a long timeline a screen shows the rest first.

// longTimeline is the number of events from which such a look takes milliseconds.
const longTimeline = 20_000

type haste struct{ hurried, leftOut bool }

// InHaste runs draw with those answers left out unless they are at hand, and reports whether any was.
func (v *Viewer) InHaste(draw func()) (leftOut bool) {
	v.haste = haste{hurried: v.Len() > longTimeline}
	defer func() { v.haste = haste{} }()
	draw()
	return v.leftOut
}

// putOff reports whether an answer that is not at hand must be left out.
func (h *haste) putOff() bool {
	h.leftOut = h.hurried
	return h.hurried
}
