package check

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"wavestep/backend"
	"wavestep/ir"
	"wavestep/ir/interp"
	"wavestep/ir/launch"
	"wavestep/ir/target"
	"wavestep/session/pipeline"
)

// compareMachineCode compiles the functions, and runs the code on inputs that the IR passed.
func (c *checker) compareMachineCode(functions []*ir.Global) (*Finding, error) {
	for _, g := range functions {
		switch _, err := c.compiler.Compile(g); {
		case c.ctx.Err() != nil:
			return nil, c.ctx.Err()
		case err != nil && !errors.Is(err, errors.ErrUnsupported):
			return c.blameFailure(g, err)
		}
	}
	var attempts []attempt
	defer func() { accountMachineCode(attempts) }()
	size := batchSize
	for machines := c.machines(functions); len(machines) > 0; {
		batch := machines[:min(size, len(machines))]
		machines = machines[len(batch):]
		// One kernel that cannot be built spoils only the sharing.
		shared, sharedErr := build(batch[0].compiler, batch...)
		if sharedErr == nil {
			size = max(batchSize, len(shared.functions))
		}
		for _, m := range batch {
			code, unbuilt := shared, sharedErr
			if unbuilt != nil && len(batch) > 1 {
				code, unbuilt = build(m.compiler, m)
			}
			made, finding, err := m.check(code, unbuilt)
			attempts = append(attempts, made...)
			if finding != nil || err != nil {
				return finding, err
			}
		}
	}
	return nil, nil
}

// batchSize is how many kernels share an assembly file at least, since it has all the module's
// data. More do if they have many callees, which each file would repeat.
const batchSize = 64

// machine runs a subject's machine code.
type machine struct {
	*subject
	compiler *pipeline.Pipeline // of the module with the harnesses
	kernel   ir.Name
	harness  *harness // nil if the subject is the kernel
	standIns *standIns
	// restOfLDS is set for LLVM's code with dynamic LDS, which GlobalISel leaves out of the metadata.
	restOfLDS bool
}

func (s *subject) newMachine(standIns *standIns) *machine {
	m := &machine{subject: s, compiler: s.compiler, kernel: s.global.Name, standIns: standIns}
	m.restOfLDS = s.request.Foreign != nil && pipeline.UsesDynamicLDS(s.global)
	if !s.launchable() {
		m.harness = newHarness(s.global, s.kept)
		m.kernel = m.harness.name("")
	}
	return m
}

var errNoHarness = errors.New("no kernel can call it")

// machines returns one for each subject that has inputs. The functions are all that may run.
func (c *checker) machines(functions []*ir.Global) []*machine {
	var machines []*machine
	var text strings.Builder
	standIns := newStandIns(functions)
	for _, s := range c.subjects {
		if len(s.kept) == 0 {
			continue
		}
		m := s.newMachine(standIns)
		if m.harness != nil && m.harness.possible() && s.cpu.Arch() != target.R600 {
			if _, refusal := c.compiler.Compile(s.global); refusal == nil {
				text.WriteString(m.harness.text())
			}
		}
		machines = append(machines, m)
	}
	text.WriteString(standIns.text())
	if text.Len() == 0 {
		return machines
	}
	// If this fails, the functions without a kernel say so when they are built.
	if extended, err := c.compiler.Extended(text.String()); err == nil {
		for _, m := range machines {
			m.compiler = extended
		}
	}
	return machines
}

// executable is some kernels with all that they call, ready to run.
type executable struct {
	backend.Program
	text      string
	functions []*backend.Code
}

func build(compiler *pipeline.Pipeline, machines ...*machine) (*executable, error) {
	var kernels []*ir.Global
	for _, m := range machines {
		// The function's own refusal says more than that of a kernel which calls it.
		if _, err := m.checker.compiler.Compile(m.global); err != nil {
			return nil, err
		}
		kernel := compiler.Module().Lookup(m.kernel)
		if kernel == nil {
			return nil, errNoHarness
		}
		kernels = append(kernels, kernel)
	}
	standIns, links := machines[0].standIns.link(compiler, kernels)
	assembly, functions, err := assemblyOf(compiler, append(kernels, standIns...))
	if err != nil {
		return nil, err
	}
	if i := slices.IndexFunc(functions, func(f *backend.Code) bool { return f.Warning != "" }); i >= 0 {
		return nil, errors.New(functions[i].Warning) // a trap stands in its place
	}
	assembly += links
	if spoil := machines[0].request.miscompile; spoil != nil {
		assembly = spoil.Replace(assembly)
	}
	program, err := backend.Load("assembly", assembly)
	return &executable{program, assembly, functions}, err
}

// assemblyOf returns a file with some functions and all that they call.
func assemblyOf(p *pipeline.Pipeline, roots []*ir.Global) (string, []*backend.Code, error) {
	needed := map[*ir.Global]bool{}
	for _, g := range calleesFirst(roots) {
		needed[g] = true
	}
	var text strings.Builder
	functions, err := backend.WriteModule(&text, p.Module(), backend.Output{Options: p.Options()}, func(g *ir.Global) (*backend.Result, error) {
		if !needed[g] {
			return &backend.Result{}, nil
		}
		return p.Compile(g)
	})
	return text.String(), functions, err
}

// try runs one input on some code, unless there is none.
func (m *machine) try(in input, code *executable, unbuilt error) (*trial, verdict) {
	if unbuilt != nil {
		return nil, verdict{unsure: unbuilt.Error()}
	}
	t, err := m.adapt(in, machineLevel)
	if err != nil {
		return nil, verdict{unsure: err.Error()}
	}
	v := m.simulate(t, code)
	if v.differs != "" && code.text != "" && m.cpu.Arch() != target.R600 {
		v.execution = m.execution(t, code)
	}
	return t, v
}

