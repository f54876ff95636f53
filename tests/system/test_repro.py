"""Reproducers, which are judged by running them."""

import json
import os
import re
import shutil
import signal
import subprocess
import unittest
from pathlib import Path

from harness import (BIN, BUG, FAULTS, HAS_19, TESTS, VICTIMS, Test, descendants, eventually,
                     failing_cases, run)

TRIVIAL = "define void @trivial() {\n  ret void\n}\n"
ISEL_CRASH = TESTS / "cases/verify/hexagon-isel-mask-select-crash/input.ll"
SINK = TESTS / "cases/debug/x86-machine-sink-past-eh-label/input.ll"


class ReproTest(Test):
    def repro(self, report, *words, status=0, **options):
        self.out = self.folder / "a bug's folder"
        shutil.rmtree(self.out, ignore_errors=True)
        return self.json("repro", report["findings"][0]["id"], "-o", self.out,
                         "--load-pass-plugin", FAULTS, *words, status=status, **options)

    def replay(self):
        return run(self.out / "repro.sh", cwd="/",
                   env={"PATH": "/usr/bin:/bin", "LLVM_DISABLE_SYMBOLIZATION": "1"})

    def assert_shows_only_its_bug(self):
        self.assertEqual((shown := self.replay()).returncode, 0, shown.stdout + shown.stderr)
        for module in self.out.glob("input*"):
            original = module.read_bytes()
            module.write_text(run("llc", "-stop-after=finalize-isel", input=TRIVIAL).stdout
                              if module.suffix == ".mir" else TRIVIAL)
            self.assertNotEqual(self.replay().returncode, 0, module.name)
            module.write_bytes(original)

    def lit(self):
        # lit does not quote the paths that it substitutes.
        [test] = self.out.glob("test.*")
        self.write(
            "lit.cfg",
            "import lit.formats\nconfig.name = 'bug'\nconfig.suffixes = ['.ll', '.mir']\n"
            "config.test_format = lit.formats.ShTest()\n"
            "config.environment['LLVM_DISABLE_SYMBOLIZATION'] = '1'\n")
        return run("lit", "-v", shutil.copy(test, self.folder)).stdout


class Cases(ReproTest):
    def reproduce_all(self, *words):
        forms = []
        for name, arguments in failing_cases():
            with self.subTest(case=name):
                summary = self.repro(self.check(*arguments, status=1), "--llvm", "22", *words)
                self.assertEqual(summary["notes"], [])
                self.assert_shows_only_its_bug()
                forms.append(summary["reproducer"]["form"])
        print(f"{forms.count('FORM_ALONE')} of {len(forms)} run the pass alone", *words)
        self.assertGreaterEqual(forms.count("FORM_ALONE"), 0.7 * len(forms))

    def test_as_found(self):
        self.reproduce_all()

    def test_reduced(self):
        self.reproduce_all("--reduce")


