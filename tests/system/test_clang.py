"""Pasted clang commands and compilation databases, against clang's own output."""

import json
import shlex
import shutil

from harness import AMBUSH, HAS_19, TESTS, Test, blame, disassembly, run

BROKEN = "volatile int sink;\nvoid gets_broken(int x) { sink = x; }\nint fine(void) { return 1; }\n"
PLUGIN = f"-fpass-plugin={AMBUSH}"


class InBuild(Test):
    def setUp(self):
        super().setUp()
        self.build = self.folder / "my build"
        self.build.mkdir()
        for name in ("checksum.c", "shapes.cc"):
            shutil.copy(TESTS / "inputs" / name, self.build)
        (self.build / "broken.c").write_text(BROKEN)

    def passblame(self, *words, **options):
        return super().passblame(*words, **{"cwd": self.build, **options})

    def assert_faithful(self, *command):
        report = self.check("--checks", "verify", "--", *command, status=0)
        self.assertEqual(report["replay"], "REPLAY_FAITHFUL")
        return report


class Command(InBuild):
    def test_the_output_has_clangs_disassembly(self):
        ours, theirs = self.folder / "ours.o", self.folder / "theirs.o"
        for flags in ("-O0 -g", "-O1", "-O2 -g", "-O3", "-Os -g", "-Oz", "-O2 -fno-pic",
                      "-O2 -ffunction-sections", "-O3 -ffast-math -march=haswell",
                      "-O2 -fno-unroll-loops -fno-vectorize", "-O2 -mllvm -inline-threshold=0"):
            for source in ("checksum.c", "shapes.cc"):
                with self.subTest(flags=flags, source=source):
                    command = ["clang", *flags.split(), "-c", source]
                    run(*command, "-o", theirs, cwd=self.build, check=True)
                    self.check("--checks", "verify", "--output", ours, "--", *command, status=0)
                    self.assertEqual(disassembly(ours), disassembly(theirs))

    def test_other_outputs_targets_and_instrumentation(self):
        for flags in ("-S", "-c -emit-llvm", "-S -emit-llvm", "-c -flto", "-c -flto=thin",
                      "-c --target=aarch64-linux-gnu", "-c --target=riscv64-linux-gnu",
                      "-c --target=armv7-linux-gnueabihf", "-c --target=arm64-apple-macos",
                      "-c --target=x86_64-windows-msvc", "-c -fsanitize=undefined",
                      "-c -fsanitize=address", "-c -fsanitize=thread", "-c -fprofile-generate",
                      "-c -fprofile-instr-generate", "-c -ffast-math -fveclib=libmvec",
                      "-c -mcmodel=medium", "-c -falign-loops=64",
                      "-c -fno-zero-initialized-in-bss"):
            with self.subTest(flags=flags):
                self.assert_faithful("clang++", "-O2", *flags.split(), "shapes.cc")

    def test_a_broken_module_is_blamed_on_its_pass(self):
        command = ["clang-22", "-O2", "-g", PLUGIN, "-c", "broken.c"]
        stock = run(*command, "-Xclang", "-llvm-verify-each", cwd=self.build)
        self.assertIn('Broken function found after pass "AmbushPass"', stock.stderr)
        report = self.check("--", *command, status=1)
        self.assertEqual(blame(report), [("VERIFIER", "AmbushPass", "gets_broken")])
        self.assertEqual((report["llvm"], report["debug_info"]), ("22", "DEBUG_INFO_ORIGINAL"))

        bug = self.folder / "bug"
        self.json("repro", report["findings"][0]["id"], "-o", bug, "--reduce", status=0)
        self.assertEqual(run("sh", bug / "repro.sh").returncode, 0)

    def test_bisection(self):
        (self.build / "wrong.c").write_text("""volatile int sink;
            void gets_miscompiled(void) { sink = 7; }
            int main(void) { gets_miscompiled(); return sink != 7; }""")
        report = self.json("bisect", "--test", "clang {} -o ../program && ../program", "--",
                           "clang", "-O2", PLUGIN, "-c", "wrong.c", status=1)
        self.assertEqual(blame(report), [("MISCOMPILE", "AmbushPass", "gets_miscompiled")])

    def test_nothing_is_written_into_the_build(self):
        (self.build / "checksum.o").write_text("precious")
        before = sorted(self.build.iterdir())
        for flags in ("-MD -MF deps.d -MT checksum.o -MP", "-g -gsplit-dwarf", "-save-temps",
                      "-MJ entry.json", "-ftime-trace", "-fsave-optimization-record",
                      "-fstack-usage", "--serialize-diagnostics notes.dia", "--coverage",
                      "-save-stats", "-fproc-stat-report=stats.csv",
                      "-ftime-report -mllvm -info-output-file=times.txt",
                      "-mllvm -print-after=sroa -mllvm -ir-dump-directory=dumps"):
            with self.subTest(flags=flags):
                report = self.check("--checks", "verify", "--", "clang", "-O1", *flags.split(),
                                    "-c", "checksum.c", "-o", "checksum.o")
                self.assertGreater(report["executions"], 0, report["error"])
                self.assertEqual(sorted(self.build.iterdir()), before)
                self.assertEqual((self.build / "checksum.o").read_text(), "precious")

    def test_response_files_launchers_and_cc1_lines(self):
        (self.build / "inner.rsp").write_text('-O3 "-DGREETING=a b"')
        (self.build / "outer.rsp").write_bytes(b"\xef\xbb\xbf@inner.rsp\r\n-c\r\nchecksum.c\r\n")
        plain = ["clang", "-O3", "-c", "checksum.c"]
        cc1 = shlex.split(run(*plain, "-###", cwd=self.build).stderr.splitlines()[-1])
        for command in (["clang", "@outer.rsp"], ["ccache", *plain], cc1):
            with self.subTest(command=command):
                self.assertEqual(self.assert_faithful(*command)["pipeline"], "default<O3>")

    def test_a_replay_that_differs_is_not_clean(self):
        for action in ("-c", "-S"):
            command = ["--output", self.folder / "out", "--", "clang", "-O1", action, "checksum.c"]
            self.assertEqual(self.check(*command, status=0)["replay"], "REPLAY_FAITHFUL")
            report = self.check(*command, "-fsanitize=memory", status=125)
            self.assertEqual((report["verdict"], report["replay"]),
                             ("VERDICT_INCONCLUSIVE", "REPLAY_DIFFERENT"))

    def test_a_pass_that_clang_does_not_run_is_not_blamed(self):
        self.assert_faithful("clang", "-O2", "-Xclang", "-disable-llvm-passes", PLUGIN, "-c",
                             "broken.c")

    def test_a_source_that_knows_the_time_is_the_same_each_time(self):
        (self.build / "now.c").write_text("const char *now(void) { return __TIME__; }\n")
        self.check("--output", self.folder / "out", "--", "clang", "-S", "now.c", status=0)
        self.assertIn('"00:00:00"', (self.folder / "out").read_text())

    def test_what_cannot_be_checked_is_named(self):
        (self.build / "bad.c").write_text("int f(void) { return nothing; }\n")
        for words, verdict, cause in (
                ("-c bad.c", "INVALID_INPUT", "bad.c:1:22: error: use of undeclared identifier"),
                ("-c missing.c", "INVALID_INPUT", "no such file or directory: 'missing.c'"),
                ("-fnonsense -c checksum.c", "INVALID_INPUT", "unknown argument: '-fnonsense'"),
                ("-E checksum.c", "USAGE_ERROR", "compiles no code"),
                ("-flto -fuse-ld=lld checksum.c", "USAGE_ERROR", "optimises as it links"),
                ("-c checksum.c broken.c", "USAGE_ERROR", "one source")):
            with self.subTest(words=words):
                report = self.check("--", "clang", *words.split())
                self.assertEqual(report["verdict"], "VERDICT_" + verdict)
                self.assertIn(cause, report["error"])

    def test_the_worker_follows_clangs_version_and_not_its_name(self):
        renamed = self.write("clang-19" if HAS_19 else "cc", '#!/bin/sh\nexec clang "$@"\n')
        renamed.chmod(0o755)
        self.assertEqual(self.assert_faithful(renamed, "-O1", "-c", "checksum.c")["llvm"], "22")


