; Squares a matrix of 512 by 512 floats, through tiles of 16 by 16 in LDS.
@rows = addrspace(3) global [16 x [16 x float]] poison
@columns = addrspace(3) global [16 x [16 x float]] poison

define amdgpu_kernel void @square(ptr addrspace(1) %result, ptr addrspace(1) %m) {
entry:
  %j = call i32 @llvm.amdgcn.workitem.id.x()
  %i = call i32 @llvm.amdgcn.workitem.id.y()
  %gx = call i32 @llvm.amdgcn.workgroup.id.x()
  %gy = call i32 @llvm.amdgcn.workgroup.id.y()
  %left = shl i32 %gx, 4
  %top = shl i32 %gy, 4
  %column = add i32 %left, %j
  %row = add i32 %top, %i
  %inRows = getelementptr [16 x float], ptr addrspace(3) @rows, i32 %i, i32 %j
  %inColumns = getelementptr [16 x float], ptr addrspace(3) @columns, i32 %i, i32 %j
  br label %tile
tile:
  %from = phi i32 [0, %entry], [%next, %summed]
  %before = phi float [0.0, %entry], [%sum, %summed]
  %across = add i32 %from, %j
  %down = add i32 %from, %i
  %pa = getelementptr [512 x float], ptr addrspace(1) %m, i32 %row, i32 %across
  %pb = getelementptr [512 x float], ptr addrspace(1) %m, i32 %down, i32 %column
  %a = load float, ptr addrspace(1) %pa
  %b = load float, ptr addrspace(1) %pb
  store float %a, ptr addrspace(3) %inRows
  store float %b, ptr addrspace(3) %inColumns
  fence syncscope("workgroup") release
  call void @llvm.amdgcn.s.barrier()
  fence syncscope("workgroup") acquire
  br label %term
term:
  %k = phi i32 [0, %tile], [%k1, %term]
  %dot = phi float [%before, %tile], [%sum, %term]
  %px = getelementptr [16 x float], ptr addrspace(3) @rows, i32 %i, i32 %k
  %py = getelementptr [16 x float], ptr addrspace(3) @columns, i32 %k, i32 %j
  %x = load float, ptr addrspace(3) %px
  %y = load float, ptr addrspace(3) %py
  %sum = call float @llvm.fmuladd(float %x, float %y, float %dot)
  %k1 = add i32 %k, 1
  %again = icmp ult i32 %k1, 16
  br i1 %again, label %term, label %summed
summed:
  fence syncscope("workgroup") release
  call void @llvm.amdgcn.s.barrier()
  fence syncscope("workgroup") acquire
  %next = add i32 %from, 16
  %more = icmp ult i32 %next, 512
  br i1 %more, label %tile, label %end
end:
  %to = getelementptr [512 x float], ptr addrspace(1) %result, i32 %row, i32 %column
  store float %sum, ptr addrspace(1) %to
  ret void
}
