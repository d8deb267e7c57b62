// Package theme turns the roles of a canvas into a terminal's colours.
package theme

import (
	"io"
	"strings"

	"github.com/alecthomas/chroma/v2"
	"github.com/charmbracelet/lipgloss"
	"github.com/muesli/termenv"

	"wavestep/tui/internal/canvas"
	"wavestep/tui/internal/syntax"
)

func shades(dark, light string) lipgloss.TerminalColor {
	return lipgloss.AdaptiveColor{Dark: dark, Light: light}
}

var inks = map[canvas.Ink]lipgloss.TerminalColor{
	canvas.Dim:    shades("245", "243"),
	canvas.Rule:   shades("240", "249"),
	canvas.Accent: shades("75", "26"),
	canvas.Good:   shades("114", "28"),
	canvas.Bad:    shades("210", "160"),
	canvas.Notice: shades("221", "130"),
	canvas.Bar:    shades("60", "146"),
	canvas.Query:  shades("116", "30"),
}

var papers = map[canvas.Paper]lipgloss.TerminalColor{
	canvas.Linked:   shades("235", "255"),
	canvas.Here:     shades("237", "254"),
	canvas.Selected: shades("24", "153"),
	canvas.Match:    shades("94", "222"),
}

// Plain and dim text need other colours on a background of ours, which the terminal's own might not suit.
var onPaper, dimOnPaper = shades("254", "235"), shades("249", "240")

// Theme is a set of colours for one terminal.
type Theme struct {
	profile  termenv.Profile
	dark     bool
	renderer *lipgloss.Renderer
	tokens   *chroma.Style
	codes    map[canvas.Style][2]string
}

// New returns the theme for a dark or a light terminal. The profile [termenv.Ascii] has no colour.
func New(profile termenv.Profile, dark bool) *Theme {
	renderer := lipgloss.NewRenderer(io.Discard)
	// Bold, underline and reverse are not colours, so they stay under NO_COLOR.
	renderer.SetColorProfile(min(profile, termenv.ANSI))
	renderer.SetHasDarkBackground(dark)
	return &Theme{profile, dark, renderer, syntax.Style(dark), map[canvas.Style][2]string{}}
}

// WithBackground returns the theme for a dark or a light terminal of the same kind.
func (t *Theme) WithBackground(dark bool) *Theme { return New(t.profile, dark) }

// Inverted returns the light theme for the dark one, and the other way round.
func (t *Theme) Inverted() *Theme { return t.WithBackground(!t.dark) }

// Render returns a frame with its escape sequences.
func (t *Theme) Render(c canvas.Canvas) string {
	return c.Render(func(style canvas.Style) (on, off string) {
		codes, known := t.codes[style]
		if !known {
			codes[0], codes[1], _ = strings.Cut(t.style(style).Render("x"), "x")
			t.codes[style] = codes
		}
		return codes[0], codes[1]
	})
}

func (t *Theme) style(s canvas.Style) lipgloss.Style {
	style := t.renderer.NewStyle().Bold(s.Bold).Underline(s.Underline).Strikethrough(s.Struck)
	// With 16 colours or none there are no quiet backgrounds and no greys.
	few := t.profile >= termenv.ANSI
	switch {
	case few && s.Paper == canvas.Match:
		return style.Reverse(true).Underline(true)
	case few && s.Paper == canvas.Selected:
		return style.Reverse(true)
	case few && s.Paper == canvas.Here:
		style = style.Bold(true)
	case few && (s.Ink == canvas.Dim || s.Ink == canvas.Rule || s.Ink == canvas.Bar):
		return style.Faint(true)
	case !few && s.Paper != canvas.Blank:
		style = style.Background(papers[s.Paper]).Foreground(onPaper)
		if s.Ink == canvas.Dim {
			return style.Foreground(dimOnPaper)
		}
	}
	if t.profile == termenv.Ascii {
		return style
	}
	for token, ink := range syntax.Inks {
		if ink == s.Ink {
			return style.Foreground(lipgloss.Color(t.tokens.Get(token).Colour.String()))
		}
	}
	if colour, ok := inks[s.Ink]; ok {
		return style.Foreground(colour)
	}
	return style
}
