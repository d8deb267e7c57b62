; A rewrite leaves the very next instruction unused; after `set bugs forward-erase` the walk erases it and then steps on it.
target triple = "amdgcn-amd-amdhsa"

define float @ramp(ptr addrspace(1) %idle, float nofpclass(nan inf) %time) {
entry:
  %level = load float, ptr addrspace(1) %idle, align 4
  ret float %level

; Where nothing leads, a value may be used before it is defined. Passes leave such blocks behind.
disabled:
  %phase = call float @llvm.minnum.f32(float %part, float 0x3FEFFFFFE0000000)
  %part = fsub float %time, %whole
  %whole = call float @llvm.floor.f32(float %time)
  ret float %phase
}

declare float @llvm.floor.f32(float)
declare float @llvm.minnum.f32(float, float)
