; Each lane loops until its number falls to 1. `run`, `break %next` and `continue` go round by round, as exec switches lanes off.
target triple = "amdgcn-amd-amdhsa"

; Replaces each number by the steps that its Collatz sequence takes.
define amdgpu_kernel void @collatz(ptr addrspace(1) %numbers) {
entry:
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %cell = getelementptr i32, ptr addrspace(1) %numbers, i32 %id
  %start = load i32, ptr addrspace(1) %cell, align 4
  br label %loop

loop:
  %n = phi i32 [ %start, %entry ], [ %next, %step ]
  %count = phi i32 [ 0, %entry ], [ %counted, %step ]
  %fallen = icmp ule i32 %n, 1
  br i1 %fallen, label %done, label %step

step:
  %odd = trunc i32 %n to i1
  %triple = mul i32 %n, 3
  %up = add i32 %triple, 1
  %down = lshr i32 %n, 1
  %next = select i1 %odd, i32 %up, i32 %down
  %counted = add i32 %count, 1
  br label %loop

done:
  store i32 %count, ptr addrspace(1) %cell, align 4
  ret void
}

declare i32 @llvm.amdgcn.workitem.id.x()
