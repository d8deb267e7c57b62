package llvm

import (
	"regexp"
	"strings"

	"wavestep/session/pipeline"
)

// runLine is what a lit test's first RUN line with llc or opt asks for. It is read, never run.
type runLine struct {
	opt   bool
	flags []string // each as -name or -name=value
}

var (
	runDirective = regexp.MustCompile(`(?m)^[ \t]*[;#] *RUN:(.*)$`)
	// harmless matches the options that only steer the compilation. Others can load code or write files.
	harmless = regexp.MustCompile(`^-(?:O[0-3sz]|(?:mtriple|march|mcpu|mattr|passes|run-pass|(?:start|stop)-(?:before|after)|global-isel(?:-abort)?|` +
		`enable-(?:ipra|misched|[a-z-]+-fp-math)|denormal-fp-math(?:-f32)?|fp-contract|verify-machineinstrs|amdgpu-[a-z0-9-]+)(?:=[\w.,+()<>;=-]*)?)$`)
	writesFile = regexp.MustCompile(`^[^=]*(?:output|dump|dot|file|print|view)`)
	takesValue = regexp.MustCompile(`^-(?:mtriple|march|mcpu|mattr|passes|run-pass|(?:start|stop)-(?:before|after))$`)
)

func readRunLine(text string) runLine {
	if !strings.Contains(text, "RUN:") {
		return runLine{}
	}
	var commands strings.Builder
	for _, m := range runDirective.FindAllStringSubmatch(text, -1) {
		line, continued := strings.CutSuffix(strings.TrimSpace(m[1]), `\`)
		if commands.WriteString(line + " "); !continued {
			commands.WriteString("|")
		}
	}
	for command := range strings.SplitSeq(strings.NewReplacer(`'`, "", `"`, "").Replace(commands.String()), "|") {
		words := strings.Fields(command)
		for len(words) > 0 && (words[0] == "not" || words[0] == "--crash") {
			words = words[1:]
		}
		if len(words) > 0 && (words[0] == "llc" || words[0] == "opt") {
			return runLine{words[0] == "opt", harmlessAmong(words[1:])}
		}
	}
	return runLine{}
}

func harmlessAmong(words []string) (flags []string) {
	for i, word := range words {
		if strings.HasPrefix(word, "--") {
			word = word[1:]
		}
		if takesValue.MatchString(word) && i+1 < len(words) {
			word += "=" + words[i+1]
		}
		if harmless.MatchString(word) && !writesFile.MatchString(word) {
			flags = append(flags, word)
		}
	}
	return flags
}

// value returns that of a flag, or "".
func (r runLine) value(name string) string {
	for _, flag := range r.flags {
		if value, ok := strings.CutPrefix(flag, "-"+name+"="); ok {
			return value
		}
	}
	return ""
}

// FollowRunLine gives a configuration the passes that a lit test's RUN line has opt run,
// and their options, as far as wavestep has them. It leaves alone what given reports.
func FollowRunLine(config *pipeline.Config, text string, given func(setting string) bool) {
	line := readRunLine(text)
	for _, flag := range line.flags {
		name, value, hasValue := strings.Cut(flag[1:], "=")
		if !hasValue {
			value = "true"
		}
		if !strings.HasPrefix(name, "amdgpu-") && name != "passes" && name != "enable-ipra" {
			continue
		}
		// What wavestep lacks keeps its default.
		if changed := *config; !given(name) && changed.Set(name, value) == nil || line.opt && !given("passes") && changed.Set("passes", name) == nil {
			*config = changed
		}
	}
}
