; One byte below local address 0 is null; after `set bugs nonnull-offset` the cast no longer tests for it.
target triple = "amdgcn-amd-amdhsa"

; Counts the pointers that are not null in counts[0], and those that are in counts[1].
define amdgpu_kernel void @count_null(ptr addrspace(1) %counts, i32 %slot) {
entry:
  %address = and i32 %slot, 4
  %base = inttoptr i32 %address to ptr addrspace(3)
  %below = getelementptr i8, ptr addrspace(3) %base, i32 -1
  %flat = addrspacecast ptr addrspace(3) %below to ptr
  %null = icmp eq ptr %flat, null
  %which = zext i1 %null to i64
  %count = getelementptr inbounds i32, ptr addrspace(1) %counts, i64 %which
  %before = load i32, ptr addrspace(1) %count, align 4
  %after = add i32 %before, 1
  store i32 %after, ptr addrspace(1) %count, align 4
  ret void
}
