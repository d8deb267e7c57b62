// Package pipeline takes the functions of one input through the IR passes and
// the back end. Every subcommand and the debugger compile through it, so they
// all run the same code; the only difference is whether a recorder is attached.
//
// Functions compile one by one, on demand. What a caller needs from a callee, a
// body to inline or finished code, is computed once, unrecorded, and is then fixed.
package pipeline

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"wavestep/backend"
	"wavestep/ir"
	"wavestep/ir/parse"
	"wavestep/ir/source"
	"wavestep/ir/target"
	"wavestep/ir/trace"
	"wavestep/passes"
	"wavestep/session/symbol"
)

// Pipeline is an input with a configuration. It never changes, and is safe for
// concurrent use. A what-if is another Pipeline, which shares no result with it.
type Pipeline struct {
	input   Input
	config  Config
	triple  string         // the one in force for IR that states none
	options target.Options // the configuration's, with the CPU resolved
	module  *ir.Module
	calls   *callGraph
	skips   map[ir.Name]map[trace.Decision]bool

	bodies memo[inlineKey, *ir.Function]
	code   memo[*ir.Global, *backend.Result]
	cache  backend.Cache
}

// Open reads an input. The bodies of its functions are read when they are needed.
func Open(in Input, config Config) (*Pipeline, error) {
	return (&Pipeline{input: in}).With(config)
}

// With returns a pipeline for the same input, with the same decisions skipped.
func (p *Pipeline) With(config Config) (*Pipeline, error) {
	next := &Pipeline{input: p.input, config: config, options: config.Options, module: p.module, calls: p.calls, skips: p.skips}
	var err error
	if next.triple, next.options.CPU, err = config.resolveTarget(p.input.Text); err != nil {
		return nil, err
	}
	if cpu := next.options.CPU; next.module == nil && config.Backend && cpu != nil && !cpu.Assumed {
		go backend.ReadTables(cpu)
	}
	if next.module == nil || next.triple != p.triple {
		next.calls = &callGraph{nodes: map[*ir.Global]*callNode{}}
		if next.module, err = parse.ModuleFor(p.input.Name, p.input.Text, next.triple); err != nil {
			return nil, err
		}
		next.module.DefaultTriple = next.triple
	}
	if cpu, arch := next.options.CPU, target.ArchOf(next.module.Triple); config.Options.CPU == nil && cpu != nil && arch != "" && arch != cpu.Arch() {
		next.options.CPU = nil // it only came with a triple that the IR's own overrides
	}
	return next, nil
}

// Extended returns a pipeline for the input followed by more text, with the same
// configuration and the same decisions skipped.
func (p *Pipeline) Extended(text string) (*Pipeline, error) {
	return (&Pipeline{input: Input{p.input.Name, p.input.Text + "\n" + text}, skips: p.skips}).With(p.config)
}

// Skipping returns a pipeline in which some more decisions about a function are skipped.
func (p *Pipeline) Skipping(g *ir.Global, decisions ...trace.Decision) *Pipeline {
	next := p.withOwnSkips(g)
	for _, decision := range decisions {
		next.skips[g.Name][decision] = true
	}
	return next
}

// Allowing returns a pipeline in which a decision about a function is no longer skipped.
func (p *Pipeline) Allowing(g *ir.Global, decision trace.Decision) *Pipeline {
	next := p.withOwnSkips(g)
	delete(next.skips[g.Name], decision)
	return next
}

// withOwnSkips returns a copy, without results, in which a function's skips may be changed.
func (p *Pipeline) withOwnSkips(g *ir.Global) *Pipeline {
	skips, own := map[ir.Name]map[trace.Decision]bool{}, map[trace.Decision]bool{}
	maps.Copy(skips, p.skips)
	maps.Copy(own, p.skips[g.Name])
	skips[g.Name] = own
	return &Pipeline{input: p.input, config: p.config, triple: p.triple, options: p.options, module: p.module, calls: p.calls, skips: skips}
}

// Skips reports whether a decision about a function is skipped.
func (p *Pipeline) Skips(g *ir.Global, decision trace.Decision) bool {
	return p.skips[g.Name][decision]
}

