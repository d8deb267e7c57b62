package isa

import (
	"errors"
	"fmt"
	"math/bits"
	"slices"
	"strings"

	"wavestep/backend/gcn/isa/internal/table"
)

// An image's data and address have sizes that follow from its modifiers. From gfx10 on,
// the address may be a list of scattered registers.

var dimNames = []string{"SQ_RSRC_IMG_1D", "SQ_RSRC_IMG_2D", "SQ_RSRC_IMG_3D", "SQ_RSRC_IMG_CUBE",
	"SQ_RSRC_IMG_1D_ARRAY", "SQ_RSRC_IMG_2D_ARRAY", "SQ_RSRC_IMG_2D_MSAA", "SQ_RSRC_IMG_2D_MSAA_ARRAY"}

// dims counts the coordinates of each kind of image, and those that have a gradient.
var dims = [8]struct{ coordinates, gradients int }{{1, 1}, {2, 2}, {3, 3}, {3, 2}, {2, 1}, {3, 2}, {3, 2}, {4, 2}}

// imageShape is what an opcode's name says about its operands.
type imageShape struct {
	// extras counts the offset, bias and compare value; levels a level of detail, mip or clamp.
	extras, levels                                   int
	gradients, halfGradients, noCoordinates, gathers bool
	rays                                             bool
}

func imageShapeOf(info *Info) (shape imageShape) {
	for part := range strings.SplitSeq(info.Name, "_") {
		switch part {
		case "o", "b", "c":
			shape.extras++
		case "l", "cl", "mip":
			shape.levels = 1
		case "d", "cd":
			shape.gradients = true
		case "g16":
			shape.halfGradients = true
		case "resinfo":
			shape.noCoordinates, shape.levels = true, 1
		case "gather4", "gather4h", "msaa":
			shape.gathers = true
		case "ray":
			shape.rays = true
		}
	}
	return shape
}

func hasTexels(info *Info, _ Encoding) bool { return !imageShapeOf(info).rays }

// TakesSampler reports whether an image opcode has a sampler among its sources.
func (info *Info) TakesSampler() bool { return info.Src[len(info.Src)-1].role == fSampler }

// AddressRuns returns the sizes of the runs of VGPRs in which an image's address of so many dwords is best given.
// A list saves moves but is longer, so it is for three or more. gfx10.1 has faults that concern lists.
func (in *Inst) AddressRuns(dwords int) (sizes []int) {
	const worthListing = 3
	if edition := in.Set.edition; edition < table.GFX1030 || edition < table.GFX1200 && dwords < worthListing {
		return []int{tupleOf(dwords)}
	}
	for _, size := range in.addressParts() {
		sizes = append(sizes, int(size))
	}
	return sizes
}

// samples reports whether an image opcode goes through the sampler.
func (info *Info) samples() bool {
	return info.Src[len(info.Src)-1].role == fSampler || info.Op == ImageMsaaLoad && info.set.edition >= table.GFX1200
}

// imageDwords returns the size of an image's data.
func (in *Inst) imageDwords(slot Slot) uint8 {
	shape, m := imageShapeOf(in.Info()), &in.Mods
	n := max(bits.OnesCount8(m.Image.DMask), 1)
	switch {
	case shape.rays:
		return slot.Dwords
	case shape.gathers && (in.Op != ImageMsaaLoad || in.Set.edition >= table.GFX1100):
		n = 4
	}
	if m.Image.D16 {
		n = (n + 1) / 2
	}
	return uint8(n + int(bit(m.TFE, 0)))
}

// addressParts returns the dwords of each register in the address, as a list has them.
func (in *Inst) addressParts() []uint8 {
	shape, a16 := imageShapeOf(in.Info()), in.Mods.Image.A16
	var parts []uint8
	switch in.Op {
	case ImageBvhDualIntersectRay:
		return []uint8{2, 2, 3, 3, 2}
	case ImageBvh8IntersectRay:
		return []uint8{2, 2, 3, 3, 1}
	case ImageBvhIntersectRay, ImageBvh64IntersectRay:
		parts = []uint8{1 + uint8(bit(in.Op == ImageBvh64IntersectRay, 0)), 1, 3, 3, 3}[:5-bit(a16, 0)]
		if in.Set.edition >= table.GFX1100 {
			return parts
		}
	default:
	}
	n, dim := sum(parts), dims[in.Mods.Image.Dim&7]
	if !shape.rays {
		n = shape.levels + dim.coordinates*int(bit(!shape.noCoordinates, 0))
		if a16 {
			n = (n + 1) / 2
		}
		n += shape.extras
	}
	if shape.halfGradients {
		n += (dim.gradients + 1) &^ 1
	} else if shape.gradients {
		n += 2 * dim.gradients
	}
	parts = nil
	for range min(n, in.mostAddresses()) {
		parts = append(parts, 1)
	}
	parts[len(parts)-1] += uint8(n - len(parts)) // the last takes the rest
	return parts
}

func (in *Inst) mostAddresses() int {
	switch edition := in.Set.edition; {
	case edition < table.GFX1100:
		return 13
	case edition >= table.GFX1200 && in.Info().samples():
		return 4
	}
	return 5
}

