package sim

import (
	"errors"
	"fmt"
	"math"

	"wavestep/backend/gcn/isa"
	"wavestep/backend/internal/simulate"
	"wavestep/ir/launch"
	"wavestep/ir/target"
)

// ErrNoFlatScratch is wrapped by the fault of an access to private memory for which no code has set the register up.
var ErrNoFlatScratch = errors.New("flat_scratch is not set up")

// Fields of a buffer descriptor, by its low and high 64 bits.
const (
	descriptorBase        = 1<<48 - 1
	descriptorStrideShift = 48
	descriptorStrideMask  = 1<<14 - 1
	descriptorSwizzled    = 1 << 63
	descriptorSwizzled4   = 1 << 62 // from gfx11 on; before, it only concerns the cache

	descriptorScaleShift       = 32 + 18 // in gfx12
	descriptorIndexStrideShift = 32 + 21
	descriptorAddLaneID        = 1 << (32 + 23)
	descriptorUntyped          = 0x3107f000 << 32 // the format, the level and the kind of range check, which do not concern scratch
	descriptorRangeShift       = 32 + 28          // from gfx10 on
)

// rangeCheck is the way in which a buffer descriptor bounds an access.
type rangeCheck uint8

const (
	checkIndexAndOffset rangeCheck = iota
	checkIndex
	checkNotEmpty
	checkBytes
)

// scratchDescriptorHigh has no range limit, and interleaves the lanes of a wave.
func scratchDescriptorHigh(set *isa.Set) uint64 {
	return math.MaxUint32 | (2+flag(set.WaveSize == 64))<<descriptorIndexStrideShift | descriptorAddLaneID
}

// locate sets the workspace's location for each active lane of a vector or local access.
func (w *Wave) locate(in *inst) error {
	ops, locations, offset := &in.memory, &w.machine.locations, uint64(in.Mods.Offset)
	low, high := &noAddress, &noAddress
	if ops.Address.Kind == isa.Register {
		low = w.vgpr(ops.Address, 0)
		if ops.Address.Size == 2 {
			high = w.vgpr(ops.Address, 1)
		}
	}
	if ops.Base.Kind == isa.Register && in.info.Format != isa.MUBUF {
		offset += w.scalarRegister(ops.Base)
	}
	switch in.info.Format {
	case isa.MUBUF:
		return w.locateInBuffer(in, low, high)
	case isa.DS:
		if ops.Address.Kind == isa.None {
			w.locateByLane(offset+uint64(w.sgprs[isa.M0]&0xffff), 4)
		} else {
			w.locateInLocal(low, uint32(offset))
		}
		return nil
	default:
	}
	if in.Op == isa.GlobalLoadDwordAddtid || in.Op == isa.GlobalStoreDwordAddtid {
		low = &laneOffsets
	}
	if in.info.Format == isa.Global {
		for lane := range locations[:w.machine.waveSize] {
			locations[lane].space, locations[lane].address = globalSpace, (uint64(low[lane])|uint64(high[lane])<<32)+offset
		}
		return nil
	}
	for lane := range simulate.Lanes(w.exec()) {
		address := (uint64(low[lane]) | uint64(high[lane])<<32) + offset
		switch format, aperture := in.info.Format, address&^(launch.ApertureSize-1); {
		case format == isa.FLAT && aperture == launch.LocalAperture:
			locations[lane] = location{space: localSpace, address: uint64(uint32(address))}
		case format == isa.Scratch, format == isa.FLAT && aperture == launch.PrivateAperture:
			start, err := w.scratchStart(w.pair(isa.FlatScratch))
			if err != nil {
				return laneError{lane, fmt.Errorf("%w: %w", ErrNoFlatScratch, err)}
			}
			locations[lane] = location{space: privateSpace, address: uint64(start + uint32(address))}
		default:
			locations[lane] = location{address: address}
		}
	}
	return nil
}

// noAddress stands for an address operand that is off. It stays zero.
var noAddress vector

