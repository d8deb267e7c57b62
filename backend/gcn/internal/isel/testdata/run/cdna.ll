; Sums that stay live past their product, in VGPRs and in AGPRs; what else came with gfx950.

@tile = addrspace(3) global [64 x i64] poison

define amdgpu_kernel void @in_vgprs(ptr addrspace(1) %out, ptr addrspace(1) %in) #0 {
entry:
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %at = shl i32 %id, 4
  %to = getelementptr [32 x i32], ptr addrspace(1) %out, i32 %id
  %from = getelementptr i8, ptr addrspace(1) %in, i32 %at
  %bias = load <4 x i32>, ptr addrspace(1) %from
  %start = shufflevector <4 x i32> %bias, <4 x i32> zeroinitializer, <16 x i32> <i32 0, i32 1, i32 2, i32 3, i32 4, i32 0, i32 1, i32 2, i32 3, i32 4, i32 0, i32 1, i32 2, i32 3, i32 4, i32 0>
  %rounds = call i32 @llvm.amdgcn.workgroup.id.x()
  %last = add i32 %rounds, 3
  br label %loop
loop:
  %n = phi i32 [ 0, %entry ], [ %next, %loop ]
  %c = phi <16 x i32> [ %start, %entry ], [ %d, %loop ]
  %mixed = xor i32 %id, %n
  %p = getelementptr <4 x i32>, ptr addrspace(1) %in, i32 %mixed
  %a = load i64, ptr addrspace(1) %p
  %d = call <16 x i32> @llvm.amdgcn.mfma.i32.32x32x16.i8(i64 %a, i64 72623859790382856, <16 x i32> %c, i32 0, i32 0, i32 0)
  call void @llvm.amdgcn.sched.barrier(i32 0)
  %next = add i32 %n, 1
  %again = icmp ult i32 %next, %last
  br i1 %again, label %loop, label %done
done:
  %r = add <16 x i32> %d, %c
  store <16 x i32> %r, ptr addrspace(1) %to
  ret void
}

define amdgpu_kernel void @in_agprs(ptr addrspace(1) %out, ptr addrspace(1) %in) #0 "amdgpu-agpr-alloc"="32" {
entry:
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %at = shl i32 %id, 4
  %to = getelementptr [32 x i32], ptr addrspace(1) %out, i32 %id
  %from = getelementptr i8, ptr addrspace(1) %in, i32 %at
  %bias = load <4 x i32>, ptr addrspace(1) %from
  %start = shufflevector <4 x i32> %bias, <4 x i32> zeroinitializer, <16 x i32> <i32 0, i32 1, i32 2, i32 3, i32 4, i32 0, i32 1, i32 2, i32 3, i32 4, i32 0, i32 1, i32 2, i32 3, i32 4, i32 0>
  %rounds = call i32 @llvm.amdgcn.workgroup.id.x()
  %last = add i32 %rounds, 3
  br label %loop
loop:
  %n = phi i32 [ 0, %entry ], [ %next, %loop ]
  %c = phi <16 x i32> [ %start, %entry ], [ %d, %loop ]
  %mixed = xor i32 %id, %n
  %p = getelementptr <4 x i32>, ptr addrspace(1) %in, i32 %mixed
  %a = load i64, ptr addrspace(1) %p
  %d = call <16 x i32> @llvm.amdgcn.mfma.i32.32x32x16.i8(i64 %a, i64 72623859790382856, <16 x i32> %c, i32 0, i32 0, i32 0)
  call void @llvm.amdgcn.sched.barrier(i32 0)
  %next = add i32 %n, 1
  %again = icmp ult i32 %next, %last
  br i1 %again, label %loop, label %done
done:
  %r = add <16 x i32> %d, %c
  store <16 x i32> %r, ptr addrspace(1) %to
  ret void
}

define amdgpu_kernel void @exchanges(ptr addrspace(1) %out, ptr addrspace(1) %in) #0 {
entry:
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %at = shl i32 %id, 4
  %to = getelementptr [32 x i32], ptr addrspace(1) %out, i32 %id
  %from = getelementptr i8, ptr addrspace(1) %in, i32 %at
  %x = load i64, ptr addrspace(1) %from
  %mine = getelementptr i64, ptr addrspace(3) @tile, i32 %id
  store i64 %x, ptr addrspace(3) %mine
  call void @llvm.amdgcn.s.waitcnt(i32 -49168)
  fence syncscope("workgroup") release
  call void @llvm.amdgcn.s.barrier()
  fence syncscope("workgroup") acquire
  %column = call <4 x i16> @llvm.amdgcn.ds.read.tr16.b64(ptr addrspace(3) %mine)
  store <4 x i16> %column, ptr addrspace(1) %to
  %low = trunc i64 %x to i32
  %same = call { i32, i32 } @llvm.amdgcn.permlane32.swap(i32 %low, i32 %low, i1 false, i1 false)
  %rows = call { i32, i32 } @llvm.amdgcn.permlane16.swap(i32 %low, i32 %id, i1 false, i1 false)
  %second = getelementptr i64, ptr addrspace(1) %to, i32 1
  %third = getelementptr i64, ptr addrspace(1) %to, i32 2
  store { i32, i32 } %same, ptr addrspace(1) %second
  store { i32, i32 } %rows, ptr addrspace(1) %third
  ret void
}

define amdgpu_kernel void @packed_sums(ptr addrspace(1) %out, ptr addrspace(1) %in) #0 {
entry:
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %to = getelementptr [32 x i32], ptr addrspace(1) %out, i32 %id
  %next = getelementptr i32, ptr addrspace(1) %to, i32 1
  %x = uitofp i32 %id to half
  %pair = insertelement <2 x half> splat (half 0.5), half %x, i32 1
  store <2 x half> <half 1.0, half 2.0>, ptr addrspace(1) %to
  %old = atomicrmw fadd ptr addrspace(1) %to, <2 x half> %pair syncscope("agent") monotonic
  store <2 x half> %old, ptr addrspace(1) %next
  ret void
}

attributes #0 = { "target-cpu"="gfx950" }
