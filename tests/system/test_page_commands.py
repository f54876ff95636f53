"""The command on a finding's page shows the finding, with stock LLVM and the page's files."""

import os
import re
import shutil
import signal
import tarfile
from pathlib import Path

from harness import AMBUSH, BUG, FAULTS, TESTS, VICTIMS, failing_cases, run
from pages import Page, WebTest, paste

LLVM = Path(shutil.which("opt")).parent.parent
CASES = TESTS / "cases"
CHANGE = re.compile(r"(?m)^[-+](?![-+])\s*\S")
LOCAL = """define i32 @f(i32 %x) {
  %a = alloca i32
  store i32 %x, ptr %a
  %b = load i32, ptr %a
  ret i32 %b
}
"""


class Commands(WebTest):
    def setUp(self):
        super().setUp()
        self.serve("--toolchain", f"stock={LLVM}", "--allow-plugin", AMBUSH)

    def assert_same_failure(self, finding, shown):
        kind, log = finding["kind"].removeprefix("FINDING_KIND_"), shown.stdout
        first, last = finding["message"].partition("\n")[0], finding["message"].rpartition("\n")[2]
        if kind in ("HANG", "OUT_OF_MEMORY"):
            self.assertTrue(shown.returncode == 128 + signal.SIGXCPU or "out of memory" in log, log)
        elif kind == "CRASH" and "Assertion " in first:
            self.assertIn(first[first.index("Assertion "):], log)
        elif kind == "CRASH" and (name := re.search(r"\((SIG\w+)\)$", last)):
            self.assertEqual(shown.returncode, 128 + signal.Signals[name[1]], log)
        elif kind == "CRASH" and (status := re.search(r"status (\d+)$", last)):
            self.assertEqual(shown.returncode, int(status[1]), log)
        elif kind in ("CRASH", "VERIFIER", "MACHINE_VERIFIER"):
            self.assertIn(re.split(r" t\d| 0x| \(in function|\.\.\.", first)[0], log)
            self.assertNotEqual(shown.returncode, 0)
        elif kind.endswith("_LOSS") and finding["stage"] == "TOOL_LLC":
            self.assertRegex(log, f"(?s)Dump Before .*{finding['function']}.*Dump After")
        else:
            self.assertRegex(log, CHANGE)
            self.assertNotRegex(log, "error:|not found|Set LLVM_BIN")

    def assert_shown(self, report, **variables):
        """Returns what the command of the last finding has printed."""
        for finding in report["findings"]:
            page, folder = self.save(finding)
            shown = paste(page.commands[0], folder, **variables)
            self.assert_same_failure(finding, shown)
        return shown.stdout


