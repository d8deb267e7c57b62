package tui

import (
	"fmt"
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
	blocks, moment := s.SteadyTree(p.relation, s.selected)
	p.show(c, s, rowsOf(blocks, func(_ int, block view.Block) list.Row {
		text := canvas.Plain.Text(block.Name)
		if block.Current || block.Dominates {
			text = canvas.Accent.Bold(block.Name)
		}
		if block.Involved {
			text = text.Add(canvas.Notice.Text(" ← this event"))
		}
		if block.LoopDepth > 0 {
			text = text.Add(canvas.Notice.Text(" " + loopMarks(block.LoopDepth)))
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
	if moment != "" {
		says.foot = canvas.Notice.Text("as it is " + moment)
	}
	return says
}

// loopMarks returns a mark for each loop around a block, or their number if they are many.
func loopMarks(depth int) string {
	if depth > 4 {
		return fmt.Sprint("↺", depth)
	}
	return strings.Repeat("↺", depth)
}
