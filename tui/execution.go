package tui

import (
	"context"
	"fmt"
	"image"
	"slices"
	"strings"

	"wavestep/session/command"
	"wavestep/session/execution"
	"wavestep/session/symbol"
	"wavestep/session/view"
	"wavestep/tui/internal/canvas"
	"wavestep/tui/internal/list"
)

// This file holds what differs on the screen while it shows the execution of a launch.

func executionLayoutFor(window image.Point) layout {
	code, source, registers := tabs(view.RunningCodePane), tabs(view.RunningSourcePane), tabs(view.RegistersPane)
	switch {
	case reaches(window, allInView):
		return above(76,
			leftOf(38, above(62, code, source), above(66, registers, tabs(view.MemoryPane))),
			leftOf(38, tabs(view.WavesPane), leftOf(42, tabs(view.CountersPane), tabs(view.FindingsPane))))
	case reaches(window, quartered):
		return leftOf(48, above(62, code, source), above(62, registers, tabs(view.MemoryPane, view.WavesPane, view.CountersPane, view.FindingsPane)))
	}
	return above(48,
		tabs(view.RunningCodePane, view.RunningSourcePane),
		tabs(view.RegistersPane, view.MemoryPane, view.WavesPane, view.CountersPane, view.FindingsPane))
}

// namer is a pane whose rows stand for something that commands can name.
type namer interface {
	// name returns the words for a row, or "".
	name(t *execution.Timeline, row int) string
}

// named returns the words for the active row if the focus is on one of some panes, and says so if not.
func (d *debugger) named(advice string, panes ...view.Pane) (words string, ok bool) {
	if p, names := d.panes[d.focus].(namer); names && d.dialog == nil && slices.Contains(panes, d.focus) && d.active().Index() != list.None {
		words = p.name(d.session.Execution(), d.active().Index())
	}
	if words == "" {
		d.advise(advice)
	}
	return words, words != ""
}

func (d *debugger) breakInExecution(ctx context.Context) {
	if d.focus == view.FindingsPane && d.dialog == nil {
		d.do(ctx, "break finding")
		return
	}
	words, ok := d.named("Select an instruction or a line of the source first; W watches registers and memory.", view.RunningCodePane, view.RunningSourcePane)
	if !ok {
		return
	}
	if existing := d.breakpointsOnRow(); existing != nil {
		d.do(ctx, "delete "+strings.Join(existing, " "))
	} else {
		d.do(ctx, "break "+words)
	}
}

func (d *debugger) breakpointsOnRow() []string {
	if d.focus == view.RunningSourcePane {
		return d.panes[d.focus].(*runningSourceView).stops[d.active().Index()+1]
	}
	lines, _ := d.session.Execution().Code()
	return d.session.BreakpointsAt(lines[d.active().Index()].PC)
}

// askOfData returns the action that gives a command the selected register or dword.
func askOfData(name string) func(*debugger, context.Context) {
	return func(d *debugger, ctx context.Context) {
		operand := d.session.Execution().Operand()
		if d.dialog == nil && d.focus != view.RegistersPane && d.focus != view.MemoryPane && operand != "" {
			d.do(ctx, name+" "+operand)
		} else if words, ok := d.named("Select a register or a row of memory first.", view.RegistersPane, view.MemoryPane); ok {
			d.do(ctx, name+" "+words)
		}
	}
}

func (d *debugger) enterInExecution(ctx context.Context) {
	switch {
	case d.active().Row().Seq != nil:
		d.enter(ctx)
		t := d.session.Execution()
		for _, w := range t.Waves() { // the row is about the wave that runs there, whichever was chosen
			if w.State == execution.Runs && w.Wave != t.Wave().Index && d.replay == nil {
				d.do(ctx, fmt.Sprint("wave ", w.Group, " ", w.Wave))
			}
		}
	case d.dialog != nil:
		d.enter(ctx)
	case d.focus == view.WavesPane:
		d.do(ctx, fmt.Sprint("wave ", d.session.Execution().Wave().Group, " ", d.active().Index()))
	case d.focus == view.RegistersPane || d.focus == view.MemoryPane:
		if words, ok := d.named("Select a row first.", d.focus); ok {
			d.do(ctx, "print "+words)
		}
	default:
		d.advise("b sets a breakpoint here, and c or C goes to it.")
	}
}

