package pipeline

import (
	"fmt"
	"regexp"
	"strings"
	"sync"

	"wavestep/ir/target"
	"wavestep/passes"
	"wavestep/session/internal/suggest"
)

// Config is everything besides the input that decides what a pipeline does.
type Config struct {
	Options target.Options
	Triple  string // for IR that states none
	Passes  []passes.Pass
	Backend bool // whether the machine stages follow the passes
	Verify  bool // whether the back end checks its own work between stages
}

// DefaultConfig returns the whole pipeline with the default options.
func DefaultConfig() Config {
	return Config{Options: target.Defaults(), Passes: passes.All(), Backend: true}
}

// Setting is one part of a [Config] under the name that the command line, the
// debugger and transcripts use. Set accepts whatever Get returns.
type Setting struct {
	Name, Help string
	Boolean    bool     // the name alone means true
	Choices    []string // the usual values, for completion; may be nil
	Set        func(c *Config, text string) error
	Get        func(c *Config) string
}

// Settings lists the pipeline's own settings, and then those of [target.Settings].
func Settings() []Setting {
	choices := choices()
	all := []Setting{
		{Name: "passes", Help: "the IR passes to run, with commas between", Choices: choices["passes"], Set: setPasses, Get: getPasses},
		{Name: "mtriple", Help: "the target triple for IR that states none",
			Set: func(c *Config, text string) error { c.Triple = text; return nil },
			Get: func(c *Config) string { return c.Triple }},
	}
	for _, s := range target.Settings() {
		all = append(all, Setting{s.Name, s.Help, s.Boolean, choices[s.Name],
			func(c *Config, text string) error { return s.Set(&c.Options, text) },
			func(c *Config) string { return s.Get(&c.Options) }})
	}
	return all
}

var choices = sync.OnceValue(func() map[string][]string {
	c := map[string][]string{"order": {string(target.Reverse), string(target.Forward)}, "bugs": {"none", "llvm22"}}
	for _, pass := range passes.All() {
		c["passes"] = append(c["passes"], string(pass.Name))
	}
	for _, bug := range target.AllBugs() {
		c["bugs"] = append(c["bugs"], bug.String())
	}
	for _, cpu := range target.CPUs() {
		c["mcpu"] = append(c["mcpu"], cpu.Name)
	}
	c["retarget"] = c["mcpu"]
	return c
})

// Set changes the setting of a name.
func (c *Config) Set(name, text string) error {
	var names []string
	for _, s := range Settings() {
		if s.Name == name {
			return s.Set(c, text)
		}
		names = append(names, s.Name)
	}
	return suggest.Unknown("option", name, names, "`set` lists them")
}

// nesting matches the pass managers with which LLVM's -passes wraps names.
var nesting = regexp.MustCompile(`(module|cgscc|function)\(|\)`)

func setPasses(c *Config, text string) error {
	var list []passes.Pass
	for name := range strings.SplitSeq(nesting.ReplaceAllString(text, ""), ",") {
		if name = strings.TrimSpace(name); name == "" || name == "none" || name == "verify" {
			continue
		}
		pass, err := passes.Lookup(name)
		if err != nil {
			return err
		}
		list = append(list, pass)
	}
	c.Passes = list
	return nil
}

func getPasses(c *Config) string {
	names := make([]string, len(c.Passes))
	for i, pass := range c.Passes {
		names[i] = string(pass.Name)
	}
	return strings.Join(names, ",")
}

// r600Triple stands in where only the CPU says that the target is R600.
const r600Triple = "r600--"

var (
	runLine = regexp.MustCompile(`\A; *RUN:(?:.*\\\r?\n[ \t]*; *RUN:)*.*`)
	runFlag = regexp.MustCompile(`\s--?(mtriple|march|mcpu)[= ]([\w.-]+)`)
)

// runFlags returns the target flags of a lit test's first RUN line.
func runFlags(text string) map[string]string {
	flags := map[string]string{}
	if at := strings.Index(text, "RUN:"); at >= 0 {
		comment := max(strings.LastIndexByte(text[:at], ';'), 0)
		for _, match := range runFlag.FindAllStringSubmatch(runLine.FindString(text[comment:]), -1) {
			flags[match[1]] = match[2]
		}
	}
	return flags
}

func archOf(triple string) target.Arch {
	arch, _, _ := strings.Cut(triple, "-")
	return target.Arch(arch)
}

// resolveTarget returns the triple and the CPU for IR that names none: those of
// the configuration, or else of the RUN line, or else the defaults. Either may be
// missing, which stands for GCN.
func (c *Config) resolveTarget(text string) (triple string, cpu *target.CPU, err error) {
	run := runFlags(text)
	triple, cpu = c.Triple, c.Options.CPU
	if c.Options.Retarget != nil {
		cpu = c.Options.Retarget
	}
	if arch := archOf(triple); triple != "" && arch != target.GCN && arch != target.R600 {
		return "", nil, fmt.Errorf("the triple %q is for neither amdgcn nor r600", triple)
	}
	for _, offered := range []string{run["mtriple"], run["march"]} {
		if arch := archOf(offered); triple == "" && (arch == target.GCN || arch == target.R600) && (cpu == nil || cpu.Arch() == arch) {
			triple = offered
		}
	}
	if name := run["mcpu"]; cpu == nil && name != "" {
		offered, err := target.Lookup(name)
		switch {
		case err != nil && (c.Backend || len(c.Passes) > 0):
			return "", nil, fmt.Errorf("the RUN line: %w (--mcpu overrides it)", err)
		case err == nil && (triple == "" || offered.Arch() == archOf(triple)):
			cpu = offered
		}
	}
	switch {
	case cpu == nil && archOf(triple) == target.R600:
		cpu, err = target.Lookup("redwood")
	case triple == "" && cpu != nil && cpu.Arch() == target.R600:
		triple = r600Triple
	case triple != "" && cpu != nil && cpu.Arch() != archOf(triple):
		err = fmt.Errorf("%v is an %s CPU, but the triple is %s", cpu, cpu.Arch(), triple)
	}
	return triple, cpu, err
}
