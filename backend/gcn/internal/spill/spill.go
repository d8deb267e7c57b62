// Package spill lowers register pressure to the function's budget: SGPRs go to
// lanes of VGPRs, and then VGPRs and AGPRs to scratch memory.
//
// It follows Braun and Hack, "Register Spilling and Live-Range Splitting for
// SSA-Form Programs" (2009). A walk over the blocks keeps the set of temps that are
// in registers, and when they do not fit, drops the one whose next use is furthest
// away; leaving a loop counts as very far. Edges are then made to agree.
//
// A temp is stored once, just after its definition, and a constant not at all. A
// reload defines the same temp again. All the definitions of a temp thus give the
// same value, and no phi has to be added.
package spill

import (
	"fmt"
	"slices"

	"wavestep/backend/gcn/internal/machine"
	"wavestep/backend/gcn/internal/regfile"
	"wavestep/backend/internal/code"
	"wavestep/backend/mir"
	"wavestep/ir/trace"
)

// Run decides which registers the function may use, and spills until everything
// fits them. It returns the pressure that remains.
func Run(f *machine.Function) (*mir.Pressure, error) {
	prepare(f)
	pressure := regfile.Pressure(f)
	pressure.Report()
	budget := regfile.NewBudget(f, f.Calls(), pressure.Peak())
	lanes := 0
	for _, bank := range machine.Banks {
		f.Resources.Usable[bank] = budget.Usable(bank, lanes)
		if fits(f, bank, pressure) {
			continue
		}
		s := newSpiller(f, bank, pressure)
		if err := s.run(); err != nil {
			return nil, err
		}
		if bank == mir.Scalar {
			lanes = s.slots.dwords
		}
		pressure = regfile.Pressure(f)
	}
	return pressure, nil
}

// fits reports whether a bank can be allocated without spilling.
func fits(f *machine.Function, bank mir.Bank, pressure *mir.Pressure) bool {
	if pressure.Peak().Of(bank) == 0 {
		return true
	}
	usable := f.Resources.Usable[bank]
	capacity := regfile.Capacity(f.Set, bank, usable)
	if pressure.Peak().Of(bank) > capacity {
		return false
	}
	var live mir.TempSet
	for _, b := range f.Blocks() {
		live.Clear()
		for t := range pressure.Liveness().Out(b).All() {
			if f.Operand(t).Class.Bank == bank {
				live.Add(t)
			}
		}
		for inst := b.Last(); inst != nil && inst.Op != mir.Phi; inst = inst.Prev() {
			for _, def := range inst.Defs() {
				live.Remove(def.Temp())
			}
			survivors := len(live.Members())
			for _, arg := range inst.Args() {
				if arg.IsTemp() && arg.Class.Bank == bank {
					live.Add(arg.Temp())
				}
			}
			crowded := 2*pressure.At(inst).Of(bank) > capacity
			if !regfile.Constrains(inst, bank) && (!crowded || !meetsFragmenting(f, inst, bank, live.Members())) {
				continue
			}
			survives := func(t mir.Temp) bool { return !slices.Contains(live.Members()[survivors:], t) }
			if !regfile.NewPacking(f, inst, bank, live.Members(), survives).Pack(usable) {
				return false
			}
		}
	}
	return true
}

// meetsFragmenting reports whether a result of an instruction, or a temp that is live before it, is hard to place.
func meetsFragmenting(f *machine.Function, inst *mir.Inst, bank mir.Bank, live []mir.Temp) bool {
	return bank == mir.Scalar && (slices.ContainsFunc(inst.Defs(), func(def mir.Operand) bool { return regfile.Fragments(def.Class) }) ||
		anyFragments(f, live))
}

func anyFragments(f *machine.Function, temps []mir.Temp) bool {
	return slices.ContainsFunc(temps, func(t mir.Temp) bool { return regfile.Fragments(f.Operand(t).Class) })
}

// spiller is the state of the walk over one bank.
type spiller struct {
	f        *machine.Function
	rec      *trace.Recorder
	bank     mir.Bank
	usable   mir.RegSet
	capacity int
	pressure *mir.Pressure
	live     *mir.Liveness
	uses     *nextUses
	slots    *slots

	held     mir.TempSet // the temps in registers
	heldSize int
	step     int32        // of the current block
	entry    [][]mir.Temp // by block ID: what is held on entry, with the results of phis
	exit     [][]mir.Temp
}

