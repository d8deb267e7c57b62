; One multiply fits in 24 bits, and another misses by one bit: `break decline if value == "%below"`, then `continue`.
target triple = "amdgcn-amd-amdhsa"

; Finds a texel's offset in a 3D texture of at most 4096 by 4096 texels a layer.
define void @texel_offset(ptr addrspace(5) %offset, i32 %packed, i32 %layer, i32 %pitch, i32 %layer_size) {
entry:
  %x = and i32 %packed, 4095
  %y = lshr i32 %packed, 20
  %row_size = and i32 %pitch, 8191
  %row = mul i32 %y, %row_size
  %in_layer = add i32 %row, %x
  %flat = icmp eq i32 %layer, 0
  br i1 %flat, label %done, label %deep

deep:
  %z = and i32 %layer, 255
  %size = and i32 %layer_size, 33554431
  %below = mul i32 %z, %size
  %in_volume = add i32 %below, %in_layer
  br label %done

done:
  %texel = phi i32 [ %in_layer, %entry ], [ %in_volume, %deep ]
  %wide = icmp slt i32 %pitch, 0
  %log_bytes = select i1 %wide, i32 3, i32 2
  %bytes = shl i32 1, %log_bytes
  %result = mul i32 %texel, %bytes
  store i32 %result, ptr addrspace(5) %offset, align 4
  ret void
}
