package tui

import (
	"context"
	"image"
	"regexp"
	"slices"
	"strings"
	"sync/atomic"

	tea "github.com/charmbracelet/bubbletea"

	"wavestep/ir/trace"
	"wavestep/session/command"
	"wavestep/session/execution"
	"wavestep/session/transcript"
	"wavestep/session/view"
	"wavestep/tui/internal/canvas"
	"wavestep/tui/internal/list"
	"wavestep/tui/internal/prompt"
	"wavestep/tui/internal/syntax"
)

// debugger is the screen with the panes.
type debugger struct {
	session *command.Session
	running atomic.Pointer[command.Session] // the same, for progress to read from another goroutine
	replay  *command.Replay                 // until the user takes over
	tour    *tour                           // the picker that opened it, if one did
	next    screen                          // what to show after this input: itself, the tour or nil

	ir         irView
	dominators dominatorsView
	pressure   pressureView
	source     sourceView
	panes      [view.NumPanes]pane
	focus      view.Pane
	raised     []view.Pane // the panes that have had the focus, the latest last
	topical    view.Pane   // the pane that the latest events belong to
	zoomed     bool
	selection
	shown   position // what the panes are about
	ordinal string   // which of the functions that is

	commands, search *prompt.Prompt
	typing           *prompt.Prompt // the one that has the keys, if any
	pattern          *regexp.Regexp
	dialog           *dialog
	intro            string
	message          canvas.Text // until the next key

	slots   []slot // as last drawn
	buttons []button
}

// position is an event of one timeline.
type position struct {
	viewer    *view.Viewer
	execution *execution.Timeline // if that is shown, and the event is its own
	seq       int
}

func newDebugger(s *command.Session, intro string) *debugger {
	d := &debugger{intro: intro, search: prompt.New("/", nil)}
	d.commands = prompt.New(":", func(line string) []string { return d.session.Complete(line) })
	d.panes = [view.NumPanes]pane{view.IRPane: &d.ir, view.EventsPane: &eventsView{}, view.DeadValsPane: &deadValsView{}, view.MemDepPane: &memDepView{},
		view.DominatorsPane: &d.dominators, view.PressurePane: &d.pressure, view.MachinePane: &machineView{}, view.CodePane: &codeView{}, view.LivePane: &liveView{},
		view.SourcePane: &d.source, view.RunningCodePane: &runningCodeView{}, view.RunningSourcePane: &runningSourceView{}, view.RegistersPane: &registersView{}, view.MemoryPane: &memoryView{},
		view.WavesPane: &wavesView{}, view.CountersPane: &countersView{}, view.FindingsPane: &findingsView{}}
	d.follow(s)
	return d
}

// drawWith draws a frame, and reports whether drawing again would show more. The frame that answers an input is made in haste.
func (d *debugger) drawWith(ctx context.Context, draw func(), inHaste bool) (unfinished bool) {
	if inHaste {
		unfinished = d.session.View().InHaste(draw)
	} else {
		draw()
	}
	if d.catchUp(ctx) {
		draw()
	}
	unfinished, d.pressure.unfinished = unfinished || d.pressure.unfinished, false
	return unfinished
}

func (d *debugger) scene() scene { return scene{d.session.View(), d.selection, d.pattern, d.session} }

func (d *debugger) progress() string { return d.running.Load().Progress() }

// follow makes the panes show a session's cursor. A move drops the selection.
func (d *debugger) follow(s *command.Session) {
	d.session = s
	d.running.Store(s)
	if !slices.Contains(s.Panes(), d.focus) {
		d.focus = s.Panes()[0]
	}
	v := s.View()
	now := position{v, s.Execution(), v.Cursor()}
	if now.execution != nil {
		now.seq = now.execution.Cursor()
	}
	if now != d.shown {
		if now.viewer != d.shown.viewer || now.execution != d.shown.execution {
			for _, p := range d.panes {
				*p.rows() = list.List{}
			}
			d.ordinal = ordinal(s.Functions(), v.Function())
		}
		d.shown = now
		d.deselect()
		if id, ok := paneOf[v.Raw(v.Cursor()).Kind]; ok {
			d.topical = id
		}
	}
}

// paneOf gives the pane that says most about a kind of event.
var paneOf = map[trace.Kind]view.Pane{trace.MemDepQuery: view.MemDepPane, trace.AliasQuery: view.MemDepPane, trace.DeadAdd: view.DeadValsPane,
	trace.DeadSweep: view.DeadValsPane, trace.DomQuery: view.DominatorsPane, trace.Pressure: view.PressurePane}

func (d *debugger) setFocus(id view.Pane) {
	if !slices.Contains(d.session.Panes(), id) {
		return
	}
	d.focus = id
	d.raised = append(slices.DeleteFunc(d.raised, func(other view.Pane) bool { return other == id }), id)
	d.topical = id
}

func (d *debugger) deselect() {
	d.selection = selection{}
	for _, p := range d.panes {
		p.rows().Deselect()
	}
}

// active returns the list that the keys move in.
func (d *debugger) active() *list.List {
	if d.dialog != nil {
		return &d.dialog.list
	}
	return d.panes[d.focus].rows()
}

