package main

import (
	"bytes"
	"fmt"
	"log"
	"maps"
	"os"
	"slices"
	"strings"

	"wavestep/samples"
)

const outArguments = "amdgpu-rewrite-out-arguments"

var passes = []string{outArguments, "amdgpu-codegenprepare", "amdgpu-late-codegenprepare"}

// module is an input of the passes.
type module struct {
	name, cpu string
	text      []byte
}

// agreement counts the functions that either side of a pass changes.
type agreement struct{ equal, changed, refused int }

func (a agreement) String() string {
	text := fmt.Sprintf("%d of %d", a.equal, a.changed)
	if a.refused > 0 {
		text += fmt.Sprintf(" (%d runs left out)", a.refused)
	}
	return text
}

func (b *bench) printPasses() error {
	libclc, err := output(nil, b.opt, "-S", b.libclc)
	if err != nil {
		return err
	}
	var kernels, examples []module
	for _, cpu := range cpus {
		text, err := os.ReadFile(b.kernelsFor(cpu))
		if err != nil {
			return err
		}
		kernels = append(kernels, module{"kernels", cpu, text})
		for _, sample := range samples.All() {
			if strings.Contains(sample.Text, `target triple = "amdgcn`) {
				examples = append(examples, module{"sample:" + sample.Name, cpu, []byte(sample.Text)})
			}
		}
	}
	fmt.Printf("| input | `%s` |\n|---|--:|--:|--:|\n", strings.Join(passes, "` | `"))
	for _, row := range []struct {
		name    string
		modules []module
	}{{"libclc", []module{{"libclc", "gfx900", libclc}}}, {"kernels", kernels}, {"samples", examples}} {
		cells := make([]agreement, len(passes))
		for _, m := range row.modules {
			if err := b.compare(m, cells); err != nil {
				return fmt.Errorf("%s for %s: %w", m.name, m.cpu, err)
			}
		}
		fmt.Printf("| %s | %v | %v | %v |\n", row.name, cells[0], cells[1], cells[2])
	}
	fmt.Println()
	return nil
}

// compare puts a module through each pass on both sides, and adds the outcome to that pass's cell.
func (b *bench) compare(m module, cells []agreement) error {
	cpu := "--mcpu=" + m.cpu
	before, err := b.throughOpt(m.text, cpu)
	if err != nil {
		return err
	}
	for i, pass := range passes {
		flag := "--passes=" + pass
		if pass == outArguments {
			flag = "--" + pass // Only the old pass manager has it.
		}
		printed, err := output(m.text, b.opt, cpu, flag, "-S")
		var theirs map[string]string
		if err == nil {
			// The out-argument pass writes this pair, which LLVM's reader refuses; and nothing verifies its result.
			theirs, err = b.throughOpt(bytes.ReplaceAll(printed, []byte("private hidden "), []byte("private ")), cpu)
		}
		if err != nil {
			log.Printf("left out: opt fails or leaves invalid IR in %s on %s for %s", pass, m.name, m.cpu)
			cells[i].refused++
			continue
		}
		text, err := output(m.text, b.wavestep, "opt", "-", cpu, "--passes="+pass, "--bugs=llvm22")
		if err != nil {
			return err
		}
		ours, err := b.throughOpt(text, cpu)
		if err != nil {
			return err
		}
		names := slices.AppendSeq(slices.Collect(maps.Keys(theirs)), maps.Keys(ours))
		slices.Sort(names)
		for _, name := range slices.Compact(names) {
			if ours[name] != theirs[name] {
				log.Printf("differs: %s on @%s of %s for %s", pass, name, m.name, m.cpu)
				cells[i].changed++
			} else if ours[name] != before[name] {
				cells[i].changed++
				cells[i].equal++
			}
		}
	}
	return nil
}

// throughOpt returns the functions that opt prints, so that one printer words both sides.
func (b *bench) throughOpt(text []byte, args ...string) (map[string]string, error) {
	printed, err := output(text, b.opt, append(args, "-S")...)
	return functionsOf(string(printed)), err
}
