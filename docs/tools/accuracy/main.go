// Accuracy builds wavestep, holds it against LLVM 22, and prints the tables of docs/accuracy.md.
// Run it from the top of the repository.
package main

import (
	"bytes"
	"flag"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
)

const (
	source   = "docs/tools/accuracy/kernels.cl"
	launches = "docs/tools/accuracy/launches.json"
)

var cpus = []string{"gfx900", "gfx90a", "gfx942", "gfx950", "gfx1030", "gfx1100", "gfx1200"}

// bench holds the programs, and a folder for the files that they pass on.
type bench struct {
	wavestep, clang, opt, llc string
	libclc, scratch           string
}

func main() {
	log.SetFlags(0)
	var b bench
	flag.StringVar(&b.clang, "clang", "clang-22", "LLVM's clang")
	flag.StringVar(&b.opt, "opt", "opt-22", "LLVM's opt")
	flag.StringVar(&b.llc, "llc", "llc-22", "LLVM's llc")
	flag.StringVar(&b.libclc, "libclc", "/usr/lib/clc/amdgcn-amd-amdhsa.bc", "the `bitcode` of libclc")
	only := flag.String("only", "", "print only the `table` passes or code")
	flag.Parse()
	if err := b.printTables(*only); err != nil {
		log.Fatal(err)
	}
}

func (b *bench) printTables(only string) (err error) {
	if only != "" && only != "passes" && only != "code" {
		return fmt.Errorf("-only takes passes or code, not %q", only)
	}
	if b.scratch, err = os.MkdirTemp("", "wavestep-accuracy"); err != nil {
		return err
	}
	defer os.RemoveAll(b.scratch) //nolint:errcheck // a temporary folder
	b.wavestep = filepath.Join(b.scratch, "wavestep")
	if _, err := output(nil, "go", "build", "-o", b.wavestep, "wavestep"); err != nil {
		return err
	}
	for _, cpu := range cpus {
		// Without internalizing, clang keeps a callable copy of each kernel, which would count twice.
		_, err := output(nil, b.clang, "--target=amdgcn-amd-amdhsa", "-mcpu="+cpu, "-nogpulib", "-cl-std=CL2.0", "-O2",
			"-mllvm", "-amdgpu-internalize-symbols", "-S", "-emit-llvm", source, "-o", b.kernelsFor(cpu))
		if err != nil {
			return err
		}
	}
	if only != "code" {
		if err := b.printPasses(); err != nil {
			return err
		}
	}
	if only != "passes" {
		return b.printCode()
	}
	return nil
}

// kernelsFor returns the path of the kernels' IR for a CPU.
func (b *bench) kernelsFor(cpu string) string { return filepath.Join(b.scratch, cpu+".ll") }

// output runs a program, and returns what it printed even if it fails.
func output(input []byte, program string, args ...string) ([]byte, error) {
	var complaint bytes.Buffer
	cmd := exec.Command(program, args...)
	cmd.Stdin, cmd.Stderr = bytes.NewReader(input), &complaint
	printed, err := cmd.Output()
	if err != nil {
		err = fmt.Errorf("%v: %w\n%s", cmd, err, &complaint)
	}
	return printed, err
}