class BothEngines(Commands):
    def each_engine(self):
        for llvm, engine in (("22", "ENGINE_LINKED"), ("stock", "ENGINE_STOCK")):
            def check(*words, llvm=llvm, engine=engine):
                report = self.check("--llvm", llvm, *words, status=1)
                self.assertEqual(report["engine"], engine)
                return report
            yield llvm, check

    def test_the_real_bugs(self):
        for llvm, _ in self.each_engine():
            found = 0
            for name, words in failing_cases():
                with self.subTest(llvm=llvm, case=name):
                    report = self.check("--llvm", llvm, *words)
                    if report["findings"]:
                        found += 1
                        self.assert_shown(report)
            self.assertGreater(found, 0.8 * len(list(failing_cases())))

    def test_every_kind_of_failure(self):
        for llvm, check in self.each_engine():
            for fault in ("broken-ir", "debug-only-broken", "debug-only", "debug-only-hang",
                          "crash", "assertion", "exit", "hang", "out-of-memory", "by-address"):
                with self.subTest(llvm=llvm, fault=fault):
                    self.assert_shown(check(
                        VICTIMS, "--load-pass-plugin", FAULTS, "--timeout", "0.5",
                        "--memory-limit", "256", "-p", f"sroa,fault-function<{fault};top>,gvn"))

    def test_an_inline_function_gets_its_debug_info_too(self):
        module = self.write("inline.ll", re.sub(r"define (\w+ @top)", r"define weak_odr \1",
                                                VICTIMS.read_text()))
        self.assertIn("weak_odr", module.read_text())
        for _, check in self.each_engine():
            self.assertIn("+  store volatile i32 1401", self.assert_shown(check(
                module, "--load-pass-plugin", FAULTS, "-p", "fault-function<debug-only;top>")))

    def test_options_that_would_hide_it_or_are_for_llc_too(self):
        lanai = CASES / "verify/lanai-branch-folder-barrier/input.ll"
        selected = CASES / "debug/aarch64-gisel-regbankselect-fallback/input.ll"
        for _, check in self.each_engine():
            self.assert_shown(check("--", "opt", "-O2", "-disable-verify", "-disable-output", BUG))
            self.assert_shown(check("--codegen", "--", "opt", "-passes=sroa", "-mtriple=lanai",
                                    "-disable-output", lanai))
            self.assert_shown(check("--codegen", "--", "opt", "-passes=verify", "-global-isel",
                                    "-global-isel-abort=2", "-mtriple=aarch64", selected))

    def test_wrong_code_gives_the_wrong_result(self):
        words = dict(failing_cases())["constraint-elimination-int64-min-offset"]
        for _, check in self.each_engine():
            [finding] = check(*words)["findings"]
            for _ in ("as submitted", "as reproduced"):
                page, folder = self.save(finding)
                self.assertRegex(paste(page.commands[1], folder).stdout,
                                 "^before the pass .*: 0\nafter the pass .*: 1\n$")
                self.passblame("repro", finding["id"], "-o", folder / "bug", check=True)

    def test_what_a_test_has_found(self):
        for llvm, _ in self.each_engine():
            report = self.json("bisect", "--llvm", llvm, "--test", "grep -q alloca {}", "--",
                               "opt", "-S", "-passes=dce,sroa,gvn", self.write("in.ll", LOCAL),
                               status=1)
            self.assertIn("-  %2 = alloca i32", self.assert_shown(report))

    def test_a_regression(self):
        for llvm, _ in self.each_engine():
            module = self.write("in.ll", VICTIMS.read_text().replace("@leaf", '@"größe"'))
            [finding, *_] = self.json("regress", "--llvm", llvm, module, "-p", "function(sroa)",
                                      "-p", "function(sroa,reg2mem)", "--min-growth", "1",
                                      status=1)["findings"]
            figures = "A: {a}\nB: {b}\n".format(**finding["regression"])
            for _ in ("as submitted", "as reproduced"):
                page, folder = self.save(finding)
                shown = paste(page.commands[0], folder)
                self.assertEqual((shown.stdout[:len(figures)], shown.returncode), (figures, 0))
                self.passblame("repro", finding["id"], "-o", folder / "bug", check=True)
            self.assertIn("the reproducer", page.text)


