"""What a sweep takes, how it runs, and how its shards merge."""

import os
import pty
import signal
import sqlite3
import subprocess
from contextlib import closing

from harness import BIN, FAULTS, HAS_19, TESTS, VICTIMS, eventually, run
from sweeping import SweepTest, clean_module, groups, outcomes


def striking(kind):
    return ["--load-pass-plugin", FAULTS, "-p", f"function(fault-function<{kind};leaf;1>)"]


class Corpora(SweepTest):
    def test_every_input_is_accounted_for(self):
        self.fill()
        corpus = self.folder / "corpus"
        self.write("corpus/broken.ll", "define oops")
        self.write("corpus/notes.md", "not a module")
        (corpus / "dangling.bc").symlink_to("nowhere")
        (corpus / "deep/loop").symlink_to("..")
        (corpus / "knot").symlink_to("knot")
        os.mkfifo(corpus / "pipe.ll")
        run("opt", "-module-summary", VICTIMS, "-o", self.folder / "summary.bc", check=True)
        run("llvm-lto", "-thinlto-action=thinlink", self.folder / "summary.bc",
            "-o", corpus / "all.index.bc", check=True)
        run("llc", "-stop-after=finalize-isel", VICTIMS, "-o", corpus / "machine.mir", check=True)
        run("llc", "-stop-after=prologepilog", VICTIMS, "-o", corpus / "late.mir", check=True)

        report = self.sweep("corpus", status=1)
        self.assertEqual(outcomes(report), [
            ("corpus/all.index.bc", "SKIPPED"), ("corpus/broken.ll", "INVALID_INPUT"),
            ("corpus/bug.ll", "FINDING"), *((f"corpus/clean-{n}.ll", "CLEAN") for n in range(3)),
            ("corpus/dangling.bc", "INVALID_INPUT"), ("corpus/deep/loop", "SKIPPED"),
            ("corpus/deep/same-bug.ll", "FINDING"), ("corpus/knot", "SKIPPED"),
            ("corpus/late.mir", "SKIPPED"), ("corpus/machine.mir", "CLEAN"),
            ("corpus/pipe.ll", "INVALID_INPUT"), ("corpus/victims.ll", "CLEAN")])
        self.assertEqual({(each["reason"], each["count"]) for each in report["omissions"]}, {
            ("the input holds only a ThinLTO summary, and no IR", 1),
            ("it is not clear where this machine IR starts; use --lit or paste llc's command", 1),
            ("the input does not parse", 1), ("it cannot be read: No such file or directory", 1),
            ("the symbolic link makes a loop", 2), ("it is not a regular file", 1)})
        self.assertEqual([group[1:] for group in groups(report)], [(2, 2, "corpus/bug.ll")])

    def test_advice_keeps_the_path_in_its_command(self):
        run("llc", "-stop-after=finalize-isel", VICTIMS, "-o", self.folder / "a.mir", check=True)
        report = self.json("sweep", "a.mir", "--", "llc")
        self.assertIn("`-- llc -start-after=finalize-isel a.mir`", report["omissions"][0]["reason"])

    def test_what_was_not_checked_is_not_clean(self):
        self.write("corpus/good.ll", clean_module(1))
        self.assertEqual(self.sweep("corpus", status=0)["verdict"], "VERDICT_CLEAN")
        self.assertIn("did you mean",
                      self.sweep("corpus", "-p", "gvm", status=2)["results"][0]["error"])
        self.assertEqual(self.sweep("corpus", "--lit", status=125)["error"], "nothing was checked")
        self.write("corpus/broken.ll", "define oops")
        self.assertEqual(self.sweep("corpus", status=125)["verdict"], "VERDICT_INVALID_INPUT")
        self.assertIn("found no", self.json("sweep", "corpus/deep", status=125)["error"])
        self.assertIn("no file or folder", self.json("sweep", "corpus", "typo", status=2)["error"])

    def test_only_a_whole_sweep_that_cannot_start_is_stored(self):
        self.write("corpus/good.ll", clean_module(1))
        self.sweep("corpus", "--name", "night", status=0)
        pipelines = ["-p", "gvn", "-p", "dce"]
        for words in (["sweep", "corpus", "--lit", "--codegen"],
                      ["sweep", "corpus", "--baseline", "nihgt"],
                      ["sweep", "corpus", "--known", "typo.txt"],
                      ["sweep", "corpus", "--", "otp", "-O2"],
                      ["sweep", "corpus", "--", "opt", "-O2", "in.ll"],
                      ["sweep", "missing", "--shard", "1/2"],
                      ["sweep", "corpus", "--llvm", "99", "--shard", "0/1"],
                      ["regress", "corpus"],
                      ["regress", "corpus", *pipelines, "--baseline", "nihgt"]):
            with self.subTest(words):
                result = self.passblame(words[0], "--name", "night", *words[1:])
                self.assertIn(result.returncode, (2, 125))
                self.assertEqual(len(self.json("sweeps")["sweeps"]), 1)

        for words, cause in ((["sweep", "missing"], "no file or folder"),
                             (["sweep", "corpus", "--llvm", "99"], "no worker for LLVM 99"),
                             (["regress", "corpus/deep", *pipelines], "found no .ll")):
            with self.subTest(words):
                self.passblame(*words, "--name", "night")
                [result] = self.json("report", "night", status=125)["results"]
                self.assertIn(cause, result["error"])

    def test_patterns_and_lists(self):
        self.fill()

        def paths(*words, **options):
            return [path.removeprefix("corpus/") for path, _ in
                    outcomes(self.sweep(*words, "-p", "dce", **options))]

        self.assertEqual(paths("corpus", "--include", "*bug.ll"), ["bug.ll", "deep/same-bug.ll"])
        self.assertEqual(paths("corpus", "--include", "**/bug.ll"), ["bug.ll"])
        self.assertEqual(paths("corpus", "--include", "corpus/deep/"), ["deep/same-bug.ll"])
        self.assertEqual(paths("corpus", "--exclude", "deep", "--exclude", "clean-[01].ll"),
                         ["bug.ll", "clean-2.ll", "victims.ll"])
        listed = "\ufeff# saved on Windows\r\ncorpus/bug.ll \r\n\r\n./corpus/deep\r\ncorpus/bug.ll"
        self.write("list.txt", listed)
        for words, options in ((["list.txt"], {}), (["@list.txt"], {}),
                               (["-"], {"input": "corpus/deep\0corpus/bug.ll\0"})):
            self.assertEqual(paths(*words, **options), ["bug.ll", "deep/same-bug.ll"])
        (self.folder / "list.txt").write_text("corpus", "utf-16")
        self.assertIn("UTF-16", self.json("sweep", "list.txt", status=2)["error"])

    def test_pipelines_targets_and_llvms_are_crossed(self):
        self.write("corpus/a.ll", clean_module(1))
        llvms = ["19", "22"] if HAS_19 else ["22"]
        report = self.sweep("corpus", "-p", "gvn", "-p", "sroa,dce", "--codegen", "--target",
                            "aarch64,riscv64", "--llvm", ",".join(llvms), status=0)
        self.assertEqual([(r["llvm"], r["pipeline"], r["target"]) for r in report["results"]],
                         [(llvm, pipeline, target) for llvm in llvms
                          for pipeline in ("gvn", "sroa,dce") for target in ("aarch64", "riscv64")])
        [pasted] = self.sweep("corpus", "--", "llc", "-O0", "-mtriple=avr", status=0)["results"]
        self.assertEqual((pasted["command"], pasted["target"]), ("llc -O0 -mtriple=avr", "avr"))


