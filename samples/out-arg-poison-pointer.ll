; The first store stays in the body; after `set bugs out-arg-poison-pointer` it goes through a poison pointer.
target triple = "amdgcn-amd-amdhsa"

; Appends a decimal digit to a number, or gives -1.
define void @parse_digit(ptr addrspace(5) %number, i16 %so_far, i32 %character) {
entry:
  store i32 -1, ptr addrspace(5) %number, align 4
  %digit = sub i32 %character, 48
  %valid = icmp ult i32 %digit, 10
  %wide = zext i16 %so_far to i32
  %tens = mul i32 %wide, 10
  %value = add i32 %tens, %digit
  %result = select i1 %valid, i32 %value, i32 -1
  store i32 %result, ptr addrspace(5) %number, align 4
  ret void
}
