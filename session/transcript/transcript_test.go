package transcript

import (
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

const header = `{"format":"wavestep-transcript","version":1,"input":"x","later":true}` + "\n"

func TestParse(t *testing.T) {
	const step = `{"command":"step","function":"f","seq":1,"output":""}`
	for _, c := range []struct {
		name, text string
		records    int
		message    string
	}{
		{"no final newline", header + step, 1, ""},
		{"CRLF and blank lines", header + step + "\r\n\r\n" + step + "\r\n", 2, ""},
		{"cut off", header + step + "\n" + step[:20], 1, "t:3: the last line is cut off"},
		{"damaged in the middle", header + step[:20] + "\n" + step, 0, "t:2:1: error: this line is not a record"},
		{"no command", header + "{}", 0, "not a record"},
		{"newer", strings.Replace(header, ":1", ":2", 1), 0, "has version 2"},
		{"cut-off header", header[:40], 0, "first line of the transcript is damaged"},
		{"IR", "define void @f()", 0, "not a wavestep transcript"},
		{"empty", "", 0, "empty"},
	} {
		got, err := Parse("t", c.text)
		if err != nil {
			got = &Transcript{Warning: err.Error()}
		}
		if len(got.Records) != c.records || !strings.Contains(got.Warning, c.message) || c.message == "" && got.Warning != "" {
			t.Errorf("%s: %d records and %q", c.name, len(got.Records), got.Warning)
		}
	}
}

func TestInputThatIsNotUTF8Survives(t *testing.T) {
	const input = "; caf\xe9\n"
	path := filepath.Join(t.TempDir(), "t")
	file, err := Create(path, Header{Input: input}, false)
	if err != nil || file.Close() != nil {
		t.Fatal(err)
	}
	text, _ := os.ReadFile(path)
	if got, err := Parse("t", string(text)); err != nil || got.Input != input {
		t.Errorf("%+v, %v", got, err)
	}
}

func TestMarkdownKeepsOutputInItsFence(t *testing.T) {
	var text strings.Builder
	err := (&Transcript{Records: []Record{{Command: "print `x`", Output: "```\n\x1b[2J\n"}}}).WriteMarkdown(&text, nil, nil)
	if got := text.String(); err != nil || !strings.Contains(got, "`` print `x` ``") || !strings.Contains(got, "````text\n```\n\uFFFD[2J\n````\n") {
		t.Errorf("%v\n%s", err, got)
	}
}

func FuzzParse(f *testing.F) {
	f.Add(header + `{"command":"note x","data":{"a":null}}` + "\n{\"comm")
	f.Fuzz(func(t *testing.T, text string) {
		if got, err := Parse("t", text); err == nil {
			if err := got.WriteMarkdown(io.Discard, nil, nil); err != nil {
				t.Fatal(err)
			}
		}
	})
}

func TestANoteIsNoMarkup(t *testing.T) {
	for note, want := range map[string]string{
		"it is 3.5, not 4.": "it is 3.5, not 4.", "![x](a://b) <b>": `!\[x\](a:/\/b) \<b\>`,
		"# *a* \\": `\# \*a\* \\`, "  12. ```": "12\\. \\`\\`\\`", "- a - b": `\- a - b`,
	} {
		if got := plain(note); got != want {
			t.Errorf("%q is written %q, want %q", note, got, want)
		}
	}
}