// check runs the kept inputs on some code, or notes why there is none.
func (m *machine) check(code *executable, unbuilt error) (attempts []attempt, finding *Finding, err error) {
	m.forgetLargePrograms()
	for _, in := range m.kept {
		if err := m.ctx.Err(); err != nil {
			return nil, nil, err
		}
		t, v := m.try(in, code, unbuilt)
		if v.differs != "" {
			finding, err = m.blame(t, code, v)
			return attempts, finding, err
		}
		attempts = append(attempts, attempt{m.subject, in, v.unsure})
	}
	return attempts, nil, nil
}

func firstLine(text string) string {
	line, _, _ := strings.Cut(text, "\n")
	return line
}

// adapt returns a trial whose expectation holds where objects lie elsewhere, and a kernel
// starts only from a launch.
func (m *machine) adapt(in input, level level) (t *trial, err error) {
	t = &trial{subject: m.subject, input: in, level: level}
	t.call.Movable = true
	if m.harness == nil && in.launch == nil {
		t.launch = launchOf(in.call)
		if t.launch == nil {
			return nil, errors.New("no launch can pass its arguments")
		}
	}
	if t.want, err = t.run(t.program(reference, level), m.request.Limits); err != nil {
		return nil, fmt.Errorf("on a device the original fails: %w", err)
	}
	return t, nil
}

// launchOf returns the launch that passes a kernel the arguments of a call, or nil if none can.
func launchOf(call interp.Call) *launch.Launch {
	g, l := call.Function, call.Grid()
	l.Kernel = g.Name.Text
	owners := map[int]int{} // by object, the first argument that points into it
	for i, arg := range call.Args {
		if arg.Data != nil {
			l.Args = append(l.Args, launch.Arg{Kind: launch.Value, Data: arg.Data})
			continue
		}
		t, object := valueType(g, i), call.Objects[arg.Object]
		passed := launch.Arg{Offset: uint64(arg.Offset)}
		owner, isAlias := owners[arg.Object]
		isGlobal := t.Space == ir.FlatSpace && g.Module.Layout.Bits(t) == 64 || t.Space == ir.GlobalSpace || t.Space == ir.ConstantSpace
		switch {
		case t.Space != ir.LocalSpace && (!isGlobal || poolOf(object.Space) != globalPool):
			return nil
		case isAlias:
			passed.Kind, passed.Of = launch.Alias, owner
		case isGlobal:
			passed.Kind, passed.Data, owners[arg.Object] = launch.Buffer, object.Data, i
		default:
			passed.Kind, passed.Size, owners[arg.Object] = launch.Local, uint64(len(object.Data)), i
		}
		l.Args = append(l.Args, passed)
	}
	return &l
}

// launchFor returns the launch that runs a trial as machine code.
func (m *machine) launchFor(t *trial) (l launch.Launch) {
	if m.harness != nil {
		l = m.harness.launch(t.call)
	} else {
		l = *t.launch
	}
	l.Variables = m.standIns.results(t.world)
	return l
}

func (m *machine) simulate(t *trial, code *executable) verdict {
	l := m.launchFor(t)
	var result *launch.Result
	neverEnds, err := t.execute(func(limits launch.Limits) (err error) {
		limits.Sanitized, limits.RestOfLDS = !m.request.NoFindings, m.restOfLDS
		result, err = code.Run(l, limits)
		return err
	})
	v := m.judgeRun(t, result, err, neverEnds)
	if v.differs != "" && m.request.Foreign != nil {
		if licence := m.codeLicence(result, v.err); licence != "" {
			return t.excuse("the machine code", licence)
		}
	}
	return v
}

// judgeRun compares what machine code has left, or how it has failed, with the original's run.
func (m *machine) judgeRun(t *trial, result *launch.Result, err error, neverEnds bool) verdict {
	if err != nil {
		_, isFault := errors.AsType[*launch.Fault](err)
		excused := errors.Is(err, errors.ErrUnsupported) || errors.Is(err, launch.ErrStepLimit) || errors.Is(err, launch.ErrMemoryLimit)
		return t.judge(nil, err, neverEnds || isFault && !excused)
	}
	got := &interp.Outcome{}
	if m.harness != nil {
		got = m.harness.outcome(t.call, result)
	} else {
		for _, buffer := range result.Buffers {
			got.Memory = append(got.Memory, interp.Bytes{Data: buffer})
		}
	}
	got.Variables = t.variablesOf(result)
	if got.Effects, err = m.standIns.effects(result); err != nil {
		return verdict{unsure: err.Error()}
	}
	v := t.judge(got, nil, false)
	if v.differs == "" {
		return cmp.Or(t.judgeFindings(result.Findings), v)
	}
	return v
}

// variablesOf returns the variables that machine code changed, or nil if its simulator cannot tell.
func (t *trial) variablesOf(result *launch.Result) map[ir.Name]interp.Bytes {
	if result.Variables == nil {
		return nil
	}
	variables := map[ir.Name]interp.Bytes{}
	for name, want := range t.want.Variables {
		if name.Text == "" { // only the back end knows its symbol, so it is not compared
			variables[name] = want
		}
	}
	for symbol, data := range result.Variables {
		// llc puts .L before a private symbol.
		if g := cmp.Or(t.module.Lookup(ir.Name{Text: symbol}), t.module.Lookup(ir.Name{Text: strings.TrimPrefix(symbol, ".L")})); g != nil {
			variables[g.Name] = interp.Bytes{Data: make([]byte, t.module.Layout.Size(g.ValueType))}
			copy(variables[g.Name].Data, data)
		}
	}
	return variables
}
