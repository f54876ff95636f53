declare void @risky()
declare void @use(i64, i64)
declare i32 @personality(...)

define void @swap(i64 %x, i64 %y) personality ptr @personality {
entry:
  br label %try
try:
  %a = phi i64 [ %x, %entry ], [ %b, %fine ]
  %b = phi i64 [ %y, %entry ], [ %a, %fine ]
  invoke void @risky() to label %fine unwind label %pad
fine:
  call void @use(i64 %a, i64 %b)
  br label %try
pad:
  %caught = landingpad { ptr, i32 } cleanup
  ret void
}
