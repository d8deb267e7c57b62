package diff

import (
	"errors"
	"fmt"
	"strings"

	"wavestep/ir/launch"
	"wavestep/session/binary"
	"wavestep/session/compiler"
	"wavestep/session/execution"
	"wavestep/session/pipeline"
	"wavestep/session/symbol"
)

// timedLaunch is what a launch of a kernel took on one side.
type timedLaunch struct {
	kernel           string
	executed, cycles int
}

// Time runs launches on the side's machine code, so that its kernels are also compared by what those take.
func (s *Side) Time(launches []launch.Launch, limits launch.Limits) error {
	run, err := s.runner()
	if err != nil {
		return err
	}
	limits.Timed = true
	for i, l := range launches {
		result, err := run(l, limits)
		if err != nil {
			return fmt.Errorf("launch %d: %w", i+1, err)
		}
		if result.Timing == nil {
			return errors.New("only GCN code has an estimate of cycles")
		}
		s.timed = append(s.timed, timedLaunch{l.Kernel, int(result.Executed), int(result.Timing.Cycles)})
	}
	return nil
}

func (s *Side) runner() (execution.Runner, error) {
	if code, finished := s.Compiler.(*binary.File); finished {
		return execution.Simulate(code), nil
	}
	work, err := s.Compiler.Work()
	if err != nil {
		return nil, err
	}
	var assembly strings.Builder
	if work.Foreign != nil {
		assembly.WriteString(work.Foreign.Assembly)
	} else if _, err := work.Pipeline.WriteAssembly(&assembly, "", false); err != nil {
		return nil, err
	}
	if assembly.Len() == 0 {
		return nil, errors.New("it has no assembly to launch")
	}
	return execution.SimulateText(pipeline.Input{Name: "its assembly", Text: assembly.String()})
}

// launchCosts sums the launches of a function. It is empty if there were none.
func (s Side) launchCosts(function string) compiler.Costs {
	costs := compiler.Costs{}
	for _, l := range s.timed {
		if symbol.Names(l.kernel, function) {
			costs[compiler.Executed] += l.executed
			costs[compiler.Cycles] += l.cycles
		}
	}
	return costs
}
