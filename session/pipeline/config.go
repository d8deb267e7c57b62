package pipeline

import (
	"fmt"
	"strconv"
	"strings"
	"sync"

	"wavestep/analysis"
	"wavestep/ir/lazy"
	"wavestep/ir/suggest"
	"wavestep/ir/target"
	"wavestep/ir/trace"
	"wavestep/passes"
)

// Config is everything besides the input that decides what a pipeline does.
type Config struct {
	Options target.Options
	Triple  string // for IR that states none
	RunLine int    // which of a lit test's is followed, from 1; 0 if none is chosen
	Passes  []passes.Pass
	Backend bool // whether the machine stages follow the passes
	Verify  bool // whether the back end checks its own work between stages
	// Dispatch bears on the occupancy of kernels, and changes no code.
	Dispatch analysis.Dispatch
	// MaxEvents is the most that one function's timeline holds, if not the default.
	MaxEvents trace.Seq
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
		{Name: "run-line", Help: "which of a lit test's RUN lines to follow, from 1", Set: setRunLine, Get: getRunLine},
	}
	for _, s := range target.Settings() {
		all = append(all, Setting{s.Name, s.Help, s.Boolean, choices[s.Name],
			func(c *Config, text string) error { return s.Set(&c.Options, text) },
			func(c *Config) string { return s.Get(&c.Options) }})
	}
	return append(append(all, dispatchSettings...), eventsSetting)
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

// Spelled returns each setting's value by its name, as a transcript has it.
func (c Config) Spelled() map[string]string {
	values := map[string]string{}
	for _, setting := range Settings() {
		values[setting.Name] = setting.Get(&c)
	}
	return values
}

func setRunLine(c *Config, text string) error {
	n, err := strconv.Atoi(text)
	if text != "" && (err != nil || n < 1) {
		return fmt.Errorf("%q is not a number from 1 up", text)
	}
	c.RunLine = n
	return nil
}

func getRunLine(c *Config) string {
	if c.RunLine == 0 {
		return ""
	}
	return strconv.Itoa(c.RunLine)
}

// nesting matches the pass managers with which LLVM's -passes wraps names.
var nesting = lazy.MustCompile(`(module|cgscc|function)\(|\)`)

func setPasses(c *Config, text string) error {
	var list []passes.Pass
	for name := range strings.SplitSeq(nesting.ReplaceAllString(text, ""), ",") {
		name = strings.TrimSpace(name)
		if name == "" || name == "none" || name == "verify" {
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
