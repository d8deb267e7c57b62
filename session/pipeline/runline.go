package pipeline

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"wavestep/ir/lazy"
)

// DefaultTriple is what LLVM is given where nothing names a triple.
const DefaultTriple = "amdgcn-amd-amdhsa"

// RunLine is what the first compiling command of a lit test's RUN line asks for. It is read, never run.
type RunLine struct {
	Opt   bool     // whether the program is opt
	Flags []string // each as -name or -name=value
	Then  *RunLine // the llc that opt is piped into, if any
}

var (
	// harmless matches the options that only steer the compilation. Others can load code or write files.
	harmless = lazy.MustCompile(`^-(?:O[0-3sz]|(?:mtriple|march|mcpu|mattr|passes|run-pass|(?:start|stop)-(?:before|after)|global-isel(?:-abort)?|new-reg-bank-select|` +
		`enable-(?:ipra|misched|post-misched|[a-z-]+-fp-math)|denormal-fp-math(?:-f32)?|fp-contract|verify-machineinstrs|amdhsa-code-object-version|` +
		`(?:[sv]gpr-|wwm-)?regalloc|join-liveintervals|inline-threshold|opt-bisect-limit|(?:amdgpu|disable|misched|unroll)-[a-z0-9-]+)(?:=[\w.,+()<>;=-]*)?)$`)
	writesFile  = lazy.MustCompile(`^[^=]*(?:output|dump|dot|file|print|view)`)
	namesTarget = lazy.MustCompile(`^-(?:mtriple|march|mcpu|mattr)=`)
	takesValue  = lazy.MustCompile(`^-(?:o|filetype|mtriple|march|mcpu|mattr|fp-contract|denormal-fp-math(?:-f32)?|passes|run-pass|(?:start|stop)-(?:before|after))$`)
)

// ReadRunLine returns the first of [ReadRunLines], if there is any.
func ReadRunLine(text string) RunLine { return append(ReadRunLines(text), RunLine{})[0] }

// ReadRunLines returns the RUN lines that run llc or opt, or that name a target.
func ReadRunLines(text string) (lines []RunLine) {
	for commands := range strings.Lines(runCommands(text)) {
		var found *RunLine
		for command := range strings.SplitSeq(commands, "|") {
			words := strings.Fields(command)
			for len(words) > 0 && (words[0] == "not" || words[0] == "--crash") {
				words = words[1:]
			}
			if len(words) == 0 {
				continue
			}
			line := RunLineOf(words[1:])
			line.Opt = words[0] == "opt"
			switch {
			case found == nil && (line.Opt || words[0] == "llc" || cmp.Or(line.Value("mtriple"), line.Value("march"), line.Value("mcpu")) != ""):
				found = &line
			case found != nil && found.Opt && found.Then == nil && words[0] == "llc":
				found.Then = &line
			}
		}
		if found != nil {
			lines = append(lines, *found)
		}
	}
	return lines
}

// RunLineIn returns the RUN line that the configuration chooses.
func (c Config) RunLineIn(text string) (RunLine, error) {
	if c.RunLine == 0 {
		return ReadRunLine(text), nil
	}
	lines := ReadRunLines(text)
	if c.RunLine > len(lines) {
		return RunLine{}, fmt.Errorf("there is no RUN line %d: the input has %d that compile it", c.RunLine, len(lines))
	}
	return lines[c.RunLine-1], nil
}

// RunLine returns the one that is followed.
func (p *Pipeline) RunLine() RunLine {
	line, _ := p.config.RunLineIn(p.input.Text) // With has found it
	return line
}

// LegacyPass is the one of our passes that opt does not take in -passes.
const LegacyPass = "amdgpu-rewrite-out-arguments"

// OptFlag returns the option that has opt run a pass, or a pipeline of them.
func OptFlag(passes string) string {
	if passes == LegacyPass {
		return "-" + passes
	}
	return "-passes=" + passes
}

// LLVMFlags returns the settings that are LLVM's own options and are not at their defaults.
func (c Config) LLVMFlags() (flags []string) {
	for _, s := range Settings() {
		if value := s.Get(&c); (strings.HasPrefix(s.Name, "amdgpu-") || s.Name == "enable-ipra") && value != s.Get(new(DefaultConfig())) {
			flags = append(flags, "-"+s.Name+"="+value)
		}
	}
	return flags
}

// runCommands returns the RUN lines, each whole on one line and without quotes.
func runCommands(text string) string {
	var commands strings.Builder
	for {
		before, after, found := strings.Cut(text, "RUN:")
		if !found {
			return strings.NewReplacer(`'`, "", `"`, "").Replace(commands.String())
		}
		var line string
		line, text, _ = strings.Cut(after, "\n")
		if lead := strings.TrimSpace(before[strings.LastIndexByte(before, '\n')+1:]); lead == "" || strings.Trim(lead, ";#") != "" {
			continue
		}
		line, continued := strings.CutSuffix(strings.TrimSpace(line), `\`)
		commands.WriteString(line + " ")
		if !continued {
			commands.WriteString("\n")
		}
	}
}

// RunLineOf keeps those of a program's arguments that only steer the compilation.
func RunLineOf(words []string) (line RunLine) {
	for _, word := range JoinValues(words) {
		if harmless.MatchString(word) && !writesFile.MatchString(word) {
			line.Flags = append(line.Flags, word)
		}
	}
	return line
}

// JoinValues spells the options that choose the target, the passes and the output as -name=value, and gives all one dash.
func JoinValues(words []string) (joined []string) {
	for i := 0; i < len(words); i++ {
		word := words[i]
		if strings.HasPrefix(word, "--") {
			word = word[1:]
		}
		if takesValue.MatchString(word) && i+1 < len(words) {
			i++
			word += "=" + words[i]
		}
		joined = append(joined, word)
	}
	return joined
}

// Value returns that of a flag, or "".
func (r RunLine) Value(name string) string {
	for _, flag := range r.Flags {
		if value, ok := strings.CutPrefix(flag, "-"+name+"="); ok {
			return value
		}
	}
	return ""
}

// Features returns the lists of all its -mattr flags as one.
func (r RunLine) Features() string {
	var lists []string
	for _, flag := range r.Flags {
		if list, ok := strings.CutPrefix(flag, "-mattr="); ok {
			lists = append(lists, list)
		}
	}
	return strings.Join(lists, ",")
}

// Target returns the flags that choose the target.
func (r RunLine) Target() []string {
	return slices.DeleteFunc(slices.Clone(r.Flags), func(flag string) bool { return !namesTarget.MatchString(flag) })
}

// FollowRunLine gives a configuration the passes that a lit test's RUN line has opt run,
// and their options, as far as wavestep has them. It leaves alone what given reports.
func (c *Config) FollowRunLine(text string, given func(setting string) bool) {
	line, _ := c.RunLineIn(text) // opening the input reports one that it lacks
	for _, flag := range line.Flags {
		name, value, hasValue := strings.Cut(flag[1:], "=")
		if !hasValue {
			value = "true"
		}
		if !strings.HasPrefix(name, "amdgpu-") && name != "passes" && name != "enable-ipra" {
			continue
		}
		// What wavestep lacks keeps its default.
		changed := *c
		isSet := !given(name) && changed.Set(name, value) == nil
		if !isSet && line.Opt && !given("passes") {
			isSet = changed.Set("passes", name) == nil
		}
		if isSet {
			*c = changed
		}
	}
}
