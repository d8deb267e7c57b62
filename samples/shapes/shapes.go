// Package shapes writes kernels of any size, to measure how time and memory grow.
package shapes

import (
	"fmt"
	"strings"
)

// Shape is one way for a function to be large.
type Shape struct {
	Name string
	// Size is a count of the shape's parts that is large for real code.
	Size int
	// body writes that many parts, which start from %v0, and returns their result.
	body func(k *kernel, parts int) string
}

// All lists the shapes.
var All = []Shape{
	{"long block", 1000, longBlock},
	{"many blocks", 1000, manyBlocks},
	{"deep loops", 50, deepLoops},
	{"many stores", 1000, manyStores},
	{"many loop exits", 1000, manyExits},
	{"many allocas", 1000, manyAllocas},
	{"nested ifs", 300, nestedIfs},
	{"large switch", 300, largeSwitch},
	{"many loads", 1000, manyLoads},
	{"many live values", 1000, manyLive},
	{"many loops", 100, manyLoops},
	{"long loop", 300, longLoop},
}

// Text returns a module whose one kernel has so many parts.
func (s Shape) Text(parts int) string {
	var k kernel
	k.printf(`target triple = "amdgcn-amd-amdhsa"
define amdgpu_kernel void @k(ptr addrspace(1) %%p) {
entry:
  %%id = call i32 @llvm.amdgcn.workitem.id.x()
  %%q = getelementptr i32, ptr addrspace(1) %%p, i32 %%id
  %%v0 = load i32, ptr addrspace(1) %%q`)
	k.printf("  store i32 %s, ptr addrspace(1) %%q\n  ret void\n}", s.body(&k, parts))
	return k.String()
}

type kernel struct{ strings.Builder }

func (k *kernel) printf(format string, args ...any) { fmt.Fprintf(&k.Builder, format+"\n", args...) }

func longBlock(k *kernel, parts int) string {
	for i := range parts {
		k.printf(`  %%m%[1]d = and i32 %%v%[1]d, 65535
  %%x%[1]d = mul i32 %%m%[1]d, %[2]d
  %%v%[3]d = xor i32 %%x%[1]d, %%v%[4]d`, i, 2*i+3, i+1, max(i-7, 0))
	}
	return fmt.Sprintf("%%v%d", parts)
}

func manyBlocks(k *kernel, parts int) string {
	k.printf("  br label %%j0\nj0:")
	for i := range parts {
		k.printf(`  %%c%[1]d = icmp ult i32 %%v%[1]d, %[3]d
  br i1 %%c%[1]d, label %%t%[1]d, label %%j%[2]d
t%[1]d:
  %%l%[1]d = load volatile i32, ptr addrspace(1) %%q
  br label %%j%[2]d
j%[2]d:
  %%v%[2]d = phi i32 [%%v%[1]d, %%j%[1]d], [%%l%[1]d, %%t%[1]d]`, i, i+1, 977*i)
	}
	return fmt.Sprintf("%%v%d", parts)
}

// deepLoops nests divergent loops, so each counter and mask is live in all the inner ones.
func deepLoops(k *kernel, parts int) string {
	k.printf("  br label %%h0\nh0:")
	for i := 1; i <= parts; i++ {
		k.printf("  br label %%h%[1]d\nh%[1]d:\n  %%i%[1]d = phi i32 [0, %%h%[2]d], [%%n%[1]d, %%l%[1]d]", i, i-1)
	}
	k.printf("  br label %%l%d", parts)
	for i := parts; i >= 1; i-- {
		k.printf(`l%[1]d:
  store volatile i32 %%i%[1]d, ptr addrspace(1) %%q
  %%n%[1]d = add i32 %%i%[1]d, 1
  %%c%[1]d = icmp ult i32 %%n%[1]d, %%v0
  br i1 %%c%[1]d, label %%h%[1]d, label %%l%[2]d`, i, i-1)
	}
	k.printf("l0:")
	return "%v0"
}

func manyStores(k *kernel, parts int) string {
	for i := range parts {
		k.printf(`  %%g%[1]d = getelementptr i32, ptr addrspace(1) %%q, i32 %[2]d
  %%a%[1]d = add i32 %%v0, %[1]d
  store i32 %%a%[1]d, ptr addrspace(1) %%g%[1]d`, i, 3*i)
	}
	return "%v0"
}

func manyExits(k *kernel, parts int) string {
	k.printf("  br label %%b0\nb0:\n  %%i = phi i32 [0, %%entry], [%%next, %%b%d]", parts)
	for i := range parts {
		k.printf(`  %%l%[1]d = load volatile i32, ptr addrspace(1) %%q
  %%c%[1]d = icmp eq i32 %%l%[1]d, %%i
  br i1 %%c%[1]d, label %%end, label %%b%[2]d
b%[2]d:`, i, i+1)
	}
	k.printf("  %%next = add i32 %%i, 1\n  br label %%b0\nend:")
	return "%i"
}

func manyAllocas(k *kernel, parts int) string {
	for i := range parts {
		k.printf("  %%s%d = alloca i32, addrspace(5)", i)
	}
	for i := range parts {
		k.printf(`  store i32 %%v%[1]d, ptr addrspace(5) %%s%[1]d
  %%c%[1]d = icmp ult i32 %%v%[1]d, %[3]d
  br i1 %%c%[1]d, label %%t%[1]d, label %%j%[1]d
t%[1]d:
  store i32 %[1]d, ptr addrspace(5) %%s%[1]d
  br label %%j%[1]d
j%[1]d:
  %%v%[2]d = load i32, ptr addrspace(5) %%s%[1]d`, i, i+1, 977*i)
	}
	return fmt.Sprintf("%%v%d", parts)
}

