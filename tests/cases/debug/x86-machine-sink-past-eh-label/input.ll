declare void @risky()
declare void @use(i64)
declare i32 @personality(...)

define void @guarded(ptr %p, i1 %go) personality ptr @personality {
entry:
  %early = load i64, ptr %p
  br i1 %go, label %try, label %out
try:
  %marker = add i32 0, 0
  invoke void @risky() to label %fine unwind label %pad
fine:
  call void @use(i64 %early)
  ret void
pad:
  %caught = landingpad { ptr, i32 } cleanup
  ret void
out:
  ret void
}
