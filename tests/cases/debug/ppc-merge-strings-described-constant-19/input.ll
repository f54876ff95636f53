@yes = private constant [4 x i8] c"yes\00", !dbg !3
@no = private constant [3 x i8] c"no\00"

declare void @offer(ptr, ptr)

define void @ask() {
  call void @offer(ptr @yes, ptr @no)
  ret void
}

!llvm.module.flags = !{!0}
!llvm.dbg.cu = !{!1}
!0 = !{i32 2, !"Debug Info Version", i32 3}
!1 = distinct !DICompileUnit(language: DW_LANG_C11, file: !2, emissionKind: FullDebug, globals: !{!3})
!2 = !DIFile(filename: "ask.c", directory: "")
!3 = !DIGlobalVariableExpression(var: !4, expr: !DIExpression())
!4 = distinct !DIGlobalVariable(name: "yes", scope: !1, type: !5, isLocal: true, isDefinition: true)
!5 = !DIBasicType(name: "word", size: 32, encoding: DW_ATE_unsigned)
