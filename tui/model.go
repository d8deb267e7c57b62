package tui

import (
	"cmp"
	"context"
	"fmt"
	"image"
	"os"
	"slices"
	"time"

	"github.com/charmbracelet/bubbles/key"
	"github.com/charmbracelet/bubbles/spinner"
	tea "github.com/charmbracelet/bubbletea"
	"github.com/muesli/termenv"

	"wavestep/tui/internal/canvas"
	"wavestep/tui/internal/list"
	"wavestep/tui/internal/theme"
)

// screen is what fills the window: the debugger, or the picker of samples.
// Its methods may take long, and are never called at the same time, but for progress.
type screen interface {
	// handle acts on a key or the mouse, and returns the screen to show next, or nil to quit.
	handle(context.Context, tea.Msg) screen
	draw(canvas.Canvas)
	// progress says how far handle has come.
	progress() string
}

// patience is how long a job may take before the screen shows that it is busy.
const patience = 40 * time.Millisecond

// model is the Bubble Tea model. It runs each input, with the redraw after it,
// as a job on another goroutine, one at a time. So screens are plain sequential
// code, and yet any long work shows progress and can be interrupted.
type model struct {
	ctx        context.Context
	screen     screen
	theme      *theme.Theme
	probe      theme.Probe
	size       image.Point
	frame      canvas.Canvas // the last that was drawn
	queue      []tea.Msg     // what arrived during the job
	unfinished bool          // that frame
	job        *job          // nil when idle
	err        error         // why the program ends, if not at the user's wish
}

type job struct {
	done        chan outcome
	cancel      context.CancelFunc
	ticks       int
	interrupted bool
}

type outcome struct {
	next       screen
	frame      canvas.Canvas
	unfinished bool // drawing again would show more
	err        error
}

// drawAgain asks for the rest of an unfinished frame.
type drawAgain struct{}

// stillBusy says that the job has taken another while.
type stillBusy struct{}

// wait returns the job's outcome, or stillBusy.
func (j *job) wait() tea.Msg {
	select {
	case result := <-j.done:
		return result
	case <-time.After(patience):
		return stillBusy{}
	}
}

func (m *model) Init() tea.Cmd {
	m.probe.Ask()
	return nil
}

func (m *model) Update(msg tea.Msg) (tea.Model, tea.Cmd) {
	switch msg := msg.(type) {
	case stillBusy:
		m.job.ticks++
		return m, m.job.wait
	case outcome:
		m.finish(msg)
	case tea.KeyMsg:
		switch {
		case m.probe.Takes(msg):
			if dark, known := m.probe.Answer(); known {
				m.theme = m.theme.WithBackground(dark)
			}
		case msg.Type == tea.KeyCtrlC && m.job != nil:
			return m, m.interrupt()
		case msg.Type == tea.KeyCtrlZ:
			return m, tea.Suspend
		case key.Matches(msg, invertKey):
			m.theme = m.theme.Inverted()
		default:
			m.queue = append(m.queue, keystrokes(msg)...)
		}
	case tea.MouseMsg:
		if msg.Action == tea.MouseActionPress {
			m.queue = append(m.queue, msg)
		}
	case drawAgain:
		if m.unfinished && m.job == nil && len(m.queue) == 0 {
			m.queue = append(m.queue, tea.WindowSizeMsg{Width: m.size.X, Height: m.size.Y})
		}
	case tea.ResumeMsg:
		return m, tea.EnableMouseCellMotion
	case tea.WindowSizeMsg:
		m.queue = append(m.queue, msg)
	}
	return m, m.work()
}

// keystrokes splits the characters that were typed quickly enough to arrive together.
func keystrokes(typed tea.KeyMsg) (keys []tea.Msg) {
	if typed.Alt && typed.Type != tea.KeyBackspace { // Nothing else is bound with Alt: it is Escape and then a key.
		keys, typed.Alt = append(keys, tea.KeyMsg{Type: tea.KeyEsc}), false
	}
	if typed.Type != tea.KeyRunes || typed.Paste {
		return append(keys, typed)
	}
	for _, r := range typed.Runes {
		keys = append(keys, tea.KeyMsg{Type: tea.KeyRunes, Runes: []rune{r}})
	}
	return keys
}

