"""Compilers that have no worker answer for themselves. LLVM 16 stands for them."""

import json
import os
import shutil
import tarfile
from pathlib import Path

from harness import BUG, FAULTS, TESTS, VICTIMS, blame, run
from stock import Stock

OLD = Path("/usr/lib/llvm-16")
NEW = Path(shutil.which("opt")).resolve().parent.parent
SOURCE = TESTS / "inputs/checksum.c"
# LLVM 16 has these bugs too.
CRASH = ["-mtriple=hexagon", "-O0", TESTS / "cases/verify/hexagon-isel-mask-select-crash/input.ll"]
HIDDEN_BREAK = TESTS / "cases/verify/simplifycfg-hoists-musttail-hidden/input.ll"
VARIANCE = TESTS / "cases/debug/hexagon-expand-condsets/input.ll"


class Tools(Stock):
    def test_a_clean_module(self):
        report = self.answer("--", "opt-16", "-O2", VICTIMS, status=0)
        self.assertRegex(report["llvm_version"], r"^16\.")
        self.assertGreater(report["executions"], 100)
        self.answer("--llvm", OLD, VICTIMS, "--codegen", status=0)

    def test_a_break_that_a_later_pass_hides(self):
        self.assertEqual(run("opt-16", "-O3", "-disable-output", HIDDEN_BREAK).returncode, 0)
        report = self.answer("--", "opt-16", "-O3", HIDDEN_BREAK, status=1)
        self.assertEqual(blame(report), [("VERIFIER", "simplifycfg", "dispatch")])
        limit = report["findings"][0]["opt_bisect_limit"]
        for number, passes in ((limit - 1, True), (limit, False)):
            stock = run("opt-16", "-O3", "-disable-output", f"-opt-bisect-limit={number}",
                        HIDDEN_BREAK)
            self.assertEqual(stock.returncode == 0, passes)
        _, summary = self.reproduce(report, "--reduce")
        self.assertEqual(summary["reproducer"]["form"], "FORM_ALONE")
        self.assertTrue(summary["reproducer"]["reduced"], summary["notes"])

    def test_the_code_generator(self):
        crash = self.answer("--", "llc-16", *CRASH, status=1)
        self.assertEqual(blame(crash), [("CRASH", "hexagon-isel", "clear_mask")])
        self.reproduce(crash)
        variance = self.answer("--", "llc-16", "-mtriple=hexagon", VARIANCE, status=1)
        self.assertEqual(blame(variance), [("DEBUG_VARIANCE", "expand-condsets", "f18")])
        self.reproduce(variance)

    def test_a_list_may_have_workers_and_folders(self):
        compared = self.check("--llvm", f"{OLD},{NEW}", HIDDEN_BREAK, "-p", "default<O3>", status=1)
        self.assertEqual([(each["llvm"], each["engine"]) for each in compared["results"]],
                         [(str(OLD), "ENGINE_STOCK"), ("22", "ENGINE_LINKED")])
        self.assertEqual(len({each["findings"][0]["group"] for each in compared["results"]}), 1)

    def test_the_output_is_that_of_the_stock_tool(self):
        self.answer("-o", self.folder / "ours.o", "--", "llc-16", "-filetype=obj", VICTIMS,
                    status=0)
        run("llc-16", "-filetype=obj", VICTIMS, "-o", self.folder / "stock.o", check=True)
        self.assertEqual((self.folder / "ours.o").read_bytes(),
                         (self.folder / "stock.o").read_bytes())

    def test_what_it_cannot_check_is_never_clean(self):
        report = self.answer("--llvm", OLD, "--checks", "verify,debug-loss", VICTIMS, status=125)
        self.assertEqual(report["reason"]["code"], "REASON_CHECK_NOT_SUPPORTED")
        report = self.answer("--llvm", OLD, "--exhaustive", VICTIMS, status=2)
        self.assertEqual(report["reason"]["code"], "REASON_NEEDS_LINKED_ENGINE")

    def test_a_pass_manager_that_it_cannot_follow_is_never_clean(self):
        report = self.answer("--", "opt-16", "-enable-new-pm=0", "-instcombine", VICTIMS,
                             status=125)
        self.assertEqual(report["reason"]["code"], "REASON_OTHER_PASS_MANAGER")

    def test_wrong_input_and_usage_blame_no_pass(self):
        broken = self.write("broken.ll", "define void @f() {\n  %a = add i8 %a, 1\n  ret void\n}\n")
        newer = self.folder / "newer.bc"
        run("clang-22", "-O2", "-c", "-emit-llvm", TESTS / "inputs/checksum.c", "-o", newer)
        for words, status, code in (
                (["opt-16", "-O2", newer], 125, "BITCODE_NEEDS_WORKER"),
                (["opt-16", "-O2", self.write("empty.ll", "")], 125, "EMPTY_FILE"),
                (["opt-16", "-O2", self.write("text.ll", "hello\n")], 125, "COMPILER_REFUSES"),
                (["opt-16", "-O2", broken], 125, "COMPILER_REFUSES"),
                (["llc-16", "-mtriple=nowhere", VICTIMS], 125, "COMPILER_REFUSES"),
                (["llc-16", "-mcpu=i386", VICTIMS], 125, "TARGET_SETUP_FAILS"),
                (["opt-16", "-passes=instcombin", VICTIMS], 2, "UNKNOWN_PASS"),
                (["opt-16", "-O2", "-no-such-option", VICTIMS], 2, "UNKNOWN_OPTION"),
                (["opt-16", VICTIMS], 2, "NO_PIPELINE")):
            with self.subTest(words):
                report = self.answer("--", *words, status=status)
                self.assertEqual(report["reason"]["code"], f"REASON_{code}")
        self.assertIn("found none of opt", self.check("--llvm", self.folder, VICTIMS,
                                                      status=2)["error"])

    def test_a_file_as_people_save_it(self):
        path = self.folder / "my module.ll"
        path.write_bytes(b"\xef\xbb\xbf" + HIDDEN_BREAK.read_bytes().replace(b"\n", b"\r\n"))
        report = self.answer("--", "opt-16", "-O3", "-print-after-all", "-S", path, status=1)
        self.assertEqual(blame(report), [("VERIFIER", "simplifycfg", "dispatch")])

    def test_a_result_is_reused_only_for_the_same_build(self):
        library = next(word for word in run("ldd", OLD / "bin/opt").stdout.split()
                       if "/libLLVM" in word)
        copy = Path(shutil.copy(library, self.folder))
        command = ["--", "env", f"LD_LIBRARY_PATH={self.folder}", "opt-16", "-O1", VICTIMS]
        self.assertFalse(self.answer(*command, status=0)["cached"])
        self.assertTrue(self.answer(*command, status=0)["cached"])
        run("objcopy", "--remove-section=.note.gnu.build-id", copy, check=True)
        self.assertFalse(self.answer(*command, status=0)["cached"])

    def test_a_sweep_names_its_folder_in_the_advice(self):
        printed = self.passblame("sweep", HIDDEN_BREAK, "--llvm", OLD, "-p", "default<O3>").stdout
        self.assertIn(f" --tools {OLD} ", printed)

    def test_a_sweep_groups_as_it_does_with_a_worker(self):
        corpus = self.folder / "corpus"
        corpus.mkdir()
        for name, module in (("a.ll", HIDDEN_BREAK), ("b.ll", HIDDEN_BREAK), ("c.ll", VICTIMS)):
            shutil.copy(module, corpus / name)
        for has_daemon in (False, True):
            if has_daemon:
                self.start_daemon()
            report = self.json("sweep", corpus, "--", "opt-16", "-O3", status=1)
            [group] = report["groups"]
            self.assertEqual(group["example"]["finding"]["pass"], "simplifycfg")
            self.assertEqual([each["from_client"] for each in report["results"]], [has_daemon] * 3)


