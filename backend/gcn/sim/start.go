package sim

// This file sets up a launch and its waves as the kernel's descriptor asks.

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"sync"

	"wavestep/backend/gcn/isa"
	"wavestep/backend/gcn/object"
	"wavestep/backend/internal/simulate"
	"wavestep/ir"
	"wavestep/ir/launch"
	"wavestep/ir/target"
)

// kernel is what a machine takes from its kernel's descriptor and metadata.
type kernel struct {
	set      *isa.Set
	waveSize int
	// entry is the index of the first instruction.
	entry int
	owned registerNeeds
	// replays is set if the target says that the code suits XNACK.
	replays bool
	// clearsHalves is set if error correction may be on, under which a load of 16 bits clears the other half of its register.
	clearsHalves bool
	// spreads is set if the waves of a group may have different first-level caches.
	spreads      bool
	kernargAlign uint64
	// argNames has a name for each explicit argument, which may be empty.
	argNames []string
	// privateLimit is the scratch memory of one work-item, in bytes, and maxPrivate all that the hardware can give it.
	privateLimit, maxPrivate uint64
	initialMode              mode
	// userSGPRs is what every wave starts with from s0 on. The system SGPRs that follow differ.
	userSGPRs   []uint32
	firstSystem int
	systemSGPRs []object.Field
	lastAxis    int
}

const (
	privateGranule = 16
	// preloadSkip is the code at a kernel's entry that loads its first arguments where the hardware does not.
	preloadSkip = 256
)

// Start returns a machine before the first instruction of a launch. The observer may be nil.
func (p *Program) Start(l launch.Launch, limits launch.Limits, observer launch.Observer) (*Machine, error) {
	k, err := p.kernelFor(l)
	if err != nil {
		return nil, err
	}
	m := &Machine{
		program: p, launch: l, limits: limits.OrDefault(), observer: observer,
		memory: launch.NewMemory(limits), sections: make([][]byte, len(p.Data)),
	}
	if err := m.describe(k); err != nil {
		return nil, err
	}
	if err := m.allocate(k); err != nil {
		return nil, err
	}
	if err := m.fillUserSGPRs(k.Settings); err != nil {
		return nil, err
	}
	first := l.GroupAt(launch.Dim3{})
	for index := range m.wavesFor(first) {
		m.waves = append(m.waves, newWave(m, index))
	}
	if limits.Timed {
		m.model = m.newModel(k, len(m.waves))
	}
	if limits.Sanitized {
		m.startSearch()
	}
	m.turnEnd = turnLength
	m.startGroup(first)
	return m, nil
}

func (p *Program) kernelFor(l launch.Launch) (*object.Kernel, error) {
	k := p.Kernel(l.Kernel)
	switch {
	case len(p.Kernels) == 0 && p.ABI.OS != target.HSA:
		return nil, object.OtherOS(p.ABI.OS.String())
	case k == nil:
		var names []string
		for _, k := range p.Kernels {
			names = append(names, k.Name)
		}
		slices.Sort(names)
		return nil, simulate.NoSuchKernel(p.File, l.Kernel, names)
	case k.Metadata == nil && len(l.Args) > 0:
		return nil, fmt.Errorf("kernel %s has no entry in .amdgpu_metadata to say where its arguments go", l.Kernel)
	}
	return k, nil
}

func (m *Machine) describe(k *object.Kernel) error {
	p, s := m.program, k.Settings
	m.set = isa.For(p.Target.CPU).WithWaveSize(k.WaveSize())
	m.waveSize, m.maxPrivate = m.set.WaveSize, uint64(m.set.MaxScratchBytes())
	m.entry, _ = p.Find(k.Entry + preloadSkip*flag(s[object.PreloadLength] != 0))
	m.owned = ownedRegisters(m.set, s)
	m.replays = p.Target.XNACK != object.Off && hasXNACK(m.set)
	m.clearsHalves = p.Target.SRAMECC != object.Off && p.Target.CPU.Has(target.SRAMECC)
	m.spreads = s[object.WGPMode] != 0 || s[object.SplitGroups] != 0
	m.initialMode = initialMode(s)
	m.lastAxis = min(int(s[object.WorkItemIDs]), 2)
	for _, f := range [...]object.Field{object.SGPRGroupIDX, object.SGPRGroupIDY, object.SGPRGroupIDZ, object.SGPRGroupInfo, object.SGPRWaveOffset} {
		if s[f] != 0 {
			m.systemSGPRs = append(m.systemSGPRs, f)
		}
	}
	private := uint64(s[object.PrivateSegmentSize])
	m.privateLimit = ir.AlignUp(private, privateGranule)
	if s[object.DynamicStack] != 0 {
		m.privateLimit = m.maxPrivate
	}
	if private > m.maxPrivate {
		return fmt.Errorf("kernel %s needs %d bytes of scratch memory a work-item, the hardware has %d", k.Name, private, m.maxPrivate)
	}
	return nil
}

