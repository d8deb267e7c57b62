package r600_test

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"

	"wavestep/backend"
	"wavestep/backend/internal/maze"
	"wavestep/backend/mir"
	"wavestep/backend/r600"
	"wavestep/ir/launch"
	"wavestep/ir/target"
	"wavestep/ir/trace"
	"wavestep/samples"
)

// Each archive has a module, a launch, and a list of texts that the code must have, or with "!" must not.
func TestFiles(t *testing.T) {
	paths, err := filepath.Glob("testdata/*.txtar")
	if err != nil || len(paths) == 0 {
		t.Fatal("no test files", err)
	}
	for _, path := range paths {
		t.Run(filepath.Base(path), func(t *testing.T) {
			archive, err := txtar.ParseFile(path)
			if err != nil {
				t.Fatal(err)
			}
			launches, err := launch.Parse("launch.json", string(archive.Files[1].Data))
			if err != nil {
				t.Fatal(err)
			}
			assembly := agree(t, string(archive.Files[0].Data), launches[0])
			for line := range strings.Lines(string(archive.Files[2].Data)) {
				if text, absent := strings.CutPrefix(strings.TrimSpace(line), "!"); strings.Contains(assembly, text) == absent {
					t.Errorf("the code does not meet %q:\n%s", line, assembly)
				}
			}
		})
	}
}

var mazeForR600 = strings.NewReplacer("amdgcn-amd-amdhsa", "r600--", "amdgcn.workitem.id", "r600.read.tidig")

func TestArbitraryControlFlow(t *testing.T) {
	for seed := range uint64(300) {
		if assembly := agree(t, mazeForR600.Replace(maze.Kernel(seed)), maze.Launch(seed)); strings.Contains(assembly, "MOVA_INT") {
			t.Errorf("seed %d: constant addresses went through MOVA_INT", seed)
		}
	}
}

// permuted fills an array of n dwords by a loop, changes it at a constant and at a dynamic index, and reads both ways.
func permuted(n int) string {
	return strings.NewReplacer("$N", fmt.Sprint(n), "$LAST", fmt.Sprint(n-1)).Replace(`
define amdgpu_kernel void @k(ptr addrspace(1) %out, ptr addrspace(1) %in) {
entry:
  %array = alloca [$N x i32], addrspace(5)
  %id = call i32 @llvm.r600.read.tidig.x()
  br label %fill
fill:
  %i = phi i32 [ 0, %entry ], [ %next, %fill ]
  %at = getelementptr i32, ptr addrspace(5) %array, i32 %i
  %value = xor i32 %i, %id
  store i32 %value, ptr addrspace(5) %at
  %next = add i32 %i, 1
  %more = icmp ult i32 %next, $N
  br i1 %more, label %fill, label %use
use:
  %last = getelementptr i32, ptr addrspace(5) %array, i32 $LAST
  %wrapped = urem i32 %id, $N
  %j = sub i32 $LAST, %wrapped
  %own = getelementptr i32, ptr addrspace(5) %array, i32 %j
  store i32 1000, ptr addrspace(5) %last
  %x = load i32, ptr addrspace(5) %own
  %y = mul i32 %x, 3
  store i32 %y, ptr addrspace(5) %own
  %z = load i32, ptr addrspace(5) %last
  %sum = add i32 %y, %z
  %result = getelementptr i32, ptr addrspace(1) %out, i32 %id
  store i32 %sum, ptr addrspace(1) %result
  ret void
}`)
}

func TestDirectAndDynamicAccessesSeeEachOtherAtEveryStackWidth(t *testing.T) {
	for _, n := range []int{1, 5, 114, 115, 228, 229, 456} {
		agree(t, permuted(n), operandLaunch(96))
	}
}

