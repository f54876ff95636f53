declare void @notify(i64, i64)

define i32 @ping() nounwind {
  call void @notify(i64 0, i64 0)
  ret i32 0
}