// interrupt cancels the job, and what was typed ahead. A second interrupt quits.
func (m *model) interrupt() tea.Cmd {
	if m.job.interrupted {
		return tea.Quit
	}
	m.job.cancel()
	m.job.interrupted = true
	m.queue = slices.DeleteFunc(m.queue, func(msg tea.Msg) bool {
		_, resize := msg.(tea.WindowSizeMsg)
		return !resize
	})
	return nil
}

// work runs the queued inputs until one takes long.
func (m *model) work() tea.Cmd {
	for m.screen != nil && m.job == nil && len(m.queue) > 0 {
		m.start(m.queue[0])
		m.queue = m.queue[1:]
		result, quick := m.job.wait().(outcome)
		if !quick {
			return m.job.wait
		}
		m.finish(result)
	}
	if m.screen == nil {
		return tea.Quit
	}
	if m.unfinished && m.job == nil {
		return func() tea.Msg { return drawAgain{} }
	}
	return nil
}

func (m *model) start(msg tea.Msg) {
	size, resized := msg.(tea.WindowSizeMsg)
	if resized {
		m.size = image.Pt(size.Width, size.Height)
	}
	ctx, cancel := context.WithCancel(m.ctx)
	done, result, window := make(chan outcome, 1), outcome{next: m.screen}, m.size
	m.job = &job{done: done, cancel: cancel}
	go func() {
		defer func() {
			if fault := recover(); fault != nil {
				result = outcome{err: fmt.Errorf("internal error: %v", fault)}
			}
			done <- result
		}()
		if !resized {
			result.next = result.next.handle(ctx, msg)
		}
		draw := func() { result.frame = paint(result.next, window) }
		switch next := result.next.(type) {
		case nil:
		case *debugger:
			result.unfinished = next.drawWith(ctx, draw, !resized)
		default:
			draw()
		}
	}()
}

func (m *model) finish(result outcome) {
	m.job.cancel()
	m.job, m.screen, m.frame, m.unfinished, m.err = nil, result.next, result.frame, result.unfinished, result.err
}

func paint(s screen, size image.Point) canvas.Canvas {
	c := canvas.New(size.X, size.Y)
	if reaches(size, smallest) {
		s.draw(c)
	} else {
		list.Explain(c, fmt.Sprintf("The window is too small: wavestep needs %d×%d. q quits.", smallest.X, smallest.Y))
	}
	return c
}

func (m *model) View() string {
	if m.job == nil {
		return m.theme.Render(m.frame)
	}
	busy := canvas.New(m.size.X, m.size.Y)
	busy.Draw(m.frame)
	advice := "Ctrl-C interrupts"
	if m.job.interrupted {
		advice = "stopping; Ctrl-C again quits"
	}
	line := busy.Row(busy.Height() - 1)
	line.Fill(canvas.Blank)
	frames := spinner.MiniDot.Frames
	line.Put(1, 0, canvas.Accent.Bold(frames[m.job.ticks/2%len(frames)]+" ").Add(canvas.Plain.Text(cmp.Or(m.screen.progress(), "working")),
		canvas.Dim.Text(fmt.Sprintf("  %v  %s", (time.Duration(m.job.ticks)*patience).Round(time.Second), advice))))
	return m.theme.Render(busy)
}

// run shows a screen until the user quits or ctx ends. The terminal is restored however it ends.
func run(ctx context.Context, first screen) error {
	m := &model{ctx: ctx, screen: first, theme: theme.New(termenv.EnvColorProfile(), true), probe: theme.Probe{Terminal: os.Stdout}}
	// Keys come from the terminal itself, since standard input may have held the IR.
	_, err := tea.NewProgram(m, tea.WithContext(ctx), tea.WithoutSignalHandler(), tea.WithInputTTY(), tea.WithAltScreen(), tea.WithMouseCellMotion()).Run()
	return cmp.Or(m.err, context.Cause(ctx), err)
}