class OtherInputs(Commands):
    def test_losses(self):
        self.assertRegex(self.assert_shown(self.inject("fault-function<drop-location;top>",
                                                       "--checks", "debug-loss", status=1)),
                         r"(?m)^-(.*), !dbg !(.*)\n\+\1\2$")
        self.assertRegex(self.assert_shown(self.check(
            CASES / "metadata/simplifycfg-speculated-store/input.ll", "-p", "simplifycfg",
            "--checks", "metadata-loss", status=1)), r"(?m)^-  store .*!tbaa")
        self.assert_shown(self.check("--checks", "debug-loss", "--", "clang", "-O2", "-g", "-c",
                                     TESTS / "inputs/checksum.c", status=1))

    def test_each_function_of_a_module_in_which_llc_fails_twice(self):
        text = (CASES / "debug/x86-isel-numbered-implicit-def/input.ll").read_text()
        module = self.write("twice.ll", text + text.replace("@beyond", "@again"))
        findings = self.check("--", "llc", "-mtriple=x86_64", module)["findings"]
        self.assertEqual(len(findings), 2)
        for finding in findings:
            self.assertRegex(self.assert_shown({"findings": [finding]}),
                             f"- function: +{finding['function']}")

    def test_a_variance_beside_other_findings_shows_alone(self):
        report = self.inject("function(fault-function<debug-only;top>),function(fault-function<"
                             "debug-only;leaf>),function(fault-function<debug-only-broken;middle>)")
        variances = [each for each in report["findings"] if each["kind"].endswith("VARIANCE")]
        self.assertNotEqual(variances, [])
        for finding in variances:
            shown = self.assert_shown({"findings": [finding]})
            self.assertEqual(re.findall(r"define \w+ @(\w+)", shown), [finding["function"]])
            self.assertEqual(len(CHANGE.findall(shown)), 2)

    def test_a_variance_on_a_target_that_has_no_object_files(self):
        module = self.write("in.ll", re.sub("(?m)^target .*", "", VICTIMS.read_text()))
        self.assert_shown(self.check(
            "--", "llc", "-mtriple=nvptx64", f"-load={FAULTS}", "-machine-fault=debug-only",
            "-machine-fault-in=top", "-machine-fault-after=finalize-isel", module, status=1))

    def test_a_regression_of_clang_crosses_over_at_its_pass(self):
        source = self.write("sum.c", "".join(f"int f{n}(void) {{ return 0; }}\n" for n in range(4))
                            + "int sum(int *p, long n) { int s = 0;"
                              " for (long i = 0; i < n; i++) s += p[i] * 3; return s; }")
        [finding] = self.json("regress", "--", "clang", "-O1", "-c", source, "--", "clang", "-O3",
                              "-c", source, status=1)["findings"]
        page, folder = self.save(finding)
        a, b = (finding["regression"][side] for side in "ab")
        self.assertEqual(re.findall(r"\d+", paste(page.commands[0], folder).stdout),
                         [str(size) for size in (a, b, a, b)])

    def test_side_files_come_in_the_archive(self):
        kept = self.write("keep me.txt", "count_quiet\n")
        report = self.check("--", "opt", "-passes=internalize,default<O2>", BUG,
                            f"-internalize-public-api-file={kept}", status=1)
        kept.unlink()
        self.assert_shown(report)

    def test_another_llvm(self):
        hidden = CASES / "verify/simplifycfg-hoists-musttail-hidden/input.ll"
        for words in (["opt-16", "-O3", hidden], ["clang-16", "-O3", "-c", hidden],
                      ["clang-16", "-cc1", "-triple", "hexagon", "-O2", "-S", "-x", "ir",
                       "-disable-llvm-passes", CASES / "debug/hexagon-expand-condsets/input.ll"]):
            report = self.check("--", *words, status=1)
            self.assertIn("/usr/lib/llvm-16/bin", self.save(report["findings"][0])[0].commands[0])
            self.assert_shown(report)

    def test_machine_ir(self):
        module = self.folder / "in.mir"
        run("llc", "-mtriple=hexagon", "-stop-before=expand-condsets", "-o", module,
            CASES / "debug/hexagon-expand-condsets/input.ll", check=True)
        self.assert_shown(self.check("--", "llc", "-mtriple=hexagon", "-run-pass=expand-condsets",
                                     module, status=1))

    def test_a_link_and_a_thinlto_backend(self):
        self.write("a.c", "int gets_broken(int); int top(int x) { return gets_broken(x) + 1; }")
        self.write("b.c", "volatile int sink; int gets_broken(int x) { sink = 5; return x; }")
        run("clang", "-O2", "-fPIC", "-flto=thin", "-c", "a.c", "b.c", cwd=self.folder, check=True)
        link = ["ld.lld", "-shared", "a.o", "b.o", "-o", "a.so"]
        self.assert_shown(self.check("--", *link, "--lto-newpm-passes=trigger-crash-module",
                                     status=1))
        run(*link, "-Bsymbolic", "--thinlto-index-only", cwd=self.folder, check=True)
        report = self.check("--", "clang", "-O2", "-x", "ir", "a.o", "-c",
                            "-fthinlto-index=a.o.thinlto.bc", f"-fpass-plugin={AMBUSH}", status=1)
        self.assertEqual(report["findings"][0]["function"], "gets_broken")
        self.assert_shown(report)

    def test_rustc(self):
        source = self.write("sums.rs", "pub fn triple(x: &[u32]) -> u32 { x.iter().sum() }")
        report = self.check("--", "rustc", "--crate-type=lib", "-O",
                            "-Cpasses=function(trigger-crash-function)", source, status=1)
        self.assert_shown(report, LLVM_BIN=str(LLVM / "bin"))
        self.passblame("repro", report["findings"][0]["id"], "-o", "bug", check=True)
        self.assert_shown(report, PATH=os.environ["PATH"], HOME=os.environ["HOME"])

    def test_a_change_that_was_judged(self):
        before, after = (self.write(f"{name}.ll", f"define i8 @f() {{\n  ret i8 {value}\n}}\n")
                         for name, value in (("before", 1), ("after", 2)))
        [finding] = self.json("judge", before, after, status=1)["findings"]
        page, folder = self.save(finding)
        again = paste(page.commands[0], folder, PATH=os.environ["PATH"],
                      PASSBLAME_SERVER=self.where[1])
        self.assertIn(finding["message"].partition("\n")[0], again.stdout)

    def test_the_path_of_a_users_compiler_is_not_run(self):
        tools = self.folder / "tools"
        tools.mkdir()
        self.write("tools/opt", f'#!/bin/sh\nexec {LLVM}/bin/opt "$@"\n').chmod(0o755)
        report = self.check("--", tools / "opt", "-O2", BUG, status=1)
        page, _ = self.save(report["findings"][0])
        self.assertNotIn(str(tools), "".join(page.commands[:1]))
        self.assert_shown(report, LLVM_BIN=str(tools))

    def test_the_one_file_report(self):
        shutil.copy(CASES / "debug/wasm-reg-coloring/input.ll", self.folder / "it's.ll")
        for words in (["check", "it's.ll", "--codegen"], ["sweep", "it's.ll", "--codegen"]):
            page = Page("", self.passblame(*words, "--format", "html").stdout)
            self.assertRegex(paste(page.commands[0], self.folder).stdout, CHANGE)

        self.write("corpus/piped.ll", "; RUN: opt -passes=sroa %s | opt -O2\n" + BUG.read_text())
        [only] = Page("", self.passblame("sweep", "--lit", "corpus", "--format", "html").stdout
                      ).commands
        self.assertRegex(only, "^passblame repro ")


