define amdgpu_kernel void @scale(ptr addrspace(1) %p, i16 %k) {
entry:
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %at = getelementptr i32, ptr addrspace(1) %p, i32 %id
  %x = load i32, ptr addrspace(1) %at
  %low = and i32 %x, 255
  %by = zext i16 %k to i32
  %y = mul i32 %low, %by
  store i32 %y, ptr addrspace(1) %at
  ret void
}
