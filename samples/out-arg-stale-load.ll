; The load may read what was just stored; with --bugs=out-arg-stale-load the store sinks past it.
target triple = "amdgcn-amd-amdhsa"

define i32 @push_and_peek(ptr addrspace(5) %top, ptr addrspace(5) %bottom, i32 %value) {
entry:
  store i32 %value, ptr addrspace(5) %top, align 4
  %oldest = load i32, ptr addrspace(5) %bottom, align 4
  ret i32 %oldest
}

; In a stack of one, the top is the bottom.
define amdgpu_kernel void @first_push(ptr addrspace(1) %out, i32 %value) {
entry:
  %stack = alloca i32, align 4, addrspace(5)
  store i32 -1, ptr addrspace(5) %stack, align 4
  %oldest = call i32 @push_and_peek(ptr addrspace(5) %stack, ptr addrspace(5) %stack, i32 %value)
  store i32 %oldest, ptr addrspace(1) %out, align 4
  ret void
}