// NumSkips returns how many decisions are skipped, in all functions.
func (p *Pipeline) NumSkips() (n int) {
	for _, decisions := range p.skips {
		n += len(decisions)
	}
	return n
}

// Input returns the input.
func (p *Pipeline) Input() Input { return p.input }

// Config returns the configuration as it was given.
func (p *Pipeline) Config() Config { return p.config }

// Options returns the options in force, with the CPU that the RUN line or the triple implies.
func (p *Pipeline) Options() *target.Options { return new(p.options) }

// Module returns the input's module.
func (p *Pipeline) Module() *ir.Module { return p.module }

// FunctionName returns the name by which users know a function: without its @ and its quotes.
func FunctionName(g *ir.Global) string {
	if g.Name.Text == "" {
		return g.Name.String()
	}
	return source.Printable(g.Name.Text)
}

// Functions returns the function of a name or, for "", every definition in the order of the file.
func (p *Pipeline) Functions(name string) ([]*ir.Global, error) {
	all := slices.Collect(p.module.Definitions())
	if name == "" {
		return all, nil
	}
	names := make([]string, len(all))
	for i, g := range all {
		names[i] = FunctionName(g)
	}
	bare := symbol.Bare(name)
	// What a pass splits off a function stays with that function.
	for _, spelling := range []string{name, bare, strings.TrimSuffix(bare, ".body")} {
		if i := slices.Index(names, spelling); i >= 0 {
			return all[i : i+1], nil
		}
	}
	if g := p.module.Lookup(ir.Name{Text: bare}); g != nil && g.Kind == ir.FunctionGlobal {
		return nil, fmt.Errorf("%s only declares %v", p.input.Name, g)
	}
	i, err := symbol.Find(names, name, p.input.Name+" does not define it")
	if err != nil {
		return nil, err
	}
	return all[i : i+1], nil
}

// Body returns a new copy of a function after the IR passes. With a
// *[passes.InvalidError] it also returns the function as that pass left it.
func (p *Pipeline) Body(g *ir.Global) (*ir.Function, error) { return p.after(g, p.config.Passes) }

func (p *Pipeline) after(g *ir.Global, list []passes.Pass) (*ir.Function, error) {
	f, err := g.Body()
	if err != nil {
		return nil, err
	}
	if len(p.skips[g.Name]) > 0 {
		p.attachRecorder(f) // only a recorder skips
	}
	return f, p.runPasses(g, f, list)
}

func (p *Pipeline) attachRecorder(f *ir.Function) *trace.Recorder {
	rec := trace.NewRecorder()
	rec.Skip = p.skips[f.Global().Name]
	f.Record(rec)
	return rec
}

func (p *Pipeline) runPasses(g *ir.Global, f *ir.Function, list []passes.Pass) error {
	for i, pass := range list {
		if err := pass.Run(f, passes.Env{Options: &p.options, Callee: p.inlinable(g, f, list[:i+1])}); err != nil {
			return err
		}
	}
	return nil
}

// Compile returns a function's finished code, without its machine IR.
func (p *Pipeline) Compile(g *ir.Global) (*backend.Result, error) {
	g = p.module.Lookup(g.Name) // a pass may have given its function another header
	return p.code.get(g, func() (*backend.Result, error) {
		f, err := p.Body(g)
		if err != nil {
			return nil, err
		}
		result, err := p.runBackend(g, f)
		result.Unit = nil
		return result, err
	})
}

func (p *Pipeline) runBackend(g *ir.Global, f *ir.Function) (*backend.Result, error) {
	result, err := backend.Compile(f, backend.Env{Options: &p.options, Verify: p.config.Verify, Cache: &p.cache,
		Body: func(callee *ir.Global) (*ir.Function, error) { return p.Body(p.module.Lookup(callee.Name)) },
		Callee: func(callee *ir.Global) (*backend.Result, error) {
			if err := p.mayWaitFor(callee, g); err != nil {
				return nil, err
			}
			return p.Compile(callee)
		}})
	if err == nil {
		p.config.dispatch(result.Functions)
	}
	return result, err
}
