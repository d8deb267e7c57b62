package tui

import (
	"context"
	"fmt"
	"image"
	"math/rand/v2"
	"regexp"
	"strings"
	"testing"
	"unicode"

	tea "github.com/charmbracelet/bubbletea"
	"github.com/charmbracelet/x/ansi"
	"github.com/muesli/termenv"

	"wavestep/tui/internal/canvas"
	"wavestep/tui/internal/theme"
)

// styling is the only kind of escape sequence that a frame may hold.
var styling = regexp.MustCompile(`\x1b\[[\d;]*m`)

func (u *user) checkFrame() {
	u.Helper()
	if u.err != nil {
		u.Fatal(u.err)
	}
	lines := strings.Split(styling.ReplaceAllString(u.View(), ""), "\n")
	for _, line := range lines {
		if len(lines) != u.size.Y || ansi.StringWidth(line) != u.size.X || strings.ContainsFunc(line, unicode.IsControl) {
			u.Fatalf("at %v, one of %d lines is %q", u.size, len(lines), line)
		}
	}
}

// Random use, at random sizes, never fails, never draws outside the window, and lets no control character through.
func TestRandomUse(t *testing.T) {
	awkward := input(t, "shapes.ll")
	awkward.Name = "\x1b]0;title\a.ll"
	awkward.Text = strings.NewReplacer("%xx", `%"\1B[2J"`, "%yy", `%"宽的名字"`, "@area", `@"a \07\C2\9B"`).Replace(awkward.Text)
	words := []string{":print ir", ":compare order forward", ":help break", ":break *", ":note 宽\x1b", "/f", ":"}
	for _, group := range keyGroups {
		for _, b := range group.bindings {
			words = append(words, b.Keys()...)
		}
	}
	for seed := range uint64(2) {
		random := rand.New(rand.NewPCG(seed, 0))
		u := debugSession(t, openSession(t, awkward, true), small)
		for range 400 {
			switch word := words[random.IntN(len(words))]; {
			case word == "q" || word == "ctrl+c":
				u.resize(image.Pt(1+random.IntN(180), 1+random.IntN(50)))
			case random.IntN(5) == 0:
				u.mouse(tea.MouseButton(1+random.IntN(7)), image.Pt(random.IntN(u.size.X), random.IntN(u.size.Y)))
			case len(word) > 1 && strings.ContainsAny(word[:1], ":/") || u.debugger().typing != nil:
				u.press("esc", word).checkFrame()
				u.press("enter")
			default:
				u.press(word)
			}
			u.checkFrame()
		}
	}
}

func TestNoColour(t *testing.T) {
	u := debugShapes(t, large).press("rrrsjj")
	u.theme = theme.New(termenv.Ascii, true)
	colour := regexp.MustCompile(`[\[;](3\d|4\d|9\d|10\d)[;m]`)
	if found := colour.FindString(u.View()); found != "" || !strings.Contains(u.View(), "\x1b[7m") {
		t.Errorf("want no colour, and the selection in reverse; found %q", found)
	}
}

func TestLightTerminal(t *testing.T) {
	u := debugShapes(t, small)
	dark := u.View()
	u.send(tea.KeyMsg{Type: tea.KeyRunes, Runes: []rune("]"), Alt: true})
	u.press("11;rgb:ffff/", "ffff/ffff", "ctrl+g")
	if u.View() == dark || u.commands != nil {
		t.Errorf("the terminal's answer left the colours dark, or ran %q", u.commands)
	}
	u.press("ctrl+t")
	if u.View() != dark {
		t.Error("ctrl+t did not bring the dark colours back")
	}
}

// stub is a screen that gives its keys to a function.
type stub struct{ act func(context.Context) }

func (s stub) handle(ctx context.Context, _ tea.Msg) screen { s.act(ctx); return s }
func (stub) draw(c canvas.Canvas)                           { c.Put(0, 0, canvas.Plain.Text("the panes")) }
func (stub) progress() string                               { return "recording @f" }

func TestLongWorkShowsProgressAndIsInterrupted(t *testing.T) {
	runs := 0
	u := sitAt(t, stub{func(ctx context.Context) { runs++; <-ctx.Done() }}, small)
	_, wait := u.Update(tea.KeyMsg{Type: tea.KeyRunes, Runes: []rune("ccc")})
	for _, want := range []string{"the panes", "recording @f", "Ctrl-C interrupts"} {
		if !strings.Contains(u.View(), want) {
			t.Errorf("the busy screen lacks %q:\n%s", want, u.View())
		}
	}
	u.press("ctrl+c").send(wait())
	if u.job != nil || u.quit || runs != 1 {
		t.Errorf("after Ctrl-C: job %v, quit %v, %d runs; want an idle screen that dropped the keys typed ahead", u.job, u.quit, runs)
	}
}

// Bubble Tea restores the terminal when the model quits, so that is what a panic must lead to.
func TestPanicQuitsWithAnError(t *testing.T) {
	u := sitAt(t, stub{func(context.Context) { panic("boom") }}, small).press("s")
	if !u.quit || fmt.Sprint(u.err) != "internal error: boom" {
		t.Errorf("quit %v with %v", u.quit, u.err)
	}
}
