; The result has a range, which a struct cannot have; after `set bugs out-arg-return-attrs` the body keeps it.
target triple = "amdgcn-amd-amdhsa"

; Finds the wave and the lane of a work-item in a two-dimensional group.
define range(i32 0, 64) i32 @lane_of(ptr addrspace(5) %wave, i32 %x, i16 %y, i16 %width) {
entry:
  %rows = zext i16 %y to i32
  %pitch = zext i16 %width to i32
  %start = mul i32 %rows, %pitch
  %id = add i32 %start, %x
  %which = lshr i32 %id, 6
  %lane = and i32 %id, 63
  store i32 %which, ptr addrspace(5) %wave, align 4
  ret i32 %lane
}
