package analysis

import (
	"fmt"
	"math/rand/v2"
	"os/exec"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"wavestep/ir/parse"
	"wavestep/ir/target"
)

// kernel is what an occupancy depends on.
type kernel struct {
	features, group, wavesPerEU string
	shader                      bool
	lds, vgprs, agprs, sgprs    int
}

// define returns a function that takes just what the kernel says.
func (k kernel) define(cpu string, index int) string {
	var variable, body, attributes strings.Builder
	if k.lds > 0 {
		fmt.Fprintf(&variable, "@lds%d = addrspace(3) global [%d x i8] poison\n", index, k.lds)
		fmt.Fprintf(&body, "store volatile i8 1, ptr addrspace(3) @lds%d\n", index)
	}
	for file, n := range map[string]int{"v": k.vgprs, "a": k.agprs, "s": k.sgprs} {
		if n > 0 {
			fmt.Fprintf(&body, "call void asm sideeffect \"\", \"~{%s%d}\"()\n", file, n-1)
		}
	}
	for name, value := range map[string]string{"target-cpu": cpu, "target-features": k.features,
		"amdgpu-flat-work-group-size": k.group, "amdgpu-waves-per-eu": k.wavesPerEU} {
		if value != "" {
			fmt.Fprintf(&attributes, " %q=%q", name, value)
		}
	}
	convention := "amdgpu_kernel"
	if k.shader {
		convention = "amdgpu_gs"
	}
	return fmt.Sprintf("%vdefine %s void @k%d()%v {\n%vret void\n}\n", &variable, convention, index, &attributes, &body)
}

func (k kernel) occupancy(t *testing.T, name string) Occupancy {
	t.Helper()
	module, err := parse.Module("k.ll", k.define(name, 0))
	if err != nil {
		t.Fatal(err)
	}
	g := slices.Collect(module.Definitions())[0]
	cpu, err := new(target.Defaults()).CPUFor(g)
	if err != nil {
		t.Fatal(err)
	}
	return NewResidency(cpu, g, int64(k.lds)).Occupancy(Registers{k.vgprs, k.sgprs, k.agprs})
}

func TestOccupancyAndItsLimit(t *testing.T) {
	for _, c := range []struct {
		cpu string
		kernel
		want Occupancy
	}{
		{"gfx900", kernel{}, Occupancy{10, ByHardware}},
		{"gfx900", kernel{vgprs: 24, sgprs: 80}, Occupancy{10, ByHardware}},
		{"gfx900", kernel{vgprs: 25}, Occupancy{9, ByVGPRs}},
		{"gfx900", kernel{vgprs: 25, sgprs: 90}, Occupancy{8, BySGPRs}},
		{"gfx900", kernel{vgprs: 999}, Occupancy{1, ByVGPRs}},
		{"gfx900", kernel{group: "64,64"}, Occupancy{10, ByHardware}},
		{"gfx900", kernel{group: "128,128"}, Occupancy{8, ByBarriers}},
		{"gfx900", kernel{group: "1,128"}, Occupancy{10, ByHardware}},
		{"gfx900", kernel{group: "768,768"}, Occupancy{9, ByGroupSize}},
		{"gfx900", kernel{group: "1024,1024"}, Occupancy{8, ByGroupSize}},
		{"gfx900", kernel{group: "1,256", lds: 60000}, Occupancy{1, ByLDS}},
		{"gfx900", kernel{group: "1,256", lds: 70000}, Occupancy{1, ByLDS}},
		{"gfx900", kernel{lds: 32000}, Occupancy{8, ByLDS}},
		{"gfx900", kernel{group: "1,256", wavesPerEU: "2,2"}, Occupancy{2, ByAttribute}},
		{"gfx900", kernel{wavesPerEU: "2,2"}, Occupancy{10, ByHardware}},
		{"tahiti", kernel{vgprs: 25, sgprs: 82}, Occupancy{5, BySGPRs}},
		{"tonga", kernel{}, Occupancy{8, BySGPRs}},
		{"gfx908", kernel{vgprs: 60, agprs: 100}, Occupancy{2, ByVGPRs}},
		{"gfx942", kernel{vgprs: 61, agprs: 65}, Occupancy{3, ByVGPRs}},
		{"gfx942", kernel{vgprs: 200, agprs: 100}, Occupancy{1, ByVGPRs}},
		{"gfx950", kernel{group: "256,256", lds: 40000}, Occupancy{4, ByLDS}},
		{"gfx1010", kernel{vgprs: 25, sgprs: 82}, Occupancy{20, ByHardware}},
		{"gfx1030", kernel{group: "768,768"}, Occupancy{12, ByGroupSize}},
		{"gfx1030", kernel{group: "1,256", lds: 40000}, Occupancy{6, ByLDS}},
		{"gfx1030", kernel{group: "1,256", lds: 40000, features: "+cumode"}, Occupancy{4, ByLDS}},
		{"gfx1100", kernel{vgprs: 130}, Occupancy{10, ByVGPRs}},
		{"gfx1100", kernel{vgprs: 130, features: "+wavefrontsize64"}, Occupancy{5, ByVGPRs}},
		{"gfx1250", kernel{vgprs: 400}, Occupancy{2, ByVGPRs}},
		{"redwood", kernel{vgprs: 30, group: "128,128"}, Occupancy{8, ByVGPRs}},
	} {
		if got := c.occupancy(t, c.cpu); got != c.want {
			t.Errorf("%s, %+v: got %v, want %v", c.cpu, c.kernel, got, c.want)
		}
	}
}

