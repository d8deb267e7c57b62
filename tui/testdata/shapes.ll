; Work for every pane: an out argument, a branch, a loop and a fused rsq.
define void @falloff(ptr addrspace(5) %out, float %x, float %y, i32 %rounds) #0 {
entry:
  %xx = fmul float %x, %x
  %yy = fmul float %y, %y
  %d = fadd float %xx, %yy
  %near = fcmp olt float %d, 1.0
  br i1 %near, label %done, label %far
far:
  %root = call contract float @llvm.sqrt.f32(float %d), !fpmath !0
  %inverse = fdiv contract float 1.0, %root, !fpmath !0
  br label %loop
loop:
  %i = phi i32 [ 0, %far ], [ %next, %loop ]
  %gain = phi float [ 1.0, %far ], [ %less, %loop ]
  %less = fmul float %gain, %inverse
  %next = add i32 %i, 1
  %again = icmp ult i32 %next, %rounds
  br i1 %again, label %loop, label %done
done:
  %result = phi float [ 1.0, %entry ], [ %less, %loop ]
  store float %result, ptr addrspace(5) %out
  ret void
}

define i32 @area(i16 %w, i16 %h) {
entry:
  %wide = zext i16 %w to i32
  %high = zext i16 %h to i32
  %product = mul i32 %wide, %high
  ret i32 %product
}

attributes #0 = { "denormal-fp-math-f32"="preserve-sign,preserve-sign" }

!0 = !{float 2.5}
