target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-pc-linux-gnu"

define i64 @widen_count(ptr %slot) {
entry:
  %count = load i32, ptr %slot
  %valid = icmp sgt i32 %count, -1
  br i1 %valid, label %widen, label %halve
widen:
  %wide = zext nneg i32 %count to i64
  ret i64 %wide
halve:
  %half = ashr i32 %count, 1
  %signed = sext i32 %half to i64
  ret i64 %signed
}
