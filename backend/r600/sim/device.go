package sim

import (
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"math/bits"
	"slices"
	"sort"

	"wavestep/backend/internal/simulate"
	"wavestep/backend/r600/internal/isa"
	"wavestep/ir"
	"wavestep/ir/launch"
)

var le = binary.LittleEndian

// device is the memory of one launch.
type device struct {
	regions []region // in the order of their addresses
	symbols map[string]uint32
	// parameters is constant buffer 0: the sizes of the launch, the arguments, and the implicit arguments.
	parameters []byte
	result     *launch.Result
}

// region is a buffer or a constant variable.
type region struct {
	name     string
	base     uint64
	data     []byte
	readOnly bool
}

// regionGap keeps a stray access from reaching a neighbour.
const regionGap = 1 << 16

func newDevice(file *isa.File, k *isa.Kernel, l launch.Launch, limits launch.Limits) (*device, error) {
	params := k.Params
	if params == nil {
		params = naturalParams(l.Args)
	}
	memory := launch.NewMemory(limits)
	dispatch, err := launch.Prepare(memory, l, launch.Kernel{Params: params})
	if err != nil {
		return nil, err
	}
	d := &device{symbols: map[string]uint32{}, result: dispatch.Result()}
	for _, sizes := range []launch.Dim3{l.GroupCount(), l.GridSize(), l.GroupSize()} {
		for _, size := range sizes {
			d.parameters = le.AppendUint32(d.parameters, size)
		}
	}
	var end uint64
	for _, p := range params {
		end = max(end, p.Offset+p.Size)
	}
	arguments := slices.Clone(memory.Slice(dispatch.Kernarg, (end+3)&^3))
	bases := map[int]uint32{}
	for i, arg := range l.Args {
		switch arg.Kind {
		case launch.Buffer:
			bases[i] = d.add(region{name: fmt.Sprint("buffer ", i), data: d.result.Buffers[i]})
			le.PutUint32(arguments[params[i].Offset:], bases[i]+uint32(arg.Offset))
		case launch.Alias:
			if base, isBuffer := bases[arg.Of]; isBuffer {
				le.PutUint32(arguments[params[i].Offset:], base+uint32(arg.Offset))
			}
		}
	}
	d.parameters = le.AppendUint32(append(d.parameters, arguments...), uint32(len(l.Grid)))
	for _, offset := range append(slices.Clone(l.Offset), 0, 0, 0)[:3] {
		d.parameters = le.AppendUint32(d.parameters, uint32(offset))
	}
	for _, data := range file.Data {
		d.symbols[data.Name] = d.add(region{name: data.Name, data: data.Bytes, readOnly: true})
	}
	if d.nextBase() > math.MaxUint32 {
		return nil, errors.New("the buffers do not fit in 32-bit addresses")
	}
	return d, nil
}

// naturalParams places arguments where llc puts scalars, vectors and pointers, since its text does not say.
func naturalParams(args []launch.Arg) []launch.Param {
	params := make([]launch.Param, len(args))
	var offset uint64
	for i, arg := range args {
		size := uint64(4)
		if arg.Kind == launch.Value {
			size = 1 << bits.Len64(min(max(arg.Len(), 1), launch.MaxAllocation)-1)
		}
		offset = ir.AlignUp(offset, size)
		params[i] = launch.Param{Offset: offset, Size: size}
		offset += size
	}
	return params
}

func (d *device) nextBase() uint64 {
	var end uint64
	if n := len(d.regions); n > 0 {
		end = d.regions[n-1].base + uint64(len(d.regions[n-1].data))
	}
	return (end/regionGap + 2) * regionGap
}

func (d *device) add(r region) (address uint32) {
	r.base = d.nextBase()
	d.regions = append(d.regions, r)
	return uint32(r.base)
}

func (d *device) digestMemory(digest *launch.Digest) {
	for _, r := range d.regions {
		digest.AddBytes(r.data)
	}
}

// direction says which way an access moves data.
type direction uint8

const (
	reading direction = iota
	writing
)

// access returns the storage of some bytes in a buffer.
func (d *device) access(buffer isa.Buffer, address, size uint64, way direction) ([]byte, error) {
	r := region{name: "the kernel arguments", data: d.parameters}
	if buffer == isa.GlobalBuffer || buffer == isa.CodeBuffer {
		n := sort.Search(len(d.regions), func(i int) bool { return d.regions[i].base > address+regionGap/2 })
		if n == 0 {
			return nil, fmt.Errorf("%w: %d bytes at unmapped address %#x", launch.ErrOutOfBounds, size, address)
		}
		r = d.regions[n-1]
	}
	switch offset := int64(address - r.base); {
	case offset < 0 || uint64(offset)+size > uint64(len(r.data)):
		return nil, fmt.Errorf("%w: %d bytes at offset %d of %s, which has %d", launch.ErrOutOfBounds, size, offset, r.name, len(r.data))
	case address%min(size, 4) != 0:
		return nil, fmt.Errorf("%d bytes at offset %d of %s are not aligned", size, offset, r.name)
	case way == writing && r.readOnly:
		return nil, fmt.Errorf("a store to the constant %s", r.name)
	default:
		return r.data[offset:][:size], nil
	}
}

// fetch runs one instruction of a fetch clause.
func (w *wave) fetch(f *isa.Fetch) error {
	for lane := range simulate.Lanes(w.active) {
		data, err := w.access(f.Buffer, uint64(w.registers[f.Address][lane]+uint32(f.Offset)), uint64(f.Bytes), reading)
		if err != nil {
			return w.blame(lane, err)
		}
		if f.Buffer == isa.GlobalBuffer {
			w.search.gather(lane, launch.Load, uint64(w.registers[f.Address][lane]+uint32(f.Offset)), uint64(f.Bytes), false)
		}
		var padded [4 * isa.Channels]byte
		copy(padded[:], data)
		for n := range f.Words() {
			w.registers[int(f.Result)+n][lane] = le.Uint32(padded[4*n:])
		}
	}
	return nil
}

func (w *wave) store(c *isa.Control) error {
	for lane := range simulate.Lanes(w.active) {
		data, err := w.access(isa.GlobalBuffer, 4*uint64(w.registers[c.Index][lane]), 4*uint64(c.Words), writing)
		if err != nil {
			return w.blame(lane, err)
		}
		changes := false
		for n := range c.Words {
			word := w.registers[int(c.Data)+n][lane]
			changes = changes || le.Uint32(data[4*n:]) != word
			le.PutUint32(data[4*n:], word)
		}
		w.search.gather(lane, launch.Store, 4*uint64(w.registers[c.Index][lane]), uint64(len(data)), changes)
	}
	return nil
}

// maskedStore goes byte by byte, since a buffer may end within the dword.
func (w *wave) maskedStore(c *isa.Control) error {
	for lane := range simulate.Lanes(w.active) {
		for n := range uint64(4) {
			set, cleared := byte(w.registers[c.Data][lane]>>(8*n)), byte(w.registers[c.Data+isa.Channels-1][lane]>>(8*n))
			if set|cleared == 0 {
				continue
			}
			data, err := w.access(isa.GlobalBuffer, 4*uint64(w.registers[c.Index][lane])+n, 1, writing)
			if err != nil {
				return w.blame(lane, err)
			}
			w.search.gather(lane, launch.Store, 4*uint64(w.registers[c.Index][lane])+n, 1, data[0] != data[0]&^cleared|set)
			data[0] = data[0]&^cleared | set
		}
	}
	return nil
}
