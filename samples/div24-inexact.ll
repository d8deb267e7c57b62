; A 24-bit dividend is too wide for a float reciprocal; after `set bugs div24-inexact` the quotient can be one too large.
target triple = "amdgcn-amd-amdhsa"

; Puts depths from the far end of a 24-bit depth buffer into buckets, counted from each pixel's first.
define amdgpu_kernel void @depth_buckets(ptr addrspace(1) %buckets, i8 %size) {
entry:
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %step = and i32 %id, 1023
  %depth = xor i32 %step, 16777215
  %odd = or i8 %size, 1
  %width = zext i8 %odd to i32
  %offset = udiv i32 %depth, %width
  %slot = getelementptr inbounds i32, ptr addrspace(1) %buckets, i32 %id
  %first = load i32, ptr addrspace(1) %slot, align 4
  %bucket = add i32 %first, %offset
  store i32 %bucket, ptr addrspace(1) %slot, align 4
  ret void
}

declare i32 @llvm.amdgcn.workitem.id.x()
