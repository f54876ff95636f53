define void @count(i32 %n, ptr %out) {
entry:
  %twice = mul i32 %n, 6
  store i32 %twice, ptr %out
  %skip = load volatile i1, ptr %out
  br i1 %skip, label %done, label %pre
pre:
  br label %loop
loop:
  %i = phi i32 [ %n, %pre ], [ %next, %loop ]
  %unused = xor i32 %twice, -1
  %even = mul i32 %i, 6
  store volatile i32 %even, ptr %out
  %next = add i32 %i, 1
  %more = load volatile i1, ptr %out
  br i1 %more, label %loop, label %done
done:
  ret void
}
