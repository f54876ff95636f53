"""passblame build and passblame-launch, around real builds."""

import os
import pty
import signal
import subprocess
from pathlib import Path

from disks import Disk, needs_mounts
from harness import AMBUSH, BIN, blame, descendants, eventually, is_running, run
from project import Project, storing

AMBUSHED = f"CFLAGS=-O2 -g -fpass-plugin={AMBUSH}"
HIDDEN = ("VERIFIER", "AmbushPass", "broken_for_a_while")


def findings(report):
    return [(Path(result["path"]).name, *each) for result in report["results"]
            for each in blame(result)]


def covered(report):
    return {each["coverage"].removeprefix("COVERAGE_"): each["inputs"]
            for each in report["covered"]}


def omitted(report):
    return {each["reason"]: each["count"] for each in report["omissions"]}


class Build(Project):
    def build(self, *words, status, options=(), **more):
        return self.json("build", *options, "--", *words, status=status, **more)

    def assert_unharmed(self, *command, status, options=(), launcher=(), **more):
        """Returns what passblame has added to the output."""
        plain, files = self.plain(*command)
        ours = self.shell(*launcher, "passblame", "build", *self.where, *options, "--", *command,
                          **more)
        self.assertEqual(ours.returncode, status, ours.stdout + ours.stderr)
        self.assertEqual(ours.stdout[:len(plain.stdout)], plain.stdout)
        self.assertEqual(ours.stderr[:len(plain.stderr)], plain.stderr)
        self.assertEqual(self.contents(), files)
        return ours.stdout[len(plain.stdout):] + ours.stderr[len(plain.stderr):]

    def test_a_clean_build_is_the_same_build(self):
        self.add_files(2)
        self.add("warns.c", "int warns(void) { int unused; }\n")
        said = self.assert_unharmed("make", "CFLAGS=-O2 -g -Wall -gsplit-dwarf", status=0)
        self.assertRegex(said, "^clean\n")
        self.assertIn("4 files verified after each of the optimiser's passes", said)
        again = self.build("make", status=125)
        self.assertIn("no compiler was seen", again["error"])

    def test_a_hidden_break_under_make(self):
        self.add_files(6)
        self.add("victim.c", storing("broken_for_a_while"))
        plain, files = self.plain("make", AMBUSHED)
        self.assertEqual(plain.returncode, 0, plain.stderr)
        report = self.build("make", "-j8", AMBUSHED, status=1, options=["--name", "night"])
        self.assertEqual(findings(report), [("victim.c", *HIDDEN)])
        self.assertEqual(covered(report), {"OPTIMIZER": 7, "REPLAY": 1})
        self.assertEqual(self.contents(), files)
        self.json("repro", report["groups"][0]["id"], "-o", self.folder / "bug",
                  "--load-pass-plugin", AMBUSH, status=0)

        gate = ["--name", "night", "--baseline", "night"]
        self.build("make", "-B", AMBUSHED, status=0, options=gate)
        unverified = self.build("make", "-B", "CC=clang-16", status=125, options=gate)
        self.assertEqual(unverified["no_longer_checked"], 8)

    def test_a_hidden_break_under_cmake_and_ninja(self):
        self.add_files(6)
        self.add("victim.c", storing("broken_for_a_while"))
        configure = ["cmake", "-GNinja", "-Bout", "-DCMAKE_C_COMPILER=clang",
                     f"-DCMAKE_C_FLAGS=-O2 -fpass-plugin={AMBUSH}"]
        self.assertEqual(self.build(*configure, status=125)["results"], [])
        report = self.build("ninja", "-C", "out", "-j8", status=1)
        self.assertEqual(findings(report), [("victim.c", *HIDDEN)])
        self.assertEqual(report["totals"]["inputs"], 8)
        self.assertIn("no work to do", self.shell("ninja", "-C", "out").stdout)

    def test_one_command_that_compiles_and_links_a_source_that_then_goes(self):
        self.add("victim.txt", storing("broken_for_a_while"))
        report = self.build("sh", "-c", "cp victim.txt gone.c && clang -O2 main.c gone.c "
                            f"-fpass-plugin={AMBUSH} -o program && rm gone.c", status=1)
        self.assertEqual(findings(report), [("gone.c", *HIDDEN)])
        self.assertEqual(report["totals"]["clean"], 1)

    def test_links(self):
        self.add("victim.c", storing("broken_for_a_while"))
        self.add("main.c", "void broken_for_a_while(void);\n"
                 "int main(void) { broken_for_a_while(); }\n")
        for kind in ("thin", "full"):
            with self.subTest(kind):
                command = ["make", "-B", f"CFLAGS=-O2 -fno-inline -flto={kind}"]
                said = self.assert_unharmed(*command, "LDFLAGS=-fuse-ld=lld", status=0)
                self.assertIn("3 files verified", said)
                report = self.build(*command, status=1, env={
                    **self.env, "LDFLAGS": f"-fuse-ld=lld -Wl,--load-pass-plugin={AMBUSH}"})
                self.assertEqual(findings(report), [("program", *HIDDEN)])

    def test_a_crash_and_a_hang(self):
        for name, kind in (("crashes", "CRASH"), ("hangs", "HANG")):
            with self.subTest(name):
                self.add("victim.c", storing(name))
                report = self.build("make", AMBUSHED, status=1, options=["--timeout", "1"],
                                    env={**self.env, "TMPDIR": str(self.folder)})
                self.assertEqual(findings(report), [("victim.c", kind, "AmbushPass", name)])
                self.assertEqual(report["sweep"]["build"]["exit_status"], 2)

    def test_a_compiler_without_a_plugin(self):
        said = self.assert_unharmed("make", "CC=clang-16", status=0)
        self.assertRegex(said, "^no findings, 1 file only watched for crashes and hangs\n")
        self.add("victim.c", 'void f(long x) { __builtin_ia32_pause(); }\n'
                 'void g(void) __asm__("llvm.aarch64.clrex");\nvoid h(void) { g(); }\n')
        report = self.build("make", "CC=clang-16", status=1,
                            env={**self.env, "TMPDIR": str(self.folder)})
        self.assertEqual(findings(report), [("victim.c", "CRASH", "x86-isel", "h")])

    def test_a_command_that_records_its_options_gets_no_plugin(self):
        self.add("flags.cfg", "-grecord-command-line\n")
        for flag in ("-frecord-command-line", "--config=./flags.cfg"):
            with self.subTest(flag):
                self.assert_unharmed("make", "-B", f"CFLAGS=-O2 -g {flag}", status=0)

    def test_further_checks(self):
        self.add("victim.c", storing("varies_late"))
        self.build("make", AMBUSHED, status=0)
        report = self.build("make", "-B", AMBUSHED, status=1,
                            options=["--checks", "debug-variance"])
        self.assertEqual(findings(report),
                         [("victim.c", "DEBUG_VARIANCE", "LateAmbushPass", "varies_late")])
        self.assertEqual(covered(report), {"OPTIMIZER": 2, "REPLAY": 2})
        report = self.build("make", "-B", "CFLAGS=-O2 -flto=thin", "LDFLAGS=-fuse-ld=lld",
                            status=0, options=["--checks", "verify"])
        self.assertEqual(covered(report), {"OPTIMIZER": 3, "REPLAY": 3})

    def test_what_has_changed_since_the_build_is_not_replayed(self):
        self.add("value.h", "#define VALUE 0\n")
        self.add("main.c", '#include "value.h"\nint main(void) { return VALUE; }\n')
        for build, changed in (("clang -MD -c main.c", "value.h"), ("clang -c main.c", "main.c"),
                               ("clang -c -flto main.c; clang -fuse-ld=lld main.o", "main.o")):
            with self.subTest(changed):
                report = self.build("sh", "-c", f"{build}; sleep 0.1; touch {changed}",
                                    status=125, options=["--checks", "verify"])
                self.assertEqual(omitted(report),
                                 {f"{changed} has changed since the build read it": 1})

    def test_a_file_that_is_compiled_again_keeps_its_finding(self):
        self.add("victim.c", storing("broken_for_a_while"))
        script = f"clang -O2 -c victim.c -fpass-plugin={AMBUSH}; clang -O2 -c victim.c"
        report = self.build("sh", "-c", script, status=1)
        self.assertEqual(findings(report), [("victim.c", *HIDDEN)])
        self.assertEqual(report["totals"]["clean"], 1)

        self.shell("sh", "-c", script.replace("clang", "passblame-launch clang"), check=True)
        self.where = []
        self.assertEqual(findings(self.json("report", "build", status=1)), [("victim.c", *HIDDEN)])

    def test_a_link_that_may_use_its_cache_is_not_verified(self):
        self.add_files(1)
        command = ["make", "CFLAGS=-O2 -flto=thin",
                   "LDFLAGS=-fuse-ld=lld -Wl,--thinlto-cache-dir=../thin"]
        self.assertEqual(covered(self.build(*command, status=0)), {"OPTIMIZER": 3})
        self.add("main.c", "int main(void) { return 1; }\n")
        self.assertEqual(covered(self.build(*command, status=0)), {"OPTIMIZER": 1, "FAILURES": 1})

    def test_pipes_are_left_alone(self):
        self.add("victim.c", storing("broken_for_a_while"))
        (self.tree / "link").symlink_to("/proc/self/fd/1")
        clang = f"clang -O2 -fpass-plugin={AMBUSH}"
        for script in (f"{clang} -c victim.c -o - >out.o",
                       f"{clang} -c victim.c -o link | cat >out.o",
                       f"{clang} @<(echo -c victim.c)",
                       f"cat victim.c | {clang} -xc -c - -o out.o",
                       f"cat victim.c | {clang} -xc -c /dev/stdin -o out.o",
                       f"{clang} -include <(cat victim.c) -c main.c"):
            with self.subTest(script):
                said = self.assert_unharmed("bash", "-c", script, status=125)
                self.assertIn("it reads or writes a pipe", said)
                self.assertTrue((self.tree / "link").is_symlink())

    def test_sources_with_the_names_of_probes(self):
        (self.tree / "CMakeFiles/mine").mkdir(parents=True)
        for name in ("flag_check.c", "ztest.c", "CMakeFiles/mine/a.c"):
            self.add(name, "int f(void) { return 0; }\n")
        report = self.build("sh", "-c", "clang -c flag_check.c ztest.c && cd CMakeFiles/mine && "
                            "clang -c a.c", status=0)
        self.assertEqual(covered(report), {"OPTIMIZER": 3})

    def test_wrong_usage_is_refused_before_the_build(self):
        for words, error in ((["--baseline", "nosuch", "--", "make"], "nosuch"),
                             (["make"], "give the build's command after --")):
            refused = self.passblame("build", *words)
            self.assertEqual(refused.returncode, 2)
            self.assertIn(error, refused.stderr)
        self.assertFalse((self.tree / "main.o").exists())

    def test_an_interruption_keeps_a_finding(self):
        self.add("victim.c", storing("broken_for_a_while"))
        script = f"clang -O2 -c victim.c -fpass-plugin={AMBUSH}; touch done; exec sleep 100"
        with subprocess.Popen(["passblame", "build", *self.where, "--", "sh", "-c", script],
                              cwd=self.tree, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL,
                              text=True) as build:
            eventually((self.tree / "done").exists)
            build.send_signal(signal.SIGTERM)
            self.assertIn("AmbushPass", build.stdout.read())
        self.assertEqual(build.returncode, 1)

    def test_a_build_that_fails(self):
        self.add("wrong.c", "this is no C\n")
        said = self.assert_unharmed("make", status=125)
        self.assertIn("the build failed with status 2", said)

    def test_gcc_and_what_comes_from_a_cache(self):
        self.assertEqual(omitted(self.build("make", "CC=gcc", status=125)),
                         {"the compiler is gcc": 1})
        self.assertEqual(covered(self.build("make", "-B", "CC=ccache clang", status=0)),
                         {"OPTIMIZER": 1})
        cached = self.build("make", "-B", "CC=ccache clang", status=125)
        self.assertRegex(list(omitted(cached))[0], "from a cache")

    def test_compilers_under_other_names_and_behind_scripts(self):
        self.add_files(2)
        self.add("clang", '#!/bin/sh\nexec /usr/lib/llvm-22/bin/clang -O2 "$@"\n')
        (self.tree / "clang").chmod(0o755)
        (self.tree / "cc").symlink_to("/usr/lib/llvm-22/bin/clang")
        self.add("arguments", "-c f01.c\r\n")
        report = self.build("sh", "-c", "./clang -c main.c && ./cc -c f00.c && "
                            "env clang @arguments", status=0)
        self.assertEqual(covered(report), {"OPTIMIZER": 3})

    def test_a_program_with_a_shared_asan_still_runs(self):
        self.build("sh", "-c", "gcc -fsanitize=address main.c && ASAN_OPTIONS=detect_leaks=0 "
                   "./a.out && clang -c main.c", status=0)

    def test_a_daemon_that_is_away(self):
        self.add("victim.c", storing("broken_for_a_while"))
        self.where = ["--server", f"unix:{self.folder}/away", "--retry", "0"]
        said = self.assert_unharmed("make", AMBUSHED, status=125)
        self.assertIn("`passblame report build` stores them", said)
        self.start_daemon("--allow-plugin", AMBUSH)
        self.assertEqual(findings(self.json("report", "build", status=1)), [("victim.c", *HIDDEN)])

    @needs_mounts
    def test_a_disk_that_fills_up(self):
        disk = Disk(self, mib=1)
        self.add_files(1)
        script = f"clang -c main.c; cat /dev/zero >{disk.path}/filler; clang -c f00.c; " \
            f"rm {disk.path}/filler"
        result = disk.run("env", "-C", self.tree, f"TMPDIR={disk.path}", "passblame", "build",
                          *self.where, "--", "sh", "-c", script)
        self.assertEqual(result.returncode, 125, result.stdout + result.stderr)
        self.assertIn("could not be recorded", result.stderr)
        self.assertTrue((self.tree / "f00.o").exists())

    def test_an_interruption_ends_the_compilers(self):
        self.add("victim.c", storing("hangs"))
        with subprocess.Popen(["passblame", "build", *self.where, "--", "make", "victim.o",
                               AMBUSHED], cwd=self.tree, stdout=subprocess.DEVNULL,
                              stderr=subprocess.DEVNULL) as build:
            eventually(lambda: list(self.tree.glob("victim-*")))
            started = descendants(build.pid)
            build.send_signal(signal.SIGTERM)
        self.assertEqual(build.returncode, 130)
        eventually(lambda: not any(map(is_running, started)))

    def test_cargo(self):
        (self.tree / "src").mkdir()
        self.add("Cargo.toml", '[package]\nname = "small"\nversion = "0.1.0"\nedition = "2021"\n')
        self.add("src/lib.rs", '#[inline(never)]\npub fn name() -> usize '
                 '{ env!("CARGO_PKG_NAME").len() }\n')
        command = ["cargo", "build", "--offline", "--release"]
        report = self.build(*command, status=0, options=["--checks", "verify"])
        self.assertEqual(covered(report), {"FAILURES": 1, "REPLAY": 1})
        self.add("src/part.rs", "pub fn one() -> u8 { 1 }\n")
        self.add("src/lib.rs", (self.tree / "src/lib.rs").read_text() + "pub mod part;\n")
        report = self.build("sh", "-c", " ".join(command) + " && touch src/part.rs", status=125,
                            options=["--checks", "verify"])
        self.assertEqual(omitted(report), {"part.rs has changed since the build read it": 1})
        crashing = {**self.env, "RUSTFLAGS": "-Cpasses=trigger-crash-function"}
        self.assertEqual(findings(self.build(*command, status=1, env=crashing))[0][:3],
                         ("lib.rs", "CRASH", "trigger-crash-function"))

        self.shell(*command, env={**crashing, "RUSTC_WRAPPER": "passblame-launch"})
        self.where = []
        self.assertEqual(len(self.json("findings")["findings"]), 1)


