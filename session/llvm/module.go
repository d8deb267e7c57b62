package llvm

// A function pass prints only its function. This file puts such dumps back into the
// latest dump of the whole module, so that wavestep's own parser can read them.

import (
	"errors"
	"slices"
	"strings"

	"wavestep/ir"
	"wavestep/ir/lazy"
	"wavestep/ir/parse"
	"wavestep/session/internal/align"
	"wavestep/session/internal/dump"
	"wavestep/session/llvm/internal/logfile"
	"wavestep/session/pipeline"
)

// contextCache holds the declarations of the module that was last asked about.
type contextCache struct {
	span    *logfile.Span
	globals map[string]*ir.Global
}

// declaration returns a function as the latest dump of the module has it, or nil.
func (r *Run) declaration(f *logfile.Function) *ir.Global {
	span := f.Stages[len(f.Stages)-1].Context
	if span != r.module.span {
		r.module = contextCache{span, map[string]*ir.Global{}}
		// Without its attributes a function still has a timeline, and the report says what was assumed.
		if text, err := r.splice(span, nil); err == nil {
			if m, err := parse.ModuleFor(r.input.Name, text, defaultTriple); err == nil {
				for g := range m.Definitions() {
					r.module.globals[pipeline.FunctionName(g)] = g
				}
			}
		}
	}
	return r.module.globals[f.Name]
}

var errNoModule = errors.New("the log has no dump of the whole module, which the function's declarations and attributes are in")

// topLevel lists how the lines of a module start. Others are messages that came between two dumps.
var topLevel = []string{"@", "%", "!", "$", "declare ", "attributes ", "target ", "source_filename ", "module asm "}

// splice returns a module's text with the bodies of later dumps, by the names of their functions.
func (r *Run) splice(module *logfile.Span, later map[string]*logfile.Dump) (string, error) {
	if module == nil {
		return "", errNoModule
	}
	rest, err := r.log.Text(*module)
	var text strings.Builder
	var denials []string
	for rest != "" && err == nil {
		line, after, _ := strings.Cut(rest, "\n")
		if strings.HasPrefix(line, "define ") {
			var body string
			body, after, _ = strings.Cut(after, "\n}")
			if d := later[dump.FunctionName(line)]; d != nil && d.Start >= module.End {
				var newer string
				newer, err = r.log.Text(d.Span)
				denials = append(denials, liftedDenials(body, newer)...)
				body = renumbered(dump.ParseIR(line+"\n"+body), dump.ParseIR(newer))
			}
			text.WriteString(line + "\n" + body + "\n}\n")
		} else if slices.ContainsFunc(topLevel, func(start string) bool { return strings.HasPrefix(line, start) }) {
			text.WriteString(line + "\n")
		}
		rest = after
	}
	return strings.NewReplacer(denials...).Replace(text.String()), err
}

var inputCall = lazy.MustCompile(`@llvm\.amdgcn\.([a-z.]+)\(`)

// liftedDenials returns pairs of an attribute such as "amdgpu-no-dispatch-ptr" and a harmless one, for the inputs that
// a body has begun to read. The pass takes that attribute away, but a function's own dump does not show it.
func liftedDenials(before, after string) (pairs []string) {
	calls := inputCall.FindAllString(after, -1)
	slices.Sort(calls)
	for _, call := range slices.Compact(calls) {
		if !strings.Contains(before, call) {
			denial := "amdgpu-no-" + strings.ReplaceAll(inputCall.FindStringSubmatch(call)[1], ".", "-")
			pairs = append(pairs, `"`+denial+`"`, `"once-`+denial+`"`)
		}
	}
	return pairs
}

// numbered matches what refers to a module's metadata or attribute groups, arguments included.
var numbered = lazy.MustCompile(dump.ReferencePattern + `|metadata !\d+`)

// renumbered returns the body of a function's own dump with the module's numbers for metadata and
// attribute groups. It learns those from the lines that both have, and drops what is new.
func renumbered(inModule, alone *dump.Function) string {
	references := map[string]string{}
	for _, p := range align.Common(dump.Shapes(inModule.Lines), dump.Shapes(alone.Lines)) {
		was, now := numbered.FindAllString(inModule.Lines[p.A].Text, -1), numbered.FindAllString(alone.Lines[p.B].Text, -1)
		for k := range min(len(was), len(now)) {
			references[now[k]] = was[k]
		}
	}
	lines := make([]string, len(alone.Lines))
	for i, line := range alone.Lines {
		lines[i] = numbered.ReplaceAllStringFunc(line.Text, func(reference string) string {
			if references[reference] == "" && strings.HasPrefix(reference, "metadata") {
				return reference // A call cannot do without its argument.
			}
			return references[reference]
		})
	}
	return strings.Join(lines, "\n")
}
