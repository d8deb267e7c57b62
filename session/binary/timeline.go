package binary

import (
	"fmt"
	"strings"

	"wavestep/backend/gcn/live"
	"wavestep/session/compiler"
	"wavestep/session/debugger"
	"wavestep/session/view"
)

// timeline has the instructions of a function as its events.
type timeline struct {
	debugger.Compiled
	code      *code
	lineFault error
	hasLines  bool
}

func newTimeline(c *code, lineFault error) *timeline {
	t := &timeline{Compiled: debugger.Compiled{Viewer: view.New(c)}, code: c, lineFault: lineFault}
	for i := range c.flow.Code {
		t.hasLines = t.hasLines || c.flow.Code[i].Source != nil
	}
	return t
}

// Ends takes the start of each source line for an instruction's stride, and the edges of a block for those of a pass.
func (t *timeline) Ends(stride debugger.Stride, direction debugger.Direction, seq int) bool {
	flow := t.code.flow
	switch block := flow.Blocks[flow.BlockOf(seq)]; {
	case stride == debugger.ToInstruction && t.hasLines:
		return seq == 0 || seq == direction.LastOf(t) || t.code.startsLine(seq)
	case stride == debugger.ToPassEdge && direction == debugger.Backward:
		return seq == block.Start
	case stride == debugger.ToPassEdge:
		return seq == block.End-1
	}
	return true
}

// startsLine reports whether an instruction has a source line, and the one before it has not the same.
func (c *code) startsLine(i int) bool {
	at := c.flow.Code[i].Source
	if at == nil || i == 0 {
		return at != nil
	}
	before := c.flow.Code[i-1].Source
	return before == nil || before.Line != at.Line || before.File != at.File
}

func (*timeline) Failure() error                   { return nil }
func (*timeline) Milestones() []compiler.Milestone { return nil }

func (t *timeline) Notice() string { return strings.Join(t.notes(), "; ") }

var doubts = []struct {
	live.Doubts
	text string
}{
	{live.Calls, "a call counts as reading v0 to v31 and s0 to s33, and the callee's own registers are left out"},
	{live.Returns, "each of v0 to v31 that the function writes counts as a result"},
	{live.Jumps, "a jump to an unknown place counts as reading every register"},
	{live.Indexes, "an indexed operand counts as every register from its base on"},
	{live.Unreadable, "bytes that are no known instruction count as reading every register"},
}

// notes says what the figures rest on, where that is more than the operands.
func (t *timeline) notes() (notes []string) {
	for _, doubt := range doubts {
		if t.code.flow.Doubts&doubt.Doubts != 0 {
			notes = append(notes, doubt.text)
		}
	}
	if t.lineFault != nil {
		notes = append(notes, t.lineFault.Error())
	}
	return notes
}

func (t *timeline) Costs() compiler.Costs {
	a, peak := t.code.Allocation(), t.Pressure().Peak
	costs := compiler.Costs{compiler.PeakVGPRs: peak.VGPRs, compiler.PeakSGPRs: peak.SGPRs, compiler.VGPRs: a.VGPRs, compiler.SGPRs: a.SGPRs,
		compiler.Instructions: a.Instructions}
	if t.code.kernel != nil {
		costs[compiler.Occupancy], costs[compiler.Spills], costs[compiler.ScratchBytes] = a.Occupancy.Waves, a.Spills, int(a.ScratchBytes)
	}
	return costs
}

// peakReport is a line of `wavestep pressure --json`.
type peakReport struct {
	view.Summary
	Kernel    bool            `json:"kernel"`
	Allocated view.Allocation `json:"allocated"`
	Notes     []string        `json:"notes,omitempty"`
}

func (t *timeline) Report() (compiler.Report, error) {
	r := &peakReport{t.Conclude(t.code.final()), t.code.kernel != nil, t.code.Allocation(), t.notes()}
	r.Function = t.code.function.Name
	return r, nil
}

func (r *peakReport) Details() string {
	verb := "allocated"
	if !r.Kernel {
		verb = "no kernel; it names"
	}
	return fmt.Sprintf("  %s: %v, %s\n%s", verb, r.Allocated, view.Count(r.Allocated.Instructions, "instruction"), view.Table("  note: ", r.Notes))
}