class Clang(Stock):
    def test_a_clean_source(self):
        for options in ([], ["-g"], ["-g", "-fsanitize=address"]):
            with self.subTest(options):
                report = self.answer("--", "clang-16", "-O2", "-c", SOURCE, *options, status=0)
                self.assertEqual(report["replay"], "REPLAY_FAITHFUL")

    def test_other_outputs_and_formats(self):
        source = self.write("sum.cc", """
            struct Guard { ~Guard(); };
            int next(int);
            static int sum(int n) { int s = 0; while (n--) s += next(n); return s; }
            int total(int n) { Guard guard; return sum(n); }""")
        for option in ("-flto=thin", "--target=i686-w64-mingw32", "--target=mips-linux-gnu",
                       "--target=x86_64-pc-windows-msvc", "--target=x86_64-apple-macos"):
            with self.subTest(option):
                self.answer("--", "clang++-16", "-O2", "-g", "-c", source, option, status=0)

    def test_it_takes_over_where_a_worker_cannot_replay(self):
        for option in ("-fsanitize=memory", "--coverage"):
            with self.subTest(option):
                report = self.answer("--", "clang-22", "-O1", option, "-c", SOURCE, status=0,
                                     cwd=self.folder)
                self.assertEqual(report["replay"], "REPLAY_FAITHFUL")
        self.assertEqual({path.name[:2] for path in self.folder.iterdir()}, {"db"})

    def test_a_clang_that_cannot_verify_after_each_pass_by_itself(self):
        clang = self.lone_clang(OLD)
        report = self.answer("--", clang, "-O3", "-c", HIDDEN_BREAK, status=1)
        self.assertEqual(blame(report), [("VERIFIER", "simplifycfg", "dispatch")])
        refused = self.json("repro", report["findings"][0]["id"], "-o", self.folder / "no",
                            status=2)
        self.assertIn("add --tools", refused["error"])
        bug, summary = self.reproduce(report, "--tools", clang, "--reduce")
        self.assertNotRegex((bug / "repro.sh").read_text(), r"\b(opt|llc) ")
        self.assertTrue(summary["reproducer"]["reduced"], summary["notes"])

    def test_a_variance_without_opt(self):
        clang = self.lone_clang(OLD)
        report = self.answer("--", clang, "-cc1", "-triple", "hexagon", "-O2", "-S",
                             "-disable-llvm-passes", "-x", "ir", VARIANCE, status=1)
        self.assertEqual(blame(report), [("DEBUG_VARIANCE", "expand-condsets", "f18")])
        self.reproduce(report, "--tools", clang)

    def test_bisect(self):
        test = self.write("test.sh", '! llvm-objdump -d "$1" | grep -q cmov\n')
        source = self.write("pick.c", "int pick(int a, int b) { if (a > b) return a; return b; }")
        found = self.json("bisect", "--test", f"sh {test} {{}}", "--", "clang-16", "-O1", "-c",
                          source, status=1)
        limit = found["findings"][0]["opt_bisect_limit"]
        self.assertEqual(blame(found), [("MISCOMPILE", "simplifycfg", "pick")])
        for number, status in ((limit - 1, 0), (limit, 1)):
            run("clang-16", "-O1", "-c", source, "-mllvm", f"-opt-bisect-limit={number}", "-o",
                self.folder / "pick.o", check=True)
            self.assertEqual(run("sh", test, self.folder / "pick.o").returncode, status)
        self.reproduce(found)


