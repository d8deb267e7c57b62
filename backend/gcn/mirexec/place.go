package mirexec

import (
	"encoding/binary"
	"math/bits"

	"wavestep/backend/gcn/isa"
	"wavestep/backend/gcn/sim"
	"wavestep/backend/internal/simulate"
	"wavestep/ir/launch"
)

var le = binary.LittleEndian

// bank says where an operand's value is.
type bank uint8

const (
	constant     bank = iota
	localAddress      // of a stack object: a constant from the start of the frame's own objects
	fixedAddress      // the same, from the arguments on the stack
	scalarBank
	vectorBank
	conditionCode
)

// place is an operand that has been resolved.
type place struct {
	bank    bank
	virtual bool
	// first counts bits from the start of the bank's physical or virtual registers.
	first, bits int
	value       int64
	typ         lowLevelType
	// isMask is set for scalar registers that hold a boolean of each lane. If they
	// merge, as those of class vreg_1 do, even a copy changes only the active lanes.
	isMask, merges bool
}

// lowLevelType is the type of a generic register. Its elements are packed.
type lowLevelType struct {
	count, bits int // of the elements
	space       int // of a pointer
}

func (t lowLevelType) size() int { return t.count * t.bits }

func number(n int64) place { return place{bank: constant, value: n, bits: 64} }

func physical(r isa.Reg, dwords int) place {
	if r.IsVector() {
		return place{bank: vectorBank, first: 32 * int(r-isa.V0), bits: 32 * dwords}
	}
	return place{bank: scalarBank, first: 32 * int(r), bits: 32 * dwords}
}

func (p place) isRegister() bool { return p.bank == scalarBank || p.bank == vectorBank }

func (p place) dwords() int { return (p.bits + 31) / 32 }

// reg returns the first of a physical place's registers.
func (p place) reg() isa.Reg {
	if p.bank == vectorBank {
		return isa.V(p.first / 32)
	}
	return isa.Reg(p.first / 32)
}

// part returns some of a place's bits. The boolean of a mask has no parts.
func (p place) part(offset, width int) place {
	switch {
	case p.isMask:
		return p
	case p.bank == constant:
		p.value >>= min(offset, 63)
	case offset+width > max(p.bits, 32*p.dwords()-p.first%32) || offset < 0:
		panic(unsupported("an operand of %d bits where %d are needed", p.bits, offset+width))
	}
	p.first, p.bits, p.typ = p.first+offset, width, lowLevelType{count: 1, bits: width}
	return p
}

// element returns one of a generic vector. A scalar stands for all.
func (p place) element(i int) place {
	if p.typ.count <= 1 {
		return p
	}
	element := p.part(i*p.typ.bits, p.typ.bits)
	element.typ.space = p.typ.space
	return element
}

// raw returns a mask as the number that its registers hold.
func (p place) raw() place {
	p.isMask, p.merges = false, false
	return p
}

// values has a number for each lane.
type values [launch.MaxWaveSize]uint64

// wave is a wave of the simulator, with the frames of its calls.
type wave struct {
	*sim.Wave
	run *run
	// frames keeps those beyond depth for their storage.
	frames []*frame
	depth  int
	*frame
}

func (w *wave) exec() uint64 {
	s := w.Scalars()
	return (uint64(s[isa.Exec]) | uint64(s[isa.ExecHi])<<32) & w.function.allLanes
}

func (w *wave) setExec(lanes uint64) {
	s := w.Scalars()
	s[isa.Exec], s[isa.ExecHi] = uint32(lanes), uint32(lanes>>32)
}

func (w *wave) firstLane() int { return bits.TrailingZeros64(w.exec()) % launch.MaxWaveSize }

// lanesOf returns the lanes that compute a result. A scalar one is the first active lane's.
func (w *wave) lanesOf(dst *place) uint64 {
	if dst.bank == vectorBank || dst.isMask {
		return w.exec()
	}
	return 1 << w.firstLane()
}

func (w *wave) scalarsOf(p *place) []uint32 {
	if p.virtual {
		return w.scalars[p.first/32:]
	}
	return w.Scalars()[p.first/32:]
}

func (w *wave) vectorsOf(p *place) []sim.Lanes {
	if p.virtual {
		return w.vectors[p.first/32:]
	}
	return (*w.Vectors())[p.first/32:]
}

func ones(width int) uint64 { return 1<<min(width, 64) - 1 }

func signed(value uint64, width int) int64 { return int64(value<<(64-width)) >> (64 - width) }

