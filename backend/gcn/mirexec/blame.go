package mirexec

// This file finds the instruction at which a wrong result starts, given the same code before a pass.
//
// It takes the work-item that wrote the first wrong byte, and records every value that this
// computes in both programs. An instruction is anchored if the earlier program has it too: by its virtual
// register, or else by its text. From the store it goes back along the operands as long as it
// finds an anchored instruction with a value that it never had before.

import (
	"bytes"
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"wavestep/backend/gcn/mirexec/mirtext"
	"wavestep/backend/internal/simulate"
	"wavestep/ir"
	"wavestep/ir/launch"
)

// Culprit is an instruction whose value is wrong, though those that it reads are not known to be.
type Culprit struct {
	Function, Inst string
	WorkItem       launch.Dim3
	// Got is its value, and Want what it had before the pass. Either is empty if there is none.
	Got, Want string
}

// FirstWrong returns where a launch starts to differ from that of an earlier state of the code, or nil if it cannot tell.
// No other launch of either program may run meanwhile.
func (p *Program) FirstWrong(before *Program, l launch.Launch, limits launch.Limits) *Culprit {
	limits.Sanitized = false
	want, err := before.Run(l, limits)
	if err != nil {
		return nil
	}
	got, err := p.Run(l, limits)
	if err != nil {
		return nil
	}
	at, differs := firstDifference(want, got)
	if !differs {
		return nil
	}
	store, stored := p.lastStore(l, limits, at)
	if !stored {
		if store, stored = before.lastStore(l, limits, at); !stored {
			return nil
		}
		store.step = 0
	}
	c := comparison{now: p.follow(l, limits, store.item), was: map[string][]string{}, texts: map[string]bool{}, seen: map[[2]string]bool{}}
	for _, e := range before.follow(l, limits, store.item) {
		c.was[e.anchor()] = append(c.was[e.anchor()], e.value)
		c.texts[e.inst.Text], c.seen[[2]string{e.anchor(), e.value}], c.seen[[2]string{"", e.value}] = true, true, true
	}
	root := slices.IndexFunc(c.now, func(e event) bool { return e.number > store.step })
	if root < 0 {
		root = len(c.now) // what the kernel of a harness stores comes from the last return
	}
	if root--; store.step == 0 {
		root = slices.IndexFunc(c.now, c.isWrong) // nothing is stored any more
	}
	if root < 0 {
		return nil
	}
	return c.describe(c.origin(root), store.item)
}

// byteOf is a byte of a launch's result: in a variable if that is named, or else in a buffer.
type byteOf struct {
	variable       string
	buffer, offset int
}

func firstDifference(a, b *launch.Result) (at byteOf, differs bool) {
	offset := func(a, b []byte) (i int) {
		for i < min(len(a), len(b)) && a[i] == b[i] {
			i++
		}
		return i
	}
	for i := range min(len(a.Buffers), len(b.Buffers)) {
		if !bytes.Equal(a.Buffers[i], b.Buffers[i]) {
			return byteOf{buffer: i, offset: offset(a.Buffers[i], b.Buffers[i])}, true
		}
	}
	for _, name := range slices.Sorted(maps.Keys(b.Variables)) {
		if !bytes.Equal(a.Variables[name], b.Variables[name]) {
			return byteOf{variable: name, offset: offset(a.Variables[name], b.Variables[name])}, true
		}
	}
	return at, false
}

// storeWatch finds the last write to a byte.
type storeWatch struct {
	address func() uint64
	group   launch.Group
	found   bool
	item    launch.Dim3
	step    uint64 // counted from 1
}

func (s *storeWatch) StartGroup(g launch.Group) { s.group = g }
func (s *storeWatch) Barrier()                  {}

func (s *storeWatch) Access(a *launch.Access) {
	for lane := range simulate.Lanes(a.Lanes) {
		if a.Kind != launch.Load && a.Space == ir.GlobalSpace && s.address()-a.Addresses[lane] < a.Size {
			s.found, s.item, s.step = true, s.group.GlobalID(a.FirstItem+lane), a.Step+1
		}
	}
}

