"""gc and backup."""

import os

from api import Api
from harness import BUG, FAULTS, HANG, VICTIMS
from sweeping import SweepTest, clean_module, groups


class Upkeep(SweepTest):
    def age(self):
        """Makes what is stored a year old."""
        year = 365 * 86400 * 10**6
        self.sql(f"UPDATE jobs SET finished_at = finished_at - {year}")
        self.sql(f"UPDATE files SET created_at = created_at - {year}")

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
