; The function is fastcc; with --bugs=out-arg-call-conv the stub and the body disagree on that.
target triple = "amdgcn-amd-amdhsa"

define fastcc void @midpoint(ptr addrspace(5) %out, float %a, float %b) {
entry:
  %sum = fadd float %a, %b
  %half = fmul float %sum, 0.5
  store float %half, ptr addrspace(5) %out, align 4
  ret void
}
