define x86_fp80 @two() {
  ret x86_fp80 0xK40008000000000000000
}
