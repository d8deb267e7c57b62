package list

import (
	"fmt"
	"strings"
	"testing"

	"wavestep/tui/internal/canvas"
)

func TestWindow(t *testing.T) {
	asked := 0
	rows := Rows{Len: 1_000_000, At: func(i int) Row { asked++; return Row{Text: canvas.Plain.Text(fmt.Sprint(i))} }}
	var l List
	for _, step := range []struct {
		name string
		act  func()
		want string
	}{
		{"at first", func() {}, "0 1 2 3 4"},
		{"near the edge", func() { rows.Current = 4 }, "1 2 3 4 5"},
		{"a jump is centred", func() { rows.Current = 500 }, "498 499 500 501 502"},
		{"scrolling leaves the current row", func() { l.Scroll(0, 10) }, "508 509 510 511 512"},
		{"moving starts from the current row", func() { l.Move(1) }, "499 500 501 502 503"},
		{"the end", func() { l.Move(l.Len()) }, "999995 999996 999997 999998 999999"},
		{"not past the end", func() { l.Scroll(0, 3) }, "999995 999996 999997 999998 999999"},
		{"fewer rows", func() { rows.Len, rows.Current = 2, None }, "0 1"},
	} {
		asked = 0
		step.act()
		l.Set(rows)
		c := canvas.New(8, 5)
		l.Draw(c, nil)
		if got := strings.Join(strings.Fields(c.String()), " "); got != step.want || asked > 2*c.Height() {
			t.Errorf("%s: got %q after wording %d rows, want %q", step.name, got, asked, step.want)
		}
	}
}
