// Package recorded presents a run of our own compiler as a [view.Source].
package recorded

import (
	"errors"
	"strconv"
	"strings"

	"wavestep/analysis"
	"wavestep/backend"
	"wavestep/backend/mir"
	"wavestep/ir/target"
	"wavestep/ir/trace"
	"wavestep/passes"
	"wavestep/session/pipeline"
	"wavestep/session/view"
)

type source struct {
	run    *pipeline.Run
	layout layout
	output []view.OutputLine
}

func newSource(run *pipeline.Run) *source {
	return &source{run: run, layout: layout{timeline: run.Timeline, graphs: map[int]blockGraph{}}}
}

// View returns a viewer on a run, which it takes over.
func View(run *pipeline.Run) *view.Viewer { return view.New(newSource(run)) }

func (s *source) Function() string          { return pipeline.FunctionName(s.run.Function.Global()) }
func (*source) Inferred() bool              { return false }
func (s *source) CPU() *target.CPU          { return s.run.CPU }
func (s *source) Timeline() *trace.Timeline { return s.run.Timeline }
func (s *source) IR() string                { return s.run.Function.String() }

// Residency is known only with the final code, which has the LDS laid out.
func (s *source) Residency() *analysis.Residency {
	if len(s.run.Code) == 0 {
		return nil
	}
	own := s.run.Code[len(s.run.Code)-1]
	return analysis.NewResidency(own.CPU, own.Global, own.Stats.LDSBytes).Under(s.run.Dispatch)
}

func (s *source) Label(name trace.Pass) string {
	if pass, err := passes.Lookup(string(name)); err == nil {
		return pass.Label
	}
	for _, stage := range backend.Stages(s.run.CPU) {
		if stage.Name == name {
			return stage.Label
		}
	}
	return string(name)
}

func (s *source) Group(name trace.Pass) string {
	for _, stage := range backend.Stages(s.run.CPU) {
		if stage.Name == name {
			return stage.Group
		}
	}
	return ""
}

func (s *source) Code() view.Code {
	if unit := s.run.Machine; unit != nil && len(unit.Functions()) > 0 {
		return laidOut{machineCode(unit.Functions()), &s.layout}
	}
	return laidOut{irCode{s.run.Function.WithParts(), s.run.CPU}, &s.layout}
}

func (s *source) Node(ref view.Ref) view.Node {
	id, unit := int(ref.ID), s.run.Machine
	switch {
	case id <= 0:
	case ref.Space == trace.IRValue && id < s.run.Function.NumIDs():
		return nodeOf(s.run.Function.Value(ref.ID))
	case unit == nil:
	case ref.Space == trace.MachineInst && id < unit.NumInsts():
		return machineInst{unit.Inst(ref.ID)}
	case ref.Space == trace.MachineBlock && id < unit.NumBlocks():
		return machineBlock{block: unit.Block(ref.ID)}
	case ref.Space == trace.MachineTemp && id < unit.NumTemps():
		return temp{unit: unit, id: mir.Temp(id)}
	}
	return nil
}

// Spell implements [view.Speller].
func (s *source) Spell(ref view.Ref, subject *view.Subject) bool {
	switch node := s.Node(ref).(type) {
	case irInst:
		node.spell(subject)
	case machineInst:
		node.spell(subject)
	default:
		return false
	}
	return true
}

func (s *source) Named(name string) []view.Ref {
	var refs []view.Ref
	text, _ := strings.CutPrefix(name, "%")
	for id := 1; id < s.run.Function.NumIDs(); id++ {
		v := s.run.Function.Value(trace.ID(id))
		if own := v.Name(); own.Text == text && text != "" || (own.Text != "" || own.Number >= 0) && own.String() == text {
			refs = append(refs, v.Ref())
		}
	}
	if ref := tempNamed(name); s.Node(ref) != nil {
		refs = append(refs, ref)
	}
	return refs
}

// tempNamed returns the temp of a name such as %12, or nothing.
func tempNamed(name string) view.Ref {
	number, err := strconv.ParseUint(strings.TrimPrefix(name, "%"), 10, 31)
	if err != nil {
		return view.Ref{}
	}
	return mir.Temp(number).Ref()
}

func (s *source) Output() ([]view.OutputLine, error) {
	switch {
	case s.run.Err != nil:
		return nil, s.run.Err
	case len(s.run.Code) == 0:
		return nil, errors.New("the back end was left out")
	case s.output != nil:
		return s.output, nil
	}
	kinds := [...]view.LineKind{backend.Instruction: view.InstLine, backend.Label: view.LabelLine, backend.Verbatim: view.OtherLine}
	for _, code := range s.run.Code {
		if header := code.Global.Name.String() + ":"; code.Lines.Len() == 0 || code.Lines.At(0).Text != header {
			s.output = append(s.output, view.OutputLine{Text: header, Kind: view.HeaderLine})
		}
		for line := range code.Lines.All() {
			out := view.OutputLine{Text: line.Text, Kind: kinds[line.Kind]}
			if line.Inst != 0 {
				out.Inst = view.Ref{Space: trace.MachineInst, ID: line.Inst}
				out.Transfer = s.transferOf(out.Inst)
			}
			s.output = append(s.output, out)
		}
	}
	return s.output, nil
}

// transferOf tells spill code by the event that made it, which lowers a spill or a reload.
func (s *source) transferOf(inst view.Ref) view.Transfer {
	born := s.Node(inst).Born()
	if born == trace.NoEvent {
		return view.NoTransfer
	}
	if e := s.run.Timeline.Event(born); e.Kind == trace.Replace && e.Subject.Space == trace.MachineInst {
		return transfers[s.Node(e.Subject).Opcode()]
	}
	return view.NoTransfer
}

var transfers = map[string]view.Transfer{"spill": view.Spill, "reload": view.Reload}

// plain gives the answers of a node that is no instruction.
type plain struct{}

func (plain) Opcode() string          { return "" }
func (plain) Block() view.Ref         { return view.Ref{} }
func (plain) Born() trace.Seq         { return trace.NoEvent }
func (plain) Origin() view.Ref        { return view.Ref{} }
func (plain) Definition() view.Ref    { return view.Ref{} }
func (plain) Operands() []view.Ref    { return nil }
func (plain) Location() view.Location { return view.Location{} }
