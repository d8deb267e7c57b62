package llvm

// This file writes the state before a pass as a lit test. A dump is not what llc reads, so llc runs again and stops
// there. Where that is not possible, IR is put together from the dumps.

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"wavestep/ir/lazy"
	"wavestep/session/compiler"
	"wavestep/session/internal/dump"
	"wavestep/session/llvm/internal/history"
	"wavestep/session/llvm/internal/logfile"
	"wavestep/session/pipeline"
)

var (
	// onDemand has the IR passes that llc runs whenever another needs them, and so cannot count.
	onDemand = []string{"loop-simplify", "lcssa"}
	// preparing has those, and others, that llc leaves out when it stops before the pass that needs them.
	preparing = append([]string{"lcssa-verification", "unreachable-mbb-elimination", "livevars", "slotindexes", "liveintervals", "livedebugvars"}, onDemand...)
	// onParts has those that run on each loop or region in turn, and once in all of llc.
	onParts = []string{"licm", "canon-freeze", "loop-reduce", "structurizecfg"}
)

// The allocator's choices are in no file until the rewriter has run.
const allocatorPass, rewriterPass = "greedy", "virtregrewriter"

// Save implements [compiler.Saver].
func (t *Timeline) Save(ctx context.Context) (compiler.LitTest, error) {
	passes, at := t.history.Passes, t.CurrentPass()
	before := passes[max(at-1, 0)]
	switch byLLC := slices.ContainsFunc(t.run.calls, func(c invocation) bool { return !c.opt }); {
	case at == 0 && t.run.calls != nil:
		call := t.run.calls[0]
		return compiler.LitTest{State: "the input", Run: runLine(call), Module: withoutRunLines(call.text), Machine: call.readsMIR()}, nil
	case t.run.calls == nil && before.Machine():
		return compiler.LitTest{}, errors.New("llc cannot read the machine IR that it prints in a log, so it must run again to write this state; open the input with --llvm")
	case !byLLC || at < len(passes) && (at == 0 || isOpts(passes[at].Pass) || slices.Contains(onDemand, passes[at].Pass.Name)):
		return t.saveFromDumps(at)
	}
	return t.saveFromLLC(ctx, at)
}

func isOpts(pass *logfile.Pass) bool { return pass.Class || pass.Name == pipeline.LegacyPass }

var (
	runComment   = lazy.MustCompile(`(?m)^[;#]+ *RUN:.*\n`)
	needsNoQuote = lazy.MustCompile(`^[\w.,+=-]+$`)
)

func withoutRunLines(text string) string { return runComment.ReplaceAllString(text, "") }

func runLine(call invocation, more ...string) string {
	words := append(call.words(), more...)
	for i, word := range words {
		if !needsNoQuote.MatchString(word) {
			words[i] = "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
		}
	}
	return strings.Join(words, " ") + " -o - %s"
}

// runOf returns the number by which llc knows one of the timeline's passes among the runs of that name, if all are in the timeline.
func (t *Timeline) runOf(at int) (run int) {
	name := t.history.Passes[at].Pass.Name
	for _, earlier := range t.history.Passes[:at] {
		if earlier.Pass != nil && earlier.Pass.Name == name && !earlier.Pass.Class && !slices.Contains(onParts, name) {
			run++
		}
	}
	return run
}

func numberedPass(name string, run int) string {
	if run == 0 {
		return name
	}
	return fmt.Sprint(name, ",", run)
}