func flag(set bool) uint64 {
	if set {
		return 1
	}
	return 0
}

// get returns a lane's value of a place, or its first 64 bits.
func (w *wave) get(p *place, lane int) (value uint64) {
	width := min(p.bits, 64)
	switch p.bank {
	case constant:
		value = uint64(p.value)
	case localAddress:
		value = uint64(w.locals + uint32(p.value))
	case fixedAddress:
		value = uint64(w.incoming + uint32(p.value))
	case conditionCode:
		value = flag(*w.SCC())
	case scalarBank:
		dwords, shift := w.scalarsOf(p), p.first%32
		value = uint64(dwords[0] >> shift)
		for i := 1; 32*i < shift+width; i++ {
			value |= uint64(dwords[i]) << (32*i - shift)
		}
	case vectorBank:
		dwords, shift := w.vectorsOf(p), p.first%32
		value = uint64(dwords[0][lane] >> shift)
		for i := 1; 32*i < shift+width; i++ {
			value |= uint64(dwords[i][lane]) << (32*i - shift)
		}
	}
	if p.isMask {
		return value >> lane & 1
	}
	return value & ones(width)
}

// set is the inverse of get. It leaves the other bits of the registers alone.
func (w *wave) set(p *place, lane int, value uint64) {
	first, width := p.first, min(p.bits, 64)
	switch {
	case p.bank == conditionCode:
		*w.SCC() = value != 0
		return
	case !p.isRegister():
		return // $sgpr_null
	case p.isMask:
		first, width = first+lane, 1
	}
	for width > 0 {
		index, shift := first/32-p.first/32, first%32
		var dword *uint32
		if p.bank == vectorBank {
			dword = &w.vectorsOf(p)[index][lane]
		} else {
			dword = &w.scalarsOf(p)[index]
		}
		taken := min(width, 32-shift)
		mask := uint32(ones(taken)) << shift
		*dword = *dword&^mask | uint32(value)<<shift&mask
		first, width, value = first+taken, width-taken, value>>taken
	}
}

// uniform returns a value that all lanes share.
func (w *wave) uniform(p *place) uint64 { return w.get(p, w.firstLane()) }

func (p *place) isVectorDword() bool { return p.bank == vectorBank && p.first%32 == 0 && p.bits == 32 }

// read is get for some lanes.
func (w *wave) read(p *place, lanes uint64, out *values) {
	if p.isVectorDword() {
		for lane, value := range &w.vectorsOf(p)[0] {
			out[lane] = uint64(value)
		}
		return
	}
	for lane := range simulate.Lanes(lanes) {
		out[lane] = w.get(p, lane)
	}
}

// write is set for some lanes.
func (w *wave) write(p *place, lanes uint64, in *values) {
	if p.isVectorDword() {
		to := &w.vectorsOf(p)[0]
		for lane := range simulate.Lanes(lanes) {
			to[lane] = uint32(in[lane])
		}
		return
	}
	for lane := range simulate.Lanes(lanes) {
		w.set(p, lane, in[lane])
	}
}

// lanesWhere returns the active lanes in which a boolean holds. A scalar without a boolean's type is a mask itself.
func (w *wave) lanesWhere(p *place) (lanes uint64) {
	if p.bank != vectorBank && (p.isMask || p.typ.size() != 1) {
		mask := p.raw()
		return w.get(&mask, 0) & w.exec()
	}
	for lane := range simulate.Lanes(w.exec()) {
		lanes |= flag(w.get(p, lane) != 0) << lane
	}
	return lanes
}

// move copies the bits that two places both have, in some lanes. They may overlap.
func (w *wave) move(dst, src *place, lanes uint64) {
	width := dst.bits
	if src.bank != constant {
		width = min(width, src.bits)
	}
	count := (width + 31) / 32
	for i := range count {
		if dst.first > src.first {
			i = count - 1 - i
		}
		to, from := dst.part(32*i, min(32, width-32*i)), src.part(32*i, min(32, width-32*i))
		switch {
		case to.isVectorDword() && from.isVectorDword() && lanes == w.function.allLanes:
			w.vectorsOf(&to)[0] = w.vectorsOf(&from)[0]
		case to.isVectorDword() && from.bank != vectorBank:
			value, dword := uint32(w.get(&from, 0)), &w.vectorsOf(&to)[0]
			for lane := range simulate.Lanes(lanes) {
				dword[lane] = value
			}
		default:
			w.read(&from, lanes, &w.run.operands[0])
			w.write(&to, lanes, &w.run.operands[0])
		}
	}
}