func (d *debugger) cycleLane(ctx context.Context, by int) {
	t := d.session.Execution()
	d.do(ctx, fmt.Sprint("lane ", (t.Lane()+by+t.WaveSize())%t.WaveSize()))
}

func (d *debugger) cycleWave(ctx context.Context, by int) {
	t := d.session.Execution()
	id, waves := t.Wave(), len(t.Waves())
	d.do(ctx, fmt.Sprint("wave ", id.Group, " ", (id.Index+by+waves)%waves))
}

func (d *debugger) cycleFormat(context.Context) {
	format := &d.panes[view.RegistersPane].(*registersView).format
	if d.focus == view.MemoryPane {
		format = &d.panes[view.MemoryPane].(*memoryView).format
	} else {
		d.setFocus(view.RegistersPane)
	}
	*format = (*format + 1) % execution.NumFormats
}

func (d *debugger) cycleMemory(context.Context) {
	if d.inView(view.MemoryPane) {
		d.panes[view.MemoryPane].(*memoryView).next(d.session.Execution())
	}
	d.setFocus(view.MemoryPane)
}

// crossOver goes from the compilation to the execution, or back.
func (d *debugger) crossOver(ctx context.Context, pressed int) {
	switch {
	case pressed == 1:
		d.ask(ctx, command.Plain(command.Leave))
	case d.session.Execution() == nil:
		d.ask(ctx, command.Plain(command.Run))
	default:
		d.ask(ctx, command.Plain(command.Compilation))
	}
}

// drawExecutionHeader says which function, wave and lane the panes show.
func (d *debugger) drawExecutionHeader(c canvas.Canvas, t *execution.Timeline) {
	name := canvas.Global.Bold("@" + symbol.Shortest(t.Function())).Fit(c.Width() / 4)
	line := name.Add(canvas.Dim.Text("  " + t.CPU().Name))
	if d.session.View().CPU().Assumed {
		line = line.Add(canvas.Notice.Text(" assumed"))
	}
	line = line.Add(canvas.Accent.Bold("  [run] "), canvas.Plain.Bold(t.Wave().String()), canvas.Plain.Text(", "+t.WorkItem()))
	c.Put(0, 0, line.Fit(c.Width()))
}

// executionBanner returns what must not be missed at the cursor.
func executionBanner(t *execution.Timeline) canvas.Text {
	for _, f := range t.Findings() {
		if f.Seq == t.Cursor() || t.Failure() != nil && f.Seq == t.Len()-2 && t.Cursor() == t.Len()-1 {
			return canvas.Bad.Bold(f.Kind + " ").Add(canvas.Plain.Text(f.Text))
		}
	}
	if t.Notice() != "" {
		return canvas.Notice.Bold("Note ").Add(withCommands(t.Notice()))
	}
	return nil
}

// findingSeqs returns their events, in order.
func findingSeqs(t *execution.Timeline) (seqs []int) {
	for _, f := range t.Findings() {
		seqs = append(seqs, f.Seq)
	}
	slices.Sort(seqs)
	return seqs
}

var executionLegend = []legendEntry{
	{canvas.Accent, ">", "the wave's next instruction; the wave shown"},
	{canvas.Notice, "*", "the wave's last instruction changed or accessed it"},
	{canvas.Dim, "( )", "exec has switched the lane off"},
	{canvas.Query, "…", "a load into it has not been waited for"},
	{canvas.Bad, "●", "a breakpoint"},
	{canvas.Notice, "◆", "a finding on the timeline"},
}

var spareExecutionHints = []string{"q", "quit", "e", "compilation", "] [", "lane", "} {", "wave", "f", "finish", "tab", "pane", "z", "zoom"}
