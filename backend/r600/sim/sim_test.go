package sim_test

import (
	"encoding/binary"
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"

	"wavestep/backend/r600/sim"
	"wavestep/ir/launch"
)

// header asks for 4 registers and two stack entries.
const header = ".section .AMDGPU.config\n.long 166100\n.long 516\n.text\n.type k,@function\nk:\n"

// outcome runs four work-items on a buffer of four dwords, and words the buffer or the error.
func outcome(body string) string {
	program, err := sim.Load("k.s", header+body)
	if err != nil {
		return err.Error()
	}
	result, err := program.Run(launch.Launch{Kernel: "k", Grid: []uint32{4}, Group: []uint32{4}, Args: []launch.Arg{{Size: 16}}}, launch.Limits{Steps: 1000})
	if err != nil {
		return err.Error()
	}
	var words [4]int32
	_, _ = binary.Decode(result.Buffers[0], binary.LittleEndian, &words)
	return fmt.Sprint(words)
}

// programs returns the files of the archives. Each is named after what its outcome must contain.
func programs(t testing.TB) (files []txtar.File) {
	paths, _ := filepath.Glob("testdata/*.txtar")
	for _, path := range paths {
		archive, err := txtar.ParseFile(path)
		if err != nil {
			t.Fatal(err)
		}
		files = append(files, archive.Files...)
	}
	if len(files) == 0 {
		t.Fatal("no test files")
	}
	return files
}

func TestPrograms(t *testing.T) {
	for _, file := range programs(t) {
		if got := outcome(string(file.Data)); !strings.Contains(got, file.Name) {
			t.Errorf("got %q, want %q, from\n%s", got, file.Name, file.Data)
		}
	}
}

func TestBundleRules(t *testing.T) {
	for want, clause := range map[string]string{
		"do not fit its slots":             "MULLO_INT T0.X, T0.X, T0.X\nMULHI * T0.Y, T0.X, T0.X",
		"instructions of the bundle do no": "MOV T0.W, 1\nBFE_INT * T1.W, T0.X, 1, 1",
		"read port twice":                  "MOV T0.X, T1.X\nMOV * T0.Y, T2.X",
		"swizzles need":                    "MOV T0.W, 1\nCNDE_INT * T1.W, 1, 0.5, 1.0",
		"two pairs of cached constants":    "MULADD_IEEE * T0.X, KC0[0].X, KC0[0].Z, KC0[1].X",
		"has not locked":                   "MOV * T0.X, KC1[0].X",
		"followed by 2 literals, not 0":    "MOV * T0.X, literal.y",
		"followed by 0 literals, not 2":    "MOV * T0.X, 1\n1(0), 2(0)",
		"one result twice":                 "MOV T0.X, 1\nMOV * T0.X, 1",
		"both sets and uses AR.x":          "MOVA_INT AR.x (MASKED), 1\nMOV * T0.Y, T(0 + AR.x).X+",
		"no MOVA_INT in this clause":       "MOV * T0.Y, T(0 + AR.x).X+",
		"reaches T4":                       "MOVA_INT * AR.x (MASKED), T0.X\nMOV * T(1 + AR.x).X+, 1",
		"used slot t":                      "MOV * T0.X, 1\nMOV * T0.Y, PS",
		"beyond the 4 registers":           "MOV * T4.X, 1",
		"cannot take an absolute value":    "CNDE * T0.X, |T0.X|, 1, 1",
		"no star ends":                     "MOV T0.X, 1",
		"k.s:10:1: error: unknown":         "DOT5 * T0.X, 1",
		"does not define table":            "MOV * T0.X, literal.x\n@table, 0(0)",
	} {
		body := fmt.Sprintf("ALU %d, @2, KC0[CB0:0-32], KC1[]\nCF_END\nALU clause starting at 2:\n%s\n", strings.Count(clause, "\n"), clause)
		if got := outcome(body); !strings.Contains(got, want) {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestLaunchErrors(t *testing.T) {
	program, err := sim.Load("k.s", header+"CF_END")
	if err != nil {
		t.Fatal(err)
	}
	for want, l := range map[string]launch.Launch{
		`k.s has no kernel "other"; it has k`: {Kernel: "other", Grid: []uint32{1}, Group: []uint32{1}},
		"(2147483648, 1, 1) work-groups need": {Kernel: "k", Grid: []uint32{1 << 31}, Group: []uint32{1}},
	} {
		if _, err := program.Run(l, launch.Limits{}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestTextWithoutAKernel(t *testing.T) {
	if _, err := sim.Load("k.s", ".text\n"); err == nil || !strings.Contains(err.Error(), "holds no kernel") {
		t.Errorf("got %v", err)
	}
}

func TestRecognizes(t *testing.T) {
	for text, want := range map[string]bool{
		"k:\r\n\tCF_END ; done\r\n":      true,
		"ALU clause starting at 4:":      true,
		"CF_END:\n\ts_endpgm ; CF_END\n": false,
	} {
		if got := sim.Recognizes(text); got != want {
			t.Errorf("%q: got %v", text, got)
		}
	}
}

func FuzzLoadAndRun(f *testing.F) {
	for _, file := range programs(f) {
		f.Add(string(file.Data))
	}
	f.Fuzz(func(t *testing.T, body string) {
		if first, second := outcome(body), outcome(body); first != second {
			t.Errorf("two runs differ: %q and %q", first, second)
		}
	})
}

func TestRacesBetweenWaves(t *testing.T) {
	const storeID = `ALU 1, @4, KC0[CB0:0-32], KC1[]
MEM_RAT_CACHELESS STORE_RAW T0.X, T2.X, 1
CF_END
PAD
ALU clause starting at 4:
LSHR * T2.X, KC0[2].Y, literal.x,
2(2.802597e-45), 0(0.000000e+00)
`
	program, err := sim.Load("k.s", header+storeID)
	if err != nil {
		t.Fatal(err)
	}
	for items, want := range map[uint32]string{64: "", 65: "a write of byte 0 of buffer 0 races with a write by another wave"} {
		result, err := program.Run(launch.Launch{Kernel: "k", Grid: []uint32{items}, Group: []uint32{items}, Args: []launch.Arg{{Size: 4}}}, launch.Limits{Sanitized: true})
		if err != nil {
			t.Fatal(err)
		}
		if got := result.Findings; (len(got) == 0) != (want == "") || !strings.Contains(fmt.Sprint(got), want) {
			t.Errorf("%d work-items: got %v, want %q", items, got, want)
		}
	}
}

func TestOnlyARepeatedStateIsCalledEndless(t *testing.T) {
	const loop = "LOOP_START_DX10 @3\nALU 0, @4, KC0[], KC1[]\nEND_LOOP @1\nCF_END\nALU clause starting at 4:\n"
	for inst, want := range map[string]string{"MOV * T0.X, 1": "the loop is endless", "ADD_INT * T0.X, T0.X, 1": "one work-group has run 150000"} {
		program, err := sim.Load("k.s", header+loop+inst)
		if err != nil {
			t.Fatal(err)
		}
		_, err = program.Run(launch.Launch{Kernel: "k", Grid: []uint32{1}, Group: []uint32{1}}, launch.Limits{GroupSteps: 150_000})
		if !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("%s: got %v, want %q", inst, err, want)
		}
	}
}
