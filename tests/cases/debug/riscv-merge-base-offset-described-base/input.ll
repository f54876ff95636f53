@table = external global [16 x i8]

define ptr @middle() {
  %start = getelementptr i8, ptr @table, i64 0
  ret ptr getelementptr (i8, ptr @table, i64 8)
}
