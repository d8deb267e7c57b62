package sim

import (
	"errors"
	"fmt"
	"math/bits"
	"math/rand/v2"
	"sync"

	"wavestep/backend/gcn/isa"
	"wavestep/ir/launch"
)

// machine is the device during one launch.
type machine struct {
	program  *Program
	kernel   *kernel
	owned    registerNeeds
	memory   *launch.Memory
	dispatch *launch.Dispatch
	// sections holds the contents of Program.data, each made when first used.
	sections         [][]byte
	variables        map[string][]byte // see launch.Launch
	steps, stepLimit uint64
	// privateLimit is the scratch memory of one work-item, in bytes.
	privateLimit uint64
	earlyExit    bool

	group launch.Group
	local []byte
	waves []*wave

	// The waves take turns, so they share the room for one instruction's work.
	workspace
}

const (
	// maxPrivateSize is all the scratch memory that the hardware can give a
	// work-item, and what a kernel with a dynamic stack gets.
	maxPrivateSize = 8191 * privateGranule
	privateGranule = 16
	// turnLength is how many instructions a wave runs before the next has its
	// turn, so that one which spins on a flag lets the others set it.
	turnLength = 1 << 14
)

func newMachine(p *Program, k *kernel, l launch.Launch, limits launch.Limits) (*machine, error) {
	s := &k.settings
	if s[privateSize] > maxPrivateSize {
		return nil, fmt.Errorf("kernel %s needs %d bytes of scratch memory a work-item, the hardware has %d", l.Kernel, s[privateSize], maxPrivateSize)
	}
	m := &machine{
		program: p, kernel: k,
		owned:        registerNeeds{uint16(s[nextFreeVGPR]), uint16(s[nextFreeSGPR]), s[reserveVCC] != 0, s[reserveFlatScratch] != 0},
		memory:       launch.NewMemory(limits),
		sections:     make([][]byte, len(p.data)),
		variables:    l.Variables,
		stepLimit:    limits.OrDefault().Steps,
		earlyExit:    limits.EarlyExit,
		privateLimit: alignUp(uint64(s[privateSize]), privateGranule),
	}
	if s[dynamicStack] != 0 {
		m.privateLimit = maxPrivateSize
	}
	var err error
	m.dispatch, err = launch.Prepare(m.memory, l, launch.Kernel{
		ABI: p.abi, Params: k.params, LocalSize: uint64(s[localSize]), PrivateSize: uint64(s[privateSize]),
	})
	if err != nil {
		return nil, err
	}
	if err := l.CheckGroups(m.stepLimit); err != nil {
		return nil, err
	}
	size := m.dispatch.LocalSize
	if k.dynamicLocal && size == uint64(s[localSize]) {
		size = launch.MaxLocalSize // A launch can size only local arguments, so an array without a size gets the rest.
	}
	m.local = make([]byte, size)
	return m, nil
}

func alignUp(n, align uint64) uint64 { return (n + align - 1) / align * align }

// garbage is what registers and memory hold before their first write: the same on every run.
type garbage struct {
	vgprs [256]vector
	bytes [launch.MaxLocalSize]byte
}

var theGarbage = sync.OnceValue(func() *garbage {
	g, random := new(garbage), rand.NewPCG(0xdead, 0xbeef)
	for r := range g.vgprs {
		for lane := range g.vgprs[r] {
			n := random.Uint64()
			g.vgprs[r][lane] = uint32(n)
			le.PutUint32(g.bytes[4*(r*waveSize+lane):], uint32(n>>32))
		}
	}
	return g
})

// runGroup runs the waves of a work-group in turns until all have ended.
func (m *machine) runGroup(group launch.Group) error {
	m.group = group
	copy(m.local, theGarbage().bytes[:])
	count := (group.Len() + waveSize - 1) / waveSize
	for len(m.waves) < count {
		m.waves = append(m.waves, newWave(m, len(m.waves)))
	}
	waves := m.waves[:count]
	for _, w := range waves {
		w.start(count)
	}
	for {
		var last [numStates]*wave
		for _, w := range waves {
			if err := w.takeTurn(); err != nil {
				return err
			}
			last[w.state] = w
		}
		switch {
		case last[running] != nil:
		case last[atBarrier] == nil:
			return nil
		case last[ended] != nil && !m.earlyExit:
			barrier := &m.program.code[last[atBarrier].pc-1]
			return last[ended].fault(barrier, laneError{0, errorf(launch.ErrMissedBarrier, "ended without reaching this barrier, where others of its group wait")})
		default:
			for _, w := range waves {
				if w.state == atBarrier {
					w.state = running
				}
			}
		}
	}
}

// start puts the wave in the state that the kernel's descriptor asks for.
func (w *wave) start(wavesInGroup int) {
	m, s, junk := w.machine, &w.machine.kernel.settings, theGarbage()
	w.waveState = waveState{pc: m.kernel.entry, scc: true, mode: m.kernel.initialMode()}
	w.pending.wait(isa.Wait{})
	copy(w.vgprs, junk.vgprs[:])
	for r := range w.sgprs {
		w.sgprs[r] = le.Uint32(junk.bytes[4*r:])
	}
	for lane := range w.private {
		w.private[lane] = w.private[lane][:0]
	}

	lanes := min(m.group.Len()-w.index*waveSize, waveSize)
	w.launched = 1<<lanes - 1
	w.setPair(isa.Exec, w.launched)
	for lane := range lanes {
		id := m.group.LocalID(w.index*waveSize + lane)
		for dim := range s[workItemIDs] + 1 {
			w.vgprs[dim][lane] = id[dim]
		}
	}

	next := 0
	load := func(enabled setting, dwords int, value uint64) {
		if s[enabled] != 0 {
			copy(w.sgprs[next:next+dwords], []uint32{uint32(value), uint32(value >> 32)})
			next += dwords
		}
	}
	load(privateSegmentBuffer, 2, scratchBase|descriptorSwizzled)
	load(privateSegmentBuffer, 2, scratchDescriptorHigh)
	load(dispatchPtr, 2, m.dispatch.Packet)
	load(queuePtr, 2, m.dispatch.Queue)
	load(kernargSegmentPtr, 2, m.dispatch.Kernarg)
	load(dispatchID, 2, 0)
	load(flatScratchInit, 2, scratchBase)
	load(privateSegmentSize, 1, alignUp(uint64(s[privateSize]), 4))
	next = max(next, int(s[userSGPRCount]))
	for dim, id := range m.group.ID {
		load(groupIDX+setting(dim), 1, uint64(id))
	}
	load(groupInfo, 1, flag(w.index == 0)<<31|uint64(wavesInGroup))
	load(scratchWaveOffset, 1, w.scratchOffset())
}

// laneError is a fault of one lane.
type laneError struct {
	lane int
	error
}

func (w *wave) fault(in *inst, err error) *launch.Fault {
	lane := bits.TrailingZeros64(w.exec()&w.launched) % waveSize
	if e, ok := errors.AsType[laneError](err); ok {
		lane, err = e.lane, e.error
	}
	if w.launched>>lane&1 == 0 {
		lane, err = 0, fmt.Errorf("in lane %d of its wave, which has no work-item: %w", lane, err)
	}
	text := "(no instruction)"
	if in.Op != isa.Invalid {
		text = in.String()
	}
	m := w.machine
	return &launch.Fault{File: m.program.file, Line: in.line, Inst: text, WorkItem: m.group.GlobalID(w.index*waveSize + lane), Err: err}
}
