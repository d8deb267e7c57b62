package history

import (
	"errors"
	"strings"

	"wavestep/ir/trace"
	"wavestep/session/internal/align"
	"wavestep/session/internal/dump"
	"wavestep/session/internal/spillcode"
	"wavestep/session/view"
)

type outputCache struct {
	lines []view.OutputLine
	err   error
}

// Output returns llc's assembly or, for a log without it, the last machine IR.
func (h *History) Output() ([]view.OutputLine, error) {
	if h.output.lines == nil && h.output.err == nil {
		h.timeline.At(trace.Seq(h.timeline.Len()-1), func() { h.output.lines, h.output.err = h.finalCode() })
	}
	return h.output.lines, h.output.err
}

func (h *History) finalCode() ([]view.OutputLine, error) {
	switch {
	case h.Failure != nil:
		return nil, errors.New("the timeline does not get so far")
	case h.shown != h.mir:
		return nil, errors.New("the log has only passes on IR")
	}
	last := []view.OutputLine{{Text: h.function.Name + ":", Kind: view.HeaderLine}}
	for n := range h.mir.nodes() {
		line := view.OutputLine{Text: n.Brief(), Kind: n.kind()}
		if new(n.line()).IsBundle() {
			continue
		} else if !n.label {
			line.Inst = n.ref
		}
		last = append(last, line)
	}
	text, err := h.log.Text(h.function.Assembly)
	if err != nil || text == "" {
		return last, err
	}
	lines := h.assemblyLines(text)
	if len(h.ScalarSpills) > 0 {
		spillcode.MarkLanes(lines)
	}
	for _, p := range align.Common(h.mnemonics(last), h.mnemonics(lines)) {
		lines[p.B].Inst = last[p.A].Inst
	}
	return lines, nil
}

// assemblyLines returns the labels and instructions of one function's assembly.
func (h *History) assemblyLines(text string) (lines []view.OutputLine) {
	var place *view.Location
	for line := range strings.Lines(text) {
		transfer := spillcode.Noted(line)
		line, comment, _ := strings.Cut(line, ";")
		line = strings.Join(strings.Fields(line), " ")
		switch {
		case strings.HasPrefix(line, ".Lfunc_end") || strings.HasPrefix(line, ".amdhsa_kernel"):
			return lines
		case strings.HasPrefix(line, ".loc "):
			place = new(h.location(dump.ParseLocation(strings.TrimSpace(comment))))
		case line == "" || line[0] == '.' && !strings.HasPrefix(line, ".LBB"):
		case lines == nil:
			lines = append(lines, view.OutputLine{Text: line, Kind: view.HeaderLine})
		case strings.HasSuffix(line, ":"):
			lines = append(lines, view.OutputLine{Text: line, Kind: view.LabelLine})
		default:
			lines = append(lines, view.OutputLine{Text: line, Place: place, Transfer: transfer})
		}
	}
	return lines
}

// renamedInGFX11 gives the names that assembly has from there on, while machine IR keeps the old.
var renamedInGFX11 = strings.NewReplacer("ds_read", "ds_load_", "ds_write", "ds_store_")

// mnemonics returns the first two words of each opcode, on which machine IR and assembly agree.
func (h *History) mnemonics(lines []view.OutputLine) []string {
	keys := make([]string, len(lines))
	for i, line := range lines {
		opcode, _, _ := strings.Cut(line.Text, " ")
		if n := h.Node(line.Inst); n != nil {
			opcode = strings.ToLower(n.Opcode())
		}
		if words := strings.Split(renamedInGFX11.Replace(opcode), "_"); line.Kind == view.InstLine {
			keys[i] = strings.Join(words[:min(len(words), 2)], "_")
		}
	}
	return keys
}
