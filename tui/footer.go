package tui

import (
	"slices"

	"wavestep/session/command"
	"wavestep/session/view"
	"wavestep/tui/internal/canvas"
)

// hints words pairs of a key and what it does.
func hints(pairs ...string) (text canvas.Text) {
	for pair := range slices.Chunk(pairs, 2) {
		text = text.Add(canvas.Spaces(2*min(len(text), 1)), canvas.Accent.Bold(pair[0]), canvas.Dim.Text(" "+pair[1]))
	}
	return text
}

// The keys of the last line. A narrow window gets fewer.
var (
	fixedHints     = []string{"s", "step", "n", "next", "S/N", "back", "c", "continue", "b", "break", "w", "why", ":", "command", "?", "help"}
	spareHints     = []string{"q", "quit", "r", "rewrite", "f", "finish", "@", "function", "/", "search", "tab", "pane", "z", "zoom"}
	spareCodeHints = []string{"q", "quit", "P", "peak", "f", "end of block", "@", "function", "/", "search", "tab", "pane", "z", "zoom"}
	replayHints    = []string{"s", "play next", "S", "back", "c", "play all", "T", "transcript", "enter", "take over", "?", "help"}
)

// paneHints are the keys that matter most in each pane.
var paneHints = [view.NumPanes][]string{
	view.IRPane:         {"j/k", "select", "d", "diff", "W", "watch"},
	view.EventsPane:     {"j/k", "select", "enter", "go there"},
	view.DeadValsPane:   {"j/k", "select", "enter", "go to where it died"},
	view.MemDepPane:     {"j/k", "select", "enter", "go there"},
	view.DominatorsPane: {"j/k", "select", "t", "post-dominators, CFG"},
	view.PressurePane:   {"h/l", "move along", "w", "live at the peak", "p", "peak after each pass"},
	view.MachinePane:    {"j/k", "select, and see its IR", "h/l", "scroll sideways"},
	view.CodePane:       {"j/k", "select", "enter", "go there", "w", "operands and uses", "P", "peak"},
	view.LivePane:       {"j/k", "select", "enter", "go to what wrote it"},

	view.RunningCodePane:   {"j/k", "select", "] [", "lane", "} {", "wave", "e", "the event that made it", "E", "leave"},
	view.RunningSourcePane: {"j/k", "select", "] [", "lane", "} {", "wave"},
	view.RegistersPane:     {"j/k", "select", "] [", "lane", "v", "format", "W", "watch", "enter", "all lanes"},
	view.MemoryPane:        {"j/k", "select", "M", "next memory", "v", "format", "W", "watch"},
	view.WavesPane:         {"j/k", "select", "enter", "show it"},
	view.CountersPane:      {"j/k", "select", "enter", "go to where it was issued"},
	view.FindingsPane:      {"j/k", "select", "enter", "go there", "b", "break on all"},
}

// longestMessage is how many lines a message may take. All but the last cover the panes.
const longestMessage = 3

// drawFooter fills the last two rows: the status, and then the keys or the prompt.
func (d *debugger) drawFooter(c canvas.Canvas) {
	line := func(fromEnd int) canvas.Canvas { return c.Sub(1, c.Height()-fromEnd, c.Width()-2, 1) }
	if d.typing != nil {
		d.typing.Draw(line(1))
		d.typing.DrawChoices(line(2))
		return
	}
	keys, spare := fixedHints, spareHints
	if d.replay != nil {
		keys, spare = replayHints, spareHints[:2]
	} else if d.session.IsFinishedCode() {
		spare = spareCodeHints
	} else if d.session.Execution() != nil {
		spare = spareExecutionHints
	}
	for pair := range slices.Chunk(spare, 2) {
		if longer := slices.Concat(keys, pair); hints(longer...).Width() <= line(1).Width() {
			keys = longer
		}
	}
	for len(keys) > 2 && hints(keys...).Width() > line(1).Width() {
		keys = slices.Concat(keys[:len(keys)-4], keys[len(keys)-2:])
	}
	line(1).Put(0, 0, hints(keys...))
	status := []canvas.Text{d.status().Fit(line(2).Width())}
	if d.message != nil {
		status = d.message.Wrap(line(2).Width(), longestMessage)
	}
	for i, text := range status {
		c.Row(c.Height() - 1 - len(status) + i).Fill(canvas.Blank)
		line(1+len(status)-i).Put(0, 0, text)
	}
}

// status returns what the status line says while there is no message.
func (d *debugger) status() canvas.Text {
	if d.dialog != nil {
		return nil
	}
	if s := d.scene(); !d.inView(view.EventsPane) && slices.Contains(d.session.Panes(), view.EventsPane) {
		return eventRow(s, s.Event(s.Cursor()), true).Text
	}
	keys := paneHints[d.focus]
	if (d.focus == view.IRPane || d.focus == view.EventsPane) && d.session.Offers(command.Skip) {
		skipped := "rewrite"
		if d.session.View().Inferred() {
			skipped = "pass"
		}
		keys = slices.Concat(keys, []string{"x", "skip this " + skipped})
	}
	if d.focus == view.PressurePane && d.session.IsFinishedCode() {
		keys = keys[:len(keys)-2] // there are no passes
	}
	if d.tour != nil {
		keys = slices.Concat(keys, []string{"m", "next sample"})
	}
	return hints(keys...).Restyle(func(s *canvas.Span) {
		if s.Ink == canvas.Accent {
			s.Ink, s.Bold = canvas.Plain, false
		}
	})
}
