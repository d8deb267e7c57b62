package structure

import (
	"wavestep/analysis"
	"wavestep/backend/internal/rewrite"
	"wavestep/ir"
	"wavestep/ir/graph"
)

// Preheader returns the block through which a loop is always entered, and which
// leads nowhere else, or nil if it has none.
func Preheader(cfg *analysis.CFG, loop *graph.Loop) *ir.Block {
	if entering := enteringEdges(cfg, loop); len(entering) == 1 && !entering[0].isBranch() {
		return entering[0].from()
	}
	return nil
}

// AddPreheaders gives each natural loop a [Preheader], and returns the function's graph.
func AddPreheaders(f *ir.Function) *analysis.CFG {
	cfg := analysis.NewCFG(f)
	added := false
	for _, loop := range cfg.Loops().Loops {
		if Preheader(cfg, loop) != nil {
			continue
		}
		added = true
		header, entering := cfg.Block(loop.Header), enteringEdges(cfg, loop)
		rewrite.Step(f, "preheader", header, func() { funnelInto("preheader", entering) }, "the loop at %v gets one way in", header)
	}
	if added {
		return analysis.NewCFG(f)
	}
	return cfg
}

func enteringEdges(cfg *analysis.CFG, loop *graph.Loop) (entering []edge) {
	for _, e := range edgesTo(cfg.Block(loop.Header)) {
		if from := cfg.Node(e.from()); from == graph.None || !loop.Contains(from) {
			entering = append(entering, e)
		}
	}
	return entering
}

// funnelInto makes some edges to one block into one, whose source has no other successor. It returns the blocks that it adds.
func funnelInto(name string, edges []edge) []*ir.Block {
	switch {
	case len(edges) > 1:
		return newFunnel(name, edges, anyBlock).added
	case edges[0].isBranch():
		return []*ir.Block{edges[0].split().from()}
	}
	return nil
}
