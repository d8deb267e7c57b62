package sim

import (
	"errors"
	"math"
	"slices"

	"wavestep/backend/gcn/isa"
	"wavestep/ir/fp"
	"wavestep/ir/target"
)

// product is a matrix instruction, D = A×B + C, with its modifiers worked out.
// It ignores EXEC and the rounding mode.
type product struct {
	generation target.Generation
	lanes      int
	// C and D are square. Each of the blocks is a product of its own.
	size, depth, blocks int
	a, b, result        number
	// flushes is set where denormals count as zero whatever the mode.
	flushes bool

	// A sparse A holds two of every four elements. indexSet chooses among the indexes in the third source.
	sparse   bool
	indexSet int
	// scaled is set if the last two sources hold an exponent for each 32 elements of A and of B.
	scaled                                     bool
	broadcastSize, broadcastBlock, lanePattern int
	resultHalf                                 int
	// negate has a bit for each source, for its even and for its odd items.
	negate [2]uint8
	absC   bool
}

var elementNames = [...]string{
	isa.ElemF64: "f64", isa.ElemF32: "f32", isa.ElemXF32: "xf32", isa.ElemF16: "f16", isa.ElemBF16: "bf16", isa.ElemFP8: "fp8", isa.ElemBF8: "bf8",
	isa.ElemI32: "i32", isa.ElemI8: "i8", isa.ElemIU8: "iu8", isa.ElemIU4: "iu4",
}

// mixedFormats has what cbsz and blgp choose in an f8f6f4 instruction.
var mixedFormats = []string{"fp8", "bf8", "fp6", "bf6", "fp4"}

// matrixHandler returns nil for any other instruction.
func matrixHandler(in *inst) handler {
	if in.info.Matrix == nil {
		return nil
	}
	p, err := newProduct(in)
	if err != nil {
		return refuse(err)
	}
	if p.result.isInteger() {
		return p.run
	}
	return approximate(p.run)
}

func newProduct(in *inst) (*product, error) {
	m, cpu, shape := &in.Mods, in.Set.CPU, in.info.Matrix
	p := &product{
		generation: cpu.Generation, lanes: in.Set.WaveSize, size: shape.M, depth: shape.K, blocks: shape.Blocks,
		result: numbers[elementNames[shape.D]], sparse: shape.Sparse, scaled: in.info.Format == isa.VOP3PX2,
	}
	a, b := elementNames[shape.A], elementNames[shape.B]
	switch {
	case cpu.Generation > target.GFX9:
		p.indexSet = int(m.IndexKey)
		p.resultHalf = int(m.OpSel>>2&1) * int(flag(p.result.bits == 16))
	case shape.A == isa.ElemF8F6F4:
		if int(max(m.CBSZ, m.BLGP)) >= len(mixedFormats) {
			return nil, errors.New("cbsz or blgp names no format")
		}
		a, b = mixedFormats[m.CBSZ], mixedFormats[m.BLGP]
	case p.sparse:
		p.indexSet = int(m.ABID) * int(flag(m.CBSZ&3 == 0))
	case shape.A == isa.ElemF64:
		if m.BLGP != 0 && !cpu.Has(target.FlatScratch) {
			return nil, unsupported("blgp on %v", in.Op)
		}
		p.negate = [2]uint8{m.BLGP, m.BLGP}
	default:
		p.broadcastSize, p.broadcastBlock, p.lanePattern = int(m.CBSZ), int(m.ABID), int(m.BLGP)
	}
	p.a, p.b = numberNamed(a, in.Set), numberNamed(b, in.Set)
	switch {
	case cpu.Generation == target.GFX9:
		p.flushes = p.a.bits == 16 && cpu.SharesVectorFile() && !cpu.Has(target.FlatScratch) // gfx90a
	case p.result.isInteger():
		p.a, p.b = p.a.signedIf(m.NegLo&1 != 0), p.b.signedIf(m.NegLo&2 != 0)
	default:
		const c = 1 << 2
		p.negate, p.absC = [2]uint8{m.NegLo, m.NegHi&^c | m.NegLo&c}, m.NegHi&c != 0
	}
	if 1<<p.broadcastSize > p.blocks || p.broadcastBlock >= 1<<p.broadcastSize {
		return nil, errors.New("cbsz and abid name a block that the instruction does not have")
	}
	for i, format := range [...]number{p.a, p.b} {
		if last := p.inputCell(p.stored(i)-1, p.stored(i), format, p.sparse && i == 1); (last.item+1)*format.bits > 32*int(in.Src[i].Size) {
			return nil, errors.New("a matrix has too few registers for its format")
		}
	}
	return p, nil
}

// stored returns how many elements source i holds for a row of A or a column of B.
func (p *product) stored(i int) int { return p.depth >> flag(p.sparse && i == 0) }

// matrixRoom holds A by rows and B by columns, block after block, and the results.
type matrixRoom struct {
	inputs  [2][]float64
	results []uint64
}

