"""Nothing waits for ever, and nothing is left behind."""

import os
import signal
import sqlite3
import subprocess
import time
from contextlib import closing
from pathlib import Path

from api import Api
from harness import (BUG, FAULTS, HANG, VICTIMS, Test, blame, children, descendants, eventually,
                     is_running, without_call)


class Stalls(Test):
    def test_the_default_limits_fit_the_machine(self):
        api = Api(self)
        machine = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE") >> 20
        api.assert_refused("INVALID_ARGUMENT", "--max-timeout", api.submit, timeout_seconds=3601)
        api.assert_refused("INVALID_ARGUMENT", "--max-memory-mib", api.submit,
                           memory_limit_mib=machine + 1)
        self.where = ["--db", self.db]
        self.check(VICTIMS, "--timeout", "7200", status=0)

    def test_a_request_that_names_no_limit_is_over_none(self):
        self.start_daemon("--max-timeout", "20", "--max-memory-mib", "1000")
        report = self.check(BUG, status=1)
        request = self.json("show", report["job_id"])["request"]
        self.assertEqual((request["timeout_seconds"], request["memory_limit_mib"]), (20, 1000))
        self.json("sweep", VICTIMS, status=0)
        self.json("pipeline", status=0, stdin=subprocess.DEVNULL)
        self.check("--", "clang", "-O2", "-c", self.write("a.c", "int f() { return 1; }"), status=0)

    def test_a_reader_does_not_wait_for_a_writer(self):
        api = Api(self)
        report = self.check(BUG, status=1)
        with closing(sqlite3.connect(self.db)) as blocker:
            # Its client is gone, which a reader would like to note.
            blocker.execute("INSERT INTO jobs SELECT NULL, 'ab', 'queued', 12345, path, module, "
                            "llvm, request, 0, NULL, 0, 0, NULL, '' FROM jobs")
            blocker.commit()
            blocker.execute("BEGIN IMMEDIATE")
            blocked = api.rpc.Upload.future(iter([]))
            time.sleep(0.2)
            for self.where in (self.where, ["--db", self.db]):
                for words in (["jobs"], ["show", "ab"], ["groups"], ["show", report["job_id"]],
                              ["gc", "--keep", "0h", "--dry-run"], ["toolchains"]):
                    self.json(*words, status=0)
            self.assertFalse(blocked.done())
        blocked.result()
        self.assertEqual(self.state("ab"), "CANCELLED")

    def test_a_worker_that_never_says_hello(self):
        worker = self.write("passblame-worker-mute", "#!/bin/sh\ntrap '' TERM\nsleep 600\n")
        worker.chmod(0o755)
        daemon = self.start_daemon("--worker-dir", self.folder)
        with subprocess.Popen(["passblame", "check", *self.where, "--llvm", "mute", VICTIMS],
                              stderr=subprocess.PIPE, text=True) as client:
            mute = eventually(lambda: [pid for pid in descendants(daemon.pid)
                                       if Path(f"/proc/{pid}/comm").read_text() == "sleep\n"])
            finding = self.check("--", "opt", "-O2", BUG, status=1)["findings"][0]["id"]
            self.json("repro", finding, "-o", self.folder / "bug", status=0)
            self.assertIsNone(client.poll())
            self.assertIn("did not answer", client.stderr.read())
        self.assertEqual(client.returncode, 125)
        eventually(lambda: not any(map(is_running, mute)))

    def test_an_idle_worker_exits(self):
        daemon = self.start_daemon("--max-idle", "1")
        for module, status in ((BUG, 1), (VICTIMS, 0)):
            self.check(module, status=status)
            eventually(lambda: not children(daemon.pid))

    def test_a_kernel_without_pidfd_open(self):
        self.check("--", "clang", "-O2", "-c", self.write("a.c", "int f() { return 1; }"),
                   status=0, preexec_fn=lambda: without_call("pidfd_open"))

    def test_a_kernel_without_landlock(self):
        words = ["repro", self.check(BUG)["findings"][0]["id"], "-o", self.folder / "bug"]
        options = {"preexec_fn": lambda: without_call("landlock_create_ruleset")}
        self.assertIn("--no-sandbox", self.json(*words, status=125, **options)["error"])
        self.json(*words, "--no-sandbox", status=0, **options)

    def test_names_that_the_demangler_cannot_take(self):
        def base36(number):
            return "0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZ"[number]

        doubling = "_Z1f1AIiiE" + "".join(f"S_IS{base36(n)}_S{base36(n)}_E" for n in range(35))
        for name, readable in (("_Z1f" + "P" * 100_000 + "i", {}), (doubling, {}),
                               ("_Z1fPi", {"_Z1fPi": "f(int*)"})):
            module = self.write("in.ll", BUG.read_text().replace("@count_quiet", "@" + name))
            report = self.check(module, status=1)
            self.assertEqual(blame(report), [("VERIFIER", "instcombine", name)])
            self.assertEqual(report["findings"][0]["demangled"], readable)
            self.json("repro", report["findings"][0]["id"], "-o", self.folder / str(len(name)),
                      status=0)


class Signals(Test):
    def assert_leaves_nothing(self, words, program):
        """Sends each signal while `program` runs."""
        def started():
            try:
                found = descendants(client.pid)
                return any(Path(f"/proc/{pid}/comm").read_text().startswith(program)
                           for pid in found) and found
            except OSError:
                return False

        work = self.folder / "work"
        work.mkdir()
        for ending in (signal.SIGINT, signal.SIGHUP, signal.SIGTERM):
            with subprocess.Popen(["passblame", *self.where, *words], cwd=work,
                                  env={**os.environ, "TMPDIR": str(work),
                                       "PASSBLAME_WORKER_DIR": str(self.folder)}) as client:
                others = eventually(started)
                client.send_signal(ending)
                self.assertEqual(client.wait(30), 130)
            eventually(lambda: not any(map(is_running, others)))
            self.assertEqual(os.listdir(work), [])

    def test_repro(self):
        finding = self.check(*HANG, "--timeout", "1")["findings"][0]["id"]
        self.assert_leaves_nothing(
            ["repro", finding, "-o", "bug", "--load-pass-plugin", FAULTS], "opt")

    def test_bisect(self):
        self.assert_leaves_nothing(
            ["bisect", "--test", "timeout 600 sleep 600; : {}", VICTIMS], "sleep")

    def test_check_while_a_worker_starts(self):
        self.write("passblame-worker-mute", "#!/bin/sh\nsleep 600\n").chmod(0o755)
        self.assert_leaves_nothing(["check", "--llvm", "mute", VICTIMS], "sleep")

    def test_check_while_clang_runs(self):
        os.mkfifo(self.folder / "never.h")
        source = self.write("a.c", '#include "never.h"')
        self.assert_leaves_nothing(["check", "--", "clang", "-c", source], "clang")

    def test_sighup_drains_the_daemon_except_under_nohup(self):
        daemon = self.start_daemon("--allow-plugin", FAULTS, drain=200)
        self.await_pass(job := self.submit(*HANG, "--timeout", "1"))
        daemon.send_signal(signal.SIGHUP)
        self.assertEqual(daemon.wait(), 0)
        daemon = self.start_daemon(launcher=["nohup"], stdout=subprocess.DEVNULL)
        daemon.send_signal(signal.SIGHUP)
        self.assertEqual(self.state(job), "DONE")
        self.check(VICTIMS, status=0)
