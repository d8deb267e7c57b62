package target

import (
	"fmt"
	"slices"
	"strconv"

	"wavestep/ir/suggest"
)

// Setting is one field of [Options] under the name that the command line, the
// debugger and transcripts use. Set accepts whatever Get returns.
type Setting struct {
	Name    string
	Help    string
	Boolean bool // the name alone means true
	Set     func(o *Options, text string) error
	Get     func(o *Options) string
}

var settings = []Setting{
	cpuSetting("mcpu", "the CPU for functions that name none",
		func(o *Options) **CPU { return &o.CPU }),
	cpuSetting("retarget", "the CPU for all functions, whatever they name",
		func(o *Options) **CPU { return &o.Retarget }),
	setting("order", "the order in which amdgpu-codegenprepare visits: reverse or forward", parseOrder,
		func(o *Options) *Order { return &o.Order }),
	setting("bugs", "known bugs to switch on, with commas between; llvm22 names all that LLVM 22.1 has", parseBugs,
		func(o *Options) *Bugs { return &o.Bugs }),
	toggle("enable-ipra", "allocate registers across calls, knowing what each callee clobbers",
		func(o *Options) *bool { return &o.IPRA }),
	toggle("amdgpu-codegenprepare-mul24", "turn multiplies of small operands into mul24",
		func(o *Options) *bool { return &o.Mul24 }),
	toggle("amdgpu-codegenprepare-break-large-phis", "break phis of large vectors into slices",
		func(o *Options) *bool { return &o.BreakLargePhis }),
	toggle("amdgpu-codegenprepare-force-break-large-phis", "break large phis even where it does not pay",
		func(o *Options) *bool { return &o.ForceBreakLargePhis }),
	setting("amdgpu-codegenprepare-break-large-phis-threshold", "the most bits in a phi that is not large", parseCount,
		func(o *Options) *int { return &o.LargePhiBits }),
	toggle("amdgpu-codegenprepare-widen-constant-loads", "widen small uniform constant loads in amdgpu-codegenprepare",
		func(o *Options) *bool { return &o.WidenConstantLoads }),
	toggle("amdgpu-codegenprepare-expand-div64", "expand 64-bit division into a loop",
		func(o *Options) *bool { return &o.ExpandDiv64 }),
	toggle("amdgpu-codegenprepare-disable-idiv-expansion", "leave integer division to the back end",
		func(o *Options) *bool { return &o.KeepIntDivision }),
	toggle("amdgpu-codegenprepare-disable-fdiv-expansion", "leave fdiv to the back end",
		func(o *Options) *bool { return &o.KeepFloatDivision }),
	toggle("amdgpu-late-codegenprepare-widen-constant-loads", "widen small uniform constant loads in amdgpu-late-codegenprepare",
		func(o *Options) *bool { return &o.LateWidenConstantLoads }),
	toggle("amdgpu-any-address-space-out-arguments", "rewrite out arguments in any address space, not only private",
		func(o *Options) *bool { return &o.AnySpaceOutArguments }),
	setting("amdgpu-max-return-arg-num-regs", "the most registers that rewritten out arguments may return in", parseCount,
		func(o *Options) *int { return &o.MaxReturnRegisters }),
	toggle("amdgpu-aa", "let address spaces rule out aliasing in amdgpu-rewrite-out-arguments; opt does not by default",
		func(o *Options) *bool { return &o.SpaceAliasing }),
}

// Settings lists every setting.
func Settings() []Setting { return slices.Clone(settings) }

// Set changes the setting of a name.
func (o *Options) Set(name, text string) error {
	var names []string
	for _, s := range settings {
		if s.Name == name {
			return s.Set(o, text)
		}
		names = append(names, s.Name)
	}
	return suggest.Unknown("option", name, names, "`wavestep opt --help` lists them")
}

func setting[T any](name, help string, parse func(string) (T, error), field func(*Options) *T) Setting {
	return Setting{Name: name, Help: help,
		Set: func(o *Options, text string) error {
			value, err := parse(text)
			if err == nil {
				*field(o) = value
			}
			return err
		},
		Get: func(o *Options) string { return fmt.Sprint(*field(o)) },
	}
}

func toggle(name, help string, field func(*Options) *bool) Setting {
	s := setting(name, help, parseBool, field)
	s.Boolean = true
	return s
}

// cpuSetting spells "no CPU" as the empty text.
func cpuSetting(name, help string, field func(*Options) **CPU) Setting {
	s := setting(name, help, func(text string) (*CPU, error) {
		if text == "" {
			return nil, nil
		}
		return Lookup(text)
	}, field)
	s.Get = func(o *Options) string {
		if cpu := *field(o); cpu != nil {
			return cpu.Name
		}
		return ""
	}
	return s
}

func parseBool(text string) (bool, error) {
	if text == "on" || text == "off" {
		return text == "on", nil
	}
	value, err := strconv.ParseBool(text)
	if err != nil {
		return false, fmt.Errorf("%q is neither true nor false", text)
	}
	return value, nil
}

func parseCount(text string) (int, error) {
	n, err := strconv.ParseUint(text, 10, 31)
	if err != nil {
		return 0, fmt.Errorf("%q is not a whole number from 0 to 2147483647", text)
	}
	return int(n), nil
}

func parseOrder(text string) (Order, error) {
	if order := Order(text); order == Reverse || order == Forward {
		return order, nil
	}
	return "", fmt.Errorf("unknown order %q; it is reverse or forward", text)
}
