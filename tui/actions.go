package tui

import (
	"context"
	"regexp"
	"slices"
	"strings"

	"wavestep/session/command"
	"wavestep/session/view"
	"wavestep/tui/internal/list"
)

// This file holds what the keys do.

// sidewaysColumns is how far one key scrolls sideways.
const sidewaysColumns = 8

func (d *debugger) moveLine(_ context.Context, by int) {
	if l := d.active(); d.dialog != nil && !l.Selected() {
		l.Scroll(0, by) // it is only for reading
	} else {
		l.Move(by)
		d.link()
	}
}

func (d *debugger) movePage(ctx context.Context, by int) { d.moveLine(ctx, by*d.active().Page()) }

func (d *debugger) moveToEdge(ctx context.Context, by int) { d.moveLine(ctx, by*d.active().Len()) }

func (d *debugger) moveSideways(ctx context.Context, by int) {
	if d.dialog == nil && d.focus == view.PressurePane && !d.pressure.byPass {
		d.moveLine(ctx, by*d.pressure.chart.Stride())
	} else {
		d.active().Scroll(by*sidewaysColumns, 0)
	}
}

func (d *debugger) cycleFocus(_ context.Context, by int) {
	panes := d.session.Panes()
	d.setFocus(panes[(slices.Index(panes, d.focus)+by+len(panes))%len(panes)])
}

func (d *debugger) focusNumber(_ context.Context, index int) {
	if panes := d.session.Panes(); index < len(panes) {
		d.setFocus(panes[index])
	}
}

func (d *debugger) cycleDiff(context.Context) {
	d.ir.mode, d.ir.list = (d.ir.mode+1)%irModeCount, list.List{}
	d.setFocus(view.IRPane)
}

func (d *debugger) cycleTree(context.Context) {
	if d.inView(view.DominatorsPane) {
		d.dominators.nextRelation()
	}
	d.setFocus(view.DominatorsPane)
}

func (d *debugger) cyclePressure(context.Context) {
	if d.inView(view.PressurePane) {
		d.pressure.byPass, d.pressure.list = !d.pressure.byPass, list.List{}
	}
	d.setFocus(view.PressurePane)
}

func (d *debugger) inView(id view.Pane) bool {
	for _, s := range d.slots {
		if d.front(s) == id {
			return true
		}
	}
	return false
}

// escape undoes the most fleeting thing that there is to undo.
func (d *debugger) escape(context.Context) {
	switch {
	case d.dialog != nil:
		d.dialog = nil
	case d.pattern != nil:
		d.pattern = nil
	case d.selected != (view.Ref{}) || d.active().Selected():
		d.deselect()
	case d.zoomed:
		d.zoomed = false
	default:
		d.intro = ""
	}
}

func (d *debugger) closeOrQuit(ctx context.Context) {
	if d.dialog != nil {
		d.dialog = nil
	} else {
		d.quit(ctx)
	}
}

// quit works in a replay too.
func (d *debugger) quit(ctx context.Context) {
	d.present(d.session.Run(ctx, command.Plain(command.Quit)))
}

// startSearch looks for text as it is typed, in either case unless it has a capital.
// An empty line repeats the last search.
func (d *debugger) startSearch(ctx context.Context, text string) {
	if text != "" {
		pattern := regexp.QuoteMeta(text)
		if text == strings.ToLower(text) {
			pattern = "(?i)" + pattern
		}
		d.pattern = regexp.MustCompile(pattern)
	}
	d.findNext(ctx, 1)
}

func (d *debugger) findNext(ctx context.Context, by int) {
	switch {
	case d.pattern == nil:
		d.advise("There is no search to repeat; / starts one.")
	case d.active().Find(ctx, d.pattern, by):
		d.link()
		d.message = hints(". ,", "next and previous match", "esc", "ends the search")
	case ctx.Err() != nil:
		d.advise("The search was interrupted.")
	default:
		d.advise("Nothing here matches.")
	}
}

// target returns the value or instruction on the selected line, and says so if there is none.
func (d *debugger) target() (view.Ref, bool) {
	ref := d.active().Row().Ref
	if d.dialog == nil && d.focus == view.SourcePane && d.active().Selected() {
		ref = d.selected
	} else if ref == (view.Ref{}) && !d.active().Selected() {
		ref = d.scene().subject()
	}
	if ref == (view.Ref{}) {
		d.advise("Select an instruction first, with j and k or the mouse.")
	}
	return ref, ref != (view.Ref{})
}

func (d *debugger) toggleBreakpoint(ctx context.Context) {
	if d.dialog == nil && d.focus == view.SourcePane && d.source.line() != (view.SourceLine{}) {
		d.ask(ctx, command.ToggleLine(d.source.line()))
	} else if ref, ok := d.target(); ok {
		d.ask(ctx, command.ToggleBreakpoint(ref))
	}
}

func (d *debugger) watch(ctx context.Context) {
	if ref, ok := d.target(); ok {
		d.ask(ctx, command.Watch(ref))
	}
}

func (d *debugger) why(ctx context.Context) {
	if d.dialog == nil && d.focus == view.PressurePane {
		d.ask(ctx, command.WhyPeak())
	} else {
		d.explain(ctx)
	}
}

func (d *debugger) explain(ctx context.Context) {
	if ref, ok := d.target(); ok {
		d.ask(ctx, command.Why(ref))
	}
}

func (d *debugger) showPeak(ctx context.Context) {
	d.deselect()
	pressure, _ := d.session.View().Peak()
	if pressure.Empty != "" {
		d.advise("There is no peak: " + pressure.Empty + ".")
		return
	}
	d.selected = pressure.Insts[pressure.PeakIndex]
	d.ask(ctx, command.WhyPeak())
}

func (d *debugger) jump(ctx context.Context, seq int) { d.ask(ctx, command.Goto(seq)) }

// enter goes to the event of the selected row. A row without one is explained instead.
func (d *debugger) enter(ctx context.Context) {
	switch row := d.active().Row(); {
	case d.dialog != nil && d.dialog.choose != nil:
		if i := d.dialog.list.Index(); i != list.None {
			d.dialog.choose(ctx, i)
		}
	case row.Seq != nil:
		d.jump(ctx, *row.Seq)
		if d.replay == nil && row.Ref != d.session.View().Focus() {
			d.selected = row.Ref
		}
	case d.dialog != nil:
		d.dialog = nil
	default:
		d.explain(ctx)
	}
}

func (d *debugger) leaveSample(context.Context) {
	if d.tour == nil {
		d.advise("The menu of samples opens when wavestep starts without a file.")
		return
	}
	d.tour.advance()
	d.next = d.tour
}