class Forms(ReproTest):
    def test_the_files_for_people(self):
        self.repro(self.check(BUG))
        report = (self.out / "report.md").read_text()
        for part in ("# `instcombine` breaks the verifier", "LLVM version: `22.",
                     "opt -passes='function(instcombine<", "fpmath requires", "```diff\n@@"):
            self.assertIn(part, report)
        self.assertRegex(self.lit(), r"(?s)FAIL: .*fpmath requires")

    def test_the_report_names_the_function_that_reduction_has_kept(self):
        function = (TESTS / "cases/debug/x86-isel-numbered-implicit-def/input.ll").read_text()
        module = self.write("twice.ll", function + function.replace("@beyond", "@again"))
        findings = self.check("--", "llc", "-mtriple=x86_64", module)["findings"]
        self.assertEqual(len(findings), 2)
        # Both reduce to the same one of the two functions.
        for finding in findings:
            summary = self.repro({"findings": [finding]}, "--reduce")
            [kept] = re.findall(r"define .*@(\w+)", next(self.out.glob("input.*")).read_text())
            self.assertIn(f"verifier in {kept}.", summary["description"])
            self.assertIn(f"Function: `{kept}`", (self.out / "report.md").read_text())

    def test_a_group_stands_for_its_example(self):
        [finding] = self.check(BUG)["findings"]
        summary = self.json("repro", finding["group"], "-o", self.folder / "bug", status=0)
        self.assertEqual(summary["reproducer"]["finding_id"], finding["id"])

    def test_a_variance_ships_both_twins_and_a_test_that_passes_once_it_is_fixed(self):
        self.repro(self.inject("default<O1>,function(fault-function<debug-only;top>)"))
        self.assertIn("#dbg_value", (self.out / "input.ll").read_text())
        self.assertNotIn("!dbg", (self.out / "input-plain.ll").read_text())
        self.assertIn("+  store volatile i32 1401", self.replay().stdout)
        self.assertIn("FAIL: ", self.lit())
        test = self.out / "test.ll"
        test.write_text(test.read_text().replace("<debug-only;", "<none;"))
        self.assertIn("PASS: ", self.lit())

    def test_every_kind(self):
        for fault in ("tbaa", "other-function", "debug-only-broken", "crash", "assertion", "exit",
                      "stack-overflow", "hang", "out-of-memory", "by-address"):
            with self.subTest(fault=fault):
                report = self.inject(f"sroa,fault-function<{fault};top>,gvn", "--timeout", "1",
                                     "--memory-limit", "256", status=1)
                self.assertEqual(self.repro(report)["reproducer"]["form"], "FORM_ALONE")
                self.assert_shows_only_its_bug()

    def test_a_pass_that_needs_hidden_state_starts_earlier(self):
        report = self.inject("default<O1>,function(sroa,fault-function<arm;top>,gvn,dce,"
                             "fault-function<crash-if-armed;top>,adce)")
        self.assertEqual(self.repro(report)["reproducer"]["form"], "FORM_EARLIER")
        self.assert_shows_only_its_bug()
        self.assertEqual(self.repro(report, "--reduce")["reproducer"]["pipeline"],
                         "function(fault-function<arm;top>,fault-function<crash-if-armed;top>)")
        self.assert_shows_only_its_bug()

    @unittest.skipUnless(HAS_19, "needs LLVM 19")
    def test_an_older_llc_runs_its_passes_on_ir_alone_too(self):
        for case, target in (("x86-isel-numbered-implicit-def", "x86_64"),
                             ("ppc-merge-strings-described-constant-19", "powerpc64le")):
            report = self.check("--", "llc-19", f"-mtriple={target}-linux-gnu",
                                TESTS / "cases/debug" / case / "input.ll")
            self.assertEqual(self.repro(report)["reproducer"]["form"], "FORM_ALONE")
            self.assert_shows_only_its_bug()

    def test_only_the_guilty_function_of_a_large_module_is_kept(self):
        others = "".join(TRIVIAL.replace("trivial", f"other_{n}_{'x' * 500}") for n in range(200))
        report = self.check("--", "llc", self.write("large.ll", others + SINK.read_text()))
        changed = re.findall(r"^[-+].*", report["findings"][0]["diff"], re.M)
        self.assertEqual(len(changed), 2, "labels with other numbers are no change")
        self.repro(report)
        self.assertNotIn("other_", (self.out / "input.mir").read_text())
        self.assert_shows_only_its_bug()

    def test_a_difference_in_the_exception_table_alone(self):
        tools = self.folder / "tools"
        tools.mkdir()
        for name in ("opt", "llvm-objdump"):
            (tools / name).symlink_to(shutil.which(name))
        self.write("tools/llc", '#!/bin/sh\ncase "$*" in *-stop-*) exit 1;; esac\n'
                   f'exec {shutil.which("llc")} "$@"\n').chmod(0o755)
        for system in ("linux-gnu", "apple-macosx", "w64-mingw32"):
            report = self.check("--", "llc", f"-mtriple=x86_64-{system}", SINK)
            # Confined, the script could run only an llc that is in the system's folders.
            summary = self.repro(report, "--tools", tools, "--no-sandbox")
            self.assertEqual(summary["reproducer"]["form"], "FORM_WHOLE")
            self.assertNotRegex(self.replay().stdout, r"(?m)^[-+].*(mov|call)")
            self.assert_shows_only_its_bug()

    def test_a_finding_behind_the_optimiser(self):
        case = TESTS / "cases/verify/lanai-branch-folder-barrier/input.ll"
        report = self.check("--codegen", "--", "opt", "-mtriple=lanai", "-passes=sroa",
                            "-aa-pipeline=basic-aa", case)
        self.assertEqual(self.repro(report)["reproducer"]["run_pass"], "branch-folder")
        self.assert_shows_only_its_bug()

        machine = self.write("again.mir", (self.out / "input.mir").read_text())
        report = self.check("--", "llc", "-run-pass=machine-cp,branch-folder", machine)
        self.assertEqual(self.repro(report)["reproducer"]["run_pass"], "branch-folder")
        self.assert_shows_only_its_bug()

    def test_the_script_takes_no_tool_from_path_in_place_of_one_in_llvm_bin(self):
        tools = self.folder / "my tools"
        tools.mkdir()
        self.repro(self.check("--", "llc", "-mtriple=hexagon", "-O0", ISEL_CRASH, status=1))
        script = ("env", f"LLVM_BIN={tools}", "sh", self.out / "repro.sh")
        for tool in ("llc", "opt"):
            refused = run(*script)
            self.assertEqual(refused.returncode, 2)
            self.assertIn(f"there is no {tool} in {tools}; set LLVM_BIN", refused.stderr)
            os.symlink(shutil.which(tool), tools / tool)
        self.assertEqual(run(*script).returncode, 0)

    def test_the_workers_own_frames_are_stored_but_not_shown(self):
        command = ("--", "llc", "-mtriple=hexagon", "-O0", ISEL_CRASH)
        report = self.check(*command, status=1)
        [found] = report["findings"]
        self.assertIn("passblame::", found["stack"][-1])
        self.repro(report)
        for text in ((self.out / "report.md").read_text(),
                     self.passblame("show", found["id"]).stdout,
                     self.passblame("check", "--format", "html", *command).stdout):
            self.assertIn("llvm::legacy::PassManagerImpl::run", text)
            self.assertNotIn("passblame::", text)

    @unittest.skipUnless(HAS_19, "needs LLVM 19")
    def test_the_advice_for_a_regression_names_both_folders(self):
        old, new = (self.folder / name for name in ("old llvm", "new llvm"))
        for folder, version in ((old, 19), (new, 22)):
            (folder / "bin").mkdir(parents=True)
            for tool in ("opt", "llc"):
                # No worker can stand in for a script, which repro runs only with --no-sandbox.
                self.write(folder / "bin" / tool, "#!/bin/sh\n"
                           f'exec /usr/lib/llvm-{version}/bin/{tool} "$@"\n').chmod(0o755)
        (self.folder / "corpus").mkdir()
        run("clang-19", "-O2", "-march=x86-64-v2", "-Xclang", "-disable-llvm-passes", "-emit-llvm",
            "-c", TESTS / "inputs/regressions/last-match.c", "-o", self.folder / "corpus/in.bc",
            check=True)
        for given in ("corpus/in.bc", "corpus"):
            shutil.rmtree(self.folder / "bug", ignore_errors=True)
            text = self.passblame("regress", "--llvm", f"{old},{new}", given,
                                  cwd=self.folder).stdout
            advice = re.search("Reproduce: (.*) --reduce", text)[1]
            self.assertIn(f"--baseline-tools '{old}", advice)
            followed = run("sh", "-c", advice + " --no-sandbox", cwd=self.folder)
            self.assertEqual(followed.returncode, 0, followed.stderr)
        for variable in ("BASELINE_BIN", "LLVM_BIN"):
            refused = run("env", f"{variable}=/nowhere", "sh", self.folder / "bug/repro.sh")
            self.assertEqual(refused.returncode, 2)
            self.assertIn(f"there is no opt in /nowhere; set {variable}", refused.stderr)

    def test_text_stays_text_in_the_script(self):
        name = r"$(touch /tmp/passblame-no)'`\0A; exit 7"
        module = self.write("it's.ll", BUG.read_text().replace("@count_quiet", f'@"{name}"'))
        kept = self.write("keep me.txt", "unused")
        self.repro(self.check("--", "opt", "-passes=default<O2>,internalize", module,
                              f"-internalize-public-api-file={kept}"))
        self.assertEqual((self.out / "side-1-keep me.txt").read_text(), "unused")
        self.assert_shows_only_its_bug()
        self.assertFalse(Path("/tmp/passblame-no").exists())


