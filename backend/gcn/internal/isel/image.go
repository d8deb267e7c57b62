package isel

// This file selects the intrinsics on images. Their arguments are any data, the mask of channels unless
// they are atomic, the address, the resource, any sampler with its flag, the control of failures, and the cache policy.

import (
	"math/bits"
	"slices"
	"strings"

	"wavestep/backend/gcn/internal/machine"
	"wavestep/backend/gcn/isa"
	"wavestep/backend/mir"
	"wavestep/ir"
	"wavestep/ir/target"
)

// imageDim is a kind of image. Before gfx10 an instruction says only whether it has layers.
type imageDim struct {
	name      string
	gradients int // in each direction
	isLayered bool
}

// imageDims is in the order of the hardware's numbers.
var imageDims = []imageDim{
	{"1d", 1, false}, {"2d", 2, false}, {"3d", 3, false}, {"cube", 2, true},
	{"1darray", 1, true}, {"2darray", 2, true}, {"2dmsaa", 2, false}, {"2darraymsaa", 2, true},
}

var imageMnemonics = strings.NewReplacer("getlod", "get_lod", "getresinfo", "get_resinfo", "msaa.load.x", "msaa_load", ".", "_")

// imageCall is a call of an intrinsic on an image.
type imageCall struct {
	*selector
	call *ir.Inst
	// name has the words of the mnemonic, such as sample, c and lz.
	name []string
	op   isa.Op
	mods isa.Mods
}

func (s *selector) imageIntrinsic(call *ir.Inst, name string) ([]word, bool) {
	dot := strings.LastIndexByte(name, '.')
	dim := slices.IndexFunc(imageDims, func(d imageDim) bool { return d.name == name[dot+1:] })
	if !strings.HasPrefix(name, "image.") || dim < 0 {
		return nil, false
	}
	mnemonic := imageMnemonics.Replace(name[:dot])
	im := &imageCall{selector: s, call: call, name: strings.Split(mnemonic, "_"), op: s.f.Set.Lookup(mnemonic)}
	if im.op == isa.Invalid {
		return s.lacks(call), true
	}
	mods, isVolatile := s.cachePolicy(call)
	im.mods = mods
	if s.f.CPU.Generation >= target.GFX10 {
		im.mods.Image.Dim = uint8(dim)
	} else {
		im.mods.Image.DA = imageDims[dim].isLayered
	}
	memory := mir.Memory{Space: ir.GlobalSpace, Volatile: isVolatile}
	switch s.f.Set.Info(im.op).Access.Kind {
	case isa.Atomic:
		memory.Kind, memory.Ordering = mir.Update, ir.Unordered
		return im.update(memory), true
	case isa.Store:
		memory.Kind = mir.Store
		im.store(memory)
		return nil, true
	default:
		memory.Kind = mir.Load
		return im.load(memory, imageDims[dim]), true
	}
}

func (im *imageCall) has(parts ...string) bool {
	return slices.ContainsFunc(parts, func(part string) bool { return slices.Contains(im.name, part) })
}

// resource returns which argument the resource is.
func (im *imageCall) resource() int {
	if im.f.Set.Info(im.op).TakesSampler() {
		return im.call.Site.NumArgs - 5
	}
	return im.call.Site.NumArgs - 3
}

func (im *imageCall) number(arg int) uint64 { return ir.Number(im.call.Arg(arg)).Bits() }

// dataDwords returns the size of some channels of a type, and notes if they have 16 bits. It refuses other types.
func (im *imageCall) dataDwords(t *ir.Type, channels int) int {
	switch width := t.Scalar().Bits; {
	case t.IsAggregate() || width != 16 && width != 32:
		im.refuse("%v of the type %v", im.call.Callee(), t)
	case width == 16:
		im.mods.Image.D16 = true
		return (channels + 1) / 2
	}
	return channels
}

// sized returns so many words, with zeros where there are too few.
func sized(ws []word, n int) []word {
	return append(slices.Clip(ws), slices.Repeat([]word{zero}, max(n-len(ws), 0))...)[:n]
}

func (im *imageCall) load(memory mir.Memory, dim imageDim) []word {
	const failureStatus, detailWarning = 1, 2
	t, control := im.call.Type(), im.number(im.call.Site.NumArgs-2)
	hasStatus := t.Kind == ir.StructKind && len(t.Fields) == 2 && t.Fields[1] == ir.I32
	if hasStatus {
		t = t.Fields[0]
	}
	im.mods.TFE, im.mods.Image.LWE = control&failureStatus != 0, control&detailWarning != 0
	if control > failureStatus|detailWarning || im.mods.TFE != hasStatus || control == detailWarning {
		return im.refuse("%v with the control of failures %d and the result %v", im.call.Callee(), control, im.call.Type())
	}
	mask := uint8(im.number(0) & 15)
	if mask == 0 && !hasStatus {
		return im.zeros(t)
	}
	im.mods.Image.DMask = max(mask, 1)
	channels := bits.OnesCount8(im.mods.Image.DMask)
	if im.has("gather4", "gather4h") || im.has("msaa") && im.f.CPU.Generation >= target.GFX11 {
		if channels != 1 {
			return im.refuse("%v of more than one channel", im.call.Callee())
		}
		channels = 4 // one of each of four texels
	}
	dwords := im.dataDwords(t, channels)
	size := dwords
	if hasStatus {
		size++
	}
	ws := im.run(memory, im.address(1, dim), nil, size)
	if im.err != nil {
		return im.zeros(im.call.Type())
	}
	texel := sized(ws[:dwords], im.bitDwords(t))
	switch {
	case !hasStatus:
		return im.fromBits(im.call, texel)
	case hasNarrowElements(t):
		texel = im.unpackTightly(texel, t)
	}
	return append(slices.Clip(texel), ws[dwords])
}

