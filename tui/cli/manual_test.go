package cli

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"wavestep/backend"
	"wavestep/ir/target"
	"wavestep/session/check"
	"wavestep/session/diff"
	"wavestep/session/llvm"
	"wavestep/session/report"
	"wavestep/session/transcript"
	"wavestep/session/view"
)

// example matches a fenced block, with its language and file name, or else a whole command within a sentence.
var example = regexp.MustCompile("(?s)```(\\w*) ?(\\S*)\n(.*?)```|`(wavestep [^`]*(?:sample:|kernel\\.ll)[^`]*)`")

func manualPages(t *testing.T) []string {
	pages, _ := filepath.Glob("../../docs/*.md")
	passPages, _ := filepath.Glob("../../docs/passes/*.md")
	if len(pages) == 0 || len(passPages) == 0 {
		t.Fatal("there is no manual")
	}
	return slices.Concat(pages, passPages, []string{"../../README.md"})
}

func TestLinksInTheManualLeadSomewhere(t *testing.T) {
	link, heading := regexp.MustCompile(`\]\(([^():#]*)(?:#([^()]+))?\)`), regexp.MustCompile(`(?m)^#+ (.*)`)
	punctuation, readme := regexp.MustCompile(`[^\w -]`), readPage(t, "../../README.md")
	for _, page := range manualPages(t) {
		if name := strings.TrimPrefix(page, "../../"); name != "README.md" && !strings.Contains(readme, "("+name+")") {
			t.Errorf("the README does not list %s", name)
		}
		for _, match := range link.FindAllStringSubmatch(readPage(t, page), -1) {
			file, anchor := filepath.Join(filepath.Dir(page), cmp.Or(match[1], filepath.Base(page))), match[2]
			isAnchor := func(heading []string) bool {
				return strings.ReplaceAll(punctuation.ReplaceAllString(strings.ToLower(heading[1]), ""), " ", "-") == anchor
			}
			if _, err := os.Stat(file); err != nil || anchor != "" && !slices.ContainsFunc(heading.FindAllStringSubmatch(readPage(t, file), -1), isAnchor) {
				t.Errorf("%s: %s leads nowhere", page, match[0])
			}
		}
	}
}

func TestExamplesInTheManual(t *testing.T) {
	files := readPage(t, "testdata/manual.txtar")
	var scripts []string
	for _, page := range manualPages(t) {
		path := filepath.Join(t.TempDir(), filepath.Base(page)+".txtar")
		if err := os.WriteFile(path, []byte(scriptOf(t, page)+files), 0o666); err != nil {
			t.Fatal(err)
		}
		scripts = append(scripts, path)
	}
	runScripts(t, scripts)
}

// scriptOf turns a page into a script. A block of text holds lines that the last command
// above it prints, and a block with a name after its language is a file.
func scriptOf(t *testing.T, page string) string {
	var commands, files, condition string
	for _, match := range example.FindAllStringSubmatch(readPage(t, page), -1) {
		switch language, name, block, inline := match[1], match[2], match[3], match[4]; {
		case inline != "":
			commands += scriptLine(strings.ReplaceAll(inline, "\n", " "))
		case name != "":
			files += "-- " + name + " --\n" + block
		case language == "sh":
			for line := range strings.Lines(block) {
				commands, condition = commands+scriptLine(line), conditionOf(line)
			}
		case language == "text":
			for line := range strings.Lines(block) {
				commands += condition + "shows '" + strings.ReplaceAll(strings.TrimSpace(line), "'", "''") + "'\n"
			}
		default:
			t.Errorf("%s has a block that is no command, output or file:\n%s", page, block)
		}
	}
	return commands + files
}

// scriptLine runs an example without a screen, and only where what it needs is installed.
// It leaves out those that build, test or measure wavestep.
func scriptLine(example string) string {
	command, comment, _ := strings.Cut(strings.TrimSpace(example), "  # ")
	program, args, _ := strings.Cut(strings.Replace(command, "go run . ", "wavestep ", 1), " ")
	if program == "clang" {
		return "[exec:clang-22] exec clang-22 " + args + "\nwavestep compile kernel.ll\n"
	} else if program == "llc" {
		return "[exec:llc-22] exec llc-22 " + args + "\n"
	} else if program != "wavestep" {
		return ""
	}
	subcommand, status := strings.Fields(args)[0], exitOK
	if !slices.ContainsFunc(newRoot().Commands(), func(c *cobra.Command) bool { return c.Name() == subcommand }) {
		args = "--batch " + args
	}
	if comment == "fails" || subcommand == "diff" || subcommand == "check" && strings.Contains(args, "--bugs") {
		status = exitFailure // The last two find a difference.
	}
	return fmt.Sprintf("%sexits %d %s\n", conditionOf(args), status, args)
}

