; A byte load widens to the dword around it; after `set bugs widen-noundef` that claims the padding is defined too.
target triple = "amdgcn-amd-amdhsa"

@settings = addrspace(4) constant { i8, i8, i16 } { i8 1, i8 3, i16 undef }, align 4

define amdgpu_kernel void @read_mode(ptr addrspace(1) %out) {
entry:
  %field = getelementptr inbounds i8, ptr addrspace(4) @settings, i64 1
  %mode = load i8, ptr addrspace(4) %field, align 1, !noundef !0
  %wide = zext i8 %mode to i32
  store i32 %wide, ptr addrspace(1) %out, align 4
  ret void
}

!0 = !{}
