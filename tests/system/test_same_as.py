"""One bug, followed across LLVMs and commits."""

import json
import os
import re
import unittest

from harness import BUG, FAULTS, HAS_19, TESTS, VICTIMS, Test, run

MANUAL = TESTS.parent / "docs/versions.md"
NEW_IN_22 = TESTS / "cases/verify/slp-vectorizer-use-before-def/input.ll"
SLP = ["--", "opt", "-passes=function(lower-expect,slp-vectorizer)", "-slp-threshold=-1000"]


def presence(compared):
    [row] = compared["rows"]
    return [each.removeprefix("PRESENCE_") for each in row["presence"]]


class SameAs(Test):
    def find(self, *words):
        return self.check(*words, status=1)["findings"][0]["id"]

    def test_only_that_bug_counts(self):
        bug = self.find(BUG)
        self.assertEqual(presence(self.check("--same-as", bug, status=1)), ["FOUND"])
        self.assertEqual(presence(self.check("--same-as", bug, VICTIMS, status=0)), ["ABSENT"])
        renamed = self.write("renamed.ll", BUG.read_text().replace("count_quiet", "other"))
        self.check("--same-as", bug, renamed, status=1)
        hidden = self.check("--same-as", bug, VICTIMS, "--load-pass-plugin", FAULTS,
                            "-p", "fault-module<crash;leaf>,default<O2>", status=125)
        self.assertEqual(presence(hidden), ["UNKNOWN"])

    def test_every_kind_of_finding_is_seen_again(self):
        for fault, words in (("crash", []), ("hang", ["--timeout", "1"]), ("debug-only", []),
                             ("debug-only-broken", []), ("miscompile", ["--checks", "wrong-code"]),
                             ("drop-location", ["--checks", "debug-loss"]),
                             ("drop-tags", ["--checks", "metadata-loss"])):
            with self.subTest(fault=fault):
                bug = self.inject(f"fault-function<{fault};leaf>", *words, status=1)
                same = ["--same-as", bug["findings"][0]["group"]]
                self.assertIn("add --load-pass-plugin", self.check(*same, status=2)["error"])
                self.check(*same, "--load-pass-plugin", FAULTS, "--no-cache", status=1)

    def test_wrong_usage(self):
        bug = self.find(BUG)
        self.check("--same-as", "ffff", status=2)
        self.check("--same-as", bug, "--llvm", "99", status=2)
        self.check("--same-as", bug, "--llvm", self.folder, status=125)
        self.check("--same-as", bug, BUG, "--checks", "debug-loss", status=1)
        self.check("--same-as", bug, "-p", "dce", status=2)
        self.assertIn("no stored reproducer",
                      self.check("--same-as", bug, "--reproducer", status=2)["error"])

    @unittest.skipUnless(HAS_19, "needs the worker for LLVM 19")
    def test_the_version_in_which_it_is_new_or_fixed(self):
        cases = {path.parent: json.loads(path.read_text())
                 for path in sorted(TESTS.glob("cases/verify/*/case.json"))}
        seen = set()
        for folder, case in cases.items():
            verdicts = tuple(case["expect"].get(each, {}).get("verdict") for each in ("19", "22"))
            if case["stage"] != "opt" or set(verdicts) != {"clean", "verifier"}:
                continue
            is_new = verdicts[0] == "clean"
            seen.add(is_new)
            bug = self.find("--llvm", "22" if is_new else "19", "--", "opt",
                            f"-passes={case['pipeline']}", *case["llvm_args"], folder / "input.ll")
            [row] = self.check("--same-as", bug, "--llvm", "19,22", status=1)["rows"]
            self.assertEqual((row["new_in"], row["fixed_in"]), ("22", "") if is_new else ("", "22"))
            self.check("--same-as", bug, "--llvm", "19" if is_new else "22", status=0)
        self.assertEqual(seen, {True, False})

    @unittest.skipUnless(HAS_19, "needs the worker for LLVM 19")
    def test_the_bug_report_has_the_versions(self):
        bug = self.find(*SLP, NEW_IN_22)
        self.json("repro", bug, "-o", self.folder / "bug", "--reduce", "--llvm", "19,22", status=0)
        self.assertRegex((self.folder / "bug/report.md").read_text(),
                         r"In other LLVMs: `new in 22[\d.]+ \(19[\d.]+: absent, 22[\d.]+: found\)`")
        compared = self.check("--same-as", bug, "--reproducer", "--llvm", "19,22", status=1)
        self.assertEqual(presence(compared), ["ABSENT", "FOUND"])

    @unittest.skipUnless(HAS_19, "needs the worker for LLVM 19")
    def test_an_older_llvm_gets_newer_bitcode_as_text(self):
        run("llvm-as", NEW_IN_22, "-o", self.folder / "bug.bc", check=True)
        bug = self.find(*SLP, self.folder / "bug.bc")
        compared = self.check("--same-as", bug, "--llvm", "19,22", status=1)
        self.assertEqual(presence(compared), ["ABSENT", "FOUND"])

    @unittest.skipUnless(HAS_19, "needs the worker for LLVM 19")
    def test_the_recipe_for_git_bisect(self):
        """Each commit names an installed LLVM, and its build links to that LLVM's tools."""
        checkout = self.folder / "llvm-project"
        (checkout / "build").mkdir(parents=True)
        (checkout / "build/build.ninja").write_text(
            "rule link\n  command = mkdir -p bin && test -e $$(cat ../llvm)/bin/$out"
            " && ln -sf $$(cat ../llvm)/bin/$out bin/$out\n"
            "build opt: link\nbuild llc: link\n")
        environment = {**os.environ, "XDG_DATA_HOME": str(self.folder), "HOME": str(self.folder)}

        def git(*words):
            return run("git", "-c", "user.name=test", "-c", "user.email=test@example.org", *words,
                       cwd=checkout, env=environment, check=True).stdout.strip()

        git("init")
        commits = []
        # One commit does not build, and it is the first that the bisection tries.
        for number, version in enumerate([16, 16, 19, "broken", 19, 22, 22, 22]):
            (checkout / "llvm").write_text(f"/usr/lib/llvm-{version}")
            git("add", "llvm")
            git("commit", "--allow-empty", "-m", f"Commit {number}")
            commits.append(git("rev-parse", "HEAD"))

        self.where = []
        bug = self.check(*SLP, NEW_IN_22, status=1, env=environment)["findings"][0]["id"]
        recipe = re.search(r"```sh\n(git bisect start.*?)```", MANUAL.read_text(), re.S)[1]
        result = run("sh", "-ec", recipe, cwd=checkout,
                     env={**environment, "ID": bug, "GOOD": commits[0], "BAD": commits[-1]})
        self.assertIn(f"{commits[5]} is the first bad commit", result.stdout, result.stderr)
        self.assertIn(f"git bisect skip {commits[3]}", git("bisect", "log"))
        for version, status in ((16, 0), (19, 0), (22, 1)):
            self.check("--same-as", bug, "--llvm", f"/usr/lib/llvm-{version}", status=status,
                       env=environment)
