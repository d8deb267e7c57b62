package gcn_test

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"wavestep/backend/gcn/internal/gcntest"
	"wavestep/backend/internal/maze"
	"wavestep/ir/launch"
	"wavestep/ir/parse"
)

var crowds = flag.Uint64("crowds", 39, "how many kernels to generate for each test")

// TestCrowdedKernels runs generated kernels that keep more values alive than their budgets allow.
func TestCrowdedKernels(t *testing.T) {
	var vgprSpills, sgprSpills, swaps int
	for seed := range *crowds {
		options := gcntest.Options(gcntest.TargetFor(seed))
		options.IPRA = seed%2 == 1
		build, err := gcntest.Compile(crowdedModule(seed), options)
		if err == nil {
			err = build.Compare(crowdLaunch(seed))
		}
		if err != nil {
			t.Fatalf("seed %d, %s: %v", seed, gcntest.TargetFor(seed), err)
		}
		for _, f := range build.Functions {
			vgprSpills, sgprSpills = vgprSpills+f.Stats.VGPRSpills, sgprSpills+f.Stats.SGPRSpills
		}
		kernel := build.Functions[len(build.Functions)-1]
		budget := int(kernel.Global.Attrs.Number("amdgpu-num-vgpr"))
		if kernel.CPU.SharesVectorFile() {
			budget *= 2
		}
		if len(build.Functions) == 1 && kernel.Stats.VGPRs > budget {
			t.Errorf("seed %d: %d VGPRs, but the budget is %d", seed, kernel.Stats.VGPRs, budget)
		}
		swaps += strings.Count(build.Assembly, "v_swap_b32")
	}
	if vgprSpills == 0 || sgprSpills == 0 || swaps == 0 {
		t.Errorf("the kernels are too easy: %d VGPR spills, %d SGPR spills, %d swaps", vgprSpills, sgprSpills, swaps)
	}
}

// TestMazesUnderPressure spills the masks of arbitrary control flow.
func TestMazesUnderPressure(t *testing.T) {
	spills := 0
	for seed := range *crowds {
		// Only two pairs of SGPRs are left to survive each store.
		text := strings.ReplaceAll(maze.Kernel(seed), "  store i32 ", "  call void asm sideeffect \"\", \"~{s[8:101]},~{vcc}\"()\n  store i32 ")
		build, err := gcntest.Compile(text, gcntest.Options(gcntest.TargetFor(seed)))
		if err == nil {
			spills += build.Functions[0].Stats.SGPRSpills
			build.Module, err = parse.Module("maze.ll", maze.Kernel(seed))
		}
		if err == nil {
			err = build.Compare(maze.Launch(seed))
		}
		if err != nil {
			t.Fatalf("seed %d, %s: %v", seed, gcntest.TargetFor(seed), err)
		}
	}
	if spills == 0 {
		t.Error("nothing was spilled")
	}
}

const (
	crowdItems = 80 // a full wave and a partial one
	tableWords = 256
)

func crowdLaunch(seed uint64) launch.Launch {
	table := make([]byte, 4*tableWords)
	_, _ = rand.NewChaCha8([32]byte{byte(seed)}).Read(table) // it never fails
	return launch.Launch{Kernel: "crowd", Grid: []uint32{crowdItems}, Group: []uint32{crowdItems},
		Args: []launch.Arg{{Kind: launch.Buffer, Size: 16 * crowdItems}, {Kind: launch.Buffer, Data: table}}}
}

// crowd writes functions whose variables, of several widths, all live to the end.
type crowd struct {
	strings.Builder
	*rand.Rand
	names     int
	variables []variable
	callees   int
}

// variable is an alloca. A uniform one stays so for as long as the control flow lets it.
type variable struct {
	name, typ string
	uniform   bool
}

func crowdedModule(seed uint64) string {
	c := &crowd{Rand: rand.New(rand.NewPCG(seed, 1))}
	c.WriteString("target triple = \"amdgcn-amd-amdhsa\"\n")
	for range c.IntN(4) {
		c.line("define i32 @f%d(i32 %%id, i64 %%wide, ptr addrspace(1) %%out, ptr addrspace(4) inreg %%table) %s {", c.callees, c.budget())
		c.line("ret i32 %s\n}", c.value("add i32 %s, %s", c.body(), c.value("trunc i64 %%wide to i32")))
		c.callees++
	}
	c.line("define amdgpu_kernel void @crowd(ptr addrspace(1) %%all, ptr addrspace(4) %%table) %s {", c.budget())
	c.line("%%id = call i32 @llvm.amdgcn.workitem.id.x()")
	c.line("%%out = getelementptr <4 x i32>, ptr addrspace(1) %%all, i32 %%id")
	c.line("store i32 %s, ptr addrspace(1) %%out", c.value("add i32 %s, %s", c.body(), c.value("load i32, ptr addrspace(1) %%out")))
	c.line("ret void\n}")
	return c.String()
}

func (c *crowd) budget() string {
	return fmt.Sprintf(`"amdgpu-num-vgpr"="%d" "amdgpu-num-sgpr"="%d"`, 12+c.IntN(56), 38+c.IntN(70))
}

func (c *crowd) line(format string, args ...any) { fmt.Fprintf(&c.Builder, "  "+format+"\n", args...) }

func (c *crowd) fresh() string {
	c.names++
	return fmt.Sprint("n", c.names)
}

