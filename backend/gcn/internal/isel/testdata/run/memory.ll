; Address spaces, neighbouring accesses and atomics.

@rows = internal addrspace(3) global [64 x [4 x i32]] poison, align 16
@count = internal addrspace(3) global i64 poison, align 8
@table = addrspace(4) constant [4 x i16] [i16 -3, i16 500, i16 7, i16 -32768]

define amdgpu_kernel void @neighbours(ptr addrspace(1) %out, ptr addrspace(1) %in) {
entry:
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %from = getelementptr i32, ptr addrspace(1) %in, i32 %id
  %x = load i32, ptr addrspace(1) %from
  %to = getelementptr [32 x i32], ptr addrspace(1) %out, i32 %id
  %p1 = getelementptr i32, ptr addrspace(1) %from, i32 1
  %p2 = getelementptr i32, ptr addrspace(1) %from, i32 2
  %z = load i32, ptr addrspace(1) %p2
  %y = load i32, ptr addrspace(1) %p1
  %l0 = getelementptr [4 x i32], ptr addrspace(3) @rows, i32 %id
  %l3 = getelementptr i32, ptr addrspace(3) %l0, i32 3
  store i32 %z, ptr addrspace(3) %l3
  store i32 %y, ptr addrspace(3) %l0
  %a = load i32, ptr addrspace(3) %l3
  store i32 %x, ptr addrspace(3) %l3
  %b = load i32, ptr addrspace(3) %l0
  %c = load i32, ptr addrspace(3) %l3
  %t1 = getelementptr i32, ptr addrspace(1) %to, i32 1
  %t2 = getelementptr i32, ptr addrspace(1) %to, i32 2
  store i32 %a, ptr addrspace(1) %t1
  store i32 9, ptr addrspace(1) %to
  store i32 %b, ptr addrspace(1) %t2
  %d = load i32, ptr addrspace(1) %t1
  %e = xor i32 %d, %c
  store i32 %e, ptr addrspace(1) %to
  ret void
}

define amdgpu_kernel void @flat(ptr addrspace(1) %out, ptr addrspace(1) %in) {
entry:
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %from = getelementptr i32, ptr addrspace(1) %in, i32 %id
  %x = load i32, ptr addrspace(1) %from
  %to = getelementptr [32 x i32], ptr addrspace(1) %out, i32 %id
  %cells = alloca [4 x i32], addrspace(5)
  %k = and i32 %x, 3
  %cell = getelementptr i32, ptr addrspace(5) %cells, i32 %k
  %row = getelementptr [4 x i32], ptr addrspace(3) @rows, i32 %id
  store i32 1, ptr addrspace(5) %cell
  store i32 2, ptr addrspace(3) %row
  %private = addrspacecast ptr addrspace(5) %cell to ptr
  %local = addrspacecast ptr addrspace(3) %row to ptr
  %which = icmp slt i32 %x, 0
  %p = select i1 %which, ptr %private, ptr %local
  store i32 %x, ptr %p
  %a = load i32, ptr addrspace(5) %cell
  %b = load i32, ptr addrspace(3) %row
  %shared = call i1 @llvm.amdgcn.is.shared(ptr %p)
  %c = sub i32 %a, %b
  %r = select i1 %shared, i32 %c, i32 %a
  store i32 %r, ptr addrspace(1) %to
  ret void
}

define amdgpu_kernel void @negative_private_index(ptr addrspace(1) %out, ptr addrspace(1) %in) {
entry:
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %from = getelementptr i32, ptr addrspace(1) %in, i32 %id
  %x = load i32, ptr addrspace(1) %from
  %to = getelementptr [32 x i32], ptr addrspace(1) %out, i32 %id
  %cells = alloca [2000 x i32], addrspace(5)
  %k = or i32 %x, -4
  %before = getelementptr i32, ptr addrspace(5) %cells, i32 %k
  %cell = getelementptr i32, ptr addrspace(5) %before, i32 1026
  store volatile i32 %x, ptr addrspace(5) %cell
  %j = add i32 %k, 1026
  %same = getelementptr i32, ptr addrspace(5) %cells, i32 %j
  %r = load volatile i32, ptr addrspace(5) %same
  store i32 %r, ptr addrspace(1) %to
  ret void
}

define amdgpu_kernel void @narrow(ptr addrspace(1) %out, ptr addrspace(1) %in) {
entry:
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %from = getelementptr i32, ptr addrspace(1) %in, i32 %id
  %x = load i32, ptr addrspace(1) %from
  %to = getelementptr [32 x i32], ptr addrspace(1) %out, i32 %id
  %k = and i32 %x, 3
  %entry.at = getelementptr i16, ptr addrspace(4) @table, i32 %k
  %short = load i16, ptr addrspace(4) %entry.at
  %odd = getelementptr i8, ptr addrspace(1) %in, i32 7
  %byte = load i8, ptr addrspace(1) %odd
  %a = sext i16 %short to i32
  %b = sext i8 %byte to i32
  %r = mul i32 %a, %b
  %high = lshr i32 %r, 16
  %half = trunc i32 %high to i16
  store i16 %half, ptr addrspace(1) %to
  ret void
}

define amdgpu_kernel void @atomics(ptr addrspace(1) %out, ptr addrspace(1) %in) {
entry:
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %from = getelementptr i32, ptr addrspace(1) %in, i32 %id
  %x = load i32, ptr addrspace(1) %from
  %to = getelementptr [32 x i32], ptr addrspace(1) %out, i32 %id
  store i64 0, ptr addrspace(3) @count
  call void @llvm.amdgcn.s.barrier()
  %wide = sext i32 %x to i64
  atomicrmw add ptr addrspace(3) @count, i64 %wide syncscope("workgroup") acq_rel
  call void @llvm.amdgcn.s.barrier()
  %total = load atomic i64, ptr addrspace(3) @count acquire, align 8
  %old = atomicrmw umax ptr addrspace(1) %to, i32 %x syncscope("agent") seq_cst
  %guess = or i32 %x, 1
  %pair = cmpxchg ptr addrspace(1) %to, i32 %guess, i32 %id monotonic monotonic
  %won = extractvalue {i32, i1} %pair, 1
  %oldwide = zext i32 %old to i64
  %r = select i1 %won, i64 %total, i64 %oldwide
  %second = getelementptr i64, ptr addrspace(1) %to, i32 1
  store i64 %r, ptr addrspace(1) %second
  ret void
}

define amdgpu_kernel void @flushed_division(ptr addrspace(1) %out, ptr addrspace(1) %in) "denormal-fp-math-f32"="preserve-sign,preserve-sign" {
entry:
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %from = getelementptr i32, ptr addrspace(1) %in, i32 %id
  %x = load i32, ptr addrspace(1) %from
  %to = getelementptr [32 x i32], ptr addrspace(1) %out, i32 %id
  %p1 = getelementptr i32, ptr addrspace(1) %from, i32 1
  %b = load float, ptr addrspace(1) %p1
  %a = bitcast i32 %x to float
  %q = fdiv float %a, %b
  store float %q, ptr addrspace(1) %to
  ret void
}
