define <2 x i1> @arithmetic(i32 %a, <2 x float> %v, ptr %0) {
  %2 = add nuw nsw i32 %a, -1
  %3 = sdiv exact i32 %2, %a
  %"a b" = or disjoint i32 %3, 8
  %4 = zext nneg i32 %"a b" to i64
  %5 = trunc nuw i64 %4 to i16
  %6 = icmp samesign ult i16 %5, 9
  %7 = fneg fast <2 x float> %v
  %8 = fdiv arcp afn <2 x float> %7, splat (float 2.000000e+00), !fpmath !0
  %9 = select nnan i1 %6, <2 x float> %8, <2 x float> zeroinitializer
  %10 = shufflevector <2 x float> %9, <2 x float> poison, <3 x i32> <i32 1, i32 poison, i32 0>
  %11 = extractelement <3 x float> %10, i32 %a
  %12 = insertelement <2 x float> %v, float %11, i64 1
  %13 = insertvalue { i8, [2 x float] } poison, float %11, 1, 0
  %14 = extractvalue { i8, [2 x float] } %13, 1
  %15 = freeze <2 x float> %12
  %16 = va_arg ptr %0, i32
  %17 = call <2 x float> @llvm.fabs(<2 x float> %15)
  %18 = fcmp ninf une <2 x float> %17, %v
  ret <2 x i1> %18
}

define void @memory(ptr addrspace(1) %p, <2 x i64> %lanes) {
  %slot = alloca [4 x i32], i32 2, align 16, addrspace(5)
  %flat = addrspacecast ptr addrspace(5) %slot to ptr
  %many = getelementptr nusw { i8, i32 }, ptr %flat, <2 x i64> %lanes, i32 1
  %x = load atomic volatile i32, ptr addrspace(1) %p syncscope("agent") acquire, align 4
  store volatile i32 %x, ptr %flat, align 2, !nontemporal !{i32 1}
  fence syncscope("workgroup") release
  %pair = cmpxchg weak volatile ptr addrspace(1) %p, i32 0, i32 %x acq_rel monotonic, align 4
  %old = atomicrmw fmax ptr %flat, float 1.000000e+00 seq_cst, align 4
  ret void
}

define i32 @control(i32 %n, ptr %callee, ...) {
entry:
  switch i32 %n, label %loop [
    i32 1, label %done
    i32 2, label %done
  ]

loop:                                             ; preds = %entry, %loop
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %next = tail call fastcc noundef i32 %callee(i32 signext %i) nounwind [ "tag"(i32 %n, ptr null), "bare"() ]
  %again = call i1 asm sideeffect "s_nop 0", "=s"()
  br i1 %again, label %loop, label %jump

jump:                                             ; preds = %loop
  indirectbr ptr blockaddress(@control, %done), [label %done]

dead:
  %self = add i32 %self, 1
  unreachable

done:                                             ; preds = %entry, %entry, %jump
  %r = musttail call i32 (i32, ptr, ...) @control(i32 %n, ptr %callee, ...)
  ret i32 %r
}

!0 = !{float 2.500000e+00}
