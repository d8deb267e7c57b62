package binary

import (
	"fmt"
	"slices"
	"strings"
	"sync"

	"wavestep/backend/gcn/hsaco"
	"wavestep/backend/gcn/objdump"
	"wavestep/backend/gcn/object"
	"wavestep/ir/source"
	"wavestep/session/debugger"
	"wavestep/session/symbol"
)

// unit is one program: the assembly, or a code object.
type unit interface {
	// Function returns a program with at least the code of a function, and Link one that can run a kernel.
	Function(object.Symbol) (*object.Program, error)
	Link(object.Symbol) (*object.Program, error)
	Text() []objdump.Section
	LineFault() error
}

// assembly is a unit that has been read whole.
type assembly struct {
	program   *object.Program
	functions []object.Symbol
	split     sync.Once
	lines     []string
}

// newAssembly takes code that declares no function for one.
func newAssembly(p *object.Program) *assembly {
	a := &assembly{program: p}
	for _, s := range p.Symbols {
		if s.Kind != object.Function {
			continue
		}
		if body := p.Body(s); len(body) > 0 {
			s.Size = end(body) - s.Address
			a.functions = append(a.functions, s)
		}
	}
	if a.functions == nil && len(p.Code) > 0 {
		whole := object.Symbol{Name: ".text", Kind: object.Function, Address: object.Base, Size: end(p.Code) - object.Base}
		if labels := p.SymbolsIn(0, p.Code[0].Address+1); len(labels) > 0 {
			whole.Name = labels[0].Name
		}
		a.functions = []object.Symbol{whole}
	}
	return a
}

func end(code []object.Inst) uint64 {
	return code[len(code)-1].Address + uint64(code[len(code)-1].Bytes)
}

func (a *assembly) Function(object.Symbol) (*object.Program, error) { return a.program, nil }
func (a *assembly) Link(object.Symbol) (*object.Program, error)     { return a.program, nil }
func (a *assembly) Text() []objdump.Section                         { return objdump.Encode(a.program) }
func (*assembly) LineFault() error                                  { return nil }

// function is a symbol of one unit.
type function struct {
	object.Symbol
	unit int
	// unique is the symbol and, if earlier functions have it too, its number among them, as in "f#2".
	unique string
}

type openUnit struct {
	index int
	*hsaco.File
}

// keptUnits is how many code objects stay open. A compressed one is in memory whole.
const keptUnits = 2

func (f *File) numUnits() int { return max(len(f.entries), 1) }

// open returns a unit with its functions. The caller holds the mutex.
func (f *File) open(index int) (unit, []object.Symbol, error) {
	if f.assembly != nil {
		return f.assembly, f.assembly.functions, nil
	}
	if i := slices.IndexFunc(f.recent, func(u openUnit) bool { return u.index == index }); i >= 0 {
		return f.recent[i].File, f.recent[i].Functions, nil
	}
	if len(f.recent) == keptUnits {
		f.recent = slices.Delete(f.recent, 0, 1)
	}
	r, err := f.entries[index].Open()
	if err != nil {
		return nil, nil, f.blame(index, err)
	}
	file, err := hsaco.Open(f.input.Name, r)
	if err != nil {
		return nil, nil, f.blame(index, err)
	}
	f.recent = append(f.recent, openUnit{index, file})
	return file, file.Functions, nil
}

func (f *File) unit(index int) (unit, error) {
	f.mutex.Lock()
	defer f.mutex.Unlock()
	u, _, err := f.open(index)
	return u, err
}

// nameOf names a unit for people.
func (f *File) nameOf(unit int) string {
	if len(f.entries) > 1 {
		return fmt.Sprintf("%s (code object %d for %s)", f.input.Name, unit+1, f.entries[unit].Target)
	}
	return f.input.Name
}

func (f *File) blame(unit int, err error) error {
	return fmt.Errorf("cannot read %s: %w", f.nameOf(unit), err)
}

// index lists the functions of one unit after another, until one has a name, or all. It returns those listed.
func (f *File) index(name string) ([]function, error) {
	f.mutex.Lock()
	defer f.mutex.Unlock()
	if f.copies == nil {
		f.copies = map[string]int{}
	}
	for ; f.indexed < f.numUnits() && f.copies[symbol.Bare(name)] == 0; f.indexed++ {
		_, symbols, err := f.open(f.indexed)
		if err != nil {
			return nil, err
		}
		for _, s := range symbols {
			unique := source.Printable(s.Name)
			f.copies[unique]++
			if n := f.copies[unique]; n > 1 {
				unique += fmt.Sprint("#", n)
			}
			s.Name = strings.Clone(s.Name) // or it would keep all the unit's names alive
			f.functions = append(f.functions, function{s, f.indexed, strings.Clone(unique)})
		}
	}
	return f.functions, nil
}

// find returns the function of a name, with its index. A C++ name stands for the first of those that share a symbol.
func (f *File) find(name string) (int, function, error) {
	functions, err := f.index(name)
	if err != nil {
		return 0, function{}, err
	}
	var names []string
	var places []int
	for i, candidate := range functions {
		if candidate.unique == source.Printable(candidate.Name) || strings.Contains(name, "#") {
			names, places = append(names, candidate.unique), append(places, i)
		}
	}
	i, err := symbol.Find(names, name, f.input.Name+" has none of that name; `wavestep disassemble --list` lists them")
	if err != nil {
		return 0, function{}, err
	}
	return places[i], functions[places[i]], nil
}

// Functions implements [debugger.Target].
func (f *File) Functions(name string) ([]debugger.Function, error) {
	if name != "" {
		i, found, err := f.find(name)
		if err != nil {
			return nil, err
		}
		return []debugger.Function{{Name: found.unique, Index: i}}, nil
	}
	functions, err := f.index("")
	all := make([]debugger.Function, len(functions))
	for i, found := range functions {
		all[i] = debugger.Function{Name: found.unique, Index: i}
	}
	return all, err
}

// unitsFor returns all units or, for a name, those that it takes to find the same function by it again.
func (f *File) unitsFor(name string) (units []int, err error) {
	if name == "" {
		for unit := range f.numUnits() {
			units = append(units, unit)
		}
		return units, nil
	}
	last, chosen, err := f.find(name)
	if err != nil {
		return nil, err
	}
	f.mutex.Lock()
	defer f.mutex.Unlock()
	for _, earlier := range f.functions[:last+1] {
		if earlier.Name == chosen.Name {
			units = append(units, earlier.unit)
		}
	}
	return slices.Compact(units), nil
}
