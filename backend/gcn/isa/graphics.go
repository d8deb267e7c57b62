package isa

import (
	"strconv"
	"strings"
)

const (
	attributes   = 33
	channelNames = "xyzw"
)

var parameterNames = []string{"p10", "p20", "p0"}

// HasExportTarget reports whether exports can go to a target.
func (s *Set) HasExportTarget(n int64) bool { return exportTargets.name(s, n) != "" }

// attribute reads an operand such as attr3.y.
func (r reader) attribute() int64 {
	start, name := r.Offset(), r.Name()
	digits, channel, _ := strings.Cut(strings.TrimPrefix(name, "attr"), ".")
	n, err := strconv.ParseUint(digits, 10, 8)
	if err != nil || n >= attributes || len(channel) != 1 || !strings.Contains(channelNames, channel) {
		r.Failf(start, "%.40q is not a channel of an attribute", name)
		return 0
	}
	return int64(n)<<2 | int64(strings.Index(channelNames, channel))
}
