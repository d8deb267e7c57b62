; A call overwrites s[30:31], so @checksum saves its own way back: `break frame.save`. After `set bugs return-address-unsaved` it does not.
target triple = "amdgcn-amd-amdhsa"

define i32 @checksum(i32 %a, ptr addrspace(1) %salts) noinline {
entry:
  %parity = and i32 %a, 1
  %salt = getelementptr inbounds i32, ptr addrspace(1) %salts, i32 %parity
  %b = load i32, ptr addrspace(1) %salt, align 4
  %first = call i32 @mix(i32 %a)
  %joined = xor i32 %first, %b
  %second = call i32 @mix(i32 %joined)
  %sum = add i32 %second, %a
  ret i32 %sum
}

define i32 @mix(i32 %x) noinline {
entry:
  %shifted = lshr i32 %x, 13
  %folded = xor i32 %x, %shifted
  %mixed = mul i32 %folded, 1540483477
  ret i32 %mixed
}

define amdgpu_kernel void @checksums(ptr addrspace(1) %out, ptr addrspace(1) %salts) {
entry:
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %sum = call i32 @checksum(i32 %id, ptr addrspace(1) %salts)
  %slot = getelementptr inbounds i32, ptr addrspace(1) %out, i32 %id
  store i32 %sum, ptr addrspace(1) %slot, align 4
  ret void
}

declare i32 @llvm.amdgcn.workitem.id.x()
