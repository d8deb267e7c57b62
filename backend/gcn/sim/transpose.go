package sim

// This file holds the loads whose data does not go to the lane that gave the address.

import (
	"errors"

	"wavestep/backend/gcn/isa"
	"wavestep/backend/internal/simulate"
)

// loadTransposed returns the handler of a load that transposes elements of some width.
func loadTransposed(width int) handler {
	return func(w *Wave, in *inst) error {
		if w.exec() != w.allLanes {
			return errors.New("a transposing load needs all lanes to be active")
		}
		if err := w.locate(in); err != nil {
			return err
		}
		dst := w.registers(&in.Dst[0])
		staged := w.machine.staged[:len(dst)]
		if err := w.transferLanes(in, &in.info.Access, staged, nil, nil); err != nil {
			return err
		}
		transpose(dst, staged, width, w.allLanes)
		if w.taint != nil {
			w.transposeTaint(in, width)
		}
		w.issue(in, in.queues, 0)
		return nil
	}
}

// transpose exchanges elements of some width. Each group of lanes has read
// a matrix, one lane after another, that has a column for each of them.
func transpose(dst, read []vector, width int, lanes uint64) {
	const group = 16
	count := 32 * len(dst) / width
	for lane := range simulate.Lanes(lanes) {
		first := lane / group * group
		for row := range count {
			n := row*group + lane - first
			setBits(dst, lane, row*width, width, bitsAt(read, first+n/count, n%count*width, width))
		}
	}
}

// loadIntoLocal executes a load whose data goes to LDS, lane after lane from where M0 says.
func (w *Wave) loadIntoLocal(in *inst) error {
	const offsetBits = 1<<18 - 1
	if err := w.locate(in); err != nil {
		return err
	}
	access := &in.info.Access
	store := isa.Access{Kind: isa.Store, Bytes: max(access.Bytes, 4)}
	staged := w.machine.staged[:store.Bytes/4]
	if err := w.transferLanes(in, access, staged, nil, nil); err != nil {
		return err
	}
	start := uint64(w.sgprs[isa.M0]&offsetBits&^3) + uint64(in.Mods.Offset)
	w.locateByLane(start, in.localStride())
	if err := w.transferLanes(in, &store, nil, staged, nil); err != nil {
		return err
	}
	w.issue(in, in.queues, start)
	return nil
}

// localStride returns the distance in LDS between the lanes of a load that goes there.
func (in *inst) localStride() uint64 { return 4 << (2 * flag(in.info.Access.Bytes > 4)) }
