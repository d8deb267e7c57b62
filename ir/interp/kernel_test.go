package interp_test

import (
	"encoding/binary"
	"errors"
	"fmt"
	"math/bits"
	"strings"
	"testing"

	"wavestep/ir/interp"
	"wavestep/ir/launch"
)

// kernel wraps instructions, separated by semicolons, that compute %r from the work-item's %id.
func kernel(body string) string {
	return `@slots = addrspace(3) global [128 x i32] poison
@count = addrspace(1) global i32 0
define i32 @double(i32 %x) {
  %r = add i32 %x, %x
  ret i32 %r
}
define i32 @negate(i32 %x) {
  %r = sub i32 0, %x
  ret i32 %r
}
define amdgpu_kernel void @k(ptr addrspace(1) %out) {
entry:
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %odd = trunc i32 %id to i1
` + strings.ReplaceAll(body, ";", "\n") + `
  %at = getelementptr i32, ptr addrspace(1) %out, i32 %id
  store i32 %r, ptr addrspace(1) %at
  ret void
}`
}

func oneGroup(size uint32) launch.Launch {
	return launch.Launch{Kernel: "k", Grid: []uint32{size}, Group: []uint32{size}, Args: []launch.Arg{{Kind: launch.Buffer, Size: 4 * uint64(size)}}}
}

const countActive = "%m = call i64 @llvm.amdgcn.ballot.i64(i1 true); %n = call i64 @llvm.ctpop(i64 %m); %r = trunc i64 %n to i32"

