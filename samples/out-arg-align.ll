; The field lies at an odd address; with --bugs=out-arg-align the stub stores to it as if it were aligned.
target triple = "amdgcn-amd-amdhsa"

define void @put_stamp(ptr addrspace(5) %field, i64 %time) {
entry:
  %stamp = or i64 %time, 1
  store i64 %stamp, ptr addrspace(5) %field, align 1
  ret void
}

define amdgpu_kernel void @write_packet(ptr addrspace(1) %out, i64 %time) {
entry:
  %packet = alloca [16 x i8], align 8, addrspace(5)
  %field = getelementptr inbounds i8, ptr addrspace(5) %packet, i32 1
  call void @put_stamp(ptr addrspace(5) %field, i64 %time)
  %stamp = load i64, ptr addrspace(5) %field, align 1
  store i64 %stamp, ptr addrspace(1) %out, align 8
  ret void
}
