package interp

import (
	"cmp"
	"slices"

	"wavestep/ir"
)

// symbol is a global with its address, which holds for every run of the program.
type symbol struct {
	global     *ir.Global
	base, size uint64
}

// symbolList hands out addresses in one arena, in rising order.
type symbolList struct {
	symbols []*symbol
	next    uint64
}

func (l *symbolList) find(address uint64) *symbol {
	at, found := slices.BinarySearchFunc(l.symbols, address, func(s *symbol, address uint64) int { return cmp.Compare(s.base, address) })
	if !found {
		at--
	}
	if at < 0 || address-l.symbols[at].base > l.symbols[at].size {
		return nil
	}
	return l.symbols[at]
}

type symbolTable struct {
	byName        map[ir.Name]*symbol
	global, local symbolList
	dynamic       *symbol // what every local array without a size stands for
}

func newSymbolTable() symbolTable {
	return symbolTable{byName: map[ir.Name]*symbol{}, global: symbolList{next: variablesStart}, local: symbolList{next: localStart}}
}

// aliasee follows aliases of whole globals. It leaves an alias of an expression as it is.
func aliasee(g *ir.Global) *ir.Global {
	for range len(g.Module.Globals) {
		next, ok := g.Init.(*ir.Global)
		if g.Kind != ir.AliasGlobal || !ok {
			break
		}
		g = next
	}
	return g
}

func (p *Program) address(g *ir.Global) cell {
	g = aliasee(g)
	table := &p.symbols
	s, known := table.byName[g.Name]
	switch {
	case known && s == nil, g.Kind == ir.IFuncGlobal:
		panic(unsupported("a use of %v, which has no fixed target", g))
	case g.Kind == ir.AliasGlobal:
		table.byName[g.Name] = nil // so that a cycle ends
		defer delete(table.byName, g.Name)
		return p.cellsOf(g.Init)[0]
	case !known:
		s = p.newSymbol(g)
		table.byName[g.Name] = s
	}
	return cell{s.base, s.base, placed}
}

func (p *Program) newSymbol(g *ir.Global) *symbol {
	s, list := &symbol{global: g}, &p.symbols.global
	if g.Kind == ir.VariableGlobal && !g.ValueType.Opaque {
		s.size = uint64(p.layout.Size(g.ValueType))
	}
	if g.Space == ir.LocalSpace {
		list = &p.symbols.local
		if s.size == 0 {
			if p.symbols.dynamic != nil {
				return p.symbols.dynamic
			}
			s.size, p.symbols.dynamic = p.cpu.localBytes, s
		}
	}
	s.base = claim(&list.next, buffersStart, s.size, g.Align)
	list.symbols = append(list.symbols, s)
	return s
}

// instantiate gives a variable its memory, on the first access of a run or a work-group.
func (w *wave) instantiate(s *symbol) *object {
	g := s.global
	if g.Init == nil && g.Space != ir.LocalSpace && !w.run.options.External {
		panic(unsupported("an access to %v, which is defined in another file", g))
	}
	if lds := w.run.launch.LDS; lds != nil && s == w.run.symbols.dynamic {
		s = &symbol{g, s.base, uint64(*lds)}
	}
	taken := s.size
	if g.Space == ir.LocalSpace || ir.IsUndefined(g.Init) {
		taken *= markedSize
	}
	must(w.run.memory.Reserve(g.String(), taken))
	if !g.Constant || taken > s.size { // a table is as long as the text that spells it, or all zeros
		w.run.chargeBytes(s.size)
	}
	o := &object{base: s.base, size: s.size, name: g.String(), global: g, readOnly: g.Constant, Bytes: Bytes{Data: make([]byte, s.size)}}
	if g.Space == ir.LocalSpace {
		w.group.reserved += taken
		o.local = true
		o.forget(0, int(s.size))
		return o
	}
	if g.Init != nil {
		w.run.initialize(&o.Bytes, 0, g.Init)
	}
	if !g.Constant {
		w.run.variables[g.Name] = o
	}
	return o
}

