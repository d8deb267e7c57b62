; One load leaves the loop and one cannot, for want of restrict. `break memdep.query` shows what stops each walk.
target triple = "amdgcn-amd-amdhsa"

; Fills a row with a line: row[i] = *slope * i + *start. Only %slope is noalias.
define amdgpu_kernel void @ramp(ptr addrspace(1) %row, ptr addrspace(1) noalias %slope, ptr addrspace(1) %start, i32 %n) {
entry:
  br label %loop

loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %a = load float, ptr addrspace(1) %slope, align 4
  %b = load float, ptr addrspace(1) %start, align 4
  %x = uitofp i32 %i to float
  %y = call float @llvm.fma.f32(float %a, float %x, float %b)
  %to = getelementptr inbounds float, ptr addrspace(1) %row, i32 %i
  store float %y, ptr addrspace(1) %to, align 4
  %next = add nuw nsw i32 %i, 1
  %more = icmp ult i32 %next, %n
  br i1 %more, label %loop, label %done

done:
  ret void
}

declare float @llvm.fma.f32(float, float, float)
