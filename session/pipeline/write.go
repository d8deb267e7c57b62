package pipeline

import (
	"errors"
	"io"
	"slices"
	"sync"

	"wavestep/backend"
	"wavestep/ir"
	"wavestep/passes"
)

// only returns the function of a name, or nil for "".
func (p *Pipeline) only(function string) (*ir.Global, error) {
	if function == "" {
		return nil, nil
	}
	found, err := p.Functions(function)
	if err != nil {
		return nil, err
	}
	return found[0], nil
}

// WriteIR prints the module after the IR passes. Given the name of a function, it
// runs them only on that one. If a pass leaves invalid IR, as some bug switches
// do, it prints that too and then returns the *[passes.InvalidError].
func (p *Pipeline) WriteIR(w io.Writer, function string) error {
	only, err := p.only(function)
	if err != nil {
		return err
	}
	var invalid sync.Map
	err = p.module.WriteAndReturn(w, func(g *ir.Global) (*ir.Function, error) {
		if only != nil && g != only {
			return g.Body()
		}
		f, err := p.Body(g)
		if _, ok := errors.AsType[*passes.InvalidError](err); ok {
			invalid.Store(g, err)
			return f, nil
		}
		return f, err
	}, func(f *ir.Function) {
		if _, blamed := invalid.Load(p.module.Lookup(f.Global().Name)); !blamed { // the error points into it
			f.Recycle()
		}
	})
	for _, g := range slices.Backward(p.module.Globals) {
		if first, ok := invalid.Load(g); ok {
			err = first.(error)
		}
	}
	return err
}

// WriteAssembly prints the module's code, or that of the one function named, and returns it.
func (p *Pipeline) WriteAssembly(w io.Writer, function string, showEncoding bool) ([]*backend.Code, error) {
	only, err := p.only(function)
	if err != nil {
		return nil, err
	}
	out := backend.Output{Options: &p.options, Only: only, ShowEncoding: showEncoding, Loadable: true}
	return backend.WriteModule(w, p.module, out, p.Compile)
}
