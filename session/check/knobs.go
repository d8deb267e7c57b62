package check

import (
	"encoding/binary"
	"maps"
	"math"
	"math/big"
	"slices"

	"wavestep/ir"
	"wavestep/ir/interp"
	"wavestep/ir/target"
)

// knob is a number of an input, or several that move together.
type knob struct {
	// turn returns the input with about so much added, and how much that was.
	turn func(in input, by *big.Rat) (turned input, added *big.Rat, ok bool)
	// steps are the turns by which to find out what it does; a later one if an earlier does nothing.
	steps []*big.Rat
}

const (
	// knobsPerValue bounds the scalars of one argument or result that are knobs.
	knobsPerValue = 16
	// knobReach is how many bytes of an object a knob changes.
	knobReach = 4 << 10
	maxGroups = 64
)

// knobsOf returns the knobs of an input that may move some guards.
func (x *search) knobsOf(in input, guards []interp.Guard) (knobs []knob) {
	layout := x.module.Layout
	value := func(t *ir.Type, own func(*input) []byte) {
		for at, n := 0, 0; at < int(layout.StoreSize(t)) && n < knobsPerValue; n++ {
			scalar, start := scalarAt(layout, t, at)
			if start == at && !scalar.IsPointer() {
				knobs = append(knobs, numberKnob(scalar, []int{at}, own))
			}
			at = max(start+int(layout.StoreSize(scalar)), at+1)
		}
	}
	for i, arg := range in.call.Args {
		if arg.Data != nil && x.global.Param(i).Value("range") == "" {
			value(valueType(x.global, i), func(in *input) []byte {
				in.call.Args = slices.Clone(in.call.Args)
				in.call.Args[i].Data = slices.Clone(in.call.Args[i].Data)
				return in.call.Args[i].Data
			})
		}
	}
	for _, name := range sortedNames(in.world.Results) {
		value(x.module.Lookup(name).ValueType.Elem, func(in *input) []byte {
			in.world.Results = maps.Clone(in.world.Results)
			in.world.Results[name] = slices.Clone(in.world.Results[name])
			return in.world.Results[name]
		})
	}
	for i, arg := range in.call.Args {
		if arg.Data == nil {
			knobs = append(knobs, objectKnobs(in, arg, x.elements[i], guards)...)
		}
	}
	if x.global.IsKernel() {
		for dim := range in.call.Group {
			knobs = append(knobs, gridKnob(func(c *interp.Call) *uint32 { return &c.Group[dim] }))
			knobs = append(knobs, gridKnob(func(c *interp.Call) *uint32 { return &c.Groups[dim] }))
		}
	}
	return knobs
}

// objectKnobs returns one knob for the elements that equal each operand of a guard, and one for all.
func objectKnobs(in input, arg interp.Arg, element *ir.Type, guards []interp.Guard) (knobs []knob) {
	own := func(in *input) []byte {
		in.call.Objects = slices.Clone(in.call.Objects)
		o := &in.call.Objects[arg.Object]
		o.Data = slices.Clone(o.Data)
		return o.Data
	}
	data, size := in.call.Objects[arg.Object].Data, strideOf(element)
	var all []int
	places := map[uint64][]int{}
	for at := arg.Offset; at+size <= min(len(data), arg.Offset+knobReach); at += size {
		bits := readBits(data[at:], element)
		all, places[bits] = append(all, at), append(places[bits], at)
	}
	for _, g := range guards {
		for _, operand := range []uint64{g.A, g.B} {
			operand &= math.MaxUint64 >> (64 - element.Bits)
			if len(places[operand]) > 0 {
				knobs = append(knobs, numberKnob(element, places[operand], own))
				delete(places, operand)
			}
		}
	}
	return append(knobs, numberKnob(element, all, own))
}

func readBits(data []byte, t *ir.Type) uint64 {
	var word [8]byte
	copy(word[:(t.Bits+7)/8], data)
	return binary.LittleEndian.Uint64(word[:])
}

// numberKnob turns the scalars at some offsets of the bytes that own makes an input's own.
func numberKnob(t *ir.Type, offsets []int, own func(*input) []byte) knob {
	f, isFloat := formatOf(t)
	k := knob{steps: []*big.Rat{big.NewRat(1, 1)}}
	if !isFloat && t.Bits > 3 {
		k.steps = append(k.steps, big.NewRat(1<<(t.Bits-3), 1)) // for what is shifted down or divided
	}
	k.turn = func(in input, by *big.Rat) (input, *big.Rat, bool) {
		data, added := own(&in), new(big.Rat)
		for _, at := range slices.Backward(offsets) {
			bits := readBits(data[at:], t)
			if isFloat {
				before := new(big.Rat).SetFloat64(f.Float(bits))
				if before == nil {
					continue
				}
				sum, _ := added.Add(before, by).Float64()
				bits = f.Round(sum)
				if added.SetFloat64(f.Float(bits)) == nil {
					return in, nil, false
				}
				added.Sub(added, before)
			} else {
				added.SetInt64(wholeNumber(by))
				bits = (bits + uint64(wholeNumber(by))) & (math.MaxUint64 >> (64 - t.Bits))
			}
			copy(data[at:], binary.LittleEndian.AppendUint64(nil, bits)[:(t.Bits+7)/8])
		}
		return in, added, true
	}
	return k
}

// wholeNumber rounds away from zero, and wraps around.
func wholeNumber(r *big.Rat) int64 {
	whole, rest := new(big.Int).QuoRem(r.Num(), r.Denom(), new(big.Int))
	whole.Add(whole, big.NewInt(int64(rest.Sign())))
	return int64(whole.And(whole, new(big.Int).SetUint64(math.MaxUint64)).Uint64())
}

// gridKnob turns a size of the grid, as far as the kernel allows.
func gridKnob(size func(*interp.Call) *uint32) knob {
	return knob{steps: []*big.Rat{big.NewRat(1, 1), big.NewRat(64, 1)}, turn: func(in input, by *big.Rat) (input, *big.Rat, bool) {
		added := wholeNumber(by)
		n := int64(max(*size(&in.call), 1)) + added
		*size(&in.call) = uint32(n)
		least, _ := target.FlatWorkGroupSize(in.call.Function)
		ok := n >= 1 && n <= target.MaxWorkGroupSize && product(in.call.Groups) <= maxGroups &&
			product(in.call.Group) >= least && allowsGroup(in.call.Function, in.call.Group)
		return in, big.NewRat(added, 1), ok
	}}
}
