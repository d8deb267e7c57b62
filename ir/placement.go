package ir

import (
	"encoding/hex"
	"strings"

	"wavestep/ir/lazy"
)

// Clause returns what follows a word among the clauses of [Global.Placement], without quotes and escapes.
func (g *Global) Clause(word string) (text string, ok bool) {
	for _, clause := range g.Placement {
		if rest, ok := strings.CutPrefix(clause, word); ok {
			return unquoted(strings.TrimPrefix(strings.Trim(rest, " ()"), "$")), true
		}
	}
	return "", false
}

// ComdatName returns the name of the global's comdat, if it is in one.
func (g *Global) ComdatName() (name string, ok bool) {
	name, ok = g.Clause("comdat")
	if ok && name == "" {
		name = g.Name.Text
	}
	return name, ok
}

var stringEscape = lazy.MustCompile(`\\(\\|[[:xdigit:]]{2})`)

func unquoted(spelling string) string {
	return stringEscape.ReplaceAllStringFunc(strings.Trim(spelling, `"`), func(escape string) string {
		if code, err := hex.DecodeString(escape[1:]); err == nil {
			return string(code)
		}
		return `\`
	})
}
