package dump

import (
	"regexp"
	"strconv"
	"strings"
)

// Reference matches a metadata attachment, or the number of a group of attributes.
var Reference = regexp.MustCompile(`,? ![a-zA-Z][\w.-]* !\d+| #\d+`)

// Canonical returns lines in a form that is the same whatever their values and blocks are
// called: each name is numbered as it first appears, and no [Reference] is left.
func Canonical(lines []Line) []string {
	numbers := map[string]string{}
	number := func(name string) string {
		if name[0] == '$' || strings.HasPrefix(name, "%subreg.") {
			return name
		}
		if numbers[name] == "" {
			numbers[name] = "%" + strconv.Itoa(len(numbers))
		}
		return numbers[name]
	}
	texts := make([]string, len(lines))
	for i, line := range lines {
		if line.Label {
			texts[i] = number(line.Name())
		} else {
			texts[i] = Rename(Reference.ReplaceAllString(line.Text, ""), number)
		}
	}
	return texts
}

// WithoutMetadataNumbers drops the digits of !12 and #3, which depend on what else is printed.
func WithoutMetadataNumbers(text string) string {
	if !strings.ContainsAny(text, "!#") {
		return text
	}
	out, inNumber := make([]byte, 0, len(text)), false
	for _, c := range []byte(text) {
		if !inNumber || c < '0' || c > '9' {
			out, inNumber = append(out, c), c == '!' || c == '#'
		}
	}
	return string(out)
}
