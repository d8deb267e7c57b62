package check

import (
	"slices"

	"wavestep/ir"
)

// calleesFirst returns some functions and all the definitions that they mention,
// directly or through variables, each after those it mentions itself.
func calleesFirst(roots []*ir.Global) []*ir.Global {
	return slices.DeleteFunc(reachable(roots), func(g *ir.Global) bool { return g.Source == nil })
}

// reachable is calleesFirst with the variables and declarations too.
func reachable(roots []*ir.Global) []*ir.Global {
	var order []*ir.Global
	seen := map[*ir.Global]bool{}
	var visit func(ir.Value)
	visit = func(v ir.Value) {
		switch v := v.(type) {
		case *ir.Const:
			_, parts := v.Expr() // also the members of an aggregate
			for _, part := range parts {
				visit(part)
			}
		case *ir.Global:
			if seen[v] {
				return
			}
			seen[v] = true
			visit(v.Init)
			for _, mentioned := range v.Mentions() {
				visit(mentioned)
			}
			order = append(order, v)
		}
	}
	for _, root := range roots {
		visit(root)
	}
	return order
}

// calleesCheckedThrough returns the bodies of all the callees if this is the only function that was asked for.
func (s *subject) calleesCheckedThrough() (bodies []*ir.Function, err error) {
	if s.request.Function == nil {
		return nil, nil
	}
	for _, g := range calleesFirst([]*ir.Global{s.global}) {
		if g == s.global {
			continue
		}
		body, err := g.Body()
		if err != nil {
			return nil, err
		}
		bodies = append(bodies, body)
	}
	return bodies, nil
}
