; Two structs get their frame offsets on R600; after `set bugs r600-frame-offset` they overlap.
target triple = "r600--"

%range = type { i32, i32 }

; Writes the length of the overlap of two ranges. Try `break frame.object`, then `print frame`.
define amdgpu_kernel void @overlap(ptr addrspace(1) %out, ptr addrspace(1) noalias %in) {
entry:
  %window = alloca %range, align 4, addrspace(5)
  %own = alloca %range, align 4, addrspace(5)
  %window.end = getelementptr %range, ptr addrspace(5) %window, i32 0, i32 1
  %own.end = getelementptr %range, ptr addrspace(5) %own, i32 0, i32 1
  %id = call i32 @llvm.r600.read.tidig.x()

  %start = load i32, ptr addrspace(1) %in
  %from = and i32 %start, 15
  %to = add i32 %from, 40
  store i32 %from, ptr addrspace(5) %window
  store i32 %to, ptr addrspace(5) %window.end
  %past = add i32 %id, 24
  store i32 %id, ptr addrspace(5) %own
  store i32 %past, ptr addrspace(5) %own.end

  %a = load i32, ptr addrspace(5) %window
  %b = load i32, ptr addrspace(5) %own
  %low = call i32 @llvm.umax.i32(i32 %a, i32 %b)
  %c = load i32, ptr addrspace(5) %window.end
  %d = load i32, ptr addrspace(5) %own.end
  %high = call i32 @llvm.umin.i32(i32 %c, i32 %d)
  %length = call i32 @llvm.usub.sat.i32(i32 %high, i32 %low)
  %slot = getelementptr i32, ptr addrspace(1) %out, i32 %id
  store i32 %length, ptr addrspace(1) %slot
  ret void
}

declare i32 @llvm.r600.read.tidig.x()
declare i32 @llvm.umax.i32(i32, i32)
declare i32 @llvm.umin.i32(i32, i32)
declare i32 @llvm.usub.sat.i32(i32, i32)
