; This kernel reads denormals as zero; after `set bugs fold-denormal` the fold into the select does not.
target triple = "amdgcn-amd-amdhsa"

define amdgpu_kernel void @gain(ptr addrspace(1) %signal) #0 {
entry:
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %first = icmp eq i32 %id, 0
  %level = select i1 %first, float 0x3800000000000000, float 1.0
  %scaled = fmul float %level, 0x47D0000000000000
  %slot = getelementptr inbounds float, ptr addrspace(1) %signal, i32 %id
  %quiet = load float, ptr addrspace(1) %slot, align 4
  %loud = fmul float %quiet, %scaled
  store float %loud, ptr addrspace(1) %slot, align 4
  ret void
}

declare i32 @llvm.amdgcn.workitem.id.x()

attributes #0 = { "denormal-fp-math-f32"="preserve-sign,preserve-sign" }
