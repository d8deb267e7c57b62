package reduce

import (
	"slices"

	"wavestep/ir"
)

// These cuts drop what is only said about the code.

func dropDebugInfo(d *draft, pick picker) {
	const units = "llvm.dbg.cu"
	if d.NamedNodes(units) == nil || !pick() {
		return
	}
	d.noRecords = true
	d.Named = slices.DeleteFunc(d.Named, func(named ir.NamedMetadata) bool { return named.Name == units })
	// Loops and assignments lead to locations too.
	isDebug := func(a ir.Attachment) bool {
		return a.Kind == ir.DebugLocation || a.Kind == "llvm.loop" || a.Kind == "DIAssignID"
	}
	for _, g := range d.Globals {
		g.Meta = slices.DeleteFunc(g.Meta, isDebug)
	}
	d.changeProps(func(p *ir.Props) { p.Meta = slices.DeleteFunc(slices.Clone(p.Meta), isDebug) })
}

func dropMetadata(d *draft, pick picker) {
	if d.SourceName != "" && pick() {
		d.SourceName = ""
	}
	if d.LayoutText != "" && pick() {
		d.LayoutText = ""
	}
	d.Asm, d.Named = thin(d.Asm, pick), thin(d.Named, pick)
	for _, g := range d.Globals {
		g.Meta = thin(g.Meta, pick)
	}
	d.changeProps(func(p *ir.Props) { p.Meta = thin(p.Meta, pick) })
}

// dropAttributes keeps the CPU, without which the test would be for another.
func dropAttributes(d *draft, pick picker) {
	thinned := func(attrs ir.Attrs) ir.Attrs {
		return slices.DeleteFunc(slices.Clone(attrs), func(a ir.Attr) bool {
			namesCPU := a.Key == "target-cpu" || a.Group != nil && a.Group.Attrs.Has("target-cpu")
			return !namesCPU && pick()
		})
	}
	thinSignature := func(s *ir.Signature) {
		s.Attrs, s.ResultAttrs, s.ParamAttrs = thinned(s.Attrs), thinned(s.ResultAttrs), slices.Clone(s.ParamAttrs)
		for i, attrs := range s.ParamAttrs {
			s.ParamAttrs[i] = thinned(attrs)
		}
	}
	for _, g := range d.Globals {
		thinSignature(&g.Signature)
		if (g.DSOLocal || g.UnnamedAddr != "" || g.Visibility != "" || g.Placement != nil) && pick() {
			g.DSOLocal, g.UnnamedAddr, g.Visibility, g.Placement = false, "", "", nil
		}
	}
	for _, f := range d.functions {
		for i := range f.params {
			f.params[i].attrs = f.Global().Param(i)
		}
	}
	d.changeProps(func(p *ir.Props) {
		if p.Site != nil {
			p.Site = new(*p.Site)
			thinSignature(&p.Site.Signature)
		}
	})
	for _, group := range d.AttrGroups {
		if left := thinned(group.Attrs); len(left) > 0 { // a group cannot be empty, but goes with its last use
			group.Attrs = left
		}
	}
}

func dropFlags(d *draft, pick picker) {
	d.changeProps(func(p *ir.Props) {
		for flag := ir.Flags(1); flag != 0; flag <<= 1 {
			if p.Flags.Has(flag) && pick() {
				p.Flags &^= flag
			}
		}
	})
}

func (d *draft) changeProps(change func(*ir.Props)) {
	for _, inst := range d.insts() {
		props := inst.Props()
		change(&props)
		inst.SetProps(props)
	}
}
