source_filename = "caf\C3\A9.cl"
target datalayout = "e-p:64:64-p3:32:32-p5:32:32-i64:64-A5"
target triple = "amdgcn-amd-amdhsa"

module asm "\09.ident \22by hand\22"

%0 = type { i8, %pair }
%pair = type <{ i32, <3 x float> }>
%"with space" = type opaque
%empty = type {}

$shared = comdat any
$"odd one" = comdat nodeduplicate

@0 = private unnamed_addr addrspace(4) constant [4 x i8] c"a\\\0A\00", align 1
@early = addrspace(1) global ptr addrspace(3) getelementptr inbounds nuw (i8, ptr addrspace(3) @late, i32 4)
@late = internal addrspace(3) global [16 x i32] undef, align 16
@shared = linkonce_odr dso_local protected global %0 { i8 -1, %pair <{ i32 7, <3 x float> splat (float 5.000000e-01) }> }, comdat, align 4, !note !0
@placed = weak thread_local(initialexec) local_unnamed_addr externally_initialized global i64 ptrtoint (ptr @shared to i64), section ".data.x", comdat($"odd one") #0
@elsewhere = external global %"with space"
@maybe = extern_weak global i32
@floats = constant { half, bfloat, float, float, double, x86_fp80, fp128, ppc_fp128 } { half 0xH3C00, bfloat 0xR3F80, float 0x7FF4000000000000, float 0x3FB99999A0000000, double -0.000000e+00, x86_fp80 0xK3FFF8000000000000000, fp128 0xL00000000000000013FFF000000000000, ppc_fp128 0xM3FF00000000000000000000000000000 }
@ints = constant { i1, i65, i128, <2 x i8> } { i1 true, i65 -2, i128 170141183460469231731687303715884105727, <2 x i8> <i8 1, i8 poison> }
@distance = constant i32 trunc (i64 sub (i64 ptrtoint (ptr @ints to i64), i64 ptrtoint (ptr @floats to i64)) to i32)
@table = constant [3 x ptr] [ptr addrspacecast (ptr addrspace(3) @late to ptr), ptr getelementptr inbounds inrange(-8, 8) ([3 x ptr], ptr @table, i32 0, i32 1), ptr dso_local_equivalent @resolve]
@other = alias i32, ptr @ints
@inside = hidden alias i8, getelementptr (i8, ptr @ints, i64 8)
@chosen = ifunc void (), ptr @resolve

define internal fastcc noundef ptr @resolve() unnamed_addr #1 section ".text.x" align 64 prefix i32 1 !note !1 {
  ret ptr null
}

declare !note !0 void @takes(ptr byval(%pair) align 4, i32 signext range(i32 0, 8), float nofpclass(nan inf), target("spirv.Image", void, 1), <vscale x 2 x i64>, ...) cold "key"="value"

attributes #0 = { "bare" }
attributes #1 = { nounwind alignstack=16 uwtable(sync) memory(read, argmem: none) "target-cpu"="gfx900" }

!named = !{!0, !1}

!0 = !{!"text", null, i32 3, ptr @shared, !{}, !1}
!1 = distinct !{!1}
