; Ten waves leave 24 VGPRs each, and the tile alone needs 32. `why peak` says what is live; `break spill` finds who goes.
target triple = "amdgcn-amd-amdhsa"

; Subtracts from a tile of 32 values their mean, so all stay live until the sum is known.
define amdgpu_kernel void @center(ptr addrspace(1) %tiles, i16 %pitch) #0 {
entry:
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %rows = and i16 %pitch, 7
  %padding = zext i16 %rows to i32
  %stride = add i32 %padding, 8
  %first = mul i32 %id, %stride
  %p0 = getelementptr inbounds <4 x float>, ptr addrspace(1) %tiles, i32 %first
  %p1 = getelementptr inbounds <4 x float>, ptr addrspace(1) %p0, i32 1
  %p2 = getelementptr inbounds <4 x float>, ptr addrspace(1) %p0, i32 2
  %p3 = getelementptr inbounds <4 x float>, ptr addrspace(1) %p0, i32 3
  %p4 = getelementptr inbounds <4 x float>, ptr addrspace(1) %p0, i32 4
  %p5 = getelementptr inbounds <4 x float>, ptr addrspace(1) %p0, i32 5
  %p6 = getelementptr inbounds <4 x float>, ptr addrspace(1) %p0, i32 6
  %p7 = getelementptr inbounds <4 x float>, ptr addrspace(1) %p0, i32 7
  %row0 = load <4 x float>, ptr addrspace(1) %p0, align 16
  %row1 = load <4 x float>, ptr addrspace(1) %p1, align 16
  %row2 = load <4 x float>, ptr addrspace(1) %p2, align 16
  %row3 = load <4 x float>, ptr addrspace(1) %p3, align 16
  %row4 = load <4 x float>, ptr addrspace(1) %p4, align 16
  %row5 = load <4 x float>, ptr addrspace(1) %p5, align 16
  %row6 = load <4 x float>, ptr addrspace(1) %p6, align 16
  %row7 = load <4 x float>, ptr addrspace(1) %p7, align 16
  %sum1 = fadd <4 x float> %row0, %row1
  %sum2 = fadd <4 x float> %sum1, %row2
  %sum3 = fadd <4 x float> %sum2, %row3
  %sum4 = fadd <4 x float> %sum3, %row4
  %sum5 = fadd <4 x float> %sum4, %row5
  %sum6 = fadd <4 x float> %sum5, %row6
  %sum7 = fadd <4 x float> %sum6, %row7
  %swapped = shufflevector <4 x float> %sum7, <4 x float> poison, <4 x i32> <i32 2, i32 3, i32 0, i32 1>
  %halves = fadd <4 x float> %sum7, %swapped
  %turned = shufflevector <4 x float> %halves, <4 x float> poison, <4 x i32> <i32 1, i32 0, i32 3, i32 2>
  %total = fadd <4 x float> %halves, %turned
  %mean = fmul <4 x float> %total, splat (float 3.125000e-02)
  %offset = extractelement <4 x float> %mean, i32 0
  %centered = fcmp oeq float %offset, 0.0
  br i1 %centered, label %done, label %shift

shift:
  %new0 = fsub <4 x float> %row0, %mean
  store <4 x float> %new0, ptr addrspace(1) %p0, align 16
  %new1 = fsub <4 x float> %row1, %mean
  store <4 x float> %new1, ptr addrspace(1) %p1, align 16
  %new2 = fsub <4 x float> %row2, %mean
  store <4 x float> %new2, ptr addrspace(1) %p2, align 16
  %new3 = fsub <4 x float> %row3, %mean
  store <4 x float> %new3, ptr addrspace(1) %p3, align 16
  %new4 = fsub <4 x float> %row4, %mean
  store <4 x float> %new4, ptr addrspace(1) %p4, align 16
  %new5 = fsub <4 x float> %row5, %mean
  store <4 x float> %new5, ptr addrspace(1) %p5, align 16
  %new6 = fsub <4 x float> %row6, %mean
  store <4 x float> %new6, ptr addrspace(1) %p6, align 16
  %new7 = fsub <4 x float> %row7, %mean
  store <4 x float> %new7, ptr addrspace(1) %p7, align 16
  br label %done

done:
  ret void
}

declare i32 @llvm.amdgcn.workitem.id.x()

attributes #0 = { "amdgpu-flat-work-group-size"="64,64" "amdgpu-waves-per-eu"="10,10" }