func (im *imageCall) store(memory mir.Memory) {
	im.mods.Image.DMask = uint8(im.number(1) & 15)
	data := im.call.Arg(0)
	dwords := im.dataDwords(data.Type(), max(bits.OnesCount8(im.mods.Image.DMask), 1))
	if im.err == nil {
		im.run(memory, im.address(2, imageDim{}), sized(im.bitsOf(data), dwords), 0)
	}
}

func (im *imageCall) update(memory mir.Memory) []word {
	t, operands := im.call.Type(), 1
	if width := im.layout.Bits(t); !im.hasPlainBits(t) || width != 32 && width != 64 {
		return im.refuse("%v of the type %v", im.call.Callee(), t)
	}
	data := im.bitsOf(im.call.Arg(0))
	if im.has("cmpswap") {
		operands, data = 2, slices.Concat(data, im.bitsOf(im.call.Arg(1)))
	}
	im.mods.Image.DMask, im.mods.GLC = 1<<len(data)-1, len(im.call.Uses()) > 0
	if !im.mods.GLC {
		return im.run(memory, im.address(operands, imageDim{}), data, 0)
	}
	return im.fromBits(im.call, sized(im.run(memory, im.address(operands, imageDim{}), data, len(data)), im.bitDwords(t)))
}

// address returns the dwords of the address, whose arguments start at an index. An offset, a bias and a value
// to compare have one each. Gradients and coordinates of 16 bits go in pairs, each direction apart.
func (im *imageCall) address(first int, dim imageDim) (ws []word) {
	args := im.call.Args()[first:im.resource()]
	take := func(n int) (isNarrow bool) {
		var group []word
		for _, arg := range args[:n] {
			group = append(group, im.word(arg))
		}
		isNarrow, args = args[0].Type().Bits == 16, args[n:]
		if isNarrow {
			group = im.packTightly(group, 16)
		}
		ws = append(ws, group...)
		return isNarrow
	}
	for _, arg := range args {
		if t := arg.Type(); t.IsVector() || t.Bits != 16 && t.Bits != 32 {
			im.refuse("an image's coordinate of type %v", t)
			return nil
		}
	}
	im.mods.Image.A16 = args[len(args)-1].Type().Bits == 16
	for _, extra := range [...]string{"o", "b", "c"} {
		if im.has(extra) && take(1) != (extra == "b" && im.mods.Image.A16) {
			im.refuse("a bias of another width than the coordinates")
		}
	}
	if im.has("d", "cd") {
		take(dim.gradients)
		switch isNarrow := take(dim.gradients); {
		case isNarrow && im.f.CPU.Generation >= target.GFX10:
			im.op = im.f.Set.Lookup(strings.Join(im.name, "_") + "_g16")
		case isNarrow != im.mods.Image.A16 && im.f.CPU.Generation < target.GFX10:
			im.op = isa.Invalid
		}
	}
	if im.op == isa.Invalid {
		im.refuse("gradients of this width on %v", im.f.CPU)
	}
	take(len(args))
	return ws
}

// run emits the instruction, once for each descriptor that lanes have, and returns so many dwords of its result.
func (im *imageCall) run(memory mir.Memory, address, data []word, dwords int) []word {
	if im.err != nil {
		return nil
	}
	descriptors := im.call.Args()[im.resource():][:1]
	im.mods.Image.Unorm = im.f.CPU.Generation < target.GFX12
	if im.f.Set.Info(im.op).TakesSampler() {
		descriptors = im.call.Args()[im.resource():][:2]
		im.mods.Image.Unorm = im.number(im.resource()+2) != 0
	}
	if memory.Volatile && memory.Kind != mir.Update {
		im.mods = im.withPolicyOf(memory, im.mods)
		defer im.drain(mir.Memory{}, true, isa.VectorQueue, isa.StoreQueue, isa.SampleQueue)
	}
	in := isa.Inst{Set: im.f.Set, Op: im.op, Mods: im.mods}
	if err := in.CheckMods(); err != nil {
		im.refuse("this call of %v: %v", im.call.Callee(), err)
		return nil
	}
	var varying []*word
	scalars := make([][]word, len(descriptors))
	for k, descriptor := range descriptors {
		if t := descriptor.Type(); t.Scalar() != ir.I32 || t.Lanes() != 8>>k {
			im.refuse("an image's descriptor of type %v", t)
			return nil
		}
		scalars[k] = slices.Clone(im.words(descriptor))
		if im.uniform.Divergent(descriptor) && anyVector(scalars[k]...) {
			varying = append(varying, pointersTo(scalars[k])...)
		}
	}
	var parts, sources []mir.Operand
	for _, size := range in.AddressRuns(len(address)) {
		part := sized(address, size)
		parts, address = append(parts, im.joinIn(mir.Vector, part...)), address[min(size, len(address)):]
	}
	if data != nil {
		sources = append(sources, im.joinIn(mir.Vector, data...))
	}
	return im.whileUniform(varying, func() []word {
		c := machine.Effect(im.op, append(sources, parts[0])...)
		c.Memory = memory
		for _, ws := range scalars {
			c.Args = append(c.Args, im.joinIn(mir.Scalar, ws...))
		}
		c.Args = append(c.Args, parts[1:]...)
		if im.mods.TFE { // A load that fails writes only its status.
			c.Args = append(c.Args, im.joinIn(mir.Vector, sized(nil, dwords)...))
		}
		if dwords == 0 {
			return im.emitInto(nil, c, im.mods)
		}
		return im.split(im.emitInto([]mir.Class{machine.VGPRs(dwords)}, c, im.mods)[0])
	})
}
