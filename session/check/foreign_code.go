package check

import (
	"cmp"
	"errors"
	"fmt"
	"strings"

	"wavestep/backend"
	"wavestep/backend/gcn/isa"
	"wavestep/ir"
	"wavestep/ir/lazy"
	"wavestep/ir/target"
	"wavestep/session/pipeline"
)

// Another compiler's assembly is linked with a second file, which our back end compiles: a
// harness for each plain function, and the stand-ins. So no program is started for a check.

// foreignCode is the check of another compiler's machine code.
type foreignCode struct {
	*checker
	machines map[*subject]*foreignMachine
	// support is the second file.
	support string
	states  map[int]state
}

func (c *checker) compareForeignCode(trials []*trial) (*Finding, error) {
	f := c.newForeignCode()
	assembly, unloaded := f.loadAssembly()
	var attempts []attempt
	defer func() { accountMachineCode(attempts) }()
	for _, asIR := range trials {
		if err := c.ctx.Err(); err != nil {
			return nil, err
		}
		m, code, unbuilt, stage := f.machines[asIR.subject], assembly, unloaded, len(c.request.Foreign.MachineStages)
		if f.needsLastState(m, unloaded) {
			stage--
			last := f.state(stage)
			code, unbuilt = &executable{Program: last.code}, last.unbuilt
		}
		t, v := m.try(asIR.input, code, cmp.Or(m.unlinked, unbuilt))
		if licence := c.licences[asIR]; v.differs != "" && licence != "" {
			v = t.excuse("the machine code", licence)
		}
		if v.differs != "" {
			t.skipped = asIR.skipped
			return f.blamePass(m, t, v, stage)
		}
		attempts = append(attempts, attempt{asIR.subject, asIR.input, v.unsure})
	}
	return nil, nil
}

// needsLastState reports whether the last machine IR must stand in for the assembly. Outside HSA,
// only machine IR says where a kernel's arguments go; and only that of a shader can be called.
func (f *foreignCode) needsLastState(m *foreignMachine, unloaded error) bool {
	isOtherKernel := m.harness == nil && target.ABIOf(f.module).OS != target.HSA
	return len(f.request.Foreign.MachineStages) > 0 && m.unlinked == nil && isa.For(m.cpu) != nil && (unloaded != nil || isOtherKernel || m.global.IsShader())
}

// foreignMachine is a subject's machine, with why no kernel can call it if none can.
type foreignMachine struct {
	*machine
	unlinked error
}

func (c *checker) newForeignCode() *foreignCode {
	var roots []*ir.Global
	for _, s := range c.subjects {
		roots = append(roots, s.global)
	}
	standIns := newStandIns(roots)
	machines := map[*subject]*foreignMachine{}
	var harnessed []*foreignMachine
	for _, s := range c.subjects {
		m := &foreignMachine{machine: s.newMachine(standIns)}
		machines[s] = m
		if m.harness != nil {
			m.harness.asPlain = s.global.IsShader() && len(c.request.Foreign.MachineStages) > 0
			m.harness.ownsAGPRs = m.cpu.Has(target.AccRegisters)
		}
		switch {
		case m.harness == nil || len(s.kept) == 0:
		case m.harness.possible():
			harnessed = append(harnessed, m)
		default:
			m.unlinked = errNoHarness
		}
	}
	ours, err := c.supportFor(roots, harnessed, standIns)
	if err != nil {
		for _, m := range harnessed {
			m.unlinked = fmt.Errorf("no kernel could be made to call it: %w", err)
		}
	}
	return &foreignCode{checker: c, machines: machines, support: ours, states: map[int]state{}}
}

func (f *foreignCode) loadAssembly() (*executable, error) {
	theirs := f.request.Foreign.Assembly
	if theirs == "" {
		return nil, errors.New("the log has none")
	}
	text := linked(theirs, f.support)
	program, err := backend.Load("assembly", text)
	return &executable{Program: program, text: text}, err
}

// typesAndTarget matches the lines of a module that another needs to declare its functions.
var typesAndTarget = lazy.MustCompile(`(?m)^(?:%|target ).*\n`)

// supportFor returns the assembly of the harnesses and the stand-ins that compile.
func (c *checker) supportFor(roots []*ir.Global, harnessed []*foreignMachine, standIns *standIns) (string, error) {
	var text strings.Builder
	text.WriteString(strings.Join(typesAndTarget.FindAllString(c.compiler.Input().Text, -1), ""))
	for _, m := range harnessed {
		text.WriteString(m.harness.declaration() + m.harness.text())
	}
	text.WriteString(standIns.text())
	if version := target.ABIOf(c.module).Version; version.IsSupported() {
		fmt.Fprintf(&text, "!llvm.module.flags = !{!0}\n!0 = !{i32 1, !\"amdhsa_code_object_version\", i32 %d00}\n", version)
	}
	support, err := pipeline.Open(pipeline.Input{Name: "the harness", Text: anyTriple.ReplaceAllString(text.String(), hsaTriple)}, c.compiler.Config())
	if err != nil {
		return "", err
	}
	functions, links := standIns.link(support, roots)
	for _, m := range harnessed {
		kernel := support.Module().Lookup(m.kernel)
		if _, err := support.Compile(kernel); err != nil {
			m.unlinked = fmt.Errorf("no kernel could be made to call it: %w", err)
		} else {
			functions = append(functions, kernel)
		}
	}
	if len(functions) == 0 {
		return links, nil
	}
	assembly, _, err := assemblyOf(support, functions)
	if err != nil {
		return "", err
	}
	return localLabel.ReplaceAllString(assembly, "$1.Lharness.") + links, nil // its local labels must differ from theirs
}

// Functions are called alike on every OS, but the simulator starts only HSA's kernels.
const hsaTriple = `target triple = "amdgcn-amd-amdhsa"`

var (
	anyTriple  = lazy.MustCompile(`(?m)^target triple.*`)
	localLabel = lazy.MustCompile(`([\s(,-])\.L`)
	otherOS    = lazy.MustCompile(`(?m)^[ \t]*\.amd_amdgpu_isa.*`)
	targetLine = lazy.MustCompile(`(?m)^\s*\.amdgcn_target.*\n`)
)

// linked joins two files. Ours names the CPU first, since theirs may do so only at its end.
func linked(theirs, ours string) string {
	first := strings.TrimSpace(targetLine.FindString(ours))
	ours = targetLine.ReplaceAllString(ours, "")
	if first != "" { // or the harness would get its arguments where their OS puts them
		theirs = otherOS.ReplaceAllString(theirs, "")
	}
	if targetLine.MatchString(theirs) { // and its lines keep their numbers
		return theirs + "\n" + ours
	}
	return first + "\n" + theirs + "\n" + ours
}
