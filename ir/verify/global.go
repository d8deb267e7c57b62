package verify

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"wavestep/ir"
)

// Global checks all of a global but a function's body.
func Global(g *ir.Global) error {
	var err error
	switch g.Kind {
	case ir.VariableGlobal:
		err = checkVariable(g)
	case ir.FunctionGlobal:
		err = checkFunction(g)
	case ir.AliasGlobal:
		err = checkAlias(g)
	case ir.IFuncGlobal:
		err = checkIFunc(g)
	}
	for _, v := range [...]ir.Value{g.Init, g.Prefix, g.Prologue, g.Personality} {
		err = cmp.Or(err, checkMentions(v))
	}
	return cmp.Or(checkLinkage(g), err, checkGlobalAttachments(g))
}

func isDeclaration(g *ir.Global) bool { return g.Init == nil && g.Source == nil && g.SplitFrom == nil }

// isDefinedElsewhere reports whether the linker will not find the symbol in this module.
func isDefinedElsewhere(g *ir.Global) bool {
	return isDeclaration(g) || g.Linkage == "available_externally"
}

// barredLinkages gives the linkages that each kind of definition cannot have.
var barredLinkages = [...]struct {
	kind     string
	linkages []ir.Linkage
}{
	ir.VariableGlobal: {"a variable with an initializer", []ir.Linkage{"extern_weak"}},
	ir.FunctionGlobal: {"a function with a body", []ir.Linkage{"extern_weak", "common", "appending"}},
	ir.AliasGlobal:    {"an alias", []ir.Linkage{"extern_weak", "common", "appending"}},
	ir.IFuncGlobal:    {"an ifunc", []ir.Linkage{"extern_weak", "common", "appending", "available_externally"}},
}

func checkLinkage(g *ir.Global) error {
	imported, exported := slices.Contains(g.Qualifiers, "dllimport"), slices.Contains(g.Qualifiers, "dllexport")
	inComdat := slices.ContainsFunc(g.Placement, func(clause string) bool { return strings.HasPrefix(clause, "comdat") })
	switch barred := barredLinkages[g.Kind]; {
	case isDeclaration(g) && g.Linkage != "" && g.Linkage != "extern_weak":
		return fmt.Errorf("a declaration can be external or extern_weak, but not %s", g.Linkage)
	case !isDeclaration(g) && slices.Contains(barred.linkages, g.Linkage):
		return fmt.Errorf("%s cannot be %s", barred.kind, g.Linkage)
	case g.Linkage.IsLocal() && g.Visibility != "":
		return fmt.Errorf("a symbol that is %s cannot be %s", g.Linkage, g.Visibility)
	case g.Linkage.IsLocal() && (imported || exported):
		return fmt.Errorf("a symbol that is %s cannot be dllimport or dllexport", g.Linkage)
	case exported && g.Visibility == "hidden":
		return errors.New("a symbol that is dllexport cannot be hidden")
	case imported && (g.Visibility != "" || g.DSOLocal || !isDefinedElsewhere(g)):
		return errors.New("a symbol that is dllimport must be defined elsewhere, and cannot be hidden, protected or dso_local")
	case inComdat && (isDefinedElsewhere(g) || g.Linkage == "common"):
		return errors.New("a symbol that is common or defined elsewhere cannot be in a comdat")
	}
	return nil
}

func checkVariable(g *ir.Global) error {
	t := g.ValueType
	switch {
	case t.Is(ir.HoldsScalable | ir.NeverGlobal):
		return fmt.Errorf("a global cannot have the type %v", t)
	case g.Linkage == "appending" && t.Kind != ir.ArrayKind:
		return fmt.Errorf("only an array can be appending, not %v", t)
	case g.Linkage == "common" && (g.Constant || !isAllZero(g.Init)):
		return errors.New("a common global must start as zero, and cannot be constant")
	case g.Init != nil && t.Is(ir.Unsized):
		return checkSized(t)
	}
	if check := linkerLists[g.Name.Text]; check != nil {
		return cmp.Or(require(g.Init == nil || g.Linkage == "appending", "%v must be appending", g), check(g))
	}
	return nil
}

func isAllZero(v ir.Value) bool {
	c, ok := v.(*ir.Const)
	return ok && (c.IsZero() || c.Kind() == ir.BytesConst && strings.ReplaceAll(c.String(), `\00`, "") == `c""`)
}

// linkerLists are the arrays that speak to the linker, and that no code can mention.
var linkerLists = map[string]func(*ir.Global) error{
	"llvm.used": checkUsed, "llvm.compiler.used": checkUsed, "llvm.global_ctors": checkStructors, "llvm.global_dtors": checkStructors,
}

