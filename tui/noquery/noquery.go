// Package noquery keeps Bubble Tea from asking the terminal for its background
// colour while the program starts. That query stalls every subcommand for five
// seconds on a terminal that does not answer, and swallows what the user typed ahead.
//
// Lip Gloss does not ask once it has been told. Go initialises packages that are
// ready in the order of their import paths, so this one is a module of its own,
// with a path that sorts before Bubble Tea's. The screen finds out the real
// background when it opens.
package noquery

import "github.com/charmbracelet/lipgloss"

func init() { lipgloss.SetHasDarkBackground(true) }
