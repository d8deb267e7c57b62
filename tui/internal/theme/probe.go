package theme

import (
	"image/color"
	"io"
	"strings"

	tea "github.com/charmbracelet/bubbletea"
	"github.com/charmbracelet/x/ansi"
)

// Probe asks a terminal for its background colour, and picks the answer out of
// the keys, as which Bubble Tea delivers it. The usual library call would wait:
// it stalls on a terminal that does not answer, drops what is typed meanwhile,
// and does not ask tmux at all.
type Probe struct {
	Terminal io.Writer

	reading bool
	reply   string
}

// replyStart follows the opening ESC ] of the answer.
const replyStart = "11;"

// Ask sends the question. The terminal must be in raw mode.
func (p *Probe) Ask() {
	// A terminal that cannot be written to fails the first frame as well.
	_, _ = io.WriteString(p.Terminal, ansi.RequestBackgroundColor)
}

// Takes reports whether a key is really a part of the answer.
func (p *Probe) Takes(key tea.KeyMsg) bool {
	switch name := key.String(); {
	case name == "alt+]":
		p.reading, p.reply = true, ""
	case !p.reading:
		return false
	case name == "ctrl+g" || name == `alt+\`:
		p.reading = false
	default:
		p.reply += name
		p.reading = key.Type == tea.KeyRunes && (strings.HasPrefix(p.reply, replyStart) || strings.HasPrefix(replyStart, p.reply))
		return p.reading
	}
	return true
}

// Answer reports whether the background is dark, once that is known.
func (p *Probe) Answer() (dark, known bool) {
	background := ansi.XParseColor(strings.TrimPrefix(p.reply, replyStart))
	if p.reading || background == nil {
		return false, false
	}
	return color.GrayModel.Convert(background).(color.Gray).Y < 128, true
}
