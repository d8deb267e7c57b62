package sim

import (
	"wavestep/backend/r600/internal/isa"
	"wavestep/ir"
	"wavestep/ir/launch"
	"wavestep/ir/sanitize"
)

// search looks for races in global memory. The code has no barriers or atomics, so nothing
// orders its waves. A nil search accepts every call.
type search struct {
	program   *Program
	device    *device
	sanitizer *sanitize.Sanitizer
	// gathered is what the lanes have done so far in the current instruction, which goes by its line.
	gathered launch.Access
}

func newSearch(p *Program, d *device, limits launch.Limits) *search {
	s := &search{program: p, device: d, gathered: launch.Access{Space: ir.GlobalSpace}}
	s.sanitizer = sanitize.New(s, waveSize, limits)
	return s
}

func (s *search) startWave(group launch.Group, first int) {
	if s == nil {
		return
	}
	s.flush()
	if first == 0 {
		s.sanitizer.StartGroup(group)
	}
	s.gathered.Wave = first / waveSize
}

func (s *search) step(line isa.Origin) {
	if s != nil {
		s.flush()
		s.gathered.Inst = int(line)
	}
}

func (s *search) gather(lane int, kind launch.AccessKind, address, size uint64, changes bool) {
	if s == nil {
		return
	}
	g := &s.gathered
	if g.Lanes>>lane != 0 {
		s.flush()
	}
	g.Kind, g.Size, g.Addresses[lane] = kind, size, address
	g.Lanes |= 1 << lane
	if changes {
		g.Changed |= 1 << lane
	}
}

func (s *search) flush() {
	if g := &s.gathered; g.Lanes != 0 {
		s.sanitizer.Access(g, sanitize.Manner{})
		g.Lanes, g.Changed = 0, 0
	}
}

func (s *search) findings() (findings []launch.Finding, unsearched string) {
	if s == nil {
		return nil, ""
	}
	s.flush()
	return s.sanitizer.Findings(), s.sanitizer.Unsearched()
}

func (s *search) Site(line int) launch.Site {
	return launch.Site{Inst: s.program.instructionAt(isa.Origin(line)), Code: launch.Position{File: s.program.name, Line: line}}
}

func (s *search) Variable(_ ir.AddrSpace, address uint64) (name string, offset uint64) {
	for _, r := range s.device.regions {
		if address-r.base < uint64(len(r.data)) {
			return r.name, address - r.base
		}
	}
	return "", 0
}
