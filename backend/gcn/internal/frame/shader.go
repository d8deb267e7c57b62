package frame

// This file starts the waves that HSA does not: shaders, and the kernels of other drivers.

import (
	"wavestep/backend/gcn/internal/machine"
	"wavestep/backend/gcn/isa"
	"wavestep/backend/mir"
	"wavestep/ir"
	"wavestep/ir/target"
	"wavestep/ir/trace"
)

// Fields of the last dword of a scratch descriptor.
const (
	strideOf32    = 2 << 21
	strideOf64    = 3 << 21
	addsLaneID    = 1 << 23
	rawFloatsRDNA = 22<<12 | 1<<24 | 3<<28 // the format, the resource level, and no range check
	wideStrideBit = 21
)

// buildDescriptor makes the scratch descriptor from what the driver provides, and points flat scratch at the same memory.
func (w *writer) buildDescriptor() {
	f, g, first := w.f, w.f.IR.Global(), w.f.Interface.Descriptor
	part := func(k isa.Reg) mir.Operand { return machine.Reg(first+k, 1) }
	base, buffer := machine.Reg(first, 2), machine.Reg(isa.S0, 2)
	switch {
	case g.IsShader() && f.OS() == target.PAL:
		w.loadDescriptorFromTable()
	case g.Conv == ir.ComputeConv && f.OS() == target.Mesa:
		w.real(isa.SMovB64, base, buffer)
	case f.OS() == target.Mesa:
		w.loadConstant(isa.SLoadDwordx2, base, buffer, 0)
	default:
		for k, name := range isa.ScratchSymbols {
			w.real(isa.SMovB32, part(isa.Reg(k)), w.f.AddressOf(&mir.Symbol{Name: name}, 0))
		}
	}
	if !g.IsShader() || f.OS() != target.PAL {
		format := int64(addsLaneID | strideOf64)
		if f.Set.WaveSize == 32 {
			format = addsLaneID | strideOf32
		}
		if f.CPU.Generation >= target.GFX10 {
			format |= rawFloatsRDNA
		}
		w.real(isa.SMovB32, part(2), mir.Imm(-1, 1))
		w.real(isa.SMovB32, part(3), mir.Imm(format, 1))
	}
	w.real(isa.SAddU32, part(0), part(0), machine.Reg(f.WaveOffset(), 1))
	w.real(isa.SAddcU32, part(1), part(1), mir.Imm(0, 1))
	if f.Interface.FlatFromDescriptor {
		high := machine.Reg(f.Resources.Spare, 1)
		w.real(isa.SAndB32, high, part(1), mir.Imm(0xffff, 1))
		w.setFlatScratch(part(0), high)
	}
}

// setFlatScratch gives flat accesses the address of the wave's private memory.
func (w *writer) setFlatScratch(halves ...mir.Operand) {
	for k, half := range halves {
		if w.f.CPU.Generation >= target.GFX10 {
			w.add(machine.Effect(isa.SSetregB32, mir.Imm(isa.HWReg{ID: uint8(flatScratchHWReg + k), Width: 32}.Pack(), 1), half))
		} else {
			w.real(isa.SMovB32, machine.Reg(isa.FlatScratch+isa.Reg(k), 1), half)
		}
	}
}

// loadDescriptorFromTable reads the descriptor from PAL's global table, the low half of whose address is the first user SGPR.
func (w *writer) loadDescriptorFromTable() {
	const computeEntry, firstMergedUserSGPR = 16, isa.S0 + 8
	g, first := w.f.IR.Global(), w.f.Interface.Descriptor
	table, low, offset := machine.Reg(first, 2), isa.S0, int64(0)
	if g.Conv.IsMerged() {
		low = firstMergedUserSGPR
	}
	if g.Conv == ir.ComputeConv {
		offset = computeEntry
	}
	if high := int32(g.Attrs.Number("amdgpu-git-ptr-high")); high != -1 && g.Attrs.Has("amdgpu-git-ptr-high") {
		w.real(isa.SMovB32, machine.Reg(first+1, 1), mir.Imm(int64(high), 1))
	} else {
		w.real(isa.SGetpcB64, table)
	}
	w.real(isa.SMovB32, machine.Reg(first, 1), machine.Reg(low, 1))
	w.loadConstant(isa.SLoadDwordx4, machine.Reg(first, 4), table, offset)
	if w.f.Set.WaveSize == 32 { // The table's is for 64 lanes.
		last := machine.Reg(first+3, 1)
		w.real(isa.SAndB32, last, last, mir.Imm(^(1<<wideStrideBit), 1))
	}
}

func (w *writer) loadConstant(op isa.Op, into, base mir.Operand, offset int64) {
	load := machine.Real(op, into, base, mir.Imm(offset, 1))
	load.Memory = mir.Memory{Kind: mir.Load, Space: ir.ConstantSpace, Invariant: true}
	w.add(load)
}

// startLanes sets EXEC in a shader that the hardware starts without.
func (fr *frame) startLanes(at mir.Position) {
	const countBits, widthShift = 7, 16
	shader, exec, mask := fr.f.Interface.Shader, fr.f.Exec(), &fr.f.Set.Mask
	if shader.Lanes.Kind == mir.Undef {
		return
	}
	w := &writer{frame: fr, at: at}
	fr.rec.Say(trace.Insert, trace.Ref{}, "the shader chooses its own first lanes")
	fr.rec.Fold(func() {
		if !shader.Lanes.HasReg() {
			for half := range isa.Reg(mask.Dwords) {
				w.real(isa.SMovB32, machine.Reg(isa.Exec+half, 1), mir.Imm(int64(int32(shader.Lanes.Value()>>(32*half))), 1))
			}
			return
		}
		count, lowest := machine.Reg(fr.f.Resources.Spare, 1), [...]isa.Op{1: isa.SBfmB32, 2: isa.SBfmB64}[mask.Dwords]
		w.real(isa.SBfeU32, count, shader.Lanes, mir.Imm(countBits<<widthShift|shader.CountBit&int64(fr.f.Set.WaveSize-1), 1))
		w.real(lowest, exec, count, mir.Imm(0, 1))
		w.add(machine.Effect(isa.SCmpEqU32, count, mir.Imm(int64(fr.f.Set.WaveSize), 1)))
		w.real(mask.Select, exec, fr.f.AllLanes(), exec)
	})
}

// startWholeQuads notes which lanes are pixels, and switches on the helpers that complete their quads.
func (fr *frame) startWholeQuads(at mir.Position) {
	live := fr.f.Interface.Shader.Live
	if !live.HasReg() {
		return
	}
	w := &writer{frame: fr, at: at}
	fr.rec.Say(trace.Insert, trace.Ref{}, "the shader takes derivatives, so helper lanes complete each quad")
	fr.rec.Fold(func() {
		w.real(fr.f.Set.Mask.Mov, live, fr.f.Exec())
		w.real(fr.f.WholeQuads(), fr.f.Exec(), fr.f.Exec())
	})
}

// endWave makes the return of a kernel or a shader real.
func (fr *frame) endWave(exit *mir.Inst) {
	if fr.f.IR.Global().ValueType.Elem == ir.Void {
		exit.Set(machine.Effect(isa.SEndpgm))
		return
	}
	exit.Set(mir.Content{Op: mir.Op(isa.SNop), Args: append([]mir.Operand{mir.Imm(0, 1)}, exit.Args()...), Extra: machine.Epilog{}})
}
