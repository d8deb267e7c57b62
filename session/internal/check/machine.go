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

const notSimulated = "the machine code was not compared: "

// compareMachineCode compiles the functions, and runs the code on inputs that the IR passed.
func (c *checker) compareMachineCode(functions []*ir.Global) (*Finding, error) {
	for _, g := range functions {
		switch _, err := c.compiler.Compile(g); {
		case c.ctx.Err() != nil:
			return nil, c.ctx.Err()
		case errors.Is(err, errors.ErrUnsupported):
			c.noteGap(g, notSimulated+err.Error())
		case err != nil:
			return c.blameFailure(g, err)
		}
	}
	for batch := range slices.Chunk(c.machines(), batchSize) {
		// One kernel that cannot be built spoils only the sharing.
		shared, sharedErr := build(batch[0].compiler, batch...)
		for _, m := range batch {
			code, err := shared, sharedErr
			if err != nil && len(batch) > 1 {
				code, err = build(m.compiler, m)
			}
			if err != nil {
				c.noteGap(m.global, notSimulated+firstLine(err.Error()))
			} else if finding, err := m.check(code); finding != nil || err != nil {
				return finding, err
			}
		}
	}
	return nil, nil
}

// batchSize is how many kernels share an assembly file, which has all the module's data.
const batchSize = 64

// machine runs a subject's machine code.
type machine struct {
	*subject
	compiler *pipeline.Pipeline // of the module with the harnesses
	kernel   ir.Name
	harness  *harness // nil if the subject is the kernel
}

// machines returns one for each subject that has inputs, and a kernel to give them to.
func (c *checker) machines() []*machine {
	var machines []*machine
	var text strings.Builder
	for _, s := range c.subjects {
		m := &machine{subject: s, compiler: c.compiler, kernel: s.global.Name}
		if len(s.agreed) == 0 {
			continue
		}
		if !s.launchable() {
			if m.harness = newHarness(s.global, s.agreed); m.harness == nil || s.cpu.Arch() == target.R600 {
				c.noteGap(s.global, notSimulated+"no kernel can call it")
				continue
			}
			m.kernel = m.harness.name("")
			text.WriteString(m.harness.text())
		}
		machines = append(machines, m)
	}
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
	Simulator
	text      string
	functions []*backend.Code
}

func build(compiler *pipeline.Pipeline, machines ...*machine) (*executable, error) {
	var kernels []*ir.Global
	for _, m := range machines {
		kernel := compiler.Module().Lookup(m.kernel)
		if kernel == nil {
			return nil, errors.New("no kernel can call it")
		}
		kernels = append(kernels, kernel)
	}
	needed := map[*ir.Global]bool{}
	for _, g := range calleesFirst(kernels) {
		needed[g] = true
	}
	var text strings.Builder
	functions, err := backend.WriteModule(&text, compiler.Module(), backend.Output{Options: compiler.Options()},
		func(g *ir.Global) (*backend.Result, error) {
			if !needed[g] {
				return &backend.Result{}, nil
			}
			return compiler.Compile(g)
		})
	if err != nil {
		return nil, err
	}
	assembly := text.String()
	if spoil := machines[0].request.miscompile; spoil != nil {
		assembly = spoil.Replace(assembly)
	}
	program, err := Load("assembly", assembly)
	return &executable{program, assembly, functions}, err
}

func (m *machine) check(code *executable) (*Finding, error) {
	if err := m.ctx.Err(); err != nil {
		return nil, err
	}
	m.original = m.reference(false)
	defer func() { m.original = nil }()
	gap, simulated := "no input can be given as a launch", false
	for _, in := range m.agreed {
		t := m.adapt(in)
		if t == nil {
			continue
		}
		switch v := m.simulate(t, code); {
		case v.differs != "":
			return m.blame(t, code, v)
		case v.unsure != "" && t.number > 0:
			m.noteGap(m.global, fmt.Sprintf("launch %d, in machine code: %s", t.number, v.unsure))
		case v.unsure != "":
			gap = v.unsure
		case t.number > 0:
			for _, g := range t.want.Called {
				m.coverage[g.Name].Simulated++
			}
			simulated = true
		default:
			m.coverage[m.global.Name].Simulated++
			simulated = true
		}
	}
	if !simulated {
		m.noteGap(m.global, notSimulated+gap)
	}
	return nil, nil
}

func firstLine(text string) string {
	line, _, _ := strings.Cut(text, "\n")
	return line
}

// adapt returns a trial whose expectation holds for the simulator, where objects lie
// elsewhere and a kernel starts only from a launch. It returns nil if there is none.
func (m *machine) adapt(in input) *trial {
	adapted := &trial{subject: m.subject, input: in}
	if adapted.call.Movable = true; m.harness == nil && in.launch == nil {
		if adapted.launch = launchOf(in.call); adapted.launch == nil {
			return nil
		}
	}
	var err error
	if adapted.want, err = adapted.run(m.original, m.request.Limits); err != nil {
		return nil
	}
	return adapted
}

// launchOf returns the launch that passes a kernel the arguments of a call, or nil if none can.
func launchOf(call interp.Call) *launch.Launch {
	g := call.Function
	size := []uint32{max(call.Group[0], 1), max(call.Group[1], 1), max(call.Group[2], 1)}
	l := &launch.Launch{Kernel: g.Name.Text, Grid: size, Group: size}
	objects := 0
	for i, arg := range call.Args {
		switch t := valueType(g, i); {
		case arg.Data != nil && !t.IsPointer():
			l.Args = append(l.Args, launch.Arg{Kind: launch.Value, Data: arg.Data})
			continue
		case arg.Data != nil || arg.Object < objects: // null, or an alias
			return nil
		case t.Space == ir.LocalSpace:
			l.Args = append(l.Args, launch.Arg{Kind: launch.Local, Size: uint64(len(call.Objects[arg.Object].Data))})
		case t.Space == ir.FlatSpace && g.Module.Layout.Bits(t) == 64 || t.Space == ir.GlobalSpace || t.Space == ir.ConstantSpace:
			l.Args = append(l.Args, launch.Arg{Kind: launch.Buffer, Data: call.Objects[arg.Object].Data})
		default:
			return nil
		}
		objects++
	}
	return l
}

func (m *machine) simulate(t *trial, code *executable) verdict {
	l := t.launch
	if m.harness != nil {
		l = new(m.harness.launch(t.call))
	}
	limits, _ := t.limits()
	result, err := code.Run(*l, limits)
	if err != nil {
		_, isFault := errors.AsType[*launch.Fault](err)
		excused := errors.Is(err, errors.ErrUnsupported) || errors.Is(err, launch.ErrStepLimit) || errors.Is(err, launch.ErrMemoryLimit)
		return t.judge(nil, err, isFault && !excused)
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
	return t.judge(got, nil, false)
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
