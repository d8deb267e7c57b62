; Dominance frontiers place the phis of a private array on R600; `set bugs r600-loop-phi` loses its values.
target triple = "r600--"

; Sums the even and the odd inputs apart. Try `break dom.query` and `break phi.insert`.
define amdgpu_kernel void @tally(ptr addrspace(1) %out, ptr addrspace(1) noalias %in) {
entry:
  %sums = alloca [2 x i32], align 4, addrspace(5)
  %odds = getelementptr [2 x i32], ptr addrspace(5) %sums, i32 0, i32 1
  store i32 0, ptr addrspace(5) %sums
  store i32 0, ptr addrspace(5) %odds
  br label %loop

loop:
  %i = phi i32 [ 0, %entry ], [ %next, %step ]
  %at = getelementptr i32, ptr addrspace(1) %in, i32 %i
  %x = load i32, ptr addrspace(1) %at
  %bit = and i32 %x, 1
  %is.even = icmp eq i32 %bit, 0
  br i1 %is.even, label %even, label %odd

even:
  %e = load i32, ptr addrspace(5) %sums
  %e.more = add i32 %e, %x
  store i32 %e.more, ptr addrspace(5) %sums
  br label %step

odd:
  %o = load i32, ptr addrspace(5) %odds
  %o.more = add i32 %o, %x
  store i32 %o.more, ptr addrspace(5) %odds
  br label %step

step:
  %next = add i32 %i, 1
  %done = icmp eq i32 %next, 8
  br i1 %done, label %exit, label %loop

exit:
  %both = load <2 x i32>, ptr addrspace(5) %sums, align 4
  store <2 x i32> %both, ptr addrspace(1) %out
  ret void
}