// conditionOf returns the programs that a command needs, as a script says it.
func conditionOf(command string) (condition string) {
	if strings.Contains(command, "llvm=") || strings.Contains(command, "--llvm") || strings.Contains(command, "kernel.mir") {
		condition = "[exec:llc-22] "
	}
	if strings.Contains(command, ".hip ") {
		condition += "[exec:clang-22] "
	}
	return condition
}

func readPage(t *testing.T, path string) string {
	text, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

func TestManualListsEverySubcommandAndFlag(t *testing.T) {
	page := readPage(t, "../../docs/commands.md")
	for _, cmd := range append(newRoot().Commands(), &cobra.Command{Use: "completion"}) {
		if !strings.Contains(page, "`wavestep "+cmd.Name()) {
			t.Errorf("the manual lacks the subcommand %s", cmd.Name())
		}
		cmd.Flags().VisitAll(func(flag *pflag.Flag) {
			if !strings.Contains(page, "--"+flag.Name) {
				t.Errorf("the manual lacks --%s of %s", flag.Name, cmd.Name())
			}
		})
	}
}

func TestManualHasEachOptionsHelpAndDefault(t *testing.T) {
	page, defaults := readPage(t, "../../docs/commands.md"), target.Defaults()
	for _, setting := range target.Settings() {
		row := fmt.Sprintf("| `--%s` | %s", setting.Name, setting.Help)
		if value := setting.Get(&defaults); value != "false" {
			row += " (default " + value + ")"
		}
		if strings.HasPrefix(setting.Name, "amdgpu-") && !strings.Contains(page, row+" |") {
			t.Errorf("the manual lacks the row\n%s |", row)
		}
	}
}

func TestManualListsTheGCNStagesInOrder(t *testing.T) {
	cpu, err := target.Lookup("gfx900")
	if err != nil {
		t.Fatal(err)
	}
	var names []string
	for _, stage := range backend.Stages(cpu) {
		names = append(names, fmt.Sprintf("`%s`", stage.Name))
	}
	rows := regexp.MustCompile(`(?m)^\| ` + strings.Join(names, `(?:, | \|.*\n\| )`) + ` \|.*\n\n`)
	if !rows.MatchString(readPage(t, "../../docs/gcn.md")) {
		t.Errorf("gcn.md has no table of just the stages %v", names)
	}
}

func TestManualListsEveryJSONField(t *testing.T) {
	for format, name := range map[reflect.Type]string{
		reflect.TypeFor[check.Verdict]():     "check.md",
		reflect.TypeFor[llvm.Report]():       "llvm.md",
		reflect.TypeFor[report.Line]():       "report.md",
		reflect.TypeFor[view.Ran]():          "report.md",
		reflect.TypeFor[diff.Figure]():       "transcripts.md",
		reflect.TypeFor[transcript.Header](): "transcripts.md",
		reflect.TypeFor[transcript.Inputs](): "transcripts.md",
		reflect.TypeFor[transcript.Record](): "transcripts.md",
	} {
		page := readPage(t, "../../docs/"+name)
		for field := range format.Fields() {
			if key, _, _ := strings.Cut(field.Tag.Get("json"), ","); key != "" && key != "-" && !strings.Contains(page, "`"+key+"`") {
				t.Errorf("%s lacks the field %s of %v", name, key, format)
			}
		}
	}
}

func TestThePagesOfPassesNameOnlyRealSwitches(t *testing.T) {
	tables, rows := regexp.MustCompile(`(?m)^\| switch \|.*\n(?:\|.*\n)+`), regexp.MustCompile("(?m)^\\| `([^`]+)`")
	for _, pass := range []string{"codegenprepare", "late-codegenprepare", "out-arguments"} {
		found := rows.FindAllStringSubmatch(tables.FindString(readPage(t, "../../docs/passes/"+pass+".md")), -1)
		if found == nil {
			t.Errorf("the page of %s has no table of switches", pass)
		}
		for _, row := range found {
			if !slices.ContainsFunc(target.AllBugs(), func(bug target.Bug) bool { return bug.String() == row[1] }) {
				t.Errorf("%s: there is no switch %s", pass, row[1])
			}
		}
	}
}
