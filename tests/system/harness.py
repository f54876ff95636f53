"""Runs the real programs, which CTest puts on PATH beside LLVM 22's tools."""

import json
import os
import shutil
import subprocess
import tempfile
import time
import unittest
from pathlib import Path

TESTS = Path(__file__).resolve().parent.parent
VICTIMS = TESTS / "inputs/victims.ll"
BUG = TESTS / "cases/verify/instcombine-fpmath-select-late-in-o2/input.ll"
FAULTS = os.environ["FAULTS"]
AMBUSH = Path(FAULTS).with_name("ambush.so")
BIN = Path(shutil.which("passblame")).parent
HAS_19 = (BIN / "passblame-worker-19").exists()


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


def disassembly(path):
    return run("llvm-objdump", "-dr", path, check=True).stdout.partition("file format")[2]


def blame(report):
    return [(f["kind"].removeprefix("FINDING_KIND_"), f["pass"] or f["pass_label"], f["function"])
            for f in report["findings"]]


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

    def start_daemon(self, *words, listen="127.0.0.1:0"):
        """Starts passblamed, and points later commands at it."""
        log = self.folder / "daemon.log"
        with log.open("w") as stream:
            daemon = subprocess.Popen(
                ["passblamed", "--listen", listen, "--db", self.db, *words], stderr=stream)
        self.addCleanup(daemon.wait)
        self.addCleanup(daemon.terminate)
        address = eventually(lambda: log.read_text().partition("listening on ")[2].split())[0]
        self.where = ["--server", address]
        return daemon
