package ir_test

import (
	"testing"

	"wavestep/ir"
)

func layoutOf(t *testing.T, text string) *ir.DataLayout {
	t.Helper()
	l, err := ir.ParseLayout(text)
	if err != nil {
		t.Fatal(err)
	}
	return l
}

func TestSizesAndAlignments(t *testing.T) {
	gcn := ir.DefaultLayout("amdgcn")
	for _, test := range []struct {
		layout             string
		typ                *ir.Type
		store, size, align int64
	}{
		{gcn, ir.I1, 1, 1, 1},
		{gcn, ir.Int(24), 3, 4, 4},
		{gcn, ir.I64, 8, 8, 8},
		{"", ir.I64, 8, 8, 4},
		{gcn, ir.Int(128), 16, 16, 8},
		{gcn, ir.Vector(3, ir.Float), 12, 16, 16},
		{gcn, ir.Vector(5, ir.I8), 5, 8, 8},
		{gcn, ir.Vector(12, ir.I1), 2, 2, 2},
		{gcn, ir.Array(3, ir.Vector(3, ir.I8)), 12, 12, 4},
		{gcn, ir.Pointer(ir.LocalSpace), 4, 4, 4},
		{gcn, ir.Pointer(7), 20, 32, 32},
		{gcn, ir.Pointer(99), 8, 8, 8},
		{ir.DefaultLayout("r600--"), ir.Pointer(ir.GlobalSpace), 4, 4, 4},
		{gcn, ir.Struct(false, ir.I8, ir.I64, ir.I16), 24, 24, 8},
		{gcn, ir.Struct(true, ir.I8, ir.I64, ir.I16), 11, 11, 1},
		{gcn, ir.Struct(false), 0, 0, 1},
	} {
		l := layoutOf(t, test.layout)
		got := [...]int64{l.StoreSize(test.typ), l.Size(test.typ), l.Align(test.typ)}
		if want := [...]int64{test.store, test.size, test.align}; got != want {
			t.Errorf("%v: store size, size and alignment are %v, want %v", test.typ, got, want)
		}
	}
}

func TestOffsets(t *testing.T) {
	n := body(t, loop).Args()[0]
	record := ir.Struct(false, ir.I8, ir.Array(4, ir.Vector(3, ir.I16)))
	number := func(v int64) ir.Value { return ir.ConstInt(ir.I32, v) }
	constant, terms := layoutOf(t, ir.DefaultLayout("")).Offsets(record, []ir.Value{number(-1), number(1), n, number(2)})
	if constant != -40+8+4 || len(terms) != 1 || terms[0] != (ir.ScaledIndex{Index: n, Stride: 8}) {
		t.Errorf("got %d and %v", constant, terms)
	}
}

func TestMalformedLayouts(t *testing.T) {
	for _, text := range []string{"x", "p", "p:0:8", "i32", "i32:24", "v:a", "p1:64"} {
		if _, err := ir.ParseLayout(text); err == nil {
			t.Errorf("%q was accepted", text)
		}
	}
}
