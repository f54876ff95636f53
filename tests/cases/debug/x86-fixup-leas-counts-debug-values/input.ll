declare void @take(i64, i64, i64)

define void @span(i64 %a, i64 %b, ptr %p) {
  %sum = add i64 %a, %b
  %p1 = getelementptr i8, ptr %p, i64 1
  %p2 = getelementptr i8, ptr %p, i64 2
  %p3 = getelementptr i8, ptr %p, i64 3
  %p4 = getelementptr i8, ptr %p, i64 4
  %p5 = getelementptr i8, ptr %p, i64 5
  %p6 = getelementptr i8, ptr %p, i64 6
  %c = load i64, ptr %p
  %rest = sub i64 %c, %sum
  tail call void @take(i64 %a, i64 %b, i64 %rest)
  ret void
}
