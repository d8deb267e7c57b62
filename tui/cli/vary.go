package cli

import (
	"encoding/csv"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"wavestep/session"
	"wavestep/session/pipeline"
	"wavestep/session/report"
)

// mostVariants bounds the product of all --vary.
const mostVariants = 256

// variant is one choice among the values of each --vary.
type variant struct {
	flags   compileFlags
	options []report.Option
}

// variants returns every combination of some OPTION=A,B, of which the last changes fastest.
func (f *compileFlags) variants(varied []string) ([]variant, error) {
	all := []variant{{flags: *f}}
	for _, text := range varied {
		name, values, err := parseVaried(text)
		switch {
		case err != nil:
			return nil, err
		case len(all)*len(values) > mostVariants:
			return nil, fmt.Errorf("--vary gives more than %d variants", mostVariants)
		case slices.ContainsFunc(all[0].options, func(o report.Option) bool { return o.Name == name }):
			return nil, fmt.Errorf("--vary names %s twice; give all its values at once, with commas between", name)
		}
		var next []variant
		for _, v := range all {
			for _, value := range values {
				next = append(next, variant{v.flags, append(slices.Clip(v.options), report.Option{Name: name, Value: value})})
			}
		}
		all = next
	}
	for i := range all {
		if err := all[i].apply(); err != nil {
			return nil, fmt.Errorf("--vary: %w", err)
		}
	}
	return all, nil
}

func parseVaried(text string) (name string, values []string, err error) {
	name, list, _ := strings.Cut(text, "=")
	if !isMacro(name) {
		name = strings.TrimLeft(name, "-")
	}
	values, err = csv.NewReader(strings.NewReader(list)).Read()
	if name == "" || name == "-D" || err != nil {
		return "", nil, fmt.Errorf("--vary takes OPTION=A,B, not %q", text)
	}
	return name, values, nil
}

func isMacro(name string) bool { return strings.HasPrefix(name, "-D") }

// apply sets the flags. An empty value leaves its option as it is without --vary.
func (v *variant) apply() error {
	f := &v.flags
	if i := slices.IndexFunc(v.options, func(o report.Option) bool { return o.Name == "llvm" && o.Value != "" }); i >= 0 {
		switch f.llc = v.options[i].Value; f.llc {
		case "on":
			f.llc = newestLLC
		case "off":
			f.llc = ""
		}
	}
	for _, o := range v.options {
		isOurs := slices.ContainsFunc(pipeline.Settings(), func(s pipeline.Setting) bool { return s.Name == o.Name })
		switch {
		case o.Value == "" || o.Name == "llvm":
		case isMacro(o.Name):
			f.clangArgs = append(slices.Clip(f.clangArgs), o.Name+"="+o.Value)
		case o.Name == "clang":
			f.clangArgs = slices.Concat(f.clangArgs, strings.Fields(o.Value))
		case isOurs:
			if err := f.set(o.Name + "=" + o.Value); err != nil {
				return err
			}
		case f.llc == "":
			return fmt.Errorf("%s is no option of wavestep's compiler; a macro is -D%[1]s, and llc's flags need --llvm", o.Name)
		case o.Name == "llc":
			f.args = slices.Concat(f.args, strings.Fields(o.Value))
		case o.Name == "O":
			f.args = append(slices.Clip(f.args), "-O"+o.Value)
		default:
			f.args = append(slices.Clip(f.args), "-"+o.Name+"="+o.Value)
		}
	}
	return nil
}

// suits refuses a file on which an option can have no effect, since equal rows would pass for a result.
func (v variant) suits(file session.File) error {
	isSource := slices.Contains([]string{".cl", ".hip"}, strings.ToLower(filepath.Ext(file.Name())))
	for _, o := range v.options {
		switch {
		case (isMacro(o.Name) || o.Name == "clang") && !isSource:
			return fmt.Errorf("only OpenCL and HIP go through clang, so %s cannot vary", o.Name)
		case (file.Done != nil || file.IsCode()) && !slices.Contains([]string{cpuFlag, "lds", "group-size"}, o.Name):
			return fmt.Errorf("it is compiled already, so %s cannot vary", o.Name)
		}
	}
	return nil
}
