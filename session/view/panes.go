package view

// Pane is one aspect of a timeline that the screen can show.
type Pane int

// The panes, in the order in which the focus visits them.
const (
	IRPane Pane = iota
	EventsPane
	DeadValsPane
	MemDepPane
	DominatorsPane
	PressurePane
	MachinePane
	CodePane
	LivePane
	NumPanes
)

// CompilationPanes returns those of a compiler's timeline.
func CompilationPanes() []Pane {
	return []Pane{IRPane, EventsPane, DeadValsPane, MemDepPane, DominatorsPane, PressurePane, MachinePane}
}