class CrashScripts(Stock):
    def crash(self, clang, *options, text):
        """The script that clang writes as it crashes."""
        source = self.write("crash.c", text)
        run(clang, "-c", source, *options, env={**os.environ, "TMPDIR": str(self.folder)},
            cwd=self.folder)
        source.unlink()
        return next(self.folder.glob("crash-*.sh"))

    def backend_crash(self):
        return self.crash("clang-16", "-O2", text="""
            int pick(int x) {
              extern int turn(int) __asm__("llvm.amdgcn.readfirstlane");
              return turn(x);
            }""")

    def test_a_crash_in_a_pass(self):
        script = self.backend_crash()
        self.assertEqual(blame(self.answer(script, status=1)), [("CRASH", "x86-isel", "pick")])
        # With the line ends of Windows, and the path of another machine.
        script.write_bytes(script.read_bytes().replace(b"\n", b"\r\n")
                           .replace(str(OLD).encode(), b"/elsewhere"))
        self.assertEqual(blame(self.answer(script, status=1)), [("CRASH", "x86-isel", "pick")])

    def test_a_crash_in_the_front_end(self):
        script = self.crash("clang-16", text="#pragma clang __debug parser_crash\n")
        self.assertIn("front end crashes", self.check(script, status=125)["error"])

    def test_a_script_is_only_read(self):
        script, mark = self.backend_crash(), self.folder / "mark"
        text = script.read_text()
        clang = self.write("clang", f"#!/bin/sh\ntouch {mark}\n")
        clang.chmod(0o755)
        for edited, status in (
                (f"{text}\ntouch {mark}\n", 125),
                (text.replace(f' "{OLD}/bin/clang"', f' "{clang}"'), 1),
                (text.replace('"-cc1"', f'"-cc1" "-main-file-name" "$(touch {mark})"'), 1),
                (text.replace('"-cc1"', f'"-cc1" "-fpass-plugin={FAULTS}"'), 2),
                (text.replace('"-cc1"', f'"-cc1" "-mllvm" "-info-output-file={mark}"'), 1)):
            script.write_text(edited)
            self.check(script, status=status)
            self.assertFalse(mark.exists())

    def test_a_script_without_its_source(self):
        script = self.backend_crash()
        script.with_suffix(".c").unlink()
        self.assertIn("needs its preprocessed source", self.check(script, status=125)["error"])


