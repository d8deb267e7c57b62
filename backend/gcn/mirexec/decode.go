package mirexec

// This file maps LLVM's opcodes and their order of operands to instructions of package isa.
// An opcode is a mnemonic in capitals, with suffixes for its variant. The layout of its operands
// follows from the mnemonic's row and their number. Whatever is left over refuses the instruction.

import (
	"slices"
	"strings"

	"wavestep/backend/gcn/isa"
	"wavestep/backend/gcn/mirexec/mirtext"
	"wavestep/ir/lazy"
	"wavestep/ir/target"
)

// instruction is a real one, with places for its operands.
type instruction struct {
	isa.Inst
	dst [len(isa.Inst{}.Dst)]*place
	src [len(isa.Inst{}.Src)]*place
	// old is what the first destination holds beforehand, if an operand is tied to it.
	old *place
	// label is where a branch leads.
	label *block
	// second is the other half of a VOPD instruction.
	second *instruction
}

// instruction returns one without modifiers, from its destinations and sources.
func (f *function) instruction(op isa.Op, operands ...place) *instruction {
	if !f.set.Has(op) {
		panic(unsupported("%s on %v", f.describe(), f.set))
	}
	in := &instruction{Inst: isa.Inst{Set: f.set, Op: op, Mods: f.set.PlainMods(op)}}
	info := in.Info()
	if len(operands) != len(info.Dst)+len(info.Src) {
		f.refuseForm()
	}
	if info.Has(isa.E64) {
		in.Enc = isa.E64
	}
	for i := range info.Dst {
		in.dst[i] = &operands[i]
	}
	for i := range info.Src {
		in.src[i] = &operands[len(info.Dst)+i]
	}
	return in
}

// decoder takes an instruction's operands from either end.
type decoder struct {
	*function
	*instruction
	info     *isa.Info
	variants []string
	rest     []mirtext.Operand
}

var (
	variantStart = lazy.MustCompile(`_[a-z]`)
	// addressing matches the suffixes in capitals of memory instructions.
	addressing = lazy.MustCompile(`(?:_VBUFFER)?(?:_(?:SADDR|ST|SVS|OFFSET|OFFEN|IDXEN|BOTHEN|SGPR_IMM|SGPR|IMM|M0))?(?:_RTN)?$`)
	dualForm   = lazy.MustCompile(`^V_DUAL_(\w+?)(?:_e32)?_X_(\w+?)(?:_e32)?_gfx1[12]$`)
	// knownVariants change nothing, or what this file makes of them.
	knownVariants = strings.Fields("e32 e64 sdwa dpp dpp8 t16 fake16 opsel gfx9 gfx10 gfx11 gfx12 nosdst term ec soft exact pseudo mode " +
		"vgprcd agpr mac twoaddr threeaddr w32 w64")
	mnemonics = map[string]string{"v_addc_u32": "v_addc_co_u32", "v_subb_u32": "v_subb_co_u32", "v_subbrev_u32": "v_subbrev_co_u32",
		"v_fma_mix_f16": "v_fma_mixlo_f16"}
)

func (f *function) decode() *instruction {
	if m := dualForm.FindStringSubmatch(f.inst.Opcode); m != nil {
		return f.decodeDual(m[1], m[2])
	}
	d, name := &decoder{function: f, rest: f.inst.Uses}, f.inst.Opcode
	if at := variantStart.FindStringIndex(name); at != nil {
		name, d.variants = name[:at[0]], strings.Split(name[at[0]+1:], "_")
	}
	mode := addressing.FindString(name)
	d.start(strings.TrimSuffix(name, mode))
	for i := range f.inst.Defs {
		if i >= len(d.info.Dst) {
			f.refuseForm()
		}
		d.dst[i] = new(f.def(i))
	}
	switch format := d.info.Format; {
	case format.IsSALU():
		d.scalarALU()
	case format.IsVALU():
		d.vectorALU()
	default:
		d.memory(mode)
	}
	if len(d.rest) > 0 {
		f.refuseForm()
	}
	return d.instruction
}

