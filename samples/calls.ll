; Values that outlive a call need registers that the callee preserves. `compare enable-ipra true` shows what knowing the callee saves.
target triple = "amdgcn-amd-amdhsa"

; Blends the noise at two neighbouring lattice points, and reports the slope between them.
define float @value_noise(ptr addrspace(5) %slope, i32 %position) {
entry:
  %cell = lshr i32 %position, 8
  %fraction = and i32 %position, 255
  %left = call float @hash(i32 %cell)
  %on_point = icmp eq i32 %fraction, 0
  br i1 %on_point, label %done, label %between

between:
  %next = add i32 %cell, 1
  %right = call float @hash(i32 %next)
  %rise = fsub float %right, %left
  br label %done

done:
  %delta = phi float [ 0.0, %entry ], [ %rise, %between ]
  %square = mul i32 %fraction, %fraction
  %eased = uitofp i32 %square to float
  %t = fmul float %eased, 0x3EF0000000000000
  %noise = call float @llvm.fma.f32(float %delta, float %t, float %left)
  store float %delta, ptr addrspace(5) %slope, align 4
  ret float %noise
}

define float @hash(i32 %seed) noinline {
entry:
  %spread = mul i32 %seed, -1640531535
  %high = lshr i32 %spread, 15
  %mixed = xor i32 %spread, %high
  %bits = and i32 %mixed, 65535
  %value = uitofp i32 %bits to float
  ret float %value
}

declare float @llvm.fma.f32(float, float, float)