// saveFromDumps puts IR together, as it was before one of the timeline's passes.
func (t *Timeline) saveFromDumps(at int) (compiler.LitTest, error) {
	passes := t.history.Passes
	before := passes[max(at-1, 0)]
	if before.Form != logfile.IR {
		return compiler.LitTest{}, errors.New("LLVM printed only a loop, and not the whole function, as it was before this pass")
	}
	dumps := map[string]*logfile.Dump{}
	for _, f := range t.run.log.Functions {
		for _, stage := range f.Stages {
			if stage.Form == logfile.IR && stage.Start <= before.Start {
				dumps[f.Name] = stage.Dump
			}
		}
	}
	dumps[t.function.Name] = before.Dump
	module, err := t.run.splice(before.Context, dumps)
	if err != nil {
		return compiler.LitTest{}, err
	}
	test := compiler.LitTest{State: "the state before " + t.Passes()[at].Label, Module: module,
		Notes: []string{"It is put together from dumps, and lacks the metadata and attributes that are newer than the last dump of the whole module."}}
	call := invocation{args: []string{"-mtriple=" + defaultTriple, "-mcpu=" + t.cpu.Name}}
	if triple := ownTriple.FindStringSubmatch(module); triple != nil {
		call.args[0] = "-mtriple=" + triple[1]
	}
	if t.run.calls != nil {
		call = t.run.calls[0].whole()
	}
	if at == 0 || at == len(passes) {
		test.State, test.Run = "the last state that LLVM printed", runLine(call)
		if at == 0 {
			test.State = "the first state that LLVM printed"
		}
		return test, nil
	}
	call.args, call.leftOut = slices.DeleteFunc(withoutOptPasses(call.args), onlyForLLC.MatchString), nil
	pass := passes[at].Pass
	if !isOpts(pass) && !slices.Contains(onDemand, pass.Name) {
		call.opt = false
		name := numberedPass(pass.Name, t.runOf(at))
		test.Run = runLine(call, "-start-before="+name, "-stop-after="+name)
		return test, nil
	}
	name := pass.Name
	if pass.Class {
		name = cmp.Or(pass.Switch, strings.ToLower(strings.TrimSuffix(pass.Name, "Pass")))
		test.Notes = append(test.Notes, "The pass runs with its default parameters, which need not be those of a pipeline.")
	}
	if pass.Class && pass.Switch == "" {
		test.Notes = append(test.Notes, "Its name in the RUN line is a guess from "+pass.Name+".")
	}
	call.opt = true
	test.Run = runLine(call, pipeline.OptFlag(name))
	return test, nil
}

// saveFromLLC has llc stop before one of the timeline's passes or, for its failure, after the last.
func (t *Timeline) saveFromLLC(ctx context.Context, at int) (test compiler.LitTest, err error) {
	passes := t.history.Passes
	first, last := t.allocationAround(at)
	if first != at {
		test.Notes = append(test.Notes, fmt.Sprintf("No file holds what %s has decided, so the test runs from there through %s.", allocatorPass, rewriterPass))
	}
	call, before := t.callOf(first), passes[first-1]
	test.State, test.Machine = "the state before "+t.Passes()[first].Name, before.Machine() || call.readsMIR()
	anchor, stop := first, "-stop-before="
	if first == len(passes) {
		test.State, anchor, stop = "the state in which LLVM fails", first-1, "-stop-after="
		for anchor > 0 && !passes[anchor].Changed && before.Machine() { // it may be an analysis, at which llc cannot stop
			anchor--
		}
	}
	var run int
	switch {
	case call.has("-run-pass"):
		test.Module, err = t.runPassesBefore(ctx, call, first)
	case anchor == 0 || passes[anchor].Pass.Class:
		return t.saveFromDumps(at)
	default:
		test.Module, run, err = t.stopAt(ctx, call, stop, anchor, first-1)
	}
	if err != nil {
		return test, err
	}
	listed := call.value("run-pass")
	call = call.whole()
	call.args = slices.DeleteFunc(call.args, func(arg string) bool { return arg == "-x=mir" })
	if first < len(passes) {
		call.leftOut = nil
	}
	switch {
	case first == len(passes) && listed != "":
		test.Run = runLine(call, "-run-pass="+strings.Join(strings.Split(listed, ",")[t.listedBefore(listed, first):], ","))
	case first == len(passes):
		test.Run = runLine(call, "-start-after="+numberedPass(passes[anchor].Pass.Name, run))
	case test.Machine && (listed != "" || first == last && !passes[first].Allocates()):
		test.Run = runLine(call, "-run-pass="+strings.Join(slices.Compact([]string{passes[first].Pass.Name, passes[last].Pass.Name}), ","))
	default: // the allocator runs once for each kind of register, and only its place says for which
		to := numberedPass(passes[last].Pass.Name, t.runOf(last)+run-t.runOf(first))
		test.Run = runLine(call, "-start-before="+numberedPass(passes[first].Pass.Name, run), "-stop-after="+to)
	}
	if !test.Machine {
		test.Module = irOf(test.Module)
	} else if _, err := call.program.Output(ctx, test.Module, call.with("-x=mir", "-run-pass=none", "-disable-symbolication")...); err != nil {
		_, complaint, _ := strings.Cut(err.Error(), "\n")
		complaint, _, _ = strings.Cut(strings.TrimSpace(complaint), "\n")
		test.Notes = append(test.Notes, "llc has written this, but does not accept it: "+complaint)
	}
	return test, ctx.Err()
}

