declare void @tick()
declare void @paint_red()
declare void @paint_green()
declare void @paint_blue()
declare void @paint_black()

define i32 @red(ptr %p) #0 !dbg !3 {
    #dbg_value(ptr %p, !5, !DIExpression(), !7)
  call void @tick(), !dbg !7
  store i32 0, ptr %p, !dbg !7
  call void @paint_red(), !dbg !7
  ret i32 7, !dbg !7
}

define i32 @green(ptr %p) #0 {
  call void @tick()
  store i32 0, ptr %p
  call void @paint_green()
  ret i32 7
}

define i32 @blue(ptr %p) #0 {
  call void @tick()
  store i32 0, ptr %p
  call void @paint_blue()
  ret i32 7
}

define i32 @black(ptr %p) #0 {
  call void @tick()
  store i32 0, ptr %p
  call void @paint_black()
  ret i32 7
}

attributes #0 = { minsize uwtable "frame-pointer"="non-leaf" }

!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!2}

!0 = distinct !DICompileUnit(language: DW_LANG_C11, file: !1, isOptimized: true, emissionKind: FullDebug)
!1 = !DIFile(filename: "colours.c", directory: "")
!2 = !{i32 2, !"Debug Info Version", i32 3}
!3 = distinct !DISubprogram(name: "red", file: !1, line: 1, type: !4, flags: DIFlagAllCallsDescribed, spFlags: DISPFlagDefinition | DISPFlagOptimized, unit: !0)
!4 = !DISubroutineType(types: !{})
!5 = !DILocalVariable(name: "p", arg: 1, scope: !3, file: !1, line: 1, type: !6)
!6 = !DIDerivedType(tag: DW_TAG_pointer_type, baseType: null, size: 64)
!7 = !DILocation(line: 1, scope: !3)
