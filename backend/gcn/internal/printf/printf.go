// Package printf lowers OpenCL's printf. A call writes the number of its format and its
// arguments to a buffer, and the runtime prints them by the formats in the file's metadata.
package printf

import (
	"encoding/binary"
	"fmt"
	"slices"
	"strings"

	"wavestep/backend/internal/code"
	"wavestep/backend/internal/rewrite"
	"wavestep/ir"
	"wavestep/ir/lazy"
)

// IsUsed reports whether a module leaves printf to the compiler.
func IsUsed(m *ir.Module) bool {
	g := m.Lookup(ir.Name{Text: "printf"})
	return g != nil && g.Kind == ir.FunctionGlobal && g.Source == nil
}

func isCall(inst *ir.Inst) bool {
	callee := inst.Callee()
	return inst.Op == ir.Call && callee != nil && callee.Name.Text == "printf" && callee.Source == nil && !inst.CallHas("nobuiltin")
}

// Formats is the formats of a module.
type Formats struct {
	// Entries are as the metadata lists them: a number, the count of arguments, their sizes, and the text.
	Entries []string
	numbers map[string]int
}

// FormatsOf returns the formats that a module lists, and after them those of its calls.
func FormatsOf(m *ir.Module) *Formats {
	formats := &Formats{numbers: map[string]int{}}
	for _, node := range m.NamedNodes("llvm.printf.fmts") {
		if len(node.Fields) > 0 {
			formats.Entries = append(formats.Entries, node.Text(0))
		}
	}
	if !IsUsed(m) {
		return formats
	}
	for g := range m.Definitions() {
		f, err := g.Body()
		if err != nil {
			continue // whoever compiles it reports that
		}
		for inst := range f.Insts() {
			if !isCall(inst) {
				continue
			}
			if entry, _, ok := plan(inst); ok && formats.numbers[entry] == 0 {
				formats.numbers[entry] = len(formats.Entries) + 1
				formats.Entries = append(formats.Entries, fmt.Sprintf("%d:%s", formats.numbers[entry], entry))
			}
		}
	}
	return formats
}

// Lower replaces each call of printf by stores into what __printf_alloc returns.
func Lower(f *ir.Function, formats func() *Formats) error {
	if !IsUsed(f.Global().Module) {
		return nil
	}
	for _, call := range slices.Backward(f.InstList()) {
		if !isCall(call) {
			continue
		}
		entry, fields, ok := plan(call)
		if !ok || formats().numbers[entry] == 0 {
			return code.Refuse(call, "a printf whose format or strings are not constant")
		}
		number := formats().numbers[entry]
		rewrite.Step(f, "printf", call, func() { write(call, number, fields) }, "%v writes format %d and its arguments to a buffer", call, number)
	}
	return nil
}

// field is an argument as the buffer holds it.
type field struct {
	value ir.Value
	cast  ir.Opcode // to t, unless the value has that type
	t     *ir.Type
}

var (
	conversions = lazy.MustCompile(`%%|%[^%cdieEfFgGaAosuxXp]*[cdieEfFgGaAosuxXp]`)
	escapes     = strings.NewReplacer("\a", `\a`, "\b", `\b`, "\f", `\f`, "\n", `\n`, "\r", `\r`, "\v", `\v`, ":", `\72`)
)

// plan returns a call's entry without its number, and its arguments.
func plan(call *ir.Inst) (entry string, fields []field, ok bool) {
	if call.Site.NumArgs == 0 || call.Type() != ir.I32 {
		return "", nil, false
	}
	layout := call.Block().Function().Layout()
	format, ok := text(layout, call.Arg(0))
	specifiers := slices.DeleteFunc(conversions.FindAllString(format, -1), func(s string) bool { return s == "%%" })
	var sizes strings.Builder
	for k, arg := range call.Args()[1:min(call.Site.NumArgs, len(specifiers)+1)] {
		f, fits := fieldFor(layout, arg, specifiers[k][len(specifiers[k])-1])
		fields, ok = append(fields, f), ok && fits
		fmt.Fprintf(&sizes, "%d:", layout.Size(f.t))
	}
	return fmt.Sprintf("%d:%s%s", len(fields), &sizes, escapes.Replace(format)), fields, ok
}

