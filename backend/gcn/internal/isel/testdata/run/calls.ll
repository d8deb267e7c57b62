; The calling convention.

@shared = internal addrspace(3) global [64 x i32] poison
@own = internal addrspace(3) global [64 x i32] poison

define signext i8 @narrow(i8 signext %a, i16 zeroext %b, i1 %c, i32 inreg %d, <3 x i16> %e) {
  %a32 = sext i8 %a to i32
  %b32 = zext i16 %b to i32
  %e1 = extractelement <3 x i16> %e, i32 1
  %e32 = zext i16 %e1 to i32
  %p = select i1 %c, i32 %a32, i32 %b32
  %q = mul i32 %p, %d
  %s = add i32 %q, %e32
  %h = lshr i32 %s, 12
  %r = trunc i32 %h to i8
  ret i8 %r
}

define [40 x i32] @long([40 x i32] %a, ptr addrspace(5) byval([3 x i32]) %copy) {
  %last = extractvalue [40 x i32] %a, 39
  %at = getelementptr i32, ptr addrspace(5) %copy, i32 2
  %v = load i32, ptr addrspace(5) %at
  store i32 0, ptr addrspace(5) %at
  %sum = mul i32 %last, %v
  %r = insertvalue [40 x i32] %a, i32 %sum, 38
  ret [40 x i32] %r
}

define i32 @plus_id(i32 %a) {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %slot = getelementptr i32, ptr addrspace(3) @shared, i32 %id
  %r = add i32 %a, %id
  store i32 %r, ptr addrspace(3) %slot
  ret i32 %r
}

define i32 @triple_plus_id(i32 %a) {
  %t = mul i32 %a, 3
  %r = tail call i32 @plus_id(i32 %t)
  ret i32 %r
}

define amdgpu_kernel void @small_arguments(ptr addrspace(1) %out, ptr addrspace(1) %in) {
entry:
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %from = getelementptr i32, ptr addrspace(1) %in, i32 %id
  %x = load i32, ptr addrspace(1) %from
  %to = getelementptr [32 x i32], ptr addrspace(1) %out, i32 %id
  %a = trunc i32 %x to i8
  %b = trunc i32 %x to i16
  %c = icmp slt i32 %x, 0
  %e = insertelement <3 x i16> <i16 -1, i16 -1, i16 -1>, i16 %b, i32 1
  %r = call signext i8 @narrow(i8 signext %a, i16 zeroext %b, i1 %c, i32 inreg 1001, <3 x i16> %e)
  %wide = sext i8 %r to i32
  store i32 %wide, ptr addrspace(1) %to
  ret void
}

define amdgpu_kernel void @stack_arguments(ptr addrspace(1) %out, ptr addrspace(1) %in) {
entry:
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %from = getelementptr i32, ptr addrspace(1) %in, i32 %id
  %x = load i32, ptr addrspace(1) %from
  %to = getelementptr [32 x i32], ptr addrspace(1) %out, i32 %id
  %object = alloca [3 x i32], addrspace(5)
  store [3 x i32] [i32 4, i32 5, i32 6], ptr addrspace(5) %object
  %a = insertvalue [40 x i32] zeroinitializer, i32 %x, 39
  %b = call [40 x i32] @long([40 x i32] %a, ptr addrspace(5) byval([3 x i32]) %object)
  %at = getelementptr i32, ptr addrspace(5) %object, i32 2
  %kept = load i32, ptr addrspace(5) %at
  %product = extractvalue [40 x i32] %b, 38
  %r = add i32 %product, %kept
  store i32 %r, ptr addrspace(1) %to
  ret void
}

define amdgpu_kernel void @divergent_target(ptr addrspace(1) %out, ptr addrspace(1) %in) {
entry:
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %from = getelementptr i32, ptr addrspace(1) %in, i32 %id
  %x = load i32, ptr addrspace(1) %from
  %to = getelementptr [32 x i32], ptr addrspace(1) %out, i32 %id
  %mine = getelementptr i32, ptr addrspace(3) @own, i32 %id
  store i32 %x, ptr addrspace(3) %mine
  %which = icmp slt i32 %x, 0
  %f = select i1 %which, ptr @plus_id, ptr @triple_plus_id
  %a = call i32 %f(i32 %x)
  %slot = getelementptr i32, ptr addrspace(3) @shared, i32 %id
  %b = load i32, ptr addrspace(3) %slot
  %c = load i32, ptr addrspace(3) %mine
  %d = mul i32 %a, %b
  %r = add i32 %c, %d
  store i32 %r, ptr addrspace(1) %to
  ret void
}

define amdgpu_kernel void @dynamic_stack(ptr addrspace(1) %out, ptr addrspace(1) %in) {
entry:
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %from = getelementptr i32, ptr addrspace(1) %in, i32 %id
  %x = load i32, ptr addrspace(1) %from
  %to = getelementptr [32 x i32], ptr addrspace(1) %out, i32 %id
  %k = and i32 %x, 15
  %n = add i32 %k, 1
  %first = alloca i32, i32 %n, addrspace(5)
  %second = alloca i32, i32 %n, align 64, addrspace(5)
  %end = getelementptr i32, ptr addrspace(5) %first, i32 %k
  store i32 %x, ptr addrspace(5) %end
  store i32 1, ptr addrspace(5) %second
  %a = call i32 @triple_plus_id(i32 %k)
  %b = load i32, ptr addrspace(5) %end
  %r = add i32 %a, %b
  store i32 %r, ptr addrspace(1) %to
  ret void
}
