package machine

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"wavestep/ir"
)

// LocalMemory gives each LDS variable of a module one address, so that a function
// finds it whichever kernel runs. Variables overlap only if no kernel reaches
// both. That takes every body, so the work is put off until a function with calls
// or callers asks. It is safe for concurrent use.
type LocalMemory struct {
	layout func() (*LocalLayout, error)
}

// LocalLayout holds the addresses of LDS variables and each kernel's total.
type LocalLayout struct {
	Address map[ir.Name]int64
	Bytes   map[ir.Name]int64
	// Dynamic has the kernels that reach a variable of no size.
	Dynamic map[ir.Name]bool
	// Variables has those that each kernel reaches.
	Variables map[ir.Name][]*ir.Global
}

// NewLocalMemory returns the LDS of a module.
func NewLocalMemory(m *ir.Module) *LocalMemory {
	return &LocalMemory{sync.OnceValues(func() (*LocalLayout, error) {
		if !slices.ContainsFunc(m.Globals, isLocalVariable) {
			return &LocalLayout{}, nil
		}
		mentions := map[*ir.Global][]*ir.Global{}
		var kernels []*ir.Global
		for g := range m.Definitions() {
			body, err := g.Body()
			if err != nil {
				return nil, err
			}
			mentions[g] = mentioned(body)
			if g.StartsWave() {
				kernels = append(kernels, g)
			} else {
				mentions[nil] = append(mentions[nil], g)
			}
		}
		layout := placeVariables(kernels, mentions)
		layout.placeUnreached(mentions)
		return layout, nil
	})}
}

// Layout returns a layout that serves a function.
func (l *LocalMemory) Layout(f *ir.Function) (*LocalLayout, error) {
	g, globals := f.Global(), mentioned(f)
	calls := slices.ContainsFunc(globals, func(g *ir.Global) bool { return !isLocalVariable(g) })
	if g.StartsWave() && calls || !g.StartsWave() && slices.ContainsFunc(globals, isLocalVariable) {
		return l.layout()
	}
	return placeVariables([]*ir.Global{g}, map[*ir.Global][]*ir.Global{g: globals}), nil
}

func isLocalVariable(g *ir.Global) bool {
	return g != nil && g.Kind == ir.VariableGlobal && g.Space == ir.LocalSpace
}

// mentioned lists the LDS variables that a function names and the functions that
// it calls. A nil stands for any function.
func mentioned(f *ir.Function) []*ir.Global {
	var globals []*ir.Global
	var visit func(ir.Value)
	visit = func(v ir.Value) {
		switch v := v.(type) {
		case *ir.Global:
			if isLocalVariable(v) {
				globals = append(globals, v)
			} else if v.Kind == ir.AliasGlobal && v.Space == ir.LocalSpace {
				visit(v.Init)
			}
		case *ir.Const:
			_, members := v.Expr()
			for _, member := range members {
				visit(member)
			}
		}
	}
	for inst := range f.Insts() {
		for k := range inst.NumOperands() {
			visit(inst.Operand(k))
		}
		if inst.Op.IsCall() && inst.Intrinsic() == ir.NotIntrinsic {
			if _, isAsm := inst.Operand(0).(*ir.InlineAsm); !isAsm {
				globals = append(globals, inst.Callee())
			}
		}
	}
	return globals
}

// placeVariables puts each variable past all that its kernels have so far: after those
// with a fixed address the most shared, then the most aligned, and last those of no
// size, which the dispatch sizes.
func placeVariables(kernels []*ir.Global, mentions map[*ir.Global][]*ir.Global) *LocalLayout {
	var variables []*ir.Global
	users := map[*ir.Global][]*ir.Global{}
	for _, kernel := range kernels {
		seen := map[*ir.Global]bool{}
		for work := []*ir.Global{kernel}; len(work) > 0; work = work[1:] {
			g := work[0]
			if g != nil && g.SplitFrom != nil {
				g = g.SplitFrom
			}
			if seen[g] {
				continue
			}
			seen[g] = true
			work = append(work, mentions[g]...)
			if isLocalVariable(g) {
				if users[g] == nil {
					variables = append(variables, g)
				}
				users[g] = append(users[g], kernel)
			}
		}
	}
	slices.SortStableFunc(variables, func(a, b *ir.Global) int {
		return cmp.Or(cmp.Compare(fixedAddress(b), fixedAddress(a)), cmp.Compare(min(sizeOf(b), 1), min(sizeOf(a), 1)), len(users[b])-len(users[a]), cmp.Compare(alignOf(b), alignOf(a)))
	})
	layout := &LocalLayout{map[ir.Name]int64{}, map[ir.Name]int64{}, map[ir.Name]bool{}, map[ir.Name][]*ir.Global{}}
	for _, kernel := range kernels {
		layout.Bytes[kernel.Name] = reservedBytes(kernel)
	}
	for _, g := range variables {
		var address int64
		for _, kernel := range users[g] {
			address = max(address, ir.AlignUp(layout.Bytes[kernel.Name], alignOf(g)))
		}
		if fixed := fixedAddress(g); fixed >= 0 {
			address = fixed
		}
		layout.Address[g.Name] = address
		for _, kernel := range users[g] {
			layout.Bytes[kernel.Name] = max(layout.Bytes[kernel.Name], address+sizeOf(g))
			layout.Dynamic[kernel.Name] = layout.Dynamic[kernel.Name] || sizeOf(g) == 0
			layout.Variables[kernel.Name] = append(layout.Variables[kernel.Name], g)
		}
	}
	return layout
}

// placeUnreached keeps apart the variables of functions that no kernel calls, past all the others.
func (l *LocalLayout) placeUnreached(mentions map[*ir.Global][]*ir.Global) {
	var end int64
	for _, bytes := range l.Bytes {
		end = max(end, bytes)
	}
	for _, function := range mentions[nil] {
		for _, g := range mentions[function] {
			if !isLocalVariable(g) {
				continue
			}
			if fixed := fixedAddress(g); fixed >= 0 {
				l.Address[g.Name] = fixed
			} else if _, placed := l.Address[g.Name]; !placed {
				l.Address[g.Name] = ir.AlignUp(end, alignOf(g))
				end = l.Address[g.Name] + sizeOf(g)
			}
		}
	}
}

// fixedAddress returns the one address that !absolute_symbol leaves a variable, or -1.
func fixedAddress(g *ir.Global) int64 {
	bounds := g.Meta.Get("absolute_symbol")
	if low, high := bounds.Const(0), bounds.Const(1); low != nil && high != nil && low.Int()+1 == high.Int() {
		return max(low.Int(), -1)
	}
	return -1
}

// reservedBytes returns the LDS that an earlier compilation has laid out for a kernel.
func reservedBytes(kernel *ir.Global) int64 {
	least, _, _ := strings.Cut(kernel.Attrs.Value("amdgpu-lds-size"), ",")
	bytes, _ := strconv.ParseUint(least, 10, 32) // without a number, none
	return int64(bytes)
}

func sizeOf(g *ir.Global) int64 { return g.Module.Layout.Size(g.ValueType) }

func alignOf(g *ir.Global) int64 { return cmp.Or(g.Align, g.Module.Layout.PreferredAlign(g.ValueType)) }
