define i32 @twice(i32 %x) !dbg !3 {
    #dbg_value(!DIArgList(i32 %x, i32 %y), !5, !DIExpression(DW_OP_LLVM_arg, 0, DW_OP_LLVM_arg, 1, DW_OP_plus, DW_OP_stack_value), !7)
  %y = shl i32 %x, 1, !dbg !7
    #dbg_value(!{}, !5, !DIExpression(), !7)
    #dbg_label(!8, !7)
  ret i32 %y, !dbg !DILocation(line: 3, scope: !3)
}

!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!2}

!0 = distinct !DICompileUnit(language: DW_LANG_C11, file: !1, isOptimized: true, emissionKind: FullDebug)
!1 = !DIFile(filename: "twice.c", directory: "")
!2 = !{i32 2, !"Debug Info Version", i32 3}
!3 = distinct !DISubprogram(name: "twice", scope: null, file: !1, type: !4, spFlags: DISPFlagDefinition | DISPFlagOptimized, unit: !0, templateParams: !{!9, !10})
!4 = !DISubroutineType(types: !{!6, !6})
!5 = !DILocalVariable(name: "sum", scope: !3, type: !6)
!6 = !DIBasicType(name: "int", size: 32, encoding: DW_ATE_signed)
!7 = !DILocation(line: 2, column: 5, scope: !3)
!8 = !DILabel(scope: !3, name: "out", file: !1, line: 3)
!9 = !DITemplateValueParameter(name: "N", type: !6, value: i32 -4)
!10 = !DITemplateValueParameter(tag: DW_TAG_GNU_template_template_param, name: "C", value: !"Box")
