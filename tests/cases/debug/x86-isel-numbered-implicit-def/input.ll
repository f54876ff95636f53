define void @beyond() {
entry:
  br label %outer
outer:
  %lane = extractelement <2 x i1> zeroinitializer, i32 7
  br label %inner
inner:
  %same = bitcast i1 %lane to i1
  br i1 %lane, label %inner, label %outer
}
