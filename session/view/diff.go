package view

import (
	"fmt"
	"slices"
	"strings"

	"github.com/aymanbagabas/go-udiff"

	"wavestep/ir/source"
	"wavestep/ir/trace"
)

// Diff is the difference between two texts.
type Diff struct {
	Title string
	// Lines are those of a unified diff without its file names. Each starts with
	// '@', '-', '+' or a space. There are none if the texts are equal.
	Lines []string
	// Underlined gives its text a line that starts with '?' under each changed one, with carets at its [Diff.PartsOf].
	Underlined bool

	counterparts *counterparts
}

// NewDiff compares two texts line by line.
func NewDiff(title, before, after string) Diff {
	diff := Diff{Title: source.Printable(title)}
	_, hunks, _ := strings.Cut(udiff.Unified("a", "b", before, after), "+++ b\n")
	diff.Lines = slices.Grow(diff.Lines, strings.Count(hunks, "\n"))
	for line := range strings.Lines(hunks) {
		diff.Lines = append(diff.Lines, source.Printable(strings.TrimSuffix(line, "\n")))
	}
	diff.counterparts = newCounterparts(diff.Lines)
	return diff
}

// Diff returns what the current rewrite does to the code or, outside a rewrite, the current pass.
func (v *Viewer) Diff() Diff {
	seq, ok := v.Enclosing(v.Cursor(), trace.Rewrite)
	if !ok {
		return v.PassDiff()
	}
	return v.diffOver(trace.Seq(seq), fmt.Sprintf("rewrite %s at event %d", v.Raw(seq).Rule, seq))
}

// PassDiff returns what the whole of the current pass does to the code.
func (v *Viewer) PassDiff() Diff {
	pass := v.passes[v.CurrentPass()]
	return v.diffOver(trace.Seq(pass.Begin), pass.Name)
}

// diffOver compares the code before an event with that after all that it caused.
func (v *Viewer) diffOver(seq trace.Seq, title string) Diff {
	return v.diff.get(seq, func() Diff {
		start, renamed := v.before(seq)
		if renamed > 0 {
			title += fmt.Sprintf(" (%s aside)", Count(renamed, "renaming"))
		}
		diff := NewDiff(title, v.codeAt(start), v.codeAt(v.lastUnder(seq)))
		diff.Underlined = v.src.Inferred()
		return diff
	})
}

// MachineIR returns the machine IR at the cursor, and whether there is any.
func (v *Viewer) MachineIR() (string, bool) {
	v.timeline.Goto(v.cursor)
	if !v.src.Code().Machine() {
		return "", false
	}
	return v.codeAt(v.cursor), true
}

func (v *Viewer) codeAt(state trace.Seq) string {
	const usualLine = 64
	var text strings.Builder
	rows, code := v.rowsAt(state), v.src.Code()
	text.Grow(usualLine * len(rows))
	for _, row := range rows {
		text.WriteString(row.Kind.Indent())
		text.WriteString(v.rowText(code, row))
		text.WriteByte('\n')
	}
	return text.String()
}

// Indent returns the space that goes before a line of this kind.
func (k LineKind) Indent() string {
	if k == InstLine {
		return "  "
	}
	return ""
}
