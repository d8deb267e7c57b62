package llvm

// The dumps of a log cannot be executed: they lack the frame's layout and the registers in which a kernel
// gets its arguments. A .mir file has both, but llc writes only one a run. So a state is fetched when it is needed.
//
// -stop-after=P would not do for that. It also runs the passes that the target has inserted after P, such as
// si-lower-control-flow after phi-node-elimination. The state after P is therefore the one before
// the next pass that changes anything, which is never an analysis that -stop-before cannot count.

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"wavestep/backend"
	"wavestep/session/compiler"
	"wavestep/session/llvm/internal/logfile"
	"wavestep/session/pipeline"
	"wavestep/session/view"
)

// passRun is one run of a pass in llc's pipeline. The number counts from 1.
type passRun struct {
	name   string
	number int
}

// option spells it for -stop-before or -stop-after.
func (p passRun) option(when string) string {
	return fmt.Sprintf("-stop-%s=%s,%d", when, p.name, p.number-1)
}

// machinePass is one that changed the machine IR of some functions.
type machinePass struct {
	compiler.MachineStage
	passRun
	changes []change
}

// demandsFrom has the passes that add what the hardware needs.
var demandsFrom = map[string]backend.Demands{"si-insert-waitcnts": backend.DemandWaits, "post-RA-hazard-rec": backend.DemandHazards}

// machinePasses lists them in order. It has none for a saved log.
func (r *Run) machinePasses() (passes []*machinePass) {
	call := r.lastCall()
	if call == nil || call.opt {
		return nil
	}
	var all []*machinePass
	known := map[passRun]*machinePass{}
	var runs map[string]int
	for _, f := range r.log.Functions {
		counts, demands := map[string]int{}, backend.DemandNothing
		for i, stage := range f.Stages {
			if stage.Form != logfile.MIR || stage.Pass == nil {
				continue
			}
			name := stage.Pass.Name
			counts[name]++
			demands = max(demands, demandsFrom[name])
			run := passRun{name, counts[name]}
			if known[run] == nil {
				known[run] = &machinePass{MachineStage: compiler.MachineStage{Pass: name, Run: run.number, Demands: demands}, passRun: run}
				all = append(all, known[run])
			}
			// A pass that adds nothing where something is needed is at fault too.
			if i == 0 || stage.Dump != f.Stages[i-1].Dump || demandsFrom[name] != 0 {
				known[run].changes = append(known[run].changes, change{f, i})
			}
		}
		if len(counts) > len(runs) {
			runs = counts
		}
	}
	passes = slices.DeleteFunc(all, func(p *machinePass) bool { return p.changes == nil })
	for i, p := range passes {
		p.Runs = runs[p.name]
		p.Text = func(ctx context.Context) (string, error) { return call.stateAfter(ctx, passes[i:]) }
	}
	return passes
}

// addMachineWork adds the machine passes and the assembly to the earlier stages.
func (r *Run) addMachineWork(foreign *compiler.Foreign) (err error) {
	passes, earlier, blameEarlier := r.machinePasses(), len(foreign.Stages)+len(foreign.MachineStages), foreign.Blame
	for _, p := range passes {
		foreign.MachineStages = append(foreign.MachineStages, p.MachineStage)
	}
	foreign.Blame = func(ctx context.Context, stage int, ran []string) (view.Event, string, error) {
		if stage < earlier {
			return blameEarlier(ctx, stage, ran)
		}
		if len(passes) > 0 {
			s := passes[min(stage-earlier, len(passes)-1)].step()
			if slices.Contains(s.Changed, ran[0]) {
				ran = ran[:1]
			}
			return r.blame(ctx, s, ran)
		}
		t, err := r.timelineOf(ctx, ran[0])
		if err != nil {
			return view.Event{}, "", err
		}
		return t.Word(t.selection()), "", nil
	}
	foreign.Assembly, err = r.log.Text(r.log.Assembly)
	return err
}

func (p *machinePass) step() (s step) {
	s.changes = p.changes
	for _, c := range p.changes {
		s.Changed = append(s.Changed, c.function.Name)
	}
	return s
}

func hasOption(arg string, prefixes ...string) bool {
	return strings.HasPrefix(arg, "-") && slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(strings.TrimLeft(arg, "-"), prefix) })
}

// stateAfter returns the .mir file after the first of the passes that remain.
func (c invocation) stateAfter(ctx context.Context, remaining []*machinePass) (string, error) {
	p, given := remaining[0], pipeline.RunLineOf(c.args)
	var chosen []string
	for _, flag := range given.Flags {
		if list, ok := strings.CutPrefix(flag, "-run-pass="); ok {
			chosen = append(chosen, strings.Split(list, ",")...)
		}
	}
	runs := 0
	last := slices.IndexFunc(chosen, func(name string) bool {
		if name == p.name {
			runs++
		}
		return runs == p.number
	})
	has := func(prefix string) bool {
		return slices.ContainsFunc(c.args, func(arg string) bool { return hasOption(arg, prefix) })
	}
	switch {
	case last >= 0:
		return c.output(ctx, "run-pass", "-run-pass="+strings.Join(chosen[:last+1], ","))
	case len(remaining) == 1 && has("stop-"):
		return c.output(ctx, "simplify-mir")
	case has("start-") || has("run-pass") || has("passes") || has("enable-new-pm"):
		return "", errors.New("llc cannot be stopped at a pass of this pipeline") // it counts the runs that it leaves out
	case len(remaining) == 1:
		return c.output(ctx, "stop-", p.option("after"))
	}
	return c.output(ctx, "stop-", remaining[1].option("before"))
}

// output returns the .mir file that llc writes, with some options in the place of those that start with a prefix.
func (c invocation) output(ctx context.Context, replaced string, options ...string) (string, error) {
	var args []string
	c.args = c.with()
	for i := 0; i < len(c.args); i++ {
		switch arg := c.args[i]; {
		case !hasOption(arg, replaced, "filetype", "simplify-mir", "o=") && arg != "-o":
			args = append(args, arg)
		case !strings.Contains(arg, "=") && !hasOption(arg, "simplify-mir"):
			i++ // its value
		}
	}
	return c.program.Output(ctx, c.text, slices.Concat(args, options, []string{"-simplify-mir", "-o", "-"})...)
}