func TestWaves(t *testing.T) {
	for _, c := range []struct {
		name, body string
		size       uint32
		want       func(id int) int
	}{
		{"a branch splits the wave", "br i1 %odd, label %a, label %b; b: ret void; a:" + countActive, 64, func(id int) int { return id % 2 * 32 }},
		{"a join reunites it", "br i1 %odd, label %a, label %j; j: br label %x; a: br label %j; x:" + countActive, 100,
			func(id int) int { return []int{64, 36}[id/64] }},
		{"lanes wait at a loop's exit", "br label %l; l: %i = phi i32 [0, %entry], [%j, %l]; %j = add i32 %i, 1; %c = icmp ult i32 %i, %id;" +
			"br i1 %c, label %l, label %x; x:" + countActive, 64, func(int) int { return 64 }},
		{"a short cut to the head waits for the iteration", "br label %l; l: %i = phi i32 [0, %entry], [%j, %s], [%j, %t]; %j = add i32 %i, 1;" + countActive +
			"; %c = icmp ult i32 %i, 3; br i1 %c, label %s, label %x; s: br i1 %odd, label %l, label %t; t: br label %l; x:", 64, func(int) int { return 64 }},
		{"a loop with two entries", "br i1 %odd, label %a, label %b; a: %i = phi i32 [0, %entry], [%k, %b]; %j = add i32 %i, 1; br label %b;" +
			"b: %h = phi i32 [0, %entry], [%j, %a]; %k = add i32 %h, 2; %c = icmp ult i32 %k, %id; br i1 %c, label %a, label %x; x:" + countActive,
			64, func(int) int { return 64 }},
		{"an indirect call to two callees", "%f = select i1 %odd, ptr @double, ptr @negate; %r = call i32 %f(i32 %id)", 64,
			func(id int) int { return []int{-id, 2 * id}[id%2] }},
		{"a barrier", "%p = getelementptr i32, ptr addrspace(3) @slots, i32 %id; store i32 %id, ptr addrspace(3) %p; call void @llvm.amdgcn.s.barrier();" +
			"%o = sub i32 127, %id; %q = getelementptr i32, ptr addrspace(3) @slots, i32 %o; %r = load i32, ptr addrspace(3) %q", 128, func(id int) int { return 127 - id }},
		{"one wave spins for another", "%old = atomicrmw add ptr addrspace(1) @count, i32 1 monotonic; br label %l;" +
			"l: %r = load atomic i32, ptr addrspace(1) @count monotonic, align 4; %c = icmp ult i32 %r, 128; br i1 %c, label %l, label %x; x:", 128, func(int) int { return 128 }},
		{"endpgm", "br i1 %odd, label %a, label %b; a: call void @llvm.amdgcn.endpgm(); unreachable; b:" + countActive, 64, func(id int) int { return 32 - id%2*32 }},
		{"exec", `br i1 %odd, label %a, label %b; b: ret void; a: %r = call i32 @llvm.read_register.i32(metadata !{!"exec_hi"})`, 40, func(id int) int { return id % 2 * 0xaa }},
		{"empty assembly", `call void asm sideeffect "", "~{memory}"(); %p = call {i32, i32} asm "", "=v,=s,1,0"(i32 %id, i32 %id);` +
			"%a = extractvalue {i32, i32} %p, 0; %b = extractvalue {i32, i32} %p, 1; %r = add i32 %a, %b", 128, func(id int) int { return id + id&^63 }},
		{"readfirstlane", "%r = call i32 @llvm.amdgcn.readfirstlane.i32(i32 %id)", 128, func(id int) int { return id &^ 63 }},
		{"readlane", "%r = call i32 @llvm.amdgcn.readlane.i32(i32 %id, i32 5)", 64, func(int) int { return 5 }},
		{"mbcnt", "%a = call i32 @llvm.amdgcn.mbcnt.lo(i32 255, i32 0); %r = call i32 @llvm.amdgcn.mbcnt.hi(i32 15, i32 %a)", 64,
			func(id int) int { return bits.OnesCount64(0xf_0000_00ff & (1<<id - 1)) }},
		{"bpermute", "%a = mul i32 %id, 8; %r = call i32 @llvm.amdgcn.ds.bpermute(i32 %a, i32 %id)", 64, func(id int) int { return 2 * id % 64 }},
		{"permute", "%b = add i32 %id, 1; %a = mul i32 %b, 4; %r = call i32 @llvm.amdgcn.ds.permute(i32 %a, i32 %id)", 64, func(id int) int { return (id + 63) % 64 }},
		{"swizzle", "%r = call i32 @llvm.amdgcn.ds.swizzle(i32 %id, i32 2079)", 64, func(id int) int { return id ^ 2 }},
		{"DPP quad_perm:[3,2,1,0]", "%r = call i32 @llvm.amdgcn.mov.dpp.i32(i32 %id, i32 27, i32 15, i32 15, i1 true)", 64, func(id int) int { return id ^ 3 }},
		{"DPP row_shr:1", "%r = call i32 @llvm.amdgcn.update.dpp.i32(i32 -1, i32 %id, i32 273, i32 7, i32 15, i1 false)", 64, func(id int) int {
			if id%16 == 0 || id >= 48 {
				return -1
			}
			return id - 1
		}},
		{"wave.reduce", "%r = call i32 @llvm.amdgcn.wave.reduce.add.i32(i32 %id, i32 0)", 10, func(int) int { return 45 }},
		{"if and else", "%if = call {i1, i64} @llvm.amdgcn.if.i64(i1 %odd); %c = extractvalue {i1, i64} %if, 0; %m = extractvalue {i1, i64} %if, 1;" +
			"br i1 %c, label %a, label %flow; a: br label %flow; flow: %v = phi i32 [1, %a], [poison, %entry];" +
			"%else = call {i1, i64} @llvm.amdgcn.else.i64.i64(i64 %m); %d = extractvalue {i1, i64} %else, 0; %n = extractvalue {i1, i64} %else, 1;" +
			"br i1 %d, label %b, label %x; b: br label %x; x: %r = phi i32 [%v, %flow], [2, %b]; call void @llvm.amdgcn.end.cf.i64(i64 %n)", 64,
			func(id int) int { return 2 - id%2 }},
		{"if.break and loop", "br label %l; l: %m = phi i64 [0, %entry], [%n, %l]; %r = phi i32 [0, %entry], [%j, %l]; %j = add i32 %r, 1;" +
			"%c = icmp eq i32 %r, %id; %n = call i64 @llvm.amdgcn.if.break.i64(i1 %c, i64 %m); %d = call i1 @llvm.amdgcn.loop.i64(i64 %n);" +
			"br i1 %d, label %x, label %l; x:", 64, func(id int) int { return id }},
	} {
		t.Run(c.name, func(t *testing.T) {
			p, _ := program(t, kernel(c.body), interp.Options{})
			result, err := p.Run(oneGroup(c.size), launch.Limits{})
			if err != nil {
				t.Fatal(err)
			}
			for id := range int(c.size) {
				if got := int32(binary.LittleEndian.Uint32(result.Buffers[0][4*id:])); int(got) != c.want(id) {
					t.Fatalf("work-item %d has %d, want %d", id, got, c.want(id))
				}
			}
		})
	}
}

