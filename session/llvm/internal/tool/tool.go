// Package tool finds and starts LLVM's programs, always with a list of arguments and never through a shell.
package tool

import (
	"context"
	"fmt"
	"io"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"sync"

	"wavestep/ir/lazy"
)

// The versions whose names, such as llc-22, are looked for.
const newest, oldest = 30, 14

// Program is the path of an installed program.
type Program string

// Find returns the newest program of a name on PATH, with a version in its name or without.
// A distribution's plain llc is often years older than the llc-N beside it.
func Find(ctx context.Context, name string) (Program, error) {
	plain, noPlain := At(name)
	for version := newest; version >= oldest; version-- {
		if versioned, err := At(fmt.Sprint(name, "-", version)); err == nil {
			if own, err := plain.Version(ctx); err != nil || own < version {
				return versioned, nil
			}
			break
		}
	}
	if noPlain == nil {
		return plain, nil
	}
	provider := "llvm"
	if name == "clang" {
		provider = name
	}
	return "", fmt.Errorf("%s is not on PATH; install it (on Debian and Ubuntu, `apt install %s`), or add ROCm's llvm/bin to PATH", name, provider)
}

// At returns the program at a path, or of an exact name on PATH.
func At(path string) (Program, error) {
	found, err := exec.LookPath(path)
	if err != nil {
		return "", fmt.Errorf("cannot run %s: %w", path, err)
	}
	return Program(found), nil
}

// Name returns the program's name without its folder.
func (p Program) Name() string { return filepath.Base(string(p)) }

// Beside returns another program of the same installation as llc: opt-19 for llc-19.
func (p Program) Beside(name string) (Program, error) {
	if strings.Contains(p.Name(), "llc") {
		name = strings.Replace(p.Name(), "llc", name, 1)
	}
	return At(filepath.Dir(string(p)) + string(filepath.Separator) + name) // Join would drop a leading dot
}

// Run runs the program on a text.
func (p Program) Run(ctx context.Context, input string, stdout, stderr io.Writer, args ...string) error {
	cmd := exec.CommandContext(ctx, string(p), args...)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = strings.NewReader(input), stdout, stderr
	err := cmd.Run()
	if ctx.Err() != nil {
		return ctx.Err()
	}
	return err
}

// maxMessage is how much of a program's complaint an error quotes, in bytes.
const maxMessage = 2000

// Output runs the program on a text, and returns what it wrote. A failure has the program's own message.
func (p Program) Output(ctx context.Context, input string, args ...string) (string, error) {
	var out, complaint strings.Builder
	if err := p.Run(ctx, input, &out, &complaint, args...); err != nil {
		return "", p.failure(err, complaint.String())
	}
	return out.String(), nil
}

func (p Program) failure(err error, complaint string) error {
	return fmt.Errorf("%s failed (%w):\n%s", p.Name(), err, strings.TrimSpace(complaint[:min(len(complaint), maxMessage)]))
}

// answers holds what [Program.Ask] has heard, by the command line and its input.
var answers sync.Map

// Ask returns all that the program prints for a question about itself. A reduction asks the same hundreds of times.
func (p Program) Ask(ctx context.Context, input string, args ...string) (string, error) {
	question := strings.Join(append([]string{string(p), input}, args...), "\x00")
	if answer, ok := answers.Load(question); ok {
		return answer.(string), nil
	}
	var answer strings.Builder
	if err := p.Run(ctx, input, &answer, &answer, args...); err != nil {
		return "", p.failure(err, answer.String())
	}
	answers.Store(question, answer.String())
	return answer.String(), nil
}

var versionLine = lazy.MustCompile(`(?:LLVM|clang) version (\d+)`)

// Version returns the major version of LLVM that the program belongs to.
func (p Program) Version(ctx context.Context) (int, error) {
	text, err := p.Ask(ctx, "", "--version")
	if err != nil {
		return 0, err
	}
	m := versionLine.FindStringSubmatch(text)
	if m == nil {
		return 0, fmt.Errorf("%s is not one of LLVM's programs: its --version names no LLVM", p)
	}
	return strconv.Atoi(m[1])
}
