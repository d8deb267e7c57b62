; For an infinite coordinate the minimum gives a number; with --bugs=fract-infinity the fract instruction gives NaN.
target triple = "amdgcn-amd-amdhsa"

; Wraps a texture coordinate into [0, 1).
define float @wrap(float nofpclass(nan) %u) {
entry:
  %whole = call float @llvm.floor.f32(float %u)
  %part = fsub float %u, %whole
  %wrapped = call float @llvm.minnum.f32(float %part, float 0x3FEFFFFFE0000000)
  ret float %wrapped
}

declare float @llvm.floor.f32(float)
declare float @llvm.minnum.f32(float, float)
