define i32 @spin(i64 %at, i64 %end) {
entry:
  %never = icmp sgt i32 0, 0
  br i1 %never, label %loop, label %done
loop:
  %next = add i64 %at, 1
  %last = icmp eq i64 %next, %end
  br i1 %last, label %done, label %loop
done:
  %ran = phi i32 [ 0, %entry ], [ 1, %loop ]
  ret i32 %ran
}
