; Two results leave through pointers, until they are returned in registers. After `set bugs out-arg-swap` they trade places; `check` finds where.
target triple = "amdgcn-amd-amdhsa"

; Splits a pixel's index into its row and its column.
define void @locate(ptr addrspace(5) %row, ptr addrspace(5) %column, i16 %index, i16 %width) {
entry:
  %i = zext i16 %index to i32
  %w = zext i16 %width to i32
  %empty = icmp eq i32 %w, 0
  br i1 %empty, label %done, label %divide

divide:
  %q = udiv i32 %i, %w
  %start = mul i32 %q, %w
  %rest = sub i32 %i, %start
  br label %done

done:
  %y = phi i32 [ 0, %entry ], [ %q, %divide ]
  %x = phi i32 [ %i, %entry ], [ %rest, %divide ]
  store i32 %y, ptr addrspace(5) %row, align 4
  store i32 %x, ptr addrspace(5) %column, align 4
  ret void
}

define amdgpu_kernel void @coordinates(ptr addrspace(1) %out, i16 %width) {
entry:
  %row = alloca i32, align 4, addrspace(5)
  %column = alloca i32, align 4, addrspace(5)
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %index = trunc i32 %id to i16
  call void @locate(ptr addrspace(5) %row, ptr addrspace(5) %column, i16 %index, i16 %width)
  %y = load i32, ptr addrspace(5) %row, align 4
  %x = load i32, ptr addrspace(5) %column, align 4
  %high = shl i32 %y, 16
  %packed = or i32 %high, %x
  %slot = getelementptr inbounds i32, ptr addrspace(1) %out, i32 %id
  store i32 %packed, ptr addrspace(1) %slot, align 4
  ret void
}

declare i32 @llvm.amdgcn.workitem.id.x()
