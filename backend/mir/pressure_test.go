package mir

import (
	"slices"
	"testing"

	"wavestep/analysis"
)

// TestEachBankFollowsItsGraph takes a divergent if and else, which the wave runs one after the other.
func TestEachBankFollowsItsGraph(t *testing.T) {
	f := NewUnit(nil, nil).NewFunction(nil)
	entry, then, otherwise := f.NewBlock("entry", nil), f.NewBlock("then", nil), f.NewBlock("else", nil)
	f.SetBlocks([]*Block{entry, then, otherwise})
	Connect(LaneGraph, entry, then)
	Connect(LaneGraph, entry, otherwise)
	Connect(WaveGraph, entry, then)
	Connect(WaveGraph, then, otherwise)
	scalar, vector, local := f.NewTemp(Class{Scalar, 2}, nil), f.NewTemp(Class{Vector, 3}, nil), f.NewTemp(Class{Vector, 1}, nil)
	first := Insert(AtEnd(entry), nil, Content{Op: Entry, Defs: []Operand{scalar, vector}})
	inThen := Insert(AtEnd(then), nil, Content{Op: Copy, Defs: []Operand{local}, Args: []Operand{Imm(1, 1)}})
	Insert(AtEnd(otherwise), nil, Content{Op: Jump, Args: []Operand{scalar, vector}})

	p := NewPressure(f)
	if got := slices.Collect(p.Liveness().In(then).All()); !slices.Equal(got, []Temp{scalar.Temp()}) {
		t.Errorf("live into then: %v, want only the scalar", got)
	}
	if got, want := p.At(inThen), (analysis.Registers{SGPRs: 2, VGPRs: 1}); got != want {
		t.Errorf("pressure in then: %v, want %v", got, want)
	}
	if got, want := p.Peak(), (analysis.Registers{SGPRs: 2, VGPRs: 3}); got != want || p.At(first) != want {
		t.Errorf("peak: %v, want %v at the entry", got, want)
	}

	// A second definition, as a reload is, ends the life of the first.
	Insert(AtStart(otherwise), nil, Content{Op: Copy, Defs: []Operand{scalar}, Args: []Operand{Imm(0, 2)}})
	if got := slices.Collect(NewLiveness(f).In(then).All()); len(got) != 0 {
		t.Errorf("live into then after a redefinition: %v, want nothing", got)
	}
}
