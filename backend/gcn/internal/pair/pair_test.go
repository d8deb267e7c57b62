package pair

import (
	"testing"

	"wavestep/backend/gcn/isa"
	"wavestep/ir/target"
)

func TestArrange(t *testing.T) {
	v := func(n int) isa.Operand { return isa.R(isa.V(n), 1) }
	type half struct {
		op       isa.Op
		operands []isa.Operand
	}
	of := func(op isa.Op, operands ...isa.Operand) half { return half{op, operands} }
	for _, c := range []struct {
		name, cpu     string
		first, second half
		want          string
	}{
		{"in order", "gfx1100", of(isa.VAddF32, v(0), v(2), v(3)), of(isa.VMulF32, v(1), v(4), v(5)), "v_dual_add_f32 v0, v2, v3 :: v_dual_mul_f32 v1, v4, v5"},
		{"sources change places", "gfx1100", of(isa.VAddF32, v(0), v(2), v(3)), of(isa.VSubF32, v(1), v(6), v(7)), "v_dual_add_f32 v0, v2, v3 :: v_dual_subrev_f32 v1, v7, v6"},
		{"all in one bank", "gfx1100", of(isa.VAddF32, v(0), v(4), v(8)), of(isa.VAddF32, v(1), v(12), v(16)), ""},
		{"results of one parity", "gfx1100", of(isa.VAddF32, v(0), v(4), v(5)), of(isa.VAddF32, v(2), v(6), v(7)), ""},
		{"one source twice", "gfx1100", of(isa.VMovB32, v(0), v(4)), of(isa.VMovB32, v(1), v(4)), ""},
		{"one source twice on gfx12", "gfx1200", of(isa.VMovB32, v(0), v(4)), of(isa.VLshlrevB32, v(1), v(4), v(5)), ""},
		{"only a second half", "gfx1100", of(isa.VAndB32, v(0), v(2), v(3)), of(isa.VMovB32, v(1), v(4)), "v_dual_mov_b32 v1, v4 :: v_dual_and_b32 v0, v2, v3"},
		{"two second halves", "gfx1100", of(isa.VAndB32, v(0), v(2), v(3)), of(isa.VAddU32, v(1), v(4), v(5)), ""},
		{"the first half would overwrite a source", "gfx1200", of(isa.VAndB32, v(0), v(2), v(3)), of(isa.VMovB32, v(3), v(4)), ""},
		{"two literals", "gfx1100", of(isa.VMovB32, v(0), isa.Imm(100)), of(isa.VMovB32, v(1), isa.Imm(200)), ""},
	} {
		cpu, err := target.Lookup(c.cpu)
		if err != nil {
			t.Fatal(err)
		}
		set, got := isa.For(cpu), ""
		if dual, ok := arrange(set.New(c.first.op, c.first.operands...), set.New(c.second.op, c.second.operands...)); ok {
			got = dual.String()
		}
		if got != c.want {
			t.Errorf("%s: got %q, want %q", c.name, got, c.want)
		}
	}
}
