package gcn_test

import (
	"encoding/binary"
	"fmt"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"wavestep/backend/gcn/internal/gcntest"
	"wavestep/backend/gcn/sim"
	"wavestep/ir"
	"wavestep/ir/interp"
	"wavestep/ir/launch"
)

// The benchmark squares a matrix of 128×128 floats through tiles of 16×16 in LDS.
const squareSide, squareTile = 128, 16

const squareSource = `kernel void square(global float *result, global const float *m) {
  local float rows[256], columns[256];
  int i = get_local_id(1), j = get_local_id(0), row = get_global_id(1), column = get_global_id(0);
  float dot = 0;
  for (int from = 0; from < 128; from += 16) {
    barrier(CLK_LOCAL_MEM_FENCE);
    rows[16 * i + j] = m[128 * row + from + j];
    columns[16 * i + j] = m[128 * (from + i) + column];
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int k = 0; k < 16; k++) dot += rows[16 * i + k] * columns[16 * k + j];
  }
  result[128 * row + column] = dot;
}`

// squareIR is squareSource with its inner loop unrolled.
func squareIR() string {
	var inner strings.Builder
	for k := range squareTile {
		fmt.Fprintf(&inner, `%%p%[1]d = getelementptr [16 x float], LDS @rows, i32 %%i, i32 %[1]d; %%q%[1]d = getelementptr [16 x float], LDS @columns, i32 %[1]d, i32 %%j
%%x%[1]d = load float, LDS %%p%[1]d; %%y%[1]d = load float, LDS %%q%[1]d; %%dot%[2]d = call float @llvm.fmuladd(float %%x%[1]d, float %%y%[1]d, float %%dot%[1]d);`, k, k+1)
	}
	return findingWords.Replace(`@rows = addrspace(3) global [256 x float] poison; @columns = addrspace(3) global [256 x float] poison
define amdgpu_kernel void @square(GLOBAL %result, GLOBAL %m) {
entry: %j = call i32 @llvm.amdgcn.workitem.id.x(); %i = call i32 @llvm.amdgcn.workitem.id.y()
%gx = call i32 @llvm.amdgcn.workgroup.id.x(); %gy = call i32 @llvm.amdgcn.workgroup.id.y()
%left = shl i32 %gx, 4; %top = shl i32 %gy, 4; %column = add i32 %left, %j; %row = add i32 %top, %i
%inRows = getelementptr [16 x float], LDS @rows, i32 %i, i32 %j; %inColumns = getelementptr [16 x float], LDS @columns, i32 %i, i32 %j
br label %tile
tile: %from = phi i32 [0, %entry], [%next, %tile]; %dot0 = phi float [0.0, %entry], [%dot16, %tile]; BARRIER
%across = add i32 %from, %j; %down = add i32 %from, %i
%pa = getelementptr [128 x float], GLOBAL %m, i32 %row, i32 %across; %pb = getelementptr [128 x float], GLOBAL %m, i32 %down, i32 %column
%a = load float, GLOBAL %pa; %b = load float, GLOBAL %pb; store float %a, LDS %inRows; store float %b, LDS %inColumns; BARRIER
` + inner.String() + `%next = add i32 %from, 16; %more = icmp ult i32 %next, 128; br i1 %more, label %tile, label %end
end: %to = getelementptr [128 x float], GLOBAL %result, i32 %row, i32 %column; store float %dot16, GLOBAL %to; ret void
}`)
}

// BenchmarkFindings shows what the search for findings costs, and what Oclgrind's does if that is installed.
func BenchmarkFindings(b *testing.B) {
	const bytes = 4 * squareSide * squareSide
	var matrix []byte
	var numbers strings.Builder
	for i := range squareSide * squareSide {
		matrix = binary.LittleEndian.AppendUint32(matrix, math.Float32bits(float32(i%7)))
		fmt.Fprint(&numbers, i%7, " ")
	}
	l := launch.Launch{Kernel: "square", Grid: []uint32{squareSide, squareSide}, Group: []uint32{squareTile, squareTile}, Args: []launch.Arg{{Size: bytes}, {Data: matrix}}}
	build, err := gcntest.Compile(squareIR(), gcntest.Options("gfx942"))
	if err != nil {
		b.Fatal(err)
	}
	code, err := sim.Load("square.s", build.Assembly)
	if err != nil {
		b.Fatal(err)
	}
	for _, executor := range []struct {
		name string
		run  func(launch.Launch, launch.Limits) (*launch.Result, error)
	}{{"interpreter", interp.New(build.Module, (*ir.Global).Body, interp.Options{}).Run}, {"simulator", code.Run}} {
		for _, sanitized := range []bool{false, true} {
			b.Run(fmt.Sprintf("%s/findings=%v", executor.name, sanitized), func(b *testing.B) {
				for b.Loop() {
					if result, err := executor.run(l, launch.Limits{Sanitized: sanitized}); err != nil || len(result.Findings) > 0 {
						b.Fatal(result, err)
					}
				}
			})
		}
	}
	b.Run("oclgrind", func(b *testing.B) {
		oclgrind, err := exec.LookPath("oclgrind-kernel")
		if err != nil {
			b.Skip(err)
		}
		folder := b.TempDir()
		job := fmt.Sprintf("square.cl square %[1]d %[1]d 1 %[2]d %[2]d 1\n<size=%[3]d float fill=0>\n<size=%[3]d float>\n%[4]s\n", squareSide, squareTile, bytes, &numbers)
		for name, text := range map[string]string{"square.cl": squareSource, "square.sim": job} {
			if err := os.WriteFile(filepath.Join(folder, name), []byte(text), 0o600); err != nil {
				b.Fatal(err)
			}
		}
		for b.Loop() {
			command := exec.Command(oclgrind, "--data-races", "--uninitialized", "square.sim")
			command.Dir = folder
			if complaints, err := command.CombinedOutput(); err != nil || len(strings.TrimSpace(string(complaints))) > 0 {
				b.Fatalf("%v: %s", err, complaints)
			}
		}
	})
}