func newSpiller(f *machine.Function, bank mir.Bank, pressure *mir.Pressure) *spiller {
	// An edge may overwrite the slot of a phi, so no other phi may still have to read it.
	var results mir.TempSet
	temps := f.NumTemps()
	for _, b := range f.Blocks() {
		phis := b.Phis(bank)
		results.Clear()
		for _, phi := range phis {
			results.Add(phi.Defs()[0].Temp())
		}
		for _, phi := range phis {
			copyOnEdges(f, phi, func(arg mir.Operand) bool { return results.Has(arg.Temp()) && arg.Temp() != phi.Defs()[0].Temp() })
		}
	}
	if f.NumTemps() > temps {
		pressure = regfile.Pressure(f)
	}
	s := &spiller{f: f, rec: f.Recorder(), bank: bank, usable: f.Resources.Usable[bank], pressure: pressure,
		entry: make([][]mir.Temp, f.NumBlocks()), exit: make([][]mir.Temp, f.NumBlocks())}
	s.capacity, s.live = regfile.Capacity(f.Set, bank, s.usable), s.pressure.Liveness()
	s.uses, s.slots = newNextUses(f, bank, s.live), newSlots(f, bank, s.live)
	return s
}

func (s *spiller) run() error {
	peaks := s.loopPeaks()
	for _, b := range s.f.Blocks() {
		s.enter(b, peaks)
		if err := s.walk(b); err != nil {
			return err
		}
	}
	for _, b := range s.f.Blocks() {
		for k, pred := range b.Edges(mir.GraphOf(s.bank)).Preds {
			s.joinEdge(pred, b, k)
		}
	}
	for _, b := range s.f.Blocks() {
		s.eraseStoredPhis(b)
	}
	return nil
}

func (s *spiller) isOurs(o mir.Operand) bool { return o.IsTemp() && o.Class.Bank == s.bank }

// size returns how many registers a temp counts as.
func (s *spiller) size(t mir.Temp) int {
	return int(regfile.Padded(s.f.Set, s.f.Operand(t).Class).Size)
}

func (s *spiller) hold(t mir.Temp) {
	if s.held.Add(t) {
		s.heldSize += s.size(t)
	}
}

func (s *spiller) drop(t mir.Temp) {
	if s.held.Remove(t) {
		s.heldSize -= s.size(t)
	}
}

func (s *spiller) holdOnly(temps []mir.Temp) {
	s.held.Clear()
	s.heldSize = 0
	for _, t := range temps {
		s.hold(t)
	}
}

// walk makes each instruction of a block fit.
func (s *spiller) walk(b *mir.Block) error {
	insts, later := s.uses.measure(b)
	s.holdOnly(s.entry[b.ID()])
	for step, inst := range insts {
		s.step = int32(step)
		operands := len(inst.Args()) + len(inst.Defs())
		if err := s.fit(inst, later[:operands], insts[step+1:]); err != nil {
			return err
		}
		later = later[operands:]
	}
	s.exit[b.ID()] = append([]mir.Temp{}, s.held.Members()...)
	return nil
}

