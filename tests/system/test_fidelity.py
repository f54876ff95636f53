"""An observed run writes what the stock tool writes, byte for byte."""

import unittest
from pathlib import Path

from harness import HAS_19, VICTIMS, Test, run

TARGETS = [
    ["-mtriple=x86_64-linux-gnu", "-relocation-model=pic", "-function-sections"],
    ["-mtriple=x86_64-apple-macos", "-O0", "-fast-isel"],
    ["-mtriple=x86_64-windows-msvc", "-O3", "-regalloc=basic", "-mcpu=haswell"],
    ["-march=aarch64", "-mattr=+sve"],
    ["-mtriple=aarch64", "-global-isel", "-global-isel-abort=2"],
    ["-mtriple=aarch64", "-O0"],
    ["-mtriple=riscv64", "-mattr=+m,+d,+v"],
    ["-mtriple=riscv64", "-global-isel", "-global-isel-abort=2"],
    ["-mtriple=armv7-linux-gnueabihf"],
    ["-mtriple=thumbv7m-none-eabi", "-O1"],
    ["-mtriple=amdgcn-amd-amdhsa", "-mcpu=gfx1030"],
    ["-mtriple=amdgcn-amd-amdhsa", "-mcpu=gfx1030", "-global-isel"],
    ["-mtriple=wasm32", "-mattr=+simd128"],
]

PROGRAM = """
struct point { int x, y; };
static int square(int v) { return v * v; }
int norm(const struct point *p, int n) {
  int sum = 0;
  for (int i = 0; i < n; ++i)
    switch (p[i].x & 7) {
    case 0: sum += square(p[i].y); break;
    case 1: sum -= p[i].y / 3; break;
    case 2: sum ^= i; break;
    case 5: sum <<= 1; break;
    }
  return sum;
}
void scale(float *restrict out, const float *in, float by, int n) {
  for (int i = 0; i < n; ++i)
    out[i] = in[i] * by + 1;
}
"""

SIMPLE = """
define i32 @clamp(i32 %v, i32 %max) {
  %above = icmp sgt i32 %v, %max
  %kept = select i1 %above, i32 %max, i32 %v
  ret i32 %kept
}
"""


class Fidelity(Test):
    def compile(self, *flags):
        module = self.folder / "program.bc"
        run("clang", "-O2", "-Xclang", "-disable-llvm-passes", "-emit-llvm", "-c", *flags,
            self.write("program.c", PROGRAM), "-o", module, check=True)
        return module

    def assert_same(self, tool, *words, options=(), stdin=""):
        with self.subTest(command=[tool, *words]):
            stock, ours = self.folder / "stock", self.folder / "ours"
            ours.unlink(missing_ok=True)
            run(tool, *words, "-o", stock, input=stdin, check=True)
            self.check("--output", ours, *options, "--", tool, *words, input=stdin)
            self.assertEqual(ours.read_bytes(), stock.read_bytes())

    def test_opt(self):
        for debug in ([], ["-g"]):
            module = self.compile(*debug)
            for words in (["-O2"], ["-Oz", "-S"], ["-O3", "-mcpu=haswell", "-S"],
                          ["-O2", "-disable-loop-unrolling", "-discard-value-names"],
                          ["-O2", "-mtriple=aarch64", "-vector-library=sleefgnuabi"],
                          ["-passes=thinlto-pre-link<O2>", "-thinlto-bc"],
                          ["-passes=sroa", "-module-summary", "-strip-debug"],
                          ["-O1", "-passes-ep-peephole=gvn", "-aa-pipeline=basic-aa"],
                          ["-O2", "-pgo-kind=pgo-instr-gen-pipeline"],
                          ["-O2", "-opt-bisect-limit=40", "-preserve-ll-uselistorder", "-S"]):
                self.assert_same("opt", *words, module)
        self.assert_same("opt", "-O2", "-S", stdin=VICTIMS.read_text())

    def test_a_profile_travels_with_the_request(self):
        profile = self.write("norm.prof", "norm:9000:100\n 2: 9000\n 4: 8000\n")
        self.start_daemon()
        self.assert_same("opt", "-O2", "-S", "-pgo-kind=pgo-sample-use-pipeline", "-profile-file",
                         profile, self.compile("-g", "-fprofile-sample-use=" + str(profile)))
        self.assertIn("function_entry_count", (self.folder / "ours").read_text())

    def generated(self, seed):
        module = self.folder / f"stress-{seed}.ll"
        run("llvm-stress", f"-seed={seed}", "-size=60", "-o", module, check=True)
        return module

    def test_llc(self):
        compared = 0
        for flags in TARGETS:
            for module in (VICTIMS, self.generated(3)):
                for filetype in ("-filetype=asm", "-filetype=obj"):
                    # Random IR crashes some back ends.
                    if run("llc", *flags, filetype, module, "-o", "/dev/null").returncode == 0:
                        self.assert_same("llc", *flags, filetype, module,
                                         options=["--checks", "verify"])
                        compared += 1
        self.assertGreater(compared, 3 * len(TARGETS))

    def test_llc_without_a_triple(self):
        module = self.write("copy.ll", """
            define void @copy(ptr %to, ptr %from, i32 %size) {
              call void @llvm.memcpy.p0.p0.i32(ptr %to, ptr %from, i32 %size, i1 false)
              ret void
            }""")
        for flags in ([], ["-march=xcore"], ["-march=riscv32"]):
            self.assert_same("llc", *flags, module)

    def test_llc_beside_the_twins(self):
        self.assert_same("llc", "-filetype=obj", self.compile("-g"))

    def test_codegen_is_a_pipe_from_opt_to_llc(self):
        module, ours = self.compile("-g"), self.folder / "ours"
        optimised = run("opt", "-O3", module, text=False).stdout
        self.check(module, "-p", "default<O3>", "--codegen", "--output", ours)
        self.assertEqual(ours.read_bytes(), run("llc", input=optimised, text=False).stdout)

    def test_parts_of_the_code_generator(self):
        for stop in ("-stop-before=codegenprepare", "-stop-after=finalize-isel",
                     "-stop-after=dead-mi-elimination,1", "-stop-before=greedy"):
            self.assert_same("llc", stop, VICTIMS)
        machine = self.folder / "victims.mir"
        run("llc", "-stop-before=machine-cse", VICTIMS, "-o", machine, check=True)
        for words in (["-start-before=machine-cse"], ["-run-pass=machine-cse,machine-sink"],
                      ["-start-after=machine-cse", "-stop-after=prologepilog"], ["-run-pass=none"]):
            self.assert_same("llc", *words, machine)
        self.assert_same("llc", "-x", "mir", "-run-pass", "machine-cse", stdin=machine.read_text())

    @unittest.skipUnless(HAS_19, "needs the worker for LLVM 19")
    def test_llvm_19(self):
        [old] = [each for each in self.json("toolchains")["toolchains"] if each["name"] == "19"]
        tools = Path(old["bin_dir"])
        for words in (["-O2"], ["-O2", "-S"], ["-passes=debugify,default<O2>"]):
            self.assert_same(tools / "opt", *words, VICTIMS)
        for flags in TARGETS:
            self.assert_same(tools / "llc", *flags, "-filetype=obj", self.write("in.ll", SIMPLE))
