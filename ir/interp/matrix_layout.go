package interp

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"wavestep/ir"
	"wavestep/ir/fp"
	"wavestep/ir/target"
)

// matrixName is what the name of a matrix intrinsic says.
type matrixName struct {
	size, depth  int
	result, a, b string // as the types are spelled
	sparse, tied bool
}

var matrixPattern = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^(mfma|mfma\.scale|smfmac|wmma|swmmac)\.(\w+)\.(\d+)x\d+x(\d+)\.?(\w+)(\.[bf][fp]8)?(\.1k|\.tied)?$`)
})

func (d *decoder) matrix(name string) (value, bool) {
	parts := matrixPattern().FindStringSubmatch(name)
	if parts == nil {
		return nil, false
	}
	family := parts[1]
	n := matrixName{result: parts[2], a: parts[5], b: parts[5], sparse: family[0] == 's', tied: parts[7] == ".tied"}
	n.size, _ = strconv.Atoi(parts[3])
	n.depth, _ = strconv.Atoi(parts[4])
	if parts[6] != "" {
		n.b = parts[6][1:]
	}
	if strings.Contains(family, "wmma") {
		return d.multiply(d.waveProduct(n)), true
	}
	d.needs(d.cpu.cdna > 0)
	p := d.coreProduct(n)
	switch family {
	case "mfma":
		d.broadcast(&p, n)
	case "mfma.scale":
		p.a.scale, p.b.scale = d.blockScale(5, n.size), d.blockScale(7, n.size)
	default:
		// One register holds several sets of indices.
		p.indices = d.matrixOperand(3, integerEncoding(2, false), p.a.layout)
		if perSet := len(p.a.items); d.immediate(4)%4 == 0 {
			p.indices.items = p.indices.items[d.immediate(5)%(16/perSet)*perSet:]
		}
	}
	return d.multiply(p), true
}

// mixedFormats are those that an f8f6f4 instruction chooses among.
var mixedFormats = []fp.Small{fp.E4M3, fp.E5M2, fp.E2M3, fp.E3M2, fp.E2M1}

// factorEncoding returns the encoding of A or B. The argument at an index may choose a format or a sign.
func (d *decoder) factorEncoding(name string, mode denormalMode, choice int) encoding {
	if small, ok := d.smallFormat(name); ok {
		return smallEncoding(small)
	}
	switch name {
	case "i8":
		return integerEncoding(8, true)
	case "iu8":
		return integerEncoding(8, d.immediate(choice) != 0)
	case "iu4":
		return integerEncoding(4, d.immediate(choice) != 0)
	case "xf32":
		return reducedEncoding
	case "f32":
		return floatEncoding(fp.Single, d.denormal.single.in)
	case "f8f6f4":
		d.needs(d.cpu.cdna >= 4)
		if d.immediate(choice) >= len(mixedFormats) {
			panic(unsupported("%v with format %d", d.inst.Callee(), d.immediate(choice)))
		}
		return smallEncoding(mixedFormats[d.immediate(choice)])
	}
	return floatEncoding(floatFormats[name], mode)
}

// coreProduct lays out an instruction of CDNA's matrix core.
func (d *decoder) coreProduct(n matrixName) product {
	mode := flushedIf(d.cpu.cdna == 2 && strings.HasSuffix(n.a, "f16"))
	p := product{size: n.size, depth: n.depth, blocks: d.inst.Type().Lanes() * maxLanes / (n.size * n.size), acc: integerAccumulator(true, false)}
	if format, isFloat := floatFormats[n.result]; isFloat {
		p.acc = floatAccumulator(format, mode)
	}
	// Groups of lanes take turns along the sum, each with a run of at most four registers.
	groups := maxLanes / (p.size * p.blocks)
	factor := func(index int, name string, depth int) *matrixOperand {
		e := d.factorEncoding(name, mode, 3+index)
		run := depth / groups
		if e.width >= 8 {
			run = min(run, 128/e.width)
		}
		m := d.matrixOperand(index, e, func(block, outer, k int) spot {
			return spot{outer + p.size*(block+p.blocks*(k/run%groups)), k%run + k/(run*groups)*run}
		})
		d.needsTypes(len(m.items) >= depth/groups)
		return m
	}
	p.a, p.b = factor(0, n.a, n.depth>>bit(n.sparse)), factor(1, n.b, n.depth)

	// A lane holds a few consecutive rows of a column. Lanes go through columns, blocks and then rows.
	height := 4
	if n.result == "f64" {
		height = 1
	}
	abreast := max(maxLanes*height/(p.size*p.size), 1)
	stacked := maxLanes / (abreast * p.size)
	perBlock := p.size / stacked
	p.c = d.matrixOperand(2, p.acc.encoding, func(block, row, col int) spot {
		return spot{col + p.size*(block%abreast+abreast*(row/height%stacked)), row%height + row/(height*stacked)*height + block/abreast*perBlock}
	})
	return p
}

// broadcast applies cbsz, abid and blgp.
func (d *decoder) broadcast(p *product, n matrixName) {
	cbsz, abid, blgp := d.immediate(3), d.immediate(4), d.immediate(5)
	refusal := unsupported("%v with cbsz %d, abid %d and blgp %d, which %s does not define", d.inst.Callee(), cbsz, abid, blgp, d.cpu.name)
	if n.result == "f64" {
		if blgp > 7 || blgp != 0 && d.cpu.cdna < 3 {
			panic(refusal)
		}
		p.a.negated, p.b.negated, p.c.negated = blgp&1 != 0, blgp&2 != 0, blgp&4 != 0
		return
	}
	permutes := d.cpu.cdna < 3 || p.blocks > 1 || n.a == "f32"
	if cbsz > 4 || 1<<cbsz > p.blocks || abid >= 1<<cbsz || blgp > 7 || blgp != 0 && !permutes {
		panic(refusal)
	}
	a, b := p.a.layout, p.b.layout
	p.a.layout = func(block, row, k int) spot { return a(block>>cbsz<<cbsz+abid, row, k) }
	// Which row of 16 lanes each row reads.
	rows := [8][4]int{{0, 1, 2, 3}, {0, 1, 0, 1}, {2, 3, 2, 3}, {1, 2, 3, 0}, {0, 0, 0, 0}, {1, 1, 1, 1}, {2, 2, 2, 2}, {3, 3, 3, 3}}[blgp]
	p.b.layout = func(block, col, k int) spot {
		at := b(block, col, k)
		return spot{rows[at.lane/16]*16 + at.lane%16, at.item}
	}
}

// blockScale reads the number of a byte, at an index, and the scales that follow it. For two
// constant zeros, LLVM selects the instruction that does not scale.
func (d *decoder) blockScale(index, size int) *matrixOperand {
	isZero := func(v ir.Value) bool { return ir.Number(v) != nil && ir.Number(v).Bits() == 0 }
	if isZero(d.inst.Arg(6)) && isZero(d.inst.Arg(8)) {
		return nil
	}
	item := d.immediate(index) % 4
	return d.matrixOperand(index+1, scaleEncoding, func(_, outer, run int) spot { return spot{outer + size*run, item} })
}

// waveProduct lays out an instruction of RDNA, whose blocks are 16 by 16.
func (d *decoder) waveProduct(n matrixName) product {
	stored := n.depth >> bit(n.sparse)
	isRDNA3 := d.cpu.generation == target.GFX11
	d.needs(isRDNA3 && n.depth == 16 || d.cpu.generation == target.GFX12 && !d.cpu.isGFX125() && !n.tied && (stored == 16 || stored == 32 && n.a == "iu4"))
	p := product{size: 16, depth: n.depth, blocks: 1}
	a, b, c, last := 0, 1, 2, d.inst.Site.NumArgs-1
	if format, isFloat := floatFormats[n.result]; isFloat {
		p.acc = floatAccumulator(format, keep)
	} else {
		a, b, c = 1, 3, 4
		p.acc = integerAccumulator(true, d.immediate(last) != 0)
	}
	p.a = d.matrixOperand(a, d.factorEncoding(n.a, keep, a-1), nil)
	p.b = d.matrixOperand(b, d.factorEncoding(n.b, keep, b-1), nil)
	p.c = d.matrixOperand(c, p.acc.encoding, nil)
	upperHalf := p.acc.width == 16 && !n.sparse && d.immediate(last) != 0
	if isRDNA3 {
		d.layOutRDNA3(&p, upperHalf, n.tied)
		return p
	}
	d.needs(!upperHalf)
	run := min(stored/2, 64/p.a.width)
	p.a.layout, p.b.layout = d.interleaved(p.a, stored, run), d.interleaved(p.b, n.depth, run<<bit(n.sparse))
	byColumn := d.interleaved(p.c, 16, 8)
	p.c.layout = func(block, row, col int) spot { return byColumn(block, col, row) }
	if n.sparse {
		p.indices = d.matrixOperand(c+1, integerEncoding(2, false), p.a.layout)
		d.needsTypes(len(p.indices.items) >= len(p.a.items))
	}
	return p
}

// interleaved is RDNA4's layout: two rows of 16 lanes take runs in turn. In a wave of 64,
// the upper lanes hold the second half of that, unless it fills just one register.
func (d *decoder) interleaved(m *matrixOperand, depth, run int) layout {
	perLane := max(depth*16/d.cpu.waveSize, 32/m.width)
	d.needsTypes(len(m.items) == perLane)
	return func(_, outer, k int) spot {
		item := k%run + k/(2*run)*run
		return spot{outer + k/run%2*16 + item/perLane*32, item % perLane}
	}
}

// layOutRDNA3 gives every row of 16 lanes all of A and B, and the rows of the result in turn.
// A result of 16 bits fills half of each register.
func (d *decoder) layOutRDNA3(p *product, upperHalf, tied bool) {
	rows, pitch := d.cpu.waveSize/16, 32/p.acc.width
	d.needsTypes(len(p.a.items) == 16 && len(p.b.items) == 16 && len(p.c.items) == 16/rows*pitch)
	for _, m := range []*matrixOperand{p.a, p.b} {
		m.copies, m.layout = rows, func(_, outer, k int) spot { return spot{outer, k} }
	}
	p.c.layout = func(_, row, col int) spot { return spot{row%rows*16 + col, row/rows*pitch + int(bit(upperHalf))} }
	p.rest = p.c.items
	if !tied {
		p.rest = slices.Repeat(value{d.columnOf(tainted(loose, 0, p.acc.width))}, len(p.c.items))
	}
}
