; An instruction of each kind that has properties beyond its operands.
@global = global i32 0

declare i32 @callee(i32)
declare i32 @personality(...)

define i32 @everything(ptr %p, ptr %q, i32 %a, i32 %b, float %f,
                       <2 x i32> %v) personality ptr @personality {
entry:
  %slot = alloca i32, align 4
  %load = load i32, ptr %p, align 4, !tbaa !0
  %atomic = load atomic i32, ptr %q acquire, align 4
  store atomic i32 %a, ptr %slot release, align 4, !tbaa !0
  fence acquire
  %old = atomicrmw add ptr %p, i32 1 acquire, align 4
  %swap = cmpxchg ptr %p, i32 %a, i32 %b acquire acquire, align 4
  %element = getelementptr i32, ptr @global, i32 %a
  %sum = add i32 %load, 5
  %quotient = udiv i32 %a, %b
  %either = or i32 %a, %b
  %wide = zext i32 %a to i64
  %narrow = trunc i32 %a to i8
  %real = fadd float %f, 1.5
  %less = icmp slt i32 %a, %b
  %chosen = select i1 %less, i32 %a, i32 %b
  %shuffled = shufflevector <2 x i32> %v, <2 x i32> %v, <2 x i32> <i32 0, i32 1>
  %call = call i32 @callee(i32 %a) [ "deopt"(i32 %b) ]
  %asm = call i32 asm "nop", "=r,r"(i32 %a)
  br i1 %less, label %left, label %right
left:
  switch i32 %a, label %join [ i32 1, label %right ]
right:
  %invoked = invoke i32 @callee(i32 %b) to label %join unwind label %pad
pad:
  %caught = landingpad {ptr, i32} catch ptr null
  resume {ptr, i32} %caught
join:
  %merged = phi i32 [ %a, %left ], [ %b, %right ]
  ret i32 %merged
}

!0 = !{!1, !1, i64 0}
!1 = !{!"int", !2, i64 0}
!2 = !{!"root"}
