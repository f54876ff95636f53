declare i32 @mark() returns_twice
declare i32 @read()

define i64 @widen(i1 %ready) {
  br i1 %ready, label %go, label %wait
wait:
  call i32 @mark()
  ret i64 0
go:
  %low = call i32 @read()
  %wide = zext i32 %low to i64
  %high = shl i64 %wide, 32
  ret i64 %high
}
