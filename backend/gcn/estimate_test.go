package gcn_test

import (
	"encoding/binary"
	"math"
	"math/rand/v2"
	"os/exec"
	"strings"
	"testing"

	"wavestep/backend/gcn/internal/gcntest"
	"wavestep/ir/fp"
	"wavestep/ir/launch"
	"wavestep/ir/target"
)

// doubleKernel replaces each pair of doubles, %x and %y, by a result and %y.
func doubleKernel(result string) string {
	return `target triple = "amdgcn-amd-amdhsa"
define amdgpu_kernel void @k(ptr addrspace(1) %pairs) {
  %group = call i32 @llvm.amdgcn.workgroup.id.x()
  %lane = call i32 @llvm.amdgcn.workitem.id.x()
  %p = getelementptr [64 x [2 x double]], ptr addrspace(1) %pairs, i32 %group, i32 %lane
  %q = getelementptr double, ptr addrspace(1) %p, i32 1
  %x = load double, ptr addrspace(1) %p
  %y = load double, ptr addrspace(1) %q
  %r = ` + result + `
  store double %r, ptr addrspace(1) %p
  ret void
}`
}

// hardPairs returns positive doubles: first those next to powers of two, whose quotients and roots are nearest to ties.
func hardPairs() (pairs [][2]float64) {
	var edges []float64
	for _, power := range []float64{1, 2, 0x1p-1022, 0x1p1023} {
		for step := range uint64(16) {
			edges = append(edges, math.Float64frombits(math.Float64bits(power)+step-8))
		}
	}
	for _, x := range edges {
		for _, y := range edges {
			pairs = append(pairs, [2]float64{x, y})
		}
	}
	random := rand.New(rand.NewPCG(1, 2))
	finite := func() float64 { return math.Float64frombits(1 + random.Uint64N(0x7fef<<48)) }
	for range 4096 {
		pairs = append(pairs, [2]float64{finite(), finite()})
	}
	return pairs
}

// checkULPs runs a doubleKernel, and checks how far each result is from the right one.
func checkULPs(t *testing.T, build *gcntest.Build, right func(x, y float64) float64, near func(ulps uint64) bool) {
	t.Helper()
	pairs := hardPairs()
	data, _ := binary.Append(nil, binary.LittleEndian, pairs) // the type has a fixed size
	result, err := build.Simulate(launch.Launch{Kernel: "k", Grid: []uint32{uint32(len(pairs))}, Group: []uint32{64},
		Args: []launch.Arg{{Kind: launch.Buffer, Size: uint64(len(data)), Data: data}}})
	if err != nil {
		t.Fatal(err)
	}
	for i, pair := range pairs {
		got, want := binary.LittleEndian.Uint64(result.Buffers[0][16*i:]), math.Float64bits(right(pair[0], pair[1]))
		if !near(max(got, want) - min(got, want)) {
			t.Fatalf("%x gives %#x, and the exact result is %#x", pair, got, want)
		}
	}
}

func compileDoubles(t *testing.T, result string) *gcntest.Build {
	build, err := gcntest.Compile(doubleKernel(result), target.Defaults())
	if err != nil {
		t.Fatal(err)
	}
	return build
}

func TestDoubleEstimatesAreRough(t *testing.T) {
	for name, exact := range map[string]func(uint64) uint64{"rcp": fp.Double.Rcp, "rsq": fp.Double.Rsq, "sqrt": fp.Double.Sqrt} {
		t.Run(name, func(t *testing.T) {
			rough := 0
			checkULPs(t, compileDoubles(t, "call double @llvm.amdgcn."+name+".f64(double %x)"),
				func(x, _ float64) float64 { return math.Float64frombits(exact(math.Float64bits(x))) },
				func(ulps uint64) bool {
					if ulps >= fp.EstimateULPs/2 {
						rough++
					}
					return ulps < fp.EstimateULPs
				})
			if total := len(hardPairs()); rough < total*9/10 {
				t.Errorf("only %d of %d results are rough", rough, total)
			}
		})
	}
}

func TestRefinedEstimatesAreExact(t *testing.T) {
	isExact := func(ulps uint64) bool { return ulps == 0 }
	for result, right := range map[string]func(x, y float64) float64{
		"fdiv double %x, %y":                    func(x, y float64) float64 { return x / y },
		"call double @llvm.sqrt.f64(double %x)": func(x, _ float64) float64 { return math.Sqrt(x) },
	} {
		t.Run(result, func(t *testing.T) { checkULPs(t, compileDoubles(t, result), right, isExact) })
		t.Run(result+" by llc", func(t *testing.T) {
			llc, err := exec.LookPath("llc-22")
			if err != nil {
				t.Skip(err)
			}
			command := exec.Command(llc, "-mcpu=gfx900")
			command.Stdin = strings.NewReader(doubleKernel(result))
			assembly, err := command.Output()
			if err != nil {
				t.Fatal(err)
			}
			checkULPs(t, &gcntest.Build{Assembly: string(assembly)}, right, isExact)
		})
	}
}