class Launcher(Project):
    def setUp(self):
        super().setUp()
        self.where = []
        self.add("victim.c", storing("broken_for_a_while"))

    def test_each_way_to_use_it(self):
        ways = {
            "cc": [["make", "-B", "CC=passblame-launch clang", AMBUSHED]],
            "before ccache": [["make", "-B", "CC=passblame-launch ccache clang", AMBUSHED]],
            "behind ccache": [["env", "CCACHE_PREFIX=passblame-launch", "CCACHE_RECACHE=1",
                               "make", "-B", "CC=ccache clang", AMBUSHED]],
            "cmake": [["cmake", "-GNinja", "-Bout", "-DCMAKE_C_COMPILER=clang",
                       "-DCMAKE_C_COMPILER_LAUNCHER=passblame-launch",
                       f"-DCMAKE_C_FLAGS=-O2 -fpass-plugin={AMBUSH}"], ["ninja", "-C", "out"]]}
        for name, commands in ways.items():
            with self.subTest(name):
                for command in commands:
                    self.shell(*command, env={**self.env, "PASSBLAME_NAME": name}, check=True)
                self.assertTrue(self.json("findings")["findings"])
                for _ in range(2):
                    report = self.json("report", name, status=1)
                    self.assertEqual(findings(report), [("victim.c", *HIDDEN)])
                    self.assertEqual(covered(report), {"OPTIMIZER": 1, "REPLAY": 1})
        self.assertEqual(len(self.json("sweeps")["sweeps"]), len(ways))

    def test_it_ends_and_prints_as_the_compiler_does(self):
        self.add("wrong.c", "this is no C\n")
        self.add("crash.c", storing("crashes"))
        nowhere = {**self.env, "XDG_DATA_HOME": "/proc/nowhere", "LLVM_DISABLE_SYMBOLIZATION": "1"}
        for words in (["--version"], ["-c", "wrong.c"], ["-v", "-S", "main.c", "-o", "-"],
                      ["-E", "-"], ["-O2", "-c", "victim.c", f"-fpass-plugin={AMBUSH}"],
                      ["-O2", "-c", "crash.c", f"-fpass-plugin={AMBUSH}",
                       "-fno-crash-diagnostics"]):
            for env in (self.env, nowhere):
                with self.subTest(words):
                    plain, ours = (self.shell(*launcher, "clang", *words, env=env, input="int x;")
                                   for launcher in ([], ["passblame-launch"]))
                    self.assertEqual((ours.returncode, ours.stdout),
                                     (plain.returncode, plain.stdout))
                    # A stack has addresses.
                    self.assertEqual(ours.stderr.partition("\n2.\t")[0],
                                     plain.stderr.partition("\n2.\t")[0])
        self.assertEqual(self.shell("passblame-launch", "no-such-compiler").returncode, 127)

    def test_a_terminal_gets_colour(self):
        self.add("warns.c", "int warns(void) {}\n")

        def printed(*launcher):
            reader, writer = pty.openpty()
            subprocess.run([*launcher, "clang", "-c", "warns.c"], cwd=self.tree, stderr=writer,
                           env={**self.env, "TERM": "xterm"}, check=True)
            os.close(writer)
            with open(reader, "rb", buffering=0) as terminal:
                return terminal.read(4096)

        self.assertIn(b"\x1b[", printed())
        self.assertEqual(printed("passblame-launch"), printed())

    def test_from_an_install(self):
        prefix = self.folder / "my prefix"
        run("cmake", "--install", BIN.parent, "--prefix", prefix, check=True)
        result = self.shell(prefix / "bin/passblame", "build", "--", "make", AMBUSHED,
                            env={**self.env, "PATH": "/usr/lib/llvm-22/bin:/usr/bin:/bin"})
        self.assertEqual(result.returncode, 1, result.stdout + result.stderr)
        self.assertIn("1 file verified", result.stdout)