func checkUsed(g *ir.Global) error {
	t := g.ValueType
	switch {
	case t.Kind != ir.ArrayKind:
		return nil
	case !t.Elem.IsPointer():
		return fmt.Errorf("%v must be an array of pointers, not %v", g, t)
	case g.Init == nil:
		return nil
	}
	list, _ := g.Init.(*ir.Const)
	if list == nil || list.Kind() != ir.AggregateConst {
		return fmt.Errorf("%v must list globals", g)
	}
	for index := range t.Len {
		if member, ok := stripCasts(list.Member(index)).(*ir.Global); !ok || member.Name.Text == "" || member.Kind == ir.IFuncGlobal {
			return fmt.Errorf("%v can only list variables, functions and aliases that have a name, not %v", g, list.Member(index))
		}
	}
	return nil
}

func checkStructors(g *ir.Global) error {
	if g.ValueType.Kind != ir.ArrayKind {
		return nil
	}
	fields := g.ValueType.Elem.Fields
	return require(len(fields) == 3 && fields[0] == ir.I32 && fields[1] == ir.Pointer(ir.FlatSpace) && fields[2].IsPointer(),
		"%v must be an array of { i32, ptr, ptr }, not %v", g, g.ValueType)
}

// stripCasts looks through the constant expressions that leave an address as it is.
func stripCasts(v ir.Value) ir.Value {
	for {
		c, ok := v.(*ir.Const)
		if !ok || c.Kind() != ir.ExprConst {
			return v
		}
		props, operands := c.Expr()
		moves := slices.ContainsFunc(operands[1:], func(index ir.Value) bool { return !isNumber(index, 0) })
		if props.Op != ir.BitCast && props.Op != ir.AddrSpaceCast && (props.Op != ir.GetElementPtr || moves) {
			return v
		}
		v = operands[0]
	}
}

// eachGlobal visits the globals in a constant until that fails.
func eachGlobal(v ir.Value, visit func(*ir.Global) error) error {
	switch v := v.(type) {
	case *ir.Global:
		return visit(v)
	case *ir.Const:
		_, members := v.Expr()
		for _, member := range members {
			if err := eachGlobal(member, visit); err != nil {
				return err
			}
		}
	}
	return nil
}

// checkMentions refuses a constant that takes an address that does not exist.
func checkMentions(v ir.Value) error {
	return eachGlobal(v, func(g *ir.Global) error {
		switch {
		case g.Intrinsic != ir.NotIntrinsic:
			return fmt.Errorf("%v is an intrinsic, so it has no address and can only be called", g)
		case g.Kind == ir.VariableGlobal && linkerLists[g.Name.Text] != nil:
			return fmt.Errorf("%v is for the linker, so it has no address", g)
		}
		return nil
	})
}

// interposable are the linkages under which the linker may put another definition in a symbol's place.
var interposable = []ir.Linkage{"weak", "linkonce", "common", "extern_weak"}

func checkAlias(alias *ir.Global) error {
	if c, ok := alias.Init.(*ir.Const); ok && c.Kind() != ir.ExprConst {
		return fmt.Errorf("an alias must stand for a global or an expression, not %v", c)
	}
	const elsewhere = "available_externally"
	onPath := map[*ir.Global]bool{alias: true} // false once a global is done
	var follow func(*ir.Global) error
	follow = func(g *ir.Global) error {
		active, seen := onPath[g]
		switch {
		case active:
			return fmt.Errorf("the aliases from %v lead back to %v", alias, g)
		case alias.Linkage == elsewhere && g.Linkage != elsewhere:
			return fmt.Errorf("an alias that is %s must stand for a symbol that is, and %v is not", elsewhere, g)
		case alias.Linkage != elsewhere && isDefinedElsewhere(g):
			return fmt.Errorf("an alias must stand for a definition, and %v is defined elsewhere", g)
		case seen || g.Kind != ir.AliasGlobal:
			return nil
		case slices.Contains(interposable, g.Linkage):
			return fmt.Errorf("an alias cannot stand for the %s alias %v, which the linker may replace", g.Linkage, g)
		}
		onPath[g] = true
		err := eachGlobal(g.Init, follow)
		onPath[g] = false
		return err
	}
	return eachGlobal(alias.Init, follow)
}

// objectOf looks through casts and aliases. It returns nil for anything but a global.
func objectOf(m *ir.Module, v ir.Value) *ir.Global {
	for range m.Globals {
		g, _ := stripCasts(v).(*ir.Global)
		if g == nil || g.Kind != ir.AliasGlobal {
			return g
		}
		v = g.Init
	}
	return nil
}

func checkIFunc(g *ir.Global) error {
	resolver := objectOf(g.Module, g.Init)
	return require(resolver != nil && resolver.Kind == ir.FunctionGlobal && !isDefinedElsewhere(resolver) && resolver.ValueType.Elem.IsPointer(),
		"the resolver of an ifunc must be a function that is defined here and returns a pointer")
}
