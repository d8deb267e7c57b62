package tui

import (
	"cmp"
	"context"
	"fmt"
	"image"
	"path/filepath"
	"slices"
	"strings"

	"wavestep/session/command"
	core "wavestep/session/debugger"
	"wavestep/session/symbol"
	"wavestep/session/view"
	"wavestep/tui/internal/canvas"
)

// drawHeader says what is being debugged, and where in the pipeline the cursor is.
func (d *debugger) drawHeader(c canvas.Canvas) {
	v, share := d.session.View(), c.Width()/5
	x := c.Put(1, 0, canvas.Plain.Text(filepath.Base(d.session.File())).Fit(share)) + 2
	var state canvas.Text
	if whatIf := d.session.WhatIf(); whatIf != "" {
		state = canvas.Notice.Bold(" what-if: " + whatIf).Fit(c.Width() / 4).Add(canvas.Spaces(1))
	}
	if d.session.Recording() != "" {
		state = state.Add(canvas.Bad.Bold(" ● rec "))
	}
	c.PutRight(0, state)
	if t := d.session.Execution(); t != nil {
		d.drawExecutionHeader(c.Sub(x, 0, c.Width()-x-1-state.Width(), 1), t)
		return
	}
	if d.session.IsFinishedCode() {
		share *= 2 // there is no pipeline to leave room for
	}
	function := canvas.Global.Bold("@" + nameWithin(share-1, v.Function())).Fit(share)
	named := c.Sub(0, 0, c.Width()-state.Width(), 1)
	d.clickable(named.Sub(x, 0, function.Width(), 1), func(ctx context.Context, _ image.Point) { d.pickFunction(ctx) })
	x = named.Put(x, 0, function.Add(canvas.Dim.Text(d.ordinal+"  "+v.CPU().Name)))
	if v.CPU().Assumed {
		x = named.Put(x, 0, canvas.Notice.Text(" assumed"))
	}
	rest := c.Sub(x+2, 0, c.Width()-x-3-state.Width(), 1)
	if code := v.Finished(); code != nil {
		rest.Put(0, 0, allocationLine(code.Allocation(), rest.Width()))
	} else {
		d.drawPipeline(rest, v.Passes(), v.CurrentPass())
	}
}

// nameWithin returns the fullest spelling of a function that fits in so many columns, or else the shortest.
func nameWithin(columns int, name string) string {
	for _, spell := range []func(string) string{symbol.Full, symbol.Short} {
		if spelt := spell(name); len(spelt) <= columns {
			return spelt
		}
	}
	return symbol.Shortest(name)
}

// allocationLine says what finished code asks of the GPU, as fully as fits.
func allocationLine(a view.Allocation, columns int) (line canvas.Text) {
	if a.Occupancy.Waves == 0 {
		return canvas.Dim.Text("no kernel").Fit(columns)
	}
	waves := canvas.Plain.Bold(view.Count(a.Occupancy.Waves, "wave"))
	for _, given := range []string{a.String(), a.Registers.String(), view.Count(a.VGPRs, "VGPR")} {
		line = canvas.Plain.Text(given).Add(canvas.Dim.Text(": "), waves)
		if line.Width() <= columns {
			break
		}
	}
	return line.Fit(columns)
}

// ordinal says which of several functions one is.
func ordinal(functions []core.Function, name string) string {
	if len(functions) == 1 {
		return ""
	}
	return fmt.Sprintf(" %d/%d", slices.IndexFunc(functions, func(f core.Function) bool { return f.Name == name })+1, len(functions))
}

// collapse makes one entry of each group of passes: the current or the failed one, or else the group's name.
// It leaves out the idle ones.
func collapse(passes []view.Pass, current int) (entries []view.Pass, currentEntry int) {
	for i, pass := range passes {
		if pass.Idle && i != current {
			continue
		}
		if pass.Group == "" || i == 0 || passes[i-1].Group != pass.Group {
			entries = append(entries, view.Pass{Label: cmp.Or(pass.Group, pass.Label), Begin: pass.Begin})
		}
		last := len(entries) - 1
		if i == current {
			entries[last], currentEntry = pass, last
		} else if pass.Failed && currentEntry != last {
			entries[last] = pass
		}
	}
	return entries, currentEntry
}