// allocationAround returns the passes from the allocator through its rewriter if one lies among them, and otherwise only that.
func (t *Timeline) allocationAround(at int) (first, last int) {
	passes := t.history.Passes
	is := func(i int, name string) bool { return i > 0 && i < len(passes) && passes[i].Pass.Name == name }
	for first = at; first > 0 && !is(first, allocatorPass); first-- {
		if first < at && is(first, rewriterPass) {
			return at, at
		}
	}
	if first == 0 {
		return at, at
	}
	for last = at; last < len(passes) && !is(last, rewriterPass); last++ {
	}
	if last == len(passes) {
		return first, first
	}
	return first, last
}

// callOf returns the run of llc that one of the timeline's passes belongs to.
func (t *Timeline) callOf(at int) invocation {
	calls := t.run.calls
	call := calls[len(calls)-1]
	sunk := slices.ContainsFunc(t.history.Passes[:at], func(p history.Pass) bool { return p.Pass != nil && p.Pass.Name == sinkPass })
	if call.resumes && !sunk {
		return calls[len(calls)-2]
	}
	return call
}

// listedBefore returns how many of the passes of -run-pass come before one of the timeline's, which has their analyses too.
func (t *Timeline) listedBefore(listed string, at int) (n int) {
	names := strings.Split(listed, ",")
	for _, pass := range t.history.Passes[1:at] {
		if n < len(names)-1 && pass.Pass.Name == names[n] {
			n++
		}
	}
	return n
}

func (t *Timeline) runPassesBefore(ctx context.Context, call invocation, at int) (string, error) {
	listed := call.value("run-pass")
	earlier := strings.Split(listed, ",")[:t.listedBefore(listed, at)]
	if len(earlier) == 0 {
		return withoutRunLines(call.text), nil
	}
	return call.program.Output(ctx, call.text, call.whole().with("-run-pass="+strings.Join(earlier, ","))...)
}

// mostUnseenRuns is how many runs of one pass may lie before the place where llc was told to start.
const mostUnseenRuns = 4

// stopAt returns what llc writes when it stops at one of the timeline's passes, and its own number for that run. llc
// goes on to the end without a word if it has no such pass, so the state is held against the dump that it must equal.
func (t *Timeline) stopAt(ctx context.Context, call invocation, stop string, at, state int) (module string, run int, err error) {
	name, unseen := t.history.Passes[at].Pass.Name, 0
	states := []history.Pass{t.history.Passes[state]}
	for ; state > 0 && slices.Contains(preparing, t.history.Passes[state].Pass.Name); state-- {
		states = append(states, t.history.Passes[state-1])
	}
	if slices.ContainsFunc(call.args, isStart) {
		unseen = mostUnseenRuns
	}
	call.args = slices.DeleteFunc(slices.Clone(call.args), isStop)
	for run = t.runOf(at); run <= t.runOf(at)+unseen && ctx.Err() == nil; run++ {
		module, err := call.program.Output(ctx, call.text, call.with(stop+numberedPass(name, run), "-disable-symbolication")...)
		if err == nil && slices.ContainsFunc(states, func(s history.Pass) bool { return t.holds(module, s.Dump) }) {
			return module, run, nil
		}
	}
	return "", 0, cmp.Or(ctx.Err(), fmt.Errorf("llc cannot stop at %s, which has no fixed place in its pipeline; save before the pass that needs it", name))
}

// holds reports whether a file that llc wrote has the function as a dump has it, as far as its opcodes tell.
func (t *Timeline) holds(file string, d *logfile.Dump) bool {
	dumped, err := t.run.log.Text(d.Span)
	if err != nil {
		return false
	}
	name := regexp.QuoteMeta(t.function.Name)
	start, end, parse := regexp.MustCompile(`(?ms)^name: +['"]?`+name+`['"]?$.*?^body: +\|$`), "\n...", dump.ParseMIR
	if d.Form != logfile.MIR {
		if strings.Contains(file, "\n  bb.0") { // selection has run
			return false
		}
		file, start, end, parse = irOf(file), regexp.MustCompile(`(?m)^define [^@\n]*@"?`+name+`"?\(.*$`), "\n}", dump.ParseIR
	}
	at := start.FindStringIndex(file)
	if at == nil || d.Form == logfile.Loop { // an odd name is spelt otherwise, and a loop is too little to compare
		return true
	}
	opcodes := func(text string) (opcodes []string) {
		f := parse(text)
		for _, line := range f.Lines {
			if !line.Label {
				opcodes = append(opcodes, line.Opcode(f.Machine))
			}
		}
		return opcodes
	}
	body, _, _ := strings.Cut(file[at[1]:], end)
	return slices.Equal(opcodes(body), opcodes(dumped))
}
