; One instruction multiplies two tiles into 16 accumulators. `break rule accumulate` stops where they move to AGPRs, and `why peak` counts them.
target triple = "amdgcn-amd-amdhsa"

; One wave computes the 32 by 32 product of two matrices of halves, eight columns at a time.
; Both have 32 rows of 8 * %tiles elements; the second is transposed. Each lane stores its 16 sums side by side.
define amdgpu_kernel void @product(ptr addrspace(1) %sums, ptr addrspace(1) %a, ptr addrspace(1) %b, i8 %tiles) #0 {
entry:
  %lane = call i32 @llvm.amdgcn.workitem.id.x()
  %row = and i32 %lane, 31
  %side = lshr i32 %lane, 5
  %count = zext i8 %tiles to i32
  %quads = shl i32 %count, 1
  %row.start = mul i32 %row, %quads
  %first = add i32 %row.start, %side
  br label %loop

loop:
  %k = phi i32 [ 0, %entry ], [ %k.next, %loop ]
  %sum = phi <16 x float> [ zeroinitializer, %entry ], [ %sum.next, %loop ]
  %quad = add i32 %first, %k
  %from.a = getelementptr inbounds <4 x half>, ptr addrspace(1) %a, i32 %quad
  %from.b = getelementptr inbounds <4 x half>, ptr addrspace(1) %b, i32 %quad
  %x = load <4 x half>, ptr addrspace(1) %from.a, align 8
  %y = load <4 x half>, ptr addrspace(1) %from.b, align 8
  %sum.next = call <16 x float> @llvm.amdgcn.mfma.f32.32x32x8f16(<4 x half> %x, <4 x half> %y, <16 x float> %sum, i32 0, i32 0, i32 0)
  %k.next = add i32 %k, 2
  %more = icmp ult i32 %k.next, %quads
  br i1 %more, label %loop, label %done

done:
  %mine = getelementptr inbounds <16 x float>, ptr addrspace(1) %sums, i32 %lane
  store <16 x float> %sum.next, ptr addrspace(1) %mine, align 64
  ret void
}

declare i32 @llvm.amdgcn.workitem.id.x()
declare <16 x float> @llvm.amdgcn.mfma.f32.32x32x8f16(<4 x half>, <4 x half>, <16 x float>, i32, i32, i32)

attributes #0 = { "target-cpu"="gfx942" "amdgpu-flat-work-group-size"="64,64" "amdgpu-agpr-alloc"="16" }
