"""Past a limit, the refusal names it, and leaves nothing behind."""

import queue
import random

from api import Api, messages
from harness import FAULTS, HANG, VICTIMS, Test, eventually
from sweeping import clean_module

NOISE = random.Random(1).randbytes(3 << 20)


class Limits(Test):
    def test_a_request_that_runs_no_pass_is_not_clean(self):
        report = Api(self).report()
        self.assertEqual(report["verdict"], "VERDICT_USAGE_ERROR")
        self.assertIn("runs no pass", report["error"])

    def test_what_a_request_may_hold(self):
        api = Api(self, "--max-file-mib", "2", "--max-pipeline-kib", "4", "--max-timeout", "60")
        api.assert_refused("RESOURCE_EXHAUSTED", "--max-file-mib", api.upload, NOISE)
        self.assertIn("2 MiB (passblamed --max-file-mib)",
                      self.check(self.write("large.ll", ";" * (3 << 20)), status=125)["error"])
        self.assertEqual(self.sql("SELECT * FROM files"), [])
        for status, limit, request in (
                ("RESOURCE_EXHAUSTED", "--max-pipeline-kib",
                 {"arguments": ["-p=" + "gvn," * 1100]}),
                ("RESOURCE_EXHAUSTED", "--max-nesting", {"arguments": ["-p=" + "module(" * 65]}),
                ("INVALID_ARGUMENT", "--max-timeout", {"timeout_seconds": 61}),
                ("INVALID_ARGUMENT", "timeout", {"timeout_seconds": float("nan")}),
                ("INVALID_ARGUMENT", "--max-memory-mib", {"memory_limit_mib": 1 << 25})):
            api.assert_refused(status, limit, api.submit, **request)
        self.assertEqual(self.json("jobs")["jobs"], [])
        self.assertEqual(api.report(arguments=["-p=" + "module(" * 64 + "verify" + ")" * 64])
                         ["verdict"], "VERDICT_CLEAN")

    def test_the_output(self):
        self.start_daemon("--max-output-mib", "1")
        module = self.write("in.ll", f'@a = global [{2 << 20} x i8] c"{"a" * (2 << 20)}"')
        report = self.check(module, "-S", "--output", self.folder / "out", status=125)
        self.assertIn("--max-output-mib", report["error"])
        self.assertFalse((self.folder / "out").exists())

    def test_the_queue_and_the_page(self):
        api = Api(self, "--jobs", "1", "--max-queue", "2", "--max-page", "2",
                  "--allow-plugin", FAULTS)
        running = self.submit(*HANG)
        self.await_pass(running)
        first, _ = (api.submit(clean_module(n).encode(), key="k") for n in range(2))
        api.assert_refused("RESOURCE_EXHAUSTED", "--max-queue", api.submit)
        self.assertEqual(api.submit(clean_module(0).encode(), key="k").id, first.id)
        page = self.json("jobs", "--limit", "1000")
        self.assertEqual((len(page["jobs"]), bool(page["next_page_token"])), (2, True))
        self.json("cancel", running, status=0)
        self.check(VICTIMS, status=0)

    def start_upload(self, api):
        chunks = queue.Queue()
        self.addCleanup(chunks.put, None)
        chunks.put(messages.Chunk(data=NOISE))
        call = api.rpc.Upload.future(iter(chunks.get, None))
        eventually(lambda: self.sql("SELECT 1 FROM chunks"))
        return call

    def test_the_calls(self):
        api = Api(self, "--max-calls", "1")
        self.upload = self.start_upload(api)
        api.assert_refused("RESOURCE_EXHAUSTED", "--max-calls", api.submit)
        busy = self.passblame("check", VICTIMS, "--retry", "3")
        self.assertRegex(busy.stderr, "trying for up to 3 s .*--max-calls")

    def test_an_abandoned_upload_is_removed(self):
        api = Api(self)
        self.start_upload(api).cancel()
        eventually(lambda: not self.sql("SELECT 1 FROM files UNION SELECT 1 FROM chunks"))
        self.upload = self.start_upload(api)
        api.daemon.kill()
        api.daemon.wait()
        api = Api(self, "--max-stall", "2")
        self.assertEqual(self.sql("SELECT 1 FROM files"), [])
        self.assertIsNotNone(self.start_upload(api).exception(30))
        eventually(lambda: not self.sql("SELECT 1 FROM files UNION SELECT 1 FROM chunks"))

    def test_cancelling_makes_room(self):
        api = Api(self, "--jobs", "1", "--max-queue", "1", "--max-calls", "2",
                  "--allow-plugin", FAULTS)
        self.await_pass(running := self.submit(*HANG))
        self.json("cancel", queued := self.submit(*HANG), status=0)
        self.logged(f"job={queued}")
        streams = [api.rpc.Wait(messages.Id(id=job)) for job in (running, self.submit(*HANG))]
        for stream in streams:
            next(stream)
        self.json("cancel", running, "--retry", "0", status=0)
