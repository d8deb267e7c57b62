package mirexec

// This file resolves operands to places.

import (
	"cmp"
	"strconv"
	"strings"

	"wavestep/backend/gcn/isa"
	"wavestep/backend/gcn/mirexec/mirtext"
	"wavestep/ir"
	"wavestep/ir/launch"
	"wavestep/ir/lazy"
)

// register is what a function says about one of its virtual registers.
type register struct {
	class, typ string
	def        *mirtext.Inst
	users      []*mirtext.Inst
	// bank overrides that of the class, unless it is constant.
	bank bank
	// place is nil until it is first used.
	place *place
}

func (f *function) register(name string) *register {
	if f.registers[name] == nil {
		f.registers[name] = &register{}
	}
	return f.registers[name]
}

// collectRegisters gathers the classes and types, which may stand at any mention of a register.
func (f *function) collectRegisters() {
	for _, r := range f.Registers {
		f.register(strconv.Itoa(r.ID)).class = r.Class
	}
	for in := range f.insts() {
		f.isGeneric = f.isGeneric || strings.HasPrefix(in.Opcode, "G_")
		for i, operands := range [...][]mirtext.Operand{in.Defs, in.Uses, in.Implicit} {
			for _, o := range operands {
				if o.Kind != mirtext.Virtual {
					continue
				}
				r := f.register(o.Name)
				r.class, r.typ = cmp.Or(o.Class, r.class), cmp.Or(o.Type, r.typ)
				if i == 0 {
					r.def = in
				} else {
					r.users = append(r.users, in)
				}
			}
		}
	}
	if f.isGeneric {
		f.findWaveMasks()
	} else if f.fromDAG() {
		f.findVaryingScalars()
	}
}

// fromDAG reports whether the function may be as the DAG selector left it, with copies between any two banks.
func (f *function) fromDAG() bool { return !f.isGeneric && !f.Legalized && len(f.registers) > 0 }

// spread gives a bank to the results of an instruction, and of each that a test admits and that uses one of them.
func (f *function) spread(to bank, from *mirtext.Inst, admits func(*mirtext.Inst) bool) {
	for work := []*mirtext.Inst{from}; len(work) > 0; {
		in := work[len(work)-1]
		work = work[:len(work)-1]
		for _, o := range in.Defs {
			r := f.registers[o.Name]
			if o.Kind != mirtext.Virtual || r.bank == to || r.class == "vreg_1" {
				continue
			}
			r.bank = to
			for _, user := range r.users {
				if admits(user) {
					work = append(work, user)
				}
			}
		}
	}
}

// findWaveMasks keeps the results of the control-flow intrinsics in scalars before they have a bank. They are the wave's, not a lane's.
func (f *function) findWaveMasks() {
	for in := range f.insts() {
		switch intrinsicOf(in) {
		case "amdgcn.if", "amdgcn.else", "amdgcn.if.break", "amdgcn.loop":
			f.spread(scalarBank, in, func(user *mirtext.Inst) bool { return isPhi(user) || user.Opcode == "COPY" })
		}
	}
}

// findVaryingScalars gives a value for each lane to the scalar registers that are computed from vector ones.
// The DAG selector leaves those for si-fix-sgpr-copies.
func (f *function) findVaryingScalars() {
	passesOn := func(in *mirtext.Inst) bool {
		switch in.Opcode {
		case "COPY", "PHI", "REG_SEQUENCE", "INSERT_SUBREG":
			return true
		}
		return strings.HasPrefix(in.Opcode, "S_") && !strings.Contains(in.Opcode, "_LOAD_") && !strings.Contains(in.Opcode, "_BALLOT_")
	}
	for in := range f.insts() {
		for _, o := range in.Uses {
			isVector := o.Kind == mirtext.Physical && strings.HasPrefix(o.Name, "vgpr") ||
				o.Kind == mirtext.Virtual && vectorClass.MatchString(f.registers[o.Name].class) && f.registers[o.Name].class != "vreg_1"
			if isVector && passesOn(in) {
				f.spread(vectorBank, in, passesOn)
			}
		}
	}
}

var (
	vectorClass = lazy.MustCompile(`^(?:[va]gpr|[va]reg|av)(?:_|$)`)
	scalarClass = lazy.MustCompile(`^(?:\w+_)?(?:sgpr|sreg)(?:_|$)`)
	classBits   = lazy.MustCompile(`_(?:lo)?(\d{1,4})(?:_|$)`)
	typeForm    = lazy.MustCompile(`^(?:<(\d{1,4}) x )?([sp])(\d{1,4})>?$`)
)

