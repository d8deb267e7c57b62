package live

import (
	"wavestep/backend/gcn/isa"
	"wavestep/backend/gcn/object"
)

// effect is what one instruction does to the registers.
type effect struct {
	// kills is the part of writes whose old value is sure to be gone.
	reads, writes, kills Set
	change               maskChange
	// Lanes that count as switched off are read up to the first depth, and run the instruction up to the second.
	readDepth, runDepth uint8
}

// addOperand adds the registers of an operand, or only one half of a VGPR.
func (s *Set) addOperand(o *isa.Operand, half isa.Half) {
	if o.Kind == isa.List {
		for _, part := range o.Parts() {
			s.addOperand(&part, half)
		}
	}
	for r := o.Reg; o.Kind == isa.Register && r < min(o.Reg+isa.Reg(o.Size), isa.NumRegs); r++ {
		if half != isa.HighHalf || !r.IsVGPR() {
			s.add(r)
		}
		if half != isa.LowHalf && r.IsVGPR() {
			s.add(r + highHalves)
		}
	}
}

func chosenHalf(in *isa.Inst, slot *isa.Slot, bit uint8) isa.Half {
	switch {
	case !slot.Halves:
		return isa.Whole
	case in.Mods.OpSel&bit != 0:
		return isa.HighHalf
	}
	return isa.LowHalf
}

// readHalf returns the part of a source that matters.
func readHalf(in *isa.Inst, i int) isa.Half {
	info := in.Info()
	slot := &info.Src[i]
	isPlain16 := slot.Type.Bits() == 16 && slot.Dwords == 1 && info.Format.IsVALU() && info.Format <= isa.VOP3 && in.Enc != isa.SDWA && in.Mods.OpSel == 0
	if isPlain16 {
		return isa.LowHalf
	}
	return chosenHalf(in, slot, 1<<i)
}

// writtenHalf returns the part of the first destination that changes, and whether even that may keep some of its old value.
func writtenHalf(in *isa.Inst) (half isa.Half, keeps bool) {
	info, m := in.Info(), &in.Mods
	switch {
	case in.Op == isa.VMadMixloF16 || in.Op == isa.VFmaMixloF16:
		return isa.LowHalf, false
	case in.Op == isa.VMadMixhiF16 || in.Op == isa.VFmaMixhiF16:
		return isa.HighHalf, false
	case info.Access.Kind == isa.Load && info.Access.Half != isa.Whole:
		return info.Access.Half, false
	}
	half = chosenHalf(in, &info.Dst[0], isa.OpSelDst)
	// Of the older 16-bit opcodes, those that take op_sel leave the other half alone.
	if !info.Dst[0].Halves && info.Format == isa.VOP3 && info.Is(isa.TakesOpSel) && info.Dst[0].Type.Bits() == 16 {
		half = chosenHalf(in, &isa.Slot{Halves: true}, isa.OpSelDst)
	}
	skipsLanes := in.Enc.IsDPP() && (!m.BoundCtrl || m.RowMask&m.BankMask != 0xf)
	return half, info.Is(isa.ReadsDst) || m.TFE || in.Dst[0].IsVector() && (skipsLanes || in.Enc == isa.SDWA && m.DstUnused == isa.UnusedPreserve)
}

// addNamed adds what an instruction does to its operands, and to VCC.
func (e *effect) addNamed(in *isa.Inst) {
	info := in.Info()
	for i := range info.Src {
		e.reads.addOperand(&in.Src[i], readHalf(in, i))
	}
	for i := range info.Dst {
		half, keeps := isa.Whole, false
		if i == 0 {
			half, keeps = writtenHalf(in)
		}
		e.writes.addOperand(&in.Dst[i], half)
		if keeps {
			e.reads.addOperand(&in.Dst[i], half)
		}
	}
	if info.Reads&isa.WithVCC != 0 {
		e.reads.addOperand(&in.Set.Mask.VCC, isa.Whole)
	}
	if info.Writes&isa.WithVCC != 0 {
		e.writes.addOperand(&in.Set.Mask.VCC, isa.Whole)
	}
	switch in.Op {
	case isa.VSwapB32, isa.VSwapB16, isa.VPermlane16SwapB32, isa.VPermlane32SwapB32:
		e.writes.addOperand(&in.Src[0], readHalf(in, 0))
	case isa.VReadlaneB32, isa.VWritelaneB32, isa.VPermlane16B32, isa.VPermlanex16B32, isa.DsBpermuteFiB32:
		e.readDepth = deepest
	default:
		if in.Mods.FetchInactive || info.Matrix != nil {
			e.readDepth = deepest
		}
	}
	if in.Y != nil {
		e.addNamed(in.Y)
	}
}

