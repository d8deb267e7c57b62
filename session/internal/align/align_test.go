package align

import (
	"testing"

	"pgregory.net/rapid"
)

func TestCommon(t *testing.T) {
	for _, c := range []struct{ a, b, want string }{
		{"", "abc", ""},
		{"abc", "abc", "abc"},
		{"abcd", "acd", "acd"},
		{"abcdef", "defabx", "def"},
		{"xaabbx", "yaabby", "aabb"},
	} {
		got := ""
		for _, p := range Common([]byte(c.a), []byte(c.b)) {
			got += c.a[p.A : p.A+1]
		}
		if got != c.want {
			t.Errorf("Common(%q, %q) has %q, want %q", c.a, c.b, got, c.want)
		}
	}
}

func TestPairsAreEqualAndRise(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		keys := rapid.SliceOfN(rapid.IntRange(0, 12), 0, 400)
		a, b := keys.Draw(t, "a"), keys.Draw(t, "b")
		last := Pair{-1, -1}
		for _, p := range Common(a, b) {
			if p.A <= last.A || p.B <= last.B || a[p.A] != b[p.B] {
				t.Fatalf("%v follows %v", p, last)
			}
			last = p
		}
	})
}
