"""An output appears whole or not at all, and never in the place of something else."""

import fcntl
import os
import shutil
import sqlite3
import subprocess
from contextlib import closing

from disks import PRIVATE_MOUNTS, Disk, needs_mounts
from harness import BUG, FAULTS, VICTIMS, run
from sweeping import SweepTest, clean_module

LARGE = f'@a = global [{2 << 20} x i8] c"{"a" * (2 << 20)}"'


class Outputs(SweepTest):
    def assert_kept(self, name, *words, cause="is an input", **options):
        before = (self.folder / name).read_bytes()
        self.assertIn(cause, self.check("-o", name, *words, status=2, **options)["error"])
        self.assertEqual((self.folder / name).read_bytes(), before)

    def test_no_input_is_written_over(self):
        module = self.write("a.ll", clean_module(1))
        (self.folder / "soft.ll").symlink_to("a.ll")
        os.link(module, self.folder / "hard.ll")
        for name in ("a.ll", "./corpus/../a.ll", "soft.ll", "hard.ll"):
            self.assert_kept(name, "a.ll")
        with module.open() as stream:
            self.assert_kept("a.ll", "-", stdin=stream)
        self.write("a.prof", "f:1:1\n 1: 1\n")
        self.assert_kept("a.prof", "--", "opt", "-passes=sample-profile",
                         "-sample-profile-file=a.prof", "a.ll")
        shutil.copy(FAULTS, self.folder / "mine.so")
        self.assert_kept("mine.so", "a.ll", "--load-pass-plugin", "mine.so")

        self.write("it's a #1.h", "int f(void);\n")
        self.write("a.c", '#include "it\'s a #1.h"\nint f(void) { return 1; }\n')
        self.write("flags", "-O2 -g")
        command = ["--", "clang", "@flags", "-c", "a.c", "-o", "a.o"]
        for name in ("a.c", "it's a #1.h", "flags"):
            self.assert_kept(name, *command)
        run("clang", "-flto", "-c", "a.c", cwd=self.folder, check=True)
        self.assert_kept("a.o", "--lto", "full", "a.o")
        self.assertEqual(self.json("jobs")["jobs"], [])
        self.check("-o", "a.o", *command, status=0)

    def test_no_database_is_written_over(self):
        self.assertIn("is a database", self.check(VICTIMS, "-o", self.db, status=2)["error"])
        self.check(BUG, status=1)
        self.json("backup", "copy", status=0)
        self.assert_kept("copy", VICTIMS, cause="is a database")
        self.assertIn("is a database", self.json("backup", "db-journal", status=2)["error"])
        self.start_daemon()
        for name in ("db", "db-wal", "db-shm", "db-locks"):
            self.assertIn("is a database", self.check(VICTIMS, "-o", name, status=2)["error"])
        self.assertEqual(len(self.json("jobs")["jobs"]), 1)

    def test_the_folder_is_tested_before_the_work(self):
        for name in ("missing/out.bc", "corpus", "new/"):
            self.assertIn(f"cannot write {name}", self.check(BUG, "-o", name, status=125)["error"])
        self.check(VICTIMS, status=0)
        self.assertEqual(len(self.json("jobs")["jobs"]), 1)

    def test_links_modes_and_devices_stay_what_they_are(self):
        target = self.write("target", "old")
        target.chmod(0o640)
        (self.folder / "link").symlink_to("target")
        self.check(VICTIMS, "-S", "-o", "link", status=0)
        self.assertTrue((self.folder / "link").is_symlink())
        self.assertIn("define", target.read_text())
        self.assertEqual(target.stat().st_mode & 0o777, 0o640)
        os.mkfifo(self.folder / "pipe")
        with subprocess.Popen(["cat", self.folder / "pipe"], stdout=subprocess.PIPE) as reader:
            self.check(VICTIMS, "-S", "-o", "pipe", status=0)
            self.assertEqual(reader.stdout.read(), target.read_bytes())
        self.assertEqual(list(self.folder.glob("passblame-*")), [])

    @needs_mounts
    def test_a_file_that_is_mounted_is_written_in_place(self):
        outer, inner = self.write("outer", "old"), self.write("inner", "")
        run(*PRIVATE_MOUNTS, "sh", "-c", f'mount --bind {outer} {inner} && "$@"', "sh",
            "passblame", "check", *self.where, VICTIMS, "-S", "-o", inner, check=True)
        self.assertIn("define", outer.read_text())

    def test_the_folders_of_a_reproducer_are_made_only_with_it(self):
        finding = self.check(BUG, status=1)["findings"][0]["id"]
        self.json("repro", "ffff", "-o", "a/b/c", status=2)
        self.assertFalse((self.folder / "a").exists())
        for name in ("a/b/c", "d/.", "e/"):
            self.json("repro", finding, "-o", name, status=0)
            self.assertTrue((self.folder / name / "repro.sh").exists())

    def test_a_backup_is_no_stream(self):
        self.check(VICTIMS, status=0)
        self.assertIn("standard output", self.json("backup", "-", status=2)["error"])

    @needs_mounts
    def test_a_full_disk_leaves_what_was_there(self):
        disk = Disk(self, mib=1)
        (disk.outside / "out").write_text("old")
        finding = self.check(self.write("bug.ll", BUG.read_text() + LARGE))["findings"][0]["id"]
        self.write("large.ll", LARGE)
        self.json("backup", "roomy", status=0)
        for is_full, words in ((False, ["check", "large.ll", "-S", "-o", disk.path / "out"]),
                               (False, ["repro", finding, "-o", disk.path / "bug"]),
                               (True, ["backup", disk.path / "copy"])):
            if is_full:
                disk.fill()
            failed = disk.run("passblame", *words, *self.where)
            disk.clear()
            self.assertEqual(failed.returncode, 125, failed.stderr)
            self.assertIn("No space left", failed.stderr)
            self.assertEqual(os.listdir(disk.outside), ["out"])
        self.assertEqual((disk.outside / "out").read_text(), "old")

    def test_a_report_that_cannot_be_written_is_not_clean(self):
        failed = run("sh", "-c", '"$@" >/dev/full', "sh", "passblame", "check", *self.where,
                     VICTIMS, "--format", "junit")
        self.assertEqual(failed.returncode, 125)
        self.assertIn("No space left", failed.stderr)


