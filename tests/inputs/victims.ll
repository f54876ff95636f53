; Functions for the fault plugin to strike. Each starts with a volatile store
; and has a loop, and all of that outlives every pipeline.
source_filename = "victims.c"
target triple = "x86_64-unknown-linux-gnu"

@sink = global i32 0

declare i1 @more(i32)

define void @leaf(ptr %p) {
entry:
  store volatile i32 1100, ptr @sink, !tbaa !0
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  store i32 %i, ptr %p
  %next = add i32 %i, 1
  %again = call i1 @more(i32 %i)
  br i1 %again, label %loop, label %done
done:
  ret void
}

define i32 @bystander(ptr %p, i32 %scale) {
entry:
  %slot = alloca i32
  store volatile i32 1200, ptr @sink, !tbaa !0
  store i32 %scale, ptr %slot
  br label %loop
loop:
  %step = load i32, ptr %slot
  %again = call i1 @more(i32 %step)
  br i1 %again, label %loop, label %done
done:
  %last = load i32, ptr %p
  ret i32 %last
}

define internal i32 @helper(i32 %x) {
  %twice = mul i32 %x, 2
  ret i32 %twice
}

define i32 @middle(ptr %p, i32 %n) {
entry:
  store volatile i32 1300, ptr @sink, !tbaa !0
  %limit = call i32 @helper(i32 %n)
  br label %loop
loop:
  %again = call i1 @more(i32 %limit)
  br i1 %again, label %loop, label %done
done:
  call void @leaf(ptr %p)
  ret i32 %limit
}

define i32 @top(ptr %p, i32 %n) {
entry:
  store volatile i32 1400, ptr @sink, !tbaa !0
  br label %loop
loop:
  %again = call i1 @more(i32 %n)
  br i1 %again, label %loop, label %done
done:
  %a = call i32 @middle(ptr %p, i32 %n)
  %b = call i32 @bystander(ptr %p, i32 %a)
  ret i32 %b
}

!0 = !{!1, !1, i64 0}
!1 = !{!"int", !2, i64 0}
!2 = !{!"root"}
