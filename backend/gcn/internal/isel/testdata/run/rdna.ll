; Products and permutations in waves of 32.

define amdgpu_kernel void @product(ptr addrspace(1) %out, ptr addrspace(1) %in) #0 {
entry:
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %at = shl i32 %id, 4
  %to = getelementptr [32 x i32], ptr addrspace(1) %out, i32 %id
  %from = getelementptr i8, ptr addrspace(1) %in, i32 %at
  %bias = load <4 x i32>, ptr addrspace(1) %from
  %start = shufflevector <4 x i32> %bias, <4 x i32> zeroinitializer, <8 x i32> <i32 0, i32 1, i32 2, i32 3, i32 4, i32 0, i32 1, i32 2>
  %rounds = call i32 @llvm.amdgcn.workgroup.id.x()
  %last = add i32 %rounds, 3
  br label %loop
loop:
  %n = phi i32 [ 0, %entry ], [ %next, %loop ]
  %c = phi <8 x i32> [ %start, %entry ], [ %d, %loop ]
  %mixed = xor i32 %id, %n
  %p = getelementptr <4 x i32>, ptr addrspace(1) %in, i32 %mixed
  %a = load <2 x i32>, ptr addrspace(1) %p
  %d = call <8 x i32> @llvm.amdgcn.wmma.i32.16x16x16.iu8(i1 true, <2 x i32> %a, i1 false, <2 x i32> %a, <8 x i32> %c, i1 false)
  call void @llvm.amdgcn.sched.barrier(i32 0)
  %next = add i32 %n, 1
  %again = icmp ult i32 %next, %last
  br i1 %again, label %loop, label %done
done:
  %r = add <8 x i32> %d, %c
  store <8 x i32> %r, ptr addrspace(1) %to
  ret void
}

define amdgpu_kernel void @permutations(ptr addrspace(1) %out, ptr addrspace(1) %in) #0 {
entry:
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %at = shl i32 %id, 4
  %to = getelementptr [32 x i32], ptr addrspace(1) %out, i32 %id
  %from = getelementptr i8, ptr addrspace(1) %in, i32 %at
  %x = load i64, ptr addrspace(1) %from
  %across = call i64 @llvm.amdgcn.permlanex16(i64 poison, i64 %x, i32 324508639, i32 -1985229329, i1 false, i1 false)
  %turned = call i64 @llvm.amdgcn.mov.dpp8(i64 %across, i32 342391)
  %low = trunc i64 %turned to i32
  %dot = call i32 @llvm.amdgcn.sdot4(i32 %low, i32 -16711423, i32 %id, i1 false)
  %picked = call i32 @llvm.amdgcn.wave.shuffle(i32 %dot, i32 3)
  store i64 %turned, ptr addrspace(1) %to
  %second = getelementptr i64, ptr addrspace(1) %to, i32 1
  %beside = call i32 @llvm.amdgcn.update.dpp(i32 poison, i32 %dot, i32 273, i32 15, i32 15, i1 true)
  %both = sub i32 %beside, %picked
  store i32 %both, ptr addrspace(1) %second
  ret void
}

attributes #0 = { "target-cpu"="gfx1200" }
