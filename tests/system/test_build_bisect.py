"""bisect --build, from a whole build to one pass."""

import re
import signal
import subprocess

from harness import AMBUSH, TESTS, blame, eventually
from project import MAKEFILE, Project, storing

AMBUSHED = f"make -j4 'CFLAGS=-O2 -fpass-plugin={AMBUSH}'"
FILL_SLOTS = (TESTS / "inputs/fill-slots.c").read_text()
PRINTS_23 = 'test "$(./program)" = 23'


class BisectBuild(Project):
    def bisect(self, build, test, status=1):
        return self.json("bisect", "--build", build, "--test", test, status=status)

    def add_victims(self, *names):
        """The program fails if all of them are miscompiled."""
        for name in names:
            self.add(f"{name}.c", storing(name))
        self.add("main.c", "".join(f"extern volatile int {name}_sink; void {name}(void);\n"
                                   for name in names)
                 + "int main(void) {\n" + "".join(f"{name}();\n" for name in names)
                 + f"return {' && '.join(f'{name}_sink != 5' for name in names)};\n}}\n")

    def test_a_real_miscompile_in_one_file_of_fifty(self):
        self.add_files(49)
        (self.tree / "main.c").unlink()
        self.add("f30-slots.c", FILL_SLOTS)
        _, files = self.plain("make", "-j2")
        # Each compilation adds a line to this file.
        log = self.folder / "compilations"
        self.env["CC_PRINT_PROC_STAT"], self.env["CC_PRINT_PROC_STAT_FILE"] = "1", str(log)
        report = self.bisect("make -j8", f"echo >>../runs; {PRINTS_23}")
        self.assertEqual((report["path"], blame(report)),
                         ("f30-slots.c", [("MISCOMPILE", "loop-vectorize", "fill_slots")]))
        searching, confirming = map(int, re.search(
            r"ran (\d+) times to search and (\d+)", report["notes"][-1]).groups())
        self.assertEqual(len((self.folder / "runs").read_text()), searching + confirming)
        self.assertLessEqual(searching, 25)
        self.assertEqual(log.read_text().count("f07.o"), 2)
        self.assertEqual(self.contents(), files)
        self.assertEqual(self.shell("make", "-q").returncode, 0)
        self.json("repro", report["findings"][0]["id"], "-o", self.folder / "bug", status=0)

    def test_a_pair_in_a_tree_that_is_built(self):
        self.add_files(3)
        self.add_victims("gets_miscompiled_a", "gets_miscompiled_b")
        self.shell("sh", "-c", AMBUSHED, check=True)
        report = self.bisect(AMBUSHED, "./program")
        self.assertEqual([(found["path"], found["function"], found["pass_label"])
                          for found in report["findings"]],
                         [(f"gets_miscompiled_{end}.c", f"gets_miscompiled_{end}", "AmbushPass")
                          for end in "ab"])

    def test_ninja_and_ccache(self):
        self.add_files(2)
        self.add("main.c", FILL_SLOTS)
        self.shell("cmake", "-GNinja", "-Bout", "-DCMAKE_C_COMPILER=clang", "-DCMAKE_C_FLAGS=-O2",
                   "-DCMAKE_C_COMPILER_LAUNCHER=ccache", check=True)
        report = self.bisect("ninja -C out", f"cd out && {PRINTS_23}")
        self.assertEqual((report["path"], blame(report)[0][1]), ("main.c", "loop-vectorize"))
        self.assertIn("no work to do", self.shell("ninja", "-C", "out").stdout)
        self.assertFalse(list((self.folder / "ccache").rglob("*R")))

    def test_the_passes_of_a_link(self):
        self.add_files(2)
        self.add("main.c", FILL_SLOTS)
        for kind in ("thin", "full"):
            with self.subTest(kind):
                report = self.bisect(f"make -B 'CFLAGS=-O1 -flto={kind}' "
                                     "'LDFLAGS=-O2 -fuse-ld=lld -rdynamic'", PRINTS_23)
                self.assertEqual((report["path"], blame(report)),
                                 ("main.c", [("MISCOMPILE", "loop-vectorize", "fill_slots")]))
                self.assertIn("the pass runs in the link of program", report["notes"])

    def test_what_cannot_be_bisected(self):
        self.add_files(3)
        self.add_victims("gets_miscompiled")
        _, files = self.plain("sh", "-c", AMBUSHED)
        every_other = "rm ../flag 2>/dev/null || { touch ../flag; false; }"
        for test, error in (("true", "passes on the build as it is"),
                            ("false", "fails even with every optional pass skipped"),
                            ("./no-such-test", "a command that cannot be started"),
                            (every_other, "the test is flaky")):
            with self.subTest(test):
                self.assertIn(error, self.bisect(AMBUSHED, test, status=125)["error"])
                self.assertEqual(self.contents(), files)
        self.assertIn("the build fails", self.bisect("false", "true", status=125)["error"])
        self.assertIn("compiles nothing", self.bisect("true", "true", status=125)["error"])

    def test_a_file_that_compiles_only_when_optimised(self):
        self.add_victims("gets_miscompiled")
        self.add("asm.c", 'static inline void f(int x) { __asm__("" :: "i"(x)); }\n'
                 "void g(void) { f(1); }\n")
        self.assertEqual(self.bisect(AMBUSHED, "./program")["path"], "gets_miscompiled.c")
        self.assertIn("may be the cause: asm.c",
                      self.bisect(AMBUSHED, "false", status=125)["error"])

    def test_a_step_that_does_not_build_leaves_no_trace(self):
        self.add_files(3)
        self.add("f00.c", "void missing(void);\nstatic int no(void) { return 0; }\n"
                 "void f(void) { if (no()) missing(); }\n")
        self.add("Makefile", MAKEFILE.replace("-o $@\n-include",
                                              "-o $@\n\t! nm $@ | grep missing\n-include"))
        _, files = self.plain("make")
        self.assertIn("builds and runs without optimisation",
                      self.bisect("make", "false", status=125)["error"])
        self.assertEqual(self.contents(), files)
        self.assertEqual(self.shell("make", "-q").returncode, 0)

    def interrupt(self, build):
        """Stops a bisection in the fourth run of its test, and returns that test."""
        runs = self.folder / "runs"
        runs.write_text("")
        self.add("test.sh", "echo >>../runs; [ $(wc -l <../runs) != 4 ] || sleep 100; ./program\n")
        with subprocess.Popen(["passblame", "bisect", *self.where, "--build", build, "--test",
                               "sh test.sh"], cwd=self.tree, env=self.env) as first:
            eventually(lambda: len(runs.read_text()) == 4)
            first.send_signal(signal.SIGINT)
        return "sh test.sh"

    def assert_next_build_is_plain(self, files):
        self.shell("sh", "-c", AMBUSHED, check=True)
        self.assertEqual({name: self.contents()[name] for name in files}, files)

    def test_an_interruption_of_a_build_that_renames_its_objects(self):
        self.add_files(6)
        self.add_victims("gets_miscompiled")
        self.add("Makefile", MAKEFILE.replace("-MMD -c $< -o $@", "-c $< -o $@.tmp; mv $@.tmp $@"))
        _, files = self.plain("sh", "-c", AMBUSHED)
        self.interrupt(AMBUSHED + " -B")
        self.assert_next_build_is_plain(files)

    def test_it_resumes(self):
        self.add_files(6)
        self.add_victims("gets_miscompiled")
        _, files = self.plain("sh", "-c", AMBUSHED)
        test = self.interrupt(AMBUSHED)
        self.assert_next_build_is_plain(files)

        def searching(report):
            return int(re.search(r"ran (\d+) time", report["notes"][-1])[1])

        resumed, afresh = self.bisect(AMBUSHED, test), self.bisect(AMBUSHED, test)
        self.assertEqual(resumed["path"], "gets_miscompiled.c")
        # Of the three runs that have ended, those at the two ends are made again.
        self.assertEqual(searching(afresh) - searching(resumed), 1)

        self.interrupt(AMBUSHED)
        self.add("test.sh", "./program\n")
        self.assertEqual(searching(self.bisect(AMBUSHED, test)), searching(afresh))
        self.assertEqual(list((self.folder / "cache/passblame/bisections").iterdir()), [])