func (p *Program) lastStore(l launch.Launch, limits launch.Limits, at byteOf) (store *storeWatch, found bool) {
	r, store := &run{Program: p}, &storeWatch{}
	store.address = func() uint64 {
		if at.variable != "" {
			return p.symbols[at.variable].address + uint64(at.offset)
		}
		if len(r.waves) == 0 || r.waves[0].Wave == nil {
			return 0 // none of the machine IR has run yet
		}
		return r.waves[0].Dispatch().Pointers[at.buffer] + uint64(at.offset)
	}
	r.stored = func(w *wave, lane int, address uint64, size int) {
		if item, ok := w.WorkItem(lane); ok && store.address()-address < uint64(size) {
			store.found, store.item, store.step = true, item, w.Steps()
		}
	}
	_, err := r.launch(l, limits, store)
	return store, store.found && err == nil
}

// event is an instruction as one work-item executed it.
type event struct {
	*step
	number uint64 // of the launch's steps, from 1
	value  string
	// inputs has the indexes of the events that wrote its operands.
	inputs []int
}

// anchor is what the instruction is known by in another state of the code.
func (e event) anchor() string {
	if defs := e.inst.Defs; len(defs) > 0 && defs[0].Kind == mirtext.Virtual {
		return e.function.Name + " %" + defs[0].Name + "." + defs[0].Sub
	}
	return e.function.Name + " " + e.inst.Text
}

// maxEvents bounds the record of one work-item.
const maxEvents = 1 << 20

// dwordID tells the registers of a wave apart. The depth is that of a virtual one's frame.
type dwordID struct {
	bank         bank
	depth, index int
}

// follow records what one work-item does.
func (p *Program) follow(l launch.Launch, limits launch.Limits, item launch.Dim3) (events []event) {
	writers := map[dwordID]int{}
	r := &run{Program: p}
	r.after = func(w *wave, s *step) {
		lane := w.laneOf(item)
		if !s.completes || lane < 0 || len(events) == maxEvents {
			return
		}
		reads, writes := s.function.registersOf(s.inst)
		if w.exec()>>lane&1 == 0 && !isPhi(s.inst) && slices.ContainsFunc(writes, func(p place) bool { return p.bank == vectorBank }) {
			return
		}
		e := event{step: s, number: w.Steps()}
		for _, p := range reads {
			w.eachID(p, func(id dwordID) {
				if writer, ok := writers[id]; ok {
					e.inputs = append(e.inputs, writer)
				}
			})
		}
		slices.Sort(e.inputs)
		if e.inputs = slices.Compact(e.inputs); isPhi(s.inst) {
			e.inputs = e.inputs[max(len(e.inputs)-1, 0):]
		}
		for _, p := range writes {
			w.eachID(p, func(id dwordID) { writers[id] = len(events) })
		}
		if len(writes) > 0 {
			e.value = w.spell(writes[0], lane)
		}
		events = append(events, e)
	}
	if _, err := r.launch(l, limits, nil); err != nil {
		return nil
	}
	return events
}

// laneOf returns the lane that holds a work-item, or -1.
func (w *wave) laneOf(item launch.Dim3) int {
	for lane := range launch.MaxWaveSize {
		if id, ok := w.WorkItem(lane); ok && id == item {
			return lane
		}
	}
	return -1
}

