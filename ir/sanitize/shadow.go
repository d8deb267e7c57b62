package sanitize

// shadow has a history for each word of an address space. A page in which
// something smaller or unaligned has been accessed has one for each half or byte.
type shadow struct {
	pages map[uint64]*page
	// recent spares most look-ups.
	recent [16]*page
}

const (
	pageSize  = 4 << 10
	wordShift = 2
)

type page struct {
	number uint64
	// A cell stands for 1<<shift bytes. It is nil until they are accessed.
	shift uint8
	cells []*history
}

// budget is the memory that shadows may still take.
type budget struct {
	left, pages uint64
	exhausted   bool
}

// take pays for some cells, and for their share of histories and events.
func (b *budget) take(cells int) bool {
	const cellCost = 16
	if uint64(cells)*cellCost > b.left {
		b.exhausted = true
		return false
	}
	b.left -= uint64(cells) * cellCost
	return true
}

// page returns that of an address with cells of at most 1<<shift bytes, or nil if the budget does not allow it.
func (s *shadow) page(address uint64, shift uint8, b *budget) *page {
	number := address / pageSize
	recent := &s.recent[number%uint64(len(s.recent))]
	p := *recent
	if p == nil || p.number != number {
		p = s.pages[number]
	}
	switch {
	case p != nil && p.shift <= shift:
	case !b.take(pageSize >> shift):
		return nil
	case p != nil:
		p.refine(shift)
	default:
		if s.pages == nil {
			s.pages = map[uint64]*page{}
		}
		p = &page{number, shift, make([]*history, pageSize>>shift)}
		s.pages[number] = p
		b.pages++
	}
	*recent = p
	return p
}

func (p *page) refine(shift uint8) {
	cells := make([]*history, pageSize>>shift)
	for i := range cells {
		cells[i] = p.cells[i>>(p.shift-shift)]
	}
	p.shift, p.cells = shift, cells
}

func (s *shadow) forget() {
	for _, p := range s.pages {
		clear(p.cells)
	}
}
