package compiler

import (
	"wavestep/analysis"
	"wavestep/ir"
	"wavestep/session/pipeline"
	"wavestep/session/view"
)

// FinalOf returns what a function's IR says of its final code, whoever compiles it.
func FinalOf(g *ir.Global, d analysis.Dispatch) view.Final {
	return view.Final{IsKernel: g.IsKernel(), Unresolved: pipeline.Unresolved(g), LacksLDS: g.IsKernel() && d.LDS == nil && pipeline.UsesDynamicLDS(g)}
}
