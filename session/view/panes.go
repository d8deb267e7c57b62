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
	SourcePane // which a function has if it has line tables
	RunningCodePane
	RunningSourcePane
	RegistersPane
	WavesPane
	MemoryPane
	CountersPane
	FindingsPane
	NumPanes
)

// CompilationPanes returns those of a compiler's timeline.
func CompilationPanes() []Pane {
	return []Pane{IRPane, EventsPane, DeadValsPane, MemDepPane, DominatorsPane, PressurePane, MachinePane}
}

// ExecutionPanes returns those of a launch.
func ExecutionPanes() []Pane {
	return []Pane{RunningCodePane, RunningSourcePane, RegistersPane, MemoryPane, WavesPane, CountersPane, FindingsPane}
}
