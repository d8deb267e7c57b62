; The reverse walk meets the fdiv before its sqrt, and fuses them into one rsq. Try `compare order forward`.
target triple = "amdgcn-amd-amdhsa"

; Scales a vector to length 1 in place, unless it is zero, and reports the square of its old length.
define void @normalize(ptr addrspace(5) %v, ptr addrspace(5) %square) #0 {
entry:
  %py = getelementptr inbounds float, ptr addrspace(5) %v, i32 1
  %x = load float, ptr addrspace(5) %v, align 4
  %y = load float, ptr addrspace(5) %py, align 4
  %xx = fmul contract float %x, %x
  %yy = fmul contract float %y, %y
  %d = fadd contract float %xx, %yy
  %zero = fcmp oeq float %d, 0.0
  br i1 %zero, label %done, label %scale

scale:
  %s = call contract float @llvm.sqrt.f32(float %d), !fpmath !0
  %r = fdiv contract float 1.0, %s, !fpmath !0
  %x1 = fmul float %x, %r
  %y1 = fmul float %y, %r
  br label %done

done:
  %x2 = phi float [ %x, %entry ], [ %x1, %scale ]
  %y2 = phi float [ %y, %entry ], [ %y1, %scale ]
  store float %d, ptr addrspace(5) %square, align 4
  store float %x2, ptr addrspace(5) %v, align 4
  store float %y2, ptr addrspace(5) %py, align 4
  ret void
}

declare float @llvm.sqrt.f32(float)

attributes #0 = { nounwind "denormal-fp-math-f32"="preserve-sign,preserve-sign" }

!0 = !{float 2.5}
