; Lanes leave the loop at different times. `goto exec` shows the masks that keep the finished ones waiting.
target triple = "amdgcn-amd-amdhsa"

; Counts the steps until a point of the Mandelbrot set escapes, and reports how far it got.
define i32 @escape(ptr addrspace(5) %distance, float %cx, float %cy) #0 {
entry:
  br label %loop

loop:
  %n = phi i32 [ 0, %entry ], [ %n1, %iterate ]
  %x = phi float [ %cx, %entry ], [ %x1, %iterate ]
  %y = phi float [ %cy, %entry ], [ %y1, %iterate ]
  %xx = fmul float %x, %x
  %yy = fmul float %y, %y
  %square = fadd float %xx, %yy
  %escaped = fcmp ogt float %square, 4.0
  br i1 %escaped, label %done, label %iterate

iterate:
  %real = fsub float %xx, %yy
  %x1 = fadd float %real, %cx
  %xy = fmul float %x, %y
  %y1 = call float @llvm.fma.f32(float %xy, float 2.0, float %cy)
  %n1 = add nuw nsw i32 %n, 1
  %tired = icmp eq i32 %n1, 64
  br i1 %tired, label %done, label %loop

done:
  %steps = phi i32 [ %n, %loop ], [ %n1, %iterate ]
  %radius = call float @llvm.sqrt.f32(float %square), !fpmath !0
  store float %radius, ptr addrspace(5) %distance, align 4
  ret i32 %steps
}

declare float @llvm.fma.f32(float, float, float)
declare float @llvm.sqrt.f32(float)

attributes #0 = { nounwind "denormal-fp-math-f32"="preserve-sign,preserve-sign" }

!0 = !{float 2.5}
