package check

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"wavestep/backend"
	"wavestep/backend/gcn/sim"
	"wavestep/ir"
	"wavestep/ir/interp"
	"wavestep/ir/launch"
	"wavestep/ir/target"
	"wavestep/session/pipeline"
)

const notSimulated = "the machine code did not run: "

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
	harnesses, text := map[*subject]*harness{}, strings.Builder{}
	for _, s := range c.subjects {
		if len(s.agreed) > 0 && !s.global.IsKernel() {
			if harnesses[s] = newHarness(s.global, s.agreed); harnesses[s] != nil {
				text.WriteString(harnesses[s].text())
			}
		}
	}
	extended, extendErr := c.compiler, error(nil)
	if text.Len() > 0 {
		extended, extendErr = c.compiler.Extended(text.String())
	}
	for _, s := range c.subjects {
		m := &machine{subject: s, compiler: c.compiler, kernel: s.global.Name, harness: harnesses[s]}
		switch {
		case len(s.agreed) == 0:
			continue
		case s.global.IsKernel():
		case m.harness == nil || extendErr != nil:
			c.noteGap(s.global, notSimulated+"no kernel can call it")
			continue
		default:
			m.compiler, m.kernel = extended, m.harness.name("")
		}
		if finding, err := m.check(); finding != nil || err != nil {
			return finding, err
		}
	}
	return nil, nil
}

// machine runs a subject's machine code.
type machine struct {
	*subject
	compiler *pipeline.Pipeline // of the module that has the kernel
	kernel   ir.Name
	harness  *harness // nil if the subject is the kernel
}

// executable is a kernel with all that it calls, ready to run.
type executable struct {
	*sim.Program
	text      string
	functions []*backend.Code
}

func (m *machine) build(compiler *pipeline.Pipeline) (*executable, error) {
	kernel := compiler.Module().Lookup(m.kernel)
	if cpu, err := compiler.Options().CPUFor(kernel); err == nil && cpu.Arch() != target.GCN {
		return nil, fmt.Errorf("there is no simulator for %v", cpu)
	}
	needed := calleesFirst([]*ir.Global{kernel})
	var text strings.Builder
	functions, err := backend.WriteModule(&text, compiler.Module(), backend.Output{Options: compiler.Options()},
		func(g *ir.Global) (*backend.Result, error) {
			if !slices.Contains(needed, g) {
				return &backend.Result{}, nil
			}
			return compiler.Compile(g)
		})
	if err != nil {
		return nil, err
	}
	program, err := sim.Load("assembly", text.String())
	return &executable{program, text.String(), functions}, err
}

func (m *machine) check() (*Finding, error) {
	code, err := m.build(m.compiler)
	if err != nil {
		m.noteGap(m.global, notSimulated+firstLine(err))
		return nil, nil
	}
	gap, simulated := "no input can be given as a launch", false
	for _, t := range m.agreed {
		if t = m.adapt(t); t == nil {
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

func firstLine(err error) string {
	line, _, _ := strings.Cut(err.Error(), "\n")
	return line
}

// adapt returns a trial whose expectation holds for the simulator, where objects lie
// elsewhere and a kernel starts only from a launch. It returns nil if there is none.
func (m *machine) adapt(t *trial) *trial {
	if t.launch != nil {
		return t
	}
	adapted := &trial{subject: t.subject, input: t.input}
	if adapted.call.Movable = true; m.harness == nil {
		if adapted.launch = launchOf(t.call); adapted.launch == nil {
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
	l := &launch.Launch{Kernel: g.Name.Text, Grid: call.Group[:], Group: call.Group[:]}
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
		case t.Space == ir.FlatSpace || t.Space == ir.GlobalSpace || t.Space == ir.ConstantSpace:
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
		_, isFault := errors.AsType[*sim.Fault](err)
		excused := errors.Is(err, errors.ErrUnsupported) || errors.Is(err, launch.ErrStepLimit) || errors.Is(err, launch.ErrMemoryLimit)
		return t.judge(nil, err, isFault && !excused)
	}
	if m.harness != nil {
		return t.judge(m.harness.outcome(t.call, result), nil, false)
	}
	got := &interp.Outcome{}
	for _, buffer := range result.Buffers {
		got.Memory = append(got.Memory, interp.Bytes{Data: buffer})
	}
	return t.judge(got, nil, false)
}