func (c *crowd) value(format string, args ...any) string {
	name := "%" + c.fresh()
	c.line("%s = %s", name, fmt.Sprintf(format, args...))
	return name
}

func (c *crowd) load(v variable) string {
	return c.value("load %s, ptr addrspace(5) %s", v.typ, v.name)
}

func (c *crowd) store(v variable, value string) {
	c.line("store %s %s, ptr addrspace(5) %s", v.typ, value, v.name)
}

// body writes a function's statements, and returns a digest of its variables.
func (c *crowd) body() string {
	c.variables = nil
	for i := range 4 + c.IntN(36) {
		v := variable{uniform: i == 0 || i > 1 && c.IntN(2) == 0}
		types := []string{"i32", "i32", "i32", "i64", "i64", "<3 x i32>", "<4 x i32>", "<8 x i32>", "<16 x i32>"}
		if !v.uniform {
			types = types[:len(types)-2]
		}
		v.typ = types[c.IntN(len(types))]
		v.name = c.value("alloca %s, addrspace(5)", v.typ)
		c.variables = append(c.variables, v)
	}
	for i, v := range c.variables {
		index := fmt.Sprint(i)
		if !v.uniform {
			index = c.value("add i32 %%id, %d", i)
		}
		c.store(v, c.fetch(v.typ, index))
	}
	c.statements(3)
	digest := "0"
	for _, v := range c.variables {
		digest = c.value("add i32 %s, %s", c.value("mul i32 %s, 31", digest), c.fold(v))
	}
	return digest
}

// fetch loads from the table, at a place that depends on a number.
func (c *crowd) fetch(typ, number string) string {
	address := c.value("getelementptr i32, ptr addrspace(4) %%table, i32 %s", c.value("and i32 %s, %d", number, tableWords/2-1))
	return c.value("load %s, ptr addrspace(4) %s, align 4", typ, address)
}

// fold returns 32 bits that depend on all of a variable.
func (c *crowd) fold(v variable) string {
	value, typ, lanes := c.load(v), v.typ, 0
	if typ == "i64" {
		value, typ = c.value("bitcast i64 %s to <2 x i32>", value), "<2 x i32>"
	}
	if _, err := fmt.Sscanf(typ, "<%d", &lanes); err != nil {
		return value
	}
	return c.value("call i32 @llvm.vector.reduce.add.v%di32(%s %s)", lanes, typ, value)
}

func (c *crowd) pick(suits func(variable) bool) variable {
	for {
		if v := c.variables[c.IntN(len(c.variables))]; suits(v) {
			return v
		}
	}
}

func (c *crowd) word(uniform bool) string {
	return c.fold(c.pick(func(v variable) bool { return v.uniform == uniform }))
}

func (c *crowd) statements(depth int) {
	for range 1 + c.IntN(6) {
		v := c.variables[c.IntN(len(c.variables))]
		twin := c.pick(func(w variable) bool { return w.typ == v.typ && w.uniform == v.uniform })
		switch kind := c.IntN(10); {
		case kind == 0 && depth > 0:
			c.branch(depth - 1)
		case kind == 1 && depth > 0:
			c.loop(depth - 1)
		case kind == 2 && c.callees > 0 && depth > 1:
			result := c.value("call i32 @f%d(i32 %s, i64 %s, ptr addrspace(1) %%out, ptr addrspace(4) inreg %%table)",
				c.IntN(c.callees), c.word(false), c.fetch("i64", c.word(v.uniform)))
			c.store(c.variables[1], c.fetch(c.variables[1].typ, result))
		case kind == 3:
			a, b := c.load(v), c.load(twin)
			c.store(v, b)
			c.store(twin, a)
		case kind == 4:
			c.store(v, c.fetch(v.typ, c.word(v.uniform)))
		case kind == 5 && !v.uniform:
			c.line("store %s %s, ptr addrspace(1) %%out, align 4", v.typ, c.load(v))
		case kind == 6 && v.typ[0] == 'i':
			c.store(v, fmt.Sprint(c.Int32()))
		default:
			c.store(v, c.value("%s %s %s, %s", []string{"add", "mul"}[c.IntN(2)], v.typ, c.load(v), c.load(twin)))
		}
	}
}

func (c *crowd) branch(depth int) {
	arms, join := []string{c.fresh(), c.fresh()}, c.fresh()
	c.line("br i1 %s, label %%%s, label %%%s", c.value("icmp slt i32 %s, 0", c.word(c.IntN(2) == 0)), arms[0], arms[1])
	for _, arm := range arms {
		c.line("%s:", arm)
		c.statements(depth)
		c.line("br label %%%s", join)
	}
	c.line("%s:", join)
}

func (c *crowd) loop(depth int) {
	trips := c.value("and i32 %s, 3", c.word(c.IntN(2) == 0))
	before, head, latch, exit, next := c.fresh(), c.fresh(), c.fresh(), c.fresh(), c.fresh()
	c.line("br label %%%s\n%[1]s:\n  br label %%%s\n%[2]s:", before, head)
	count := c.value("phi i32 [0, %%%s], [%%%s, %%%s]", before, next, latch)
	c.statements(depth)
	c.line("br label %%%s\n%[1]s:\n  %%%s = add i32 %s, 1", latch, next, count)
	c.line("br i1 %s, label %%%s, label %%%s\n%[3]s:", c.value("icmp ult i32 %s, %s", count, trips), head, exit)
}
