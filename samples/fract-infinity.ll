; For an infinite coordinate the minimum gives a number; after `set bugs fract-infinity` the fract instruction gives NaN.
target triple = "amdgcn-amd-amdhsa"

%texture = type { ptr addrspace(1), float }

; Wraps a texture coordinate into [0, 1), and scales it to texels.
define float @wrap(ptr addrspace(1) %texture, float nofpclass(nan) %u) {
entry:
  %whole = call float @llvm.floor.f32(float %u)
  %part = fsub float %u, %whole
  %wrapped = call float @llvm.minnum.f32(float %part, float 0x3FEFFFFFE0000000)
  %field = getelementptr inbounds %texture, ptr addrspace(1) %texture, i64 0, i32 1
  %width = load float, ptr addrspace(1) %field, align 4
  %texel = fmul float %wrapped, %width
  ret float %texel
}

declare float @llvm.floor.f32(float)
declare float @llvm.minnum.f32(float, float)
