define void @scratch() {
  %buffer = alloca i8, i32 0, align 32
  ret void
}
