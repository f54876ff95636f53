"""Pasted clang commands and compilation databases, against clang's own output."""

import json
import re
import shlex
import shutil

from harness import AMBUSH, FAULTS, HAS_19, TESTS, Test, blame, disassembly, run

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
                      "-c --target=x86_64-w64-mingw32", "-S --target=nvptx64-nvidia-cuda",
                      "-c --target=x86_64-windows-msvc", "-c -fsanitize=undefined",
                      "-c -fsanitize=address", "-c -fsanitize=thread", "-c -fprofile-generate",
                      "-c -fprofile-instr-generate", "-c -ffast-math -fveclib=libmvec",
                      "-c -mcmodel=medium", "-c -falign-loops=64",
                      "-c -fno-zero-initialized-in-bss"):
            with self.subTest(flags=flags):
                self.assert_faithful("clang++", "-O2", *flags.split(), "shapes.cc")

    def test_no_pass_is_blamed_for_an_option_that_clang_does_not_give_the_target(self):
        for target in ("wasm32", "loongarch64-linux-gnu"):
            command = ["clang", f"--target={target}", "-O2", "-g", "-c", "shapes.cc"]
            run(*command, "-mllvm", "-verify-machineinstrs", cwd=self.build, check=True)
            self.assert_faithful(*command)

    def test_a_precompiled_module(self):
        (self.build / "m.cppm").write_text("export module m;\nexport int one() { return 1; }\n")
        run("clang++", "-std=c++20", "--precompile", "m.cppm", cwd=self.build, check=True)
        self.assert_faithful("clang++", "-std=c++20", "-O2", "-c", "m.pcm")

    def test_a_broken_module_is_blamed_on_its_pass(self):
        command = ["clang-22", "-O2", "-g", PLUGIN, "-c", "broken.c"]
        stock = run(*command, "-Xclang", "-llvm-verify-each", cwd=self.build)
        self.assertIn('Broken function found after pass "AmbushPass"', stock.stderr)
        report = self.check("--", *command, status=1)
        self.assertEqual(blame(report), [("VERIFIER", "AmbushPass", "gets_broken")])
        self.assertEqual((report["llvm"], report["debug_info"]), ("22", "DEBUG_INFO_ORIGINAL"))

        bug = self.folder / "bug"
        self.json("repro", report["findings"][0]["id"], "-o", bug, "--reduce",
                  "--load-pass-plugin", AMBUSH, status=0)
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
                self.assertEqual(report["verdict"], "VERDICT_CLEAN", report["error"])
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

    def test_env_sets_the_environment_and_the_folder(self):
        (self.build / "deep/include").mkdir(parents=True)
        (self.build / "deep/include/own.h").write_text("int f(void) { return 1; }\n")
        (self.build / "deep/uses.c").write_text("#include <own.h>\n")
        self.assert_faithful("env", "-C", "deep", "-u", "HOME", "CPATH=include", "ccache", "clang",
                             "-c", "uses.c")

    def test_a_response_file_is_split_as_clang_splits_it(self):
        (self.build / "text.c").write_text("#define S(X) #X\n#define T(X) S(X)\nchar t[] = T(A);")
        for words in (r"""'-DA="a\'b"'""", r'"-DA=a\bc"', '"-DA=open quote'):
            with self.subTest(words):
                (self.build / "flags").write_text(words)
                command = ["clang", "-S", "text.c", "@flags"]
                stock = run(*command, "-o", "-", cwd=self.build, check=True).stdout
                self.check("--output", self.folder / "out", "--", *command, status=0)
                self.assertIn(re.search(r"\.asciz.*", stock)[0], (self.folder / "out").read_text())

    def test_a_replay_that_differs_is_not_clean(self):
        for action in ("-c", "-S"):
            command = ["--llvm", "22", "--output", self.folder / "out", "--",
                       "clang", "-O1", action, "checksum.c"]
            self.assertEqual(self.check(*command, status=0)["replay"], "REPLAY_FAITHFUL")
            report = self.check(*command, "-fsanitize=memory", status=125)
            self.assertEqual((report["verdict"], report["replay"]),
                             ("VERDICT_INCONCLUSIVE", "REPLAY_DIFFERENT"))
            self.assertIn("cannot pass on -fsanitize=memory", report["error"])

    def test_options_that_change_this_code_are_passed_on(self):
        (self.build / "all.c").write_text("""extern __thread int local;
            int table[8];
            void fill(int *);
            int pick(int i) { int own[8]; fill(own); return own[i] + table[i]; }
            int sum(int *a, int n) { int s = local; while (n--) s += a[n]; return s; }""")
        for flags in ("-O1 -fvectorize", "-Oz -fvectorize", "-O2 -fno-slp-vectorize",
                      "-O2 -fno-integrated-as", "-O2 -fsanitize=address -flto=thin",
                      "-O2 -fsanitize=address -fsanitize-recover=address",
                      "-O2 -fprofile-generate -fprofile-update=atomic",
                      "-O2 -fprofile-instr-generate -fprofile-update=atomic",
                      "-O2 -fPIC -mtls-dialect=gnu2", "-O2 -fpseudo-probe-for-profiling"):
            for clang in ("clang-22", "clang-19") if HAS_19 else ("clang-22",):
                with self.subTest(clang=clang, flags=flags):
                    report = self.check("--", clang, *flags.split(), "-c", "all.c", status=0)
                    self.assertEqual(report["replay"], "REPLAY_FAITHFUL")

    def test_the_replay_has_the_passes_that_clang_prints(self):
        for flag, name in (("-fpseudo-probe-for-profiling", "pseudo-probe"),
                           ("-Oz", "slp-vectorizer")):
            listed = self.json("pipeline", "--", "clang", "-O2", flag, "-c", "checksum.c")
            self.assertIn(name, [each["pass"] for each in listed["passes"]])
        # There is nothing here for this pass to change, so the output is the same.
        report = self.check("--llvm", "22", "--", "clang", "-O2", "-fsanitize=local-bounds", "-c",
                            "broken.c", status=125)
        self.assertRegex(report["error"], "only clang runs bounds-checking.*=local-bounds")

    def test_a_compilation_for_lto_says_what_checks_the_rest(self):
        for flag, kind in (("-flto=thin", "thin"), ("-flto", "full")):
            [note] = self.assert_faithful("clang", "-O2", flag, "-c", "checksum.c")["notes"]
            self.assertRegex(note, f"only the passes before the link ran.*--lto {kind}")

    def test_the_bisect_limit_is_clangs(self):
        in_codegen = [f"-fplugin={FAULTS}", f"-fpass-plugin={FAULTS}"]
        for option in ("=stray-operand", "-in=gets_broken", "-after=machine-cse"):
            in_codegen += ["-mllvm", "-machine-fault" + option]
        for flags, check in (([PLUGIN], ["-Xclang", "-llvm-verify-each"]),
                             (in_codegen, ["-mllvm", "-verify-machineinstrs"])):
            for level in ("-O1", "-O2 -g", "-Oz", "-O3 -fno-slp-vectorize"):
                with self.subTest(check=check, level=level):
                    command = ["clang", *level.split(), *flags, "-c", "broken.c"]
                    [found] = self.check("--", *command, status=1)["findings"]
                    limit = found["opt_bisect_limit"]
                    fails = [run(*command, *check, "-mllvm", f"-opt-bisect-limit={at}",
                                 cwd=self.build).returncode != 0 for at in (limit - 1, limit)]
                    self.assertEqual(fails, [False, True])
                    self.assertIn(f"clang -mllvm -opt-bisect-limit={limit}",
                                  self.passblame("show", found["id"]).stdout)

    def test_a_pass_that_clang_does_not_run_is_not_blamed(self):
        self.assert_faithful("clang", "-O2", "-Xclang", "-disable-llvm-passes", PLUGIN, "-c",
                             "broken.c")

    def test_a_source_that_knows_the_time_is_the_same_each_time(self):
        (self.build / "now.c").write_text("const char *now(void) { return __TIME__; }\n")
        self.check("--output", self.folder / "out", "--", "clang", "-S", "now.c", status=0)
        self.assertIn('"00:00:00"', (self.folder / "out").read_text())

    def test_what_cannot_be_checked_is_named(self):
        (self.build / "bad.c").write_text("int f(void) { return nothing; }\n")
        (self.build / "crash.c").write_text("#pragma clang __debug crash\n")
        # With a 16-bit int, clang calls this intrinsic with the wrong type.
        (self.build / "caller.c").write_text("void *f() { return __builtin_return_address(0); }")
        for words, verdict, cause in (
                ("-c crash.c", "INCONCLUSIVE", "front end crashes"),
                ("--target=avr -O2 -c caller.c", "INVALID_INPUT", "writes invalid IR"),
                ("--target=msp430 -c caller.c", "INVALID_INPUT", "@llvm.returnaddress(i16 0)"),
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


class SourceLines(InBuild):
    """Passes that are meant to read debug info."""

    SOURCE = "void g(char *);\nint NAME(int i) { char a[8]; g(a); return a[i]; }\n"

    def compile(self, name, *flags, **options):
        (self.build / "lines.c").write_text(self.SOURCE.replace("NAME", name))
        return self.check("--", "clang", "-O2", "-g", *flags, "-c", "lines.c", **options)

    def test_a_sanitizer_is_innocent(self):
        for flags in ("", "-O0", "-emit-llvm", "-fsanitize=undefined"):
            with self.subTest(flags):
                report = self.compile("f", "-fsanitize=address", *flags.split(), status=0)
                self.assertIn("asan is meant to read source lines", report["notes"][0])

    def test_the_numbers_of_generated_names_do_not_count(self):
        self.SOURCE = """int printf(const char *, ...);
            void f(int i) { printf("%d", i); printf("one\\n"); printf("two\\n"); }"""
        self.assertEqual(self.compile("f", "-fsanitize=address", status=0)["replay"],
                         "REPLAY_FAITHFUL")

    def test_the_names_that_passes_give_to_variables_are_kept(self):
        self.SOURCE = """struct S { char text[40]; long size; };
            void g(void);
            void f(struct S *s) { struct S copy = *s; g(); copy.size++; *s = copy; }"""
        report = self.compile("f", "-fsanitize=address", "-mllvm", "-asan-use-stack-safety=0")
        self.assertEqual(report["replay"], "REPLAY_FAITHFUL")

    def test_a_variance_without_g_says_that_its_debug_info_is_synthetic(self):
        for flags, has_note in (("-g0", True), ("-g", False)):
            report = self.compile("varies_early", flags, PLUGIN, status=1)
            self.assertEqual("may not show it; add -g" in "".join(report["notes"]), has_note)
        self.assertEqual(self.compile("f", "-g0", status=0)["notes"], [])

    def test_the_passes_before_and_after_it_are_checked(self):
        for name, guilty in (("varies_early", "AmbushPass"), ("varies_late", "LateAmbushPass")):
            with self.subTest(name):
                report = self.compile(name, "-fsanitize=address", PLUGIN, status=1)
                self.assertEqual(blame(report), [("DEBUG_VARIANCE", guilty, name)])
                bug = self.folder / name
                self.json("repro", report["findings"][0]["id"], "-o", bug,
                          "--load-pass-plugin", AMBUSH, status=0)
                self.assertIn(f"runs {guilty} alone", (bug / "report.md").read_text())

    def test_the_passes_that_prepare_for_a_profile_are_innocent(self):
        self.compile("f", "-fdebug-info-for-profiling", "-mllvm", "-enable-fs-discriminator",
                     status=0)
        self.check("--output", self.folder / "out", "--", "clang", "-O2", "-g", "-S",
                   "-fpseudo-probe-for-profiling", "checksum.c", status=0)

    def test_a_sample_profile_is_innocent(self):
        self.SOURCE = "void g(int);\nvoid NAME(int i) {\n  if (i)\n    g(1);\n  g(2);\n}\n"
        (self.build / "samples").write_text("f:9000:100\n 1: 100\n 2: 1\n 3: 100\n")
        report = self.compile("f", "-fprofile-sample-use=samples", "-emit-llvm", status=0)
        self.assertIn("sample-profile is meant to read source lines", report["notes"][-1])


class Database(InBuild):
    def test_a_build_folder_stands_for_its_database_too(self):
        (self.build / "compile_commands.json").write_text(json.dumps(
            [{"directory": ".", "file": "broken.c", "command": f"clang -O2 {PLUGIN} -c broken.c"}]))
        shutil.copy(TESTS / "inputs/victims.ll", self.build)
        self.assertEqual(self.json("sweep", self.build, status=1)["totals"]["entries"], 2)
        self.assertEqual(self.json("sweep", ".", "-p", "dce", status=0)["totals"]["skipped"], 1)
        self.json("sweep", ".", "--exclude", "compile_commands.json", status=0)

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

    def test_clang_runs_again_only_if_what_it_reads_has_changed(self):
        for name in ("first", "second"):
            (self.build / name).mkdir()
        (self.build / "second/name.h").write_text("#define NAME fine\n")
        (self.build / "named.c").write_text(
            '#include "name.h"\nvolatile int sink;\nvoid NAME(void) { sink = 1; }\n')
        log = self.write("log", "")
        clang = self.build / "clang"
        clang.write_text(f'#!/bin/sh\necho "$@" >>{log}\nexec {shutil.which("clang")} "$@"\n')
        clang.chmod(0o755)
        # A -cc1 line keeps the script, which notes each run.
        line = run("clang", "-###", "-O2", PLUGIN, "-Ifirst", "-Isecond", "-c", "named.c",
                   cwd=self.build).stderr.splitlines()[-1]
        (self.build / "compile_commands.json").write_text(json.dumps([{
            "directory": ".", "file": "named.c",
            "arguments": [str(clang), *shlex.split(line)[1:]]}]))

        def compiles(*options, status=0):
            log.write_text("")
            self.json("sweep", "compile_commands.json", *options, status=status)
            return "-disable-llvm-passes" in log.read_text()

        self.assertEqual([compiles(), compiles(), compiles("--no-cache")], [True, False, True])
        self.where = ["--db", self.folder / "another"]
        self.assertTrue(compiles())
        (self.build / "first/name.h").write_text("#define NAME gets_broken\n")
        self.assertEqual([compiles(status=1), compiles(status=1)], [True, False])
        (self.build / "first/name.h").write_text("#define NAME gets_better\n")
        self.assertTrue(compiles())

    def test_other_json_is_refused(self):
        for text, cause in (("[{", "parse error"), ('[{"file": "a.c"}]', "directory")):
            database = self.write("compile_commands.json", text)
            self.assertIn(cause, self.json("sweep", database, status=125)["error"])