// chained reaches an element of a private array and of a constant one by n steps that each depend on the work-item.
func chained(n int) string {
	var body strings.Builder
	for i := range n {
		index := [...]string{"%id", "%back"}[i%2]
		fmt.Fprintf(&body, "%%p%d = getelementptr i32, ptr addrspace(5) %%p%d, i32 %s\nstore i32 %[1]d, ptr addrspace(5) %%p%[1]d\n", i+1, i, index)
		fmt.Fprintf(&body, "%%c%d = getelementptr i32, ptr addrspace(4) %%c%d, i32 %s\n", i+1, i, index)
	}
	return fmt.Sprintf(`@table = addrspace(4) constant [4 x i32] [i32 100, i32 200, i32 300, i32 400]
define amdgpu_kernel void @k(ptr addrspace(1) %%out, ptr addrspace(1) %%in) {
  %%p0 = alloca [4 x i32], addrspace(5)
  %%c0 = getelementptr i32, ptr addrspace(4) @table, i32 0
  %%id = call i32 @llvm.r600.read.tidig.x()
  %%back = sub i32 0, %%id
  %s
  %%own = load i32, ptr addrspace(5) %%p1
  %%constant = load i32, ptr addrspace(4) %%c%d
  %%sum = add i32 %%own, %%constant
  %%result = getelementptr i32, ptr addrspace(1) %%out, i32 %%id
  store i32 %%sum, ptr addrspace(1) %%result
  ret void
}`, &body, n)
}

func TestLongChainOfOffsets(t *testing.T) {
	l := operandLaunch(4)
	l.Group = l.Grid
	const steps = 201
	assembly := agree(t, chained(steps), l)
	if additions := strings.Count(assembly, "ADD_INT"); additions > 5*steps {
		t.Errorf("%d additions for %d steps", additions, steps)
	}
	if !strings.Contains(assembly, ", #2") {
		t.Error("the constant is not read from the code's buffer")
	}
}

// crowd keeps n loaded values live at once.
func crowd(n int) string {
	var body strings.Builder
	for i := range n {
		fmt.Fprintf(&body, "%%p%d = getelementptr i32, ptr addrspace(1) %%in, i32 %[1]d\n%%v%[1]d = load i32, ptr addrspace(1) %%p%[1]d\n", i)
	}
	for i := range n {
		fmt.Fprintf(&body, "%%w%d = add i32 %%v%d, %d\nstore i32 %%w%[1]d, ptr addrspace(1) %%p%[1]d\n", i, n-1-i, 1000+i)
	}
	return "define amdgpu_kernel void @k(ptr addrspace(1) %out, ptr addrspace(1) %in) {\n" + body.String() + "ret void\n}"
}

func TestNearlyFullRegisterFile(t *testing.T) {
	l := operandLaunch(96)
	l.Grid, l.Group = []uint32{1}, []uint32{1}
	agree(t, crowd(480), l)
}

func TestRefusals(t *testing.T) {
	kernel := func(body, rest string) string {
		return "define amdgpu_kernel void @k(ptr addrspace(1) %p, i32 %n, ptr addrspace(3) %l) {\n" + body + "\nret void\n}\n" + rest
	}
	for want, text := range map[string]string{
		"a frame of 1828 bytes on R600, where the register file has room for 1824": permuted(457),
		"dwords live at once":           crowd(600),
		"the type double":               kernel("%d = sitofp i32 %n to double\nstore double %d, ptr addrspace(1) %p", ""),
		"local memory":                  kernel("store i32 %n, ptr addrspace(3) %l", ""),
		"atomic operations":             kernel("atomicrmw add ptr addrspace(1) %p, i32 1 monotonic", ""),
		"an alloca of variable size":    kernel("%a = alloca i32, i32 %n, addrspace(5)\nstore volatile i32 0, ptr addrspace(5) %a", ""),
		"the external function @f":      kernel("call void @f()", "declare void @f()"),
		"the recursion of @f":           kernel("call void @f()", "define internal void @f() {\ncall void @f()\nret void\n}"),
		"inline assembly":               kernel(`call void asm sideeffect "", ""()`, ""),
		"@llvm.amdgcn.s.barrier":        kernel("call void @llvm.amdgcn.s.barrier()", ""),
		"@llvm.r600.group.barrier":      kernel("call void @llvm.r600.group.barrier()", ""),
		"any CPU but cypress":           kernel("%f = sitofp i32 %n to float\n%r = call float @llvm.fma(float %f, float %f, float %f)\nstore float %r, ptr addrspace(1) %p", ""),
		"the variable @v":               kernel("store i32 1, ptr addrspace(1) @v", "@v = addrspace(1) global i32 0"),
		"a cast between private and":    kernel("%f = addrspacecast ptr addrspace(1) %p to ptr\nstore i32 1, ptr %f", ""),
		"972 bytes of kernel arguments": "define amdgpu_kernel void @k([300 x i32] %a) {\nret void\n}",
	} {
		if _, err := compile(read(t, text), environment(0, true)); !errors.Is(err, errors.ErrUnsupported) || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want a refusal of %q", err, want)
		}
	}
}

