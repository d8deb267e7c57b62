; One byte below local address 0 is null; with --bugs=nonnull-offset the cast no longer tests for it.
target triple = "amdgcn-amd-amdhsa"

define amdgpu_kernel void @is_null(ptr addrspace(1) %out, i32 %slot) {
entry:
  %address = and i32 %slot, 4
  %base = inttoptr i32 %address to ptr addrspace(3)
  %below = getelementptr i8, ptr addrspace(3) %base, i32 -1
  %flat = addrspacecast ptr addrspace(3) %below to ptr
  %null = icmp eq ptr %flat, null
  %answer = zext i1 %null to i32
  store i32 %answer, ptr addrspace(1) %out, align 4
  ret void
}
