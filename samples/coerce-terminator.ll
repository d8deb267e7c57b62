; The bytes come from an invoke, which ends its block; after `set bugs coerce-terminator` a cast follows it.
target triple = "amdgcn-amd-amdhsa"

declare <4 x i8> @decode(i32)
declare i32 @personality(...)

define void @decode_in_place(ptr addrspace(1) %row, i32 %x) personality ptr @personality {
entry:
  %slot = getelementptr inbounds i32, ptr addrspace(1) %row, i32 %x
  %code = load i32, ptr addrspace(1) %slot, align 4
  %pixel = invoke <4 x i8> @decode(i32 %code) to label %decoded unwind label %failed

decoded:
  store <4 x i8> %pixel, ptr addrspace(1) %slot, align 4
  ret void

failed:
  %error = landingpad { ptr, i32 } cleanup
  resume { ptr, i32 } %error
}
