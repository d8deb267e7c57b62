package pipeline

import (
	"wavestep/ir"
	"wavestep/ir/trace"
)

// Extended returns a pipeline for the input followed by more text, with the same
// configuration and the same decisions skipped.
func (p *Pipeline) Extended(text string) (*Pipeline, error) {
	return (&Pipeline{input: Input{p.input.Name, p.input.Text + "\n" + text}, skips: p.skips}).With(p.config)
}

// SkippingAll is [Pipeline.Skipping] for many decisions at once, of which there must be one.
func (p *Pipeline) SkippingAll(g *ir.Global, decisions []trace.Decision) *Pipeline {
	next := p.Skipping(g, decisions[0], true)
	for _, decision := range decisions {
		next.skips[g.Name][decision] = true
	}
	return next
}
