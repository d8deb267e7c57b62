package dump

import (
	"strings"

	"wavestep/session/internal/align"
	"wavestep/session/view"
)

// Code is a function's text: IR as opt prints it, or machine IR with only its instructions indented.
type Code struct {
	Text    string
	Machine bool
}

func (c Code) lines() []Line {
	if !c.Machine {
		lines := ParseIR(c.Text).Lines
		for i := range lines {
			lines[i].Text = Reference.ReplaceAllString(lines[i].Text, "")
		}
		return lines
	}
	var lines []Line
	_, body, _ := strings.Cut(c.Text, "\n")
	for line := range strings.Lines(strings.TrimSuffix(body, "}\n")) {
		lines = append(lines, Line{Text: strings.TrimSpace(line), Label: line[0] != ' '})
	}
	return lines
}

// Instructions counts the lines that are neither labels nor the heads of bundles.
func (c Code) Instructions() (n int) {
	for _, line := range c.lines() {
		if !line.Label && !line.IsBundle() {
			n++
		}
	}
	return n
}

// Compare returns the difference between two functions' bodies, metadata and local names aside.
// Each value and block of the second is shown by the name of its counterpart in the first.
func Compare(title string, a, b Code) view.Diff {
	left, right := a.lines(), b.lines()
	counterpart, claimed := map[string]string{}, map[string]bool{}
	bind := func(ours, theirs string) {
		if isLocal(ours) && counterpart[theirs] == "" && !claimed[ours] {
			counterpart[theirs], claimed[ours] = ours, true
		}
	}
	pairs := align.Common(Shapes(left), Shapes(right))
	for _, p := range pairs {
		bind(left[p.A].Name(), right[p.B].Name())
	}
	for _, p := range pairs {
		ours, theirs := NamesIn(left[p.A].Text), NamesIn(right[p.B].Text)
		for k := range min(len(ours), len(theirs)) {
			bind(ours[k], theirs[k])
		}
	}
	return view.NewDiff(title, renamed(left, func(name string) string { return name }), renamed(right, func(name string) string {
		switch {
		case counterpart[name] != "":
			return counterpart[name]
		case claimed[name]:
			return name + "'"
		}
		return name
	}))
}

func isLocal(name string) bool {
	return strings.HasPrefix(name, "%") && !strings.HasPrefix(name, "%subreg.")
}

// Shapes returns each line without its local names and the numbers of its metadata.
func Shapes(lines []Line) []string {
	shapes := make([]string, len(lines))
	for i, line := range lines {
		if !line.Label {
			shapes[i] = Rename(WithoutMetadataNumbers(line.Text), func(name string) string {
				if isLocal(name) {
					return "%"
				}
				return name
			})
		}
	}
	return shapes
}

func renamed(lines []Line, rename func(string) string) string {
	var text strings.Builder
	for _, line := range lines {
		if line.Label {
			text.WriteString(rename(line.Name())[1:] + ":\n")
		} else {
			text.WriteString("  " + Rename(line.Text, rename) + "\n")
		}
	}
	return text.String()
}
