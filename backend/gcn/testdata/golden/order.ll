; In the order of the source, all 32 products are live at once.
target triple = "amdgcn-amd-amdhsa"

define amdgpu_kernel void @multiples(ptr addrspace(1) %all) {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %x = uitofp i32 %id to float
  %one = insertelement <16 x float> poison, float %x, i32 0
  %xs = shufflevector <16 x float> %one, <16 x float> poison, <16 x i32> zeroinitializer
  %low = fmul <16 x float> %xs, <float 3.0, float 5.0, float 6.0, float 7.0, float 8.0, float 9.0, float 10.0, float 11.0,
    float 12.0, float 13.0, float 14.0, float 15.0, float 16.0, float 17.0, float 18.0, float 19.0>
  %high = fmul <16 x float> %xs, <float 20.0, float 21.0, float 22.0, float 23.0, float 24.0, float 25.0, float 26.0, float 27.0,
    float 28.0, float 29.0, float 30.0, float 31.0, float 32.0, float 33.0, float 34.0, float 35.0>
  %first = getelementptr [2 x <16 x float>], ptr addrspace(1) %all, i32 %id, i32 0
  %second = getelementptr [2 x <16 x float>], ptr addrspace(1) %all, i32 %id, i32 1
  store <16 x float> %low, ptr addrspace(1) %first
  store <16 x float> %high, ptr addrspace(1) %second
  ret void
}
