package launch

import (
	"cmp"
	"encoding/binary"
	"fmt"

	"wavestep/ir"
	"wavestep/ir/target"
)

// Param is where a kernel expects one explicit argument in the kernarg segment.
type Param struct {
	Offset, Size uint64
	// Align is the alignment that a local argument's memory needs, if above 16.
	Align uint64
}

// ParamsOf lays a function's parameters out as kernel arguments.
func ParamsOf(g *ir.Global) []Param {
	params, layout := make([]Param, len(g.ValueType.Fields)), g.Module.Layout
	start := target.ABIOf(g.Module).ExplicitOffset()
	var offset int64
	for i, t := range g.ValueType.Fields {
		stated := g.Param(i).Number("align")
		align := layout.Align(t)
		if byref, ok := g.Param(i).Get("byref"); ok && g.IsKernel() {
			t, align = byref.Type, cmp.Or(stated, layout.Align(byref.Type))
		}
		offset = ir.AlignUp(offset, align)
		params[i] = Param{Offset: uint64(start + offset), Size: uint64(layout.Size(t)), Align: uint64(stated)}
		offset += layout.Size(t)
	}
	return params
}

// Kernel is what the ABI needs to know about a kernel.
type Kernel struct {
	ABI    target.ABI
	Params []Param
	// LocalSize is the kernel's static local memory; local arguments follow it.
	LocalSize uint64
	// PrivateSize is the private memory of a work-item, for the dispatch packet.
	PrivateSize uint64
	// LocalLimit is the most local memory that the CPU gives a work-group, if not [MaxLocalSize].
	LocalLimit uint64
}

// Dispatch is a launch laid out in memory, ready to run.
type Dispatch struct {
	// Addresses of the kernarg segment, of the hidden arguments inside it, of
	// the dispatch packet and of the queue.
	Kernarg, Hidden, Packet, Queue uint64
	// LocalSize is the local memory of a work-group, static and dynamic.
	LocalSize uint64
	// Pointers holds, by argument, a buffer's address or a local argument's offset.
	Pointers []uint64

	result Result
}

// Result returns the buffers. They share storage with the device's memory.
func (d *Dispatch) Result() *Result { return &d.result }

// Offsets within the hidden arguments of code object version 5.
const (
	hiddenBlockCount   = 0
	hiddenGroupSize    = 12
	hiddenRemainder    = 18
	hiddenGlobalOffset = 40
	hiddenGridDims     = 64
	hiddenDynamicLocal = 120
	hiddenPrivateBase  = 192
	hiddenSharedBase   = 196
	hiddenQueue        = 200
	hiddenSize         = 256
)

// Offsets within an HSA kernel dispatch packet and within AMD's queue.
const (
	packetSetup       = 2
	packetGroupSize   = 4
	packetGridSize    = 12
	packetPrivateSize = 24
	packetLocalSize   = 28
	packetKernarg     = 40
	packetSize        = 64

	packetTypeDispatch = 2

	queueSharedBase  = 64
	queuePrivateBase = 68
	queueSize        = 256
)

// widestLoad is how far a scalar load may reach past the last byte it needs.
const widestLoad = 64

var le = binary.LittleEndian

// Prepare allocates the launch's buffers in mem, places its local arguments,
// and builds the kernarg segment, the dispatch packet and the queue.
func Prepare(mem *Memory, l Launch, k Kernel) (*Dispatch, error) {
	if err := l.validate(); err != nil {
		return nil, err
	}
	if len(l.Args) != len(k.Params) {
		return nil, fmt.Errorf("kernel %s takes %d arguments, but the launch gives %d", l.Kernel, len(k.Params), len(l.Args))
	}
	d := &Dispatch{
		LocalSize: k.LocalSize,
		Pointers:  make([]uint64, len(l.Args)),
		result:    Result{Kernel: l.Kernel, Buffers: make([][]byte, len(l.Args))},
	}
	if l.LDS != nil {
		d.LocalSize += uint64(*l.LDS)
	}
	limit := cmp.Or(k.LocalLimit, MaxLocalSize)
	explicit := uint64(k.ABI.ExplicitOffset())
	for _, p := range k.Params {
		if p.Offset > MaxAllocation || p.Size > MaxAllocation {
			return nil, fmt.Errorf("kernel %s has more than 4 GiB of arguments", l.Kernel)
		}
		explicit = max(explicit, p.Offset+p.Size)
	}
	explicit = uint64(k.ABI.HiddenOffset(int64(explicit)))

	var kernarg, packet, queue []byte
	var err error
	if d.Kernarg, kernarg, err = mem.Alloc("the kernel arguments", explicit+hiddenSize+widestLoad); err != nil {
		return nil, err
	}
	if d.Packet, packet, err = mem.Alloc("the dispatch packet", packetSize); err != nil {
		return nil, err
	}
	if d.Queue, queue, err = mem.Alloc("the queue", queueSize); err != nil {
		return nil, err
	}
	d.Hidden = d.Kernarg + explicit
	for i, p := range k.Params {
		if err := d.pass(mem, i, l.Args[i], p, kernarg[p.Offset:][:p.Size], limit); err != nil {
			return nil, fmt.Errorf("args[%d]: %w", i, err)
		}
	}
	if d.LocalSize > limit {
		return nil, fmt.Errorf("kernel %s needs %d bytes of local memory, the limit is %d", l.Kernel, d.LocalSize, limit)
	}
	if k.ABI.ExplicitOffset() > 0 {
		fillSizes(kernarg, l)
	}
	d.fillHidden(kernarg[explicit:], l, k)
	d.fillPacket(packet, l, k)
	le.PutUint32(queue[queueSharedBase:], uint32(LocalAperture>>32))
	le.PutUint32(queue[queuePrivateBase:], uint32(PrivateAperture>>32))
	return d, nil
}