class AfterRepro(Commands):
    def test_the_archive_is_the_folder(self):
        for words in ([BUG], [CASES / "debug/wasm-reg-coloring/input.ll", "--codegen"]):
            [finding] = self.check(*words)["findings"]
            own = self.folder / finding["id"]
            self.passblame("repro", finding["id"], "-o", own, "--reduce", check=True)
            page, folder = self.save(finding)
            self.assert_same_failure(finding, paste(page.commands[0], folder))
            short = finding["id"][:8]
            self.assertEqual(paste(f"sh {short}-repro.sh", folder).returncode, 0)

            with tarfile.open(folder / f"bug-{short}.tar.gz") as archive:
                archive.extractall(folder)
            unpacked = folder / f"bug-{short}"
            self.assertEqual(paste("./repro.sh", unpacked).returncode, 0)
            self.assertEqual(sorted(os.listdir(unpacked)), sorted(os.listdir(own)))
            for name in set(os.listdir(own)) - {"repro.sh"}:
                self.assertEqual((unpacked / name).read_text(), (own / name).read_text(), name)
            self.assertEqual((folder / f"{short}-report.md").read_text(),
                             (own / "report.md").read_text())
            self.assertIn((own / "report.md").read_text(), page.commands)


class WithTokens(WebTest):
    def test_a_read_token_makes_a_reproducer_and_stores_nothing(self):
        tokens = {role: role * 6 for role in ("read", "submit")}
        self.serve("--token-file",
                   self.write("tokens", "".join(f"{role} x {token}\n"
                                                for role, token in tokens.items())))
        reader, submitter = ({**os.environ, "PASSBLAME_TOKEN": token} for token in tokens.values())
        [finding] = self.check(BUG, env=submitter)["findings"]
        stored = "SELECT (SELECT count(*) FROM files), count(*) FROM jobs, reproducers"
        before = self.sql(stored)
        summary = self.json("repro", finding["id"], "-o", "bug", "--reduce", env=reader, status=0)
        self.assertEqual(summary["notes"],
                         ["it is not stored for others, because your token is read-only"])
        self.assertTrue(summary["reproducer"]["reduced"])
        self.assertEqual(run("sh", self.folder / "bug/repro.sh").returncode, 0)
        self.assertEqual(self.sql(stored), before)
        self.assertIn("submit role", self.check(VICTIMS, env=reader, status=2)["error"])
