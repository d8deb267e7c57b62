package live

import (
	"cmp"
	"slices"

	"wavestep/backend/gcn/isa"
	"wavestep/backend/gcn/object"
	"wavestep/ir/graph"
)

// Block is the instructions from Start up to End.
type Block struct{ Start, End int }

// withoutPadding drops what only fills the space after a function.
func withoutPadding(code []object.Inst) []object.Inst {
	for len(code) > 1 && slices.Contains([]isa.Op{isa.Invalid, isa.SNop, isa.SCodeEnd}, code[len(code)-1].Op) {
		code = code[:len(code)-1]
	}
	return code
}

// IndexAt returns the instruction that starts at an address.
func (f *Function) IndexAt(address uint64) (index int, ok bool) {
	return slices.BinarySearchFunc(f.Code, address, func(in object.Inst, address uint64) int { return cmp.Compare(in.Address, address) })
}

// Target returns the instruction that a branch leads to, if that is known and in the function.
func (f *Function) Target(i int) (index int, ok bool) {
	in := &f.Code[i]
	if !in.Info().Is(isa.Branch) {
		return 0, false
	}
	address := in.Target
	if in.Op == isa.SSetpcB64 {
		address = f.computedAddress(i)
	}
	index, exact := f.IndexAt(address)
	// In assembly, a label may stand before padding.
	return index, exact || index > 0 && index < len(f.Code) && address >= f.Code[index-1].Address+uint64(f.Code[index-1].Bytes)
}

// computedAddress follows the idiom of a long branch back from its jump: s_getpc_b64, and a
// constant added to each half. It returns 0 for any other.
func (f *Function) computedAddress(jump int) uint64 {
	const longestIdiom = 8
	pair := &f.Code[jump].Src[0]
	var offset uint64
	for i := jump - 1; i >= max(jump-longestIdiom, 0); i-- {
		in := &f.Code[i]
		addend := uint64(uint32(in.Src[1].Value))
		if in.Src[1].Kind == isa.Symbol {
			addend = uint64(in.Literal)
		}
		adds := in.Src[0] == in.Dst[0] && in.Src[1].Kind != isa.Register
		switch {
		case !in.Dst[0].Overlaps(pair), in.Op == isa.SSextI32I16:
		case in.Op == isa.SGetpcB64:
			return in.Address + uint64(in.Bytes) + offset
		case in.Op == isa.SAddU32 && adds:
			offset += addend
		case in.Op == isa.SAddcU32 && adds:
			offset += addend << 32
		default:
			return 0
		}
	}
	return 0
}

// findBlocks cuts the code at each branch and each of their targets, and links the blocks.
func (f *Function) findBlocks() {
	starts := make([]bool, len(f.Code)+1)
	starts[0] = true
	for i := range f.Code {
		starts[i+1] = starts[i+1] || f.Code[i].Info().Is(isa.Branch|isa.Terminator)
		if target, ok := f.Target(i); ok {
			starts[target] = true
		}
	}
	f.blockOf = make([]int32, len(f.Code))
	for i := range f.Code {
		if starts[i] {
			f.Blocks = append(f.Blocks, Block{Start: i})
		}
		f.Blocks[len(f.Blocks)-1].End, f.blockOf[i] = i+1, int32(len(f.Blocks)-1)
	}
	f.Graph = graph.New(len(f.Blocks))
	for n, b := range f.Blocks {
		falls := !f.Code[b.End-1].Info().Is(isa.Terminator) && b.End < len(f.Code)
		if falls {
			f.Graph.AddEdge(n, n+1)
		}
		if target, ok := f.Target(b.End - 1); ok && (!falls || target != b.End) {
			f.Graph.AddEdge(n, f.BlockOf(target))
		}
	}
}

// BlockOf returns the block that holds an instruction.
func (f *Function) BlockOf(i int) int { return int(f.blockOf[i]) }

// settle visits each block, and again whenever a visit to a neighbour reports a change.
func settle(order []int, neighbours func(int) []int, visit func(block int) (changed bool)) {
	queued := slices.Repeat([]bool{true}, len(order))
	for len(order) > 0 {
		n := order[0]
		order, queued[n] = order[1:], false
		if !visit(n) {
			continue
		}
		for _, m := range neighbours(n) {
			if !queued[m] {
				order, queued[m] = append(order, m), true
			}
		}
	}
}

// inOrder returns the numbers of the blocks.
func (f *Function) inOrder() []int {
	order := make([]int, len(f.Blocks))
	for n := range order {
		order[n] = n
	}
	return order
}
