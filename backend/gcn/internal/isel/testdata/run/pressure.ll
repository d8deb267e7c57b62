; Blocks that are reordered for pressure, with accesses that must keep their order.

@cells = internal addrspace(3) global [64 x <16 x i32>] poison, align 16

define amdgpu_kernel void @wide(ptr addrspace(1) %out, ptr addrspace(1) %in) {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %p = getelementptr i32, ptr addrspace(1) %in, i32 %id
  %q = getelementptr i32, ptr addrspace(1) %p, i32 50
  %to = getelementptr [32 x i32], ptr addrspace(1) %out, i32 %id
  %cell = getelementptr <16 x i32>, ptr addrspace(3) @cells, i32 %id
  %a = load <16 x i32>, ptr addrspace(1) %p, align 4
  %b = load <16 x i32>, ptr addrspace(1) %q, align 4
  %zeros = load <16 x i32>, ptr addrspace(1) %to, align 4
  %product = mul <16 x i32> %a, %b
  store <16 x i32> %product, ptr addrspace(3) %cell
  store <16 x i32> %a, ptr addrspace(1) %to, align 4
  %kept = load <16 x i32>, ptr addrspace(3) %cell
  %again = load <16 x i32>, ptr addrspace(1) %to, align 4
  %sum = add <16 x i32> %kept, %zeros
  %r = xor <16 x i32> %sum, %again
  store <16 x i32> %r, ptr addrspace(1) %to, align 4
  ret void
}