func (d *decoder) is(variant string) bool { return slices.Contains(d.variants, variant) }

// start looks the opcode up.
func (d *decoder) start(name string) {
	name = strings.ToLower(name)
	if renamed := mnemonics[name]; renamed != "" {
		name = renamed
	}
	op := d.set.Lookup(name)
	if last := strings.LastIndex(name, "_"); d.set.CPU.Generation == target.GFX9 && !d.is("gfx9") && strings.HasSuffix(name, "16") && last > 0 {
		// gfx9 gave some mnemonics a new meaning, and LLVM's plain opcodes kept the old.
		if legacy := d.set.Lookup(name[:last] + "_legacy" + name[last:]); legacy != isa.Invalid {
			op = legacy
		}
	}
	if plain, ok := strings.CutSuffix(name, "_lds"); ok && strings.HasPrefix(name, "buffer_") {
		op = d.set.Lookup(plain + " lds")
	} else if op == isa.Invalid && strings.Contains(name, "_lds_") {
		op = d.set.Lookup(strings.Replace(name, "_lds_", "_", 1) + " lds")
	}
	unknown := slices.ContainsFunc(d.variants, func(variant string) bool { return !slices.Contains(knownVariants, variant) })
	if op == isa.Invalid || unknown {
		panic(unsupported("%s", d.inst.Opcode))
	}
	d.instruction = &instruction{Inst: isa.Inst{Set: d.set, Op: op}}
	d.info = d.Inst.Info()
}

func (d *decoder) next() mirtext.Operand {
	if len(d.rest) == 0 {
		d.refuseForm()
	}
	o := d.rest[0]
	d.rest = d.rest[1:]
	return o
}

func (d *decoder) nextPlace() *place { return new(d.place(d.next())) }

func (d *decoder) integer(o mirtext.Operand) int64 {
	if o.Kind != mirtext.Integer {
		d.refuseForm()
	}
	return o.Value
}

func (d *decoder) nextNumber() int64 { return d.integer(d.next()) }

func (d *decoder) lastNumber() int64 {
	if len(d.rest) == 0 {
		d.refuseForm()
	}
	o := d.rest[len(d.rest)-1]
	d.rest = d.rest[:len(d.rest)-1]
	return d.integer(o)
}

// takeTied takes a register from among the operands after the sources: it is the old destination.
func (d *decoder) takeTied() {
	if i := slices.IndexFunc(d.rest, mirtext.Operand.IsRegister); i >= 0 {
		d.old = new(d.place(d.rest[i]))
		d.rest = slices.Delete(slices.Clone(d.rest), i, i+1)
	}
}

// takeZeros takes the remaining operands as far as they ask for nothing.
func (d *decoder) takeZeros() {
	for len(d.rest) > 0 && d.rest[0].Kind == mirtext.Integer && d.rest[0].Value == 0 {
		d.next()
	}
}

func (d *decoder) scalarALU() {
	switch d.Op {
	case isa.SEndpgm:
		d.rest = nil
	case isa.SDelayAlu:
		d.src[0], d.rest = new(number(0)), nil // a hint, which has a syntax of its own
		return
	case isa.SSetregB32, isa.SSetregImm32B32:
		d.src[1] = d.nextPlace()
		d.src[0] = d.nextPlace()
		return
	case isa.SAddkI32, isa.SMulkI32:
		d.old = d.nextPlace()
	case isa.SBarrierSignal, isa.SBarrierSignalIsfirst:
		if len(d.rest) == 0 {
			d.src[0] = new(physical(isa.M0, 1))
			return
		}
	default:
	}
	for i, slot := range d.info.Src {
		if slot.Type == isa.Target {
			d.label, d.src[i] = d.blockAt(d.next()), new(number(0))
		} else {
			d.src[i] = d.nextPlace()
		}
	}
	d.takeTied()
}

