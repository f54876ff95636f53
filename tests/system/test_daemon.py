"""The daemon, its workers and its store, as clients see them."""

import os
import random
import signal
import subprocess
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from harness import (BIN, BUG, FAULTS, HANG, VICTIMS, Test, blame, children, descendants,
                     eventually, is_running, run)


class Daemon(Test):
    def test_it_gives_the_report_that_the_embedded_service_gives(self):
        embedded = self.check(BUG, status=1)
        for listen in ("127.0.0.1:0", f"unix:{self.folder}/socket"):
            self.db = self.folder / listen[:4]
            self.start_daemon(listen=listen)
            remote = self.check(BUG, status=1)
            self.assertEqual({**remote, "job_id": ""}, {**embedded, "job_id": ""})

    def test_the_environment_names_the_server(self):
        self.start_daemon()
        environment = {**os.environ, "PASSBLAME_SERVER": self.where[1],
                       "http_proxy": "http://127.0.0.1:1"}
        self.assertEqual(run("passblame", "check", BUG, env=environment).returncode, 1)
        self.assertEqual(len(self.json("jobs")["jobs"]), 1)

    def test_a_large_module_is_streamed_and_stored_once(self):
        noise = random.Random(1).randbytes(6 << 20).hex()
        module = self.write("large.ll", f'@noise = global [{len(noise)} x i8] c"{noise}"\n')
        self.start_daemon()
        for pipeline in ("globalopt", "globaldce"):
            self.check(module, "-p", pipeline, status=0)
        self.assertEqual(self.sql("SELECT id, size FROM files"), [(1, module.stat().st_size)])
        self.check(module, "-p", "verify", "-S", "--output", self.folder / "out", status=0)
        self.assertEqual((self.folder / "out").read_text(), run("opt", "-S", module).stdout)

    def test_no_wait_then_wait(self):
        self.start_daemon()
        job = self.submit(BUG)
        report = self.json("wait", job[:6], status=1)
        self.assertEqual(report["job_id"], job)
        self.assertEqual(blame(report), [("VERIFIER", "instcombine", "count_quiet")])

    def test_cancelling_frees_the_slot_and_ends_the_processes(self):
        daemon = self.start_daemon("--jobs", "1", "--allow-plugin", FAULTS)
        running, queued, last = self.submit(*HANG), self.submit(*HANG), self.submit(BUG)
        self.await_pass(running)
        self.assertEqual(self.state(queued), "QUEUED")
        busy = descendants(daemon.pid)
        for job in (queued, running):
            self.json("cancel", job, status=0)
            self.assertEqual(self.json("wait", job, status=125)["error"], "the job was cancelled")
        self.json("wait", last, status=1)
        eventually(lambda: not any(map(is_running, busy)))
        self.assertEqual(self.json("cancel", last)["state"], "JOB_STATE_DONE")

    def test_jobs_run_side_by_side(self):
        self.start_daemon("--jobs", "2", "--allow-plugin", FAULTS)
        hanging = self.submit(*HANG)
        self.check(BUG, status=1)
        self.assertEqual(self.state(hanging), "RUNNING")

    def test_twins_run_side_by_side_only_with_an_idle_slot(self):
        for slots in (1, 2):
            daemon = self.start_daemon("--jobs", str(slots), "--allow-plugin", FAULTS)
            self.await_pass(job := self.submit(*HANG))
            # A worker, its job and the runs.
            self.assertEqual(len(descendants(daemon.pid)), 2 + slots)
            self.json("cancel", job, status=0)
            self.stop_daemon(daemon)

    def test_a_refusal_of_the_first_twin_does_not_wait_for_the_second(self):
        self.start_daemon("--jobs", "2", "--allow-plugin", FAULTS)
        # Only with debug info does gcov write its notes, which the sandbox refuses.
        module = self.write("in.ll", run("opt", "-passes=debugify", "-S", VICTIMS).stdout)
        report = self.inject("insert-gcov-profiling,function(fault-function<sleep;leaf>)",
                             "--timeout", "0.5", module=module)
        self.assertEqual(report["verdict"], "VERDICT_INVALID_INPUT")

    def test_answers_do_not_depend_on_the_slots_or_on_the_age_of_the_worker(self):
        faults = ["debug-only", "debug-only-broken", "crash", "tbaa", "none"]
        answers = []
        for slots in ("1", "2"):
            daemon = self.start_daemon("--jobs", slots, "--allow-plugin", FAULTS)
            answers += [[self.inject(f"sroa,fault-function<{fault};top>", "--no-cache")["findings"]
                         for fault in faults] for _ in range(4)]
            self.stop_daemon(daemon)
        self.assertEqual(list(map(len, answers[0])), [1, 1, 1, 1, 0])
        self.assertEqual(answers, [answers[0]] * len(answers))

    def test_it_outlives_its_workers(self):
        daemon = self.start_daemon("--jobs", "1", "--allow-plugin", FAULTS)
        self.check(BUG, status=1)
        [idle] = children(daemon.pid)
        os.kill(idle, signal.SIGKILL)
        job = self.submit(*HANG)
        killed = {idle}
        for _ in range(3):
            [worker] = eventually(lambda: [pid for pid in children(daemon.pid)
                                           if pid not in killed and len(descendants(pid)) == 2])
            orphans = descendants(worker)
            os.kill(worker, signal.SIGKILL)
            killed.add(worker)
            eventually(lambda: not any(map(is_running, orphans)))
        report = self.json("wait", job, status=125)
        self.assertEqual((report["verdict"], blame(report)), ("VERDICT_INCONCLUSIVE", []))
        self.check(VICTIMS, status=0)

    def test_a_run_that_is_killed_from_outside_blames_no_pass(self):
        daemon = self.start_daemon("--jobs", "1", "--allow-plugin", FAULTS)
        job = self.submit(*HANG)
        self.await_pass(job)
        os.kill(descendants(daemon.pid)[-1], signal.SIGKILL)
        self.assertEqual(blame(self.json("wait", job, status=125)), [])

    def test_unfinished_jobs_run_after_a_restart(self):
        daemon = self.start_daemon("--jobs", "1", "--allow-plugin", FAULTS)
        hanging, queued = self.submit(*HANG), self.submit(BUG)
        self.await_pass(hanging)
        orphans = descendants(daemon.pid)
        daemon.kill()
        eventually(lambda: not any(map(is_running, orphans)))
        self.where = ["--db", self.db]
        self.assertIn("no process is running", self.json("wait", queued, status=125)["error"])
        self.start_daemon("--jobs", "2", "--allow-plugin", FAULTS)
        self.json("wait", queued, status=1)

    def test_lists_are_paged(self):
        self.start_daemon()
        submitted = [self.check(BUG, "-p", f"default<O{level}>")["job_id"] for level in "123sz"]
        listed, page = [], []
        for size in (2, 2, 1):
            answer = self.json("jobs", "--limit", "2", *page)
            self.assertEqual(len(answer["jobs"]), size)
            listed += [job["id"] for job in answer["jobs"]]
            page = ["--page", answer["next_page_token"]]
        self.assertEqual((listed, page[1]), (submitted[::-1], ""))

    def test_it_loads_only_the_plugins_that_its_operator_lists(self):
        self.start_daemon()
        self.assertIn("--allow-plugin", self.check(*HANG, status=2)["error"])

    def test_it_refuses_a_second_daemon(self):
        socket = f"unix:{self.folder}/socket"
        self.start_daemon(listen=socket)
        for listen, db, complaint in (("127.0.0.1:0", self.db, "another passblamed"),
                                      (socket, self.folder / "other", "in use")):
            refused = run("passblamed", "--listen", listen, "--db", db)
            self.assertNotEqual(refused.returncode, 0)
            self.assertIn(complaint, refused.stderr)

    def test_an_unreachable_daemon(self):
        self.where = ["--server", f"unix:{self.folder}/nobody", "--retry", "0"]
        self.assertIn("cannot reach passblamed", self.check(BUG, status=125)["error"])

    def test_a_plugin_that_is_rebuilt_during_a_job_does_not_inherit_its_answer(self):
        plugin, code = self.folder / "mine.so", Path(FAULTS).read_bytes()
        plugin.write_bytes(code)
        self.start_daemon("--allow-plugin", plugin)
        many = "".join(f"define void @f{n}() {{\n  ret void\n}}\n" for n in range(3000))
        words = [self.write("many.ll", many), "--load-pass-plugin", plugin]
        job = self.submit(*words)
        eventually(lambda: (now := self.json("show", job)).get("report")
                   or now.get("progress", {}).get("execution"))
        plugin.unlink()
        plugin.write_bytes(code + b"rebuilt")
        self.passblame("wait", job)
        self.assertFalse(self.check(*words, status=0)["cached"])

    def test_a_worker_that_is_added_or_rebuilt_is_served_at_once(self):
        self.start_daemon("--worker-dir", self.folder)
        self.assertIn("no worker for LLVM mine", self.check(BUG, "--llvm", "mine")["error"])
        worker = self.folder / "passblame-worker-mine"
        program = (BIN / "passblame-worker-22").read_bytes()

        def install(content):
            worker.unlink(missing_ok=True)
            worker.write_bytes(content)
            worker.chmod(0o755)

        install(program)
        self.assertEqual([self.check(BUG, "--llvm", "mine")["cached"] for _ in range(2)],
                         [False, True])
        [mine] = [each for each in self.json("toolchains")["toolchains"] if each["name"] == "mine"]
        build_id = bytes.fromhex(mine["build_id"].split("+")[0])
        install(program.replace(build_id, build_id[::-1]))
        self.assertFalse(self.check(BUG, "--llvm", "mine", status=1)["cached"])
        install(b"#!/bin/sh\nexit 1\n")
        self.assertIn("rebuild", self.check(BUG, "--llvm", "mine", status=125)["error"])


