package object

import (
	"path"
	"slices"
	"strconv"
	"strings"

	"wavestep/ir/lazy"
)

var placeInComment = lazy.MustCompile(`^(.*?):(\d+)(?::(\d+))?(?: \])*\s*$`)

// inlinedAt reads the calls that LLVM notes after a .loc, as in "; a.h:3:1 @[ b.h:7:2 @[ k.hip:20:5 ] ]".
func (a *assembler) inlinedAt(line string) (call *Location) {
	for _, text := range slices.Backward(strings.Split(line, " @[ ")[1:]) {
		m := placeInComment.FindStringSubmatch(text)
		if m == nil {
			return nil
		}
		call = &Location{File: a.pathOf(m[1]), Call: call}
		call.Line, _ = strconv.Atoi(m[2])
		call.Column, _ = strconv.Atoi(m[3]) // 0 if there is none
	}
	return call
}

// pathOf returns the entry of the line table for a file that is named without its directory.
func (a *assembler) pathOf(name string) string {
	if full, known := a.paths[path.Clean(name)]; known {
		return full
	}
	return name
}
