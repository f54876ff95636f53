; Each rule of the verifier that spans blocks has something to work on here.

@counter = thread_local global i32 0

declare i32 @work(i32, ptr)
declare void @barrier() convergent
declare void @fails(ptr swifterror)
declare void @takes(ptr inalloca(i32))
declare i32 @personality(...)

define i32 @other(i32 %a, ptr %p) !dbg !8 {
  %b = add i32 %a, 1
  ret i32 %b
}

define i32 @blocks(i32 %n, ptr %p, i1 %c) personality ptr @personality !dbg !3 {
entry:
  %slot = alloca i32, !DIAssignID !10
  %error = alloca swifterror ptr
  %packed = alloca inalloca i32
  br i1 %c, label %ahead, label %aside

ahead:
  %first = load i32, ptr %p, !dbg !7
  %inside = getelementptr inbounds i8, ptr %packed, i32 0
    #dbg_value(i32 %n, !5, !DIExpression(), !7)
  br label %loop

loop:
  %i = phi i32 [ 0, %ahead ], [ %next, %latch ]
  %got = invoke i32 @work(i32 %i, ptr %slot) to label %body unwind label %pad, !dbg !7

body:
  %sum = add i32 %got, %first
  %described = mul i32 7, 3
  store i32 %sum, ptr %slot, !DIAssignID !11
  switch i32 %sum, label %latch [ i32 1, label %rare
                                  i32 2, label %done ]

rare:
    #dbg_value(i32 %described, !6, !DIExpression(), !7)
    #dbg_value(!DIArgList(i32 %described, i32 %i), !6, !DIExpression(DW_OP_LLVM_arg, 0, DW_OP_LLVM_arg, 1, DW_OP_plus, DW_OP_stack_value), !7)
    #dbg_assign(i32 %sum, !6, !DIExpression(), !11, ptr %slot, !DIExpression(), !7)
  %local = call ptr @llvm.threadlocal.address(ptr @counter)
  %again = invoke i32 @work(i32 %first, ptr %local) to label %latch unwind label %second_pad

latch:
  %next = add i32 %i, 1
  %unused = sub i32 %first, 1
  %more = icmp slt i32 %next, %n
  br i1 %more, label %loop, label %done

done:
  call void @takes(ptr inalloca(i32) %inside)
  br label %end

aside:
  call void @llvm.lifetime.start(ptr %slot)
  call void @fails(ptr swifterror %error)
  br label %together

together:
  call void @barrier()
  br label %end

pad:
  %thrown = landingpad { ptr, i32 } cleanup
  br label %rethrow

rethrow:
  resume { ptr, i32 } %thrown

second_pad:
  %ignored = landingpad { ptr, i32 } cleanup
  br label %end

dead:
  %itself = add i32 %itself, 1
  br label %dead

end:
  %result = load i32, ptr %slot, !alias.scope !{!14}, !dbg !13
  ret i32 %result
}

!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!2}

!0 = distinct !DICompileUnit(language: DW_LANG_C11, file: !1, emissionKind: FullDebug)
!1 = !DIFile(filename: "blocks.c", directory: "/")
!2 = !{i32 2, !"Debug Info Version", i32 3}
!3 = distinct !DISubprogram(name: "blocks", file: !1, type: !4, spFlags: DISPFlagDefinition, unit: !0)
!4 = !DISubroutineType(types: !{})
!5 = !DILocalVariable(name: "n", arg: 1, scope: !3, type: !9)
!6 = !DILocalVariable(name: "x", scope: !3, type: !9)
!7 = !DILocation(line: 1, scope: !3)
!8 = distinct !DISubprogram(name: "other", file: !1, type: !4, spFlags: DISPFlagDefinition, unit: !0)
!9 = !DIBasicType(name: "int", size: 32, encoding: DW_ATE_signed)
!10 = distinct !DIAssignID()
!11 = distinct !DIAssignID()
!12 = distinct !DILexicalBlock(scope: !3)
!13 = !DILocation(line: 2, scope: !12)
!14 = distinct !{!14, !15}
!15 = distinct !{!15}