class Embedded(Test):
    def test_many_share_a_new_database(self):
        with ThreadPoolExecutor(16) as pool:
            reports = list(pool.map(lambda _: self.check(BUG, status=1), range(16)))
        self.assertEqual(len({report["job_id"] for report in reports}), 16)
        self.assertEqual(len(self.json("findings")["findings"]), 1)

    def test_an_interrupted_or_killed_check_leaves_nothing_running(self):
        for ending, status in ((signal.SIGINT, 130), (signal.SIGKILL, -9)):
            with subprocess.Popen(["passblame", "check", *self.where, *HANG]) as client:
                eventually(lambda: len(descendants(client.pid)) >= 3)
                started = descendants(client.pid)
                self.assertEqual(self.json("jobs")["jobs"][0]["state"], "JOB_STATE_RUNNING")
                client.send_signal(ending)
                self.assertEqual(client.wait(), status)
            eventually(lambda: not any(map(is_running, started)))
            self.assertEqual(self.json("jobs")["jobs"][0]["state"], "JOB_STATE_CANCELLED")

    def test_what_decides_an_answer_is_in_its_key(self):
        def is_cached(*words):
            return self.check(*words)["cached"]

        copy = self.write("copy.ll", VICTIMS.read_text())
        self.assertFalse(is_cached(VICTIMS))
        self.assertTrue(is_cached(VICTIMS))
        self.assertEqual(self.check(copy)["path"], str(copy))
        self.assertTrue(is_cached(copy))
        for words in (["--no-cache"], ["-p", "sroa"], ["--checks", "verify"], ["--codegen"],
                      ["--output", self.folder / "out"], ["--output", self.folder / "out"]):
            self.assertFalse(is_cached(VICTIMS, *words), words)

        # Without a source_filename, the module's name stands in for it.
        self.assertFalse(is_cached(BUG))
        self.assertFalse(is_cached(self.write("renamed.ll", BUG.read_text())))

        kept = self.folder / "kept.txt"
        for name, cached in (("top", False), ("top", True), ("leaf", False)):
            kept.write_text(name)
            self.assertEqual(is_cached("--", "opt", "-passes=internalize", VICTIMS,
                                       f"-internalize-public-api-file={kept}"), cached)
