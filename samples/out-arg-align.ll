; The field lies at an odd address; after `set bugs out-arg-align` the stub stores to it as if it were aligned.
target triple = "amdgcn-amd-amdhsa"

define void @put_stamp(ptr addrspace(5) %field, i16 %seconds) {
entry:
  %wide = zext i16 %seconds to i32
  %millis = mul i32 %wide, 1000
  %stamp = zext i32 %millis to i64
  store i64 %stamp, ptr addrspace(5) %field, align 1
  ret void
}

define amdgpu_kernel void @write_packet(ptr addrspace(1) %out, i16 %seconds) {
entry:
  %packet = alloca [16 x i8], align 8, addrspace(5)
  %field = getelementptr inbounds i8, ptr addrspace(5) %packet, i32 1
  call void @put_stamp(ptr addrspace(5) %field, i16 %seconds)
  %stamp = load i64, ptr addrspace(5) %field, align 1
  store i64 %stamp, ptr addrspace(1) %out, align 8
  ret void
}
