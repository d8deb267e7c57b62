; Tahiti has no half arithmetic; with --bugs=sqrt-half the pass calls the float square root on a half.
target triple = "amdgcn-amd-amdhsa"

define half @root(half %x) #0 {
entry:
  %root = call half @llvm.sqrt.f16(half %x), !fpmath !0
  ret half %root
}

attributes #0 = { "target-cpu"="tahiti" "denormal-fp-math-f32"="preserve-sign,preserve-sign" }

!0 = !{float 2.5}