// allocate lays out the arguments, the buffers and the LDS.
func (m *Machine) allocate(k *object.Kernel) (err error) {
	p, l := m.program, m.launch
	abi := launch.Kernel{
		ABI: p.ABI, LocalSize: uint64(k.Settings[object.GroupSegmentSize]), LocalLimit: uint64(p.Target.CPU.LDSBytes),
		PrivateSize: uint64(k.Settings[object.PrivateSegmentSize]),
	}
	// Before version 5, a kernel has no way to say that it counts on LDS beyond its fixed size.
	dynamicLocal := p.ABI.Hidden() != target.HiddenV5 || m.limits.RestOfLDS
	if k.Metadata != nil {
		m.kernargAlign = uint64(max(k.Metadata.KernargAlign, 0))
		for _, arg := range k.Metadata.Args {
			dynamicLocal = dynamicLocal || arg.Kind == object.Hidden("dynamic_lds_size")
			if !arg.Kind.IsHidden() {
				m.argNames = append(m.argNames, strings.TrimSuffix(string(arg.Name), ".coerce"))
				abi.Params = append(abi.Params, launch.Param{Offset: uint64(arg.Offset), Size: uint64(arg.Size), Align: uint64(arg.PointeeAlign)})
			}
		}
	}
	m.dispatch, err = launch.Prepare(m.memory, l, abi)
	if err != nil {
		return err
	}
	size := m.dispatch.LocalSize
	if dynamicLocal && size == abi.LocalSize && l.LDS == nil {
		size = abi.LocalLimit // an array that nobody has given a size gets the rest
	}
	m.local = make([]byte, size)
	return l.CheckGroups(m.limits.Steps)
}

func (m *Machine) fillUserSGPRs(s object.Settings) error {
	load := func(enabled object.Field, value uint64) {
		if s[enabled] != 0 {
			m.userSGPRs = append(m.userSGPRs, uint32(value), uint32(value>>32))
		}
	}
	load(object.SGPRPrivateSegmentBuffer, scratchBase|descriptorSwizzled)
	load(object.SGPRPrivateSegmentBuffer, scratchDescriptorHigh(m.set))
	load(object.SGPRDispatchPtr, m.dispatch.Packet)
	load(object.SGPRQueuePtr, m.dispatch.Queue)
	load(object.SGPRKernargPtr, m.dispatch.Kernarg)
	load(object.SGPRDispatchID, 0)
	load(object.SGPRFlatScratchInit, scratchBase)
	if s[object.SGPRPrivateSegmentSize] != 0 {
		m.userSGPRs = append(m.userSGPRs, uint32(ir.AlignUp(uint64(s[object.PrivateSegmentSize]), 4)))
	}
	for i := range s[object.PreloadLength] {
		dword := m.memory.Slice(m.dispatch.Kernarg+4*uint64(s[object.PreloadOffset]+i), 4)
		if dword == nil {
			return fmt.Errorf("kernel %s preloads more than its arguments", m.launch.Kernel)
		}
		m.userSGPRs = append(m.userSGPRs, le.Uint32(dword))
	}
	m.firstSystem = max(len(m.userSGPRs), int(s[object.UserSGPRCount]))
	if m.firstSystem+len(m.systemSGPRs) > m.set.SGPRs {
		return fmt.Errorf("kernel %s asks for more initial SGPRs than there are", m.launch.Kernel)
	}
	return nil
}

