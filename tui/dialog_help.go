package tui

import (
	"context"
	"slices"

	"wavestep/session/command"
	"wavestep/tui/internal/canvas"
	"wavestep/tui/internal/list"
)

// legendEntry says what a mark on the screen means.
type legendEntry struct {
	ink           canvas.Ink
	mark, meaning string
}

var codeLegend = []legendEntry{
	{canvas.Accent, ">", "the current instruction"},
	{canvas.Accent, "*", "the selection; a dominator"},
	{canvas.Query, "d u", "it writes an operand of the selection, or reads its result"},
	{canvas.Notice, "│ ↺", "it is in a loop"},
	{canvas.Notice, "f", "a block in the dominance frontier"},
	{canvas.Bad, "●", "a breakpoint"},
	{canvas.Notice, "◆", "the peak on the chart"},
	{canvas.Dim, "v s", "the VGPRs, with AGPRs, and the SGPRs in use at each line"},
}

var legend = []legendEntry{
	{canvas.Accent, ">", "the current event is about it"},
	{canvas.Dim, "·", "the pass has visited it"},
	{canvas.Good, "+", "the pass made it"},
	{canvas.Notice, "~", "the pass changed it"},
	{canvas.Bad, "x", "it is in DeadVals"},
	{canvas.Bad, "-", "it is being erased, or has been swept"},
	{canvas.Accent, "*", "it is the selection or was made from it; a dominator"},
	{canvas.Query, "d u", "it defines an operand of the selection, or uses its value"},
	{canvas.Notice, "f", "a block in the dominance frontier"},
	{canvas.Bad, "●", "a breakpoint"},
	{canvas.Notice, "◆", "a rewrite on the timeline; the peak on the chart"},
	{canvas.Dim, "v s", "the VGPRs and SGPRs in use at each line"},
}

const (
	helpTitle       = "Help"
	helpKeyWidth    = 15
	helpColumnWidth = 74
)

func (d *debugger) toggleHelp(context.Context) {
	if d.dialog != nil && d.dialog.title == helpTitle {
		d.dialog = nil
		return
	}
	groups, marks, commands := slices.Clone(keyGroups), legend, d.session.Commands()
	if d.session.IsFinishedCode() {
		marks = codeLegend
	} else if d.session.Execution() != nil {
		marks = executionLegend
	}
	for i := range groups {
		groups[i] = groups[i].in(d.mode(), commands)
	}
	groups = slices.DeleteFunc(groups, func(g keyGroup) bool { return g.bindings == nil })
	if d.replay != nil {
		groups = slices.Concat([]keyGroup{replayKeys}, groups)
	}
	d.dialog = &dialog{title: helpTitle, keys: readingKeys, rows: func(width int) list.Rows { return helpRows(groups, marks, commands, width) }}
}

func helpRow(left canvas.Text, width int, meaning string) list.Row {
	return list.Row{Gutter: canvas.Spaces(1).Add(left.Pad(width)), Text: canvas.Plain.Text(meaning), Wrap: true}
}

func heading(title string) list.Row { return list.Row{Text: canvas.Notice.Bold(title)} }

// helpRows lists the keys and the marks, in two columns if they fit, and then the commands.
func helpRows(groups []keyGroup, legend []legendEntry, commands []command.Command, width int) list.Rows {
	var sections [][]list.Row
	for _, group := range groups {
		rows := []list.Row{heading(group.title)}
		for _, b := range group.bindings {
			rows = append(rows, helpRow(canvas.Accent.Bold(b.Help().Key), helpKeyWidth, b.Help().Desc))
		}
		sections = append(sections, append(rows, list.Row{}))
	}
	marks := []list.Row{heading("Marks")}
	for _, entry := range legend {
		marks = append(marks, helpRow(entry.ink.Bold(entry.mark), helpKeyWidth, entry.meaning))
	}
	sections = append(sections, append(marks, list.Row{}))
	rows := slices.Concat(sections...)
	if width >= 2*helpColumnWidth {
		rows = beside(slices.Concat(sections[:len(sections)-2]...), slices.Concat(sections[len(sections)-2:]...))
	}
	rows = append(rows, heading("Commands (after :)"))
	for _, cmd := range commands {
		rows = append(rows, helpRow(canvas.Accent.Bold(string(cmd.Name)).Add(canvas.Dim.Text(" "+cmd.Args)), min(34, width/2), cmd.Help))
	}
	return list.Of(rows...)
}

func beside(left, right []list.Row) []list.Row {
	rows := make([]list.Row, max(len(left), len(right)))
	for _, column := range [][]list.Row{left, right} {
		for i := range rows {
			var text canvas.Text
			if i < len(column) {
				text = column[i].Gutter.Add(column[i].Text)
			}
			rows[i].Text = rows[i].Text.Add(text.Pad(helpColumnWidth))
		}
	}
	return rows
}
