@tile = addrspace(3) global [64 x [32 x float]] poison

define amdgpu_kernel void @copy(ptr addrspace(1) %out) "target-cpu"="gfx900" !dbg !3 {
  %lane = call i32 @llvm.amdgcn.workitem.id.x(), !dbg !15
  %slot = getelementptr [32 x float], ptr addrspace(3) @tile, i32 %lane, !dbg !16
  %own = uitofp i32 %lane to float, !dbg !16
  store float %own, ptr addrspace(3) %slot, !dbg !16
  %x = load volatile float, ptr addrspace(3) %slot, !dbg !12
  %twice = fmul float %x, 2.0, !dbg !17
  %to = getelementptr float, ptr addrspace(1) %out, i32 %lane, !dbg !17
  store float %twice, ptr addrspace(1) %to, !dbg !17
  ret void
}

!1 = !DIFile(filename: "column.c", directory: "testdata")
!2 = distinct !DISubprogram(name: "column", file: !1)
!3 = distinct !DISubprogram(name: "copy", file: !1)
!12 = !DILocation(line: 2, scope: !2, inlinedAt: !17)
!15 = !DILocation(line: 5, scope: !3)
!16 = !DILocation(line: 6, scope: !3)
!17 = !DILocation(line: 7, scope: !3)
