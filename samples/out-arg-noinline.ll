; The pass declines a noinline function; after `set bugs out-arg-noinline` its stub is both noinline and alwaysinline.
target triple = "amdgcn-amd-amdhsa"

define void @luminance(ptr addrspace(5) %out, ptr addrspace(1) %pixel) noinline {
entry:
  %second = getelementptr inbounds float, ptr addrspace(1) %pixel, i64 1
  %red = load float, ptr addrspace(1) %pixel, align 4
  %green = load float, ptr addrspace(1) %second, align 4
  %r = fmul float %red, 0.25
  %g = fmul float %green, 0.75
  %sum = fadd float %r, %g
  store float %sum, ptr addrspace(5) %out, align 4
  ret void
}