// fit brings an instruction's arguments into registers and makes room for its
// results. later gives the next use after it of each argument, and then of each result.
func (s *spiller) fit(inst *mir.Inst, later []int32, following []*mir.Inst) error {
	var missing []mir.Temp
	for _, arg := range inst.Args() {
		if s.isOurs(arg) && !s.held.Has(arg.Temp()) {
			missing = append(missing, arg.Temp())
			s.hold(arg.Temp())
		}
	}
	for s.heldSize > s.capacity {
		if !s.evict(inst, s.step) {
			return s.tooWide(inst)
		}
	}
	for _, t := range missing {
		s.reload(t, inst, trace.Say("%s reads it", inst.OpName()))
	}
	if s.bank != mir.Scalar && slices.ContainsFunc(missing, func(t mir.Temp) bool { return !s.slots.isConstant(t) }) {
		s.reloadAhead(inst, following)
	}
	var before []mir.Temp
	constrained := regfile.Constrains(inst, s.bank) || meetsFragmenting(s.f, inst, s.bank, s.held.Members())
	if constrained {
		before = append(before, s.held.Members()...)
	}
	for k, arg := range inst.Args() {
		if s.isOurs(arg) {
			s.uses.next[arg.Temp()] = later[k]
			if later[k] == never {
				s.drop(arg.Temp())
			}
		}
	}
	results := 0
	for _, def := range inst.Defs() {
		if s.isOurs(def) {
			results += s.size(def.Temp())
		}
	}
	clobbers := s.f.Clobbers(inst)
	room := min(s.capacity-results, s.usable.Minus(clobbers).Len())
	for s.heldSize > max(room, 0) || constrained && !regfile.NewPacking(s.f, inst, s.bank, before, s.held.Has).Pack(s.usable) {
		if !s.evict(inst, -1) {
			return s.tooWide(inst)
		}
	}
	for k, def := range inst.Defs() {
		if next := later[len(inst.Args())+k]; s.isOurs(def) && next != never {
			s.uses.next[def.Temp()] = next
			s.hold(def.Temp())
		}
	}
	return nil
}

const (
	// reloadReach is how many instructions ahead a batch of reloads looks, and reloadShare which part of the registers it may take.
	reloadReach, reloadShare = 32, 8
)

// reloadAhead joins to the reloads before an instruction those that the next ones need, so that the wave waits once for all.
func (s *spiller) reloadAhead(at *mir.Inst, following []*mir.Inst) {
	room := s.capacity / reloadShare
	for k, inst := range following[:min(len(following), reloadReach)] {
		if inst.Op == machine.Call || inst.Op == machine.InlineAsm || at.Op == machine.Call || at.Op == machine.InlineAsm {
			return
		}
		for _, arg := range inst.Args() {
			t := arg.Temp()
			if !s.isOurs(arg) || s.held.Has(t) || s.slots.temps[t].slot == nil || s.uses.next[t] != s.step+1+int32(k) {
				continue
			}
			room -= s.size(t)
			for room >= 0 && s.heldSize+s.size(t) > s.capacity {
				if !s.evict(at, s.step+2*reloadReach) {
					return
				}
			}
			if room < 0 {
				return
			}
			s.reload(t, at, trace.Say("%s reads it soon, and one wait serves both", inst.OpName()))
		}
	}
}

func (s *spiller) tooWide(inst *mir.Inst) error {
	return code.Refuse(inst.Source(), "an instruction whose operands alone take more than the budget of %d %ss", s.capacity, s.bank.Noun())
}

// constantBias is how many times further the next use of a constant seems, since it needs no store.
const constantBias = 4

// evict drops the temp whose next use is furthest, if that is beyond a step.
func (s *spiller) evict(at *mir.Inst, beyond int32) bool {
	victim, furthest := mir.Temp(0), int64(-1)
	for _, t := range s.held.Members() {
		distance := int64(s.uses.next[t] - s.step)
		if s.slots.isConstant(t) {
			distance *= constantBias
		}
		if s.uses.next[t] > beyond && distance > furthest {
			victim, furthest = t, distance
		}
	}
	if victim == 0 {
		return false
	}
	var reason fmt.Stringer
	if s.rec != nil {
		reason = eviction{s.uses.next[victim] - s.step, s.pressure.At(at).Of(s.bank), s.capacity, at, s.usable.Minus(s.f.Clobbers(at)).Len()}
	}
	s.slots.store(victim, at, reason)
	s.drop(victim)
	return true
}

func (s *spiller) reload(t mir.Temp, before *mir.Inst, reason fmt.Stringer) {
	s.slots.load(t, before, reason)
	s.hold(t)
}

// eviction is why a temp leaves its register at an instruction.
type eviction struct {
	distance     int32
	live, budget int
	at           *mir.Inst
	preserved    int
}

func (e eviction) String() string {
	if e.preserved < e.budget {
		return fmt.Sprintf("%s, and only %d registers survive the %s", describeDistance(e.distance), e.preserved, e.at.OpName())
	}
	return fmt.Sprintf("%s, %d live, budget %d", describeDistance(e.distance), e.live, e.budget)
}