class Running(SweepTest):
    def start_sweep(self, *words, **options):
        sweep = subprocess.Popen(["passblame", "sweep", *self.where, *words], cwd=self.folder,
                                 stdout=subprocess.DEVNULL,
                                 **{"stderr": subprocess.DEVNULL, **options})
        self.addCleanup(sweep.wait)
        self.addCleanup(sweep.kill)
        return sweep

    def add_victims(self, count):
        for number in range(count):
            self.write(f"corpus/v{number}.ll", VICTIMS.read_text() + f"; {number}\n")

    def stored(self):
        return sum(sweep["totals"]["inputs"] for sweep in self.json("sweeps").get("sweeps", []))

    def test_an_unchanged_module_runs_once(self):
        self.fill()
        self.assertEqual(self.sweep("corpus")["totals"]["cached"], 0)
        self.write("corpus/clean-0.ll", clean_module(7))
        self.assertEqual(self.sweep("corpus")["totals"]["cached"], 5)
        self.assertEqual(self.sweep("corpus", "--no-cache")["totals"]["cached"], 0)

    def test_a_sweep_resumes_and_keeps_even_its_hangs(self):
        self.add_victims(4)
        words = ["corpus", *striking("hang"), "--timeout", "0.2", "--checks", "verify", "-j", "1"]
        for ending, status in ((signal.SIGINT, 130), (signal.SIGKILL, -9)):
            before = self.stored()
            sweep = self.start_sweep(*words)
            eventually(lambda: self.stored() > before)
            sweep.send_signal(ending)
            self.assertEqual(sweep.wait(), status)
        [cut] = self.json("sweeps")["sweeps"]
        part = self.json("report", cut["id"])
        self.assertIn("incomplete", part["error"])

        whole = self.sweep(*words, status=1)
        self.assertEqual((whole["sweep"]["id"], whole["totals"]["finding"]), (cut["id"], 4))
        self.assertLessEqual({result["job_id"] for result in part["results"]},
                             {result["job_id"] for result in whole["results"]})

    def test_a_check_goes_ahead_of_a_sweep(self):
        self.add_victims(4)
        self.start_daemon("--jobs", "1", "--allow-plugin", FAULTS)
        sweep = self.start_sweep("corpus", *striking("sleep"), "--jobs", "4")
        queued = eventually(lambda: len(jobs := self.json("jobs")["jobs"]) == 4 and jobs)
        mine = self.check(VICTIMS, "--no-wait")["id"]
        self.passblame("cancel", queued[-1]["id"])
        self.assertEqual(self.json("wait", mine)["verdict"], "VERDICT_CLEAN")

        sweep.kill()
        eventually(lambda: [job["state"] for job in self.json("jobs")["jobs"]]
                   == ["JOB_STATE_DONE"] + ["JOB_STATE_CANCELLED"] * 4)

    def test_a_sweep_outlives_its_daemon(self):
        self.add_victims(3)
        words = ["corpus", *striking("hang"), "--timeout", "0.2", "--checks", "verify"]
        daemon = self.start_daemon("--jobs", "1", "--allow-plugin", FAULTS)
        sweep = self.start_sweep(*words, stderr=subprocess.PIPE)
        eventually(self.stored)
        daemon.kill()
        self.assertIn(b"the same command resumes", sweep.communicate()[1])
        self.assertEqual(sweep.returncode, 125)
        self.start_daemon("--allow-plugin", FAULTS)
        self.assertEqual(self.sweep(*words)["totals"]["finding"], 3)
        self.assertEqual(len(self.json("sweeps")["sweeps"]), 1)

    def test_a_terminal_gets_a_bar_and_an_estimate(self):
        self.add_victims(1)
        self.write("corpus/clean.ll", clean_module(1))
        screen, terminal = pty.openpty()
        self.start_sweep("corpus", *striking("sleep"), "-j", "2", stderr=terminal,
                         env={**os.environ, "TERM": "xterm", "NO_COLOR": "1"})
        eventually(lambda: b"left" in os.read(screen, 999))
        self.assertRegex(os.read(screen, 999).decode(),
                         r"\[#+-+\] 1/2 inputs, 0 with findings, about \d+ s left")
        os.close(terminal)
        os.close(screen)

    def test_the_nightly_unit_runs_a_named_sweep(self):
        self.fill()
        unit = (TESTS.parent / "deploy/passblame-sweep@.service").read_text()
        [command] = [line.split("=", 1)[1] for line in unit.splitlines()
                     if line.startswith("ExecStart=")]
        nights = [run("sh", "-c", command.replace("%i", "trunk"), cwd=self.folder,
                      env={"PATH": str(BIN), "XDG_DATA_HOME": str(self.folder),
                           "SWEEP": "corpus -p default<O2>"}, executable="/bin/sh")
                  for _ in range(2)]
        self.assertEqual([(night.returncode, night.stdout.splitlines()[0]) for night in nights],
                         [(1, "1 new group"), (0, "nothing new, 1 unchanged")])