// drawPipeline draws all passes if they fit, without arrows if need be, and otherwise those around the current one.
func (d *debugger) drawPipeline(c canvas.Canvas, passes []view.Pass, current int) {
	passes, current = collapse(passes, current)
	arrow, more := canvas.Rule.Text(" > "), canvas.Dim.Text("…")
	label := func(i int) canvas.Text {
		ink, name := canvas.Plain, passes[i].Label
		if passes[i].Failed {
			ink, name = canvas.Bad, name+"!"
		} else if i > current {
			ink = canvas.Dim
		} else if i == current {
			ink = canvas.Accent
		}
		if i == current {
			return ink.Bold("[" + name + "]")
		}
		return ink.Text(name)
	}
	labels := 0
	for i := range passes {
		labels += label(i).Width()
	}
	if gaps, room := len(passes)-1, c.Width()-labels; gaps <= room && room < gaps*arrow.Width() {
		arrow = canvas.Spaces(1)
	}
	starts := make([]int, len(passes)+1) // of each label, if all were drawn
	for i := range passes {
		starts[i+1] = starts[i] + label(i).Width() + arrow.Width()
	}
	width := func(first, last int) int {
		ellipses := min(first, 1) + min(len(passes)-1-last, 1)
		return starts[last+1] - starts[first] - arrow.Width() + ellipses*(arrow.Width()+more.Width())
	}
	first, last := 0, len(passes)-1
	for first < last && width(first, last) > c.Width() {
		if last-current > current-first {
			last--
		} else {
			first++
		}
	}
	x := 0
	if first > 0 && width(first, last) <= c.Width() {
		x = c.Put(0, 0, more.Add(arrow))
	}
	for i := first; i <= last; i++ {
		d.clickable(c.Sub(x, 0, label(i).Width(), 1), func(ctx context.Context, _ image.Point) { d.jump(ctx, passes[i].Begin) })
		x = c.Put(x, 0, label(i))
		if i < len(passes)-1 {
			x = c.Put(x, 0, arrow)
		}
	}
	if last < len(passes)-1 {
		c.Put(x, 0, more)
	}
}

// banner returns the line under the header, or nothing.
func (d *debugger) banner() canvas.Text {
	switch {
	case d.replay != nil:
		return d.replayBanner()
	case d.session.Crash() != "":
		return textLine(errorPrefix + d.session.Crash())
	case strings.HasPrefix(d.intro, errorPrefix):
		return textLine(d.intro)
	case d.session.Execution() != nil && executionBanner(d.session.Execution()) != nil:
		return executionBanner(d.session.Execution())
	case d.session.Notice() != "" && d.session.IsFinishedCode():
		return canvas.Notice.Bold("Note ").Add(withCommands(d.session.Notice()))
	case d.session.Notice() != "":
		return canvas.Notice.Bold("LLVM ").Add(withCommands(d.session.Notice()))
	case d.intro != "":
		return canvas.Notice.Bold("Watch ").Add(withCommands(d.intro))
	}
	return nil
}

// withCommands shows the `commands` in a text as they are typed, after a colon.
func withCommands(text string) (shown canvas.Text) {
	for i, part := range strings.Split(text, "`") {
		name, _, _ := strings.Cut(part, " ")
		switch {
		case i%2 == 0:
			shown = shown.Add(canvas.Plain.Text(part))
		case slices.ContainsFunc(command.All(), func(cmd command.Command) bool { return cmd.Name == command.Name(name) }):
			shown = shown.Add(canvas.Accent.Text(":" + part))
		default:
			shown = shown.Add(canvas.Accent.Text(part))
		}
	}
	return shown
}
