package llvm

import (
	"cmp"
	"slices"

	"wavestep/session/compiler"
	"wavestep/session/llvm/internal/logfile"
)

// change is a stage whose IR differs from that of the stage before.
type change struct {
	function *logfile.Function
	index    int
}

func (c change) stage() logfile.Stage { return c.function.Stages[c.index] }

// step is the whole module just after one of LLVM's passes has changed its IR.
// Only a pass on the whole module changes more than one function.
type step struct {
	compiler.Stage
	// afterLoopPass names a loop pass whose changes show only here, since it printed no whole function; or is "".
	afterLoopPass string

	run            *Run
	changes, soFar []change // its own, and all up to its last
}

func (s step) text() (string, error) {
	dumps := map[string]*logfile.Dump{}
	for _, c := range s.soFar {
		if stage := c.stage(); stage.Form == logfile.IR {
			dumps[c.function.Name] = stage.Dump
		}
	}
	return s.run.splice(s.changes[0].stage().Context, dumps)
}

// steps returns the module as the log first has it, and then after each change to its IR.
func (r *Run) steps() (steps []step) {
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
		s := step{afterLoopPass: loopPass, run: r, changes: changes[start:end], soFar: changes[:end]}
		s.Text = s.text
		if stage.Pass != nil {
			s.Pass = stage.Pass.Name
		}
		if stage.Form == logfile.Loop {
			loopPass = s.Pass
			continue
		}
		for _, c := range s.changes {
			s.Changed = append(s.Changed, c.function.Name)
		}
		steps, loopPass = append(steps, s), ""
	}
	return steps
}
