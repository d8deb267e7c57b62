; Buffer resources, fat pointers, and loads into LDS.

@tile = addrspace(3) global [128 x i32] poison

define amdgpu_kernel void @past_the_end(ptr addrspace(1) %out, ptr addrspace(1) %in) {
entry:
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %at = shl i32 %id, 4
  %to = getelementptr [32 x i32], ptr addrspace(1) %out, i32 %id
  %r = call ptr addrspace(8) @llvm.amdgcn.make.buffer.rsrc(ptr addrspace(1) %in, i16 0, i64 512, i32 159744)
  %w = call ptr addrspace(8) @llvm.amdgcn.make.buffer.rsrc(ptr addrspace(1) %out, i16 0, i64 4096, i32 159744)
  %next = add i32 %at, 16
  %x = call <8 x half> @llvm.amdgcn.raw.ptr.buffer.load(ptr addrspace(8) %r, i32 %next, i32 0, i32 0)
  %y = call i8 @llvm.amdgcn.raw.ptr.buffer.load(ptr addrspace(8) %r, i32 %id, i32 100, i32 0)
  %row = shl i32 %id, 7
  %far = add i32 %row, 18
  call void @llvm.amdgcn.raw.ptr.buffer.store(<8 x half> %x, ptr addrspace(8) %w, i32 %row, i32 0, i32 0)
  call void @llvm.amdgcn.raw.ptr.buffer.store(i8 %y, ptr addrspace(8) %w, i32 %far, i32 0, i32 0)
  %high = extractelement <8 x half> %x, i32 3
  %farther = add i32 %row, 20
  call void @llvm.amdgcn.raw.ptr.buffer.store(half %high, ptr addrspace(8) %w, i32 %farther, i32 0, i32 0)
  ret void
}

define amdgpu_kernel void @waterfall(ptr addrspace(1) %out, ptr addrspace(1) %in) {
entry:
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %at = shl i32 %id, 4
  %to = getelementptr [32 x i32], ptr addrspace(1) %out, i32 %id
  %quarter = and i32 %at, 48
  %base = getelementptr i8, ptr addrspace(1) %in, i32 %quarter
  %r = call ptr addrspace(8) @llvm.amdgcn.make.buffer.rsrc(ptr addrspace(1) %base, i16 0, i64 900, i32 159744)
  %shift = and i32 %id, 8
  %x = call <2 x i32> @llvm.amdgcn.raw.ptr.buffer.load(ptr addrspace(8) %r, i32 %quarter, i32 %shift, i32 0)
  store <2 x i32> %x, ptr addrspace(1) %to
  ret void
}

define amdgpu_kernel void @atomics(ptr addrspace(1) %out, ptr addrspace(1) %in) {
entry:
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %at = shl i32 %id, 4
  %to = getelementptr [32 x i32], ptr addrspace(1) %out, i32 %id
  %w = call ptr addrspace(8) @llvm.amdgcn.make.buffer.rsrc(ptr addrspace(1) %out, i16 0, i64 8192, i32 159744)
  %row = shl i32 %id, 7
  call void @llvm.amdgcn.raw.ptr.buffer.store(i32 %id, ptr addrspace(8) %w, i32 %row, i32 0, i32 0)
  %a = call i32 @llvm.amdgcn.raw.ptr.buffer.atomic.add(i32 %at, ptr addrspace(8) %w, i32 %row, i32 0, i32 0)
  %b = call i32 @llvm.amdgcn.raw.ptr.buffer.atomic.cmpswap(i32 7, i32 34, ptr addrspace(8) %w, i32 %row, i32 0, i32 0)
  %sum = add i32 %a, %b
  %all = add i32 %sum, %at
  call void @llvm.amdgcn.raw.ptr.buffer.store(i32 %all, ptr addrspace(8) %w, i32 %row, i32 4, i32 0)
  ret void
}

