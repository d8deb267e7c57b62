package tui

import (
	"slices"
	"strconv"

	"wavestep/ir/trace"
	"wavestep/session/view"
	"wavestep/tui/internal/canvas"
	"wavestep/tui/internal/list"
)

// whyDialog shows an explanation. Enter goes to the moment of a step.
func whyDialog(why view.Why) *dialog {
	var seqWidth, passWidth, labelWidth int
	for _, step := range why.Steps {
		if step.Pass != "" {
			seqWidth, passWidth = max(seqWidth, len(strconv.Itoa(step.Seq))+1), max(passWidth, len(step.Pass)+1)
		}
		labelWidth = max(labelWidth, stepLabel(step).Width()+2)
	}
	rows := list.Rows{Len: len(why.Steps), Current: list.None, Empty: "there is nothing to tell", At: func(i int) list.Row {
		step := why.Steps[i]
		row := list.Row{Text: canvas.Plain.Text(step.Text), Wrap: true, Ref: step.Ref}
		var seq canvas.Text
		if step.Seq >= 0 {
			row.Seq = &step.Seq
		}
		if step.Pass != "" {
			seq = canvas.Dim.Text(strconv.Itoa(step.Seq))
		}
		if step.Fact {
			row.Text = row.Text.Faded()
		}
		row.Gutter = canvas.Spaces(1).Add(seq.Pad(seqWidth), canvas.Dim.Text(step.Pass).Pad(passWidth), stepLabel(step).Pad(labelWidth))
		return row
	}}
	g := &dialog{title: "Why " + why.Title, keys: []string{"j/k", "select", "enter", "go there"}, rows: fixed(rows)}
	if slices.ContainsFunc(why.Steps, func(step view.Step) bool { return step.Ref != view.Ref{} }) {
		g.keys = append(g.keys, "w", "why that")
	}
	g.list.Set(rows)
	g.list.Select(0)
	return g
}

func stepLabel(step view.Step) canvas.Text {
	ink := canvas.Plain
	for _, kind := range trace.Kinds() {
		if kind.String() == step.Label {
			ink = kindInk(kind)
		}
	}
	if step.Fact {
		return canvas.Rule.Text("└ ").Add(ink.Text(step.Label))
	}
	return ink.Bold(step.Label)
}