class Reduction(ReproTest):
    def test_it_does_not_slide_to_another_bug_of_the_same_pass(self):
        other = TESTS / "cases/verify/instcombine-tbaa-struct-tag-hidden/input.ll"
        for first, second, message in ((BUG, other, "fpmath"), (other, BUG, "TBAA")):
            module = self.write("two.ll", run("llvm-link", "-S", first, second).stdout)
            report = self.check(module, "--checks", "verify")
            self.repro(report, "--reduce")
            self.assertIn(report["findings"][0]["message"].splitlines()[0], self.replay().stdout)
            self.assertEqual(len(re.findall("^define", (self.out / "input.ll").read_text(), re.M)),
                             1, message)

    def test_the_report_describes_the_files_beside_it(self):
        module = self.write("two.ll", TRIVIAL + BUG.read_text())
        report = self.check(module)
        for words in ([], ["--reduce"]):
            self.repro(report, *words)
            text = (self.out / "report.md").read_text()
            [limit] = map(int, re.findall(r"-opt-bisect-limit=(\d+)", text))
            command = re.search(r"```sh\n(.*)", text)[1]
            fails = [run("sh", "-c", f"{command} -opt-bisect-limit={at}", cwd=self.out).returncode
                     != 0 for at in (limit - 1, limit)]
            self.assertEqual(fails, [False, True], text)
            function = re.search(r"Function: `(.*)`", text)[1]
            self.assertIn(f"@{function}(", (self.out / "input.ll").read_text())

    def test_the_next_person_gets_it_from_the_daemon(self):
        self.start_daemon()
        report = self.check(BUG)
        first = self.repro(report, "--reduce")
        reduced = (self.out / "input.ll").read_text()
        self.assertEqual((first["cached"], self.repro(report, "--reduce")["cached"]), (False, True))
        self.assertEqual((self.out / "input.ll").read_text(), reduced)
        self.assertEqual(len(self.json("jobs")["jobs"]), 1)

    def slow_finding(self):
        return self.inject("function(fault-function<hang;top>)", "--timeout", "1")

    def assert_partly_reduced(self, notes, reason):
        self.assertIn(reason, notes[0])
        self.assertEqual(self.replay().returncode, 0)

    def test_a_budget_keeps_the_best_so_far(self):
        summary = self.repro(self.slow_finding(), "--reduce", "--budget", "1")
        self.assert_partly_reduced(summary["notes"], "--budget")
        self.assertFalse(summary["reproducer"]["reduced"])

    def test_an_interruption_keeps_the_best_so_far(self):
        def candidates():
            return {Path(f"/proc/{pid}/cmdline").read_bytes() for pid in descendants(client.pid)
                    if Path(f"/proc/{pid}/comm").read_text().startswith("passblame-reduc")}

        def has_tried_several():
            try:
                seen.update(candidates())
            except OSError:
                pass
            return len(seen) >= 8

        seen, self.out = set(), self.folder / "out"
        command = ["passblame", "repro", *self.where, self.slow_finding()["findings"][0]["id"],
                   "-o", self.out, "--reduce", "--load-pass-plugin", FAULTS, "--format", "json"]
        with subprocess.Popen(command, stdout=subprocess.PIPE) as client:
            eventually(has_tried_several)
            client.send_signal(signal.SIGINT)
            self.assert_partly_reduced(json.load(client.stdout)["notes"], "interrupted")
        self.assertEqual(client.returncode, 130)
        self.assertLess((self.out / "input.ll").read_text().count("define "),
                        VICTIMS.read_text().count("define "))


