package interp

// This file tells the search for races what atomics, fences and barriers order.

import (
	"slices"
	"strings"

	"wavestep/ir"
	"wavestep/ir/sanitize"
)

// mannerOf returns that of an instruction's loads and stores. The instruction may be nil.
func (p *Program) mannerOf(inst *ir.Inst) sanitize.Manner {
	switch {
	case inst == nil || p.options.Visible && (inst.Op == ir.Load || inst.Op == ir.Store):
	case inst.Ordering != ir.NotAtomic:
		return sanitize.Manner{Atomicity: sanitize.Atomic, Listens: inst.Op != ir.Store}
	case bypassesCaches(inst):
		return sanitize.Manner{Atomicity: sanitize.Atomic, Coherent: sanitize.DeviceScope, Listens: inst.Type() != ir.Void}
	case inst.Op == ir.Load && seedsExchange(inst, 3):
		return sanitize.Manner{Atomicity: sanitize.Atomic}
	}
	return sanitize.Manner{}
}

// bypassesCaches reports whether an access is volatile, or has the cache bits of one.
func bypassesCaches(inst *ir.Inst) bool {
	const nontemporal = 2
	if !inst.Op.IsCall() {
		return inst.Flags.Has(ir.Volatile)
	}
	callee := inst.Callee()
	if callee == nil || !strings.Contains(callee.Name.Text, ".buffer.") || inst.Site.NumArgs == 0 {
		return false
	}
	policy := ir.Number(inst.Arg(inst.Site.NumArgs - 1))
	return policy != nil && policy.Bits()&^nontemporal != 0
}

// seedsExchange reports whether a value is the guess of a cmpxchg, through up to so many phis and casts.
func seedsExchange(v *ir.Inst, depth int) bool {
	return slices.ContainsFunc(v.Uses(), func(use ir.Use) bool {
		if op := use.User.Op; op == ir.Phi || op == ir.BitCast {
			return depth > 0 && seedsExchange(use.User, depth-1)
		}
		return use.User.Op == ir.CmpXchg && use.Index == 1
	})
}

func scopeOf(inst *ir.Inst) sanitize.Scope {
	switch strings.TrimSuffix(inst.Scope, "-one-as") {
	case "singlethread", "wavefront":
		return sanitize.WaveScope
	case "workgroup":
		return sanitize.GroupScope
	}
	return sanitize.DeviceScope
}

// ordered decodes an atomic instruction or a fence between its release and its acquire.
func (d *decoder) ordered(inst *ir.Inst) value {
	scope := scopeOf(inst)
	if inst.Ordering >= ir.Release && inst.Op != ir.Load {
		local, global := true, true
		if d.options.Visible {
			local, global = spacesOf(inst)
		}
		d.emitForSearch(func(w *wave, s *search) {
			for scope := scope; scope >= sanitize.GroupScope; scope-- {
				s.Release(w.index(), scope, w.release(local, global))
			}
		})
	}
	result := d.translatePlain(inst)
	if max(inst.Ordering, inst.Failure) >= ir.Acquire && inst.Op != ir.Store && (inst.Ordering != ir.Release || inst.Failure >= ir.Acquire) {
		d.emitForSearch(func(w *wave, s *search) { s.Acquire(w.index(), scope) })
	}
	return result
}

// spacesOf returns for which memories a release makes a wave wait.
func spacesOf(inst *ir.Inst) (local, global bool) {
	tags := inst.Meta.Get("mmra")
	if tags == nil {
		return !strings.HasSuffix(inst.Scope, "one-as"), true
	}
	local, global = tags.Text(1) == "local", tags.Text(1) == "global"
	for _, field := range tags.Fields {
		tag, _ := field.Value.(*ir.Node)
		local, global = local || tag.Text(1) == "local", global || tag.Text(1) == "global"
	}
	return local, global
}

func (d *decoder) emitForSearch(note func(*wave, *search)) {
	d.emit(func(w *wave) {
		if s := w.run.search; s != nil {
			s.flush()
			note(w, s)
		}
	})
}

// release makes the wave's accesses to some memories complete, and returns all that are.
func (w *wave) release(local, global bool) sanitize.Horizon {
	if local {
		w.complete[sanitize.LocalPath] = w.run.search.gathered.Step
	}
	if global {
		w.complete[sanitize.StorePath] = w.run.search.gathered.Step
	}
	return w.complete
}

// noteArrival says that the wave has come to a barrier or to its end.
func (w *wave) noteArrival() {
	if s := w.run.search; s != nil {
		s.flush()
		all := !w.run.options.Visible || w.frame == nil
		s.Arrive(w.index(), w.release(all, all))
	}
}

// noteBarrier says that the waves of a group have met.
func (r *run) noteBarrier(waves []*wave) {
	if r.search == nil {
		return
	}
	r.search.Barrier()
	for _, w := range waves {
		if !r.options.Visible {
			r.search.Acquire(w.index(), sanitize.GroupScope)
		}
	}
}
