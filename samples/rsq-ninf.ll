; The root of 0 is finite but its rsq is not; after `set bugs rsq-ninf` the rsq takes ninf and becomes poison.
target triple = "amdgcn-amd-amdhsa"

define amdgpu_kernel void @inverse_length(ptr addrspace(1) %largest, i8 %steps) #0 {
entry:
  %odd = and i8 %steps, 1
  %square = uitofp i8 %odd to float
  %length = call contract ninf float @llvm.sqrt.f32(float %square), !fpmath !0
  %inverse = fdiv contract float 1.0, %length, !fpmath !0
  %before = load float, ptr addrspace(1) %largest, align 4
  %after = call float @llvm.maxnum.f32(float %before, float %inverse)
  store float %after, ptr addrspace(1) %largest, align 4
  ret void
}

declare float @llvm.maxnum.f32(float, float)
declare float @llvm.sqrt.f32(float)

attributes #0 = { "denormal-fp-math-f32"="preserve-sign,preserve-sign" }

!0 = !{float 2.5}
