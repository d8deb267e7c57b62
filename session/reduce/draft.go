package reduce

import (
	"iter"
	"slices"
	"strings"

	"wavestep/ir"
	"wavestep/ir/lazy"
	"wavestep/ir/parse"
)

// Size is how much IR there is.
type Size struct {
	Functions, Instructions int
	// links counts the operands that are no constants, and bytes the text.
	links, bytes int
}

func (s Size) less(other Size) bool {
	order := func(s Size) []int { return []int{s.Instructions, s.Functions, s.links, s.bytes} }
	return slices.Compare(order(s), order(other)) < 0
}

// draft is a private copy of a module. Unlike any other module it may change, as it is only printed.
type draft struct {
	*ir.Module
	functions []*function
	// launched says that launches rely on the parameters of kernels.
	launched bool
	// noRecords leaves the debug records out of the print.
	noRecords bool
}

// function is a body, with the parameters that its print is to have.
type function struct {
	*ir.Function
	params []param
}

type param struct {
	name  ir.Name
	typ   *ir.Type
	attrs ir.Attrs
}

func (s *search) draft(text string) (*draft, error) {
	m, err := parse.ModuleFor(s.Input.Name, text, s.Triple)
	if err != nil {
		return nil, err
	}
	d := &draft{Module: m, launched: len(s.Check.Launches) > 0}
	for g := range m.Definitions() {
		body, err := g.Body()
		if err != nil {
			return nil, err
		}
		f := &function{Function: body}
		for _, arg := range body.Args() {
			f.params = append(f.params, param{arg.Name(), arg.Type(), arg.Attrs()})
		}
		d.functions = append(d.functions, f)
	}
	return d, nil
}

// insts yields all instructions. The current one may be erased.
func (d *draft) insts() iter.Seq2[*function, *ir.Inst] {
	return func(yield func(*function, *ir.Inst) bool) {
		for _, f := range d.functions {
			for inst := range f.Insts() {
				if !yield(f, inst) {
					return
				}
			}
		}
	}
}

// roots returns the functions whose parameters may change, since nothing passes them any.
func (d *draft) roots() map[*function]bool {
	mentioned := map[*ir.Global]bool{}
	for _, f := range d.functions {
		for _, g := range f.Global().Mentions() {
			mentioned[g] = true
		}
	}
	roots := map[*function]bool{}
	for _, f := range d.functions {
		if g := f.Global(); !mentioned[g] && (!d.launched || !g.IsKernel()) {
			roots[f] = true
		}
	}
	return roots
}

func (d *draft) size(text string) Size {
	size := Size{Functions: len(d.functions), bytes: len(text)}
	for _, inst := range d.insts() {
		size.Instructions++
		for _, operand := range inst.Operands() {
			if _, isConst := operand.(*ir.Const); !isConst {
				size.links++
			}
		}
	}
	return size
}

var debugRecord = lazy.MustCompile(`(?m)^ +#dbg_.*\n`)

func (d *draft) print() (string, error) {
	bodies := map[*ir.Global]*ir.Function{}
	headers := map[string]string{}
	for _, f := range d.functions {
		bodies[f.Global()] = f.Function
		headers[firstLine(f.String())] = f.header()
	}
	var printed, text strings.Builder
	if err := d.Write(&printed, func(g *ir.Global) (*ir.Function, error) { return bodies[g], nil }); err != nil {
		return "", err
	}
	for _, line := range withoutUnused(slices.Collect(strings.Lines(printed.String()))) {
		if header, ok := headers[line]; ok {
			line = header
		}
		if !d.noRecords || !debugRecord.MatchString(line) {
			text.WriteString(line)
		}
	}
	return strings.TrimSpace(text.String()) + "\n", nil
}

// header returns the first line of the function's print, with its parameters as they are now.
func (f *function) header() string {
	g := *f.Global()
	var types []*ir.Type
	g.ParamAttrs = nil
	for _, p := range f.params {
		types, g.ParamAttrs = append(types, p.typ), append(g.ParamAttrs, p.attrs)
	}
	g.ValueType = ir.Func(g.ValueType.Elem, g.ValueType.Variadic, types...)
	empty := ir.NewFunction(&g)
	for i, arg := range empty.Args() {
		ir.Define(arg, f.params[i].name, ir.Pos{})
	}
	return firstLine(empty.String())
}

func firstLine(text string) string { return text[:strings.IndexByte(text, '\n')+1] }

const symbolPattern = `[@%$!#](?:"[^"]*"|[-\w.$]+)`

var (
	symbol = lazy.MustCompile(symbolPattern)
	// auxiliary matches a line that matters only through its symbol: a declaration, a type, a comdat, attributes or metadata.
	auxiliary = lazy.MustCompile(`^(?:declare [^@]*(` + symbolPattern + `)\(|attributes (#\d+)|(!\d+) |([%$]\S+) = )`)
)

// withoutUnused drops the auxiliary lines of a printed module that no other line leads to.
func withoutUnused(lines []string) (kept []string) {
	unused := map[string]int{} // the line of each symbol
	var pending []string
	for i, line := range lines {
		if m := auxiliary.FindStringSubmatch(line); m != nil {
			unused[strings.Join(m[1:], "")] = i
		} else {
			pending = append(pending, line)
		}
	}
	for i := 0; i < len(pending); i++ {
		names := symbol.FindAllString(pending[i], -1)
		if strings.Contains(pending[i], "comdat") && names != nil { // without a name, it has that of its global
			for _, name := range slices.Clone(names) {
				names = append(names, "$"+name[1:])
			}
		}
		for _, name := range names {
			if line, ok := unused[name]; ok {
				delete(unused, name)
				pending = append(pending, lines[line])
			}
		}
	}
	for _, line := range unused {
		lines[line] = ""
	}
	for _, line := range lines {
		if line != "" && (line != "\n" || len(kept) > 0 && kept[len(kept)-1] != "\n") {
			kept = append(kept, line)
		}
	}
	return kept
}
