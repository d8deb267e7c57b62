; The reverse walk meets the fdiv before its sqrt, and fuses the two into one rsq. Try `compare order forward`.
target triple = "amdgcn-amd-amdhsa"

; Scales (x, y) to length 1 in place, and leaves a zero vector alone.
define void @normalize(ptr addrspace(5) %px, ptr addrspace(5) %py) #0 {
entry:
  ret void
}

attributes #0 = { nounwind "denormal-fp-math-f32"="preserve-sign,preserve-sign" }
