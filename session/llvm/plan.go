package llvm

// This file decides which programs run, and with what.

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"wavestep/backend"
	"wavestep/ir/lazy"
	"wavestep/ir/target"
	"wavestep/session/llvm/internal/tool"
	"wavestep/session/pipeline"
)

// The first versions of LLVM that are relied on for something.
const (
	printsChangedMIR   = 17
	printsLoopFunction = 21
	disablesPasses     = 22
)

// lastTypedPointers is the version of LLVM that reads ptr only on request.
const lastTypedPointers = 14

const (
	// llcPass, at the end of a pipeline of opt, stands for all of llc.
	llcPass = "llc"
	// sinkPass is optional but has no switch, so it is left out by stopping llc before it and starting again after it.
	sinkPass = "sink"
	// showMIR has llc print machine IR as it has read it, and do nothing else.
	showMIR = "-run-pass=machineinstr-printer"
)

const passChoice = `^-(?:run-pass|(?:start|stop)-(?:before|after))=`

var (
	opaquePointer = lazy.MustCompile(`(?m)^[^;\n]*[ (]ptr[ ,]`)
	ownTriple     = lazy.MustCompile(`(?m)^\s*target triple\s*=\s*"([^"]+)"`)
	ownCPU        = lazy.MustCompile(`"target-cpu"="([^"]+)"`)
	ownFeatures   = lazy.MustCompile(`"target-features"="[^"]*"`)
	// choosesPasses matches the options that run only a part of llc.
	choosesPasses = lazy.MustCompile(passChoice)
	// onlyForLLC matches what opt lacks, or takes in another sense.
	onlyForLLC = lazy.MustCompile(passChoice + `|^-(?:O\d$|filetype|x=|global-isel)`)
)

// invocation is a program with all that it is given but the options that make it print.
type invocation struct {
	program tool.Program
	version int
	opt     bool
	text    string // of a later one, set once the one before it has run
	args    []string
	leftOut []string // the passes for -opt-disable
	// resumes says that it goes on after [sinkPass], before which the one before it stopped.
	resumes bool
	// optional marks an llc that follows a RUN line with only opt. Such a test need not compile.
	optional bool
}

func (c invocation) readsMIR() bool {
	return slices.ContainsFunc(c.args, func(arg string) bool { return arg == "mir" || arg == "-x=mir" })
}

func (c invocation) has(prefix string) bool {
	return slices.ContainsFunc(c.args, func(arg string) bool { return strings.HasPrefix(arg, prefix) })
}

func (c invocation) value(name string) string { return pipeline.RunLine{Flags: c.args}.Value(name) }

// with returns all of its arguments, and some more.
func (c invocation) with(more ...string) []string {
	if len(c.leftOut) > 0 {
		more = append(slices.Clip(more), "-opt-disable="+strings.Join(c.leftOut, ","))
	}
	return slices.Concat(c.args, more)
}

// whole returns it without the options that run only a part of llc.
func (c invocation) whole() invocation {
	c.args = slices.DeleteFunc(slices.Clone(c.args), choosesPasses.MatchString)
	return c
}

// plan returns the programs that an input goes through: any runs of opt, and then llc unless that is left out.
func (o Options) plan(ctx context.Context, in pipeline.Input) (calls []invocation, err error) {
	line, err := o.Config.RunLineIn(in.Text)
	if err != nil {
		return nil, err
	}
	llc := invocation{text: in.Text, leftOut: slices.DeleteFunc(slices.Clone(o.leftOut), func(pass string) bool { return pass == sinkPass })}
	if llc.program, err = o.llc(ctx); err != nil {
		return nil, err
	}
	if llc.version, err = llc.program.Version(ctx); err != nil {
		return nil, err
	}
	if cpu := o.Config.Options.Retarget; cpu != nil {
		llc.text = ownFeatures.ReplaceAllString(ownCPU.ReplaceAllString(llc.text, `"target-cpu"="`+cpu.Name+`"`), `"target-features"=""`)
	}
	common, err := o.targetFlags(llc, line)
	if err != nil {
		return nil, err
	}
	pipelines, toCode := splitPasses(o.Passes)
	optFlags, llcFlags, args := line.Flags, line.Flags, pipeline.JoinValues(o.Args)
	switch {
	case line.Opt && line.Then != nil:
		llcFlags, toCode = slices.Concat(withoutOptPasses(line.Flags), line.Then.Flags), true
	case line.Opt:
		llcFlags, toCode = withoutOptPasses(line.Flags), toCode || o.Config.Backend
	default:
		optFlags, toCode = slices.DeleteFunc(slices.Clone(line.Flags), onlyForLLC.MatchString), toCode || o.Passes == "" || o.Config.Backend
	}
	opt, optArgs := llc, args
	if toCode {
		optArgs = slices.DeleteFunc(slices.Clone(args), onlyForLLC.MatchString)
	}
	opt.opt = true
	if pipelines != nil || line.Opt {
		if opt.program, err = llc.program.Beside("opt"); err != nil {
			return nil, err
		}
	}
	for _, passes := range pipelines {
		opt.args = overriding(slices.Concat(withoutOptPasses(optFlags), common, []string{pipeline.OptFlag(passes)}, optArgs))
		calls = append(calls, opt)
	}
	if line.Opt && o.Passes == "" {
		opt.args = overriding(slices.Concat(optFlags, common, optArgs))
		calls = append(calls, opt)
	}
	if !toCode {
		return calls, nil
	}
	llc.optional = line.Opt && line.Then == nil && o.Passes == ""
	llc.args = overriding(slices.Concat(llcFlags, common, args))
	if strings.HasSuffix(in.Name, ".mir") || backend.IsMachineIR(in.Text) {
		if calls != nil {
			return nil, errors.New("opt's passes do not run on machine IR; name llc's after --, as in -- -run-pass=si-fold-operands")
		}
		llc.args = overriding(append(llc.args, "-x=mir"))
		if !llc.has("-run-pass") && !llc.has("-start-") { // From its start, llc would select instructions once more.
			llc.args = append(llc.whole().args, showMIR)
		}
	}
	if !slices.Contains(o.leftOut, sinkPass) {
		return append(calls, llc), nil
	}
	before, after := llc, llc
	before.args = overriding(append(slices.DeleteFunc(slices.Clone(llc.args), isStop), "-stop-before="+sinkPass))
	after.args, after.resumes = append(slices.DeleteFunc(slices.Clone(llc.args), isStart), "-start-after="+sinkPass), true
	return append(calls, before, after), nil
}

