// Package sim runs gfx900 assembly as the hardware does, and reports what the
// hardware would get silently wrong.
//
// Load reads the text, links it and decodes each instruction once. Run executes
// the work-groups of a launch one after another, and the waves of a group in
// turns. Memory operations take effect at once; beside that, each wave tracks
// which registers a real load would not have filled yet, and which dependences
// still lack their wait states. docs/simulator.md lists the checks.
package sim

import (
	"errors"
	"fmt"
	"maps"
	"slices"

	"wavestep/backend/internal/simulate"
	"wavestep/ir/launch"
	"wavestep/ir/target"
)

// Program is linked assembly. Running it does not change it, so several
// launches may run at once.
type Program struct {
	file    string
	abi     target.ABI
	code    []inst
	data    []*section
	kernels map[string]*kernel
	// replays is set if the target says that the code suits XNACK.
	replays bool
	// undefined lists the symbols that were used without a definition.
	undefined []string
}

// Load reads assembly in llc's syntax. The name appears in errors, which are of type *source.Error.
func Load(name, text string) (*Program, error) {
	l := newLoader(name, text)
	if err := l.read(); err != nil {
		return nil, err
	}
	if err := l.link(); err != nil {
		return nil, err
	}
	return l.program, nil
}

// Run executes one launch on fresh memory. An error in the running code is a
// *launch.Fault. One that only shows a gap in the simulator, or a symbol from
// another file, wraps errors.ErrUnsupported.
func (p *Program) Run(l launch.Launch, limits launch.Limits) (*launch.Result, error) {
	k := p.kernels[l.Kernel]
	switch {
	case len(p.kernels) == 0 && p.abi.OS != target.HSA:
		return nil, errorf(errors.ErrUnsupported, otherOS, p.abi.OS)
	case k == nil:
		return nil, simulate.NoSuchKernel(p.file, l.Kernel, slices.Sorted(maps.Keys(p.kernels)))
	case !k.hasMetadata && len(l.Args) > 0:
		return nil, fmt.Errorf("kernel %s has no entry in .amdgpu_metadata to say where its arguments go", l.Kernel)
	}
	m, err := newMachine(p, k, l, limits)
	if err != nil {
		return nil, err
	}
	for group := range l.Groups() {
		if err := m.runGroup(group); err != nil {
			return nil, err
		}
	}
	result := m.dispatch.Result()
	result.Variables = m.changedVariables()
	return result, nil
}

// ErrMissingWait is the cause of a fault for want of an s_waitcnt or of wait states.
var ErrMissingWait = errors.New("missing s_waitcnt or wait state")

// kindError has its own message, and wraps an error that tells its kind.
type kindError struct {
	kind    error
	message string
}

func (e *kindError) Error() string { return e.message }
func (e *kindError) Unwrap() error { return e.kind }

func errorf(kind error, format string, args ...any) error {
	return &kindError{kind, fmt.Sprintf(format, args...)}
}
