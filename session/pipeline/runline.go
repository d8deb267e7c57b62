package pipeline

import (
	"cmp"
	"regexp"
	"strings"
)

// RunLine is what the first compiling command in a lit test's RUN lines asks for. It is read, never run.
type RunLine struct {
	Opt   bool     // whether the program is opt
	Flags []string // each as -name or -name=value
}

var (
	// harmless matches the options that only steer the compilation. Others can load code or write files.
	harmless = regexp.MustCompile(`^-(?:O[0-3sz]|(?:mtriple|march|mcpu|mattr|passes|run-pass|(?:start|stop)-(?:before|after)|global-isel(?:-abort)?|` +
		`enable-(?:ipra|misched|[a-z-]+-fp-math)|denormal-fp-math(?:-f32)?|fp-contract|verify-machineinstrs|amdgpu-[a-z0-9-]+)(?:=[\w.,+()<>;=-]*)?)$`)
	writesFile = regexp.MustCompile(`^[^=]*(?:output|dump|dot|file|print|view)`)
	takesValue = regexp.MustCompile(`^-(?:mtriple|march|mcpu|mattr|passes|run-pass|(?:start|stop)-(?:before|after))$`)
)

// ReadRunLine finds the first command that runs llc or opt, or that names a target.
func ReadRunLine(text string) RunLine {
	for command := range strings.SplitSeq(runCommands(text), "|") {
		words := strings.Fields(command)
		for len(words) > 0 && (words[0] == "not" || words[0] == "--crash") {
			words = words[1:]
		}
		if len(words) == 0 {
			continue
		}
		line := RunLineOf(words[1:])
		line.Opt = words[0] == "opt"
		if line.Opt || words[0] == "llc" || cmp.Or(line.Value("mtriple"), line.Value("march"), line.Value("mcpu")) != "" {
			return line
		}
	}
	return RunLine{}
}

// runCommands joins all RUN lines into one pipeline, without quotes.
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
			commands.WriteString("|")
		}
	}
}

// RunLineOf keeps those of a program's arguments that only steer the compilation.
func RunLineOf(words []string) (line RunLine) {
	for i, word := range words {
		if strings.HasPrefix(word, "--") {
			word = word[1:]
		}
		if takesValue.MatchString(word) && i+1 < len(words) {
			word += "=" + words[i+1]
		}
		if harmless.MatchString(word) && !writesFile.MatchString(word) {
			line.Flags = append(line.Flags, word)
		}
	}
	return line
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

// FollowRunLine gives a configuration the passes that a lit test's RUN line has opt run,
// and their options, as far as wavestep has them. It leaves alone what given reports.
func (c *Config) FollowRunLine(text string, given func(setting string) bool) {
	line := ReadRunLine(text)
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
