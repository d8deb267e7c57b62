package interp

// This file says what the source calls places and objects.

import (
	"cmp"
	"path"
	"strings"

	"wavestep/ir"
	"wavestep/ir/debuginfo"
	"wavestep/ir/launch"
)

// site returns the wave's instruction. If that has no line, as in a library, it takes that
// of the nearest call, or else of an earlier or a later instruction of its block.
func (w *wave) site() launch.Site {
	site := launch.Site{Inst: "(no instruction)", Code: launch.Position{File: textName(w.run.module.File)}}
	if w.frame != nil && w.frame.inst() != nil {
		inst := w.frame.inst()
		site.Inst, site.Code.Line = inst.Brief(), int(inst.Pos().Line)
	}
	for f := w.frame; f != nil && site.Line == 0; f = f.caller {
		if inst := f.inst(); inst != nil {
			site.File, site.Line = debuginfo.Line(inst.Meta.Get(ir.DebugLocation))
		}
	}
	if w.frame == nil {
		return site
	}
	for _, neighbour := range [...]func(*ir.Inst) *ir.Inst{(*ir.Inst).Prev, (*ir.Inst).Next} {
		for inst := w.frame.inst(); inst != nil && site.Line == 0; inst = neighbour(inst) {
			site.File, site.Line = debuginfo.Line(inst.Meta.Get(ir.DebugLocation))
			site.Near = site.Line != 0
		}
	}
	return site
}

// textName names the text whose lines instructions have. That of source or bitcode is not the file itself.
func textName(file string) string {
	switch strings.ToLower(path.Ext(file)) {
	case ".cl", ".hip", ".bc":
		return "the IR of " + file
	}
	return file
}

// sourceName returns the name that the source has for an object, or else the interpreter's.
func (r *run) sourceName(o *object) string {
	var name string
	switch {
	case o.alloca != nil:
		name = debuginfo.Local(o.alloca.Block().Function(), o.alloca)
	case o.global != nil:
		name = debuginfo.Global(o.global, r.entry.global)
	case o.param != 0:
		name = r.paramName(o.param - 1)
	}
	return cmp.Or(name, o.String())
}

func (r *run) paramName(index int) string {
	kernel := r.functions[r.entry.global.Name]
	if kernel == nil {
		return ""
	}
	arg := kernel.body.Args()[index]
	return cmp.Or(debuginfo.Parameter(kernel.body, index), kernel.global.Meta.Get("kernel_arg_name").Text(index), strings.TrimSuffix(arg.Name().Text, ".coerce"))
}