// The calling convention: where arguments and results are, and what a function must preserve.
var (
	arguments = Range(isa.V0, 32).Or(Range(isa.S0, 34)).split()
	preserved = func() Set {
		s := Range(isa.S(30), 10).Or(Range(isa.A(32), 224))
		for n := 40; n < 256; n += 16 {
			s = s.Or(Range(isa.V(n), 8))
		}
		for n := 48; n < 96; n += 16 {
			s = s.Or(Range(isa.S(n), 8))
		}
		return s.Or(Range(isa.S(96), 10)).split()
	}()
	results       = Range(isa.V0, 32).split()
	returnAddress = isa.R(isa.S(30), 2)
)

// findEffects gives each instruction its effect. What cannot be known from its operands errs towards more live registers.
func (f *Function) findEffects() {
	f.effects = make([]effect, len(f.Code))
	var written Set
	for i := range f.Code {
		e := &f.effects[i]
		e.addNamed(&f.Code[i].Inst)
		e.reads, e.writes = e.reads.And(tracked), e.writes.And(tracked)
		e.kills = e.writes
		f.named, written = f.named.Or(e.reads).Or(e.writes), written.Or(e.writes)
	}
	indexed := false
	for i := range f.Code {
		in, e := &f.Code[i], &f.effects[i]
		_, lands := f.Target(i)
		switch info := in.Info(); {
		case in.Op == isa.SSetGprIdxOn || in.Op == isa.SSetGprIdxOff:
			indexed = in.Op == isa.SSetGprIdxOn
		case isRelative(in.Op) || indexed && info.Format.IsVALU():
			f.Doubts |= Indexes
			e.reads, e.writes, e.kills = f.upwards(e.reads), f.upwards(e.writes), e.kills.Without(vectors)
			if info.Format.IsSALU() {
				e.reads, e.kills = e.reads.Or(f.named.And(scalars)), Set{}
			}
		case info.Is(isa.Call):
			f.Doubts |= Calls
			e.reads, e.writes = e.reads.Or(arguments), e.writes.Or(f.named.Without(preserved))
		case in.Op == isa.SSetpcB64 && !lands && f.kernel == nil && in.Src[0] == returnAddress:
			f.Doubts |= Returns
			e.reads = e.reads.Or(written.And(results.Or(preserved)))
		case info.Is(isa.Branch) && !lands:
			f.Doubts |= Jumps
			e.reads = f.named
		case in.Op == isa.Invalid && f.Reachable(i):
			f.Doubts |= Unreadable
			e.reads, e.writes = f.named, f.named
		}
	}
	for i := range f.Code { // what is called may then be a part of this function, which keeps no convention
		if f.Doubts&Jumps != 0 && f.Code[i].Info().Is(isa.Call) {
			f.effects[i].reads, f.effects[i].writes = f.named, f.named
		}
	}
}

func isRelative(op isa.Op) bool {
	switch op {
	case isa.SMovrelsB32, isa.SMovrelsB64, isa.SMovreldB32, isa.SMovreldB64, isa.SMovrelsd2B32,
		isa.VMovrelsB32, isa.VMovreldB32, isa.VMovrelsdB32, isa.VMovrelsd2B32:
		return true
	default:
		return false
	}
}

// upwards adds to a set the VGPRs that an index can reach: all that the function names, from the set's lowest on.
func (f *Function) upwards(s Set) Set {
	for lowest := range s.joined().And(vgprs).All() {
		return s.Or(Range(lowest, int(isa.A0-lowest)).split().And(f.named))
	}
	return s
}

// atEntry returns the registers that hold something when the function starts.
func (f *Function) atEntry() Set {
	if f.kernel == nil {
		return f.named
	}
	s := f.kernel.Settings
	sgprs := max(s[object.UserSGPRCount], s.UserSGPRs())
	for _, field := range []object.Field{object.SGPRGroupIDX, object.SGPRGroupIDY, object.SGPRGroupIDZ, object.SGPRGroupInfo, object.SGPRWaveOffset} {
		sgprs += s[field]
	}
	return Range(isa.S0, int(sgprs)).Or(Range(isa.V0, int(s[object.WorkItemIDs])+1)).split().And(tracked)
}
