; The load may read what was just stored; after `set bugs out-arg-stale-load` the store sinks past it.
target triple = "amdgcn-amd-amdhsa"

; Pushes the offset of a 12-byte record, and returns the oldest offset.
define i32 @push_and_peek(ptr addrspace(5) %top, ptr addrspace(5) %bottom, i16 %record) {
entry:
  %index = zext i16 %record to i32
  %offset = mul i32 %index, 12
  store i32 %offset, ptr addrspace(5) %top, align 4
  %oldest = load i32, ptr addrspace(5) %bottom, align 4
  ret i32 %oldest
}

; In a stack of one, the top is the bottom.
define amdgpu_kernel void @first_push(ptr addrspace(1) %out, i16 %record) {
entry:
  %stack = alloca i32, align 4, addrspace(5)
  store i32 -1, ptr addrspace(5) %stack, align 4
  %oldest = call i32 @push_and_peek(ptr addrspace(5) %stack, ptr addrspace(5) %stack, i16 %record)
  store i32 %oldest, ptr addrspace(1) %out, align 4
  ret void
}
