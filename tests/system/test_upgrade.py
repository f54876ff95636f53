"""What an earlier release has stored opens, whole."""

import json
import sqlite3
from contextlib import closing

from harness import TESTS, Test


class Upgrade(Test):
    def assertHolds(self, new, old):
        """Later releases may add fields."""
        if isinstance(old, dict):
            for name in old:
                self.assertHolds(new[name], old[name])
        elif isinstance(old, list):
            self.assertEqual(len(new), len(old))
            for pair in zip(new, old):
                self.assertHolds(*pair)
        else:
            self.assertEqual(new, old)

    def restore(self, schema):
        with closing(sqlite3.connect(self.db)) as db:
            db.executescript((TESTS / f"inputs/schema-{schema}.sql").read_text())

    def test_schema_2(self):
        self.restore(2)
        answers = json.loads((TESTS / "inputs/schema-2-answers.json").read_text())
        for command, old in answers.items():
            self.assertHolds(self.json(*command.split()), old)
        [group] = answers["groups"]["groups"]
        self.assertEqual(len(self.json("findings", "--function", "count_quiet")["findings"]), 1)
        self.assertTrue(self.json("repro", group["id"], "-o", self.folder / "bug")["cached"])

    def test_a_stored_sweep_that_failed_its_gate_is_no_baseline(self):
        self.restore(2)
        # An earlier night, which had no findings.
        self.sql("INSERT INTO sweeps SELECT -1, 'e0', name, 'e0', shard_count, definition, totals "
                 "FROM sweeps")
        self.sql("INSERT INTO shards (id, sweep, position, state, owner) "
                 "VALUES ('e0', -1, 0, 'complete', 0)")
        self.sql("UPDATE groups SET url = ''")
        self.assertEqual([sweep["accepted"] for sweep in self.json("sweeps")["sweeps"]],
                         [False, True])

    def test_schema_1(self):
        self.restore(1)
        old = json.loads((TESTS / "inputs/schema-1-jobs.json").read_text())
        self.assertHolds(self.json("jobs"), old)

        [group] = self.json("groups", "--pass", "instcombine")["groups"]
        self.assertEqual((group["count"], group["first_seen"], group["last_seen"]),
                         (1, old["jobs"][2]["created_at"], old["jobs"][1]["created_at"]))
        summary = self.json("repro", group["example"]["finding"]["id"], "-o", self.folder / "bug")
        self.assertTrue(summary["cached"])
