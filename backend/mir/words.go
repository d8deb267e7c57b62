package mir

import (
	"cmp"
	"slices"

	"wavestep/ir"
	"wavestep/ir/trace"
)

// Cell is one register of a temp.
type Cell struct {
	Temp   Temp
	Offset uint8
}

// Word is 32 bits of an IR value, which has Count such words.
type Word struct {
	Value        ir.Value
	Index, Count int
}

// namedCell is a cell with its Word, as it is kept.
type namedCell struct {
	cell         Cell
	value        trace.ID
	index, count uint16
}

// mostNamedWords keeps a chain of insertions into a long vector from costing its square.
const mostNamedWords = 32

// NameWords notes, for the debugger, that some operands in turn are exactly an IR value.
func (u *Unit) NameWords(value ir.Local, operands []Operand) {
	if u.rec == nil || len(operands) > mostNamedWords {
		return
	}
	cells := cellsOf(operands)
	for index, cell := range cells {
		if cell.Temp != 0 {
			u.words = append(u.words, namedCell{cell, value.ID(), uint16(index), uint16(len(cells))})
		}
	}
}

// cellsOf has the zero cell for each register of an operand that is not plainly a temp.
func cellsOf(operands []Operand) (cells []Cell) {
	for _, o := range operands {
		for offset := range o.Class.Size {
			var cell Cell
			if o.IsTemp() && o.Flags&(Neg|Abs|Sext) == 0 {
				cell = Cell{o.Temp(), offset}
			}
			cells = append(cells, cell)
		}
	}
	return cells
}

// Words returns a function that says which words of IR values a cell is known to be. Unlike [Unit.Holds],
// it leaves out the steps on the way to a value. It follows every compose and split that there has ever been.
func (u *Unit) Words() func(Cell) []Word {
	leaders := map[Cell]Cell{}
	leaderOf := func(cell Cell) Cell {
		for next, led := leaders[cell]; led; next, led = leaders[cell] {
			if further, ok := leaders[next]; ok {
				leaders[cell] = further
			}
			cell = next
		}
		return cell
	}
	for _, inst := range u.insts {
		if inst == nil || inst.Op != Compose && inst.Op != Split {
			continue
		}
		results, args := cellsOf(inst.Defs()), cellsOf(inst.Args())
		for i := range min(len(results), len(args)) {
			if a, b := leaderOf(results[i]), leaderOf(args[i]); a != b && a.Temp != 0 && b.Temp != 0 {
				leaders[a] = b
			}
		}
	}
	words := map[Cell][]Word{}
	for _, w := range slices.SortedStableFunc(slices.Values(u.words), func(a, b namedCell) int { return cmp.Compare(a.cell.Temp, b.cell.Temp) }) {
		leader := leaderOf(w.cell)
		words[leader] = append(words[leader], Word{u.source.Value(w.value), int(w.index), int(w.count)})
	}
	return func(cell Cell) []Word { return slices.Clip(words[leaderOf(cell)]) }
}
