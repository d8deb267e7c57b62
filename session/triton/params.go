package triton

import (
	"slices"
	"strings"

	"wavestep/ir/launch"
	"wavestep/ir/lazy"
)

// Param is a parameter as the kernel's author wrote it.
type Param struct {
	Name string
	// Type is its own or, for a pointer, that of the elements. It is empty if no launch file has it.
	Type launch.Element
}

var (
	publicFunction = lazy.MustCompile(`tt\.func public @[^\r\n]*`)
	parameter      = lazy.MustCompile(`%([\w.$-]+): (?:!tt\.ptr<)?([!\w.]+)`)
)

// Params returns those in the kernel's Triton IR, if that is there. Triton passes further ones of its own after them.
func (k *Kernel) Params() (params []Param, known bool) {
	text, _ := readText(k.find(tritonIREndings)) // without it there is no header either
	header := publicFunction.FindString(text)
	for _, m := range parameter.FindAllStringSubmatch(header, -1) {
		p := Param{Name: m[1], Type: launch.Element(m[2])}
		switch {
		case strings.HasPrefix(m[2], "!"): // a tensor descriptor becomes several
			return nil, false
		case p.Type == "i1" || strings.HasPrefix(m[2], "f8"):
			p.Type = "u8"
		case !slices.Contains(launch.Elements, p.Type):
			p.Type = ""
		}
		params = append(params, p)
	}
	return params, header != ""
}