// atoi reads digits that a pattern has matched.
func atoi(digits string) int {
	n, _ := strconv.Atoi(digits)
	return n
}

func (f *function) typeNamed(name string) lowLevelType {
	m := typeForm.FindStringSubmatch(name)
	if m == nil || m[2] == "s" && atoi(m[3]) == 0 {
		panic(unsupported("the type %s", name))
	}
	t := lowLevelType{count: max(atoi(m[1]), 1), bits: atoi(m[3])}
	if m[2] == "p" {
		t.space, t.bits = t.bits, int(f.Module.Layout.Bits(ir.Pointer(ir.AddrSpace(t.bits))))
	}
	return t
}

func (f *function) virtual(name string) place {
	r := f.registers[name]
	if r.place != nil {
		return *r.place
	}
	var p place
	if r.typ != "" {
		p.typ = f.typeNamed(r.typ)
		p.bits = p.typ.size()
	}
	switch {
	case r.class == "vreg_1", r.class == "vcc":
		p.bank, p.isMask, p.merges = scalarBank, true, r.class == "vreg_1"
	case r.class == "_", vectorClass.MatchString(r.class):
		p.bank = vectorBank
	case scalarClass.MatchString(r.class):
		p.bank = scalarBank
	default:
		panic(unsupported("the register class %q", r.class))
	}
	if m := classBits.FindStringSubmatch(r.class); m != nil {
		size := atoi(m[1])
		if size == 1 {
			size = f.set.WaveSize
		}
		// GlobalISel tells a scalar boolean from a mask of the same class by its coming from a truncation.
		isTruncated := r.def != nil && r.def.Opcode == "G_TRUNC"
		p.isMask = p.isMask || p.bank == scalarBank && p.bits == 1 && size == f.set.WaveSize && !isTruncated
		p.bits = cmp.Or(p.bits, size)
	}
	if p.isMask {
		p.bits = f.set.WaveSize
	} else {
		p.bank = cmp.Or(r.bank, p.bank)
	}
	r.place = new(f.allocate(p))
	return *r.place
}

// maxVirtualDwords bounds the virtual registers of one function, which take 256 bytes each.
const maxVirtualDwords = 1 << 18

// allocate returns a new virtual register that is like a place.
func (f *function) allocate(like place) place {
	count := &f.scalarDwords
	if like.bank == vectorBank {
		count = &f.vectorDwords
	}
	if like.bits == 0 || *count+like.dwords() > maxVirtualDwords {
		panic(unsupported("a register without a size, or beyond %d dwords of them,", maxVirtualDwords))
	}
	like.virtual, like.first = true, 32**count
	*count += like.dwords()
	return like
}

var (
	specialRegisters = map[string]place{
		"exec": physical(isa.Exec, 2), "exec_lo": physical(isa.Exec, 1), "exec_hi": physical(isa.ExecHi, 1),
		"vcc": physical(isa.VCC, 2), "vcc_lo": physical(isa.VCC, 1), "vcc_hi": physical(isa.VCCHi, 1),
		"flat_scr": physical(isa.FlatScratch, 2), "flat_scr_lo": physical(isa.FlatScratch, 1), "flat_scr_hi": physical(isa.FlatScratch+1, 1),
		"m0": physical(isa.M0, 1), "scc": {bank: conditionCode, bits: 32}, "sgpr_null": number(0), "sgpr_null64": number(0),
		"src_shared_base": number(int64(launch.LocalAperture)), "src_private_base": number(int64(launch.PrivateAperture)),
	}
	// placeholders stand for the registers of a kernel's stack until those are chosen. These are their bits.
	placeholders = map[string]int{"private_rsrc_reg": 128, "sp_reg": 32, "fp_reg": 32}
	tupleForm    = lazy.MustCompile(`^(sgpr|vgpr|agpr|ttmp)(\d{1,3})((?:_[a-z]{4}\d+)*)(?:_(lo16|hi16))?$`)
	subForm      = lazy.MustCompile(`^(?:sub(\d{1,2})((?:_sub\d+)*)_?)?(lo16|hi16)?$`)
)