// record compiles a sample's kernel on a timeline.
func record(t *testing.T, sample string, env backend.Env) (*backend.Result, *trace.Timeline, error) {
	t.Helper()
	s, _ := samples.Lookup(sample)
	f, err := slices.Collect(read(t, s.Text).Definitions())[0].Body()
	if err != nil {
		t.Fatal(err)
	}
	f.Record(trace.NewRecorder())
	result, err := backend.Compile(f, env)
	return result, f.Recorder().Timeline(), err
}

func TestEachBugChangesItsSampleAndIsCaught(t *testing.T) {
	for bug, c := range map[target.Bug]struct {
		launch launch.Launch
		blamed trace.Kind
	}{
		target.R600FrameOffset: {launch.Launch{Kernel: "overlap", Args: []launch.Arg{{Size: 4}, {Data: []byte{3, 0, 0, 0}}}}, trace.FrameObject},
		target.R600LoopPhi:     {launch.Launch{Kernel: "tally", Args: []launch.Arg{{Size: 8}, {Data: mixedWords(32)}}}, trace.DomQuery},
	} {
		sample, _ := samples.Lookup(bug.Sample())
		c.launch.Grid, c.launch.Group = []uint32{1}, []uint32{1}
		agree(t, sample.Text, c.launch)

		module, on := read(t, sample.Text), target.Bugs(0).With(bug)
		if assembly, err := compile(module, environment(on, false)); err != nil || difference(t, module, assembly, c.launch) == "" {
			t.Errorf("%v does not change the result; error: %v", bug, err)
		}
		_, timeline, err := record(t, bug.Sample(), environment(on, true))
		if blunder, ok := errors.AsType[*backend.Blunder](err); !ok || timeline.Event(blunder.Event).Kind != c.blamed {
			t.Errorf("%v: got %v, want the blame on a %v event", bug, err, c.blamed)
		}
	}
}

func TestPhisStandInTheIteratedFrontier(t *testing.T) {
	_, timeline, err := record(t, "r600-loop", environment(0, true))
	if err != nil {
		t.Fatal(err)
	}
	var got []string
	for _, e := range timeline.Events() {
		if e.Kind == trace.PhiInsert {
			blocks := e.Detail().(mir.BlockFact).Blocks
			got = append(got, fmt.Sprint(blocks[1].Name, ">", blocks[0].Name, " under ", timeline.Event(e.Cause).Kind))
		}
	}
	want := []string{"even>step under dom.query", "step>loop under dom.query", "odd>step under dom.query", "step>loop under dom.query"}
	if !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestEveryStageCanBeUndone(t *testing.T) {
	result, timeline, err := record(t, "r600-loop", environment(0, true))
	if err != nil {
		t.Fatal(err)
	}
	state := func(e trace.Event) string {
		timeline.Goto(e.Seq)
		return fmt.Sprint(e.Detail(), result.Unit.Functions())
	}
	var states []string
	for _, e := range timeline.Events() {
		states = append(states, state(e))
	}
	for _, e := range slices.Backward(slices.Collect(timeline.Between(0, trace.Seq(timeline.Len()-1)))) {
		if got := state(e); got != states[e.Seq] {
			t.Fatalf("event %d, going back:\n%s\ngoing forward:\n%s", e.Seq, got, states[e.Seq])
		}
	}
}

func TestTheManualListsTheStages(t *testing.T) {
	page, err := os.ReadFile("../../docs/r600.md")
	if err != nil {
		t.Fatal(err)
	}
	var got, want []string
	for _, row := range regexp.MustCompile("(?m)^\\| `([-\\w`, ]+)` \\|").FindAllSubmatch(page, -1) {
		got = append(got, strings.Split(string(row[1]), "`, `")...)
	}
	for _, stage := range r600.Stages() {
		want = append(want, string(stage.Name))
	}
	if !slices.Equal(got, want) {
		t.Errorf("the manual has %q, the code %q", got, want)
	}
}

func TestCypressFusesMultiplyAdd(t *testing.T) {
	text := operation("float", "float", "%r = call float @llvm.fma(float %a, float %b, float %a)")
	text = strings.Replace(text, "%in) {", `%in) "target-cpu"="cypress" {`, 1)
	if assembly := agree(t, text, operandLaunch(workItems)); !strings.Contains(assembly, "FMA") {
		t.Errorf("no FMA in\n%s", assembly)
	}
}
