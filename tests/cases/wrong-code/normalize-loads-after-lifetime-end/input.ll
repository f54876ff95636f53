target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-pc-linux-gnu"

define i32 @through_slot(i32 %value) {
  %slot = alloca i32
  call void @llvm.lifetime.start.p0(ptr %slot)
  store i32 %value, ptr %slot
  %read = load i32, ptr %slot
  call void @llvm.lifetime.end.p0(ptr %slot)
  %next = add i32 %read, 1
  ret i32 %next
}
