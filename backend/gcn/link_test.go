package gcn_test

import (
	"fmt"
	"os/exec"
	"strings"
	"testing"

	"wavestep/backend/gcn/internal/gcntest"
	"wavestep/ir/launch"
	"wavestep/ir/parse"
	"wavestep/ir/target"
)

// Our kernel calls llc's @middle, which calls our @leaf. Each passes arguments on the stack, a private
// pointer and the IDs, and keeps values across its call. INREG stands where llc agrees with itself on it.
const (
	linkedSignature = "(<40 x i32> %v, ptr addrspace(5) %p, <6 x i32> INREG %s)"
	linkedBody      = ` {
  %own = alloca [8 x i32], addrspace(5)
  %item = call i32 @llvm.amdgcn.workitem.id.y()
  %group = call i32 @llvm.amdgcn.workgroup.id.y()
  %index = and i32 %item, 7
  %at = getelementptr i32, ptr addrspace(5) %own, i32 %index
  %given = load i32, ptr addrspace(5) %p
  %last = extractelement <40 x i32> %v, i32 39
  %first = extractelement <6 x i32> %s, i32 0
  %sixth = extractelement <6 x i32> %s, i32 5
  %a = mul i32 %given, %last
  %b = add i32 %a, %group
  store volatile i32 %b, ptr addrspace(5) %at
  %c = NEXT
  %d = mul i32 %c, %first
  %e = xor i32 %d, %b
  %f = add i32 %e, %sixth
  %r = add i32 %f, %item
  ret i32 %r
}
`
	linkedKernel = `define amdgpu_kernel void @k(ptr addrspace(1) %out) {
  %own = alloca i32, addrspace(5)
  %x = call i32 @llvm.amdgcn.workitem.id.x()
  %y = call i32 @llvm.amdgcn.workitem.id.y()
  %group = call i32 @llvm.amdgcn.workgroup.id.y()
  %seed = add i32 %x, 3
  store i32 %seed, ptr addrspace(5) %own
  %v = insertelement <40 x i32> zeroinitializer, i32 %seed, i32 39
  %r = call i32 @middle(<40 x i32> %v, ptr addrspace(5) %own, <6 x i32> INREG <i32 3, i32 0, i32 0, i32 0, i32 0, i32 77>)
  %at = getelementptr [4 x [20 x i32]], ptr addrspace(1) %out, i32 %group, i32 %y, i32 %x
  store i32 %r, ptr addrspace(1) %at
  ret void
}
`
)

func TestCallsLinkWithLLCInBothDirections(t *testing.T) {
	llc, err := exec.LookPath("llc-22")
	if err != nil {
		t.Skip(err)
	}
	for _, name := range gcntest.Targets {
		t.Run(name, func(t *testing.T) {
			options, inreg := gcntest.Options(name), ""
			if options.CPU.Has(target.FlatScratch) {
				inreg = "inreg"
			}
			spell := func(parts ...string) string { return strings.ReplaceAll(strings.Join(parts, ""), "INREG", inreg) }
			declare := func(function string) string { return "declare hidden i32 @" + function + linkedSignature + "\n" }
			define := func(function, next string) string {
				return "define hidden i32 @" + function + linkedSignature + strings.Replace(linkedBody, "NEXT", next, 1)
			}
			leaf := define("leaf", "load volatile i32, ptr addrspace(5) %at")
			middle := define("middle", "call i32 @leaf"+strings.Replace(linkedSignature, "%p", "%at", 1))

			command := exec.Command(llc, append(gcntest.LLVMFlags(name), "-mtriple=amdgcn-amd-amdhsa")...)
			command.Stdin = strings.NewReader(spell(declare("leaf"), middle))
			output, err := command.Output()
			if err != nil {
				t.Fatal(err)
			}
			_, theirs, _ := strings.Cut(string(output), "\nmiddle:")
			theirs, _, _ = strings.Cut(theirs, ".Lfunc_end")
			build, err := gcntest.Compile(spell(leaf, declare("middle"), linkedKernel), options)
			if err != nil {
				t.Fatal(err)
			}
			build.Assembly += fmt.Sprintf("\t.text\n\t.p2align 2\nmiddle:%s", theirs)
			build.Module, err = parse.Module("whole.ll", spell(leaf, middle, linkedKernel))
			if err == nil {
				err = build.Compare(launch.Launch{Kernel: "k", Grid: []uint32{20, 8}, Group: []uint32{20, 4}, Args: []launch.Arg{{Kind: launch.Buffer, Size: 640}}})
			}
			if err != nil {
				t.Error(err)
			}
		})
	}
}