// lookupPhysical returns the place of a physical register, if the CPU has it.
func (f *function) lookupPhysical(name string) (p place, ok bool) {
	if p, ok = specialRegisters[name]; ok {
		return p, true
	}
	if p, ok = f.named[name]; ok {
		return p, true
	}
	if size := placeholders[name]; size != 0 {
		f.named[name] = f.allocate(place{bank: scalarBank, bits: size})
		return f.named[name], true
	}
	m := tupleForm.FindStringSubmatch(name)
	if m == nil {
		return p, false
	}
	first, count, n, dwords := isa.S0, f.set.SGPRs, atoi(m[2]), 1+strings.Count(m[3], "_")
	switch m[1] {
	case "vgpr":
		first, count = isa.V0, f.set.VGPRs
	case "agpr":
		first, count = isa.A0, f.set.AGPRs
	case "ttmp":
		first, count = isa.TTMP0, int(isa.M0-isa.TTMP0)
	}
	if n+dwords > count {
		return p, false
	}
	f.named[name] = physical(first+isa.Reg(n), dwords)
	if m[4] != "" {
		f.named[name] = f.named[name].part(subRegister(m[4]))
	}
	return f.named[name], true
}

func (f *function) physical(name string) place {
	p, ok := f.lookupPhysical(strings.TrimPrefix(name, "$"))
	if !ok {
		panic(unsupported("the register $%s", strings.TrimPrefix(name, "$")))
	}
	return p
}

// subRegister returns the bits that a subregister index selects.
func subRegister(name string) (offset, width int) {
	m := subForm.FindStringSubmatch(name)
	switch {
	case m == nil || name == "":
		panic(unsupported("the subregister %s", name))
	case m[3] != "":
		return 32*atoi(m[1]) + 16*int(flag(m[3] == "hi16")), 16
	}
	return 32 * atoi(m[1]), 32 * (1 + strings.Count(m[2], "_"))
}

// place resolves an operand that has a value.
func (f *function) place(o mirtext.Operand) (p place) {
	switch o.Kind {
	case mirtext.Virtual:
		p = f.virtual(o.Name)
	case mirtext.Physical:
		p = f.physical(o.Name)
	case mirtext.Integer:
		return number(o.Value)
	case mirtext.Stack, mirtext.FixedStack:
		object, ok := f.objects[objectID{o.Kind, int(o.Value)}]
		if !ok {
			panic(unsupported("%s, which the frame lacks,", o.Name))
		}
		return object
	case mirtext.Symbol:
		return number(int64(f.relocate(o)))
	default:
		panic(unsupported("the operand %s", o.Name))
	}
	if o.Sub != "" {
		p = p.part(subRegister(o.Sub))
	}
	return p
}

// relocate returns the value of a symbol operand in the instruction that is being lowered.
func (f *function) relocate(o mirtext.Operand) uint64 {
	kind, half, _ := strings.Cut(strings.TrimPrefix(o.Relocation, "amdgpu-"), "-")
	value, literal := f.addressOf(o), f.nextAddress()+4
	switch kind {
	case "", "abs32":
	case "rel32", "gotprel32":
		value -= literal
	default:
		panic(unsupported("the relocation %s", o.Relocation))
	}
	if half == "hi" {
		return value >> 32
	}
	return value
}

// addressOf returns what a symbol operand points to, which may be its entry in the global offset table.
func (f *function) addressOf(o mirtext.Operand) uint64 {
	g, s := f.Module.Lookup(ir.Name{Text: o.Name}), f.Program.symbols[o.Name]
	switch {
	case o.Kind != mirtext.Symbol:
		panic(unsupported("the operand %s", o.Name))
	case strings.Contains(o.Relocation, "gotprel"):
		return s.entry + uint64(o.Value)
	case g == nil || g.Space != ir.LocalSpace && g.Space != ir.RegionSpace:
		return s.address + uint64(o.Value)
	}
	if address := g.Meta.Get("absolute_symbol").Const(0); address != nil {
		return uint64(address.Int() + o.Value)
	}
	if f.global.IsKernel() && f.isDynamic(g) {
		return uint64(f.staticLDS() + o.Value)
	}
	panic(unsupported("%v, which has no place in LDS yet,", g))
}

// isDynamic reports whether a global stands for the LDS that a launch adds.
func (f *function) isDynamic(g *ir.Global) bool {
	return g.Kind == ir.VariableGlobal && g.Space == ir.LocalSpace && !g.ValueType.Opaque && f.Module.Layout.Size(g.ValueType) == 0
}

func (f *function) staticLDS() int64 {
	return ir.AlignUp(f.Info.LDSSize, max(f.Info.DynamicLDSAlign, 1))
}
