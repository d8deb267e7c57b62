//go:build linux

// Measure builds wavestep, runs it side by side with LLVM, and prints the table of
// docs/performance.md. Run it from the top of the repository.
package main

import (
	"bufio"
	"flag"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// meter holds what the rows have in common.
type meter struct {
	module, kernels   string
	objects, objdump  string
	wavestep, scratch string
	clang, opt, llc   string
	rounds            int
	byCPU             bool
}

func main() {
	log.SetFlags(0)
	var m meter
	flag.StringVar(&m.module, "module", "", "a large .ll `file`, in place of libclc")
	flag.StringVar(&m.kernels, "kernels", "", "`folders` of .ll files with commas between, each for gfx900 or, as in kernels.gfx942, for the CPU after a dot; in place of "+kernelSource)
	flag.StringVar(&m.objects, "objects", "", "a `folder` of code objects, each with its CPU in its name; without it, its row is left out")
	flag.StringVar(&m.objdump, "objdump", "llvm-objdump-22", "LLVM's llvm-objdump")
	flag.StringVar(&m.clang, "clang", "clang-22", "LLVM's clang")
	flag.StringVar(&m.opt, "opt", "opt-22", "LLVM's opt")
	flag.StringVar(&m.llc, "llc", "llc-22", "LLVM's llc")
	flag.IntVar(&m.rounds, "rounds", 3, "how often to run each command")
	flag.BoolVar(&m.byCPU, "cpu", false, "compare CPU time instead of wall time, on a busy machine")
	only := flag.String("only", "", "measure only the `group` module, kernels, events, objects, step or growth")
	flag.Parse()
	m.rounds = max(m.rounds, 1)
	if err := m.printTable(*only); err != nil {
		log.Fatal(err)
	}
}

func (m *meter) printTable(only string) (err error) {
	if m.scratch, err = os.MkdirTemp("", "wavestep-measure"); err != nil {
		return err
	}
	defer os.RemoveAll(m.scratch) //nolint:errcheck // a temporary folder
	m.wavestep = filepath.Join(m.scratch, "wavestep")
	if _, err := (work{{"env", "CGO_ENABLED=0", "go", "build", "-o", m.wavestep, "wavestep"}}).run(); err != nil {
		return err
	}
	fmt.Println("| work | wavestep | against | ratio | at most | |\n|---|--:|--:|--:|--:|---|")
	for _, group := range []struct {
		name  string
		steps []func() error
	}{
		{"module", []func() error{m.makeModule, m.moduleRows}},
		{"kernels", []func() error{m.makeKernels, m.kernelRows}},
		{"events", []func() error{m.makeKernels, m.eventRows}},
		{"objects", []func() error{m.objectRows}},
		{"step", []func() error{stepRows}},
		{"growth", []func() error{m.growthRows}},
	} {
		for _, step := range group.steps {
			if only != "" && only != group.name {
				break
			}
			if err := step(); err != nil {
				return err
			}
		}
	}
	return nil
}

func (m *meter) moduleRows() error {
	function, err := lastFunction(m.module)
	if err != nil {
		return err
	}
	const passes = "--passes=amdgpu-codegenprepare,amdgpu-late-codegenprepare"
	costs, err := sideBySide(m.rounds,
		work{{m.wavestep, "opt", "--mcpu=gfx900", passes, m.module}},
		work{{m.opt, "-S", "--mcpu=gfx900", passes, m.module}},
		work{{m.wavestep, "debug", m.module, "--function", function, "--batch", "--ex", "step", "--ex", "print ir"}},
		work{{m.opt, "--passes=verify", "--disable-output", m.module}})
	if err != nil {
		return err
	}
	m.timeRow("`opt` on the module, against `opt`", costs[0], costs[1], 0.35)
	memoryRow("the same", costs[0], costs[1], 2.5)
	m.timeRow("first stop in its last function, against `opt` reading it", costs[2], costs[3], 0.25)
	return nil
}

// lastFunction reads line by line, since a child's peak memory counts from its parent's.
func lastFunction(module string) (name string, err error) {
	file, err := os.Open(module)
	if err != nil {
		return "", err
	}
	defer file.Close() //nolint:errcheck // only read
	definition := regexp.MustCompile(`^define [^@]*@([\w.]+)\(`)
	lines := bufio.NewScanner(file)
	lines.Buffer(nil, 1<<30)
	for lines.Scan() {
		if match := definition.FindSubmatch(lines.Bytes()); match != nil {
			name = string(match[1])
		}
	}
	return name, lines.Err()
}

// onEach returns the work of a command on each file of a folder that matches a pattern.
func onEach(folder, pattern string, args ...string) (w work) {
	files, _ := filepath.Glob(filepath.Join(folder, pattern))
	for _, file := range files {
		w = append(w, append(slices.Clip(args), file))
	}
	return w
}

func (m *meter) kernelRows() error {
	for folder := range strings.SplitSeq(m.kernels, ",") {
		cpu := "gfx900"
		if _, number, named := strings.Cut(filepath.Base(folder), ".gfx"); named {
			cpu = "gfx" + number
		}
		with := func(args ...string) work { return onEach(folder, "*.ll", append(args, "--mcpu="+cpu, "-o", "-")...) }
		llc := with(m.llc)
		if llc == nil {
			return fmt.Errorf("%s has no .ll file", folder)
		}
		costs, err := sideBySide(m.rounds, with(m.wavestep, "compile"), with(m.wavestep, "trace"), llc)
		if err != nil {
			return err
		}
		m.timeRow(fmt.Sprintf("`compile` on %d files for %s, against `llc`", len(llc), cpu), costs[0], costs[2], 0.12)
		m.timeRow("`trace` on them, against `llc` with no dumps", costs[1], costs[2], 0.25)
	}
	return nil
}

func (m *meter) objectRows() error {
	const simulated = "*gfx[91]*"
	objdump := onEach(m.objects, simulated, m.objdump, "-d")
	if m.objects == "" {
		return nil
	} else if objdump == nil {
		return fmt.Errorf("%s has no file named %s", m.objects, simulated)
	}
	costs, err := sideBySide(m.rounds, onEach(m.objects, simulated, m.wavestep, "disassemble"), objdump)
	if err == nil {
		m.timeRow(fmt.Sprintf("`disassemble` on %d code objects, against `llvm-objdump`", len(objdump)), costs[0], costs[1], 0.5)
	}
	return err
}

var retainedResult = regexp.MustCompile(`([\d.]+) B/event\s+([\d.]+) added-B/event`)

// eventRows runs the benchmark of retained memory on the first folder of kernels.
func (m *meter) eventRows() error {
	first, _, _ := strings.Cut(m.kernels, ",")
	folder, err := filepath.Abs(first)
	if err != nil {
		return err
	}
	report, err := exec.Command("go", "test", "wavestep/samples/shapes", "-run=^$", "-bench=Retained/kernels", "-benchtime=1x", "-kernels", folder).CombinedOutput()
	result := retainedResult.FindStringSubmatch(string(report))
	if result == nil {
		return fmt.Errorf("the benchmark gave no result: %w\n%s", err, report)
	}
	all, _ := strconv.ParseFloat(result[1], 64) // the pattern takes only numbers
	row("memory of a timeline for each event, of which recording adds "+result[2]+" bytes", "%.0f bytes", all, 200, 1)
	return nil
}
