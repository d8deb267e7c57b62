package tui

import (
	"strings"

	"wavestep/session/view"
	"wavestep/tui/internal/canvas"
	"wavestep/tui/internal/list"
)

// dominatorsView draws the blocks as a dominator tree, a post-dominator tree or the control-flow graph.
type dominatorsView struct {
	scroller
	relation view.Relation
}

func (p *dominatorsView) nextRelation() {
	p.relation = (p.relation + 1) % (view.ControlFlow + 1)
	p.list = list.List{}
}

func (p *dominatorsView) draw(c canvas.Canvas, s scene) caption {
	p.show(c, s, rowsOf(s.Tree(p.relation, s.selected), func(_ int, block view.Block) list.Row {
		text := canvas.Plain.Text(block.Name)
		if block.Current || block.Dominates {
			text = canvas.Accent.Bold(block.Name)
		}
		if block.Involved {
			text = text.Add(canvas.Notice.Text(" ← this event"))
		}
		if block.LoopDepth > 0 {
			text = text.Add(canvas.Notice.Text(" " + strings.Repeat("↺", block.LoopDepth)))
		}
		if len(block.Succs) > 0 {
			text = text.Add(canvas.Dim.Text(" → " + strings.Join(block.Succs, ", ")))
		}
		glyph := canvas.Accent.Bold(block.Glyph())
		return list.Row{Ref: block.Ref, Paper: paperIf(block.Current, canvas.Here), Text: canvas.Rule.Text(block.Guide).Add(text),
			Gutter: stopMark(s.stopsOn(block.Ref)).Add(glyph, mark(block.Frontier, canvas.Notice, "f"), canvas.Spaces(1))}
	}))
	says := caption{foot: canvas.Dim.Text("* dominates  f frontier")}
	switch p.relation {
	case view.PostDominators:
		says.note, says.foot = canvas.Notice.Text("post"), canvas.Dim.Text("* post-dom.  f frontier")
	case view.ControlFlow:
		says.note, says.foot = canvas.Notice.Text("CFG"), canvas.Dim.Text("→ successors  ↺ loop")
	}
	return says
}
