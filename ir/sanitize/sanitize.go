// Package sanitize finds the faults that a launch survives: races between waves, and
// uses of what nobody wrote. The interpreter and the simulators tell one [Sanitizer]
// what their waves do; docs/findings.md has the rules.
//
// Races are found by happens-before. Each wave has clocks that say which accesses of
// other waves lie behind it (clock.go, order.go), and each word of memory has the last few
// accesses to it (shadow.go, race.go). Unwritten bits travel with the values, so each
// executor follows them itself, and comes here with their origins and uses (unwritten.go).
package sanitize

import (
	"fmt"
	"slices"

	"wavestep/ir"
	"wavestep/ir/launch"
)

// Program names what findings are about.
type Program interface {
	// Site describes an instruction, by its number in a [launch.Access].
	Site(inst int) launch.Site
	// Variable returns what an address lies in, and how far into it. The name is empty if it is not known.
	Variable(space ir.AddrSpace, address uint64) (name string, offset uint64)
}

// Sanitizer follows one launch.
type Sanitizer struct {
	program  Program
	waveSize int

	group    *group
	waves    []wave
	barriers uint32 // that have lifted
	global   shadow
	local    shadow
	budget   budget

	// accesses counts them, and successors has the histories that the latest has made.
	accesses   uint64
	successors []successors
	blank      history

	origins  []origin
	originOf map[originKey]Origin

	findings []launch.Finding
	// byInsts and byPlaces give the index of a finding, or -1 for one beyond maxFindings.
	byInsts  map[instKey]int
	byPlaces map[placeKey]int
	dropped  bool
}

// group is a work-group with its place in the order in which they run.
type group struct {
	launch.Group
	number uint64
}

// New returns a sanitizer for waves of a size. Its shadow of memory takes up to [launch.Limits.Memory] beside the launch's.
func New(program Program, waveSize int, limits launch.Limits) *Sanitizer {
	return &Sanitizer{
		program: program, waveSize: waveSize, budget: budget{left: limits.OrDefault().Memory},
		origins: make([]origin, 1), originOf: map[originKey]Origin{}, byInsts: map[instKey]int{}, byPlaces: map[placeKey]int{},
	}
}

// StartGroup precedes the accesses of a work-group. Work-groups run one after another.
func (s *Sanitizer) StartGroup(g launch.Group) {
	next := &group{Group: g}
	if s.group != nil {
		next.number = s.group.number + 1
	}
	s.group = next
	s.waves = append(s.waves[:0], make([]wave, (g.Len()+s.waveSize-1)/s.waveSize)...)
	s.local.forget()
}

// Findings returns those so far, in the order in which they were first seen. A nil sanitizer has none.
func (s *Sanitizer) Findings() []launch.Finding {
	if s == nil {
		return nil
	}
	return slices.Clone(s.findings)
}

// Unsearched says what the findings leave out, or returns "".
func (s *Sanitizer) Unsearched() string {
	switch {
	case s == nil:
	case s.budget.exhausted:
		return fmt.Sprintf("races in all but the first %d KiB that were touched (--memory raises the limit)", s.budget.pages*pageSize>>10)
	case s.dropped:
		return fmt.Sprintf("findings after the first %d", maxFindings)
	}
	return ""
}

// Lane is one lane of a wave of the running group, at one instruction.
type Lane struct {
	Step             uint64
	Inst, Wave, Lane int
}

func (s *Sanitizer) site(g *group, at Lane) launch.Site {
	site := s.program.Site(at.Inst)
	site.Step, site.Wave, site.Lane = at.Step, at.Wave, at.Lane
	// Whole-wave code has lanes without a work-item.
	site.WorkItem = g.GlobalID(min(at.Wave*s.waveSize+at.Lane, g.Len()-1))
	return site
}

// maxFindings bounds the report on code without line tables, where one fault can show at thousands of pairs of instructions.
const maxFindings = 50

// instKey tells findings apart before they are worded. Other is an instruction, or an origin.
type instKey struct {
	kind        launch.FindingKind
	inst, other int
}

// placeKey is what the repeats of a finding have in common: an unrolled loop has many instructions on one line.
type placeKey struct {
	kind     launch.FindingKind
	variable string
	places   [2]string
}

// report counts a finding, and asks for its words only if its instructions are new.
func (s *Sanitizer) report(key instKey, word func() launch.Finding) {
	index, known := s.byInsts[key]
	if !known {
		index, known = s.fold(word())
		s.byInsts[key] = index
	}
	if known && index >= 0 {
		s.findings[index].Repeats++
	}
}

// fold returns the index of the finding at the same places, and whether there was one before.
func (s *Sanitizer) fold(f launch.Finding) (index int, known bool) {
	key := placeKey{kind: f.Kind, variable: f.Variable, places: [2]string{f.Place()}}
	if f.Other != nil {
		key.places[1] = f.Other.Place()
	}
	slices.Sort(key.places[:])
	if index, known = s.byPlaces[key]; known {
		return index, true
	}
	if len(s.findings) == maxFindings {
		s.dropped = true
		return -1, false
	}
	s.byPlaces[key] = len(s.findings)
	s.findings = append(s.findings, f)
	return len(s.findings) - 1, false
}

var spaceNames = map[ir.AddrSpace]string{ir.GlobalSpace: "global memory", ir.LocalSpace: "LDS", ir.PrivateSpace: "scratch memory"}

// describe returns the variable at an address, and words for the byte there.
func (s *Sanitizer) describe(space ir.AddrSpace, address uint64) (variable, place string) {
	variable, offset := s.program.Variable(space, address)
	if variable == "" {
		return "", fmt.Sprintf("byte %d of %s", address, spaceNames[space])
	}
	return variable, fmt.Sprintf("byte %d of %s", offset, variable)
}
