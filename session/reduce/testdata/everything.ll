; Something for each kind of cut.
source_filename = "everything.cl"

%pair = type { i32, i32 }
$helper = comdat any

@table = addrspace(1) constant [2 x %pair] [%pair { i32 1, i32 2 }, %pair { i32 3, i32 4 }]
@spare = addrspace(1) global i32 7

define internal i32 @helper(i32 noundef %0) comdat {
  %2 = add nuw nsw i32 %0, 5
  ret i32 %2
}

define i32 @ratio(i8 %x, i8 %y, i32 %bias) {
  %a = sext i8 %x to i32
  %b = sext i8 %y to i32
  %q = sdiv i32 %a, %b
  %r = xor i32 %q, %bias
  ret i32 %r
}

define protected amdgpu_kernel void @k(ptr addrspace(1) noalias %out, i32 %n, i32 %0) #0 !dbg !4 {
entry:
  %id = call i32 @llvm.amdgcn.workitem.id.x(), !dbg !7
    #dbg_value(i32 %id, !6, !DIExpression(), !7)
  switch i32 %id, label %loop [
    i32 1, label %loop
    i32 2, label %done
  ]
loop:
  %i = phi i32 [ 0, %entry ], [ 0, %entry ], [ %next, %latch ]
  %row = and i32 %i, 1
  %at = getelementptr inbounds [2 x %pair], ptr addrspace(1) @table, i32 0, i32 %row, i32 1
  %entry.value = load i32, ptr addrspace(1) %at
  %more = call i32 @helper(i32 noundef %row), !dbg !7
  %1 = udiv i32 %more, %entry.value
  br label %latch
latch:
  %next = add i32 %i, 1
  %last = and i32 %n, 3
  %again = icmp ult i32 %i, %last
  br i1 %again, label %loop, label %done
done:
  %sum = phi i32 [ %id, %entry ], [ %1, %latch ]
  store i32 %sum, ptr addrspace(1) %out, !nontemporal !9
  ret void
}

attributes #0 = { nounwind "wanted" "spare"="1" }

!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!2}

!0 = distinct !DICompileUnit(language: DW_LANG_OpenCL, file: !1, emissionKind: FullDebug)
!1 = !DIFile(filename: "everything.cl", directory: "")
!2 = !{i32 2, !"Debug Info Version", i32 3}
!3 = !DISubroutineType(types: !{})
!4 = distinct !DISubprogram(name: "k", scope: !1, file: !1, line: 1, type: !3, spFlags: DISPFlagDefinition, unit: !0)
!5 = !DIBasicType(name: "int", size: 32, encoding: DW_ATE_signed)
!6 = !DILocalVariable(name: "id", scope: !4, file: !1, line: 2, type: !5)
!7 = !DILocation(line: 2, scope: !4)
!9 = !{i32 1}
