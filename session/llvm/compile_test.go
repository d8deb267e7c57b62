package llvm

import (
	"os"
	"os/exec"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"wavestep/session/pipeline"
)

func TestRunLine(t *testing.T) {
	for text, want := range map[string]string{
		"; RUN: llc -mtriple=amdgcn --mcpu gfx942 -O0 < %s | FileCheck %s":                    "-mtriple=amdgcn -mcpu=gfx942 -O0",
		"; RUN: sed s/a/b/ %s | not llc \\\n; RUN:   -mattr=+wavefrontsize64\n; RUN: llc -O1": "-mattr=+wavefrontsize64",
		"; RUN: opt -S -passes='function(licm)' -load-pass-plugin=x.so -o /x @more %s":        "-passes=function(licm)",
		"; RUN: llc -amdgpu-dump-hsa-metadata -mcpu=$(id) -stats-json; rm -r .":               "",
	} {
		if got := strings.Join(pipeline.ReadRunLine(text).Flags, " "); got != want {
			t.Errorf("%q gives %q, want %q", text, got, want)
		}
	}
}

func TestLaterOptionsWin(t *testing.T) {
	got := overriding(pipeline.JoinValues([]string{"-O0", "-march=amdgcn", "-mcpu=a", "-mtriple=amdgcn", "-mcpu=b", "--mcpu", "c", "-O3", "-run-pass", "a", "-run-pass=b"}))
	if want := []string{"-mtriple=amdgcn", "-mcpu=c", "-O3", "-run-pass=a,b"}; !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
}

func TestWithoutLLVM(t *testing.T) {
	t.Setenv("PATH", t.TempDir())
	_, err := Compile(t.Context(), pipeline.Input{}, Options{})
	_, _, errBitcode := Read(t.Context(), "-", strings.NewReader(bitcodeMagics[0]), Options{})
	for _, err := range []error{err, errBitcode} {
		if err == nil || !strings.Contains(err.Error(), "apt install llvm") {
			t.Errorf("got %v", err)
		}
	}
}

const llc = "llc-22"

func compileSample(t *testing.T, name, cpu string) (pipeline.Input, *Timeline) {
	t.Helper()
	if _, err := exec.LookPath(llc); err != nil {
		t.Skip(err)
	}
	in, _ := pipeline.ReadInput(pipeline.SamplePrefix+name, nil)
	run, err := Compile(t.Context(), in, Options{Config: pipeline.DefaultConfig(), LLC: llc, Args: []string{"-mcpu=" + cpu}})
	if err != nil || run.Fault() != nil {
		t.Fatal(err, run)
	}
	t.Cleanup(func() { _ = run.Close() })
	return in, first(t, run)
}

func TestPeakEqualsLLVMsOwn(t *testing.T) {
	for _, c := range [][2]string{{"spills", "gfx900"}, {"byte-vectors", "gfx942"}, {"divergent-loop", "gfx1100"}} {
		in, timeline := compileSample(t, c[0], c[1])
		checkAgainstDumps(t, timeline)
		text := in.Text
		for _, args := range [][]string{{"-stop-before=greedy"}, {"-x=mir", "-run-pass=amdgpu-print-rp", "-filetype=null"}} {
			cmd := exec.Command(llc, append(args, "-mcpu="+c[1])...)
			cmd.Stdin = strings.NewReader(text)
			out, err := cmd.CombinedOutput()
			text = string(out)
			if err != nil {
				t.Fatal(err, text)
			}
		}
		var want [2]int
		for _, m := range regexp.MustCompile(`(?m)^ +(\d+) +(\d+) `).FindAllStringSubmatch(text, -1) {
			for i := range want {
				n, _ := strconv.Atoi(m[1+i])
				want[i] = max(want[i], n)
			}
		}
		if r, err := timeline.measure(); err != nil || [2]int{r.SGPRs, r.VGPRs} != want || r.CPU != c[1] {
			t.Errorf("%v: LLVM has %v SGPRs and VGPRs, and the report is %v (%v)", c, want, r, err)
		}
	}
}

// Only some passes are printed, yet no change may be put down to another than made it.
func TestChosenPassesEqualAllPasses(t *testing.T) {
	scratch := t.TempDir()
	t.Setenv("TMPDIR", scratch)
	_, timeline := compileSample(t, "divergent-loop", "gfx1100")
	got, want := passNames(timeline), slices.Compact(passNames(first(t, mustRead(t, saved(t, "llc22-all")))))
	// The saved log shows under the next pass what loop-reduce did outside its loop.
	want = slices.DeleteFunc(want, func(name string) bool { return name == "mergeicmps" })
	if !slices.Equal(slices.Compact(got), want) {
		t.Errorf("got  %v\nwant %v", got, want)
	}
	if left, _ := os.ReadDir(scratch); len(left) > 0 {
		t.Errorf("%v is left behind", left)
	}
}
