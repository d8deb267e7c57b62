package interp

import (
	"slices"
	"strconv"
	"strings"

	"wavestep/ir"
)

// inlineAsm decodes assembly without instructions, which programs use to hide a value
// or memory from the optimizer. An output that is tied to an input is that input. Any
// other is what its register happened to hold: undef, or with probes a made-up value.
func (d *decoder) inlineAsm(call *ir.Inst, asm *ir.InlineAsm) value {
	refusal := unsupported("inline assembly %q", asm.Text)
	for line := range strings.Lines(asm.Text) {
		if code, _, _ := strings.Cut(line, ";"); strings.TrimSpace(code) != "" {
			panic(refusal)
		}
	}
	constraints := strings.Split(asm.Constraints, ",")
	// An output through a pointer takes an argument, as an input does.
	isResult := func(c string) bool { return strings.HasPrefix(c, "=") && !strings.HasPrefix(c, "=*") }
	inputs := slices.DeleteFunc(slices.Clone(constraints), isResult)
	d.probeAsm(call)
	result, at := slices.Clone(d.madeUp(call.Type())), 0
	for i, constraint := range slices.DeleteFunc(constraints, func(c string) bool { return !isResult(c) }) {
		t := call.Type()
		if t.Kind == ir.StructKind {
			t = t.Fields[i]
		}
		if tied := slices.Index(inputs, strconv.Itoa(i)); tied >= 0 {
			if tied >= call.Site.NumArgs || !slices.Equal(d.widthsOf(t), d.widthsOf(call.Arg(tied).Type())) {
				panic(refusal)
			}
			input := d.arg(tied)
			if !strings.ContainsAny(constraint, "va") { // a scalar register holds the first lane's value
				input = d.firstLane(input)
			}
			copy(result[at:], input)
		}
		at += len(d.widthsOf(t))
	}
	return result
}

// readRegister decodes llvm.read_register, for the one register that means something in IR.
func (d *decoder) readRegister(call *ir.Inst) value {
	name, width := call.RegisterRead(), call.Type().Bits
	place, known := map[string]struct{ first, width int }{"exec": {0, 64}, "exec_lo": {0, 32}, "exec_hi": {32, 32}}[name]
	if !known || width != place.width {
		panic(unsupported("a read of the register %q as %v", name, call.Type()))
	}
	return value{d.uniform(func(w *wave) cell { return cell{bits: w.exec}.field(place.first, width) })}
}