class Shards(SweepTest):
    def dump(self):
        with closing(sqlite3.connect(self.db)) as db:
            return list(db.iterdump())

    def shard(self, index, count, *words):
        self.where = ["--db", f"{index}.db"]
        report = self.sweep("corpus", "--shard", f"{index}/{count}", *words)
        self.where = ["--db", self.db]
        return report

    def test_merged_shards_equal_the_whole(self):
        self.fill()
        self.write("corpus/broken.ll", "define oops")
        parts = [self.shard(index, 3) for index in range(3)]
        merged = self.json("import", "2.db", "0.db", "1.db", status=1)
        before = self.dump()
        self.assertEqual(self.json("import", "0.db", "1.db", "2.db"), merged)
        self.assertEqual(self.dump(), before)

        # Nothing that was imported answers a request.
        whole = self.sweep("corpus")
        self.assertEqual(sorted(sum(map(outcomes, parts), [])), outcomes(whole))
        self.assertEqual((groups(merged), outcomes(merged), merged["totals"]),
                         (groups(whole), outcomes(whole), whole["totals"]))

    def test_a_missing_shard_is_not_clean(self):
        for number in range(2):
            self.write(f"corpus/{number}.ll", clean_module(number))
        self.assertEqual({self.shard(index, 3)["verdict"] for index in range(3)}, {"VERDICT_CLEAN"})
        self.start_daemon()
        part = self.json("import", "0.db", "2.db", "--known", "/dev/null", status=125)
        self.assertIn("lacks shard 1 of 3", part["error"])
        self.assertEqual(self.json("import", "1.db", status=0)["sweep"]["id"], part["sweep"]["id"])

    def test_shards_of_different_corpora_do_not_merge(self):
        self.write("corpus/a.ll", clean_module(1))
        self.shard(0, 2)
        self.write("corpus/b.ll", clean_module(2))
        self.shard(1, 2)
        self.assertIn("2 sweeps", self.json("import", "0.db", "1.db", status=125)["notes"][0])

    def test_of_several_sweeps_one_with_a_finding_decides(self):
        self.fill()
        self.shard(0, 1)
        self.shard(1, 2)
        for order in (["0.db", "1.db"], ["1.db", "0.db"]):
            self.assertEqual(self.json("import", *order, status=1)["error"], "")

    def test_shards_that_share_a_daemon_need_no_import(self):
        self.fill()
        self.start_daemon()
        for index in range(2):
            self.sweep("corpus", "--name", "matrix", "--shard", f"{index}/2")
        report = self.json("report", "matrix", status=1)
        self.assertEqual((report["error"], report["totals"]["inputs"]), ("", 6))

    def test_import_refuses_what_is_no_shard(self):
        self.write("text.db", "not a database " * 99)
        self.write("empty.db", "")
        for name, reason in (("text.db", "text.db: file is not a database"),
                             ("empty.db", "holds no sweep"), ("none.db", "cannot read none.db")):
            self.assertIn(reason, self.json("import", name, status=125)["error"])

    def test_import_refuses_a_verdict_that_no_job_backs(self):
        self.fill()
        self.shard(0, 1)
        with closing(sqlite3.connect(self.folder / "0.db")) as db, db:
            db.execute("UPDATE entries SET verdict = 'clean'")
        self.assertIn("contradicts", self.json("import", "0.db", status=2)["error"])
        self.assertEqual(self.json("sweeps")["sweeps"][0]["state"], "SWEEP_STATE_INCOMPLETE")
