; Two waves add up 128 ones and get too few. `run`, `break finding` and `continue` lead to where a barrier is missing.
target triple = "amdgcn-amd-amdhsa"

@partial = internal addrspace(3) global [128 x i32] poison, align 4

; Sums a work-group's elements in LDS, halving the number of busy work-items in each round.
define amdgpu_kernel void @sum(ptr addrspace(1) %in, ptr addrspace(1) %out) {
entry:
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %mine = getelementptr i32, ptr addrspace(3) @partial, i32 %id
  store i32 0, ptr addrspace(3) %mine, align 4
  call void @barrier()
  %from = getelementptr i32, ptr addrspace(1) %in, i32 %id
  %element = load i32, ptr addrspace(1) %from, align 4
  store i32 %element, ptr addrspace(3) %mine, align 4
  ; A barrier belongs here: the first round reads what the other wave has just stored.
  br label %round

round:
  %stride = phi i32 [ 64, %entry ], [ %half, %meet ]
  %busy = icmp ult i32 %id, %stride
  br i1 %busy, label %add, label %meet

add:
  %theirs = getelementptr i32, ptr addrspace(3) %mine, i32 %stride
  %b = load i32, ptr addrspace(3) %theirs, align 4
  %a = load i32, ptr addrspace(3) %mine, align 4
  %both = add i32 %a, %b
  store i32 %both, ptr addrspace(3) %mine, align 4
  br label %meet

meet:
  call void @barrier()
  %half = lshr i32 %stride, 1
  %more = icmp ne i32 %half, 0
  br i1 %more, label %round, label %done

done:
  %first = icmp eq i32 %id, 0
  br i1 %first, label %report, label %exit

report:
  %total = load i32, ptr addrspace(3) @partial, align 4
  store i32 %total, ptr addrspace(1) %out, align 4
  br label %exit

exit:
  ret void
}

define internal void @barrier() alwaysinline convergent {
  fence syncscope("workgroup") release
  call void @llvm.amdgcn.s.barrier()
  fence syncscope("workgroup") acquire
  ret void
}

declare i32 @llvm.amdgcn.workitem.id.x()
declare void @llvm.amdgcn.s.barrier()
