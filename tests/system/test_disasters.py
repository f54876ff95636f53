"""Power cuts, full disks and kills, with gc and backup at work."""

import itertools
import json
import os
import random
import shutil
import sqlite3
import subprocess
import threading
import time
import unittest
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import grpc
from api import Api, messages
from disks import Disk, needs_mounts
from harness import BUG, FAULTS, HANG, eventually, run
from sweeping import SweepTest, clean_module


def bulky_module(number, kib):
    """Its comment does not compress below half."""
    return clean_module(number) + "; " + random.Random(number).randbytes(kib << 9).hex()


class Disasters(SweepTest):
    def assert_sound(self, path):
        with closing(sqlite3.connect(path)) as db:
            self.assertEqual(db.execute("PRAGMA integrity_check").fetchall(), [("ok",)])
            self.assertEqual(db.execute("PRAGMA foreign_key_check").fetchall(), [])

    def store_garbage(self, disk, count, kib):
        """Leaves a database on `disk` with jobs that are a year old."""
        for number in range(count):
            self.write(f"corpus/deep/{number}.ll", bulky_module(10**6 + number, kib))
        self.write("corpus/deep/bug.ll", BUG.read_text() + "; old" * 99)
        self.sweep("corpus/deep", status=1)
        shutil.rmtree(self.folder / "corpus/deep")
        self.age()
        for table in ("entries", "shards", "sweeps"):
            self.sql(f"DELETE FROM {table}")
        self.sql("DELETE FROM tallies WHERE sweep != 0")
        for name in ("db", "db-reserve"):
            if (self.folder / name).exists():
                shutil.move(self.folder / name, disk.outside)
        self.db = disk.path / "db"
        self.where = ["--db", self.db]

    @unittest.skipIf(os.geteuid() or not shutil.which("mkfs.ext4"), "needs root and mkfs.ext4")
    def test_a_power_cut(self):
        image = self.folder / "image"
        run("mkfs.ext4", image, "32M", check=True)
        disk = Disk(self, image=image)
        self.db = disk.path / "db"
        api = Api(self, "--jobs", "1", "--allow-plugin", FAULTS, launcher=disk.launcher)
        run("sync", "--file-system", disk.outside, check=True)

        def cut(name):
            """The image has only what has reached the device."""
            after = Disk(self, image=shutil.copy(image, self.folder / name))
            return lambda *words: json.loads(
                after.run("passblame", *words, "--db", after.path / "db", "--format=json").stdout)

        done = self.check(BUG, status=1)
        self.assertEqual(cut("check")("wait", done["job_id"]), done)
        self.fill()
        swept = self.sweep("corpus", status=1)
        self.assertEqual(cut("sweep")("report", swept["sweep"]["id"]).get("totals"),
                         swept["totals"])
        self.submit(*HANG)
        queued = api.submit(arguments=["-O1"]).id
        self.assertEqual(cut("submit")("show", queued).get("id"), queued)

    @needs_mounts
    def test_gc_makes_room_on_a_full_disk(self):
        for has_daemon in (False, True):
            with self.subTest(has_daemon=has_daemon):
                self.setUp()
                disk = Disk(self, mib=64)
                self.store_garbage(disk, 10, 4096)
                if has_daemon:
                    self.start_daemon(launcher=disk.launcher)
                disk.fill()
                new = self.write("new.ll", bulky_module(1, 2048))
                refused = disk.run("passblame", "check", *self.where, new, "--retry", "0")
                self.assertIn("passblame gc", refused.stderr)
                disk.fill()
                collected = disk.run("passblame", "gc", *self.where, "--keep", "30d")
                self.assertIn("10 jobs", collected.stdout, collected.stderr)
                self.assertLess((disk.outside / "db").stat().st_size, 1 << 20)
                self.assertEqual(disk.run("passblame", "check", *self.where, new).returncode, 0)

    @needs_mounts
    def test_the_room_for_gc_outlasts_a_disk_that_stays_full(self):
        disk = Disk(self, mib=8)
        self.store_garbage(disk, 10, 64)
        for words in (*[["jobs"]] * 20, ["gc", "--keep", "30d"], ["jobs"], ["gc", "--keep", "0d"]):
            disk.fill()
            done = disk.run("passblame", *words, *self.where)
            self.assertEqual(done.returncode, 0, (words, done.stderr))

    @needs_mounts
    def test_all_at_once_under_load(self):
        disk = Disk(self, mib=96)
        self.store_garbage(disk, 150, 64)
        address, inputs = f"unix:{self.folder}/socket", 150
        for number in range(inputs):
            self.write(f"corpus/{number}.ll", clean_module(-number - 1) if number % 10
                       else f"{BUG.read_text()}; sweep {number}")
        api = Api(self, listen=address, launcher=disk.launcher)
        numbers, acknowledged, enough = itertools.count(), {}, threading.Event()

        def client():
            while not enough.is_set():
                number = next(numbers)
                module = bulky_module(number, 16) if number % 5 else f"{BUG.read_text()}; {number}"
                acknowledged[number] = api.submit_until_accepted(
                    module.encode(), str(number), pause=0.02, arguments=["-O2"])
                time.sleep(0.4)

        def sweeper():
            """Runs one sweep after another, each until it is complete."""
            reports = []
            while not enough.is_set() or not reports[-1].get("totals", {}).get("entries"):
                reports.append(self.json("sweep", "corpus", "--name", "night", "--no-cache"))
            return reports

        def in_background(*words):
            return subprocess.Popen(["passblame", *words, *self.where, "--retry", "0"],
                                    stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)

        chance, daemon, others = random.Random(int(os.environ.get("SEED", 15))), api.daemon, []
        events = ["gc", "backup", "kill", "fill"] * 5
        chance.shuffle(events)
        with ThreadPoolExecutor(9) as pool:
            clients, sweeps = [pool.submit(client) for _ in range(8)], pool.submit(sweeper)
            try:
                eventually(lambda: self.json("sweeps")["sweeps"])
                for number, event in enumerate(events):
                    time.sleep(chance.uniform(0, 0.4))
                    if chance.random() < 0.5:
                        disk.clear()
                    if event == "gc":
                        others.append(in_background("gc", "--keep", "30d"))
                    elif event == "backup":
                        others.append(in_background("backup", self.folder / f"backup-{number}"))
                    elif event == "fill":
                        disk.fill()
                    else:
                        daemon.kill()
                        daemon.wait()
                        daemon = self.start_daemon(listen=address, launcher=disk.launcher)
            finally:
                disk.clear()
                enough.set()
        for each in (*clients, sweeps):
            each.result()
        for process in others:
            process.wait()

        totals = sweeps.result()[-1]["totals"]
        self.assertEqual((totals["clean"], totals["finding"]), (inputs * 9 // 10, inputs // 10))
        self.assertEqual({sweep["state"] for sweep in self.json("sweeps")["sweeps"]},
                         {"SWEEP_STATE_COMPLETE"})
        grpc.channel_ready_future(api.channel).result(30)
        for number, job in acknowledged.items():
            self.assertEqual(api.wait(job)["verdict"],
                             "VERDICT_CLEAN" if number % 5 else "VERDICT_FINDING")
        api.rpc.CollectGarbage(messages.Retention(since={"seconds": int(time.time()) - 86400}))
        self.assertEqual(self.json("groups"), self.json("groups", "--since", "2000-01-01"))
        self.stop_daemon(daemon)
        for path in disk.outside.glob("db*"):
            shutil.copy(path, self.folder)
        self.db = self.folder / "db"
        self.assertCountEqual(self.sql("SELECT id FROM jobs WHERE path = '<stdin>'"),
                              [(job,) for job in acknowledged.values()])
        self.assertEqual(self.sql("SELECT path FROM jobs WHERE path LIKE '%deep%'"), [])
        for path in (self.db, *self.folder.glob("backup-*")):
            self.assert_sound(path)