func (p *product) run(w *Wave, in *inst) error {
	room := &w.machine.matrices
	for i := range room.inputs {
		if err := p.checkCopies(w.registers(&in.Src[i])); err != nil {
			return err
		}
		room.inputs[i] = p.readInput(w, in, i, room.inputs[i])
	}
	// D may overlap C in any way, so all is computed before any is written.
	room.results = room.results[:0]
	for line := range p.blocks * p.size {
		block := line / p.size
		row, at := room.inputs[0][line*p.depth:][:p.depth], p.outputCell(block, line%p.size)
		for j := range p.size {
			column := room.inputs[1][(block*p.size+j)*p.depth:][:p.depth]
			sum := p.accumulate(p.addend(w, in, cell{at.lane + j, at.item}), row, column)
			bits := p.result.round(sum, in.Mods.Clamp)
			if err := w.checkOverflow(p.result, sum, bits); err != nil {
				return err
			}
			if p.flushes {
				bits = p.result.flush(bits)
			}
			room.results = append(room.results, bits)
		}
	}
	dst := w.registers(&in.Dst[0])
	for line := range p.blocks * p.size {
		at := p.outputCell(line/p.size, line%p.size)
		for j, bits := range room.results[line*p.size:][:p.size] {
			setBits(dst, at.lane+j, at.item*p.result.bits, p.result.bits, bits)
		}
	}
	return nil
}

// checkCopies holds gfx11 to its rule that every 16 lanes have the same inputs.
func (p *product) checkCopies(registers []vector) error {
	if p.generation != target.GFX11 {
		return nil
	}
	for r := range registers {
		if v := &registers[r]; !slices.Equal(v[:p.lanes-p.size], v[p.size:p.lanes]) {
			return unsupported("a matrix whose lanes from 16 on do not repeat the first 16")
		}
	}
	return nil
}

// readInput returns A, or B if i is 1, with the zeros of a sparse matrix filled in. It reuses values.
func (p *product) readInput(w *Wave, in *inst, i int, values []float64) []float64 {
	const scaleBlock = 32
	lines, stored, registers := p.blocks*p.size, p.stored(i), w.registers(&in.Src[i])
	format, laneOf := p.a, p.laneOfA
	if i == 1 {
		format, laneOf = p.b, p.laneOfB
	}
	flushes := p.flushes || format == wideNumber(fp.Single) && w.mode.flushesInput(fp.Single)
	values = append(values[:0], make([]float64, lines*p.depth)...)
	for n := range stored {
		at := p.inputCell(n, stored, format, p.sparse && i == 1)
		for line := range lines {
			lane, k := laneOf(at.lane+line), n
			bits := bitsAt(registers, lane, at.item*format.bits, format.bits)
			if flushes {
				bits = format.flush(bits)
			}
			x := format.value(bits)
			if p.negate[at.item%2]>>i&1 != 0 {
				x = -x
			}
			if p.scaled {
				x *= w.blockScale(in, i, line+p.size*(k/scaleBlock))
			}
			if stored < p.depth {
				setWidth := 2 * 32 * len(registers) / format.bits
				k = n/2*4 + int(bitsAt(w.registers(&in.Src[2]), lane, p.indexSet*setWidth%32+2*at.item, 2))
			}
			values[line*p.depth+k] += x
		}
	}
	return values
}

// blockScale returns the factor that a lane holds for A, or for B if i is 1.
func (w *Wave) blockScale(in *inst, i, lane int) float64 {
	const firstScale = 3
	o := &in.Src[firstScale+i]
	if !o.IsVector() {
		return fp.ScaleOf(w.scalar(in, firstScale+i)).Float()
	}
	chosenByte := in.Mods.OpSel>>i&1 | in.Mods.OpSelHi>>i&1<<1
	return fp.E8M0(w.vgpr(o, 0)[lane] >> (8 * chosenByte)).Float()
}

// addend returns an element of C.
func (p *product) addend(w *Wave, in *inst, at cell) float64 {
	o := &in.Src[2]
	if p.sparse {
		o = &in.Dst[0]
	}
	var bits uint64
	if o.IsVector() {
		bits = bitsAt(w.registers(o), at.lane, at.item*p.result.bits, p.result.bits)
	} else {
		bits = bitField(w.scalar(in, 2), 0, uint64(p.result.bits), false)
	}
	if p.flushes {
		bits = p.result.flush(bits)
	}
	x := p.result.value(bits)
	if p.absC {
		x = math.Abs(x)
	}
	if p.negate[0]>>2&1 != 0 {
		x = -x
	}
	return x
}

// accumulate adds a dot product. Floats and doubles round at each step; the manuals do
// not say where narrower inputs round, and here they do so once, at the end.
func (p *product) accumulate(sum float64, row, column []float64) float64 {
	column = column[:len(row)]
	switch p.a {
	case wideNumber(fp.Double):
		for k, x := range row {
			sum = math.FMA(x, column[k], sum)
		}
	case wideNumber(fp.Single):
		for k, x := range row {
			sum = float64(float32(x*column[k] + sum)) // the product is exact
		}
	default:
		for k, x := range row {
			sum += x * column[k]
		}
	}
	return sum
}