define amdgpu_kernel void @fat_pointers(ptr addrspace(1) %out, ptr addrspace(1) %in) {
entry:
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %at = shl i32 %id, 4
  %to = getelementptr [32 x i32], ptr addrspace(1) %out, i32 %id
  %start = call ptr addrspace(7) @llvm.amdgcn.make.buffer.rsrc(ptr addrspace(1) %in, i16 0, i64 1000, i32 159744)
  %w = call ptr addrspace(8) @llvm.amdgcn.make.buffer.rsrc(ptr addrspace(1) %out, i16 0, i64 8192, i32 159744)
  %first = getelementptr i32, ptr addrspace(7) %start, i32 %id
  %end = getelementptr i32, ptr addrspace(7) %start, i32 300
  br label %loop
loop:
  %p = phi ptr addrspace(7) [ %first, %entry ], [ %next, %loop ]
  %sum = phi i32 [ 0, %entry ], [ %more, %loop ]
  %x = load i32, ptr addrspace(7) %p
  %more = add i32 %sum, %x
  %next = getelementptr i32, ptr addrspace(7) %p, i32 37
  %again = icmp ult ptr addrspace(7) %next, %end
  br i1 %again, label %loop, label %done
done:
  %fat = addrspacecast ptr addrspace(8) %w to ptr addrspace(7)
  %own = getelementptr [32 x i32], ptr addrspace(7) %fat, i32 %id
  store i32 %more, ptr addrspace(7) %own
  %odd = trunc i32 %id to i1
  %either = select i1 %odd, ptr addrspace(7) %own, ptr addrspace(7) %first
  %y = load i32, ptr addrspace(7) %either
  %old = atomicrmw nand ptr addrspace(7) %own, i32 %y syncscope("agent") monotonic
  %second = getelementptr i32, ptr addrspace(7) %own, i32 1
  store i32 %old, ptr addrspace(7) %second
  ret void
}

define amdgpu_kernel void @into_lds(ptr addrspace(1) %out, ptr addrspace(1) %in) {
entry:
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %at = shl i32 %id, 4
  %to = getelementptr [32 x i32], ptr addrspace(1) %out, i32 %id
  %r = call ptr addrspace(8) @llvm.amdgcn.make.buffer.rsrc(ptr addrspace(1) %in, i16 0, i64 1024, i32 159744)
  %from = getelementptr i8, ptr addrspace(1) %in, i32 %at
  %half = getelementptr i32, ptr addrspace(3) @tile, i32 62
  call void @llvm.amdgcn.global.load.lds(ptr addrspace(1) %from, ptr addrspace(3) @tile, i32 4, i32 0, i32 0)
  call void @llvm.amdgcn.raw.ptr.buffer.load.lds(ptr addrspace(8) %r, ptr addrspace(3) %half, i32 2, i32 %at, i32 0, i32 8, i32 0)
  %mine = getelementptr i32, ptr addrspace(3) @tile, i32 %id
  %other = getelementptr i32, ptr addrspace(3) %mine, i32 64
  %x = load i32, ptr addrspace(3) %mine
  %y = load i32, ptr addrspace(3) %other
  %both = xor i32 %x, %y
  store i32 %both, ptr addrspace(1) %to
  ret void
}

define amdgpu_kernel void @reductions(ptr addrspace(1) %out, ptr addrspace(1) %in) {
entry:
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %at = shl i32 %id, 4
  %to = getelementptr [32 x i32], ptr addrspace(1) %out, i32 %id
  %from = getelementptr i8, ptr addrspace(1) %in, i32 %at
  %x = load i64, ptr addrspace(1) %from
  %low = trunc i64 %x to i32
  %least = call i64 @llvm.amdgcn.wave.reduce.min(i64 %x, i32 0)
  %less = call i32 @llvm.amdgcn.wave.reduce.sub(i32 %low, i32 0)
  store i64 %least, ptr addrspace(1) %to
  %next = getelementptr i64, ptr addrspace(1) %to, i32 1
  store i32 %less, ptr addrspace(1) %next
  %old = call i32 @llvm.amdgcn.atomic.inc.i32.p1(ptr addrspace(1) %next, i32 %id, i32 0, i32 0, i1 false)
  ret void
}

; A store through a resource changes what the pointer that it was made from reads.
define amdgpu_kernel void @aliases(ptr addrspace(1) noalias %out, ptr addrspace(1) %in) {
entry:
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %to = getelementptr [32 x i32], ptr addrspace(1) %out, i32 %id
  %w = call ptr addrspace(8) @llvm.amdgcn.make.buffer.rsrc(ptr addrspace(1) readnone %out, i16 0, i64 8192, i32 159744) memory(none)
  %row = shl i32 %id, 7
  store i32 1, ptr addrspace(1) %to
  call void @llvm.amdgcn.raw.ptr.buffer.store(i32 %id, ptr addrspace(8) captures(none) %w, i32 %row, i32 0, i32 0) memory(argmem: write)
  %x = load i32, ptr addrspace(1) %to
  %next = getelementptr i32, ptr addrspace(1) %to, i32 1
  store i32 %x, ptr addrspace(1) %next
  ret void
}

declare i32 @llvm.amdgcn.atomic.inc.i32.p1(ptr addrspace(1), i32, i32, i32, i1)
