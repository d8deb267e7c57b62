; The result has a range, which a struct cannot have; with --bugs=out-arg-return-attrs the body keeps it.
target triple = "amdgcn-amd-amdhsa"

define range(i32 0, 64) i32 @lane_of(ptr addrspace(5) %wave, i32 %id) {
entry:
  %which = lshr i32 %id, 6
  %lane = and i32 %id, 63
  store i32 %which, ptr addrspace(5) %wave, align 4
  ret i32 %lane
}
