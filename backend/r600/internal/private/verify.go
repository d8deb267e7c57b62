package private

import (
	"fmt"
	"slices"

	"wavestep/backend/internal/code"
	"wavestep/backend/mir"
	"wavestep/ir/trace"
)

// Verify checks that no object starts inside the one before it.
func (fr *Frame) Verify() error {
	for i := 1; i < len(fr.placed); i++ {
		earlier, later := fr.placed[i-1], fr.placed[i]
		if end := earlier.offset + earlier.object.Size; later.offset < end {
			return &code.Blunder{Event: later.event, What: fmt.Sprintf("%s starts at offset %d, inside %s, which has the bytes from %d to %d",
				later.object.Name, later.offset, earlier.object.Name, earlier.offset, end-1)}
		}
	}
	return nil
}

// claim says that a slot holds a value at the start of a block, or for a phi at the end of one.
type claim struct {
	node  int
	use   usePoint
	value mir.Operand
	event trace.Seq
}

// verify tests the claims without the dominator tree: going back from each, every
// path must first meet the claimed definition, or the entry if there is none.
func (p *promoter) verify() error {
	type visit struct {
		slot  *slot
		value mir.Operand
	}
	visited := make([]visit, p.cfg.Len())
	for _, s := range p.slots {
		for _, c := range s.claims {
			work := slices.Clone(p.cfg.Preds(c.node))
			if c.use == atEnd {
				work = []int{c.node}
			}
			for ; len(work) > 0; work = work[1:] {
				node := work[0]
				if visited[node] == (visit{s, c.value}) {
					continue
				}
				visited[node] = visit{s, c.value}
				last, defines := s.last[node]
				if !defines {
					work = append(work, p.cfg.Preds(node)...)
				}
				if (defines || node == 0) && last.Temp() != c.value.Temp() {
					return &code.Blunder{Event: c.event, What: fmt.Sprintf("the value of %s at the end of %v reaches %v, but is lost on the way",
						s.name, p.cfg.Block(node), p.cfg.Block(c.node))}
				}
			}
		}
	}
	return nil
}
