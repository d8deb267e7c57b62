// Package symbol spells the names of C++ functions for people, and finds a function by any spelling.
package symbol

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/ianlancetaylor/demangle"

	"wavestep/ir/source"
	"wavestep/ir/suggest"
)

// longest bounds a demangled name, which can grow exponentially, as a power of two.
const longest = 14

// spell demangles a symbol. What follows a dot or a # tells copies of a function apart, and is kept.
func spell(symbol string, options ...demangle.Option) string {
	if !strings.HasPrefix(symbol, "_Z") || len(symbol) > 1<<longest {
		return symbol
	}
	end := len(symbol)
	if i := strings.IndexAny(symbol, ".#"); i >= 0 {
		end = i
	}
	name, err := demangle.ToString(symbol[:end], append(options, demangle.LLVMStyle, demangle.NoRust, demangle.MaxLength(longest))...)
	if err != nil {
		return symbol
	}
	return source.Printable(name) + symbol[end:]
}

// Full returns a symbol as C++ declares it: "void ns::scale<float>(float*)". Any other name stays as it is.
func Full(symbol string) string { return spell(symbol) }

// Short is [Full] without the result and the parameters: "ns::scale<float>".
func Short(symbol string) string { return spell(symbol, demangle.NoParams) }

// Shortest is [Short] without template arguments and scopes: "scale".
func Shortest(symbol string) string {
	name := plain(symbol)
	if i := strings.LastIndex(name, "::"); i >= 0 && name != symbol {
		return name[i+2:]
	}
	return name
}

// Listed is [Full] with the name first, for lists that cut lines off: "scale<float>(float*)  in ns".
func Listed(symbol string) string {
	full, scoped := Full(symbol), plain(symbol)
	scope := strings.TrimSuffix(scoped, Shortest(symbol))
	_, rest, found := strings.Cut(full, scoped)
	switch {
	case !found:
		return full
	case scope == "":
		return scoped + rest
	}
	return scoped[len(scope):] + rest + "  in " + strings.TrimSuffix(scope, "::")
}

func plain(symbol string) string { return spell(symbol, demangle.NoParams, demangle.NoTemplateParams) }

// Bare returns a name without its @ and its quotes.
func Bare(name string) string { return strings.Trim(strings.TrimPrefix(name, "@"), `"`) }

// ErrAmbiguous is in the error for a name that fits several functions.
var ErrAmbiguous = errors.New("the name is ambiguous")

// Find returns the index of the symbol that a name stands for: itself, or its C++ name with or without
// result, parameters, template arguments and scopes. The hint is for a name that is like none of them.
func Find(symbols []string, name, hint string) (int, error) {
	for _, spelling := range []string{name, Bare(name)} {
		if i := slices.Index(symbols, spelling); i >= 0 {
			return i, nil
		}
	}
	name = Bare(name)
	found := matching(symbols, name)
	switch len(found) {
	case 1:
		return found[0], nil
	case 0:
		known := slices.Clone(symbols)
		if !strings.HasPrefix(name, "_Z") {
			for i, symbol := range known {
				known[i] = Shortest(symbol)
			}
		}
		return 0, suggest.Unknown("function", name, known, hint)
	}
	const listed = 10
	var text strings.Builder
	for _, i := range found[:min(len(found), listed)] {
		fmt.Fprintf(&text, "\n  %s\n    %s", Full(symbols[i]), symbols[i])
	}
	if len(found) > listed {
		fmt.Fprintf(&text, "\n  and %d more", len(found)-listed)
	}
	return 0, fmt.Errorf("%w: %q could be %d functions; give more of it, or the symbol:%s", ErrAmbiguous, name, len(found), &text)
}

// matching returns the symbols that a C++ name fits whole or, failing that, without their outer scopes.
func matching(symbols []string, name string) []int {
	squeeze := strings.NewReplacer(" ", "").Replace
	name = squeeze(name)
	spelling := plain
	if strings.HasSuffix(name, ">") {
		spelling = Short
	} else if strings.Contains(strings.ReplaceAll(name, "(anonymousnamespace)", ""), "(") {
		spelling = Full
	}
	var whole, inner []int
	for i, symbol := range symbols {
		spelt := spelling(symbol)
		before, fits := strings.CutSuffix(squeeze(spelt), name)
		switch {
		case !fits || spelt == symbol:
		case before == "":
			whole = append(whole, i)
		case strings.HasSuffix(before, "::") || strings.HasPrefix(name, squeeze(Short(symbol))+"("):
			inner = append(inner, i)
		}
	}
	if whole != nil {
		return whole
	}
	return inner
}

// Names reports whether a name, in any spelling, can stand for a symbol.
func Names(name, symbol string) bool {
	return name == symbol || Bare(name) == symbol || matching([]string{symbol}, Bare(name)) != nil
}