func sum(parts []uint8) (n int) {
	for _, part := range parts {
		n += int(part)
	}
	return n
}

// tupleOf rounds a number of dwords up to a size that tuples have.
func tupleOf(dwords int) int {
	if dwords > 12 {
		return 16
	}
	return dwords
}

// addressField returns the field of the register at an index in the list.
func (in *Inst) addressField(f *form, i int) *field {
	field := vgprAt(uint8(64 + 8*(i-1)))
	switch {
	case i == 0:
		return &f.fields[fAddress]
	case in.Set.edition < table.GFX1200:
	case i == 4:
		field = vgprAt(56)
	default:
		field = vgprAt(uint8(64 + 8*i))
	}
	return &field
}

// addressDwords returns how many dwords a list of addresses adds to the instruction.
func (in *Inst) addressDwords(f *form) int {
	if !f.fields[fMoreAddresses].exists() {
		return 0
	}
	return (len(in.Memory().Address.Parts()) + 2) / 4
}

func (in *Inst) encodeAddresses(w *words, f *form) {
	for i, part := range in.Memory().Address.Parts() {
		in.addressField(f, i).put(w, uint32(part.Reg-V0))
	}
	f.fields[fMoreAddresses].put(w, uint32(in.addressDwords(f)))
	if imageShapeOf(in.Info()).rays {
		f.fields[fDMask].put(w, 15)
		f.fields[fUnorm].put(w, 1)
		f.fields[fR128].put(w, 1)
	}
}

func (d *decoder) imageAddress(in *Inst, f *form, o *Operand) bool {
	s := d.set
	first := V(int(f.fields[fAddress].get(&d.words)))
	sizes := in.addressParts()
	d.extra = int(f.fields[fMoreAddresses].get(&d.words))
	switch {
	case s.edition < table.GFX1010:
		// Only the descriptor knows the size, so this is the least.
		*o = R(first, int(in.Info().Src[len(in.Info().Src)-2-int(bit(in.Info().samples(), 0))].Dwords))
	case s.edition < table.GFX1200 && d.extra == 0, len(sizes) == 1:
		*o = R(first, tupleOf(sum(sizes)))
	default:
		parts := make([]Operand, len(sizes))
		for i, size := range sizes {
			parts[i] = R(V(int(in.addressField(f, i).get(&d.words))), int(size))
		}
		*o = ListOf(parts...)
	}
	return in.addressDwords(f) == d.extra && in.checkImageAddress(o) == nil
}

func (in *Inst) checkImageAddress(o *Operand) error {
	s, sizes, parts := in.Set, in.addressParts(), o.Parts()
	for i, part := range parts {
		switch {
		case !part.IsVGPR():
			return errors.New("must be in VGPRs")
		case len(parts) > 1 && (len(parts) != len(sizes) || part.Size != sizes[i] || s.edition < table.GFX1010):
			return fmt.Errorf("must list %d registers of %d dwords in all", len(sizes), sum(sizes))
		}
		if err := s.checkRegs(part.Reg, part.Size); err != nil {
			return err
		}
	}
	switch {
	case len(parts) > 1, s.edition < table.GFX1010:
	case s.edition >= table.GFX1200 && len(sizes) > 1:
		return fmt.Errorf("must list %d registers", len(sizes))
	case int(o.Size) != tupleOf(sum(sizes)):
		return fmt.Errorf("must have %d bits", 32*tupleOf(sum(sizes)))
	}
	return nil
}

func (in *Inst) checkImageMods() error {
	const firstMultisampled = 6
	info, m := in.Info(), &in.Mods.Image
	switch {
	case info.Access.Kind == Atomic && !slices.Contains(atomicMasks(in.Op), m.DMask):
		return fmt.Errorf("the dmask of %s must be one of %v", info.Name, atomicMasks(in.Op))
	case imageShapeOf(info).gathers && bits.OnesCount8(m.DMask) != 1 && (in.Op != ImageMsaaLoad || in.Set.edition >= table.GFX1100):
		return errors.New("the dmask of a gather must have one bit")
	case in.Mods.TFE && (m.D16 && imageShapeOf(info).gathers || info.Access.Kind == Atomic && m.DMask == 15):
		return fmt.Errorf("%s takes no tfe in this form", info.Name)
	case m.Dim >= firstMultisampled && in.Op != ImageMsaaLoad && (info.samples() || imageShapeOf(info).levels > 0 && in.Op != ImageGetResinfo):
		return fmt.Errorf("%s takes no multisampled image", info.Name)
	case in.Op == ImageMsaaLoad && m.Dim < firstMultisampled:
		return fmt.Errorf("%s needs a multisampled image", info.Name)
	}
	return nil
}

// atomicMasks lists the masks for data of 32 and of 64 bits.
func atomicMasks(op Op) []uint8 {
	if op == ImageAtomicCmpswap || op == ImageAtomicFcmpswap {
		return []uint8{3, 15}
	}
	return []uint8{1, 3}
}
