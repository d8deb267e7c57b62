package analysis

import (
	"slices"

	"wavestep/ir"
)

// This file traces pointers back to the objects that they are based on, and
// forward to where they escape.

// maxPointerSteps bounds a walk back from a pointer. Unreachable code can have cycles.
const maxPointerSteps = 64

// derivation returns the operation and operands of an instruction or a constant expression.
func derivation(v ir.Value) (*ir.Props, []ir.Value) {
	switch v := v.(type) {
	case *ir.Inst:
		return v.SharedProps, v.Operands()
	case *ir.Const:
		if v.Kind() == ir.ExprConst {
			return v.Expr()
		}
	}
	return &ir.Props{}, nil
}

// ConstantOffset strips casts and constant getelementptrs off a pointer. It
// returns what is left, and how many bytes past that the pointer is.
func ConstantOffset(layout *ir.DataLayout, pointer ir.Value) (base ir.Value, offset int64) {
	for range maxPointerSteps {
		props, operands := derivation(pointer)
		switch props.Op {
		case ir.GetElementPtr:
			bytes, terms := layout.Offsets(props.ElemType, operands[1:])
			if len(terms) > 0 || pointer.Type().IsVector() {
				return pointer, offset
			}
			offset = wrap(offset+bytes, layout.IndexBits(pointer.Type().Space))
		case ir.BitCast, ir.AddrSpaceCast:
		default:
			return pointer, offset
		}
		pointer = operands[0]
	}
	return pointer, offset
}

// objectsOf returns what a pointer may be based on, looking through phis and
// selects. Where the walk gives up, an object is just another derived pointer.
func objectsOf(pointer ir.Value) []ir.Value {
	var objects []ir.Value
	seen := []ir.Value{underlying(pointer)}
	for i := 0; i < len(seen); i++ {
		var sources []ir.Value
		if sel := ir.As(seen[i], ir.Select); sel != nil {
			sources = sel.Operands()[1:]
		} else if phi := ir.As(seen[i], ir.Phi); phi != nil && phi.NumOperands() < maxPointerSteps {
			sources = phi.Operands()
		}
		if len(sources) == 0 || len(seen)+len(sources) > maxPointerSteps {
			objects = append(objects, seen[i])
			continue
		}
		for _, source := range sources {
			source = underlying(source)
			if !slices.Contains(seen, source) {
				seen = append(seen, source)
			}
		}
	}
	return objects
}

// underlying strips casts and getelementptrs off a pointer.
func underlying(pointer ir.Value) ir.Value {
	for range maxPointerSteps {
		props, operands := derivation(pointer)
		if props.Op != ir.GetElementPtr && props.Op != ir.BitCast && props.Op != ir.AddrSpaceCast {
			break
		}
		pointer = operands[0]
	}
	return pointer
}

// IsFixedAlloca reports whether inst is an alloca with a place of its own in the
// frame: one of constant size in the entry block.
func IsFixedAlloca(inst *ir.Inst) bool {
	return inst.Op == ir.Alloca && inst.Block().Prev() == nil && (inst.NumOperands() == 0 || ir.Number(inst.Operand(0)) != nil)
}

// isLocalObject reports whether, on entry to the function, p is the only way to its memory.
func isLocalObject(p ir.Value) bool {
	switch p := p.(type) {
	case *ir.Arg:
		return p.Attrs().Has("noalias") || p.Attrs().Has("byval")
	case *ir.Inst:
		return p.Op == ir.Alloca ||
			p.Op.IsCall() && (p.Site.ResultAttrs.Has("noalias") || p.Callee() != nil && p.Callee().ResultAttrs.Has("noalias"))
	}
	return false
}

// comesFromOutside reports whether p can point to a local object only if that has escaped.
func comesFromOutside(p ir.Value) bool {
	switch props, _ := derivation(p); props.Op {
	case ir.Load, ir.IntToPtr, ir.ExtractValue, ir.ExtractElement, ir.Call, ir.Invoke, ir.CallBr:
		return true
	}
	return false
}

// mayEscape reports whether the address of an object may be stored, converted or
// handed to a callee that keeps it.
func (a *Aliasing) mayEscape(object ir.Value) bool {
	escapes, known := a.escapes[object]
	if !known {
		local, ok := object.(ir.Local)
		escapes = !ok || leaks(local)
		a.escapes[object] = escapes
	}
	return escapes
}

func leaks(object ir.Local) bool {
	derived := map[ir.Local]bool{object: true}
	for work := []ir.Local{object}; len(work) > 0; work = work[1:] {
		for _, use := range work[0].Uses() {
			switch user := use.User; user.Op {
			case ir.GetElementPtr, ir.BitCast, ir.AddrSpaceCast, ir.Select, ir.Phi:
				if !derived[user] {
					derived[user], work = true, append(work, user)
				}
			case ir.Load, ir.ICmp, ir.Ret:
			case ir.Store:
				if use.Index == 0 {
					return true
				}
			case ir.AtomicRMW, ir.CmpXchg:
				if use.Index != 0 {
					return true
				}
			default:
				if !user.Op.IsCall() || !forgetsArgument(user, use.Index-1) {
					return true
				}
			}
		}
	}
	return false
}

func forgetsArgument(call *ir.Inst, index int) bool {
	if index < 0 || index >= call.Site.NumArgs {
		return false
	}
	attrs := argumentAttrs(call, index)
	return isTransfer(call) || call.Intrinsic().IsHint() || attrs.Has("byval") ||
		attrs.Has("nocapture") || attrs.Value("captures") == "none"
}
