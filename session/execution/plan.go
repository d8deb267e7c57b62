package execution

import (
	"context"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"wavestep/backend"
	"wavestep/backend/gcn/object"
	"wavestep/ir/launch"
	"wavestep/ir/source"
	"wavestep/samples"
	"wavestep/session/binary"
	"wavestep/session/check"
	"wavestep/session/compiler"
	"wavestep/session/pipeline"
	"wavestep/session/symbol"
	"wavestep/session/transcript"
	"wavestep/session/view"
)

// Plan says on which inputs a session executes code.
type Plan struct {
	// Launches are the inputs. With none, they are made from Seed.
	Launches []launch.Launch
	Seed     uint64
	Limits   launch.Limits
}

// SampleLaunches returns those of the sample that a FILE argument names, or nil.
func SampleLaunches(file string) []launch.Launch {
	name, isSample := strings.CutPrefix(file, pipeline.SamplePrefix)
	if sample, _ := samples.Lookup(strings.TrimSuffix(name, ".ll")); isSample && sample.Launch != "" {
		launches, _ := launch.Parse(file, sample.Launch) // a test reads them all
		return launches
	}
	return nil
}

// Check returns the options that check a function, or with "" all, on the same inputs.
func (p Plan) Check(c compiler.Compiler, function string) check.Options {
	launches := slices.Clone(p.Launches)
	for i, l := range launches {
		if found, _ := c.Functions(l.Kernel); len(found) == 1 && symbol.Full(found[0].Name) != found[0].Name { // the check reports one that is missing
			launches[i].Kernel = found[0].Name
		}
	}
	return check.Options{Function: function, Launches: launches, Seed: p.Seed, Limits: p.Limits}
}

// Choose returns the number, from 1, of the first launch of a function, or else 1; or 0 if there is none at all.
func (p Plan) Choose(function string) int {
	first := slices.IndexFunc(p.Launches, func(l launch.Launch) bool { return symbol.Names(l.Kernel, function) })
	return min(max(first, 0)+1, len(p.Launches))
}

// Target returns the execution of a compiler's code: of the launch with a number or, for 0, on an input made from the IR of a function.
func (p Plan) Target(ctx context.Context, c compiler.Compiler, number int, function string) (*Target, error) {
	if number == 0 {
		e, err := check.Example(ctx, c, check.Options{Function: function, Seed: p.Seed, Limits: p.Limits})
		if err != nil {
			return nil, fmt.Errorf("%w; --launch gives one", err)
		}
		return Checked(c, e, "There is no --launch, so this runs on an input made as `check` makes them")
	}
	l := p.Launches[number-1]
	about := fmt.Sprintf("Launch %d of %d: @%s on a grid of %v, in groups of %v.", number, len(p.Launches), source.Printable(symbol.Short(l.Kernel)), l.Grid, l.Group)
	if code, finished := c.(*binary.File); finished {
		return p.ofCode(code, l, about)
	}
	e, err := check.Launched(c, l)
	if err != nil {
		return nil, err
	}
	program, err := assemble(e.Assembly)
	return &Target{compiler: c, program: program, assembly: e.Assembly, launch: e.Launch, limits: p.Limits, about: about}, err
}

func (p Plan) ofCode(code *binary.File, l launch.Launch, about string) (*Target, error) {
	program, kernel, err := code.Link(l.Kernel)
	l.Kernel = kernel
	return &Target{compiler: code, program: program, launch: l, limits: p.Limits, about: about}, err
}

// Drafted returns the execution of finished code, which has no IR to make inputs from, on a launch made from its metadata.
func (p Plan) Drafted(code *binary.File, l launch.Launch) (*Target, error) {
	const sentence = "There is no --launch, so this runs on one made as `wavestep launch` makes them"
	t, err := p.ofCode(code, l, fmt.Sprintf("%s: @%s on a grid of %v.", sentence, source.Printable(symbol.Short(l.Kernel)), l.Grid))
	t.notice = sentence + "; `print launch` shows it."
	return t, err
}

// Checked returns the execution of code on one of a check's inputs. The sentence says why on that.
func Checked(c compiler.Compiler, e *check.Execution, sentence string) (*Target, error) {
	program, err := assemble(e.Assembly)
	t := &Target{compiler: c, program: program, assembly: e.Assembly, launch: e.Launch, limits: e.Limits, about: sentence + ": " + e.Input + "."}
	if e.Callee != "" {
		t.about += fmt.Sprintf("\nA kernel made for the purpose calls it, and stores its result in buffer 0; `break @%s` and `continue` lead there.", e.Callee)
	}
	t.notice = sentence + "; `print launch` shows it."
	return t, err
}

func assemble(text string) (*object.Program, error) {
	program, err := backend.Assemble("assembly", text, nil)
	if errors.Is(err, backend.ErrOnlyRuns) {
		return nil, errors.New("only GCN code can be stepped, and this is for R600; `wavestep run` executes it")
	}
	return program, err
}

var argKinds = [...]string{launch.Buffer: "buffer", launch.Value: "value", launch.Local: "local", launch.Alias: "alias"}

// Pack writes the plan into a transcript's header, as a launch file that names no other file.
func (p Plan) Pack(h *transcript.Header) {
	h.Inputs = transcript.Inputs{Seed: p.Seed, Steps: p.Limits.Steps, Memory: p.Limits.Memory, EarlyExit: p.Limits.EarlyExit}
	if p.Launches != nil {
		h.Launch = json.RawMessage(launch.Format(p.Launches...))
	}
}

// Unpack is the inverse of [Plan.Pack].
func Unpack(h transcript.Header) (p Plan, err error) {
	p = Plan{Seed: h.Seed, Limits: launch.Limits{Steps: h.Steps, Memory: h.Memory, EarlyExit: h.EarlyExit}}
	if h.Launch != nil {
		p.Launches, err = launch.Parse("the transcript's launch", string(h.Launch))
	}
	return p, err
}

// Arguments words the launch's arguments, a line for each.
func (t *Timeline) Arguments() string {
	var rows []string
	for i, arg := range t.target.launch.Args {
		content := view.Count(int(arg.Len()), "byte")
		switch arg.Kind {
		case launch.Value:
			content += ": " + hex.EncodeToString(arg.Data)
		case launch.Alias:
			content = fmt.Sprint("points into argument ", arg.Of)
		default:
		}
		if arg.Offset != 0 {
			content += fmt.Sprint(", passed from offset ", arg.Offset)
		}
		rows = append(rows, fmt.Sprintf("%d\t%s\t%s", i, argKinds[arg.Kind], content))
	}
	return view.Table("  ", rows)
}
