; The function is fastcc; after `set bugs out-arg-call-conv` the stub and the body disagree on that.
target triple = "amdgcn-amd-amdhsa"

define fastcc void @mean(ptr addrspace(5) %out, float %a, float %b, float %c) {
entry:
  %pair = fadd float %a, %b
  %sum = fadd float %pair, %c
  %third = fdiv float %sum, 3.0, !fpmath !0
  store float %third, ptr addrspace(5) %out, align 4
  ret void
}

!0 = !{float 2.5}
