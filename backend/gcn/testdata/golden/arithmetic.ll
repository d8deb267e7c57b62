; Division, conversions, bytes and 64-bit integers.
target triple = "amdgcn-amd-amdhsa"

define amdgpu_kernel void @saxpy(ptr addrspace(1) %y, ptr addrspace(1) %x, float %a, i32 %n) {
entry:
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %inside = icmp ult i32 %id, %n
  br i1 %inside, label %body, label %end
body:
  %px = getelementptr float, ptr addrspace(1) %x, i32 %id
  %py = getelementptr float, ptr addrspace(1) %y, i32 %id
  %vx = load float, ptr addrspace(1) %px
  %vy = load float, ptr addrspace(1) %py
  %product = fmul contract float %a, %vx
  %sum = fadd contract float %product, %vy
  store float %sum, ptr addrspace(1) %py
  br label %end
end:
  ret void
}

define float @unit_length(float %x, float %y) {
  %xx = fmul float %x, %x
  %square = call float @llvm.fma.f32(float %y, float %y, float %xx)
  %length = call float @llvm.sqrt.f32(float %square)
  %unit = fdiv float %x, %length
  ret float %unit
}

define double @mean(double %total, i64 %count) {
  %n = uitofp i64 %count to double
  %mean = fdiv double %total, %n
  ret double %mean
}

define i64 @bucket(i64 %key, i32 %buckets) {
  %mixed = mul i64 %key, 1099511628211
  %high = lshr i64 %mixed, 29
  %hash = trunc i64 %high to i32
  %slot = urem i32 %hash, %buckets
  %wide = zext i32 %slot to i64
  %address = add i64 %wide, %mixed
  ret i64 %address
}

define amdgpu_kernel void @brighten(ptr addrspace(1) %pixels, <4 x i8> %by) {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %p = getelementptr <4 x i8>, ptr addrspace(1) %pixels, i32 %id
  %rgba = load <4 x i8>, ptr addrspace(1) %p
  %brighter = call <4 x i8> @llvm.uadd.sat.v4i8(<4 x i8> %rgba, <4 x i8> %by)
  %bgra = shufflevector <4 x i8> %brighter, <4 x i8> poison, <4 x i32> <i32 2, i32 1, i32 0, i32 3>
  store <4 x i8> %bgra, ptr addrspace(1) %p
  ret void
}
