package isel

// This file selects what shaders do besides images and interpolation: exports, their first lanes, and the end of killed lanes.

import (
	"slices"

	"wavestep/backend/gcn/internal/machine"
	"wavestep/backend/gcn/isa"
	"wavestep/backend/mir"
	"wavestep/ir"
	"wavestep/ir/target"
)

func (s *selector) graphicsIntrinsic(call *ir.Inst, name string) ([]word, bool) {
	switch name {
	case "exp", "exp.compr", "exp.row":
		s.export(call, name)
		return nil, true
	case "kill":
		s.dropKilled(call)
		return nil, s.global.IsShader()
	case "ps.live", "live.mask":
		if s.live.IsTemp() {
			return []word{s.live}, true
		}
		return []word{s.f.AllLanes()}, s.global.StartsWave()
	case "wqm.vote":
		return []word{s.op(s.f.WholeQuads(), s.op(s.f.Set.Mask.And, s.word(call.Arg(0)), s.f.Exec()))}, true
	case "wqm", "softwqm":
		return s.words(call.Arg(0)), s.global.IsShader() || name == "softwqm"
	case "wwm", "strict.wqm":
		return s.inWholeWave(call), true
	case "init.exec", "init.exec.from.input":
		return nil, s.noteInitialLanes(call)
	case "reloc.constant": // a number that the driver's linker fills in
		symbol := call.RegisterRead()
		if symbol != "" {
			return s.absoluteAddress(symbol)[:1], true
		}
	case "implicit.buffer.ptr":
		if s.implicitBuffer.IsTemp() {
			return s.split(s.implicitBuffer), true
		}
	}
	return nil, false
}

// noteInitialLanes leaves to the prologue a call that says which lanes a shader starts with: a mask, or a count in an argument.
func (s *selector) noteInitialLanes(call *ir.Inst) bool {
	shader, entry := &s.f.Interface.Shader, s.f.Blocks()[0].First()
	if !s.global.IsShader() || call.Block() != s.f.IR.Entry() || shader.Lanes != off {
		return false
	}
	if call.Site.NumArgs == 1 {
		shader.Lanes = s.whole(call.Arg(0))
		if s.f.Set.WaveSize == 32 {
			shader.Lanes = s.word(call.Arg(0))
		}
		return true
	}
	count := s.word(call.Arg(0))
	k := slices.IndexFunc(entry.Defs(), func(def mir.Operand) bool { return def.Temp() == count.Temp() && def.Class.Bank == mir.Scalar })
	if k >= 0 {
		shader.Lanes, shader.CountBit = machine.Reg(entry.Defs()[k].Reg, 1), s.word(call.Arg(1)).Value()
	}
	return k >= 0
}

// runsWholeQuads reports whether a shader has helper lanes. Legal IR asks which lanes are live only then.
func (s *selector) runsWholeQuads() bool {
	for inst := range s.f.IR.Insts() {
		if inst.Op == ir.Call && targetName(inst) == "ps.live" {
			return true
		}
	}
	return false
}

func (s *selector) export(call *ir.Inst, name string) {
	args, isGFX11 := call.Args(), s.f.CPU.Generation >= target.GFX11
	to, enabled := s.word(args[0]), s.word(args[1]).Value()
	if !s.f.Set.Has(isa.Exp) || name == "exp.compr" && isGFX11 || name == "exp.row" && !isGFX11 {
		s.lacks(call)
		return
	}
	if !s.f.Set.HasExportTarget(to.Value()) {
		s.refuse("the export target %d on %v", to.Value(), s.f.CPU)
		return
	}
	last, values := args[len(args)-1], args[2:len(args)-2]
	mods := isa.ExportMods{Done: !ir.Number(args[len(args)-2]).IsZero(), Compressed: name == "exp.compr", Row: name == "exp.row"}
	sources, share := []mir.Operand{to}, 4/len(values)
	for k, v := range values {
		source := off
		switch all := int64(1)<<share - 1; enabled >> (k * share) & all {
		case 0:
		case all:
			source = s.in(s.bitsOf(v)[0], mir.Vector)
		default:
			s.refuse("a compressed export of half a register")
		}
		sources = append(sources, slices.Repeat([]mir.Operand{source}, share)...)
	}
	if mods.Row {
		s.setM0(s.word(last))
	} else {
		mods.ValidMask = !ir.Number(last).IsZero() && !isGFX11
	}
	s.emitWith(isa.Exp, isa.E32, isa.Mods{Export: mods}, sources...)
}

// dropKilled selects the one kill of legal IR, which stands before the return and has the lanes that live.
// If none does the wave ends, but a pixel shader still owes the hardware its last export.
func (s *selector) dropKilled(call *ir.Inst) {
	if call.Block().Terminator().Op != ir.Ret {
		s.refuse("a shader with an endless loop that kills lanes or takes derivatives")
		return
	}
	live, mask := s.word(call.Arg(0)), &s.f.Set.Mask
	if live == s.f.AllLanes() {
		return
	}
	if live != s.live {
		b := s.addBlocks("killed", "alive", "end")
		killed, alive, end := b[0], b[1], b[2]
		s.op(mask.And, live, s.f.Exec())
		s.fork(mir.Content{Op: machine.BranchSCC}, alive, killed)
		s.block = killed
		s.exportNothing()
		s.emit(isa.SEndpgm)
		s.jump(killed, end)
		s.jump(alive, end)
	}
	if s.global.ValueType.Elem != ir.Void {
		s.insert(machine.Real(mask.And, s.f.Exec(), s.f.Exec(), live))
	}
}

func (s *selector) exportNothing() {
	const firstColour, depth, null = 0, 8, 9
	colours, depths := s.global.Attrs.Value("amdgpu-color-export") != "0", s.global.Attrs.Number("amdgpu-depth-export") != 0
	generation := s.f.CPU.Generation
	if s.global.Conv != ir.PixelConv || !s.f.Set.Has(isa.Exp) || generation >= target.GFX10 && !colours && !depths {
		return
	}
	to := depth
	if s.f.Set.HasExportTarget(null) {
		to = null
	} else if colours {
		to = firstColour
	}
	s.insert(machine.Real(s.f.Set.Mask.Mov, s.f.Exec(), s.f.NoLanes()))
	s.emitWith(isa.Exp, isa.E32, isa.Mods{Export: isa.ExportMods{Done: true, ValidMask: generation < target.GFX11}}, imm(to), off, off, off, off)
}
