package llvm

import (
	"fmt"

	"wavestep/ir"
	"wavestep/ir/parse"
	"wavestep/session/llvm/internal/logfile"
	"wavestep/session/pipeline"
)

// readIR parses a dump of the timeline's function, within a dump of its module.
func (t *Timeline) readIR(module *logfile.Span, body *logfile.Dump) (*ir.Function, error) {
	text, err := t.run.splice(module, map[string]*logfile.Dump{t.function.Name: body})
	if err != nil {
		return nil, err
	}
	m, err := parse.ModuleFor("LLVM's dump", text, defaultTriple)
	if err != nil {
		return nil, err
	}
	for g := range m.Definitions() {
		if pipeline.FunctionName(g) == t.function.Name {
			return g.Body()
		}
	}
	return nil, fmt.Errorf("LLVM's dump of the module lacks @%s", t.function.Name)
}
