// Package accumulate moves the sums of matrix products to AGPRs.
//
// Selection makes them in VGPRs, where other instructions can read them without a copy. They
// move only if the CPU demands it, if the function asks for AGPRs, or if VGPRs run out while AGPRs are to be had.
package accumulate

import (
	"slices"
	"strconv"
	"strings"

	"wavestep/backend/gcn/internal/machine"
	"wavestep/backend/gcn/internal/regfile"
	"wavestep/backend/gcn/isa"
	"wavestep/backend/mir"
	"wavestep/backend/mir/usedef"
)

// web is a sum with all the temps that products, phis and moves pass it through.
type web struct {
	product *mir.Inst // the first
	temps   []mir.Operand
	// isCarried says that it goes through a phi, and so is likely to be live for long.
	isCarried bool
}

type mover struct {
	*usedef.Chains
	f    *machine.Function
	seen mir.TempSet
}

// Run moves the sums of a function that has only its lane graph.
func Run(f *machine.Function) {
	var products []*mir.Inst
	for inst := range f.Insts() {
		if f.Set.AGPRs > 0 && machine.Info(inst).Matrix != nil {
			products = append(products, inst)
		}
	}
	if len(products) == 0 {
		return
	}
	m := &mover{Chains: usedef.New(f.Function), f: f}
	var carried, others []web
	for _, product := range products {
		if w := m.webOf(product); w.isCarried {
			carried = append(carried, w)
		} else if len(w.temps) > 0 {
			others = append(others, w)
		}
	}
	wanted, why := demand(f, products[0])
	for _, w := range slices.Concat(carried, others) {
		sum := w.product.Defs()[0]
		switch {
		case wanted <= 0:
			f.Decline("accumulate", w.product.Ref(), "%v stays in VGPRs: there are enough, and other instructions read it there without a copy", sum.Temp())
			continue
		case machine.Info(w.product).Dst[0].Takes&isa.VGPRs == 0:
			try := f.Recorder().Try("accumulate", w.product.Ref())
			try.Insist("%v goes to AGPRs: %s", sum.Temp(), why)
			f.Recorder().Fold(func() { m.move(w) })
			try.End()
			continue
		}
		f.Rewrite("accumulate", w.product, func() { m.move(w) }, "%v goes to AGPRs: %s", sum.Temp(), why)
		wanted -= int(sum.Class.Size)
	}
}

// spareVGPRs is the room that alignment and moves take beyond the pressure.
const spareVGPRs = 8

// demand returns how many registers of sums should move, and why.
func demand(f *machine.Function, product *mir.Inst) (int, string) {
	if machine.Info(product).Dst[0].Takes&isa.VGPRs == 0 {
		return f.Set.AGPRs, f.CPU.Name + " makes sums nowhere else"
	}
	least, _, _ := strings.Cut(f.IR.Global().Attrs.Value("amdgpu-agpr-alloc"), ",")
	if asked, _ := strconv.Atoi(least); asked > 0 {
		return asked, `"amdgpu-agpr-alloc" sets ` + least + " aside"
	}
	if !regfile.HasRoomForAGPRs(f) {
		return 0, ""
	}
	peak := mir.NewPressure(f.Function).Peak().VGPRs
	return min(peak+spareVGPRs-f.Set.VGPRs, f.Set.AGPRs), strconv.Itoa(peak) + " VGPRs would be live at once"
}

// joins reports whether an instruction keeps its result in the bank of an argument.
func joins(inst *mir.Inst, arg int) bool {
	if machine.Info(inst).Matrix != nil {
		return arg == machine.AddendOf(inst)
	}
	return inst.Op == mir.Phi || inst.Op == mir.Compose || inst.Op == mir.Split
}

// webOf returns the web of a product's result, which is empty if it has been found before.
func (m *mover) webOf(product *mir.Inst) web {
	w := web{product: product}
	add := func(operands ...mir.Operand) {
		for _, o := range operands {
			if o.IsTemp() && o.Class.Bank == mir.Vector && m.seen.Add(o.Temp()) {
				w.temps = append(w.temps, m.f.Operand(o.Temp()))
			}
		}
	}
	add(product.Defs()...)
	for i := 0; i < len(w.temps); i++ {
		t := w.temps[i]
		// What only starts a sum stays where it is, but for the tuple itself.
		if def := m.Def(t); reachesAGPRs(def) {
			w.isCarried = w.isCarried || def.Op == mir.Phi
			if def.Op == mir.Phi {
				add(def.Args()...)
			} else if machine.Info(def).Matrix != nil {
				add(def.Args()[machine.AddendOf(def)])
			}
		}
		for _, user := range m.Users(t.Temp()) {
			for k, arg := range user.Args() {
				if arg.Temp() == t.Temp() && joins(user, k) && user.Op != mir.Compose {
					add(user.Defs()...)
				}
			}
		}
	}
	return w
}

// reachesAGPRs reports whether an instruction can leave its results in AGPRs.
func reachesAGPRs(inst *mir.Inst) bool {
	return machine.Info(inst).Matrix != nil || inst.Op == mir.Phi || machine.IsMove(inst)
}

// move gives each temp of a web a twin in AGPRs. Instructions that cannot reach those get a copy.
func (m *mover) move(w web) {
	for _, t := range w.temps {
		twin := m.NewTemp(mir.Class{Bank: mir.Accumulator, Size: t.Class.Size})
		for _, user := range slices.Clone(m.Users(t.Temp())) {
			m.readTwin(user, t, twin)
		}
		def := m.Def(t)
		if !reachesAGPRs(def) {
			m.Insert(mir.After(def), def, machine.Copy(twin, t))
			continue
		}
		content := def.Clone()
		content.Defs[slices.Index(content.Defs, t)] = twin
		m.Set(def, content)
	}
}

func (m *mover) readTwin(user *mir.Inst, t, twin mir.Operand) {
	content, copied := user.Clone(), mir.Operand{}
	for k, arg := range content.Args {
		switch {
		case !arg.IsTemp() || arg.Temp() != t.Temp():
		case joins(user, k):
			content.Args[k] = twin
		default:
			if !copied.IsTemp() {
				copied = m.NewTemp(t.Class)
				m.Insert(mir.Before(user), user, machine.Copy(copied, twin))
			}
			content.Args[k] = content.Args[k].WithTemp(copied.Temp())
		}
	}
	m.Set(user, content)
}