// initialize writes a constant over zeros.
func (p *Program) initialize(b *Bytes, at int, v ir.Value) {
	t := v.Type()
	c, _ := v.(*ir.Const)
	switch {
	case c != nil && c.IsZero():
	case c != nil && c.IsUndefined():
		b.fill(at, int(p.layout.StoreSize(t)), tainted(undefinedKind(c), 0, 8))
	case t.IsAggregate() && c.Kind() != ir.ExprConst && c.Kind() != ir.SpelledConst:
		for i := range t.Members() {
			p.initialize(b, at+int(p.layout.MemberOffset(t, i)), c.Member(i))
		}
	default:
		slots := p.slotsOf(t, at, nil)
		cells := regroupCells(p.cellsOf(v), p.widthsOf(t), slotWidths(slots))
		for i, s := range slots {
			b.store(s.offset, s.width, cells[i])
		}
	}
}

func regroupCells(cells []cell, from, to []int) []cell {
	if slices.Equal(from, to) {
		return cells
	}
	result := make([]cell, len(to))
	for i, parts := range regroup(from, to) {
		for _, s := range parts {
			result[i] = result[i].with(cells[s.source].field(s.from, s.width), s.to)
		}
	}
	return result
}

// cellsOf evaluates a constant.
func (p *Program) cellsOf(v ir.Value) []cell {
	if g, ok := v.(*ir.Global); ok {
		return []cell{p.address(g)}
	}
	widths := p.widthsOf(v.Type())
	cells := make([]cell, 0, len(widths))
	c, ok := v.(*ir.Const)
	if !ok || len(widths) == 0 {
		return cells
	}
	switch c.Kind() {
	case ir.ZeroConst:
		return cells[:len(widths)]
	case ir.UndefConst, ir.PoisonConst:
		for _, width := range widths {
			cells = append(cells, tainted(undefinedKind(c), 0, width))
		}
	case ir.IntConst, ir.FloatConst:
		if len(widths) == 1 {
			return append(cells, cell{bits: c.Bits()})
		}
		for _, limb := range limbs(c.Big(), len(widths)) {
			cells = append(cells, cell{bits: limb})
		}
	case ir.ExprConst:
		return p.evaluate(c)
	case ir.SpelledConst:
		panic(unsupported("the constant %v", c))
	default:
		for i := range c.Type().Members() {
			cells = append(cells, p.cellsOf(c.Member(i))...)
		}
	}
	return cells
}

func undefinedKind(c *ir.Const) kind {
	if c.Kind() == ir.PoisonConst {
		return poison
	}
	return undef
}

func (p *Program) evaluate(c *ir.Const) []cell {
	props, operands := c.Expr()
	first, widths := p.cellsOf(operands[0]), p.widthsOf(c.Type())
	scalar := len(widths) == 1 && len(first) == 1
	switch op := props.Op; {
	case op == ir.BitCast, op.IsCast() && op != ir.AddrSpaceCast && !c.Type().IsVector():
		return regroupCells(first, p.widthsOf(operands[0].Type()), widths)
	case op == ir.AddrSpaceCast && len(first) == len(resourceWidths) && p.isResource(operands[0].Type().Space) && p.isFat(c.Type().Space):
		return append([]cell{{}}, first...)
	case op == ir.AddrSpaceCast && scalar:
		return []cell{p.castPointer(first[0], operands[0].Type().Scalar().Space, c.Type().Scalar().Space, false)}
	case op == ir.GetElementPtr && scalar:
		if offset, terms := p.layout.Offsets(props.ElemType, operands[1:]); len(terms) == 0 {
			return []cell{advance(first[0], cell{bits: uint64(offset)}, widths[0])}
		}
	case op.IsBinary() && op < ir.FAdd && scalar:
		return []cell{binaryOp(op, props.Flags, widths[0]).apply(first[0], p.cellsOf(operands[1])[0], cell{})}
	}
	panic(unsupported("the constant expression %v", c))
}

// columnOf returns the column that has c in every lane.
func (p *Program) columnOf(c cell) column {
	col, known := p.constant[c]
	if !known {
		col = ^column(len(p.constants))
		p.constants, p.constant[c] = append(p.constants, slices.Repeat([]cell{c}, p.cpu.waveSize)), col
	}
	return col
}
