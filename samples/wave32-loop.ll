; On gfx1100 a wave has 32 lanes, so one SGPR holds a mask. `goto exec` shows exec_lo losing the lanes that are done.
target triple = "amdgcn-amd-amdhsa"

; Counts the steps that the Collatz sequence takes down to 1, from numbers that lie evenly apart.
define amdgpu_kernel void @collatz(ptr addrspace(1) %steps, ptr addrspace(1) %spacing) #0 {
entry:
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %stride = load i16, ptr addrspace(1) %spacing, align 2
  %wide = zext i16 %stride to i32
  %scaled = mul i32 %id, %wide
  %start = add i32 %scaled, 1
  br label %loop

loop:
  %n = phi i32 [ %start, %entry ], [ %next, %join ]
  %count = phi i32 [ 0, %entry ], [ %more, %join ]
  %arrived = icmp ule i32 %n, 1
  br i1 %arrived, label %done, label %step

step:
  %is.odd = trunc i32 %n to i1
  br i1 %is.odd, label %odd, label %even

odd:
  %triple = mul i32 %n, 3
  %up = add i32 %triple, 1
  br label %join

even:
  %down = lshr i32 %n, 1
  br label %join

join:
  %next = phi i32 [ %up, %odd ], [ %down, %even ]
  %more = add i32 %count, 1
  %tired = icmp eq i32 %more, 200
  br i1 %tired, label %done, label %loop

done:
  %taken = phi i32 [ %count, %loop ], [ %more, %join ]
  %mine = getelementptr inbounds i32, ptr addrspace(1) %steps, i32 %id
  store i32 %taken, ptr addrspace(1) %mine, align 4
  ret void
}

declare i32 @llvm.amdgcn.workitem.id.x()

attributes #0 = { "target-cpu"="gfx1100" }