class LiveDatabases(SweepTest):
    def setUp(self):
        super().setUp()
        self.fill()
        for shard in range(2):
            self.where = ["--db", f"shard-{shard}.db"]
            self.sweep("corpus", "--shard", f"{shard}/2")
        self.db = self.folder / "all.db"
        self.where = ["--db", "all.db"]

    def is_locked(self):
        """SQLite holds these bytes for as long as it has a database open."""
        with self.db.open("r+b") as file:
            try:
                fcntl.lockf(file, fcntl.LOCK_EX | fcntl.LOCK_NB, 510, 0x40000002)
            except OSError:
                return True
        return False

    def test_a_glob_may_take_in_the_destination(self):
        self.sweep("corpus/victims.ll", status=0)
        report = self.json("import", "all.db", *self.folder.glob("shard-*"), status=1)
        self.assertEqual((report["totals"]["entries"], report["notes"]), (6, []))
        self.assertIn("imported into", self.json("import", "./all.db", status=2)["error"])
        self.assertEqual(len(self.json("sweeps")["sweeps"]), 2)
        self.assertEqual(self.sql("PRAGMA integrity_check"), [("ok",)])

    def test_the_locks_stay_when_the_database_is_named_as_an_input(self):
        self.sweep("corpus/victims.ll", status=0)
        for number in range(200):
            self.write(f"corpus/deep/{number}.ll", clean_module(number))
        # Its output fills the pipe, so it waits with the database open.
        for words in (["sweep", "all.db", "corpus"], ["import", "all.db", "shard-0.db", "copy"]):
            with subprocess.Popen(["passblame", *words, *self.where, "--format", "json"],
                                  cwd=self.folder, stdout=subprocess.PIPE, pipesize=4096,
                                  stderr=subprocess.DEVNULL) as client:
                client.stdout.read(1)
                self.assertTrue(self.is_locked(), words)
                client.stdout.read()
            self.passblame("backup", "copy")

    def test_a_source_that_is_in_use_or_was_cut_off(self):
        with closing(sqlite3.connect(self.folder / "shard-0.db")) as live:
            # Only the WAL has this, and the next change is never committed.
            live.execute("UPDATE entries SET path = 'committed'")
            live.commit()
            for suffix in ("", "-wal"):
                run("cp", f"shard-0.db{suffix}", f"corpus/deep/cut.db{suffix}", cwd=self.folder)
            live.execute("UPDATE entries SET path = 'uncommitted'")
            for source in ("shard-0.db", "corpus/deep/cut.db"):
                self.where = ["--db", f"from-{os.path.basename(source)}"]
                results = self.json("import", source)["results"]
                self.assertEqual({result["path"] for result in results}, {"committed"})
        self.assertCountEqual(os.listdir(self.folder / "corpus/deep"),
                              ["same-bug.ll", "cut.db", "cut.db-wal"])
