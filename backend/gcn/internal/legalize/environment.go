package legalize

import (
	"slices"
	"strings"

	"wavestep/analysis"
	"wavestep/backend/internal/code"
	"wavestep/backend/internal/expand"
	"wavestep/backend/internal/rewrite"
	"wavestep/ir"
)

var constrainedOpcodes = map[string]ir.Opcode{
	"fadd": ir.FAdd, "fsub": ir.FSub, "fmul": ir.FMul, "fdiv": ir.FDiv, "frem": ir.FRem, "fptrunc": ir.FPTrunc, "fpext": ir.FPExt,
	"sitofp": ir.SIToFP, "uitofp": ir.UIToFP, "fptosi": ir.FPToSI, "fptoui": ir.FPToUI,
}

// floatPredicates is in the order of LLVM's numbers.
var floatPredicates = strings.Fields("false oeq ogt oge olt ole one ord uno ueq ugt uge ult ule une")

// unconstrained gives the plain form to a constrained operation that asks for no more than that does.
var unconstrained = expand.Rule{Name: "unconstrained", Why: "it rounds to nearest, and its exceptions do not count", Match: func(inst *ir.Inst) expand.Expansion {
	name, ok := strings.CutPrefix(gcnName(inst), "llvm.experimental.constrained.")
	if !ok {
		return nil
	}
	var args []ir.Value
	var words []string
	for _, arg := range inst.Args() {
		if meta, ok := arg.(*ir.MetadataValue); ok {
			word, _ := meta.Metadata.(ir.MDString)
			words = append(words, string(word))
		} else {
			args = append(args, arg)
		}
	}
	rounds := func(word string) bool { return strings.HasPrefix(word, "round.") && word != "round.tonearest" }
	op, isOpcode := constrainedOpcodes[name]
	plain := ir.LookupIntrinsic("llvm." + name)
	if !slices.Contains(words, "fpexcept.ignore") || slices.ContainsFunc(words, rounds) {
		return nil
	}
	predicate := slices.Index(floatPredicates, words[0])
	if !isOpcode && predicate < 0 && plain == ir.UnknownIntrinsic {
		return nil
	}
	return expand.One(func(b rewrite.Builder, inst *ir.Inst) ir.Value {
		switch {
		case isOpcode:
			return b.Add(ir.Props{Op: op, Flags: inst.Flags &^ (ir.Tail | ir.MustTail)}, inst.Type(), args...)
		case predicate >= 0:
			return b.Builder.Compare(ir.Predicate(predicate), args[0], args[1])
		}
		return b.Intrinsic(plain, inst.Type(), args...)
	})
}}

func makesToken(inst *ir.Inst) bool {
	return strings.HasPrefix(gcnName(inst), "llvm.experimental.convergence.")
}

// tokens drops the tokens of convergence. Lanes always meet again as early as they can, which is all that a token asks within its loop.
var tokens = expand.Rule{Name: "token", Why: "lanes converge wherever they can", Match: func(inst *ir.Inst) expand.Expansion {
	if !makesToken(inst) {
		return nil
	}
	return expand.One(func(rewrite.Builder, *ir.Inst) ir.Value { return ir.Poison(ir.Token) })
}}

// screenTokens refuses a token that is used outside its loop, where the lanes of all iterations have met.
func screenTokens(f *ir.Function) error {
	var cfg *analysis.CFG
	for inst := range f.Insts() {
		if !makesToken(inst) {
			continue
		}
		if cfg == nil {
			cfg = analysis.NewCFG(f)
		}
		loop := cfg.Cycles().Innermost(cfg.Node(inst.Block()))
		for _, use := range inst.Uses() {
			if loop != nil && !loop.Contains(cfg.Node(use.User.Block())) {
				return code.Refuse(use.User, "a convergence token that is used outside its loop")
			}
		}
	}
	return nil
}

// variadics reads a list of variable arguments: a flat pointer to the next of them, each aligned to a dword.
var variadics = expand.Rule{Name: "variadic", Why: "a list of arguments is a pointer to the next", Match: func(inst *ir.Inst) expand.Expansion {
	const slot = 4
	flat := ir.Pointer(ir.FlatSpace)
	switch {
	case inst.Intrinsic() == ir.LLVMVaEnd:
		return func(rewrite.Builder, *ir.Inst) []ir.Value { return nil }
	case inst.Intrinsic() == ir.LLVMVaCopy:
		return func(b rewrite.Builder, inst *ir.Inst) []ir.Value {
			b.Store(b.Load(flat, inst.Arg(1), slot), inst.Arg(0), slot)
			return nil
		}
	case inst.Op == ir.VAArg:
		return expand.One(func(b rewrite.Builder, inst *ir.Inst) ir.Value {
			next := b.Load(flat, inst.Operand(0), slot)
			b.Store(b.OffsetBy(next, ir.AlignUp(b.Layout.Size(inst.Type()), slot)), inst.Operand(0), slot)
			return b.Load(inst.Type(), next, slot)
		})
	}
	return nil
}}
