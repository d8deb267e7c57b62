; A <4 x i8> that crosses blocks is packed into one register: `break rule coerce`, then `continue`.
target triple = "amdgcn-amd-amdhsa"

; Reads an RGBA pixel, or the background if it lies outside the image.
define void @fetch_pixel(ptr addrspace(5) %pixel, ptr addrspace(1) %image, ptr addrspace(1) %background, i32 %index, i32 %count) {
entry:
  %outside = load <4 x i8>, ptr addrspace(1) %background, align 4
  %inside = icmp ult i32 %index, %count
  br i1 %inside, label %read, label %done

read:
  %offset = zext i32 %index to i64
  %address = getelementptr inbounds <4 x i8>, ptr addrspace(1) %image, i64 %offset
  %bgra = load <4 x i8>, ptr addrspace(1) %address, align 4
  %rgba = shufflevector <4 x i8> %bgra, <4 x i8> poison, <4 x i32> <i32 2, i32 1, i32 0, i32 3>
  br label %done

done:
  %color = phi <4 x i8> [ %outside, %entry ], [ %rgba, %read ]
  %dimmed = and <4 x i8> %color, <i8 127, i8 127, i8 127, i8 -1>
  store <4 x i8> %dimmed, ptr addrspace(5) %pixel, align 4
  ret void
}
