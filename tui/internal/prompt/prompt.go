// Package prompt is a line editor with history and completion.
package prompt

import (
	"slices"
	"strings"

	"github.com/charmbracelet/bubbles/cursor"
	"github.com/charmbracelet/bubbles/textinput"
	tea "github.com/charmbracelet/bubbletea"

	"wavestep/tui/internal/canvas"
)

// Prompt is one line being typed.
type Prompt struct {
	sign     string
	input    textinput.Model
	complete func(line string) []string

	history []string
	recall  int    // the entry of history on show; its length while typing
	draft   string // what was typed before going through history

	choices []string
	choice  int // the one on show, or -1
}

// New returns an empty prompt. complete, which may be nil, returns the whole lines that a line could become.
func New(sign string, complete func(line string) []string) *Prompt {
	input := textinput.New()
	input.Cursor.SetMode(cursor.CursorStatic)
	input.Focus()
	return &Prompt{sign: sign, input: input, complete: complete}
}

// Value returns the line.
func (p *Prompt) Value() string { return p.input.Value() }

func (p *Prompt) set(line string) {
	p.input.SetValue(line)
	p.input.CursorEnd()
}

// Clear empties the line.
func (p *Prompt) Clear() {
	p.set("")
	p.recall, p.choices = len(p.history), nil
}

// Accept returns the line, and moves it to the history.
func (p *Prompt) Accept() string {
	line := strings.TrimSpace(p.Value())
	if line != "" {
		p.history = append(slices.DeleteFunc(p.history, func(old string) bool { return old == line }), line)
	}
	p.Clear()
	return line
}

// Key edits the line.
func (p *Prompt) Key(key tea.KeyMsg) {
	switch key.Type {
	case tea.KeyTab:
		p.cycle(1)
		return
	case tea.KeyShiftTab:
		p.cycle(-1)
		return
	case tea.KeyUp, tea.KeyCtrlP:
		p.browse(-1)
	case tea.KeyDown, tea.KeyCtrlN:
		p.browse(1)
	default:
		// The only commands of the editor blink its cursor and read the clipboard.
		p.input, _ = p.input.Update(key)
		p.recall = len(p.history)
	}
	p.choices = nil
}

// browse goes through the earlier lines that start with what was typed.
func (p *Prompt) browse(by int) {
	if p.recall == len(p.history) {
		p.draft = p.Value()
	}
	lines := append(slices.Clone(p.history), p.draft)
	for i := p.recall + by; 0 <= i && i < len(lines); i += by {
		if strings.HasPrefix(lines[i], p.draft) {
			p.recall = i
			p.set(lines[i])
			return
		}
	}
}

// cycle first completes as far as all choices agree, and then goes through them.
func (p *Prompt) cycle(by int) {
	switch {
	case p.choices != nil:
		p.choice = (max(p.choice, min(-by, 0)) + by + len(p.choices)) % len(p.choices)
		p.set(p.choices[p.choice])
	case p.complete != nil:
		choices := p.complete(p.Value())
		if len(choices) == 1 {
			p.set(strings.TrimRight(choices[0], " ") + " ")
		} else if len(choices) > 1 {
			p.choices, p.choice = choices, -1
			if shared := sharedPrefix(choices); len(shared) > len(p.Value()) {
				p.set(shared)
			}
		}
	}
}

func sharedPrefix(lines []string) string {
	first, last, n := slices.Min(lines), slices.Max(lines), 0
	for n < len(first) && first[n] == last[n] {
		n++
	}
	return strings.ToValidUTF8(first[:n], "")
}

// Draw draws the line on one row, scrolled so that the caret is in view.
func (p *Prompt) Draw(c canvas.Canvas) {
	runes, at := []rune(p.Value()+" "), p.input.Position()
	before := canvas.Plain.Text(string(runes[:at]))
	caret := canvas.Text{{Text: string(runes[at]), Style: canvas.Style{Paper: canvas.Selected, Underline: true}}}
	x := c.Put(0, 0, canvas.Accent.Bold(p.sign))
	c = c.Sub(x, 0, c.Width(), 1)
	c.Put(min(c.Width()-before.Width()-2, 0), 0, before.Add(caret, canvas.Plain.Text(string(runes[at+1:]))))
}

// DrawChoices draws on one row the words that could come next.
func (p *Prompt) DrawChoices(c canvas.Canvas) {
	choices, chosen := p.choices, p.choice
	if choices == nil && p.complete != nil {
		choices, chosen = p.complete(p.Value()), -1
	}
	if len(choices) == 0 {
		return
	}
	start := strings.LastIndexByte(sharedPrefix(choices), ' ') + 1
	var words canvas.Text
	shift := 0
	for i := max(chosen-c.Width(), 0); i < min(len(choices), chosen+c.Width()); i++ {
		word := canvas.Dim.Text(choices[i][start:])
		if i == chosen {
			word[0].Style = canvas.Style{Paper: canvas.Selected}
			shift = max(words.Width()+word.Width()+4-c.Width(), 0)
		}
		words = append(words, word.Add(canvas.Spaces(2))...)
	}
	_, words = words.Split(shift)
	c.Put(0, 0, words.Fit(c.Width()))
}
