package tui

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	tea "github.com/charmbracelet/bubbletea"
	"github.com/sahilm/fuzzy"

	"wavestep/session/command"
	"wavestep/session/symbol"
	"wavestep/tui/internal/canvas"
	"wavestep/tui/internal/list"
	"wavestep/tui/internal/prompt"
)

// pickFunction opens a list of the input's functions, which typing narrows.
func (d *debugger) pickFunction(context.Context) {
	functions, current := d.session.Functions(), symbol.Listed(d.session.View().Function())
	names, symbols := make([]string, len(functions)), make([]string, len(functions))
	for i, f := range functions {
		names[i], symbols[i] = symbol.Listed(f.Name), f.Name
	}
	g := &dialog{title: fmt.Sprintf("Functions (%d)", len(names)), keys: []string{"↑/↓", "select", "enter", "open"}, filter: prompt.New("@", nil)}
	g.wide = !slices.Equal(names, symbols) // C++ names are long
	query, matches := "", matching("", names)
	g.rows = func(int) list.Rows {
		if typed := g.filter.Value(); typed != query {
			query, matches = typed, matching(typed, names)
			if strings.HasPrefix(typed, "_Z") {
				matches = matching(typed, symbols)
			}
			g.list.Set(list.Rows{Len: len(matches)})
			g.list.Select(0)
		}
		return list.Rows{Len: len(matches), Current: list.None, Empty: "no function has those letters in that order", At: func(i int) list.Row {
			m := matches[i]
			var letters [][]int
			for _, at := range m.MatchedIndexes {
				_, size := utf8.DecodeRuneInString(m.Str[at:])
				letters = append(letters, []int{at, at + size})
			}
			return list.Row{Gutter: canvas.Spaces(1).Add(cursorMark(names[m.Index] == current), canvas.Spaces(1)), Text: canvas.Plain.Text(m.Str).Mark(letters, canvas.Match)}
		}}
	}
	g.choose = func(ctx context.Context, row int) { d.ask(ctx, command.TurnTo(functions[matches[row].Index])) }
	g.list.Set(g.rows(0))
	g.list.Select(slices.Index(names, current))
	d.dialog = g
}

// matching returns the names that hold some letters in order, the best first.
func matching(letters string, names []string) fuzzy.Matches {
	if letters != "" {
		return fuzzy.Find(letters, names)
	}
	all := make(fuzzy.Matches, len(names))
	for i, name := range names {
		all[i] = fuzzy.Match{Str: name, Index: i}
	}
	return all
}

// filterKey gives a key to a dialog that takes what is typed.
func (d *debugger) filterKey(ctx context.Context, key tea.KeyMsg) {
	switch key.Type {
	case tea.KeyCtrlC:
		d.dialog = nil
	case tea.KeyEsc, tea.KeyEnter, tea.KeyUp, tea.KeyDown, tea.KeyPgUp, tea.KeyPgDown:
		d.press(ctx, key, keyGroups...)
	default:
		d.dialog.filter.Key(key)
	}
}
