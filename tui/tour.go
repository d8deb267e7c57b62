package tui

import (
	"context"
	"fmt"
	"image"

	tea "github.com/charmbracelet/bubbletea"

	"wavestep/samples"
	"wavestep/session/command"
	"wavestep/tui/internal/canvas"
	"wavestep/tui/internal/list"
	"wavestep/tui/internal/syntax"
)

// tour is the picker of samples. It goes through them in order, and ticks off those seen.
type tour struct {
	samples []samples.Sample
	open    func(context.Context, samples.Sample) (*command.Session, error)
	opened  *command.Session // the latest, if any
	seen    map[string]bool
	list    list.List
	failure error
}

const welcome = "Watch a GPU compiler turn LLVM IR into AMDGPU code, one decision at a time, forwards and backwards. " +
	"Each sample shows one idea; take them in order. For your own IR, run: wavestep FILE.ll"

func newTour(all []samples.Sample, open func(context.Context, samples.Sample) (*command.Session, error)) *tour {
	t := &tour{samples: all, open: open, seen: map[string]bool{}}
	longest := 0
	for _, sample := range all {
		longest = max(longest, len(sample.Name))
	}
	t.list.Set(list.Rows{Len: len(all), At: func(i int) list.Row {
		return list.Row{Text: withCommands(all[i].Watch), Gutter: cursorMark(i == t.list.Index()).Add(
			mark(t.seen[all[i].Name], canvas.Good, "✓"), number(i+1, len(all)), canvas.Global.Bold(" "+all[i].Name).Pad(longest+3))}
	}})
	t.list.Select(0)
	return t
}

func (t *tour) progress() string { return "opening the sample" }

func (t *tour) advance() { t.list.Move(1) }

func (t *tour) close() error {
	if t.opened == nil {
		return nil
	}
	return t.opened.Close()
}

func (t *tour) handle(ctx context.Context, msg tea.Msg) screen {
	switch msg := msg.(type) {
	case tea.MouseMsg:
		switch row := t.list.RowAt(image.Pt(msg.X, msg.Y)); {
		case wheel(&t.list, msg) || msg.Button != tea.MouseButtonLeft || row == list.None:
		case row == t.list.Index():
			return t.start(ctx)
		default:
			t.list.Select(row)
		}
	case tea.KeyMsg:
		page, all := t.list.Page(), t.list.Len()
		switch key := msg.String(); key {
		case "q", "ctrl+c":
			return nil
		case "enter", " ":
			return t.start(ctx)
		default:
			t.list.Move(map[string]int{"j": 1, "down": 1, "k": -1, "up": -1, "pgdown": page, "pgup": -page,
				"G": all, "end": all, "g": -all, "home": -all}[key])
		}
	}
	return t
}

func (t *tour) start(ctx context.Context) screen {
	sample := t.samples[t.list.Index()]
	t.failure = t.close()
	if t.failure != nil {
		return t
	}
	t.opened, t.failure = t.open(ctx, sample)
	if t.failure != nil {
		return t
	}
	t.seen[sample.Name] = true
	d := newDebugger(t.opened, sample.Watch)
	d.tour = t
	return d
}

func (t *tour) draw(c canvas.Canvas) {
	c.Put(1, 0, canvas.Accent.Bold("wavestep").Add(canvas.Dim.Text("  a time-travel debugger for AMDGPU compilation")))
	keys := hints("j/k", "select", "enter", "open", "m", "come back here from a sample", "q", "quit")
	if t.failure != nil {
		keys = textLine(errorPrefix + t.failure.Error())
	}
	c.Put(1, c.Height()-1, keys.Fit(c.Width()-2))
	top := 1
	for _, line := range canvas.Plain.Text(welcome).Wrap(c.Width()-2, 3) {
		c.Put(1, top, line)
		top++
	}
	body := c.Sub(0, top, c.Width(), c.Height()-top-1)
	menu := body
	if body.Height() >= 30 {
		menu = body.Sub(0, 0, body.Width(), min(len(t.samples)+3, body.Height()*3/5))
		t.preview(body.Below(menu.Height()))
	}
	t.list.Draw(menu.Box(canvas.Heavy, canvas.Accent), nil)
	drawScrollbar(menu, &t.list, canvas.Accent)
	menu.Put(1, 0, padded(canvas.Accent.Bold("Samples").Add(canvas.Dim.Text(fmt.Sprintf("  %d of %d seen", len(t.seen), len(t.samples))))))
}

func (t *tour) preview(c canvas.Canvas) {
	sample, inside := t.samples[t.list.Index()], c.Box(canvas.Light, canvas.Rule)
	c.Put(1, 0, padded(canvas.Plain.Bold("sample:"+sample.Name)))
	lines := splitLines(sample.Text)[1:] // the first is in the menu
	for y, line := range lines[:min(len(lines), inside.Height())] {
		inside.Put(1, y, syntax.IR.Highlight(line).Fit(inside.Width()-2))
	}
}
