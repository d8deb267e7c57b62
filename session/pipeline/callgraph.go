package pipeline

import (
	"sync"

	"wavestep/ir"
)

// callGraph tells which functions of the input lead back to each other. It scans
// only the bodies that a question reaches, and finds their strongly connected
// components with Tarjan's algorithm.
//
// A function may wait for a callee's result only if the callee is in another
// component. So waiting cannot deadlock, and no result depends on who asked first.
type callGraph struct {
	mu    sync.Mutex
	nodes map[*ir.Global]*callNode
	stack []*callNode
}

type callNode struct {
	index, low int
	root       *callNode // of its component; nil while that is still open
}

// leadsBack reports whether a function that caller uses can in turn reach caller.
func (c *callGraph) leadsBack(callee, caller *ir.Global) bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	to := c.visit(callee)
	from := c.nodes[caller]
	return from != nil && from.root == to.root
}

func (c *callGraph) visit(g *ir.Global) *callNode {
	if node := c.nodes[g]; node != nil {
		return node
	}
	node := &callNode{index: len(c.nodes), low: len(c.nodes)}
	c.nodes[g] = node
	base := len(c.stack)
	c.stack = append(c.stack, node)
	for _, used := range usedBy(g) {
		if next := c.visit(used); next.root == nil {
			node.low = min(node.low, next.low)
		}
	}
	if node.low == node.index {
		for _, member := range c.stack[base:] {
			member.root = node
		}
		c.stack = c.stack[:base]
	}
	return node
}

// usedBy returns the definitions that a function mentions. An address counts as
// a call, since inlining can turn it into one.
func usedBy(g *ir.Global) []*ir.Global {
	var used []*ir.Global
	var add func(ir.Value)
	add = func(v ir.Value) {
		switch v := v.(type) {
		case *ir.Global:
			if v.Source != nil || v.Kind == ir.AliasGlobal {
				used = append(used, v)
			}
		case *ir.Const:
			_, parts := v.Expr()
			for _, part := range parts {
				add(part)
			}
		}
	}
	if g.Kind == ir.AliasGlobal {
		add(g.Init)
	}
	for _, mentioned := range g.Mentions() {
		add(mentioned)
	}
	return used
}