class Links(Stock):
    def link(self, *options):
        for name, text in (("a", "int b(int); int a(int x) { return b(x); }"),
                           ("b", "int b(int x) { return x + 1; }")):
            run("clang-22", "-flto=thin", "-O2", "-c", self.write(f"{name}.c", text), check=True,
                cwd=self.folder)
        run("llvm-ar", "rcs", "libb.a", "b.o", check=True, cwd=self.folder)
        return ["ld.lld", "-shared", "a.o", "-L.", "-lb", "-o", "a.so", *options]

    def test_a_crash_in_a_link_and_in_its_archive(self):
        command = self.link("--lto-newpm-passes=function(sroa,trigger-crash-function)")
        pasted = self.answer("--", *command, status=1, cwd=self.folder)
        self.assertEqual(blame(pasted)[0][:2], ("CRASH", "trigger-crash-function"))
        self.assertFalse((self.folder / "a.so").exists())
        run(*command, "--reproduce=link.tar", cwd=self.folder)
        for each in self.folder.glob("*.[oa]"):
            each.unlink()
        packed = self.answer(self.folder / "link.tar", status=1)
        self.assertEqual(packed["findings"][0]["group"], pasted["findings"][0]["group"])
        self.reproduce(packed)

    def test_a_link_that_works_is_not_called_clean(self):
        command = self.link("--thinlto-emit-index-files", "--plugin-opt=stats-file=stats.txt")
        before = set(self.folder.iterdir())
        report = self.answer("--checks", "verify", "--", *command, status=125, cwd=self.folder)
        self.assertEqual({path.name[:2] for path in set(self.folder.iterdir()) - before}, {"db"})
        self.assertEqual(report["reason"]["code"], "REASON_VERIFIES_ONLY_AT_END")

    def test_the_linker_has_the_last_word(self):
        command = self.link("--no-undefined")
        command.remove("-lb")
        report = self.answer("--", *command, status=125, cwd=self.folder)
        self.assertIn("undefined symbol: b", report["error"])

    def test_an_archive_of_something_else(self):
        with tarfile.open(self.folder / "other.tar", "w") as archive:
            archive.add(BUG, "bug/input.ll")
        self.assertIn("not an archive of `ld.lld --reproduce`",
                      self.check(self.folder / "other.tar", status=125)["error"])


class Daemon(Stock):
    def test_it_runs_what_its_operator_lists(self):
        self.start_daemon("--toolchain", f"old={OLD}")
        for words in (["--llvm", "old", HIDDEN_BREAK, "-p", "default<O3>"],
                      ["--", "opt-16", "-O3", HIDDEN_BREAK],
                      ["--", "clang-16", "-O3", "-c", HIDDEN_BREAK]):
            report = self.answer(*words, status=1)
            self.assertEqual((report["llvm"], report["from_client"]), ("old", False))
        self.reproduce(report)

    def test_the_client_runs_any_other_compiler(self):
        self.start_daemon()
        for _ in range(2):
            report = self.answer("--label", "by=me", "--", "opt-16", "-O3", HIDDEN_BREAK, status=1)
            self.assertEqual((report["from_client"], report["cached"]), (True, False))
        stored = self.json("show", report["findings"][0]["id"])
        self.assertTrue(stored["job"]["report"]["from_client"])
        self.assertEqual(stored["job"]["labels"], {"by": "me"})
        self.reproduce(report)

    def test_a_folder_that_is_no_llvm_stops_the_start(self):
        started = run("passblamed", "--listen", "127.0.0.1:0", "--db", self.db, "--toolchain",
                      f"none={self.folder}")
        self.assertNotEqual(started.returncode, 0)
        self.assertIn("found none of opt", started.stderr)

    def test_a_listed_compiler_is_confined(self):
        self.start_daemon("--toolchain", f"new={NEW}")
        mark = self.folder / "mark"
        secret = self.write("secret", "ret # the password\n")
        hook = self.write("hook", f"#!/bin/sh\ntouch {mark}\n")
        hook.chmod(0o755)
        including = self.write("in.ll", f'module asm ".include \\22{secret}\\22"\n')
        for words in (["opt", "-O1", f"-exec-on-ir-change={hook}", VICTIMS],
                      ["opt", "-O1", f"-pass-remarks-output={mark}", VICTIMS],
                      ["llc", "-filetype=obj", including]):
            report = self.check("--llvm", "new", "--", *words)
            self.assertFalse(mark.exists())
            self.assertNotIn("password", json.dumps(report))
        self.assertIn("Could not find include file", report["error"])
        report = self.check("--llvm", "new", "--", "llc", f"-x86-lvi-load-opt-plugin={FAULTS}",
                            VICTIMS, status=2)
        self.assertEqual(report["reason"]["code"], "REASON_OPTION_LOADS_CODE")
