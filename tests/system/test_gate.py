"""A nightly gate turns green only when what failed it is fixed or accepted."""

import shutil
import xml.etree.ElementTree as xml

from harness import BUG
from sweeping import SweepTest, clean_module


def worse(report):
    return [(each["path"], each["group"] or each["verdict"].removeprefix("VERDICT_"))
            for each in report["regressions"]]


class Gate(SweepTest):
    def setUp(self):
        super().setUp()
        for name in "ab":
            self.write(f"corpus/{name}.ll", clean_module(ord(name)))

    def night(self, status, *words, corpus="corpus"):
        return self.sweep(corpus, *words, "--name", "n", "--baseline", "n", status=status)

    def add_bug(self, name, corpus="corpus"):
        self.write(f"{corpus}/{name}.ll",
                   BUG.read_text().replace("count_quiet", f'"{name}"'))

    def test_a_retry_fails_until_the_finding_is_fixed(self):
        first = self.night(0)["sweep"]["id"]
        self.add_bug("c")
        for _ in range(2):
            report = self.night(1)
            self.assertEqual((report["baseline"]["id"], report["sweep"]["accepted"]),
                             (first, False))
        self.assertIn(f"passblame triage {report['groups'][0]['id']} --known", report["advice"])
        self.assertIn(report["advice"], self.passblame("report", "n", "--baseline", "n").stdout)
        self.write("corpus/c.ll", clean_module(3))
        self.assertTrue(self.night(0)["sweep"]["accepted"])

    def test_a_finding_passes_only_while_it_is_known(self):
        self.night(0)
        self.add_bug("c")
        group = self.night(1)["groups"][0]["id"]
        self.json("triage", group, "--known", "https://example.org/1", status=0)
        self.night(0)
        self.night(0)
        self.json("triage", group, "--reopen", status=0)
        self.night(1)

        self.write("known", group)
        self.assertTrue(self.night(0, "--known", "known")["sweep"]["accepted"])
        self.night(1)

    def test_a_clean_module_cannot_hide_in_an_old_group(self):
        self.add_bug("old")
        group = self.night(1)["groups"][0]["id"]
        self.add_bug("added")
        self.night(0)
        self.add_bug("a")
        for _ in range(2):
            report = self.night(1)
            self.assertEqual((report["groups"][0]["change"], worse(report)),
                             ("CHANGE_SPREAD", [("corpus/a.ll", group)]))
        junit = self.passblame("report", "n", "--baseline", "n", "--format", "junit").stdout
        self.assertEqual([case.get("file") for case in xml.fromstring(junit).iter("testcase")
                          if case.find("failure") is not None], ["corpus/a.ll"])

    def test_a_run_that_leaves_an_input_out_does_not_forget_it(self):
        self.add_bug("old")
        self.night(1)
        self.night(0, "--include", "b.ll")
        self.night(0)
        self.add_bug("a")
        self.write("corpus/b.ll", "define oops")
        self.night(0, "--include", "old.ll")
        self.assertEqual([path for path, _ in worse(self.night(1))], ["corpus/a.ll", "corpus/b.ll"])

    def test_a_group_need_not_stay_known_once_its_spread_is_fixed(self):
        self.add_bug("old")
        self.write("known", self.night(1)["groups"][0]["id"])
        self.add_bug("a")
        self.night(0, "--known", "known")
        self.night(1)
        self.write("corpus/a.ll", clean_module(1))
        self.night(0)

    def test_the_corpus_may_move(self):
        self.add_bug("deep/a")
        self.night(1, "corpus/b.ll", "corpus/deep", corpus="corpus/a.ll")
        shutil.move(self.folder / "corpus", self.folder / "moved")
        self.add_bug("a", "moved")
        self.write("moved/b.ll", "define oops")
        report = self.night(1, "moved/b.ll", "moved/deep", corpus="moved/a.ll")
        self.assertEqual([path for path, _ in worse(report)], ["moved/a.ll", "moved/b.ll"])

    def test_a_new_input_is_not_its_namesake(self):
        self.night(0)
        self.write("corpus/deep/a.ll", "define oops")
        self.night(0)

    def test_what_was_checked_has_to_stay_checked(self):
        self.write("corpus/never.ll", "define oops")
        self.night(0)
        self.write("corpus/a.ll", "define oops")
        self.write("corpus/new.ll", "define oops")
        for _ in range(2):
            report = self.night(125)
            self.assertEqual(worse(report), [("corpus/a.ll", "INVALID_INPUT")])
        self.assertIn("--accept-unchecked", report["advice"])
        junit = self.passblame("report", "n", "--baseline", "n", "--format", "junit")
        self.assertEqual(xml.fromstring(junit.stdout).get("errors"), "1")
        self.assertIn("--accept-unchecked", junit.stderr)

        self.json("report", "n", "--baseline", "n", "--accept-unchecked", status=0)
        self.json("report", "n", "--baseline", "n", status=0)
        self.night(0)

    def test_a_module_that_runs_out_of_time_is_no_longer_checked(self):
        self.write("corpus/a.ll", "".join(
            f"define i32 @f{n}(i32 %x) {{\n  %y = mul i32 %x, {n}\n  ret i32 %y\n}}\n"
            for n in range(20_000)))
        self.night(0, "--checks", "verify", "-p", "dce")
        report = self.night(125, "--checks", "verify", "--codegen", "--timeout", "0.5")
        self.assertEqual(worse(report), [("corpus/a.ll", "INCONCLUSIVE")])

    def test_a_finding_cannot_hide_behind_an_invalid_module(self):
        self.night(0)
        self.add_bug("c")
        self.night(1)
        self.write("corpus/c.ll", "define oops")
        self.assertEqual(worse(self.night(125)), [("corpus/c.ll", "INVALID_INPUT")])

    def test_a_night_that_checked_nothing_is_no_baseline(self):
        self.write("corpus/deep/c.ll", "define oops")
        self.night(125, "--include", "deep")
        first = self.night(0)
        self.assertNotIn("baseline", first)
        self.night(125, "--include", "deep")
        self.assertEqual(self.night(0)["baseline"]["id"], first["sweep"]["id"])

    def test_collecting_garbage_keeps_the_baseline(self):
        self.night(0)
        self.add_bug("c")
        for _ in range(2):
            self.night(1)
        self.assertEqual(self.json("gc", "--keep", "0h", "--keep-sweeps", "1")["sweeps"], 1)
        self.night(1)