// pass writes argument i into its slot of the kernarg segment.
func (d *Dispatch) pass(mem *Memory, i int, arg Arg, p Param, slot []byte, localLimit uint64) error {
	switch arg.Kind {
	case Value:
		// A vector of three may come with or without its padding element.
		if n := arg.Len(); n != p.Size && n*4 != p.Size*3 && n*3 != p.Size*4 {
			return fmt.Errorf("the value has %d bytes, but the parameter has %d", n, p.Size)
		}
		copy(slot, arg.Data)
		return nil
	case Buffer:
		// R600's global pointers have 32 bits; its simulator gives them addresses of its own.
		if p.Size != 8 && p.Size != 4 {
			return fmt.Errorf("a buffer is passed as a pointer, but the parameter has %d bytes", p.Size)
		}
		addr, data, err := mem.Alloc(fmt.Sprintf("buffer %d", i), arg.Len())
		if err != nil {
			return err
		}
		copy(data, arg.Data)
		d.Pointers[i], d.result.Buffers[i] = addr, data
	case Local:
		if p.Size != 4 {
			return fmt.Errorf("local memory is passed as a 4-byte pointer, but the parameter has %d bytes", p.Size)
		}
		if arg.Len() > localLimit {
			return fmt.Errorf("%d bytes of local memory, the limit is %d", arg.Len(), localLimit)
		}
		d.Pointers[i] = ir.AlignUp(d.LocalSize, max(p.Align, 16))
		d.LocalSize = d.Pointers[i] + arg.Len()
	case Alias:
		d.Pointers[i] = d.Pointers[arg.Of]
	}
	copy(slot, le.AppendUint64(nil, d.Pointers[i]+arg.Offset))
	return nil
}

// fillSizes writes what precedes the arguments where the triple has no OS.
func fillSizes(kernarg []byte, l Launch) {
	grid, group := l.GridSize(), l.GroupSize()
	for dim := range grid {
		le.PutUint32(kernarg[4*dim:], (grid[dim]-1)/group[dim]+1)
		le.PutUint32(kernarg[12+4*dim:], grid[dim])
		le.PutUint32(kernarg[24+4*dim:], group[dim])
	}
}

func (d *Dispatch) fillHidden(hidden []byte, l Launch, k Kernel) {
	switch k.ABI.Hidden() {
	case target.HiddenGrid:
		le.PutUint32(hidden, uint32(len(l.Grid)))
		for dim, offset := range l.Offset {
			le.PutUint32(hidden[4+4*dim:], uint32(offset))
		}
	case target.HiddenV4:
		for dim, offset := range l.Offset {
			le.PutUint64(hidden[8*dim:], offset)
		}
	case target.HiddenV5:
		d.fillHiddenV5(hidden, l, k)
	}
}

func (d *Dispatch) fillHiddenV5(hidden []byte, l Launch, k Kernel) {
	grid, group := l.GridSize(), l.GroupSize()
	for dim := range grid {
		// The block count leaves a partial group out; the remainder is its size.
		le.PutUint32(hidden[hiddenBlockCount+4*dim:], grid[dim]/group[dim])
		le.PutUint16(hidden[hiddenGroupSize+2*dim:], uint16(group[dim]))
		le.PutUint16(hidden[hiddenRemainder+2*dim:], uint16(grid[dim]%group[dim]))
	}
	for dim, offset := range l.Offset {
		le.PutUint64(hidden[hiddenGlobalOffset+8*dim:], offset)
	}
	le.PutUint16(hidden[hiddenGridDims:], uint16(len(l.Grid)))
	le.PutUint32(hidden[hiddenDynamicLocal:], uint32(d.LocalSize-k.LocalSize))
	le.PutUint32(hidden[hiddenPrivateBase:], uint32(PrivateAperture>>32))
	le.PutUint32(hidden[hiddenSharedBase:], uint32(LocalAperture>>32))
	le.PutUint64(hidden[hiddenQueue:], d.Queue)
}

func (d *Dispatch) fillPacket(packet []byte, l Launch, k Kernel) {
	grid, group := l.GridSize(), l.GroupSize()
	le.PutUint16(packet, packetTypeDispatch)
	le.PutUint16(packet[packetSetup:], uint16(len(l.Grid)))
	for dim := range grid {
		le.PutUint16(packet[packetGroupSize+2*dim:], uint16(group[dim]))
		le.PutUint32(packet[packetGridSize+4*dim:], grid[dim])
	}
	le.PutUint32(packet[packetPrivateSize:], uint32(k.PrivateSize))
	le.PutUint32(packet[packetLocalSize:], uint32(d.LocalSize))
	le.PutUint64(packet[packetKernarg:], d.Kernarg)
}
