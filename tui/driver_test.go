package tui

import (
	"image"
	"os"
	"path/filepath"
	"strings"
	"testing"

	tea "github.com/charmbracelet/bubbletea"
	"github.com/muesli/termenv"

	"wavestep/session/command"
	"wavestep/session/compilation"
	"wavestep/session/pipeline"
	"wavestep/session/transcript"
	"wavestep/session/view"
	"wavestep/tui/internal/canvas"
	"wavestep/tui/internal/theme"
)

// user drives the model as Bubble Tea would, and reads the screen.
type user struct {
	// between, if set, is called between the frames of one input.
	between func()
	// typesAhead has the next input come before a frame that was left unfinished is drawn again.
	typesAhead bool
	testing.TB
	*model
	commands []string // what the session has recorded
	quit     bool
}

var (
	small  = image.Pt(80, 24)
	medium = image.Pt(120, 36)
	large  = image.Pt(200, 55)
)

func openSession(t testing.TB, in pipeline.Input, backend bool) *command.Session {
	t.Helper()
	config := pipeline.DefaultConfig()
	config.Backend = backend
	p, err := pipeline.Open(in, config)
	if err != nil {
		t.Fatal(err)
	}
	s, err := command.Open(t.Context(), compilation.New(p), "")
	if err != nil {
		t.Fatal(err)
	}
	return s
}

func input(t testing.TB, name string) pipeline.Input {
	t.Helper()
	text, err := os.ReadFile(filepath.Join("testdata", name))
	if err != nil {
		t.Fatal(err)
	}
	return pipeline.Input{Name: name, Text: string(text)}
}

func sitAt(t testing.TB, first screen, size image.Point) *user {
	u := &user{TB: t, model: &model{ctx: t.Context(), screen: first, theme: theme.New(termenv.ANSI256, true)}}
	u.resize(size)
	return u
}

func debugSession(t testing.TB, s *command.Session, size image.Point) *user {
	u := sitAt(t, newDebugger(s, ""), size)
	s.Observe(func(r transcript.Record) { u.commands = append(u.commands, r.Command) })
	return u
}

// debugShapes opens the usual input with the whole pipeline.
func debugShapes(t testing.TB, size image.Point) *user {
	return debugSession(t, openSession(t, input(t, "shapes.ll"), true), size)
}

// send delivers a message, and waits until the model is idle.
func (u *user) send(msg tea.Msg) {
	for !u.quit {
		_, cmd := u.Update(msg)
		if cmd == nil {
			return
		}
		msg = cmd()
		_, u.quit = msg.(tea.QuitMsg)
		if msg == (drawAgain{}) && u.typesAhead {
			return
		}
		if msg == (drawAgain{}) && u.between != nil {
			u.between()
		}
	}
}

func (u *user) resize(size image.Point) { u.send(tea.WindowSizeMsg{Width: size.X, Height: size.Y}) }

// press types each word: the key of that name, or else its characters.
func (u *user) press(words ...string) *user {
	for _, word := range words {
		key := tea.KeyMsg{Type: tea.KeyRunes, Runes: []rune(word)}
		for named := tea.KeyF20; named <= tea.KeyBackspace; named++ {
			if named != tea.KeyRunes && named.String() == word {
				key = tea.KeyMsg{Type: named}
			}
		}
		u.send(key)
	}
	return u
}

func (u *user) command(line string) *user { return u.press(":"+line, "enter") }

func (u *user) debugger() *debugger { return u.screen.(*debugger) }

// find returns where some text first stands on the screen.
func (u *user) find(text string) image.Point {
	u.Helper()
	for y, line := range strings.Split(u.frame.String(), "\n") {
		if before, _, found := strings.Cut(line, text); found {
			return image.Pt(canvas.Plain.Text(before).Width(), y)
		}
	}
	u.Fatalf("the screen lacks %q (error: %v):\n%v", text, u.err, u.frame)
	return image.Point{}
}

func (u *user) sees(texts ...string) *user {
	u.Helper()
	for _, text := range texts {
		u.find(text)
	}
	return u
}

func (u *user) misses(text string) *user {
	u.Helper()
	if strings.Contains(u.frame.String(), text) {
		u.Fatalf("the screen still has %q:\n%v", text, u.frame)
	}
	return u
}

func (u *user) mouse(button tea.MouseButton, at image.Point) *user {
	u.send(tea.MouseMsg{X: at.X, Y: at.Y, Button: button, Action: tea.MouseActionPress})
	return u
}

func (u *user) click(text string) *user {
	u.Helper()
	return u.mouse(tea.MouseButtonLeft, u.find(text))
}

// seesInPane looks for text inside one pane only.
func (u *user) seesInPane(id view.Pane, text string) *user {
	u.Helper()
	for _, s := range u.debugger().slots {
		if pane := u.frame.Sub(s.area.Min.X, s.area.Min.Y, s.area.Dx(), s.area.Dy()); u.debugger().front(s) == id && strings.Contains(pane.String(), text) {
			return u
		}
	}
	u.Fatalf("%s lacks %q:\n%v", paneNames[id].title, text, u.frame)
	return u
}
