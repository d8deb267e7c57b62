// Package lazy has regular expressions that are compiled when first used. Compiling all of
// them at start-up would take a tenth as long as compiling a large kernel.
package lazy

import (
	"regexp"
	"sync"
	"testing"
)

// Regexp gives the expression. Its methods are those of [regexp.Regexp].
type Regexp func() *regexp.Regexp

// MustCompile is [regexp.MustCompile], put off. In a test it is not, so that a bad pattern always shows.
func MustCompile(text string) Regexp {
	compiled := sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(text) })
	if testing.Testing() {
		compiled()
	}
	return compiled
}

func (r Regexp) FindAllString(s string, n int) []string { return r().FindAllString(s, n) }

func (r Regexp) FindAllStringIndex(s string, n int) [][]int { return r().FindAllStringIndex(s, n) }

func (r Regexp) FindAllStringSubmatch(s string, n int) [][]string {
	return r().FindAllStringSubmatch(s, n)
}

func (r Regexp) FindAllSubmatch(b []byte, n int) [][][]byte { return r().FindAllSubmatch(b, n) }

func (r Regexp) FindString(s string) string { return r().FindString(s) }

func (r Regexp) FindStringIndex(s string) (loc []int) { return r().FindStringIndex(s) }

func (r Regexp) FindStringSubmatch(s string) []string { return r().FindStringSubmatch(s) }

func (r Regexp) FindSubmatch(b []byte) [][]byte { return r().FindSubmatch(b) }

func (r Regexp) Match(b []byte) bool { return r().Match(b) }

func (r Regexp) MatchString(s string) bool { return r().MatchString(s) }

func (r Regexp) ReplaceAllString(src, repl string) string { return r().ReplaceAllString(src, repl) }

func (r Regexp) ReplaceAllStringFunc(src string, repl func(string) string) string {
	return r().ReplaceAllStringFunc(src, repl)
}