// The bits of an operand that modifies the source after it.
const (
	negate       = 1 << 0
	absolute     = 1 << 1 // neg_hi, in packed arithmetic
	selectHigh   = 1 << 2
	selectSecond = 1 << 3 // op_sel_hi in packed arithmetic, and else the destination's op_sel
	extendSign   = 1 << 4
)

func (d *decoder) vectorALU() {
	d.chooseEncoding()
	isShort := d.info.Format <= isa.VOPC && d.Enc != isa.E64 && d.Enc != isa.E64DPP && d.Enc != isa.E64DPP8
	vcc := new(physical(isa.VCC, int(d.set.Mask.Dwords)))
	sources := d.info.Src
	if n := len(sources) - 1; isShort && n >= 0 && sources[n].Type == isa.LaneMask {
		sources, d.src[n] = sources[:n], vcc
	}
	for i, slot := range d.info.Dst {
		if d.dst[i] == nil && slot.Type == isa.LaneMask {
			d.dst[i] = vcc
		}
	}
	accumulates := d.info.Is(isa.ReadsDst) && d.info.Format == isa.VOP2
	if (d.Enc.IsDPP() || d.Enc.IsDPP8()) && !accumulates && d.info.Format != isa.VOPC {
		d.old = d.nextPlace()
	}
	modified := d.modifiedSources(sources)
	for i := range sources {
		if i == 2 && strings.HasPrefix(d.inst.Opcode, "V_SWMMAC") { // its sum comes before its index
			d.old = d.nextPlace()
		}
		if i < modified {
			d.modify(i, d.nextNumber())
		}
		d.src[i] = d.nextPlace()
	}
	if accumulates && modified > 0 && len(d.rest) > 0 && !d.rest[0].IsRegister() && d.nextNumber()&(negate|absolute) != 0 {
		d.refuseForm()
	}
	d.takeTied()
	for _, o := range d.inst.Implicit {
		if o.Tied && !o.Def && d.Enc == isa.SDWA {
			d.old = new(d.place(o))
		}
	}
	d.outputModifiers()
	if dst := d.dst[0]; d.Op == isa.VFmaMixloF16 && dst != nil && dst.bits == 16 && !dst.virtual {
		if dst.first%32 != 0 {
			d.Op = isa.VFmaMixhiF16
		}
		*dst = physical(dst.reg(), 1)
	}
}

// chooseEncoding also takes the last operands, which only that encoding has.
func (d *decoder) chooseEncoding() {
	m, long := &d.Mods, d.is("e64") && d.info.Has(isa.E64)
	selection := func() isa.Sel { return isa.Sel((d.lastNumber()&7 + 1) % 7) }
	switch {
	case d.is("sdwa"):
		d.Enc = isa.SDWA
		if d.info.Format != isa.VOP1 {
			m.SrcSel[1] = selection()
		}
		m.SrcSel[0] = selection()
		if d.info.Format != isa.VOPC {
			m.DstUnused = isa.Unused(d.lastNumber())
			m.DstSel = selection()
		}
	case d.is("dpp"):
		d.Enc = isa.DPP
		m.BoundCtrl = d.lastNumber() != 0
		m.BankMask = uint8(d.lastNumber())
		m.RowMask = uint8(d.lastNumber())
		if m.DPP = isa.DPPControl(d.lastNumber()); !d.set.HasDPP(m.DPP) {
			d.refuseForm()
		}
	case d.is("dpp8"):
		d.Enc = isa.DPP8
		m.FetchInactive = d.lastNumber() == 1
		m.Lanes = uint32(d.lastNumber())
	case long:
		d.Enc = isa.E64
	}
	if (d.Enc == isa.DPP || d.Enc == isa.DPP8) && (d.is("e64") || d.info.Format > isa.VOPC) {
		d.Enc += isa.E64DPP - isa.DPP
	}
	if !d.info.Has(d.Enc) {
		d.refuseForm()
	}
}