func isStart(arg string) bool { return strings.HasPrefix(arg, "-start-") }
func isStop(arg string) bool  { return strings.HasPrefix(arg, "-stop-") }

// withoutOptPasses returns flags without those that choose opt's passes.
func withoutOptPasses(flags []string) []string {
	return slices.DeleteFunc(slices.Clone(flags), func(flag string) bool {
		return keyOf(flag) == "passes" || keyOf(flag) == "O" || flag == "-"+pipeline.LegacyPass
	})
}

// splitPasses cuts a pipeline around the pass that opt runs only on its own, and says whether it ends in llc.
func splitPasses(passes string) (pipelines []string, toCode bool) {
	elements := strings.Split(passes, ",")
	if last := len(elements) - 1; elements[last] == llcPass {
		elements, toCode = elements[:last], true
	}
	depth, open := 0, false // whether the last pipeline takes more
	for _, element := range elements {
		alone := depth == 0 && element == pipeline.LegacyPass
		depth += strings.Count(element, "(") - strings.Count(element, ")")
		if open && !alone {
			pipelines[len(pipelines)-1] += "," + element
		} else if element != "" {
			pipelines, open = append(pipelines, element), !alone
		}
	}
	return pipelines, toCode
}

// targetFlags returns what both opt and llc are told.
func (o Options) targetFlags(llc invocation, line pipeline.RunLine) ([]string, error) {
	own := func(field lazy.Regexp) string {
		if m := field.FindStringSubmatch(llc.text); m != nil {
			return m[1]
		}
		return ""
	}
	if line.Then != nil {
		line.Flags = slices.Concat(line.Then.Flags, line.Flags)
	}
	triple, cpu := cmp.Or(own(ownTriple), o.Config.Triple, line.Value("mtriple"), line.Value("march"), defaultTriple), own(ownCPU)
	if chosen := cmp.Or(o.Config.Options.Retarget, o.Config.Options.CPU); chosen != nil {
		cpu = cmp.Or(cpu, chosen.Name)
	}
	if !strings.HasPrefix(triple, "amdgcn") {
		return nil, fmt.Errorf("LLVM's pipeline can be opened only for amdgcn, and the triple is %s", triple)
	}
	flags := append([]string{"-mtriple=" + triple, "-mcpu=" + cmp.Or(cpu, line.Value("mcpu"), target.DefaultCPU)}, o.Config.LLVMFlags()...)
	if llc.version == lastTypedPointers && opaquePointer.MatchString(llc.text) {
		flags = append(flags, "-opaque-pointers")
	}
	return flags, nil
}

// keyOf returns the name of the option that an argument sets, or "" if it is a value.
func keyOf(arg string) string {
	name, _, _ := strings.Cut(strings.TrimLeft(arg, "-"), "=")
	switch {
	case !strings.HasPrefix(arg, "-"):
		return ""
	case len(name) == len("O2") && name[0] == 'O':
		return "O"
	}
	return strings.Replace(name, "march", "mtriple", 1)
}

// repeatable matches the options whose values add up.
var repeatable = lazy.MustCompile(`^(?:|opt-disable|load.*|print-.*)$`)

// overriding returns arguments without any that a later one sets again. Neighbours that name passes add up.
func overriding(args []string) (kept []string) {
	args = slices.Clone(args)
	for i, arg := range args {
		if passes, runs := strings.CutPrefix(arg, "-run-pass="); runs && i+1 < len(args) && keyOf(args[i+1]) == "run-pass" {
			args[i+1] = strings.Replace(args[i+1], "=", "="+passes+",", 1)
		}
		key := keyOf(arg)
		if repeatable.MatchString(key) || !slices.ContainsFunc(args[i+1:], func(later string) bool { return keyOf(later) == key }) {
			kept = append(kept, arg)
		}
	}
	return kept
}
