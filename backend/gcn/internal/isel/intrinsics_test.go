package isel_test

import (
	"fmt"
	"os"
	"os/exec"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"wavestep/backend/gcn/internal/gcntest"
	"wavestep/ir/target"
)

var (
	callPattern  = regexp.MustCompile(`^(ptr addrspace\(\d+\)|.*?) ([\w.]+)\((.*)\)$`)
	bareOperand  = regexp.MustCompile(`^(<[^>]*>|ptr addrspace\(\d\)|\w+)( inreg)?$`)
	oneRegister  = regexp.MustCompile(`\b([vsa])\d+(\.l)?\b`)
	someRegister = regexp.MustCompile(`\b([vsa])\[(\d+):(\d+)\]`)
)

// caller returns a function for a CPU that makes a call and stores its result.
func caller(cpu, call string) string {
	parts := callPattern.FindStringSubmatch(call)
	result, params, args := parts[1], []string{"ptr addrspace(1) %out"}, strings.Split(parts[3], ", ")
	for k, arg := range args {
		if bare := bareOperand.FindStringSubmatch(arg); bare != nil {
			params, args[k] = append(params, fmt.Sprintf("%s %%a%d", arg, k)), fmt.Sprintf("%s %%a%d", bare[1], k)
		}
	}
	body := fmt.Sprintf("call %s @llvm.amdgcn.%s(%s)", result, parts[2], strings.Join(args, ", "))
	if result != "void" {
		body = fmt.Sprintf("%%r = %s\nstore %s %%r, ptr addrspace(1) %%out", body, result)
	}
	return fmt.Sprintf("target triple = \"amdgcn-amd-amdhsa\"\ndefine void @f(%s) \"target-cpu\"=%q {\n%s\nret void\n}\n",
		strings.Join(params, ", "), cpu, body)
}

// withoutRegisters leaves of each register its bank and its size.
func withoutRegisters(assembly string) string {
	bank := strings.NewReplacer("a", "v").Replace
	assembly = oneRegister.ReplaceAllStringFunc(assembly, func(name string) string { return bank(name[:1]) })
	return someRegister.ReplaceAllStringFunc(assembly, func(name string) string {
		parts := someRegister.FindStringSubmatch(name)
		first, _ := strconv.Atoi(parts[2])
		last, _ := strconv.Atoi(parts[3])
		return fmt.Sprint(bank(parts[1]), last-first+1)
	})
}

// TestIntrinsics holds our choice of opcode and modifiers to testdata/intrinsics.txt, and llc's too if it is installed.
func TestIntrinsics(t *testing.T) {
	llc, _ := exec.LookPath("llc-22")
	for line := range strings.Lines(string(must(os.ReadFile("testdata/intrinsics.txt"))(t))) {
		fields := strings.Split(strings.TrimSpace(line), " | ")
		if len(fields) != 3 || line[0] == '#' {
			continue
		}
		for cpu := range strings.FieldsSeq(fields[0]) {
			t.Run(cpu+" "+fields[1], func(t *testing.T) {
				t.Parallel()
				text, want := caller(cpu, fields[1]), fields[2]
				build, err := gcntest.Compile(text, target.Defaults())
				if words, refused := strings.CutPrefix(want, "refused: "); refused || err != nil {
					if !refused || err == nil || !strings.Contains(err.Error(), words) {
						t.Fatalf("got %v, want %s", err, want)
					}
					return
				}
				listings := map[string]string{"we": build.Assembly}
				if llc != "" {
					cmd := exec.Command(llc, "-mcpu="+cpu)
					cmd.Stdin = strings.NewReader(text)
					listings["llc"] = string(must(cmd.Output())(t))
				}
				for who, listing := range listings {
					if code, _, _ := strings.Cut(withoutRegisters(listing), ".Lfunc_end"); !strings.Contains(code, "\t"+want+"\n") {
						t.Errorf("%s made no %s:\n%s", who, want, code)
					}
				}
			})
		}
	}
}