// link makes the other panes follow the row that was just selected.
func (d *debugger) link() {
	if d.dialog != nil {
		return
	}
	d.selected = d.active().Row().Ref
	d.linkSource()
	for id, p := range d.panes {
		if view.Pane(id) != d.focus {
			p.rows().Deselect()
		}
	}
}

func (d *debugger) handle(ctx context.Context, msg tea.Msg) screen {
	d.next = d
	switch msg := msg.(type) {
	case tea.MouseMsg:
		d.mouse(ctx, msg)
	case tea.KeyMsg:
		d.message = nil
		switch {
		case d.typing != nil:
			d.edit(ctx, msg)
		case d.dialog != nil && d.dialog.filter != nil:
			d.filterKey(ctx, msg)
		case d.replay != nil && d.press(ctx, msg, replayKeys):
		default:
			d.press(ctx, msg, keyGroups...)
		}
	}
	return d.next
}

// edit gives a key to the prompt.
func (d *debugger) edit(ctx context.Context, key tea.KeyMsg) {
	p := d.typing
	switch {
	case key.Type == tea.KeyEsc || key.Type == tea.KeyCtrlC || key.Type == tea.KeyBackspace && p.Value() == "":
		p.Clear()
		d.typing = nil
	case key.Type != tea.KeyEnter && key.Type != tea.KeyCtrlJ:
		p.Key(key)
	case p == d.search:
		d.typing = nil
		d.startSearch(ctx, p.Accept())
	default:
		d.typing = nil
		d.do(ctx, p.Accept())
	}
}

// do runs a command that was typed.
func (d *debugger) do(ctx context.Context, line string) {
	if line == string(command.Quit) || d.hasControl() {
		d.present(d.session.Do(ctx, line))
	}
}

// ask runs the command of a key or a click.
func (d *debugger) ask(ctx context.Context, request command.Request) {
	if d.hasControl() {
		d.present(d.session.Run(ctx, request))
	}
}

// hasControl reports whether the user may give commands, and says so if not.
func (d *debugger) hasControl() bool {
	if d.replay != nil {
		d.advise("This is a replay. Enter takes over from here, and then commands work.")
	}
	return d.replay == nil
}

// present shows what came of a command.
func (d *debugger) present(result command.Result) {
	d.dialog = nil
	d.follow(d.session)
	switch {
	case result.Quit:
		d.next = nil
	case result.Error != "":
		d.report(result.Record)
	case result.Why != nil:
		d.dialog = whyDialog(*result.Why)
	case result.Comparison != nil:
		d.dialog = compareDialog(result.Comparison)
	case result.Diff != nil:
		d.dialog = &dialog{title: "Diff of " + result.Diff.Title, rows: fixed(diffRows(*result.Diff, syntax.IR))}
	default:
		d.report(result.Record)
	}
}

// report shows a command's text: on the status line if it fits, and otherwise in
// a dialog. It leaves out where the cursor is, which the panes show.
func (d *debugger) report(r transcript.Record) {
	before, after, moved := strings.Cut(r.Output, d.session.Where())
	r.Output = before + after
	switch lines := splitLines(r.Text()); {
	case moved && len(lines) > 2 && d.session.Execution() != nil: // the banner has the finding, or the note on the input
		d.message = textLine(inOneLine(lines[0], lines[len(lines)-1]))
	case moved && len(lines) == 2:
		d.message = textLine(inOneLine(lines[0], lines[1]))
	case len(lines) == 1:
		d.message = textLine(lines[0])
	case len(lines) > 1:
		d.dialog = textDialog(r.Command, lines)
	}
}

func inOneLine(first, second string) string {
	if !strings.HasSuffix(first, ".") {
		first += ";"
	}
	return first + " " + strings.TrimSpace(second)
}

// recall shows a command that the user did not just give, with what it printed.
func (d *debugger) recall(r transcript.Record) {
	d.message, d.dialog = nil, nil
	if r.Command != "" {
		d.report(r)
		d.message = canvas.Accent.Bold(":" + r.Command + "  ").Add(d.message)
	}
}

func (d *debugger) advise(text string) { d.message = canvas.Notice.Text(text) }

func (d *debugger) draw(c canvas.Canvas) {
	d.buttons = d.buttons[:0]
	d.drawHeader(c.Row(0))
	top, bottom := 1, c.Height()-3
	for _, line := range d.banner().Wrap(c.Width()-2, 2) {
		if line != nil {
			c.Put(1, top, line)
			top++
		}
	}
	body := c.Sub(0, top, c.Width(), bottom-top)
	d.drawPanes(c, body)
	d.drawTimeline(c.Sub(1, bottom, c.Width()-2, 1))
	if d.dialog != nil {
		d.dialog.draw(body, d.pattern)
	}
	d.drawFooter(c.Sub(0, top, c.Width(), c.Height()))
}

// button is a part of the frame that a click acts on.
type button struct {
	area  image.Rectangle
	click func(context.Context, image.Point)
}

func (d *debugger) clickable(c canvas.Canvas, click func(context.Context, image.Point)) {
	d.buttons = append(d.buttons, button{c.Area(), click})
}
