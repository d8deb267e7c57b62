package deadvals

import (
	"slices"
	"strconv"

	"wavestep/ir"
)

// salvageRecords restates the debug records of an integer cast that is about to go in
// terms of its operand. Casts are all that the sweep takes and DWARF can recompute.
func salvageRecords(cast *ir.Inst) {
	if cast.Op != ir.ZExt && cast.Op != ir.SExt && cast.Op != ir.Trunc || cast.Type().IsVector() {
		return
	}
	encoding := "DW_ATE_unsigned"
	if cast.Op == ir.SExt {
		encoding = "DW_ATE_signed"
	}
	source, f := cast.Operand(0), cast.Block().Function()
	conversion := words("DW_OP_LLVM_convert", strconv.Itoa(source.Type().Bits), encoding,
		"DW_OP_LLVM_convert", strconv.Itoa(cast.Type().Bits), encoding)
	const expressionArg = 2
	for _, record := range f.RecordsOf(cast) {
		args := slices.Clone(record.Args())
		if len(args) <= expressionArg || args[0] != (ir.MDValue{Value: cast}) {
			continue
		}
		old, ok := args[expressionArg].(*ir.Node)
		if !ok {
			continue
		}
		steps, stackValue := slices.Concat(conversion, old.Fields), words("DW_OP_stack_value")[0]
		if !slices.Contains(steps, stackValue) {
			end := slices.Index(steps, words("DW_OP_LLVM_fragment")[0])
			if end < 0 {
				end = len(steps)
			}
			steps = slices.Insert(steps, end, stackValue)
		}
		args[0], args[expressionArg] = ir.MDValue{Value: source}, &ir.Node{Number: ir.InlineNode, Class: old.Class, Fields: steps}
		f.SetRecordArgs(record, args)
	}
}

func words(texts ...string) []ir.Field {
	fields := make([]ir.Field, len(texts))
	for i, text := range texts {
		fields[i].Value = ir.MDWord(text)
	}
	return fields
}
