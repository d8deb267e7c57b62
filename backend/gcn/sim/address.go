package sim

import (
	"errors"
	"fmt"
	"math"

	"wavestep/backend/gcn/isa"
	"wavestep/backend/internal/simulate"
	"wavestep/ir/launch"
)

// Fields of a buffer descriptor, by its low and high 64 bits.
const (
	descriptorBase        = 1<<48 - 1
	descriptorStrideShift = 48
	descriptorStrideMask  = 1<<14 - 1
	descriptorSwizzled    = 1 << 63

	descriptorStride64  = 3 << (32 + 21)
	descriptorAddLaneID = 1 << (32 + 23)
	// scratchDescriptorHigh has no range limit, and interleaves 64 lanes.
	scratchDescriptorHigh = math.MaxUint32 | descriptorStride64 | descriptorAddLaneID
)

// locate sets the workspace's place for each active lane of a vector or local access.
func (w *wave) locate(in *inst, ops *isa.MemoryOperands) error {
	places, offset := &w.machine.places, uint64(in.Mods.Offset)
	low, high := &noAddress, &noAddress
	if ops.Address.Kind == isa.Register {
		if low = w.vgpr(ops.Address, 0); ops.Address.Size == 2 {
			high = w.vgpr(ops.Address, 1)
		}
	}
	if in.info.Format == isa.MUBUF {
		return w.locateInBuffer(in, ops, low, high)
	}
	if ops.Base.Kind == isa.Register {
		offset += w.scalarRegister(ops.Base)
	}
	for lane := range simulate.Lanes(w.exec()) {
		address := (uint64(low[lane]) | uint64(high[lane])<<32) + offset
		var err error
		switch format, aperture := in.info.Format, address&^(launch.ApertureSize-1); {
		case format == isa.DS && ops.Address.Kind == isa.None:
			places[lane] = place{space: localSpace, address: address + uint64(w.sgprs[isa.M0]&0xffff) + 4*uint64(lane)}
		case format == isa.DS, format == isa.FLAT && aperture == launch.LocalAperture:
			places[lane] = place{space: localSpace, address: uint64(uint32(address))}
		case format == isa.Scratch, format == isa.FLAT && aperture == launch.PrivateAperture:
			if places[lane], err = w.scratchPlace(w.pair(isa.FlatScratch), uint32(address)); err != nil {
				return laneError{lane, fmt.Errorf("flat_scratch is not set up: %w", err)}
			}
		default:
			places[lane] = place{address: address}
		}
	}
	return nil
}

// noAddress stands for an address operand that is off. It stays zero.
var noAddress vector

func (w *wave) locateInBuffer(in *inst, ops *isa.MemoryOperands, first, second *vector) error {
	places, exec := &w.machine.places, w.exec()
	low, high := w.pair(ops.Base.Reg), w.pair(ops.Base.Reg+2)
	scalarOffset := uint64(uint32(w.scalar(in, len(in.info.Src)-1)))
	base := low&descriptorBase + scalarOffset
	indexes, offsets := &noAddress, first
	if in.Mods.IdxEn {
		indexes, offsets = first, second
	}
	if exec != 0 && (low&descriptorSwizzled != 0 || high&descriptorAddLaneID != 0) {
		if low&^descriptorBase != descriptorSwizzled || high != scratchDescriptorHigh || in.Mods.IdxEn {
			return errors.New("the descriptor is neither that of scratch memory nor that of a linear buffer")
		}
		start, err := w.scratchPlace(base, uint32(in.Mods.Offset))
		for lane := range simulate.Lanes(exec) {
			places[lane] = place{space: privateSpace, address: uint64(uint32(start.address) + offsets[lane])}
		}
		return err
	}
	stride, records := low>>descriptorStrideShift&descriptorStrideMask, uint64(uint32(high))
	for lane := range simulate.Lanes(exec) {
		index, offset := uint64(indexes[lane]), uint64(offsets[lane]+uint32(in.Mods.Offset))
		// The descriptor counts bytes, or records if it has a stride and is indexed.
		inRange := records - min(scalarOffset+offset, records)
		if stride != 0 && in.Mods.IdxEn {
			inRange = flag(index < records) * math.MaxUint32
		}
		places[lane] = place{bufferSpace, base + index*stride + offset, inRange}
	}
	return nil
}

// locateScalar returns the place of a scalar access. The hardware ignores the
// two low bits of the address.
func (w *wave) locateScalar(in *inst, ops *isa.MemoryOperands) place {
	base, offset := w.pair(ops.Base.Reg), w.scalar(in, len(in.info.Src)-1)+uint64(in.Mods.Offset)
	if ops.Base.Size == 2 {
		return place{address: (base + offset) &^ 3}
	}
	size := uint64(w.sgprs[ops.Base.Reg+2]) * max(base>>descriptorStrideShift&descriptorStrideMask, 1)
	return place{bufferSpace, (base&descriptorBase + offset) &^ 3, size - min(offset, size)}
}
