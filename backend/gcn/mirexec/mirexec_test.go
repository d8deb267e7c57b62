package mirexec_test

import (
	"encoding/binary"
	"errors"
	"fmt"
	"strings"
	"testing"

	"wavestep/backend"
	"wavestep/ir/launch"
	"wavestep/ir/target"
)

// file wraps the body of a kernel for gfx900, in which %0 is the work-item's ID and %1 the address of its buffer.
// The body leaves a result in %9, which is stored. Between the two stands what a function needs beside its body.
func file(header, body, others string) string {
	return `--- |
  define amdgpu_kernel void @k(ptr addrspace(1) %out) { ret void }
  define void @f() { ret void }
...
---
name: k
` + header + `
machineFunctionInfo:
  scratchRSrcReg: '$sgpr0_sgpr1_sgpr2_sgpr3'
  argumentInfo:
    kernargSegmentPtr: { reg: '$sgpr4_sgpr5' }
    workItemIDX: { reg: '$vgpr0' }
body: |
  bb.0:
    %0:vgpr_32(s32) = COPY $vgpr0
    %1:sreg_64 = S_LOAD_DWORDX2_IMM $sgpr4_sgpr5, 0, 0
` + indent(body) + `
    %2:vgpr_32 = V_LSHLREV_B32_e64 2, %0, implicit $exec
    GLOBAL_STORE_DWORD_SADDR %2, %9, %1, 0, 0, implicit $exec
    S_ENDPGM 0
...
` + others
}

func indent(body string) string {
	return "    " + strings.ReplaceAll(strings.TrimSpace(body), "\n", "\n    ")
}

var fourLanes = launch.Launch{Kernel: "k", Grid: []uint32{4}, Group: []uint32{4}, Args: []launch.Arg{{Size: 16}}}

func load(t *testing.T, text string, demands backend.Demands) *backend.MachineIR {
	t.Helper()
	p, err := backend.LoadMachineIR("x.mir", text, "", &target.Options{}, demands)
	if err != nil {
		t.Fatal(err)
	}
	return p
}

const callee = `---
name: f
stack: [{ id: 0, size: 4, alignment: 4 }]
machineFunctionInfo: { stackPtrOffsetReg: '$sgpr32', frameOffsetReg: '$sgpr33' }
body: |
  bb.0:
    $vgpr40 = V_MOV_B32_e32 100, implicit $exec
    SI_SPILL_V32_SAVE $vgpr40, %stack.0, $sgpr32, 0, implicit $exec
    $vgpr0 = V_ADD_U32_e32 $vgpr40, $vgpr0, implicit $exec
    SI_RETURN implicit $vgpr0
...
`

