package timing

import (
	"reflect"
	"testing"

	"wavestep/backend/gcn/isa"
	"wavestep/backend/gcn/object"
	"wavestep/ir"
	"wavestep/ir/launch"
)

func codeOf(insts ...isa.Inst) (code []object.Inst) {
	for _, in := range insts {
		code = append(code, object.Inst{Inst: in})
	}
	return code
}

func TestTheOrderOfRecordingDoesNotMatter(t *testing.T) {
	set := isa.Named("gfx900")
	code := codeOf(
		set.New(isa.GlobalLoadDword, isa.R(isa.V(2), 1), isa.R(isa.V0, 2)), set.New(isa.SWaitcnt, isa.Imm(0)),
		set.New(isa.VSqrtF32, isa.R(isa.V0, 1), isa.R(isa.V0, 1)), set.New(isa.SEndpgm))
	const waves = 8
	record := func(m *Model, wave, index int) {
		if index == 0 {
			a := launch.Access{Wave: wave, Kind: launch.Load, Space: ir.GlobalSpace, Size: 4, Lanes: 1}
			a.Addresses[0] = 1<<20 + 32*uint64(wave) // two waves share each line
			m.Access(&a)
		}
		m.Executed(wave, index, false)
	}
	byWave, byInst := New(set, code, 1, waves), New(set, code, 1, waves)
	byWave.StartGroup(waves)
	byInst.StartGroup(waves)
	for i := range waves * len(code) {
		record(byWave, i/len(code), i%len(code))
		record(byInst, waves-1-i%waves, i/waves)
	}
	if a, b := byWave.Estimate(), byInst.Estimate(); !reflect.DeepEqual(a, b) || a.Insts[0].Misses != waves/2 {
		t.Errorf("got %+v and %+v", a, b)
	}
}

func TestALongTraceIsPlayedInParts(t *testing.T) {
	set := isa.Named("gfx900")
	m := New(set, codeOf(set.New(isa.SNop, isa.Imm(0))), 1, 1)
	m.StartGroup(1)
	const steps = maxBacklog + 10
	for range steps {
		m.Executed(0, 0, false)
	}
	if kept, cycles := len(m.waves[0].steps), m.Estimate().Cycles; kept >= 10 || cycles != 4*steps {
		t.Errorf("%d steps are kept, and %d take %d cycles", kept, steps, cycles)
	}
}

func TestScratchInterleavesLanes(t *testing.T) {
	m := New(isa.Named("gfx900"), nil, 1, 1)
	m.StartGroup(1)
	m.Access(&launch.Access{Space: ir.PrivateSpace, Size: 8, Lanes: 1<<64 - 1})
	if m.recording.lines != 8 {
		t.Errorf("two dwords of 64 lanes take %d lines of 64 bytes", m.recording.lines)
	}
}

func TestEveryOpcodeHasACost(t *testing.T) {
	for _, cpu := range []string{"gfx900", "gfx908", "gfx950", "gfx1030", "gfx1100", "gfx1200"} {
		set := isa.Named(cpu)
		for _, opcode := range set.Ops() {
			o := newOp(&isa.Inst{Set: set, Op: opcode}, 0)
			isHint := opcode == isa.SDelayAlu || opcode == isa.SWaitcntDepctr
			if o.Issue == 0 && !isHint || (o.Busy == 0) != (o.Pipe == isa.NoPipe) {
				t.Errorf("%s: %v costs %+v", cpu, opcode, o.Cost)
			}
		}
	}
}