class Refusals(ReproTest):
    def test_an_unknown_or_ambiguous_id(self):
        self.check(VICTIMS)
        self.assertIn("no finding or group has the ID",
                      self.repro({"findings": [{"id": "0123456789"}]}, status=2)["error"])
        # Seventeen IDs cannot all start with different digits.
        starts = [self.check("--", "opt", "-O2", f"-inline-threshold={n}", BUG)
                  ["findings"][0]["id"][0] for n in range(17)]
        shared = next(start for start in starts if starts.count(start) > 1)
        self.assertIn("ambiguous", self.repro({"findings": [{"id": shared}]}, status=2)["error"])
        self.assertFalse(self.out.exists())

    def test_a_folder_that_is_not_empty(self):
        finding, mine = self.check(BUG)["findings"][0]["id"], self.write("repro.sh", "mine")
        for target in (self.folder, mine):
            self.assertIn("not an empty folder; remove it, or name another with -o",
                          self.json("repro", finding, "-o", target, status=2)["error"])
        self.assertEqual(mine.read_text(), "mine")

    def test_a_missing_llvm_reduce_and_tools_without_the_bug(self):
        tools = self.folder / "tools"
        tools.mkdir()
        os.symlink(shutil.which("opt"), tools / "opt")
        for name in ("sh", "ldd", "bash"):
            os.symlink(shutil.which(name), tools / name)
        only_these = {**os.environ, "PATH": f"{BIN}:{tools}"}
        whole = self.repro(self.check(BUG), "--reduce", "--tools", tools, status=0, env=only_these)
        self.assertIn("there is no llvm-reduce", whole["notes"][0])
        reduced = self.repro(self.check(BUG), "--reduce", "--tools", tools, "--no-cache", status=0)
        self.assertTrue(reduced["reproducer"]["reduced"])

        (tools / "opt").unlink()
        os.symlink(shutil.which("true"), tools / "opt")
        refusal = self.repro(self.check(BUG), "--tools", tools, status=125)
        self.assertIn("do not show this finding", refusal["error"])
        self.assertFalse(self.out.exists())
