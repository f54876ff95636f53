"""Groups, baselines, known bugs, filters, and the formats of CI servers."""

import datetime
import json
import shutil
import unittest
import xml.etree.ElementTree as xml
from urllib.parse import unquote

from harness import BUG, FAULTS, HAS_19, TESTS, VICTIMS
from sweeping import SweepTest, clean_module


def changes(report):
    return sorted((group["example"]["finding"]["pass"], group["change"].removeprefix("CHANGE_"),
                   group["fails"]) for group in report["groups"])


class Symptoms(SweepTest):
    def test_a_kind_of_metadata_is_shown_though_the_signature_lacks_it(self):
        module = self.write("in.ll", "define void @leaf() {\n  ret void\n}\n"
                            "define void @top() {\n  call void @leaf()\n  ret void\n}\n")
        words = (module, "--load-pass-plugin", FAULTS, "-p", "fault-module<drop-all-locations;top>")
        [group] = self.json("sweep", *words, status=1)["groups"]
        self.assertIn("must have a _ location", group["symptom"])
        text = self.passblame("sweep", *words).stdout
        self.assertIn("must have a !dbg location", text)
        self.assertNotIn("a _ location", text)


class Baselines(SweepTest):
    def test_only_what_is_new_fails(self):
        self.fill()
        self.write("corpus/broken.ll", "define oops")
        night = ["corpus", "--name", "nightly", "--baseline", "nightly"]
        self.assertEqual(changes(self.sweep(*night, status=1)), [("instcombine", "NEW", True)])
        second = self.sweep(*night, status=0)
        self.assertEqual((second["verdict"], changes(second)),
                         ("VERDICT_FINDING", [("instcombine", "UNCHANGED", False)]))
        third = self.sweep(*night, "--load-pass-plugin", FAULTS, "-p",
                           "default<O2>,function(fault-function<crash;leaf;1>)", status=1)
        self.assertEqual(changes(third),
                         [("fault-function", "NEW", True), ("instcombine", "UNCHANGED", False)])
        self.assertEqual(changes(self.json("compare", "nightly~1", "nightly", status=1)),
                         changes(third))
        self.assertIn("no sweep has the name",
                      self.json("sweep", "corpus", "--baseline", "nightyl", status=2)["error"])

    def test_what_was_not_run_again_is_not_fixed(self):
        self.fill()
        self.sweep("corpus", "--name", "old")
        gone = [("instcombine", "UNCONFIRMED", False)]
        for words in (["--exclude", "*bug.ll"], ["-p", "dce"]):
            self.assertEqual(changes(self.sweep("corpus", "--baseline", "old", *words)), gone)
        for text, status in ((clean_module(9), 0), ("define oops", 125)):
            self.write("corpus/bug.ll", text)
            self.write("corpus/deep/same-bug.ll", text)
            self.assertEqual(changes(self.sweep("corpus", "--baseline", "old", status=status)),
                             gone)

    @unittest.skipUnless(HAS_19, "needs a worker for LLVM 19")
    def test_across_llvm_versions(self):
        shutil.copy(TESTS / "cases/verify/instcombine-memset-range-attribute-19/input.ll",
                    self.folder / "corpus/old.ll")
        for llvms in ("19", "22", "19,22"):
            self.sweep("corpus", "-p", "instcombine", "--llvm", llvms, "--name", f"llvm-{llvms}")
        for old, new, change, status in (("19", "22", "FIXED", 0), ("22", "19", "NEW", 1),
                                         ("19,22", "22", "UNCONFIRMED", 0)):
            report = self.json("compare", f"llvm-{old}", f"llvm-{new}", status=status)
            self.assertEqual(changes(report), [("instcombine", change, bool(status))])

    def test_a_known_group_does_not_fail(self):
        self.fill()
        [group] = self.sweep("corpus", "--name", "n")["groups"]
        self.write("known", f"\ufeff# reported\r\n{group['id'].upper()}  instcombine\r\n")
        self.assertTrue(self.sweep("corpus", "--known", "known", status=0)["groups"][0]["known"])
        self.write("known", "instcombine\n")
        self.assertIn("known: 'instcombine' does not start with",
                      self.json("sweep", "corpus", "--known", "known", status=2)["error"])

        self.write("known", "")
        self.json("triage", group["id"][:6], "--known", "https://example.org/1", status=0)
        self.assertEqual(self.json("report", "n", "--known", "known", status=0)["groups"][0]["url"],
                         "https://example.org/1")
        self.json("triage", group["id"], "--reopen", status=0)
        self.json("report", "n", "--known", "known", status=1)
        self.assertEqual(self.json("show", group["id"])["url"], "")


