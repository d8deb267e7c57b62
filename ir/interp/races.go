package interp

// Two accesses to a byte race if they come from different work-items, one of them
// writes, and no barrier of a common work-group lies between them. Atomics that
// commute and whose results go unused do not race with each other. Neither do
// stores that leave the byte as it is.

// visit is who accessed a byte, and between which barriers.
type visit struct {
	group   *group
	epoch   int // the last in which it is not known to be over
	item    int // or several
	commute bool
}

const several = -1

type byteOf struct {
	object *object
	offset int
}

type history struct{ read, write visit }

// historySize is about what the history of a byte takes from the host.
const historySize = 128

func (v visit) conflicts(now visit) bool {
	switch {
	case v.group == nil || v.commute && now.commute:
		return false
	case v.group != now.group:
		return true
	}
	return v.epoch >= now.group.epoch && v.item != now.item
}

// then returns the visit that stands for both v and a later one.
func (v visit) then(now visit) visit {
	if v.group != nil && v.group != now.group {
		return v
	}
	if v.group != nil && v.epoch >= now.group.epoch && v.item != now.item {
		now.item, now.epoch = several, max(v.epoch, now.epoch)
	}
	return now
}

// holds reports whether memory already has what a lane is about to store.
func (w *wave) holds(lane int, o *object, at int, v value, slots []slot) bool {
	for i, s := range slots {
		if at+s.offset+(s.width+7)/8 > o.end(lane) || o.load(at+s.offset, s.width).bits != w.at(v[i])[lane].bits {
			return false
		}
	}
	return true
}

// touch records an access. An idle one is a store that changes nothing.
func (w *wave) touch(lane int, o *object, offset int, a *access, idle bool) {
	if o.stride != 0 || o.readOnly {
		return
	}
	now := visit{w.group, w.group.epoch + int(bit(w.signaled)), w.first + lane, a.commutes}
	for at := offset; at < offset+int(a.size) && w.run.undecided == ""; at++ {
		if uint64(len(w.run.races)) > w.run.limits.Memory/historySize {
			w.undecided("the memory limit ends the search for races")
		}
		h := w.run.races[byteOf{o, at}]
		if h.write.conflicts(now) && !idle || a.writes && h.read.conflicts(now) {
			w.undecided("the order of work-items matters for " + o.String())
		}
		if a.writes {
			h.write = h.write.then(now)
		} else {
			h.read = h.read.then(now)
		}
		w.run.races[byteOf{o, at}] = h
	}
}
