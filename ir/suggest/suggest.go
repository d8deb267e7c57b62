// Package suggest words the error for a misspelt name.
package suggest

import (
	"fmt"
	"strings"
)

// longest bounds the part of a name that is compared, since the work is quadratic in it.
const longest = 64

// Unknown returns the error for a name that is not among the known ones. It
// offers the nearest of them or, if none is near, the hint.
func Unknown(what, name string, known []string, hint string) error {
	if near, ok := Nearest(name, known); ok {
		hint = "did you mean " + near + "?"
	}
	return fmt.Errorf("unknown %s %q; %s", what, name, hint)
}

// Nearest returns the known name that the fewest keystrokes turn name into, or
// failing that the first that contains it.
func Nearest(name string, known []string) (string, bool) {
	best, least := "", max(len(name)/3, 1)+1
	for _, candidate := range known {
		if d := distance(clip(name), clip(candidate)); d < least {
			best, least = candidate, d
		}
	}
	for _, candidate := range known {
		if best == "" && len(name) > 2 && strings.Contains(clip(candidate), clip(name)) {
			best = candidate
		}
	}
	return best, best != ""
}

func clip(name string) string { return strings.ToLower(name[:min(len(name), longest)]) }

// distance counts the insertions, deletions, changes and swaps of neighbours that turn a into b.
func distance(a, b string) int {
	var twoBack, oneBack, row [longest + 1]int
	a, b = a[:min(len(a), longest)], b[:min(len(b), longest)]
	for j := range row {
		row[j] = j
	}
	for i := range len(a) {
		twoBack, oneBack = oneBack, row
		row[0] = i + 1
		for j := range len(b) {
			change := oneBack[j]
			if a[i] != b[j] {
				change++
			}
			row[j+1] = min(change, oneBack[j+1]+1, row[j]+1)
			if i > 0 && j > 0 && a[i] == b[j-1] && a[i-1] == b[j] {
				row[j+1] = min(row[j+1], twoBack[j-1]+1)
			}
		}
	}
	return row[len(b)]
}
