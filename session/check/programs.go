package check

import (
	"wavestep/ir"
	"wavestep/ir/interp"
)

// role says which bodies a program runs, and what it works out.
type role uint8

const (
	reference role = iota // the input, with all that it may compute
	racing                // the same, and whether its work-items race
	sanitized             // the input, as `run` has it
	visible               // the same, with only the order that its machine code must show
	compiled              // the result of the IR passes
)

// level says what a run is to be compared with.
type level uint8

const (
	irLevel level = iota
	machineLevel
)

type programKey struct {
	role    role
	options interp.Options
}

func (s *subject) options(level level) interp.Options {
	// A launch is for a real kernel, in which a probe is a fault.
	probes := level == irLevel && len(s.request.Launches) == 0
	options := interp.Options{Hardware: interp.HardwareOf(s.cpu), Audit: true, External: true, Probes: probes}
	if s.request.Foreign != nil {
		options.Relaxed = s.request.Foreign.Relaxed
	}
	return options
}

// program returns one that all subjects share, so that a callee is decoded once for all its callers.
func (s *subject) program(role role, level level) *interp.Program {
	key := programKey{role, s.options(level)}
	if s.programs[key] == nil {
		bodies, options := s.compiler.Body, key.options
		switch role {
		case reference, racing:
			bodies, options.Bounds, options.Races = (*ir.Global).Body, true, role == racing
		case sanitized, visible:
			bodies, options.Audit, options.Visible = (*ir.Global).Body, false, role == visible
		default:
		}
		s.programs[key] = interp.New(s.module, bodies, options)
	}
	return s.programs[key]
}

// maxDecoded bounds the bytes of decoded code that are carried from one subject to the next.
const maxDecoded = 64 << 20

func (c *checker) forgetLargePrograms() {
	var size uint64
	for _, p := range c.programs {
		size += p.Size()
	}
	if size > maxDecoded {
		clear(c.programs)
	}
}

// interpretBodies runs the input on bodies that serve only once.
func (t *trial) interpretBodies(bodies ir.Bodies) verdict {
	return t.interpret(interp.New(t.module, bodies, t.options(t.level)))
}
