@port = external global i32

define void @poll() {
  %ignored = load volatile i32, ptr @port
  ret void
}
