package canvas

import (
	"slices"
	"testing"
)

func TestPut(t *testing.T) {
	for _, test := range []struct {
		name, under string
		x           int
		text, want  string
	}{
		{"clipped on the right", "", 3, "abcdef", "   abc"},
		{"clipped on the left", "", -2, "abcd", "cd    "},
		{"wide at the edge", "", 3, "宽宽", "   宽 "},
		{"over the left half", "宽宽宽", 2, "x", "宽x 宽"},
		{"over the right half", "宽宽宽", 3, "x", "宽 x宽"},
		{"control characters", "", 0, "\x1b[m\t\u009b\xff", "�[m ��"},
		{"combining accent", "", 0, "e\u0301x", "e\u0301x    "},
	} {
		c := New(6, 1)
		c.Put(0, 0, Plain.Text(test.under))
		c.Put(test.x, 0, Plain.Text(test.text))
		if c.String() != test.want {
			t.Errorf("%s: got %q, want %q", test.name, c, test.want)
		}
	}
}

func TestSubStaysInside(t *testing.T) {
	c := New(5, 3)
	inside := c.Box(Light, Rule)
	inside.Sub(1, -1, 9, 9).Put(0, 0, Plain.Text("abcdef"))
	inside.Put(0, 1, Plain.Text("below"))
	if want := "╭───╮\n│ ab│\n╰───╯"; c.String() != want {
		t.Errorf("got\n%v\nwant\n%s", c, want)
	}
}

func TestWrap(t *testing.T) {
	for _, test := range []struct {
		columns, limit int
		want           []string
	}{
		{20, 9, []string{"one two threefold"}},
		{7, 9, []string{"one two", "threefo", "ld"}},
		{9, 2, []string{"one two", "threefold"}},
		{5, 2, []string{"one", "two …"}},
		{0, 9, []string{""}},
	} {
		var got []string
		for _, line := range Dim.Text("one t").Add(Plain.Text("wo threefold")).Wrap(test.columns, test.limit) {
			got = append(got, line.String())
		}
		if !slices.Equal(got, test.want) {
			t.Errorf("in %d columns and %d lines: got %q, want %q", test.columns, test.limit, got, test.want)
		}
	}
}

func TestMarkCrossesSpans(t *testing.T) {
	c := New(6, 1)
	c.Put(0, 0, Dim.Text("abc").Add(Plain.Text("def")).Mark([][]int{{2, 4}, {5, 6}}, Match))
	got := c.Render(func(s Style) (on, off string) {
		if s.Paper == Match {
			return "<", ">"
		}
		return "", ""
	})
	if want := "ab<c><d>e<f>"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}