func fieldFor(layout *ir.DataLayout, arg ir.Value, conversion byte) (field, bool) {
	t := arg.Type()
	widened := ir.As(arg, ir.FPExt)
	switch {
	case conversion == 's' && t.IsPointer():
		s, ok := text(layout, arg)
		var dwords []ir.Value
		for dword := range slices.Chunk([]byte(s+strings.Repeat("\x00", 4-len(s)%4)), 4) {
			dwords = append(dwords, ir.ConstBits(ir.I32, uint64(binary.LittleEndian.Uint32(dword))))
		}
		t = ir.Array(len(dwords), ir.I32)
		return field{value: ir.Aggregate(t, dwords), t: t}, ok
	case conversion == 'f' && t == ir.Double && (ir.Number(arg) != nil || widened != nil && widened.Operand(0).Type() == ir.Float):
		return field{arg, ir.FPTrunc, ir.Float}, true
	case layout.Size(t)%4 == 0:
		return field{value: arg, t: t}, true
	case t.Scalar().IsFloat():
		return field{arg, ir.FPExt, t.WithScalar(ir.Float)}, true
	}
	return field{arg, ir.Extension(!strings.ContainsRune("xXuo", rune(conversion))), t.WithScalar(ir.I32)}, t.Scalar().IsInt()
}

// text returns the constant string that a pointer leads to.
func text(layout *ir.DataLayout, pointer ir.Value) (string, bool) {
	var offset int64
	for {
		var props *ir.Props
		var operands []ir.Value
		switch v := pointer.(type) {
		case *ir.Global:
			return textAt(v, offset)
		case *ir.Const:
			props, operands = v.Expr()
		case *ir.Inst:
			props, operands = v.SharedProps, v.Operands()
		}
		if props == nil || props.Op != ir.GetElementPtr && props.Op != ir.AddrSpaceCast && props.Op != ir.BitCast {
			return "", false
		}
		if props.Op == ir.GetElementPtr {
			step, unknown := layout.Offsets(props.ElemType, operands[1:])
			if len(unknown) > 0 {
				return "", false
			}
			offset += step
		}
		pointer = operands[0]
	}
}

func textAt(g *ir.Global, offset int64) (string, bool) {
	bytes, ok := g.Init.(*ir.Const)
	if !ok || !g.Constant || g.ValueType.Kind != ir.ArrayKind || g.ValueType.Elem != ir.I8 || offset < 0 {
		return "", false
	}
	var s []byte
	for i := int(offset); i < g.ValueType.Len; i++ {
		c := ir.Number(bytes.Member(i))
		if c == nil || c.IsZero() {
			break
		}
		s = append(s, byte(c.Bits()))
	}
	return string(s), true
}

// write replaces a call. Its result is 0, or -1 if the buffer is full.
func write(call *ir.Inst, number int, fields []field) {
	const align = 4
	b := rewrite.Before(call)
	fields = append([]field{{value: ir.ConstInt(ir.I32, int64(number)), t: ir.I32}}, fields...)
	var size int64
	for _, f := range fields {
		size += b.Layout.Size(f.t)
	}
	buffer := b.CallNamed("__printf_alloc", ir.Pointer(ir.GlobalSpace), ir.ConstInt(ir.I32, size))
	result := b.If(b.Builder.Compare(ir.IntNE, buffer, ir.Zero(buffer.Type())), func() []ir.Value {
		var offset int64
		for _, f := range fields {
			b.Store(b.Builder.Cast(f.cast, f.value, f.t), b.OffsetBy(buffer, offset), align)
			offset += b.Layout.Size(f.t)
		}
		return []ir.Value{ir.Zero(ir.I32)}
	}, func() []ir.Value { return []ir.Value{ir.ConstInt(ir.I32, -1)} })
	rewrite.Replace(call, result[0])
}
