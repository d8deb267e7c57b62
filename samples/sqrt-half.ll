; This target has no half arithmetic; after `set bugs sqrt-half` the pass calls the float square root on a half.
target triple = "amdgcn-amd-amdhsa"

define amdgpu_kernel void @roots(ptr addrspace(1) %values) #0 {
entry:
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %slot = getelementptr inbounds half, ptr addrspace(1) %values, i32 %id
  %x = load half, ptr addrspace(1) %slot, align 2
  %root = call half @llvm.sqrt.f16(half %x), !fpmath !0
  store half %root, ptr addrspace(1) %slot, align 2
  ret void
}

declare i32 @llvm.amdgcn.workitem.id.x()
declare half @llvm.sqrt.f16(half)

; Tahiti and the other CPUs before gfx8 lack this feature by nature.
attributes #0 = { "target-features"="-16-bit-insts" "denormal-fp-math-f32"="preserve-sign,preserve-sign" }

!0 = !{float 2.5}
