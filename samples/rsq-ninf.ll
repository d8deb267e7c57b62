; The root of 0 is finite but its rsq is not; with --bugs=rsq-ninf the rsq takes ninf and becomes poison.
target triple = "amdgcn-amd-amdhsa"

define amdgpu_kernel void @inverse_length(ptr addrspace(1) %out, i8 %steps) #0 {
entry:
  %odd = and i8 %steps, 1
  %square = uitofp i8 %odd to float
  %length = call contract ninf float @llvm.sqrt.f32(float %square), !fpmath !0
  %inverse = fdiv contract float 1.0, %length, !fpmath !0
  store float %inverse, ptr addrspace(1) %out, align 4
  ret void
}

attributes #0 = { "denormal-fp-math-f32"="preserve-sign,preserve-sign" }

!0 = !{float 2.5}