// registersOf returns the registers that an instruction reads and writes, but for EXEC and results that nothing uses.
func (f *function) registersOf(in *mirtext.Inst) (reads, writes []place) {
	for i, o := range slices.Concat(in.Defs, in.Uses, in.Implicit) {
		var p place
		if r := f.registers[o.Name]; o.Kind == mirtext.Virtual && r.place != nil {
			p = *r.place
		} else if o.Kind == mirtext.Physical && !strings.HasPrefix(o.Name, "exec") && placeholders[o.Name] == 0 {
			p, _ = f.lookupPhysical(o.Name)
		}
		isImplicit := i >= len(in.Defs)+len(in.Uses)
		switch {
		case p.bank == constant, o.Dead, o.Sub != "" && isImplicit:
			continue
		case o.Sub != "":
			p = p.part(subRegister(o.Sub))
		}
		if i >= len(in.Defs) && !o.Def {
			reads = append(reads, p)
		} else if !isImplicit || p.bank != vectorBank { // an implicit tuple only says what is live
			writes = append(writes, p)
		}
	}
	return reads, writes
}

func (w *wave) eachID(p place, visit func(dwordID)) {
	for i := range p.dwords() {
		visit(dwordID{p.bank, w.depth * int(flag(p.virtual)), p.first/32 + i})
	}
}

// spell returns a lane's value of a place, in hexadecimal.
func (w *wave) spell(p place, lane int) string {
	if p.bits <= 64 {
		return fmt.Sprintf("%#x", w.get(&p, lane))
	}
	var dwords []string
	for i := range p.dwords() {
		dword := (&binding{place: &p}).dword(i)
		dwords = append(dwords, fmt.Sprintf("%#x", w.get(&dword, lane)))
	}
	return "<" + strings.Join(dwords, ", ") + ">"
}

// comparison is a work-item's events, with what the earlier program did.
type comparison struct {
	now []event
	// was has the values of each anchor, in order. seen has them as a set, and again under the empty anchor.
	was   map[string][]string
	seen  map[[2]string]bool
	texts map[string]bool
}

func (c *comparison) isAnchored(e event) bool { return c.was[e.anchor()] != nil }

func (c *comparison) isWrong(e event) bool {
	return c.isAnchored(e) && !c.seen[[2]string{e.anchor(), e.value}]
}

var moves = []string{"COPY", "REG_SEQUENCE", "G_MERGE_VALUES", "G_UNMERGE_VALUES", "G_BUILD_VECTOR", "G_BITCAST"}

// origin goes back from a wrong event to the first.
func (c *comparison) origin(wrong int) int {
	visited := map[int]bool{}
	for todo := slices.Clone(c.now[wrong].inputs); len(todo) > 0; {
		i := todo[len(todo)-1]
		todo = todo[:len(todo)-1]
		switch e := c.now[i]; {
		case c.isWrong(e):
			wrong, todo = i, slices.Clone(e.inputs)
		case !c.isAnchored(e) && !visited[i]:
			todo = append(todo, e.inputs...)
		}
		visited[i] = true
	}
	// A move, or an instruction that is as it was, only passes on what a new one has made. Of those, the last with a new value is the likeliest.
	for c.texts[c.now[wrong].inst.Text] || c.now[wrong].value == "" || slices.Contains(moves, c.now[wrong].inst.Opcode) {
		changed := slices.DeleteFunc(slices.Clone(c.now[wrong].inputs), func(i int) bool { return c.isAnchored(c.now[i]) })
		if len(changed) == 0 {
			break
		}
		slices.Reverse(changed)
		isOld := func(i int) uint64 { return flag(c.seen[[2]string{"", c.now[i].value}]) }
		wrong = slices.MinFunc(changed, func(a, b int) int { return cmp.Compare(isOld(a), isOld(b)) })
	}
	return wrong
}

func (c *comparison) describe(index int, item launch.Dim3) *Culprit {
	e, earlier := c.now[index], 0
	for _, other := range c.now[:index] {
		earlier += int(flag(other.anchor() == e.anchor()))
	}
	culprit := &Culprit{Function: e.function.Name, Inst: e.inst.Text, WorkItem: item, Got: e.value}
	if was := c.was[e.anchor()]; earlier < len(was) {
		culprit.Want = was[earlier]
	}
	return culprit
}
