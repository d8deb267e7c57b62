; Values that are uniform within a loop, which lanes leave at different times.

define amdgpu_kernel void @temporal(ptr addrspace(1) %out, ptr addrspace(1) %in) {
entry:
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %from = getelementptr i32, ptr addrspace(1) %in, i32 %id
  %x = load i32, ptr addrspace(1) %from
  %to = getelementptr [32 x i32], ptr addrspace(1) %out, i32 %id
  %limit = and i32 %x, 7
  br label %loop
loop:
  %i = phi i32 [0, %entry], [%next, %loop]
  %next = add i32 %i, 1
  %square = mul i32 %i, %i
  %odd = trunc i32 %square to i1
  %more = icmp ult i32 %i, %limit
  br i1 %more, label %loop, label %done
done:
  %again = mul i32 %i, %i
  %r = select i1 %odd, i32 %again, i32 %next
  store i32 %r, ptr addrspace(1) %to
  ret void
}

define amdgpu_kernel void @invariant_mask_after_loop(ptr addrspace(1) %out, ptr addrspace(1) %in) {
entry:
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %from = getelementptr i32, ptr addrspace(1) %in, i32 %id
  %x = load i32, ptr addrspace(1) %from
  %to = getelementptr [32 x i32], ptr addrspace(1) %out, i32 %id
  %limit = and i32 %x, 3
  br label %loop
loop:
  %i = phi i32 [0, %entry], [%next, %loop]
  %negative = icmp slt i32 %x, 0
  %step = select i1 %negative, i32 1, i32 2
  %next = add i32 %i, %step
  %more = icmp ult i32 %i, %limit
  br i1 %more, label %loop, label %done
done:
  %still = icmp slt i32 %x, 0
  %r = select i1 %still, i32 %next, i32 77
  store i32 %r, ptr addrspace(1) %to
  ret void
}

define amdgpu_kernel void @uniform_beside_undef(ptr addrspace(1) %out, ptr addrspace(1) %in) {
entry:
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %from = getelementptr i32, ptr addrspace(1) %in, i32 %id
  %x = load i32, ptr addrspace(1) %from
  %to = getelementptr [32 x i32], ptr addrspace(1) %out, i32 %id
  %late = icmp ugt i32 %id, 9
  br i1 %late, label %some, label %join
some:
  %u = load volatile i32, ptr addrspace(1) %in
  %t = icmp ne i32 %u, 0
  br label %join
join:
  %p = phi i32 [%u, %some], [poison, %entry]
  %q = phi i1 [%t, %some], [poison, %entry]
  %n = xor i1 %q, true
  %s = select i1 %n, i32 5, i32 %p
  %r = select i1 %late, i32 %s, i32 1
  store i32 %r, ptr addrspace(1) %to
  ret void
}

define amdgpu_kernel void @load_after_store(ptr addrspace(1) %out, ptr addrspace(1) %in) {
entry:
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %from = getelementptr i32, ptr addrspace(1) %in, i32 %id
  %x = load i32, ptr addrspace(1) %from
  %to = getelementptr [32 x i32], ptr addrspace(1) %out, i32 %id
  %before = load i32, ptr addrspace(1) %out
  call void @llvm.amdgcn.s.barrier()
  store i32 %x, ptr addrspace(1) %to
  fence syncscope("workgroup") release
  call void @llvm.amdgcn.s.barrier()
  fence syncscope("workgroup") acquire
  %after = load i32, ptr addrspace(1) %out
  %r = sub i32 %after, %before
  %second = getelementptr i32, ptr addrspace(1) %to, i32 1
  store i32 %r, ptr addrspace(1) %second
  ret void
}

define amdgpu_kernel void @uniform_float_beside_undef(ptr addrspace(1) %out, ptr addrspace(1) %in) {
entry:
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %u = load i32, ptr addrspace(1) %in
  %late = icmp ugt i32 %id, 9
  br i1 %late, label %some, label %join
some:
  %f = uitofp i32 %u to float
  br label %join
join:
  %p = phi float [%f, %some], [poison, %entry]
  %small = fcmp ult float %p, 100.0
  %s = select i1 %small, i32 5, i32 6
  %r = select i1 %late, i32 %s, i32 1
  %to = getelementptr i32, ptr addrspace(1) %out, i32 %id
  store i32 %r, ptr addrspace(1) %to
  ret void
}
