package cli

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
)

var example = regexp.MustCompile("(?s)```(sh|text)\n(.*?)```")

// A block of text holds lines that the last command above it prints.
func TestExamplesInTheManual(t *testing.T) {
	pages, err := filepath.Glob("../../docs/*.md")
	files, filesErr := os.ReadFile("testdata/manual.txtar")
	if err := cmp.Or(err, filesErr); err != nil || len(pages) == 0 {
		t.Fatalf("no manual: %v", err)
	}
	var scripts []string
	for _, page := range pages {
		text, err := os.ReadFile(page)
		var script []byte
		for _, match := range example.FindAllStringSubmatch(string(text), -1) {
			for line := range strings.Lines(match[2]) {
				if match[1] == "text" {
					script = fmt.Appendf(script, "stdout '%s'\n", strings.ReplaceAll(regexp.QuoteMeta(strings.TrimSpace(line)), "'", "''"))
				} else if args, ok := strings.CutPrefix(line, "wavestep "); ok {
					script = append(script, scriptLine(args)...)
				}
			}
		}
		path := filepath.Join(t.TempDir(), filepath.Base(page)+".txtar")
		if err := cmp.Or(err, os.WriteFile(path, append(script, files...), 0o666)); err != nil {
			t.Fatal(err)
		}
		scripts = append(scripts, path)
	}
	runScripts(t, scripts)
}

// scriptLine runs an example without a screen, and only where what it needs is installed.
func scriptLine(example string) string {
	args, _, _ := strings.Cut(strings.TrimSpace(example), "  #")
	subcommand, condition, status := strings.Fields(args)[0], "", exitOK
	if !slices.ContainsFunc(newRoot().Commands(), func(c *cobra.Command) bool { return c.Name() == subcommand }) {
		args = "--batch " + args
	}
	if strings.Contains(args, "llvm=") || strings.Contains(args, "--llvm") {
		condition = "[exec:llc-22] "
	}
	if subcommand == "diff" || subcommand == "check" && strings.Contains(args, "--bugs") {
		status = exitFailure // It finds a difference.
	}
	return fmt.Sprintf("%sexits %d %s\n", condition, status, args)
}

func TestManualListsEverySubcommandAndFlag(t *testing.T) {
	page, err := os.ReadFile("../../docs/commands.md")
	if err != nil {
		t.Fatal(err)
	}
	for _, cmd := range append(newRoot().Commands(), &cobra.Command{Use: "completion"}) {
		if !strings.Contains(string(page), "`wavestep "+cmd.Name()) {
			t.Errorf("the manual lacks the subcommand %s", cmd.Name())
		}
		cmd.Flags().VisitAll(func(flag *pflag.Flag) {
			if !strings.Contains(string(page), "--"+flag.Name) {
				t.Errorf("the manual lacks --%s of %s", flag.Name, cmd.Name())
			}
		})
	}
}
