package dump

import (
	"strings"

	"wavestep/ir/lazy"
)

// Reference matches a metadata attachment, or the number of a group of attributes.
var Reference = lazy.MustCompile(ReferencePattern)

// ReferencePattern is the text of [Reference].
const ReferencePattern = `,? ![a-zA-Z][\w.-]* !\d+| #\d+`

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
