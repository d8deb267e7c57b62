; Each address space, with barriers, atomics and volatile accesses.
target triple = "amdgcn-amd-amdhsa"

@tile = internal addrspace(3) global [256 x float] poison, align 16

define amdgpu_kernel void @reduce(ptr addrspace(1) %total, ptr addrspace(1) %in) {
entry:
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %source = getelementptr float, ptr addrspace(1) %in, i32 %id
  %mine = getelementptr float, ptr addrspace(3) @tile, i32 %id
  %value = load float, ptr addrspace(1) %source
  store float %value, ptr addrspace(3) %mine
  br label %round
round:
  %stride = phi i32 [128, %entry], [%half, %next]
  fence syncscope("workgroup") release
  call void @llvm.amdgcn.s.barrier()
  fence syncscope("workgroup") acquire
  %works = icmp ult i32 %id, %stride
  br i1 %works, label %add, label %next
add:
  %other = getelementptr float, ptr addrspace(3) %mine, i32 %stride
  %a = load float, ptr addrspace(3) %mine
  %b = load float, ptr addrspace(3) %other
  %sum = fadd float %a, %b
  store float %sum, ptr addrspace(3) %mine
  br label %next
next:
  %half = lshr i32 %stride, 1
  %more = icmp ne i32 %half, 0
  br i1 %more, label %round, label %end
end:
  %result = load float, ptr addrspace(3) @tile
  %old = atomicrmw fadd ptr addrspace(1) %total, float %result syncscope("agent") monotonic
  ret void
}

define void @neighbours(ptr addrspace(1) %g, ptr addrspace(3) %l) {
  %g1 = getelementptr i32, ptr addrspace(1) %g, i32 1
  %l1 = getelementptr i32, ptr addrspace(3) %l, i32 1
  %a = load i32, ptr addrspace(1) %g
  %c = load i32, ptr addrspace(3) %l
  %b = load i32, ptr addrspace(1) %g1
  %d = load i32, ptr addrspace(3) %l1
  store i32 %c, ptr addrspace(1) %g
  store i32 %a, ptr addrspace(3) %l
  store i32 %d, ptr addrspace(1) %g1
  store i32 %b, ptr addrspace(3) %l1
  ret void
}

define i32 @mailbox(ptr addrspace(1) %data, ptr addrspace(3) %status, ptr %flag) {
  %data1 = getelementptr i32, ptr addrspace(1) %data, i32 1
  %status1 = getelementptr i32, ptr addrspace(3) %status, i32 1
  %ready = load atomic i32, ptr %flag syncscope("agent") acquire, align 4
  %a = load atomic i32, ptr addrspace(1) %data monotonic, align 4
  %b = load atomic i32, ptr addrspace(1) %data1 monotonic, align 4
  store volatile i32 %a, ptr addrspace(3) %status
  store volatile i32 %b, ptr addrspace(3) %status1
  store atomic i32 0, ptr %flag release, align 4
  ret i32 %ready
}

define amdgpu_kernel void @count(ptr addrspace(1) %out, i32 %key) {
  %bins = alloca [8 x i32], addrspace(5)
  %far = alloca [2048 x i32], addrspace(5)
  store [8 x i32] zeroinitializer, ptr addrspace(5) %bins
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %low = and i32 %id, 7
  %bin = getelementptr i32, ptr addrspace(5) %bins, i32 %low
  store i32 %key, ptr addrspace(5) %bin
  %last = getelementptr i32, ptr addrspace(5) %far, i32 2047
  store volatile i32 %id, ptr addrspace(5) %last
  %n = call i32 @sum_pair(ptr addrspace(5) %bins, i32 %id)
  store i32 %n, ptr addrspace(1) %out
  ret void
}

define i32 @sum_pair(ptr addrspace(5) %pair, i32 %n) {
  %aligned = alloca i64, align 64, addrspace(5)
  %room = alloca i16, i32 %n, addrspace(5)
  %both = load i64, ptr addrspace(5) %pair, align 4
  store volatile i64 %both, ptr addrspace(5) %aligned
  store volatile i16 1, ptr addrspace(5) %room
  %sum = call i32 @elsewhere(<32 x i32> zeroinitializer, ptr addrspace(5) %aligned)
  ret i32 %sum
}

declare i32 @elsewhere(<32 x i32>, ptr addrspace(5))

define i32 @exchange(ptr addrspace(1) %from, ptr addrspace(1) %to, i32 %new) {
  %old = load i32, ptr addrspace(1) %from
  store i32 %new, ptr addrspace(1) %to
  ret i32 %old
}
