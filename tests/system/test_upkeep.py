"""gc and backup."""

import os
import queue
import random
import sqlite3
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

from api import Api, messages
from harness import BUG, FAULTS, HANG, TESTS, VICTIMS, eventually
from sweeping import SweepTest, clean_module, groups


class Upkeep(SweepTest):
    def counts(self):
        return [self.sql(f"SELECT count(*) FROM {table}")[0][0]
                for table in ("sweeps", "jobs", "findings", "files")]

    def test_the_smallest_example_of_a_failing_group_stays(self):
        self.fill()
        for module in ("deep/same-bug", "bug", "victims"):
            self.check(f"corpus/{module}.ll")
        self.age()
        self.check(self.write("recent.ll", clean_module(9)))
        self.start_daemon()
        self.assertEqual(self.json("gc", "--keep", "30d", "--dry-run", status=0)["jobs"], 2)
        self.assertEqual(self.counts(), [0, 4, 2, 4])
        self.assertEqual(self.json("gc", "--keep", "30d", status=0)["examples_kept"], 1)
        self.assertEqual(self.counts(), [0, 2, 1, 2])
        [group] = self.json("groups")["groups"]
        self.assertEqual(group["example"]["job"]["request"]["module"]["name"], "corpus/bug.ll")
        self.json("repro", group["example"]["finding"]["id"], "-o", "bug", status=0)
        self.assertFalse(self.check("corpus/victims.ll", status=0)["cached"])

    def test_a_group_that_has_since_run_clean_goes(self):
        words = [VICTIMS, "--load-pass-plugin", FAULTS, "-p", "fault-module<crash;leaf>"]
        self.check(*words, status=1)
        self.check(*words, "--no-cache", status=1)
        self.sql("UPDATE results SET verdict = 'clean' WHERE id = (SELECT max(id) FROM results)")
        self.sql("DELETE FROM sightings WHERE job = 2")
        self.age()
        self.json("gc", "--keep", "30d", status=0)
        self.assertEqual((self.counts(), self.json("groups")["groups"]), ([0, 0, 0, 0], []))

    def test_a_reproducer_stays_and_an_old_clean_run_proves_nothing(self):
        self.fill()
        larger = self.check("corpus/deep/same-bug.ll")["findings"][0]["id"]
        self.json("repro", larger, "-o", "bug", status=0)
        for _ in range(2):
            self.check("corpus/bug.ll", "--no-cache")
        self.sql("UPDATE results SET verdict = 'clean' WHERE id = 3")
        self.sql("DELETE FROM sightings WHERE job = 3")
        self.sql("UPDATE jobs SET finished_at = 0 WHERE number = 3")
        self.assertEqual(self.json("gc", "--keep", "0h", status=0)["examples_kept"], 2)
        self.assertTrue(self.json("repro", larger, "-o", "again", status=0)["cached"])

    def test_a_fresh_upload_stays(self):
        Api(self).upload(b"its job is about to follow")
        self.assertEqual(self.json("gc", "--keep", "0h", status=0)["files"], 0)

    def test_a_missing_database_is_not_made(self):
        self.where = []
        for words in (["gc", "--keep", "1d"], ["backup", "copy.db"]):
            refused = self.json(*words, status=2, env={**os.environ, "XDG_DATA_HOME": self.folder})
            self.assertIn("there is no database", refused["error"])

    def test_baselines_and_unfinished_jobs_stay(self):
        self.fill()
        self.start_daemon("--allow-plugin", FAULTS)
        *_, last = [self.sweep("corpus", "--name", "night") for _ in range(3)]
        hanging = self.submit(*HANG)
        self.age()
        self.assertEqual(self.json("gc", "--keep", "0h", status=0)["sweeps"], 1)
        self.assertEqual(groups(self.json("report", "night")), groups(last))
        self.json("compare", "night~1", "night", status=0)
        self.assertIn(self.state(hanging), ("QUEUED", "RUNNING"))
        self.assertEqual(self.sql("PRAGMA foreign_key_check"), [])

    def test_what_a_running_sweep_holds_stays(self):
        api = Api(self, "--allow-plugin", FAULTS)
        module, later = api.upload(VICTIMS.read_bytes()), api.upload(clean_module(1).encode())
        steps = queue.Queue()
        steps.put(messages.SweepStep(start={"sweep": {"plan": "a", "inputs": 2, "shard_count": 1}}))
        stream = api.rpc.RunSweep(iter(steps.get, None))
        self.addCleanup(steps.put, None)
        # The first job is in no entry until the second has ended.
        steps.put(messages.SweepStep(input={"entries": [
            {"request": {"module": module, "arguments": ["-O1"]}},
            {"request": {"module": module, "arguments": ["-p=" + HANG[-1]],
                         "plugins": [FAULTS]}}]}))
        eventually(lambda: self.sql("SELECT 1 FROM results"))
        # The sweep, and the upload of its next input, are two hours old.
        for table, column in (("files", "created_at"), ("shards", "started_at")):
            self.sql(f"UPDATE {table} SET {column} = {column} - 7200000000")
        removed = self.json("gc", "--keep", "0h", "--keep-sweeps", "0", status=0)
        self.assertEqual((removed["sweeps"], removed["jobs"], removed["files"]), (0, 0, 0))
        self.json("cancel", self.sql("SELECT id FROM jobs WHERE result IS NULL")[0][0])
        steps.put(messages.SweepStep(input={"entries": [
            {"position": 1, "request": {"module": later, "arguments": ["-O1"]}}]}))
        steps.put(None)
        self.assertEqual(sum(len(progress.finished) for progress in stream), 3)
        self.assertEqual(self.json("sweeps")["sweeps"][0]["state"], "SWEEP_STATE_COMPLETE")

    def test_the_baseline_of_a_running_sweep_stays(self):
        self.write("corpus/a.ll", clean_module(1))
        self.start_daemon("--allow-plugin", FAULTS)
        for name in ("main", ""):
            old = self.sweep("corpus", "--name", name, status=0)["sweep"]["id"]
            with ThreadPoolExecutor() as pool:
                new = pool.submit(self.sweep, *HANG, "--baseline", name or old)
                [(job,)] = eventually(lambda: self.sql("SELECT id FROM jobs WHERE result IS NULL"))
                self.json("gc", "--keep", "0h", "--keep-sweeps", "0", status=0)
                self.json("cancel", job)
            self.assertEqual(new.result()["baseline"]["id"], old)
        self.assertEqual(self.json("gc", "--keep", "0h", "--keep-sweeps", "0")["sweeps"], 2)

    def test_the_file_shrinks_even_if_an_earlier_release_made_it(self):
        with closing(sqlite3.connect(self.db)) as db:
            db.executescript((TESTS / "inputs/schema-2.sql").read_text())
        noise = random.Random(1).randbytes(4 << 20).hex()
        self.check(self.write("large.ll", f"{clean_module(1)}; {noise}"), status=0)
        self.age()
        before = self.db.stat().st_size
        promised = self.json("gc", "--keep", "30d", "--dry-run", status=0)
        removed = self.json("gc", "--keep", "30d", status=0)
        for name in ("sweeps", "jobs", "findings", "files", "examples_kept"):
            self.assertEqual(promised[name], removed[name])
        shrunk = before - self.db.stat().st_size
        for size in (int(promised["bytes"]), int(removed["bytes"]), shrunk):
            self.assertAlmostEqual(size / (4 << 20), 1.05, delta=0.1)

    def test_a_backup_of_a_daemon_at_work(self):
        self.start_daemon("--allow-plugin", FAULTS)
        report = self.check(BUG, status=1)
        self.await_pass(self.submit(*HANG))
        self.json("backup", "remote.db", status=0)
        self.where = ["--db", self.db]
        self.json("backup", "local.db", status=0)
        self.assertIn("exists", self.json("backup", self.db, status=2)["error"])
        for copy in ("remote.db", "local.db"):
            self.where = ["--db", copy]
            self.assertEqual(self.json("wait", report["job_id"], status=1), report)
            self.assertTrue(self.check(BUG, status=1)["cached"])
