package mir

import (
	"math"
	"testing"
)

func TestAnOperandHasOnlyWhatItsKindHas(t *testing.T) {
	u := NewUnit(nil, nil)
	first, second := &Symbol{Name: "a"}, &FrameObject{Name: "b"}
	u.NewTemp(Class{Vector, 1}, nil)
	for _, want := range []struct {
		operand Operand
		temp    Temp
		value   int64
		target  Referent
	}{
		{u.NewTemp(Class{Vector, 1}, nil), 2, 0, nil},
		{Imm(math.MinInt64, 2), 0, math.MinInt64, nil},
		{Imm(1, 2).WithValue(-1), 0, -1, nil},
		{Phys(3, Class{Scalar, 1}), 0, 0, nil},
		{u.AddressOf(first, 8), 0, 8, first},
		{u.AddressOf(second, -4), 0, -4, second},
		{u.AddressOf(second, -4).WithValue(1<<32 + 5), 0, 5, second},
		{u.AddressOf(first, 8).WithTemp(1), 1, 0, nil},
	} {
		if o := want.operand; o.Temp() != want.temp || o.Value() != want.value || u.Target(o) != want.target {
			t.Errorf("got %v, %d and %v, want %+v", o.Temp(), o.Value(), u.Target(o), want)
		}
	}
	if once, again := u.AddressOf(second, 4), u.AddressOf(second, 4); once != again {
		t.Error("one address gives two operands")
	}
}