// randomKernel leaves most of the limits out, so that each of them often decides.
func randomKernel(random *rand.Rand, cpu *target.CPU) (k kernel) {
	sometimes := func(most int) int { return max(random.IntN(3)-1, 0) * (1 + random.IntN(1+random.IntN(most))) }
	bounds := func(most int) string {
		a, b := 1+random.IntN(most), 1+random.IntN(most)
		return []string{"", fmt.Sprint(a, ",", a), fmt.Sprint("1,", a), fmt.Sprint(min(a, b), ",", max(a, b))}[random.IntN(4)]
	}
	k.group, k.lds = bounds(target.MaxWorkGroupSize>>random.IntN(4)), sometimes(cpu.LDSBytes>>random.IntN(3))
	k.vgprs, k.sgprs, k.shader = sometimes(cpu.VGPRs), sometimes(96), random.IntN(10) == 0
	if random.IntN(2) == 0 {
		k.wavesPerEU = bounds(cpu.MaxWaves + 1)
	}
	if cpu.Has(target.AccRegisters) {
		k.agprs = sometimes(cpu.VGPRs)
	}
	return k
}

var llcFigures = regexp.MustCompile(`(?s); TotalNumSgprs: (\d+)\n; NumVgprs: (\d+)\n(?:; NumAgprs: (\d+)\n)?.*?; LDSByteSize: (\d+).*?; Occupancy: (\d+)\n`)

func TestOccupancyIsLLCs(t *testing.T) {
	llc, err := exec.LookPath("llc-22")
	if err != nil {
		t.Skip("llc-22 is not installed")
	}
	help, err := exec.Command(llc, "-mtriple=amdgcn", "-mcpu=help").CombinedOutput()
	names := regexp.MustCompile(`Select the (\S+) processor`).FindAllStringSubmatch(string(help), -1)
	if len(names) == 0 {
		t.Fatalf("llc lists no CPU: %v\n%s", err, help)
	}
	random, seen := rand.New(rand.NewPCG(1, 2)), map[*target.CPU]bool{}
	for _, name := range names {
		cpu, err := target.Lookup(name[1])
		if err != nil {
			t.Error(err)
		}
		if err != nil || seen[cpu] {
			continue
		}
		seen[cpu] = true
		modes := []string{""}
		if cpu.Has(target.WGPs) {
			modes = append(modes, "+cumode", "+wavefrontsize64", "+cumode,+wavefrontsize64")
		}
		for _, features := range modes {
			kernels := make([]kernel, 30)
			for i := range kernels {
				kernels[i] = randomKernel(random, cpu)
				kernels[i].features = features
			}
			compareWithLLC(t, llc, cpu.Name, kernels)
		}
	}
}

// compareWithLLC takes the counts of registers and LDS from llc, which adds some of its own.
func compareWithLLC(t *testing.T, llc, cpu string, kernels []kernel) {
	var text, complaints strings.Builder
	for i, k := range kernels {
		text.WriteString(k.define(cpu, i))
	}
	cmd := exec.Command(llc, "-mtriple=amdgcn--", "-O0", "-mcpu="+cpu, "-mattr="+kernels[0].features)
	cmd.Stdin, cmd.Stderr = strings.NewReader(text.String()), &complaints
	assembly, err := cmd.Output()
	found := llcFigures.FindAllStringSubmatch(string(assembly), -1)
	if len(found) != len(kernels) {
		t.Fatalf("%s: llc gives %d occupancies for %d kernels: %v\n%v", cpu, len(found), len(kernels), err, &complaints)
	}
	for i, k := range kernels {
		var want int
		for j, figure := range []*int{&k.sgprs, &k.vgprs, &k.agprs, &k.lds, &want} {
			*figure, _ = strconv.Atoi(found[i][j+1])
		}
		if got := k.occupancy(t, cpu); got.Waves != want {
			t.Errorf("%s, %+v: got %v, and llc %d", cpu, k, got, want)
		}
	}
}