func TestMeanings(t *testing.T) {
	for _, c := range []struct{ name, header, body, others, want string }{
		{name: "subregisters", want: "[7 8 9 10]", body: `
%3:vreg_64 = REG_SEQUENCE %0, %subreg.sub1, %0, %subreg.sub0
%3.sub0:vreg_64 = V_MOV_B32_e32 7, implicit $exec
%9:vgpr_32 = V_ADD_U32_e64 %3.sub0, %3.sub1, 0, implicit $exec`},
		{name: "a scalar register holds a value for each lane after selection", want: "[1 5 9 13]", body: `
%3:sreg_32 = COPY %0
%4:sreg_32 = S_LSHL2_ADD_U32 %3, 1, implicit-def dead $scc
%9:vgpr_32 = COPY %4`},
		{name: "both arms feed a phi", want: "[10 10 20 20]", body: `
%3:sreg_64 = V_CMP_LT_U32_e64 %0, 2, implicit $exec
%4:vgpr_32 = IMPLICIT_DEF
%5:sreg_64 = SI_IF %3, %bb.2, implicit-def $exec
bb.1:
%6:vgpr_32 = V_MOV_B32_e32 10, implicit $exec
bb.2:
%7:vgpr_32 = PHI %4, %bb.0, %6, %bb.1
%8:sreg_64 = SI_ELSE %5, %bb.4, implicit-def $exec
bb.3:
%10:vgpr_32 = V_MOV_B32_e32 19, implicit $exec
%13:vgpr_32 = V_ADD_U32_e32 1, %10, implicit $exec
bb.4:
%11:vgpr_32 = PHI %7, %bb.2, %13, %bb.3
%9:vgpr_32 = V_OR_B32_e32 0, %11, implicit $exec
SI_END_CF %8, implicit-def $exec`},
		{name: "a boolean keeps the value of the round in which its lane left", want: "[1 0 1 0]", body: `
%3:sreg_64 = S_MOV_B64 0
%12:sreg_32 = S_MOV_B32 0
bb.1:
%4:sreg_64 = PHI %3, %bb.0, %8, %bb.1
%5:sreg_32 = PHI %12, %bb.0, %6, %bb.1
%6:sreg_32 = S_ADD_I32 %5, 1, implicit-def dead $scc
S_BITCMP1_B32 %6, 0, implicit-def $scc
%10:sreg_64 = COPY $scc
%11:vreg_1 = COPY %10
%7:sreg_64 = V_CMP_GT_U32_e64 %6, %0, implicit $exec
%8:sreg_64 = SI_IF_BREAK %7, %4
SI_LOOP %8, %bb.1, implicit-def $exec
bb.2:
SI_END_CF %8, implicit-def $exec
%13:sreg_64 = COPY %11
%9:vgpr_32 = V_CNDMASK_B32_e64 0, 0, 0, 1, %13, implicit $exec`},
		{name: "a callee has its own frame, and keeps its caller's registers", others: callee, want: "[100 103 106 109]",
			header: "stack: [{ id: 0, size: 4, alignment: 4 }]", body: `
BUFFER_STORE_DWORD_OFFEN %0, %stack.0, $sgpr0_sgpr1_sgpr2_sgpr3, 0, 0, 0, 0, implicit $exec
$vgpr40 = COPY %0
%3:sreg_64 = SI_PC_ADD_REL_OFFSET target-flags(amdgpu-rel32-lo) @f, target-flags(amdgpu-rel32-hi) @f, implicit-def dead $scc
SI_CALL_ISEL %3, @f, csr_amdgpu, implicit $vgpr0, implicit-def $vgpr0
%4:vgpr_32 = SI_SPILL_V32_RESTORE %stack.0, $sgpr32, 0, implicit $exec
%9:vgpr_32 = V_ADD3_U32_e64 $vgpr0, $vgpr40, %4, implicit $exec`},
		{name: "empty assembly passes a tied operand on", want: "[0 1 2 3]",
			body: `INLINEASM &"; nothing", 1 /* sideeffect */, 10 /* regdef */, def %9:vgpr_32, 9 /* reguse tiedto:$0 */, %0(tied-def 3)`},
		{name: "generic control flow", want: "[5 5 4294967294 4294967293]", body: `
%3:_(s32) = G_CONSTANT i32 1
%10:_(s32) = G_CONSTANT i32 5
%4:_(s1) = G_ICMP intpred(ugt), %0(s32), %3
%5:_(s1), %6:_(s64) = G_INTRINSIC_W_SIDE_EFFECTS intrinsic(@llvm.amdgcn.if), %4(s1)
G_BRCOND %5(s1), %bb.1
G_BR %bb.2
bb.1:
%7:_(s32) = G_UITOFP %0(s32)
%8:_(s32) = G_FNEG %7
%11:_(s32) = G_FPTOSI %8(s32)
bb.2:
%9:_(s32) = G_PHI %10(s32), %bb.0, %11(s32), %bb.1
G_INTRINSIC_W_SIDE_EFFECTS intrinsic(@llvm.amdgcn.end.cf), %6(s64)`},
		{name: "the scalar bank has the first lane's value", want: "[3 3 3 3]", body: `
%3:sgpr(s32) = G_CONSTANT i32 3
%4:sgpr(s32) = G_ADD %0, %3
%9:vgpr(s32) = COPY %4(s32)`},
		{name: "generic vectors are packed", want: "[65534 65535 0 1]", body: `
%3:_(s16) = G_TRUNC %0(s32)
%4:_(s16) = G_CONSTANT i16 -2
%5:_(<2 x s16>) = G_BUILD_VECTOR %3(s16), %4(s16)
%6:_(<2 x s16>) = G_SHUFFLE_VECTOR %5(<2 x s16>), %5, shufflemask(1, undef)
%7:_(<2 x s16>) = G_ADD %5, %6
%8:_(s16), %10:_(s16) = G_UNMERGE_VALUES %7(<2 x s16>)
%9:_(s32) = G_ZEXT %8(s16)`},
	} {
		t.Run(c.name, func(t *testing.T) {
			result, err := load(t, file(c.header, c.body, c.others), backend.DemandNothing).Run(fourLanes, launch.Limits{})
			if err != nil {
				t.Fatal(err)
			}
			var got [4]uint32
			if _, err := binary.Decode(result.Buffers[0], binary.LittleEndian, &got); err != nil || fmt.Sprint(got) != c.want {
				t.Errorf("got %v, want %s", got, c.want)
			}
		})
	}
}

func TestWhatIsUnknownIsRefusedByName(t *testing.T) {
	for body, want := range map[string]string{
		"%9:vgpr_32 = V_GUESS_B32_e32 %0":            "x.mir:17: %9:vgpr_32 = V_GUESS_B32_e32 %0: work-item (0, 0, 0): V_GUESS_B32_e32 is not",
		"%9:vgpr_32 = V_MOV_B32_novel %0":            "V_MOV_B32_novel is not",
		"%9:vgpr_32 = V_AND_B32_e64 %0, %0, 1":       "this form of V_AND_B32_e64",
		"%9:vgpr_32 = V_AND_B32_e64 %0":              "this form of V_AND_B32_e64",
		"%9:vgpr_32 = COPY %0.sub3":                  "an operand of 32 bits",
		"%9:vgpr_32 = COPY $vgpr999":                 "the register $vgpr999",
		"%9:vgpr_32 = STRICT_WWM %0":                 "STRICT_WWM is not",
		"%9:_(s32) = G_INTRINSIC intrinsic(@llvm.x)": "llvm.x in generic machine IR",
	} {
		_, err := load(t, file("", body, ""), backend.DemandNothing).Run(fourLanes, launch.Limits{})
		if !errors.Is(err, errors.ErrUnsupported) || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", body, err, want)
		}
	}
}

