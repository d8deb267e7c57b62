; Once @clamp is inlined, its limits are known, and the multiply shrinks to 24 bits. Try `skip` on the inline of %level.
target triple = "amdgcn-amd-amdhsa"

define void @brighten(ptr addrspace(5) %out, i32 %value, i8 %gain) {
entry:
  %level = call i32 @clamp(i32 %value)
  %factor = zext i8 %gain to i32
  %product = mul i32 %level, %factor
  %scaled = lshr i32 %product, 4
  %result = call i32 @clamp(i32 %scaled)
  store i32 %result, ptr addrspace(5) %out, align 4
  ret void
}

; Limits a colour channel to 10 bits.
define i32 @clamp(i32 %x) alwaysinline {
entry:
  %negative = icmp slt i32 %x, 0
  br i1 %negative, label %black, label %lit

black:
  ret i32 0

lit:
  %limited = call i32 @llvm.umin.i32(i32 %x, i32 1023)
  ret i32 %limited
}

declare i32 @llvm.umin.i32(i32, i32)
