; The bytes come from an invoke, which ends its block; with --bugs=coerce-terminator a cast follows it.
target triple = "amdgcn-amd-amdhsa"

declare <4 x i8> @decode(i32)
declare i32 @personality(...)

define void @store_decoded(ptr addrspace(1) %out, i32 %code) personality ptr @personality {
entry:
  %pixel = invoke <4 x i8> @decode(i32 %code) to label %decoded unwind label %failed

decoded:
  store <4 x i8> %pixel, ptr addrspace(1) %out, align 4
  ret void

failed:
  %error = landingpad { ptr, i32 } cleanup
  resume { ptr, i32 } %error
}
