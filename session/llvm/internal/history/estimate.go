package history

// This file lets wavestep's own analyses read LLVM's IR. A dump of one function is put into a module with only
// what it mentions, so that the cost does not depend on the rest of the input.

import (
	"cmp"
	"errors"
	"slices"
	"strings"

	"wavestep/analysis"
	"wavestep/ir"
	"wavestep/ir/lazy"
	"wavestep/ir/parse"
	"wavestep/session/internal/dump"
	"wavestep/session/llvm/internal/logfile"
	"wavestep/session/pipeline"
	"wavestep/session/view"
)

// Declarations has, for each dump of a whole module that was asked about, its top-level lines by what they define.
// The histories of one log share it.
type Declarations map[*logfile.Span]map[string]string

// mention matches the name of a global, a comdat, a type or a group of attributes; and that of a local, which no declaration has.
var mention = lazy.MustCompile(`[@$%](?:[\w.$-]+|"[^"]*")|#\d+`)

const targetLines = "target"

func (d Declarations) of(log *logfile.Log, module *logfile.Span) (map[string]string, error) {
	if lines, known := d[module]; known || module == nil {
		return lines, nil
	}
	text, err := log.Text(*module)
	lines := map[string]string{}
	for line := range strings.Lines(text) {
		name := ""
		switch word, rest, _ := strings.Cut(line, " "); {
		case word == targetLines:
			lines[targetLines] += line
		case word == "define" || word == "declare":
			name = mention.FindString(rest[max(strings.IndexByte(rest, '@'), 0):])
		case word == "attributes" || strings.ContainsAny(line[:1], "@$%"):
			name = mention.FindString(line)
		}
		if name != "" {
			lines[strings.Clone(name)] = strings.Clone(attachment.ReplaceAllString(line, ""))
		}
	}
	d[module] = lines
	return lines, err
}

// Each dump numbers metadata and groups of attributes on its own, so only what needs no node is kept.
var (
	attachment   = lazy.MustCompile(`,? ![a-zA-Z][\w.-]* !\d+`)
	group        = lazy.MustCompile(` #\d+`)
	emptyNode    = lazy.MustCompile(`(!invariant\.load|!amdgpu\.noclobber) !\d+`)
	nodeArgument = lazy.MustCompile(`metadata !\d+`)
)

func withoutNumbers(inst string) string {
	if !strings.ContainsAny(inst, "!#") {
		return inst
	}
	if strings.Contains(inst, "@llvm.experimental.noalias.scope.decl") {
		return "call void @llvm.donothing()"
	}
	inst = emptyNode.ReplaceAllString(inst, "$1 !{}")
	return nodeArgument.ReplaceAllString(dump.Reference.ReplaceAllString(inst, ""), `metadata !{!"exec"}`)
}

// moduleAround returns a module with a function and the declarations that it needs.
func moduleAround(f *dump.Function, declarations map[string]string) string {
	name := mention.FindString(f.Header[max(strings.IndexByte(f.Header, '@'), 0):])
	var body strings.Builder
	body.WriteString(group.ReplaceAllString(attachment.ReplaceAllString(f.Header, ""), group.FindString(declarations[name])) + " {\n")
	for _, line := range f.Lines {
		body.WriteString(withoutNumbers(line.Text) + "\n")
	}
	body.WriteString("}\n")
	pieces, seen := []string{body.String()}, map[string]bool{name: true}
	for i := 0; i < len(pieces); i++ {
		for _, mentioned := range mention.FindAllString(strings.ReplaceAll(pieces[i], " comdat", " $"+ownName(pieces[i])+" "), -1) {
			line := declarations[mentioned]
			if strings.HasPrefix(line, "define ") {
				line += "unreachable\n}\n"
			}
			if line != "" && !seen[mentioned] {
				pieces, seen[mentioned] = append(pieces, line), true
			}
		}
	}
	slices.Reverse(pieces)
	return declarations[targetLines] + strings.Join(pieces, "")
}

// ownName returns that of the first global in a text without its @, which a bare comdat stands for.
func ownName(text string) string {
	return strings.TrimPrefix(mention.FindString(text[max(strings.IndexByte(text, '@'), 0):]), "@")
}

// readAlone parses the IR at the cursor. It costs less than [History.ReadIR], but has next to no metadata.
func (h *History) readAlone() (*ir.Function, error) {
	f, err := h.read(h.irDump)
	if err != nil {
		return nil, err
	}
	declarations, err := h.declarations.of(h.log, h.Passes[h.finished-1].Context)
	if err != nil {
		return nil, err
	}
	module, err := parse.ModuleFor("LLVM's dump", moduleAround(f, declarations), pipeline.DefaultTriple)
	if err != nil {
		return nil, err
	}
	definitions := slices.Collect(module.Definitions())
	if len(definitions) == 0 {
		return nil, errors.New("the dump defines no function")
	}
	return definitions[len(definitions)-1].Body()
}

// estimate is wavestep's pressure of LLVM's IR.
type estimate struct {
	history *History
	parsedIR
	arguments map[ir.Local]*node
	pressure  *analysis.Pressure
}

// estimate returns nil for a part of a function, and for IR that wavestep cannot read.
func (h *History) estimate() view.Measure {
	if h.irDump == nil {
		return nil
	}
	f, err := h.readAlone()
	e := estimate{history: h, parsedIR: h.parse(f, err), arguments: map[ir.Local]*node{}}
	if e.err != nil {
		return nil
	}
	names := dump.Arguments(h.ir.header)
	for i, argument := range f.Args()[:min(len(f.Args()), len(names))] {
		e.arguments[argument] = h.holder(names[i])
	}
	e.pressure = analysis.NewPressure(analysis.NewUniformity(analysis.NewCFG(f)), h.cpu)
	return e
}

func (estimate) Allocated() bool { return false }

func (e estimate) inst(ref view.Ref) *ir.Inst {
	n, _ := e.history.Node(ref).(*node)
	return e.insts[n]
}

func (e estimate) At(ref view.Ref) (view.Registers, bool) {
	inst := e.inst(ref)
	if inst == nil {
		return view.Registers{}, false
	}
	return e.pressure.At(inst), true
}

func (e estimate) Live(ref view.Ref) map[view.Ref]view.Registers {
	values := map[view.Ref]view.Registers{}
	for _, live := range e.pressure.Live(e.inst(ref)) {
		inst, _ := live.Value.(*ir.Inst)
		if n := cmp.Or(e.nodes[inst], e.arguments[live.Value]); n != nil {
			values[n.ref] = live.Registers
		}
	}
	return values
}
