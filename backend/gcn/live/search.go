package live

import "iter"

// Entry stands for the function's start among the writers of a register.
const Entry = -1

// Writers yields, nearest first, the instructions before one that write some registers last on some path, each with those that it writes.
func (f *Function) Writers(i int, registers Set) iter.Seq2[int, Set] {
	return f.search(i, registers, -1, func(e *effect, sought *lanes) (found Set) {
		written := e.writes.joined()
		for depth := range e.runDepth + 1 {
			found, sought[depth] = found.Or(sought[depth].And(written)), sought[depth].Without(written)
		}
		return found
	})
}

// Readers yields, nearest first, the instructions after one that read what some registers then hold.
func (f *Function) Readers(i int, registers Set) iter.Seq2[int, Set] {
	return f.search(i, registers, 1, func(e *effect, sought *lanes) (found Set) {
		for depth := range e.readDepth + 1 {
			found = found.Or(sought[depth].And(e.reads.joined()))
		}
		for depth := range e.runDepth + 1 {
			sought[depth] = sought[depth].Without(e.kills.whole())
		}
		return found
	})
}

// walk is a search's way through a block.
type walk struct {
	block, from int
	sought      lanes
}

// search follows the lanes away from an instruction, breadth first. It enters a block only with registers that are new to it.
func (f *Function) search(from int, registers Set, step int, look func(*effect, *lanes) Set) iter.Seq2[int, Set] {
	return func(yield func(int, Set) bool) {
		first, entered := walk{f.BlockOf(from), from + step, lanes{registers}}, map[int]*lanes{}
		if step > 0 {
			first.sought.cross(f.effects[from].change, step)
		}
		for queue := []walk{first}; len(queue) > 0; queue = queue[1:] {
			w := queue[0]
			for b, i := f.Blocks[w.block], w.from; b.Start <= i && i < b.End && w.sought != (lanes{}); i += step {
				if step < 0 {
					w.sought.cross(f.effects[i].change, step)
				}
				if found := look(&f.effects[i], &w.sought); !found.IsEmpty() && !yield(i, found) {
					return
				}
				if step > 0 {
					w.sought.cross(f.effects[i].change, step)
				}
			}
			if given := w.sought[0].And(f.before[0]); step < 0 && w.block == 0 && !given.IsEmpty() && !yield(Entry, given) {
				return
			}
			for _, next := range f.onwards(w, step) {
				if entered[next.block] == nil {
					entered[next.block] = new(lanes)
				}
				for depth, seen := range entered[next.block] {
					next.sought[depth] = next.sought[depth].Without(seen)
				}
				if next.sought != (lanes{}) {
					queue = append(queue, next)
					entered[next.block].add(next.sought)
				}
			}
		}
	}
}

// onwards returns the walks that follow one.
func (f *Function) onwards(w walk, step int) (next []walk) {
	if step > 0 {
		for _, n := range f.Graph.Succs(w.block) {
			next = append(next, walk{n, f.Blocks[n].Start, f.along(w.block, n, w.sought)})
		}
		return next
	}
	for _, n := range f.Graph.Preds(w.block) {
		next = append(next, walk{n, f.Blocks[n].End - 1, f.along(n, w.block, w.sought)})
	}
	return next
}
