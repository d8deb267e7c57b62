package report

import (
	"fmt"
	"slices"
	"strings"

	"wavestep/ir/launch"
	"wavestep/ir/source"
)

// Expected is how one buffer compares with its expect.
type Expected struct {
	Buffer     int       `json:"buffer"`
	OK         bool      `json:"ok"`
	Elements   int       `json:"elements"`
	Mismatches int       `json:"mismatches"`
	First      *mismatch `json:"first,omitempty"`
	Worst      *mismatch `json:"worst,omitempty"`

	mostOff float64
}

// mismatch has its numbers as text, since JSON has neither NaN nor 64 bits.
type mismatch struct {
	Index int    `json:"index"`
	Got   string `json:"got"`
	Want  string `json:"want"`

	off float64
}

// Expectations compares each buffer that has an expect.
func Expectations(l launch.Launch, result *launch.Result) (all []Expected) {
	for i, arg := range l.Args {
		if arg.Expect != nil {
			all = append(all, expected(i, arg, result.Buffers[i]))
		}
	}
	return all
}

// AsExpected reports whether a finished launch has met all its expectations.
func AsExpected(l launch.Launch, result *launch.Result) bool {
	return !slices.ContainsFunc(Expectations(l, result), func(e Expected) bool { return !e.OK })
}

func expected(i int, arg launch.Arg, final []byte) Expected {
	c := arg.Compare(final)
	e := Expected{Buffer: i, OK: c.Mismatches == 0, Elements: c.Elements, Mismatches: c.Mismatches, mostOff: c.MostOff}
	spell := func(m launch.Mismatch) *mismatch {
		return &mismatch{m.Index, arg.Type.Spell(m.Got), arg.Type.Spell(m.Want), m.Off}
	}
	if !e.OK {
		e.First, e.Worst = spell(c.First), spell(c.Worst)
	}
	return e
}

// bufferLabel names a buffer by its place among the arguments, and by its name if it has one.
func bufferLabel(i int, arg launch.Arg) string {
	if arg.Name == "" {
		return fmt.Sprint("buffer ", i)
	}
	return fmt.Sprintf("buffer %d (%s)", i, source.Printable(arg.Name))
}

func writeExpected(b *strings.Builder, i int, arg launch.Arg, final []byte) {
	e := expected(i, arg, final)
	switch {
	case !e.OK:
		fmt.Fprintf(b, "  %s: not as expected in %d of %d elements\n", bufferLabel(i, arg), e.Mismatches, e.Elements)
		fmt.Fprintf(b, "    first: %s\n    worst: %s\n", e.First.describe(arg), e.Worst.describe(arg))
	case e.mostOff > 0:
		fmt.Fprintf(b, "  %s: as expected, off by at most %.3g\n", bufferLabel(i, arg), e.mostOff)
	default:
		fmt.Fprintf(b, "  %s: as expected, exactly\n", bufferLabel(i, arg))
	}
}

func (m *mismatch) describe(arg launch.Arg) string {
	indexes, rest := []string{fmt.Sprint(m.Index)}, uint64(m.Index)
	if len(arg.Shape) > 1 {
		indexes = make([]string, len(arg.Shape))
		for axis, n := range slices.Backward(arg.Shape) {
			indexes[axis], rest = fmt.Sprint(rest%n), rest/n
		}
	}
	text := fmt.Sprintf("[%s] is %s, not %s", strings.Join(indexes, ", "), m.Got, m.Want)
	if arg.Type == "" {
		return text
	}
	return fmt.Sprintf("%s (off by %.3g)", text, m.off)
}
