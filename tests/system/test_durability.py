"""An acknowledged job is a promise."""

import itertools
import random
import signal
import subprocess
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import grpc
from api import Api
from disks import Disk, needs_mounts
from harness import BUG, FAULTS, HANG, Test, blame, eventually, run
from sweeping import clean_module


class Durability(Test):
    def setUp(self):
        super().setUp()
        self.socket = f"unix:{self.folder}/socket"

    def test_fifty_kills_under_load(self):
        api = Api(self, listen=self.socket)
        numbers, acknowledged, enough = itertools.count(), {}, threading.Event()

        def client():
            while not enough.is_set():
                number = next(numbers)
                module = clean_module(number) if number % 5 else f"{BUG.read_text()}; {number}"
                acknowledged[number] = api.submit_until_accepted(
                    module.encode(), str(number), pause=0.01, arguments=["-O2"])
                time.sleep(0.03)

        chance, daemon, cut_short = random.Random(7), api.daemon, 0
        with ThreadPoolExecutor(4) as pool:
            clients = [pool.submit(client) for _ in range(4)]
            try:
                for _ in range(50):
                    before = len(acknowledged)
                    eventually(lambda: len(acknowledged) > before)
                    time.sleep(chance.uniform(0, 0.08))
                    daemon.kill()
                    daemon.wait()
                    cut_short += bool(self.sql("SELECT 1 FROM jobs WHERE result IS NULL"))
                    daemon = self.start_daemon(listen=self.socket)
            finally:
                enough.set()
        for each in clients:
            each.result()

        self.assertGreater(cut_short, 0)
        self.json("jobs", status=0)
        grpc.channel_ready_future(api.channel).result(30)
        for number, job in acknowledged.items():
            self.assertEqual(api.wait(job)["verdict"],
                             "VERDICT_CLEAN" if number % 5 else "VERDICT_FINDING")
        self.assertCountEqual(self.sql("SELECT id FROM jobs"),
                              [(job,) for job in acknowledged.values()])
        self.assertEqual(self.sql("SELECT count(*) FROM results"), [(len(acknowledged),)])
        self.assertEqual(self.sql("PRAGMA integrity_check"), [("ok",)])
        self.assertEqual(self.sql("PRAGMA foreign_key_check"), [])

    def test_a_retry_makes_no_second_job(self):
        api = Api(self)
        first, again, other = (api.submit(key=key).id for key in "aab")
        self.assertEqual(first, again)
        self.assertCountEqual(self.sql("SELECT id FROM jobs"), [(first,), (other,)])

    def test_recovered_jobs_share_results_and_follow_the_new_rules(self):
        daemon = self.start_daemon("--jobs", "1", "--allow-plugin", FAULTS)
        hanging = self.submit(*HANG)
        jobs = [self.submit(BUG) for _ in range(2)]
        daemon.kill()
        daemon.wait()
        self.start_daemon("--jobs", "1")
        self.assertIn("--allow-plugin", self.json("wait", hanging, status=125)["error"])
        self.assertEqual([self.json("wait", job, status=1)["cached"] for job in jobs],
                         [False, True])

    def test_a_client_outwaits_a_restart(self):
        options = ["--allow-plugin", FAULTS]
        with subprocess.Popen(["passblame", "check", "--server", self.socket, *HANG,
                               "--timeout", "1"], stdout=subprocess.PIPE, text=True) as client:
            daemon = self.start_daemon(*options, listen=self.socket)
            self.await_pass(eventually(lambda: self.json("jobs")["jobs"])[0]["id"])
            daemon.kill()
            daemon.wait()
            self.start_daemon(*options, listen=self.socket)
            self.assertIn("fault-module", client.stdout.read())
        self.assertEqual(client.returncode, 1)
        self.assertEqual(len(self.json("jobs")["jobs"]), 1)

    def test_sigterm_lets_the_running_job_finish_and_keeps_the_queue(self):
        api = Api(self, "--jobs", "1", "--allow-plugin", FAULTS, drain=200)
        running, queued = self.submit(*HANG, "--timeout", "1"), self.submit(BUG)
        self.await_pass(running)
        api.daemon.send_signal(signal.SIGTERM)
        self.logged("stopping;")
        api.assert_refused("UNAVAILABLE", "", api.submit)
        self.assertEqual(api.daemon.wait(), 0)
        self.where = ["--db", self.db]
        self.assertEqual(blame(self.json("wait", running))[0][:2], ("HANG", "fault-module"))
        self.assertEqual(self.state(queued), "QUEUED")
        self.start_daemon()
        self.json("wait", queued, status=1)

    @needs_mounts
    def test_a_full_disk(self):
        disk = Disk(self, mib=8)
        self.db = disk.path / "db"
        self.start_daemon("--jobs", "1", "--allow-plugin", FAULTS, launcher=disk.launcher)
        earlier = self.check(BUG, status=1)["job_id"]
        promised = self.submit(*HANG, "--timeout", "1")
        disk.fill()

        new = self.write("new.ll", clean_module(1))
        self.assertIn("disk is full", self.check(new, "--retry", "0", status=125)["error"])
        self.logged(f"job={promised} cannot")
        self.json("wait", earlier, status=1)
        disk.clear()
        self.json("wait", promised, status=1)
        self.check(new, status=0)
        self.db = self.folder / "copy"
        self.json("backup", self.db, status=0)
        self.assertEqual(self.sql("PRAGMA integrity_check"), [("ok",)])
        self.assertEqual(self.sql("SELECT count(*) FROM jobs"), [(3,)])

    def test_a_newer_database_is_refused_untouched(self):
        self.check(BUG, status=1)
        self.sql("PRAGMA user_version = 999")
        before = self.db.read_bytes()
        refused = run("passblamed", "--listen", self.socket, "--db", self.db)
        self.assertEqual(refused.returncode, 1)
        self.assertIn("newer passblame", refused.stderr)
        self.assertEqual(self.db.read_bytes(), before)
