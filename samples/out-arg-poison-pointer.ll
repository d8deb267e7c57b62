; The first store stays in the body; with --bugs=out-arg-poison-pointer it goes through a poison pointer.
target triple = "amdgcn-amd-amdhsa"

define void @parse_digit(ptr addrspace(5) %digit, i32 %character) {
entry:
  store i32 -1, ptr addrspace(5) %digit, align 4
  %value = sub i32 %character, 48
  %valid = icmp ult i32 %value, 10
  %result = select i1 %valid, i32 %value, i32 -1
  store i32 %result, ptr addrspace(5) %digit, align 4
  ret void
}