// modifiedSources returns how many of the sources have an operand of modifiers before them.
func (d *decoder) modifiedSources(sources []isa.Slot) int {
	count := len(sources)
	if count > 0 && sources[count-1].Type == isa.LaneMask {
		count--
	}
	switch {
	case d.Enc == isa.SDWA:
		return count
	case count == 0, d.is("e32"), d.info.Matrix != nil && d.set.CPU.Generation == target.GFX9:
		return 0
	case count == 1:
		return int(flag(len(d.rest) > 1 && (sources[0].Signs || sources[0].Type.IsFloat() || d.is("t16"))))
	case len(d.rest) >= len(sources)+count:
		return count
	case len(d.rest) > count && d.info.Format == isa.VOPC && sources[0].Type.IsFloat():
		return 1 // v_cmp_class
	}
	return 0
}

func (d *decoder) modify(i int, bits int64) {
	m, o := &d.Mods, &d.Src[i]
	has := func(bit int64) uint8 { return uint8(flag(bits&bit != 0)) }
	m.OpSel |= has(selectHigh) << i
	isPacked := d.info.Format == isa.VOP3P
	if isPacked {
		m.OpSelHi |= has(selectSecond) << i
	} else if i == 0 {
		m.OpSel |= has(selectSecond) * isa.OpSelDst
	}
	switch slot := d.info.Src[i]; {
	case isPacked && !d.info.Is(isa.Mixed):
		m.NegLo |= has(negate) << i
		m.NegHi |= has(absolute) << i
	case slot.Signs || slot.Type.IsFloat():
		o.Neg, o.Abs = has(negate) != 0, has(absolute) != 0
	case d.Enc == isa.SDWA:
		o.Sext = has(extendSign|negate) != 0 // before LLVM 21 they were one bit
	case has(negate|absolute|extendSign) != 0:
		d.refuseForm()
	}
}

func (d *decoder) outputModifiers() {
	m := &d.Mods
	switch {
	case d.info.Matrix != nil && d.set.CPU.Generation == target.GFX9:
		if d.info.Format == isa.VOP3PX2 || d.info.Matrix.A == isa.ElemF8F6F4 {
			d.refuseForm()
		}
		for _, field := range [...]*uint8{&m.CBSZ, &m.ABID, &m.BLGP} {
			if len(d.rest) > 0 {
				*field = uint8(d.nextNumber())
			}
		}
		return
	case d.Op == isa.VBitop3B32, d.Op == isa.VBitop3B16:
		m.BitOp = uint8(d.nextNumber())
	case d.info.Matrix != nil, len(d.rest) == 0:
	case d.info.Is(isa.TakesClamp):
		m.Clamp = d.nextNumber() != 0
		if d.info.Is(isa.TakesOMod) && len(d.rest) > 0 {
			m.OMod = isa.OMod(d.nextNumber() & 3)
		}
	}
	d.takeZeros() // op_sel and its kin have operands, but their bits are with the sources
}

func (f *function) decodeDual(first, second string) *instruction {
	d := &decoder{function: f, rest: f.inst.Uses}
	var halves [2]*instruction
	for half, name := range [...]string{first, second} {
		d.start("V_" + name)
		d.Enc, d.dst[0] = isa.DualX+isa.Encoding(half), new(f.def(half))
		for i, slot := range d.info.Src {
			if slot.Type == isa.LaneMask {
				d.src[i] = new(physical(isa.VCC, 1))
			} else {
				d.src[i] = d.nextPlace()
			}
		}
		if d.info.Is(isa.ReadsDst) {
			d.old = d.nextPlace()
		}
		halves[half] = d.instruction
	}
	if len(d.rest) > 0 {
		f.refuseForm()
	}
	halves[0].second = halves[1]
	return halves[0]
}
