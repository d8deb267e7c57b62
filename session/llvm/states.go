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

// String spells it for -stop-before or -stop-after.
func (p passRun) String() string { return numberedPass(p.name, p.number-1) }

// placeIn returns its index in a list of passes, or -1.
func (p passRun) placeIn(passes []string) int {
	runs := 0
	for i, name := range passes {
		if name == p.name {
			runs++
		}
		if runs == p.number {
			return i
		}
	}
	return -1
}

// machinePass is one that changed the machine IR of some functions.
type machinePass struct {
	compiler.MachineStage
	passRun
	changes []change
}

// demandsFrom has the passes that add what the hardware needs.
var demandsFrom = map[string]backend.Demands{"si-insert-waitcnts": backend.DemandWaits, "post-RA-hazard-rec": backend.DemandHazards}

// markers are the analyses that leave marks in a dump.
var markers = []string{"slotindexes", "liveintervals", "livedebugvars"}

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
			if i == 0 || stage.Dump != f.Stages[i-1].Dump && !slices.Contains(markers, name) || demandsFrom[name] != 0 {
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
	if call := r.lastCall(); call != nil {
		foreign.Heed(pipeline.RunLine{Flags: call.args})
	}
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

// stateAfter returns the .mir file after the first of the passes that remain.
func (c invocation) stateAfter(ctx context.Context, remaining []*machinePass) (string, error) {
	p, listed := remaining[0], strings.Split(c.value("run-pass"), ",")
	switch last := p.placeIn(listed); {
	case last >= 0:
		return c.whole().machineIR(ctx, "-run-pass="+strings.Join(listed[:last+1], ","))
	case len(remaining) == 1 && c.has("-stop-"):
		return c.machineIR(ctx)
	case c.has("-start-") || c.has("-run-pass") || c.has("-passes") || c.has("-enable-new-pm"):
		return "", errors.New("llc cannot be stopped at a pass of this pipeline") // it counts the runs that it leaves out
	case len(remaining) == 1:
		return c.machineIR(ctx, "-stop-after="+p.String())
	}
	return c.whole().machineIR(ctx, "-stop-before="+remaining[1].String())
}

// machineIR returns the .mir file that llc writes with some more options.
func (c invocation) machineIR(ctx context.Context, options ...string) (string, error) {
	return c.program.Output(ctx, c.text, overriding(c.with(append(options, "-simplify-mir", "-filetype=asm", "-o=-")...))...)
}
