package pipeline

import (
	"errors"
	"fmt"
	"sync"

	"wavestep/ir"
	"wavestep/passes"
)

// This file gives a caller what it needs of its callees, each computed once.

// inlineKey asks for a function after so many passes. Unless it is forced, the
// body is kept only if it is alwaysinline, so that most bodies are not.
type inlineKey struct {
	callee *ir.Global
	passes int
	forced bool
}

const alwaysInline = "alwaysinline"

var errNotInlined = errors.New("it is not alwaysinline")

// inlinable gives the last of some passes, as it runs on f, its callees after the same passes.
func (p *Pipeline) inlinable(caller *ir.Global, f *ir.Function, list []passes.Pass) ir.Bodies {
	forced := sync.OnceValue(func() map[*ir.Global]bool {
		callees := map[*ir.Global]bool{}
		for _, part := range f.WithParts() {
			for inst := range part.Insts() {
				if callee := inst.Callee(); callee != nil && inst.CallHas(alwaysInline) {
					callees[callee] = true
				}
			}
		}
		return callees
	})
	return func(callee *ir.Global) (*ir.Function, error) {
		key := inlineKey{callee, len(list), forced()[callee]}
		if !key.forced && len(list) == 1 {
			return nil, errNotInlined // and no earlier pass can have made it so
		}
		if err := p.mayWaitFor(callee, caller); err != nil {
			return nil, err
		}
		return p.bodies.get(key, func() (*ir.Function, error) {
			body, err := p.after(callee, list)
			switch {
			case err != nil:
				return nil, err
			case !key.forced && !body.Global().Attrs.Has(alwaysInline):
				return nil, errNotInlined
			}
			body.Record(nil)
			return body, nil
		})
	}
}

// mayWaitFor says why a caller can have no result of a callee, or returns nil.
func (p *Pipeline) mayWaitFor(callee, caller *ir.Global) error {
	switch {
	case callee.Source == nil:
		return fmt.Errorf("%v has no body in this file", callee)
	case p.calls.leadsBack(p.module.Lookup(callee.Name), caller):
		return fmt.Errorf("%v leads back to %v", callee, caller)
	}
	return nil
}

// memo computes each value once, however many goroutines ask.
type memo[K comparable, V any] struct {
	mu      sync.Mutex
	entries map[K]func() (V, error)
}

func (m *memo[K, V]) get(key K, compute func() (V, error)) (V, error) {
	m.mu.Lock()
	entry := m.entries[key]
	if entry == nil {
		if m.entries == nil {
			m.entries = map[K]func() (V, error){}
		}
		entry = sync.OnceValues(compute)
		m.entries[key] = entry
	}
	m.mu.Unlock()
	return entry()
}
