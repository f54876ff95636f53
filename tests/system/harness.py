"""Runs the real programs, which CTest puts on PATH beside LLVM 22's tools."""

import ctypes
import errno
import json
import os
import shutil
import signal
import sqlite3
import subprocess
import tempfile
import time
import unittest
from contextlib import closing
from pathlib import Path

TESTS = Path(__file__).resolve().parent.parent
VICTIMS = TESTS / "inputs/victims.ll"
BUG = TESTS / "cases/verify/instcombine-fpmath-select-late-in-o2/input.ll"
FAULTS = os.environ["FAULTS"]
AMBUSH = Path(FAULTS).with_name("ambush.so")
BIN = Path(shutil.which("passblame")).parent
HAS_19 = (BIN / "passblame-worker-19").exists()
HANG = [VICTIMS, "--load-pass-plugin", FAULTS, "-p", "fault-module<hang;leaf>"]


def run(*command, **options):
    return subprocess.run([str(word) for word in command], capture_output=True,
                          timeout=300, **{"text": True, **options})


def eventually(probe, seconds=30):
    """The first true answer of `probe`."""
    deadline = time.monotonic() + seconds
    while not (answer := probe()):
        if time.monotonic() > deadline:
            raise AssertionError("waited in vain")
        time.sleep(0.05)
    return answer


def children(pid):
    return [int(child) for task in Path(f"/proc/{pid}/task").glob("*/children")
            for child in task.read_text().split()]


def descendants(pid):
    return [each for child in children(pid) for each in (child, *descendants(child))]


def is_running(pid):
    try:
        return Path(f"/proc/{pid}/stat").read_text().rsplit(")", 1)[1].split()[0] != "Z"
    except OSError:
        return False


def without_call(name, *conditions):
    """Makes a system call fail in this process, as in a kernel that lacks it."""
    allow, refuse = 0x7fff0000, 0x50000 | errno.ENOSYS
    library = ctypes.CDLL("libseccomp.so.2")
    library.seccomp_init.restype = ctypes.c_void_p
    rules = ctypes.c_void_p(library.seccomp_init(allow))
    library.seccomp_rule_add_array(rules, refuse,
                                   library.seccomp_syscall_resolve_name(name.encode()),
                                   len(conditions), b"".join(conditions))
    library.seccomp_load(rules)


def disassembly(path):
    return run("llvm-objdump", "-dr", path, check=True).stdout.partition("file format")[2]


def blame(report):
    return [(f["kind"].removeprefix("FINDING_KIND_"), f["pass"] or f["pass_label"], f["function"])
            for f in report["findings"]]


def failing_cases():
    for path in sorted((TESTS / "cases").rglob("case.json")):
        case = json.loads(path.read_text())
        verdict = case["expect"]["22"]["verdict"]
        if verdict == "clean" or path.parent.parent.name == "metadata" or case.get("needs_test"):
            continue
        tool = (["opt", f"-passes={case['pipeline']}"] if case["stage"] == "opt"
                else ["llc", *case["llc_args"]])
        check = "wrong-code" if verdict == "miscompile" else "verify"
        options = ["--debug-info", case["debug"]] if "debug" in case else ["--checks", check]
        if verdict == "hang" or "may_hang" in case:
            options += ["--timeout", "1"]
        yield path.parent.name, [*options, "--", *tool, *case["llvm_args"],
                                 path.with_name("input.ll")]


class Test(unittest.TestCase):
    maxDiff = None

    def setUp(self):
        self.folder = Path(tempfile.mkdtemp(prefix="passblame-"))
        self.addCleanup(shutil.rmtree, self.folder)
        self.db = self.folder / "db"
        self.where = ["--db", self.db]

    def write(self, name, text):
        path = self.folder / name
        path.write_text(text)
        return path

    def passblame(self, command, *words, **options):
        return run("passblame", command, *self.where, *words, **options)

    def json(self, command, *words, status=None, **options):
        result = self.passblame(command, "--format", "json", *words, **options)
        if status is not None:
            self.assertEqual(result.returncode, status, result.stdout + result.stderr)
        return json.loads(result.stdout)

    def check(self, *words, **options):
        return self.json("check", *words, **options)

    def inject(self, pipeline, *words, module=VICTIMS, **options):
        return self.check(module, "--load-pass-plugin", FAULTS, "-p", pipeline, *words, **options)

    def start_daemon(self, *words, listen="127.0.0.1:0", drain=0, launcher=(), **options):
        """Starts passblamed, and points later commands at it."""
        self.log = self.folder / "daemon.log"
        with self.log.open("w") as stream:
            daemon = subprocess.Popen([*launcher, "passblamed", "--listen", listen, "--db", self.db,
                                       f"--drain={drain}", *words], stderr=stream, **options)
        self.addCleanup(self.stop_daemon, daemon)
        self.where = ["--server", self.logged("listening on ")]
        return daemon

    def stop_daemon(self, daemon):
        """A sanitizer's report shows in the status."""
        daemon.terminate()
        self.assertIn(daemon.wait(), (0, -signal.SIGKILL), self.log.read_text())

    def logged(self, start):
        """The word that follows `start` in the daemon's log."""
        return eventually(lambda: self.log.read_text().partition(start)[2].split())[0]

    def submit(self, *words):
        return self.passblame("check", "--no-wait", *words, check=True).stdout.strip()

    def state(self, job):
        return self.json("show", job)["state"].removeprefix("JOB_STATE_")

    def await_pass(self, job):
        eventually(lambda: self.json("show", job).get("progress", {}).get("pass_label")
                   == "FaultModulePass")

    def sql(self, query):
        with closing(sqlite3.connect(self.db, timeout=60)) as db, db:
            return db.execute(query).fetchall()