// nestedIfs nests divergent branches, so each saved mask is live in all the inner ones.
func nestedIfs(k *kernel, parts int) string {
	k.printf("  br label %%t0\nt0:")
	for i := range parts {
		k.printf(`  %%c%[1]d = icmp ugt i32 %%v%[1]d, %[1]d
  br i1 %%c%[1]d, label %%t%[2]d, label %%j%[1]d
t%[2]d:
  %%v%[2]d = load volatile i32, ptr addrspace(1) %%q`, i, i+1)
	}
	for i := parts - 1; i >= 0; i-- {
		k.printf("  br label %%j%[1]d\nj%[1]d:\n  store volatile i32 %%v%[1]d, ptr addrspace(1) %%q", i)
	}
	return "%v0"
}

func largeSwitch(k *kernel, parts int) string {
	k.printf("  switch i32 %%v0, label %%end [")
	for i := range parts {
		k.printf("    i32 %d, label %%c%d", 3*i, i)
	}
	k.printf("  ]")
	for i := range parts {
		k.printf("c%[1]d:\n  %%x%[1]d = load volatile i32, ptr addrspace(1) %%q\n  br label %%end", i)
	}
	k.printf("end:\n  %%r = phi i32 [%%v0, %%entry]")
	for i := range parts {
		k.printf("    , [%%x%[1]d, %%c%[1]d]", i)
	}
	return "%r"
}

func manyLoads(k *kernel, parts int) string {
	for i := range parts {
		k.printf(`  %%g%[1]d = getelementptr inbounds i32, ptr addrspace(1) %%q, i32 %[3]d
  %%l%[1]d = load i32, ptr addrspace(1) %%g%[1]d
  %%m%[1]d = mul i32 %%l%[1]d, %%v%[1]d
  %%v%[2]d = xor i32 %%m%[1]d, %%v0`, i, i+1, 3*i+1)
	}
	return fmt.Sprintf("%%v%d", parts)
}

// manyLive loads all its values before it uses any, so most are spilled.
func manyLive(k *kernel, parts int) string {
	for i := range parts {
		k.printf("  %%l%d = load volatile i32, ptr addrspace(1) %%q", i)
	}
	for i := range parts {
		k.printf("  %%m%[1]d = mul i32 %%v%[1]d, %%l%[3]d\n  %%v%[2]d = xor i32 %%m%[1]d, %%v0", i, i+1, parts-1-i)
	}
	return fmt.Sprintf("%%v%d", parts)
}

// manyLoops has one loop after another, each of which walks memory and loads something that it never changes.
func manyLoops(k *kernel, parts int) string {
	k.printf("  %%count = load i32, ptr addrspace(1) %%p\n  br label %%e0\ne0:")
	for i := range parts {
		k.printf(`  br label %%h%[1]d
h%[1]d:
  %%i%[1]d = phi i32 [0, %%e%[1]d], [%%n%[1]d, %%h%[1]d]
  %%s%[1]d = phi i32 [%%v%[1]d, %%e%[1]d], [%%v%[2]d, %%h%[1]d]
  %%o%[1]d = mul nsw i32 %%i%[1]d, %[3]d
  %%g%[1]d = getelementptr inbounds i32, ptr addrspace(1) %%q, i32 %%o%[1]d
  %%l%[1]d = load i32, ptr addrspace(1) %%g%[1]d
  %%f%[1]d = getelementptr inbounds i32, ptr addrspace(1) %%p, i32 %[2]d
  %%k%[1]d = load i32, ptr addrspace(1) %%f%[1]d, !invariant.load !{}
  %%m%[1]d = mul i32 %%l%[1]d, %%k%[1]d
  %%v%[2]d = add i32 %%s%[1]d, %%m%[1]d
  store i32 %%v%[2]d, ptr addrspace(1) %%g%[1]d
  %%n%[1]d = add nsw i32 %%i%[1]d, 1
  %%c%[1]d = icmp slt i32 %%n%[1]d, %%count
  br i1 %%c%[1]d, label %%h%[1]d, label %%e%[2]d
e%[2]d:`, i, i+1, i+3)
	}
	return fmt.Sprintf("%%v%d", parts)
}

// longLoop is one loop, each part of which reads and writes at a stride of its own.
func longLoop(k *kernel, parts int) string {
	k.printf(`  %%count = load i32, ptr addrspace(1) %%p
  br label %%loop
loop:
  %%i = phi i32 [0, %%entry], [%%next, %%loop]
  %%s0 = phi i32 [%%v0, %%entry], [%%s%d, %%loop]`, parts)
	for i := range parts {
		k.printf(`  %%o%[1]d = mul nsw i32 %%i, %[3]d
  %%g%[1]d = getelementptr inbounds i32, ptr addrspace(1) %%q, i32 %%o%[1]d
  %%l%[1]d = load i32, ptr addrspace(1) %%g%[1]d
  %%f%[1]d = getelementptr inbounds i32, ptr addrspace(1) %%p, i32 %[2]d
  %%k%[1]d = load i32, ptr addrspace(1) %%f%[1]d
  %%m%[1]d = mul i32 %%l%[1]d, %%k%[1]d
  %%s%[2]d = add i32 %%s%[1]d, %%m%[1]d
  store i32 %%s%[2]d, ptr addrspace(1) %%g%[1]d`, i, i+1, i+3)
	}
	k.printf("  %%next = add nsw i32 %%i, 1\n  %%more = icmp slt i32 %%next, %%count\n  br i1 %%more, label %%loop, label %%end\nend:")
	return fmt.Sprintf("%%s%d", parts)
}
