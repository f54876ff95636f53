"""Sweeps on a real cluster, which CTest starts around this file."""

import json
import signal
import subprocess

from harness import FAULTS, VICTIMS, eventually, run
from sweeping import SweepTest, groups, outcomes

SLOW = ["--load-pass-plugin", FAULTS, "--checks", "verify", "--timeout", "1", "--label", "a=b c",
        "-p", "default<O2>,function(fault-function<hang;leaf;1>)"]


def tasks(*states):
    return run("squeue", "-hr", "-o", "%F_%K", *states, check=True).stdout.split()


class Slurm(SweepTest):
    def start(self, *words):
        sweep = subprocess.Popen(
            ["passblame", "sweep", *self.where, "corpus", "--executor", "slurm", "--format", "json",
             *words], cwd=self.folder, text=True, stdout=subprocess.PIPE, stderr=subprocess.PIPE)
        self.addCleanup(sweep.wait)
        self.addCleanup(sweep.terminate)
        return sweep

    def test_a_task_that_is_cancelled_midway_runs_again(self):
        self.fill()
        self.write("corpus/a victim's.ll", VICTIMS.read_text() + "\n")
        sweep = self.start("--shards", "3", *SLOW)
        eventually(lambda: list(self.folder.glob("passblame-*/shard-0.log")))
        run("scancel", next(task for task in tasks("-t", "R") if task.endswith("_0")), check=True)
        output, log = sweep.communicate(timeout=200)
        self.assertIn("shard 0 is lost", log)
        self.assertEqual(sweep.returncode, 1, log)
        self.assertEqual(list(self.folder.glob("passblame-*")), [])

        merged, local = json.loads(output), self.sweep("corpus", *SLOW)
        self.assertEqual(len(merged["groups"]), 2)
        self.assertEqual((groups(merged), outcomes(merged), merged["totals"]),
                         (groups(local), outcomes(local), local["totals"]))

    def test_a_shard_that_is_always_lost_leaves_the_sweep_incomplete(self):
        self.fill()
        # One task finds no room on its node.
        self.write("mktemp", 'test "$SLURM_ARRAY_TASK_ID" != 1 && exec /usr/bin/mktemp "$@"'
                   ).chmod(0o755)
        words = ["--shards", "2", "-p", "dce"]
        sweep = self.start(*words, f"--sbatch=--export=ALL,PATH={self.folder}:/usr/bin:/bin")
        output, log = sweep.communicate(timeout=200)
        self.assertIn("giving shard 1 up after 3 tries", log)
        self.assertIn("lacks shard 1 of 2", json.loads(output)["error"])
        self.assertEqual(sweep.returncode, 125)

        again = self.start(*words)
        self.assertIn("submitted 1 shard as", again.communicate(timeout=200)[1])
        self.assertEqual(again.returncode, 0)

    def test_an_interruption_cancels_the_array(self):
        self.fill()
        sweep = self.start("--shards", "2", "--sbatch=--hold")
        eventually(tasks)
        sweep.send_signal(signal.SIGINT)
        sweep.communicate(timeout=60)
        self.assertEqual(sweep.returncode, 130)
        eventually(lambda: not tasks())

    def test_a_refusal_of_sbatch_is_shown(self):
        self.fill()
        sweep = self.start("--shards", "2", "--sbatch=--partition=none")
        self.assertIn("invalid partition", sweep.communicate(timeout=60)[1])
        self.assertEqual(sweep.returncode, 125)
