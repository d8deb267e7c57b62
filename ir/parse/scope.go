package parse

import "wavestep/ir"

// scope holds the names of a module. Once the top level is read it never
// changes, so bodies can be parsed in parallel.
type scope struct {
	module     *ir.Module
	neutral    *ir.DataLayout // what LLVM assumes if nothing names a target; otherwise nil
	types      table[ir.Name, ir.Type]
	globals    table[ir.Name, ir.Global]
	nodes      table[int, ir.Node]
	comdats    table[string, ir.Comdat]
	groups     map[int]*ir.AttrGroup
	extents    map[*ir.Type]extent // of the named structs
	unmeasured map[*ir.Type]int    // where the top level first spells each array and struct
	checks     []func()            // see [parser.later]
	nextGlobal int                 // the least number that an unnamed global can have
}

func newScope(file string) *scope {
	return &scope{
		module:     &ir.Module{File: file},
		types:      newTable("the type %%%v", ir.NamedStruct),
		globals:    newTable("@%v", func(name ir.Name) *ir.Global { return &ir.Global{Name: name} }),
		nodes:      newTable("the metadata !%v", func(number int) *ir.Node { return &ir.Node{Number: number} }),
		comdats:    newTable("the comdat $%v", func(name string) *ir.Comdat { return &ir.Comdat{Name: name} }),
		groups:     map[int]*ir.AttrGroup{},
		unmeasured: map[*ir.Type]int{},
		extents:    map[*ir.Type]extent{},
	}
}

// table holds the entities of one kind. The first mention of a name makes its
// entity, and the definition fills it in, so uses may come first.
type table[K comparable, V any] struct {
	spelling  string // the format that names an entity in a message
	create    func(K) *V
	known     map[K]*V
	undefined map[K]int // where each was first used
	sealed    bool
}

func newTable[K comparable, V any](spelling string, create func(K) *V) table[K, V] {
	return table[K, V]{spelling: spelling, create: create, known: map[K]*V{}, undefined: map[K]int{}}
}

func (t *table[K, V]) use(key K, offset int) *V {
	v := t.known[key]
	if v == nil {
		if t.sealed {
			t.failUndefined(key, offset)
		}
		v = t.create(key)
		t.known[key], t.undefined[key] = v, offset
	}
	return v
}

func (t *table[K, V]) define(key K, offset int) *V {
	v := t.use(key, offset)
	if _, awaited := t.undefined[key]; !awaited {
		fail(offset, t.spelling+" is defined twice", key)
	}
	delete(t.undefined, key)
	return v
}

// seal refuses the first use that no definition followed, and any new name from now on.
func (t *table[K, V]) seal() {
	var firstKey K
	first := -1
	for key, offset := range t.undefined {
		if first < 0 || offset < first {
			firstKey, first = key, offset
		}
	}
	if first >= 0 {
		t.failUndefined(firstKey, first)
	}
	t.sealed, t.undefined = true, nil
}

func (t *table[K, V]) failUndefined(key K, offset int) {
	fail(offset, t.spelling+" is not defined", key)
}
