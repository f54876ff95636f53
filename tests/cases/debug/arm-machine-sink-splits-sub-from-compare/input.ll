declare void @reserve(i32)

define void @grow(i32 %wanted, i32 %held) {
entry:
  %missing = sub i32 %wanted, %held
  %enough = icmp eq i32 %wanted, %held
  br i1 %enough, label %done, label %more
more:
  call void @reserve(i32 %missing)
  br label %done
done:
  ret void
}
