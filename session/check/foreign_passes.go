package check

// Once the final code is known to be wrong on an input, the machine passes are bisected on that input.

import (
	"cmp"
	"fmt"
	"slices"

	"wavestep/backend"
	"wavestep/ir/launch"
	"wavestep/session/compiler"
)

// state is the machine IR after a pass, or why it cannot be run.
type state struct {
	code    *backend.MachineIR
	unbuilt error
}

// state fetches and loads the machine IR of a stage, once.
func (f *foreignCode) state(index int) state {
	s, known := f.states[index]
	if known {
		return s
	}
	stage := f.request.Foreign.MachineStages[index]
	text, err := stage.Text(f.ctx)
	if err == nil {
		s.code, err = backend.LoadMachineIR(cmp.Or(stage.File, "machine IR"), text, f.support, f.compiler.Options(), stage.Demands)
	}
	s.unbuilt = err
	f.states[index] = s
	return s
}

// blamePass narrows a difference down to a pass. The bad stage has it; that is the number of stages for the assembly.
func (f *foreignCode) blamePass(m *foreignMachine, t *trial, v verdict, bad int) (*Finding, error) {
	stages := f.request.Foreign.MachineStages
	good, unsure := -1, map[int]string{}
	for {
		var open []int
		for i := good + 1; i < bad; i++ {
			if unsure[i] == "" {
				open = append(open, i)
			}
		}
		if len(open) == 0 {
			break
		}
		middle := open[len(open)/2]
		var tried verdict
		if s := f.state(middle); s.unbuilt != nil {
			tried.unsure = s.unbuilt.Error()
		} else {
			tried = m.simulate(t, &executable{Program: s.code})
		}
		switch {
		case f.ctx.Err() != nil:
			return nil, f.ctx.Err()
		case tried.differs != "":
			tried.execution = v.execution // of the finished code
			bad, v = middle, tried
		case tried.unsure != "":
			unsure[middle] = firstLine(tried.unsure)
		default:
			good = middle
		}
	}
	if good >= 0 {
		t.skipped = nil // whatever those stages did, the result was right later on
	}
	finding := t.foreignFinding(v)
	finding.Stage = len(f.request.Foreign.Stages) + bad
	for _, stage := range stages[good+1 : min(bad+1, len(stages))] {
		finding.Suspects = append(finding.Suspects, suspectOf(stage))
	}
	switch {
	case len(stages) == 0:
		finding.Problem += "; the fault is in selection or a later pass"
	case good+1 < bad:
		finding.Problem += fmt.Sprintf("; the fault may lie in any pass from %v on, since the machine IR after that could not be compared: %s", finding.Suspects[0], unsure[good+1])
	case bad == len(stages) && good >= 0:
		finding.Problem += "; the machine IR after the last pass is right, so the fault is in printing it"
	case good >= 0:
		f.blameInstruction(finding, f.state(bad).code.FirstWrong(f.state(good).code, m.launchFor(t), f.request.Limits))
	}
	return finding, nil
}

// Suspect is a run of one of LLVM's machine passes.
type Suspect struct {
	Pass string `json:"pass"`
	// Run counts from 1, and Runs is how often the pipeline has the pass.
	Run  int `json:"run"`
	Runs int `json:"runs"`
}

func suspectOf(stage compiler.MachineStage) Suspect {
	return Suspect{stage.Pass, stage.Run, stage.Runs}
}

func (s Suspect) String() string {
	if s.Runs > 1 {
		return fmt.Sprintf("%s (run %d of %d)", s.Pass, s.Run, s.Runs)
	}
	return s.Pass
}

func (f *foreignCode) blameInstruction(finding *Finding, culprit *backend.Culprit) {
	if culprit == nil {
		return
	}
	finding.Inst = culprit.Inst
	finding.Ran = slices.Insert(finding.Ran, 0, culprit.Function)
	if culprit.Got == "" {
		return
	}
	finding.Value = culprit.Got
	if culprit.Want != "" {
		finding.Value += ", and was " + culprit.Want + " before the pass"
	}
	if culprit.WorkItem != (launch.Dim3{}) {
		finding.Value += fmt.Sprintf(", in work-item %v", culprit.WorkItem)
	}
}
