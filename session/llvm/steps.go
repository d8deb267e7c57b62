package llvm

import (
	"cmp"
	"slices"

	"wavestep/session/llvm/internal/logfile"
)

// change is a stage whose IR differs from that of the stage before.
type change struct {
	function *logfile.Function
	index    int
}

func (c change) stage() logfile.Stage { return c.function.Stages[c.index] }

// Step is the whole module just after one of LLVM's passes has changed its IR.
type Step struct {
	Pass string
	// Functions names those that changed. Only a pass on the whole module changes more than one.
	Functions []string
	// AfterLoopPass names a loop pass whose changes show only here, since it printed no whole function; or is "".
	AfterLoopPass string

	run            *Run
	changes, soFar []change // its own, and all up to its last
}

// Text returns the module's IR.
func (s Step) Text() (string, error) {
	dumps := map[string]*logfile.Dump{}
	for _, c := range s.soFar {
		if stage := c.stage(); stage.Form == logfile.IR {
			dumps[c.function.Name] = stage.Dump
		}
	}
	return s.run.splice(s.changes[0].stage().Context, dumps)
}

// Steps returns the module as the log first has it, and then after each change to its IR.
func (r *Run) Steps() (steps []Step) {
	var changes []change
	for _, f := range r.log.Functions {
		for i, stage := range f.Stages {
			if stage.Form != logfile.MIR && (i == 0 || stage.Dump != f.Stages[i-1].Dump) {
				changes = append(changes, change{f, i})
			}
		}
	}
	slices.SortFunc(changes, func(a, b change) int { return cmp.Compare(a.stage().Start, b.stage().Start) })
	loopPass := ""
	for start, end := 0, 0; start < len(changes); start = end {
		stage := changes[start].stage()
		// The functions in one dump of the module make one step.
		for end++; end < len(changes) && stage.Module != nil && changes[end].stage().Module == stage.Module; end++ {
		}
		step := Step{AfterLoopPass: loopPass, run: r, changes: changes[start:end], soFar: changes[:end]}
		if stage.Pass != nil {
			step.Pass = stage.Pass.Name
		}
		if stage.Form == logfile.Loop {
			loopPass = step.Pass
			continue
		}
		for _, c := range step.changes {
			step.Functions = append(step.Functions, c.function.Name)
		}
		steps, loopPass = append(steps, step), ""
	}
	return steps
}
