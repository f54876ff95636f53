"""Sweeps on a real cluster, which CTest starts around this file."""

import json
import os
import shutil
import signal
import subprocess
from contextlib import contextmanager
from pathlib import Path

from browser import BrowserTest
from harness import FAULTS, VICTIMS, eventually, run
from sweeping import SweepTest, groups, outcomes

SLOW = ["--load-pass-plugin", FAULTS, "--checks", "verify", "--timeout", "1", "--label", "a=b c",
        "-p", "default<O2>,function(fault-function<hang;leaf;1>)"]


def tasks(*states):
    return run("squeue", "-hr", "-o", "%F_%K", *states, check=True).stdout.split()


@contextmanager
def controller_away():
    away = Path(os.environ["SLURM_CONF"] + ".away")
    away.touch()
    try:
        run("scontrol", "shutdown", "slurmctld", check=True)
        eventually(lambda: "DOWN" in run("scontrol", "ping").stdout)
        yield
    finally:
        away.unlink()
        eventually(lambda: "UP" in run("scontrol", "ping").stdout)


def await_line(sweep, part):
    while part not in (line := sweep.stderr.readline()):
        assert line, f"it has ended without saying '{part}'"


def release(task):
    run("scontrol", "release", task, check=True)


class SlurmTest(SweepTest):
    def start(self, *words, **options):
        sweep = subprocess.Popen(
            ["passblame", "sweep", *self.where, "corpus", "--executor", "slurm", "--format", "json",
             *words], cwd=self.folder, text=True,
            **{"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, **options})
        self.addCleanup(sweep.wait)
        self.addCleanup(sweep.terminate)
        return sweep


class Slurm(SlurmTest):
    def test_the_controller_is_away_at_the_start_and_restarted_in_the_middle(self):
        self.fill()
        with controller_away():
            sweep = self.start("--shards", "3", "--sbatch=--hold", *SLOW)
            await_line(sweep, "sbatch failed")
        first, second, third = sorted(eventually(tasks))
        release(first)
        eventually(lambda: self.json("sweeps")["sweeps"][0]["shards"])
        release(second)
        eventually(lambda: list(self.folder.glob("passblame-*/shard-1.log")))
        with controller_away():
            await_line(sweep, "squeue failed")
        release(third)
        output, log = sweep.communicate(timeout=200)
        self.assertNotIn("lost", log)
        merged, local = json.loads(output), self.sweep("corpus", *SLOW)
        self.assertEqual(merged["sweep"]["state"], "SWEEP_STATE_COMPLETE")
        self.assertEqual((groups(merged), outcomes(merged)), (groups(local), outcomes(local)))

    def test_another_cluster_and_the_variables_of_the_user(self):
        """It takes an accounting database to name a cluster, so scripts add and drop its name."""
        self.fill()
        self.write("sbatch", f'#!/bin/sh\necho "$({shutil.which("sbatch")} "$@");far"\n'
                   'echo "sbatch: warning: 12 is many" >&2\n').chmod(0o755)
        for name in ("squeue", "scancel"):
            self.write(name, f"""#!/bin/bash
                [[ " $* " == *" --clusters=far "* ]] || exit 0
                for word; do shift; [[ $word == --clusters=far ]] || set -- "$@" "$word"; done
                echo "CLUSTER: far"; exec {shutil.which(name)} "$@" """).chmod(0o755)
        sweep = self.start("--shards", "2", "--sbatch=--hold", env={
            **os.environ, "PATH": f"{self.folder}:{os.environ['PATH']}", "SBATCH_WAIT": "1",
            "SQUEUE_STATES": "RUNNING", "SQUEUE_NAMES": "mine", "SCANCEL_STATE": "RUNNING"})
        await_line(sweep, "on far")
        with self.assertRaises(subprocess.TimeoutExpired):
            sweep.wait(4)
        sweep.terminate()
        self.assertNotIn("lost", sweep.communicate(timeout=60)[1])
        eventually(lambda: not tasks())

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
        self.assertIn("giving up on shard 1 after 3 tries", log)
        self.assertIn("lacks shard 1 of 2", json.loads(output)["error"])
        self.assertEqual(sweep.returncode, 125)

        again = self.start(*words)
        self.assertIn("submitted 1 shard as", again.communicate(timeout=200)[1])
        self.assertEqual(again.returncode, 0)

    def test_an_interruption_cancels_the_array(self):
        self.fill()
        for signals in ([signal.SIGINT], [signal.SIGHUP], [signal.SIGINT, signal.SIGTERM]):
            # As when a terminal is closed, nothing can be written to it any more.
            terminal, device = os.openpty()
            sweep = self.start("--shards", "2", "--sbatch=--hold", stderr=device)
            eventually(tasks)
            os.close(terminal)
            os.close(device)
            for number in signals:
                sweep.send_signal(number)
            sweep.communicate(timeout=60)
            self.assertEqual(sweep.returncode, 130)
            eventually(lambda: not tasks())

    def test_a_refusal_of_sbatch_is_shown(self):
        self.fill()
        sweep = self.start("--shards", "2", "--sbatch=--partition=none")
        self.assertIn("invalid partition", sweep.communicate(timeout=60)[1])
        self.assertEqual(sweep.returncode, 125)

        sweep = self.start("--shards", "2", "--sbatch=--quiet", "--sbatch=--hold")
        self.assertIn("no job ID", sweep.communicate(timeout=60)[1])
        eventually(lambda: not tasks())


class OnThePages(SlurmTest, BrowserTest):
    def shows(self, path, text):
        self.browser.get(self.url + path)
        return text in self.texts("main")[0]

    def test_it_is_running_from_its_submission_on_and_outlasts_the_daemon(self):
        self.fill()
        sweep = self.start("--shards", "2", "--sbatch=--hold", "--name", "night")
        first, second = sorted(eventually(tasks))
        self.assertTrue(self.shows("/", "still running"))
        release(first)
        eventually(lambda: self.shows("/sweeps/night",
                                      "3 of 6 inputs are done, from 1 of 2 shards"))

        self.browser.get("about:blank")
        self.stop_daemon(self.daemon)
        self.serve(listen=self.where[1])
        eventually(lambda: self.shows("/", "still running"))
        release(second)
        sweep.communicate(timeout=200)
        self.assertEqual(sweep.returncode, 1)
        self.assertTrue(self.shows("/", "1 new group"))
        self.assertEqual(len(self.json("sweeps")["sweeps"]), 1)
