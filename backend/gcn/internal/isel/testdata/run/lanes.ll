; Operations through which lanes see each other, with some lanes inactive.

define amdgpu_kernel void @ballot(ptr addrspace(1) %out, ptr addrspace(1) %in) {
entry:
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %from = getelementptr i32, ptr addrspace(1) %in, i32 %id
  %x = load i32, ptr addrspace(1) %from
  %to = getelementptr [32 x i32], ptr addrspace(1) %out, i32 %id
  %odd = trunc i32 %x to i1
  %small = icmp ult i32 %id, 40
  %large = xor i1 %odd, true
  br i1 %small, label %some, label %done
some:
  %mask = call i64 @llvm.amdgcn.ballot.i64(i1 %large)
  %all = call i64 @llvm.amdgcn.ballot.i64(i1 true)
  %both = mul i64 %mask, %all
  store i64 %both, ptr addrspace(1) %to
  br label %done
done:
  ret void
}

define amdgpu_kernel void @first_lane_of_each_side(ptr addrspace(1) %out, ptr addrspace(1) %in) {
entry:
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %from = getelementptr i32, ptr addrspace(1) %in, i32 %id
  %x = load i32, ptr addrspace(1) %from
  %to = getelementptr [32 x i32], ptr addrspace(1) %out, i32 %id
  %outer = call i32 @llvm.amdgcn.readfirstlane.i32(i32 %x)
  %late = icmp ugt i32 %id, 9
  br i1 %late, label %some, label %done
some:
  %inner = call i32 @llvm.amdgcn.readfirstlane.i32(i32 %x)
  %sum = call i32 @llvm.amdgcn.wave.reduce.umax.i32(i32 %x, i32 0)
  %a = sub i32 %inner, %outer
  %r = xor i32 %a, %sum
  store i32 %r, ptr addrspace(1) %to
  br label %done
done:
  ret void
}

define amdgpu_kernel void @exchange(ptr addrspace(1) %out, ptr addrspace(1) %in) {
entry:
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %from = getelementptr i32, ptr addrspace(1) %in, i32 %id
  %x = load i32, ptr addrspace(1) %from
  %to = getelementptr [32 x i32], ptr addrspace(1) %out, i32 %id
  %u = load i32, ptr addrspace(1) %in
  %lane = and i32 %u, 63
  %a = call i32 @llvm.amdgcn.readlane.i32(i32 %x, i32 %lane)
  %b = call i32 @llvm.amdgcn.writelane.i32(i32 %a, i32 %lane, i32 %id)
  %source = and i32 %x, 252
  %c = call i32 @llvm.amdgcn.ds.bpermute(i32 %source, i32 %b)
  %d = call i32 @llvm.amdgcn.update.dpp.i32(i32 %x, i32 %c, i32 273, i32 15, i32 15, i1 false)
  %r = add i32 %d, %x
  store i32 %r, ptr addrspace(1) %to
  ret void
}