// garbage is what registers and memory hold before their first write: the same on every run.
type garbage struct {
	vgprs [256]vector
	bytes [64 << 10]byte
}

var theGarbage = sync.OnceValue(func() *garbage {
	g, random := new(garbage), rand.NewPCG(0xdead, 0xbeef)
	for r := range g.vgprs {
		for lane := range g.vgprs[r] {
			n := random.Uint64()
			g.vgprs[r][lane] = uint32(n)
			le.PutUint32(g.bytes[4*(r*maxLanes+lane):], uint32(n>>32))
		}
	}
	return g
})

func (m *Machine) startGroup(group launch.Group) {
	m.group, m.current, m.localUntil = group, 0, m.steps
	m.groupEnd, m.watch = m.steps+min(m.limits.GroupSteps, m.limits.Steps-m.steps), launch.NewWatch(m.steps)
	for rest := m.local; len(rest) > 0; {
		rest = rest[copy(rest, theGarbage().bytes[:]):]
	}
	for _, w := range m.waves {
		w.freePrivate()
	}
	for _, w := range m.Waves() {
		w.start()
	}
	if m.model != nil {
		m.model.StartGroup(m.wavesFor(group))
	}
	if m.observer != nil {
		m.observer.StartGroup(group)
	}
	if m.search != nil {
		m.search.StartGroup(group)
		m.search.local.reset(len(m.local))
	}
}

// In gfx12, the group's ID and the wave's place in the group arrive in trap registers.
const (
	groupXRegister  = isa.TTMP0 + 9
	groupYZRegister = isa.TTMP0 + 7
	waveIDRegister  = isa.TTMP0 + 8
	waveIDShift     = 25
)

func (w *Wave) start() {
	m, junk := w.machine, theGarbage()
	w.waveState = waveState{pc: m.entry, scc: true, mode: m.initialMode, hazards: noHazards}
	w.pending.reset()
	copy(w.vgprs[:m.owned.vgprs], junk.vgprs[:])
	if m.owned.agprs > 0 {
		copy(w.vgprs[isa.A0-isa.V0:], junk.vgprs[len(junk.vgprs)-int(m.owned.agprs):])
	}
	for r := range w.sgprs {
		w.sgprs[r] = le.Uint32(junk.bytes[4*r:])
	}
	w.launched = 1<<min(m.group.Len()-w.firstItem(), m.waveSize) - 1
	w.setPair(isa.Exec, w.launched)
	w.loadWorkItemIDs()
	if w.taint != nil {
		w.startTaint()
	}

	id := m.group.ID
	copy(w.sgprs[:], m.userSGPRs)
	for i, f := range m.systemSGPRs {
		switch r := &w.sgprs[m.firstSystem+i]; f {
		case object.SGPRGroupInfo:
			*r = uint32(flag(w.index == 0)<<31) | uint32(m.wavesFor(m.group))
		case object.SGPRWaveOffset:
			*r = uint32(w.scratchOffset())
		default:
			*r = id[f-object.SGPRGroupIDX]
		}
	}
	if m.set.CPU.Generation >= target.GFX12 {
		w.sgprs[groupXRegister] = id[0]
		w.sgprs[groupYZRegister] = uint32(pack(uint64(id[1]), uint64(id[2])))
		w.sgprs[waveIDRegister] = uint32(w.index) << waveIDShift
	}
	if m.set.CPU.Has(target.FlatScratch) {
		w.setPair(isa.FlatScratch, scratchBase+w.scratchOffset())
	}
}

func (w *Wave) loadWorkItemIDs() {
	const packedBits = 10
	m := w.machine
	packed := m.set.CPU.Has(target.PackedIDs)
	for lane := range simulate.Lanes(w.launched) {
		id := m.group.LocalID(w.firstItem() + lane)
		w.vgprs[0][lane] = id[0]
		for axis := 1; axis <= m.lastAxis; axis++ {
			if packed {
				w.vgprs[0][lane] |= id[axis] << (packedBits * axis)
			} else {
				w.vgprs[axis][lane] = id[axis]
			}
		}
	}
}