func TestBadTextHasItsLine(t *testing.T) {
	_, err := backend.LoadMachineIR("x.mir", file("", "%9 = ", ""), "", &target.Options{}, backend.DemandNothing)
	if err == nil || !strings.HasPrefix(err.Error(), "x.mir:17:5: error: expected an instruction") {
		t.Errorf("got %v", err)
	}
}

func TestWaitsAreDemandedOnRequest(t *testing.T) {
	text := file("", "$sgpr8 = S_LOAD_DWORD_IMM $sgpr4_sgpr5, 0, 0\n$vgpr1 = V_MOV_B32_e32 $sgpr8, implicit $exec\n%9:vgpr_32 = COPY $vgpr1", "")
	for demands, want := range map[backend.Demands]error{backend.DemandNothing: nil, backend.DemandWaits: launch.ErrMissingWait} {
		if _, err := load(t, text, demands).Run(fourLanes, launch.Limits{}); !errors.Is(err, want) {
			t.Errorf("with demands %d: got %v, want %v", demands, err, want)
		}
	}
}

func TestTheFirstWrongValueIsFound(t *testing.T) {
	const body = `
%3:vgpr_32 = V_MUL_U32_U24_e32 3, %0, implicit $exec
%4:vgpr_32 = V_MAX_U32_e32 4, %3, implicit $exec
%9:vgpr_32 = V_ADD_U32_e32 1, %4, implicit $exec`
	// The pass also changes a value that does not matter, and does so first.
	spoilt := strings.NewReplacer("e32 3,", "e32 5,", "e32 9", "e32 8")
	text := file("", "%5:vgpr_32 = V_MOV_B32_e32 9, implicit $exec"+body, "")
	before, after := load(t, text, backend.DemandNothing), load(t, spoilt.Replace(text), backend.DemandNothing)
	want := backend.Culprit{Function: "k", Inst: "%3:vgpr_32 = V_MUL_U32_U24_e32 5, %0, implicit $exec", WorkItem: launch.Dim3{1, 0, 0}, Got: "0x5", Want: "0x3"}
	if got := after.FirstWrong(before, fourLanes, launch.Limits{}); got == nil || *got != want {
		t.Errorf("got %+v", got)
	}
}

func TestAVirtualRegisterIsPartOfALoopsState(t *testing.T) {
	for stride, endless := range map[int]bool{0: true, 1: false} {
		text := file("", fmt.Sprintf(`%%9:vgpr_32 = COPY %%0
bb.1:
%%9:vgpr_32 = V_ADD_U32_e32 %d, %%9, implicit $exec
$vgpr1 = V_MOV_B32_e32 0, implicit $exec
S_BRANCH %%bb.1
bb.2:`, stride), "")
		_, err := load(t, text, 0).Run(fourLanes, launch.Limits{Steps: 300_000})
		if !errors.Is(err, launch.ErrStepLimit) || errors.Is(err, launch.ErrEndless) != endless {
			t.Errorf("stride %d: got %v", stride, err)
		}
	}
}

func TestASparseProductTakesItsSumBeforeItsIndex(t *testing.T) {
	text := file("", `%3:vgpr_32 = V_MOV_B32_e32 0, implicit $exec
%4:vreg_64 = REG_SEQUENCE %3, %subreg.sub0, %3, %subreg.sub1
%5:vreg_128 = REG_SEQUENCE %4, %subreg.sub0_sub1, %4, %subreg.sub2_sub3
%6:vgpr_32 = V_MOV_B32_e32 1065353216, implicit $exec
%7:vreg_128 = REG_SEQUENCE %3, %subreg.sub0, %6, %subreg.sub1, %4, %subreg.sub2_sub3
%8:vreg_256 = REG_SEQUENCE %5, %subreg.sub0_sub1_sub2_sub3, %7, %subreg.sub4_sub5_sub6_sub7
%10:vreg_256 = V_SWMMAC_F32_16X16X32_FP8_FP8_w32_twoaddr %4, %5, %8, %3, 0, implicit $exec
%9:vgpr_32 = COPY %10.sub5`, "")
	text = strings.Replace(text, "%out) {", `%out) "target-cpu"="gfx1200" {`, 1)
	wave := launch.Launch{Kernel: "k", Grid: []uint32{32}, Group: []uint32{32}, Args: []launch.Arg{{Size: 128}}}
	result, err := load(t, text, backend.DemandNothing).Run(wave, launch.Limits{})
	if err != nil {
		t.Fatal(err)
	}
	if got := binary.LittleEndian.Uint32(result.Buffers[0]); got != 0x3f800000 {
		t.Errorf("a product of zeros turns the sum 1.0 into %#x", got)
	}
}
