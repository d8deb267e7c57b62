package transcript

import (
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"

	"wavestep/ir/lazy"
	"wavestep/ir/source"
	"wavestep/session/symbol"
)

// Divergence is the first command that now does something else than was recorded.
type Divergence struct {
	Index    int // in [Transcript.Records]
	Recorded Record
	Now      Record
}

// WriteMarkdown writes a report for a bug tracker. It lists the options that
// differ from defaults, and marks the divergence if there is one.
func (t *Transcript) WriteMarkdown(w io.Writer, defaults map[string]string, divergence *Divergence) error {
	var text strings.Builder
	fmt.Fprintf(&text, "# wavestep session on %s\n\nRecorded with wavestep %s", code(t.File), code(t.Wavestep))
	var flags []string
	if t.Function != "" {
		flags = append(flags, "--function="+t.Function)
	}
	for _, name := range slices.Sorted(maps.Keys(t.Options)) {
		if value := t.Options[name]; value != defaults[name] {
			flags = append(flags, "--"+name+"="+value)
		}
	}
	if len(flags) > 0 {
		text.WriteString(" and " + code(strings.Join(flags, " ")))
	}
	text.WriteString(".\n")
	for i, r := range t.Records {
		if note, ok := strings.CutPrefix(r.Command, "note "); ok && r.Error == "" {
			fmt.Fprintf(&text, "\n> %s\n", plain(note))
			continue
		}
		fmt.Fprintf(&text, "\n**%d.** %s (then at %s, event %d)\n", i+1, code(r.Command), code("@"+symbol.Short(r.Function)), r.Seq)
		text.WriteString(fenced("text", r.Text()))
		if divergence != nil && divergence.Index == i {
			fmt.Fprintf(&text, "\n**The replay diverges here.** It is now at %s, event %d, with:\n%s",
				code("@"+symbol.Short(divergence.Now.Function)), divergence.Now.Seq, fenced("text", divergence.Now.Text()))
		}
	}
	if t.LLVMLog != nil {
		text.WriteString("\nThe events are inferred from LLVM's dumps, which the transcript holds.\n")
	}
	language := "llvm"
	if t.Assembly {
		language = "asm"
	}
	if t.CodeObjects != nil {
		text.WriteString("\nThe transcript holds the code objects.\n")
	} else if t.LLVMLog == nil || t.Input != "" {
		fmt.Fprintf(&text, "\n<details><summary>Input</summary>\n%s\n</details>\n", fenced(language, Printable(strings.ReplaceAll(t.Input, "\r\n", "\n"))))
	}
	if t.Launch != nil {
		fmt.Fprintf(&text, "\n<details><summary>Launch</summary>\n%s\n</details>\n", fenced("json", Printable(string(t.Launch))))
	}
	_, err := io.WriteString(w, text.String())
	return err
}

// backticks returns a run of at least so many backticks that a text does not hold.
func backticks(text string, least int) string {
	run := 0
	for _, c := range text {
		run++
		if c != '`' {
			run = 0
		}
		least = max(least, run+1)
	}
	return strings.Repeat("`", least)
}

// markup is what Markdown might act on in a line of text. Escaping its last character disarms it.
var markup = lazy.MustCompile("[][\\\\`*_<>&~|$#@]|^[-+=]|://|^[0-9]+[.)]")

// plain returns a line so that Markdown shows it as it is.
func plain(text string) string {
	return markup.ReplaceAllStringFunc(strings.TrimSpace(source.Printable(text)), func(found string) string {
		last := len(found) - 1
		return found[:last] + `\` + found[last:]
	})
}

func code(text string) string {
	ticks, pad := backticks(text, 1), ""
	if len(ticks) > 1 || text == "" {
		pad = " "
	}
	return ticks + pad + source.Printable(text) + pad + ticks
}

func fenced(language, text string) string {
	if text == "" {
		return ""
	}
	fence := backticks(text, 3)
	return "\n" + fence + language + "\n" + strings.TrimSuffix(text, "\n") + "\n" + fence + "\n"
}

// secondsPerFrame is how long a cast shows each command.
const secondsPerFrame = 1.5

// WriteCast writes asciicast v2 that shows some screens in turn. Each is whole
// lines, with \n between, that fit in width by height cells.
func (t *Transcript) WriteCast(w io.Writer, width, height int, frames []string) error {
	const hideCursorAndClear = "\x1b[?25l\x1b[H\x1b[2J"
	encoder := json.NewEncoder(w)
	err := encoder.Encode(struct {
		Version int    `json:"version"`
		Width   int    `json:"width"`
		Height  int    `json:"height"`
		Title   string `json:"title"`
	}{2, width, height, "wavestep " + source.Printable(t.File)})
	for i, frame := range frames {
		if err == nil {
			err = encoder.Encode([]any{float64(i) * secondsPerFrame, "o", hideCursorAndClear + strings.ReplaceAll(frame, "\n", "\r\n")})
		}
	}
	if err != nil {
		return err
	}
	return encoder.Encode([]any{float64(len(frames)) * secondsPerFrame, "o", "\x1b[?25h"})
}
