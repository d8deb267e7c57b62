//go:build linux

package main

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"

	"wavestep/samples/shapes"
)

var stepResult = regexp.MustCompile(`BenchmarkStep/(\w+)/(\d+)/([a-z]+)\S*\s+\d+\s+([\d.]+) ns/op`)

// stepRows runs the screen's benchmark, which takes each shape at one size and then at ten times that.
func stepRows() error {
	report, err := exec.Command("go", "test", "-run=^$", "-bench=^BenchmarkStep$", "-benchtime=300x", "wavestep/tui").CombinedOutput()
	if err != nil {
		return fmt.Errorf("%w\n%s", err, report)
	}
	small := map[string]float64{}
	for _, result := range stepResult.FindAllStringSubmatch(string(report), -1) {
		name, parts := "a step in "+result[3]+", "+strings.ReplaceAll(result[1], "_", " "), result[2]
		nanoseconds, err := strconv.ParseFloat(result[4], 64)
		if err != nil {
			return err
		}
		if against, ok := small[name]; ok {
			row(name+": "+parts+" against a tenth", "%.2f ms", nanoseconds/1e6, against/1e6, 2)
		}
		small[name] = nanoseconds
	}
	return nil
}

func (m *meter) growthRows() (err error) {
	for _, shape := range shapes.All {
		for _, command := range []string{"compile", "trace"} {
			err = errors.Join(err, m.grow(fmt.Sprintf("`%s`, %s", command, shape.Name), shape.Size, shape.Text, command))
		}
	}
	kernel, code := filepath.Join(m.scratch, "mirror.ll"), filepath.Join(m.scratch, "mirror.s")
	err = errors.Join(err, os.WriteFile(kernel, []byte(mirror), 0o666))
	_, uncompiled := work{{m.wavestep, "compile", kernel, "-o", code}}.run()
	return errors.Join(err, uncompiled,
		m.grow("`run` of IR with findings, work-groups", 500, mirrorLaunch, "run", kernel, "--json", "--launch"),
		m.grow("`run` of its code", 500, mirrorLaunch, "run", code, "--json", "--launch"),
		m.grow("`reduce`, idle instructions", 300, buriedFault, "reduce", "--bugs=div-narrow-sign", "-o", "-"))
}

// grow prints the time and memory of a command on a text of ten times some size, against those at that size.
func (m *meter) grow(name string, size int, text func(int) string, args ...string) error {
	var works []work
	for _, size := range []int{10 * size, size} {
		file := filepath.Join(m.scratch, strconv.Itoa(size))
		if err := os.WriteFile(file, []byte(text(size)), 0o666); err != nil {
			return err
		}
		works = append(works, work{append(append([]string{m.wavestep}, args...), file)})
	}
	costs, err := sideBySide(m.rounds, works...)
	if err == nil {
		m.timeRow(fmt.Sprintf("%s: %d against %d", name, 10*size, size), costs[0], costs[1], 15)
		memoryRow("the same", costs[0], costs[1], 15)
	}
	return err
}

// mirror reverses each group's part of a buffer through LDS.
const mirror = `target triple = "amdgcn-amd-amdhsa"
@tile = addrspace(3) global [256 x i32] poison

define amdgpu_kernel void @mirror(ptr addrspace(1) %data) {
  %lane = call i32 @llvm.amdgcn.workitem.id.x()
  %group = call i32 @llvm.amdgcn.workgroup.id.x()
  %cell = getelementptr [256 x i32], ptr addrspace(1) %data, i32 %group, i32 %lane
  %mine = load i32, ptr addrspace(1) %cell
  %to = getelementptr i32, ptr addrspace(3) @tile, i32 %lane
  store i32 %mine, ptr addrspace(3) %to
  fence syncscope("workgroup") release
  call void @llvm.amdgcn.s.barrier()
  fence syncscope("workgroup") acquire
  %other = sub i32 255, %lane
  %from = getelementptr i32, ptr addrspace(3) @tile, i32 %other
  %theirs = load i32, ptr addrspace(3) %from
  store i32 %theirs, ptr addrspace(1) %cell
  ret void
}
`

func mirrorLaunch(groups int) string {
	return fmt.Sprintf(`{"kernel": "mirror", "grid": [%d], "group": [256], "args": [{"kind": "buffer", "size": %d}]}`, 256*groups, 1024*groups)
}

// buriedFault is a division that a bug switch gets wrong, after instructions that have no part in that.
func buriedFault(idle int) string {
	var text strings.Builder
	text.WriteString("target triple = \"amdgcn-amd-amdhsa\"\ndefine i32 @f(ptr addrspace(1) %p, i32 %v0, i8 %x, i8 %y) {\n")
	for i := range idle {
		fmt.Fprintf(&text, "%%v%d = %s i32 %%v%d, %%v%d\n", i+1, []string{"add", "xor", "sub"}[i%3], i, i/2)
	}
	fmt.Fprintf(&text, "store i32 %%v%d, ptr addrspace(1) %%p\n", idle)
	return text.String() + "%a = sext i8 %x to i32\n%b = sext i8 %y to i32\n%q = sdiv i32 %a, %b\nret i32 %q\n}\n"
}