// laneOffsets gives each lane a dword of its own.
var laneOffsets = func() (v vector) {
	for lane := range v {
		v[lane] = 4 * uint32(lane)
	}
	return v
}()

func (w *Wave) locateInLocal(addresses *vector, offset uint32) {
	for lane := range simulate.Lanes(w.exec()) {
		w.machine.locations[lane] = location{space: localSpace, address: uint64(addresses[lane] + offset)}
	}
}

// locateByLane spreads the lanes evenly over LDS.
func (w *Wave) locateByLane(start, stride uint64) {
	for lane := range simulate.Lanes(w.exec()) {
		w.machine.locations[lane] = location{space: localSpace, address: start + stride*uint64(lane)}
	}
}

func (w *Wave) locateInBuffer(in *inst, first, second *vector) error {
	m, exec, generation := w.machine, w.exec(), in.Set.CPU.Generation
	low, high := w.pair(in.memory.Base.Reg), w.pair(in.memory.Base.Reg+2)
	scalarOffset := uint64(uint32(w.scalarOffset(in)))
	base := low&descriptorBase + scalarOffset
	indexes, offsets := &noAddress, first
	if in.Mods.IdxEn {
		indexes, offsets = first, second
	}
	swizzled := low&descriptorSwizzled != 0 || generation >= target.GFX11 && low&descriptorSwizzled4 != 0
	if exec != 0 && (swizzled || high&descriptorAddLaneID != 0) {
		if low&^descriptorBase != descriptorSwizzled || high&^descriptorUntyped != scratchDescriptorHigh(m.set) || in.Mods.IdxEn {
			return errors.New("the descriptor is neither that of scratch memory nor that of a linear buffer")
		}
		start, err := w.scratchStart(base)
		for lane := range simulate.Lanes(exec) {
			m.locations[lane] = location{space: privateSpace, address: uint64(start + uint32(in.Mods.Offset) + offsets[lane])}
		}
		return err
	}
	stride, records := low>>descriptorStrideShift&descriptorStrideMask, uint64(uint32(high))
	if generation >= target.GFX12 {
		stride *= [...]uint64{1, 4, 8, 32}[high>>descriptorScaleShift&3]
	}
	check := checkBytes
	if generation >= target.GFX10 {
		check = rangeCheck(high >> descriptorRangeShift & 3)
	} else if stride != 0 && in.Mods.IdxEn {
		check = checkIndex
	}
	for lane := range simulate.Lanes(exec) {
		index, offset := uint64(indexes[lane]), uint64(offsets[lane]+uint32(in.Mods.Offset))
		at := location{bufferSpace, base + index*stride + offset, math.MaxUint32}
		switch check {
		case checkIndexAndOffset:
			at.inRange = flag(index < records) * (stride - min(offset, stride))
		case checkIndex:
			at.inRange *= flag(index < records)
		case checkNotEmpty:
			at.inRange *= flag(records != 0)
		case checkBytes:
			at.inRange = records - min(scalarOffset+offset, records)
		}
		if at.inRange >= uint64(in.info.Access.Bytes) {
			at.space = globalSpace
		}
		m.locations[lane] = at
	}
	return nil
}

func (w *Wave) scalarOffset(in *inst) uint64 {
	if o := in.memory.Offset; o.Kind == isa.Register {
		return w.scalarRegister(o)
	}
	return uint64(in.memory.Offset.Value)
}

// locateScalar returns the location of a scalar access. The hardware ignores the
// low bits of an address that is not a multiple of the size, or of a dword.
func (w *Wave) locateScalar(in *inst) location {
	ops, ignored := &in.memory, min(uint64(in.info.Access.Bytes), 4)-1
	base, offset := w.pair(ops.Base.Reg), w.scalarOffset(in)+uint64(in.Mods.Offset)
	if ops.Base.Size == 2 {
		return location{address: (base + offset) &^ ignored}
	}
	size := uint64(w.sgprs[ops.Base.Reg+2]) * max(base>>descriptorStrideShift&descriptorStrideMask, 1)
	return location{bufferSpace, (base&descriptorBase + offset) &^ ignored, size - min(offset, size)}
}
