"""A client generated from the protos, for what passblame itself would never send."""

import os
import time

import grpc
from google.protobuf.json_format import MessageToDict
from harness import VICTIMS
from proto import service_pb2 as messages
from proto.service_pb2_grpc import PassblameStub

# Else a channel whose calls fail at once looks for its server only every five seconds.
os.environ["GRPC_CLIENT_CHANNEL_BACKUP_POLL_INTERVAL_MS"] = "20"


class Api:
    def __init__(self, test, *options, **more):
        self.test = test
        self.daemon = test.start_daemon(*options, **more)
        self.channel = grpc.insecure_channel(test.where[1], [
            ("grpc.enable_http_proxy", 0), ("grpc.initial_reconnect_backoff_ms", 100),
            ("grpc.min_reconnect_backoff_ms", 100), ("grpc.max_reconnect_backoff_ms", 100)])
        test.addCleanup(self.channel.close)
        self.rpc = PassblameStub(self.channel)

    def upload(self, content):
        return self.rpc.Upload(messages.Chunk(data=content[at:at + (1 << 20)])
                               for at in range(0, len(content), 1 << 20))

    def submit(self, content=VICTIMS.read_bytes(), key="", **request):
        return self.rpc.Submit(messages.SubmitRequest(
            request={"module": self.upload(content), **request}, idempotency_key=key))

    def submit_until_accepted(self, content, key, pause, **request):
        """Outwaits a daemon that is away or refuses. Returns the job's ID."""
        while True:
            try:
                return self.submit(content, key=key, **request).id
            except grpc.RpcError:
                time.sleep(pause)

    def wait(self, job):
        *_, done = self.rpc.Wait(messages.Id(id=job))
        # The second argument, which asks for default values too, has had two names.
        return MessageToDict(done.report, True, preserving_proto_field_name=True)

    def report(self, *content, **request):
        return self.wait(self.submit(*content, **request).id)

    def assert_refused(self, status, cause, call, *arguments, **options):
        with self.test.assertRaises(grpc.RpcError) as refusal:
            call(*arguments, **options)
        self.test.assertEqual(refusal.exception.code().name, status, refusal.exception.details())
        self.test.assertIn(cause, refusal.exception.details())
