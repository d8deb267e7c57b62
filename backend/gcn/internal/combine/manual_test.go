package combine

import (
	"cmp"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
)

// A rule's name stands where it fires, so the source is the table to compare with.
func TestTheManualListsJustTheRulesThatExist(t *testing.T) {
	var inCode, inManual []string
	page, err := os.ReadFile("../../../../docs/gcn-selection.md")
	files, _ := filepath.Glob("*.go")
	for _, file := range files {
		text, readErr := os.ReadFile(file)
		err = cmp.Or(err, readErr)
		for _, match := range regexp.MustCompile(`\.(?:become|Rewrite)\("([\w-]+)"`).FindAllStringSubmatch(string(text), -1) {
			inCode = append(inCode, match[1])
		}
	}
	_, table, _ := strings.Cut(string(page), "## Rules of the combiner")
	table, _, _ = strings.Cut(table, "\n## ")
	for _, match := range regexp.MustCompile("(?m)^\\| `([^|]+)` \\|").FindAllStringSubmatch(table, -1) {
		inManual = append(inManual, strings.Split(match[1], "`, `")...)
	}
	slices.Sort(inCode)
	slices.Sort(inManual)
	inCode = slices.Compact(inCode)
	if err != nil || len(inCode) == 0 || !slices.Equal(inCode, inManual) {
		t.Errorf("the code has %v, and the manual %v (%v)", inCode, inManual, err)
	}
}
