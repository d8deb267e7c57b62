; The pass declines a noinline function; with --bugs=out-arg-noinline its stub is both noinline and alwaysinline.
target triple = "amdgcn-amd-amdhsa"

define void @luminance(ptr addrspace(5) %out, float %red, float %green) noinline {
entry:
  %r = fmul float %red, 0.25
  %g = fmul float %green, 0.75
  %sum = fadd float %r, %g
  store float %sum, ptr addrspace(5) %out, align 4
  ret void
}
