target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-pc-linux-gnu"

declare void @submit(ptr)
declare void @llvm.memset.p0.i64(ptr, i8, i64, i1)

define void @send_header(i64 %tag) {
  %header = alloca [40 x i8], align 8
  call void @llvm.memset.p0.i64(ptr align 8 dereferenceable(40) %header, i8 0, i64 40, i1 false)
  store i64 %tag, ptr %header, align 8
  call void @submit(ptr %header)
  ret void
}
