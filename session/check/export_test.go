package check

import "strings"

// Miscompiling returns a request under which the back end seems to write wrong in place of right.
func Miscompiling(right, wrong string) Request {
	return Request{miscompile: strings.NewReplacer(right, wrong)}
}
