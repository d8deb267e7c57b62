; Both pointers may be one, and then the later store must win; after `set bugs out-arg-store-order` the earlier one does.
target triple = "amdgcn-amd-amdhsa"

define void @bounds(ptr addrspace(5) %low, ptr addrspace(5) %high, i32 %center, i16 %deviation) {
entry:
  %sigma = zext i16 %deviation to i32
  %margin = mul i32 %sigma, 3
  %above = add i32 %center, %margin
  %below = sub i32 %center, %margin
  store i32 %above, ptr addrspace(5) %high, align 4
  store i32 %below, ptr addrspace(5) %low, align 4
  ret void
}

; Wants only the lower bound, and so passes one slot twice.
define amdgpu_kernel void @lower_bound(ptr addrspace(1) %out, i32 %center) {
entry:
  %slot = alloca i32, align 4, addrspace(5)
  call void @bounds(ptr addrspace(5) %slot, ptr addrspace(5) %slot, i32 %center, i16 8)
  %low = load i32, ptr addrspace(5) %slot, align 4
  store i32 %low, ptr addrspace(1) %out, align 4
  ret void
}
