; This kernel reads denormals as zero; with --bugs=fold-denormal the fold into the select does not.
target triple = "amdgcn-amd-amdhsa"

define amdgpu_kernel void @gain(ptr addrspace(1) %out) #0 {
entry:
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %first = icmp eq i32 %id, 0
  %level = select i1 %first, float 0x3800000000000000, float 1.0
  %scaled = fmul float %level, 0x4630000000000000
  %slot = getelementptr inbounds float, ptr addrspace(1) %out, i32 %id
  store float %scaled, ptr addrspace(1) %slot, align 4
  ret void
}

attributes #0 = { "denormal-fp-math-f32"="preserve-sign,preserve-sign" }