class Filters(SweepTest):
    def test_findings_groups_and_passes_agree(self):
        self.write("corpus/a.ll", BUG.read_text().replace("count_quiet", "_Z5scalef"))
        self.write("corpus/b.ll", BUG.read_text())
        self.sweep("corpus", "--name", "night", "--label", "commit=abc", "--label", "os=it's")
        self.inject("function(fault-function<crash;leaf;1>)", "--label", "commit=def")
        today = datetime.date.today()
        both, bug, crash = ["instcombine", "fault-function"], ["instcombine"], ["fault-function"]
        for words, passes, count in (
                ([], both, 3), (["--pass", "InstCombinePass"], bug, 2),
                (["--kind", "crash"], crash, 1), (["--target", "x86_64"], crash, 1),
                (["--llvm", "19"], [], 0), (["--function", "scale"], bug, 1),
                (["--function", "le*"], crash, 1), (["--sweep", "night"], bug, 2),
                (["--label", "commit=def"], crash, 1),
                (["--label", "commit=abc", "--label", "os=it's"], bug, 2),
                (["--label", "commit=def", "--kind", "verifier"], [], 0),
                (["--since", "1h", "--until", str(today)], both, 3),
                (["--until", str(today - datetime.timedelta(2))], [], 0)):
            with self.subTest(words):
                ranking = self.json("passes", *words)["passes"]
                self.assertEqual([row["pass"] for row in ranking], passes)
                self.assertEqual(sum(row["count"] for row in ranking), count)
                self.assertEqual(len(self.json("findings", *words)["findings"]), count)
                self.assertEqual(len(self.json("groups", *words)["groups"]), len(passes))
        first = self.json("groups", "--limit", "1")
        second = self.json("groups", "--page", first["next_page_token"])
        self.assertEqual([page["groups"][0]["count"] for page in (first, second)], [2, 1])


class Formats(SweepTest):
    NAME = "corpus/<b>&|`*[x](y) \x01\uffff\n%.ll"

    def setUp(self):
        super().setUp()
        self.write(self.NAME, BUG.read_text().replace("@count_quiet", r'@"]]><i>\02\FF|{```"'))
        self.write("corpus/clean.ll", clean_module(1))
        self.write("corpus/broken.ll", "\x1b]]> ``` <")

    def output(self, form, *words, command="sweep", status=1):
        result = self.passblame(command, *(words or ["corpus"]), "--format", form)
        self.assertEqual(result.returncode, status, result.stderr)
        return result.stdout

    def test_junit(self):
        def marks(*words, **options):
            [suite] = xml.fromstring(self.output("junit", *words, **options))
            found = [[mark.tag for mark in case] for case in suite]
            self.assertEqual((int(suite.get("tests")), int(suite.get("failures"))),
                             (len(found), found.count(["failure"])))
            return found

        self.assertEqual(marks("corpus", "--name", "n"), [["failure"], ["error"], []])
        self.assertEqual(marks("corpus", "--baseline", "n", status=0),
                         [["skipped"], ["skipped"], []])
        self.assertEqual(marks(self.NAME, command="check"), [["failure"]])
        self.assertEqual(marks(VICTIMS, "-p", "gvm", command="check", status=2), [["error"]])
        half = self.sweep("corpus/clean.ll", "--shard", "0/2", status=0)["sweep"]["id"]
        self.assertEqual(marks(half, command="report", status=125), [[], ["error"]])

    def test_sarif(self):
        log = json.loads(self.output("sarif", "corpus", "--name", "n"))
        [run] = log["runs"]
        [result] = run["results"]
        self.assertEqual((log["version"], result["level"], result["ruleId"]),
                         ("2.1.0", "error", run["tool"]["driver"]["rules"][0]["id"]))
        uri = result["locations"][0]["physicalLocation"]["artifactLocation"]["uri"]
        self.assertRegex(uri, r"^[\w/.%-]+$")
        self.assertEqual(unquote(uri), self.NAME)
        self.assertEqual(len(run["invocations"][0]["toolExecutionNotifications"]), 1)

        with (self.folder / self.NAME).open("a") as module:
            module.write("define void @added() {\n  ret void\n}\n")
        log = json.loads(self.output("sarif", "corpus", "--baseline", "n", status=0))
        [again] = log["runs"][0]["results"]
        self.assertEqual((again["partialFingerprints"], again["baselineState"]),
                         (result["partialFingerprints"], "unchanged"))
        self.assertRegex(result["partialFingerprints"]["primaryLocationLineHash"], r"^\w{16}:1$")

        known = self.write("known", result["ruleId"])
        [run] = json.loads(self.output("sarif", "corpus", "--known", known, status=0))["runs"]
        self.assertEqual(run["results"], [])
        self.assertEqual(run["invocations"][0]["toolExecutionNotifications"][0]["associatedRule"],
                         {"id": result["ruleId"]})

    def test_markdown(self):
        text, _, code = self.output("markdown").partition("```text")
        self.assertIn("fpmath requires", code)
        self.assertNotRegex(text, r"(?<!\\)[<`[]")
        rows = [line.replace("\\|", "").count("|") for line in text.splitlines()
                if line.startswith("|")]
        self.assertEqual(rows, [5] * 3 + [4] * 3)