func TestBarrierThatNotAllReach(t *testing.T) {
	for _, reach := range []int{3, 64} {
		p, _ := program(t, kernel(fmt.Sprintf("%%c = icmp ult i32 %%id, %d; br i1 %%c, label %%a, label %%x;"+
			"a: call void @llvm.amdgcn.s.barrier(); br label %%x; x: %%r = add i32 0, 0", reach)), interp.Options{})
		_, err := p.Run(oneGroup(128), launch.Limits{})
		if want := fmt.Sprintf("a barrier that work-item (%d, 0, 0) does not reach, at `call", reach); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}

func TestEarlyExit(t *testing.T) {
	const barrier = "call void @llvm.amdgcn.s.barrier();"
	const split = "%c = icmp ult i32 %id, 40; br i1 %c, label %a, label %x;"
	limits := launch.Limits{EarlyExit: true}
	p, _ := program(t, kernel(split+"x: ret void; a: %p = getelementptr i32, ptr addrspace(3) @slots, i32 %id; store i32 %id, ptr addrspace(3) %p;"+
		barrier+barrier+"%r = load i32, ptr addrspace(3) getelementptr (i32, ptr addrspace(3) @slots, i32 39)"), interp.Options{})
	if _, err := p.Run(oneGroup(128), launch.Limits{}); !errors.Is(err, launch.ErrMissedBarrier) {
		t.Errorf("by default: got %v", err)
	}
	if result, err := p.Run(oneGroup(128), limits); err != nil || result.Buffers[0][0] != 39 || result.Buffers[0][4*40] != 0 {
		t.Errorf("got %v, %v", result, err)
	}
	p, _ = program(t, kernel(split+"a:"+barrier+"br label %x; x:"+barrier+"%r = add i32 0, 0"), interp.Options{})
	if _, err := p.Run(oneGroup(64), limits); err == nil || !strings.Contains(err.Error(), "missed") || !strings.Contains(err.Error(), "(40, 0, 0)") {
		t.Errorf("after a missed barrier: got %v", err)
	}
}

func TestGridPastTheStepLimit(t *testing.T) {
	p, _ := program(t, kernel("%r = add i32 0, 0"), interp.Options{})
	l := oneGroup(1)
	l.Grid[0] = 1 << 31
	if _, err := p.Run(l, launch.Limits{}); !errors.Is(err, launch.ErrStepLimit) || !strings.Contains(err.Error(), "work-groups need more") {
		t.Errorf("got %v", err)
	}
}

func TestRaces(t *testing.T) {
	for body, races := range map[string]bool{
		"store i32 %id, ptr addrspace(1) @count; %r = add i32 0, 0":                      true,
		"store i32 7, ptr addrspace(1) @count; %r = add i32 0, 0":                        false,
		"%r = atomicrmw add ptr addrspace(1) @count, i32 1 monotonic":                    true,
		"%o = atomicrmw add ptr addrspace(1) @count, i32 1 monotonic; %r = add i32 0, 0": false,
		"%r = load i32, ptr addrspace(1) %out":                                           true,
		"%r = load i32, ptr addrspace(1) %out; call void @llvm.amdgcn.s.barrier()":       false,
	} {
		p, _ := program(t, kernel(body), interp.Options{Races: true})
		if outcome, err := p.Launch(oneGroup(128), launch.Limits{}); err != nil || (outcome.Undecided != "") != races {
			t.Errorf("%s: %v, %v", body, outcome.Undecided, err)
		}
	}
}

func TestR600(t *testing.T) {
	p, _ := program(t, `target triple = "r600--"
define amdgpu_kernel void @k(i8 %step, ptr addrspace(1) %out) {
  %slot = alloca i8, addrspace(0)
  store i8 %step, ptr %slot
  %group = call i32 @llvm.r600.read.tgid.x()
  %implicit = call ptr addrspace(7) @llvm.r600.implicitarg.ptr()
  %offset.at = getelementptr i32, ptr addrspace(7) %implicit, i32 1
  %offset = load i8, ptr addrspace(7) %offset.at
  %v = load i8, ptr %slot
  %r = add i8 %v, %offset
  %at = getelementptr i8, ptr addrspace(1) %out, i32 %group
  store i8 %r, ptr addrspace(1) %at
  ret void
}`, interp.Options{})
	result, err := p.Run(launch.Launch{Kernel: "k", Grid: []uint32{2}, Group: []uint32{1}, Offset: []uint64{4},
		Args: []launch.Arg{{Kind: launch.Value, Data: []byte{3}}, {Kind: launch.Buffer, Size: 3}}}, launch.Limits{})
	if err != nil || string(result.Buffers[1]) != "\x07\x07\x00" {
		t.Errorf("got %v, %v", result, err)
	}
}

func BenchmarkLoop(b *testing.B) {
	p, _ := program(b, kernel("br label %l; l: %i = phi i32 [0, %entry], [%j, %l]; %x = phi i32 [%id, %entry], [%r, %l]; %j = add i32 %i, 1;"+
		"%y = mul i32 %x, 31; %r = xor i32 %y, %i; %c = icmp ult i32 %j, 1000; br i1 %c, label %l, label %e; e:"), interp.Options{})
	var steps uint64
	for b.Loop() {
		outcome, err := p.Launch(oneGroup(64), launch.Limits{})
		if err != nil {
			b.Fatal(err)
		}
		steps += outcome.Steps
	}
	b.ReportMetric(float64(64*steps)/b.Elapsed().Seconds(), "lane-instructions/s")
}

func TestOnlyARepeatedStateIsCalledEndless(t *testing.T) {
	for body, endless := range map[string]bool{
		"":                                     true,
		"call void @llvm.amdgcn.s.barrier()":   true,
		"store i32 1, ptr addrspace(1) @count": true,
		"%i = phi i32 [0, %entry], [%j, %l]; %j = call i32 @negate(i32 %i)": true,
		"%i = phi i32 [0, %entry], [%j, %l]; %j = add i32 %i, 1":            false,
		"call i64 @llvm.readcyclecounter()":                                 false,
		// Only memory has the count: each value is 0 again at the end of the loop.
		"%v = call i32 @bump(ptr addrspace(1) @count)": false,
	} {
		const bump = "define i32 @bump(ptr addrspace(1) %p) {\n atomicrmw add ptr addrspace(1) %p, i32 1 monotonic\n ret i32 0\n}\n"
		p, _ := program(t, bump+kernel("br label %l; l:;"+body+"; br label %l; x: %r = add i32 0, 0"), interp.Options{})
		_, err := p.Run(oneGroup(65), launch.Limits{GroupSteps: 400_000})
		if errors.Is(err, launch.ErrEndless) != endless || !endless && !strings.Contains(fmt.Sprint(err), "one work-group has run 400000") {
			t.Errorf("%q: got %v", body, err)
		}
	}
}