class Database(InBuild):
    def test_every_file_is_accounted_for(self):
        for name in ("bad.c", "start.asm"):
            (self.build / name).write_text("not C\n")
        entries = [
            {"file": "checksum.c", "command": "clang -O2 '-DNAME=\"a b\"' -o x.o -c checksum.c"},
            {"file": "shapes.cc", "arguments": ["clang++", "-O1", "-g", "-c", "shapes.cc"]},
            {"file": "broken.c", "arguments": ["clang", "-O2", PLUGIN, "-c", "broken.c"]},
            {"file": "bad.c", "command": "clang -c bad.c"},
            {"file": "gone.c", "command": "clang -c gone.c"},
            {"file": "moved.c", "command": "clang -c moved.c", "directory": "nowhere"},
            {"file": "start.asm", "command": "nasm -f elf64 start.asm"}]
        database = self.write("compile_commands.json", json.dumps(
            [{"directory": str(self.build), **entry} for entry in entries]))
        before = sorted(self.build.iterdir())
        self.start_daemon("--allow-plugin", AMBUSH)
        report = self.json("sweep", database, cwd="/", status=1)
        self.assertEqual(
            {result["path"].rsplit("/")[-1]: result["verdict"] for result in report["results"]},
            {"checksum.c": "VERDICT_CLEAN", "shapes.cc": "VERDICT_CLEAN",
             "broken.c": "VERDICT_FINDING", "bad.c": "VERDICT_INVALID_INPUT",
             "gone.c": "VERDICT_INVALID_INPUT", "moved.c": "VERDICT_INVALID_INPUT",
             "start.asm": "VERDICT_SKIPPED"})
        self.assertEqual(sorted(self.build.iterdir()), before)

        again = self.json("sweep", database, "--include", "*.cc", status=0)
        self.assertEqual([result["cached"] for result in again["results"]], [True])

    def test_other_json_is_refused(self):
        for text, cause in (("[{", "parse error"), ('[{"file": "a.c"}]', "directory")):
            database = self.write("compile_commands.json", text)
            self.assertIn(cause, self.json("sweep", database, status=125)["error"])
