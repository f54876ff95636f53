"""TLS, tokens and roles."""

import os
import ssl
import time
from urllib.error import HTTPError
from urllib.request import HTTPSHandler, ProxyHandler, Request, build_opener

from api import Api, messages
from harness import BUG, FAULTS, HANG, VICTIMS, Test, run

TOKENS = {name: f"{name}-9f86d081884c7d659a2f" for name in ("reader", "ci", "bot", "root")}
LINES = "# Who may call.\nread reader {reader}\nsubmit ci {ci}\nsubmit bot {bot}\n" \
        "admin root {root}\n".format(**TOKENS)
ROLES = {
    "read": "Download Wait GetJob ListJobs GetFinding ListFindings GetGroup ListGroups RankPasses "
            "GetSweep ListSweeps ListEntries GetReproducer ListToolchains Try",
    "submit": "FindMissing Upload Submit Cancel RunSweep Record PutReproducer",
    "admin": "Triage CollectGarbage Backup"}


def as_(name):
    return {"env": {**os.environ, "PASSBLAME_TOKEN": TOKENS.get(name, name)}}


class Access(Test):
    def setUp(self):
        super().setUp()
        self.tokens = ["--token-file", self.write("tokens", LINES)]

    def certify(self, name):
        files = [self.folder / f"{name}.{kind}" for kind in ("pem", "key")]
        run("openssl", "req", "-x509", "-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256",
            "-nodes", "-subj", "/CN=test", "-addext", "subjectAltName=IP:127.0.0.1",
            "-out", files[0], "-keyout", files[1], check=True)
        return ["--tls-cert", files[0], "--tls-key", files[1]]

    def test_every_call_takes_its_role(self):
        api = Api(self, *self.tokens)

        def status(method, token):
            call = api.channel.stream_stream(f"/passblame.v1.Passblame/{method}")(
                iter([b""]), metadata=[("authorization", f"Bearer {token}")] if token else [])
            try:
                list(call)
            except type(call):
                pass
            return call.code().name

        needs = {method: rank for rank, names in enumerate(ROLES.values())
                 for method in names.split()}
        self.assertEqual(set(needs),
                         set(messages.DESCRIPTOR.services_by_name["Passblame"].methods_by_name))
        for method, needed in needs.items():
            with self.subTest(method=method):
                for token in (None, TOKENS["root"][:-1], TOKENS["root"] + "0"):
                    self.assertEqual(status(method, token), "UNAUTHENTICATED")
                for rank, name in enumerate(("reader", "ci", "root")):
                    answer = status(method, TOKENS[name])
                    self.assertNotEqual(answer, "UNAUTHENTICATED")
                    self.assertEqual(answer == "PERMISSION_DENIED", rank < needed)

    def test_only_an_admin_cancels_anothers_job(self):
        self.start_daemon(*self.tokens, "--allow-plugin", FAULTS)
        for name, allowed in (("bot", False), ("ci", True), ("root", True)):
            job = self.check("--no-wait", *HANG, **as_("ci"))["id"]
            self.assertEqual(self.passblame("cancel", job, **as_(name)).returncode == 0, allowed)

    def test_tls_with_tokens_that_reach_no_log(self):
        tls = self.certify("ours")
        self.start_daemon(*tls, "--http", "127.0.0.1:0", env={
            **os.environ, "PASSBLAMED_TOKENS": LINES})
        plain = self.where[1]
        self.where = ["--server", f"grpcs://{plain}", "--retry", "0"]
        trusting = ["--ca-cert", tls[1]]
        self.check(BUG, *trusting, status=1, **as_("ci"))
        self.json("jobs", *trusting, "--token-file", self.write("mine", TOKENS["reader"] + "\r\n"),
                  status=0)
        for words, name, cause in ((trusting, "reader", "needs the submit role"),
                                   (trusting, "a-token-of-nobody", "does not know this token"),
                                   (trusting, "", "PASSBLAME_TOKEN"),
                                   (["--ca-cert", self.certify("other")[1]], "ci", "cannot reach")):
            refused = self.check(BUG, *words, **as_(name))
            self.assertIn(cause, refused["error"])
            self.assertNotEqual(refused["verdict"], "VERDICT_CLEAN")
        self.where[1] = plain
        self.assertIn("grpcs://", self.check(BUG, status=125, **as_("ci"))["error"])

        web = build_opener(ProxyHandler({}),
                           HTTPSHandler(context=ssl.create_default_context(cafile=tls[1])))
        url = self.logged("serving ") + "/metrics"
        self.assertRaises(HTTPError, web.open, url)
        bearer = {"Authorization": "Bearer " + TOKENS["reader"]}
        with web.open(Request(url, headers=bearer)) as page:
            self.assertIn(b'status="UNAUTHENTICATED"', page.read())

        self.assertIn('by="ci"', self.log.read_text())
        for token in (*TOKENS.values(), "a-token-of-nobody"):
            for path in (self.log, *self.folder.glob("db*")):
                self.assertNotIn(token.encode(), path.read_bytes())

    def test_an_open_address_needs_both(self):
        for option in ("--listen", "--http"):
            for words in ([], self.tokens, self.certify("ours")):
                refused = run("passblamed", option, "0.0.0.0:0", "--db", self.db, *words)
                self.assertEqual(refused.returncode, 2)
                self.assertIn("--insecure", refused.stderr)

    def test_a_wrong_token_file_is_refused_and_not_quoted(self):
        secret = TOKENS["root"]
        for text, cause in (("", "holds no token"), (secret, "line 1"),
                            (f"\nadmin {secret} root", "line 2"), ("admin root short", "16"),
                            (f"read a {secret}\nadmin b {secret}", "twice")):
            refused = run("passblamed", "--db", self.db, "--listen", "127.0.0.1:0",
                          "--token-file", self.write("tokens", text))
            self.assertEqual(refused.returncode, 2)
            self.assertIn(cause, refused.stderr)
            self.assertNotIn(secret, refused.stderr)

    def test_an_import_is_validated(self):
        api = Api(self)
        module = api.upload(VICTIMS.read_bytes())
        now = {"seconds": int(time.time())}

        def send(shard, verdict="VERDICT_CLEAN", **changes):
            job = {"id": shard, "state": "JOB_STATE_DONE", "request": {"module": module},
                   "report": {"verdict": verdict}, "created_at": now, "finished_at": now, **changes}
            list(api.rpc.RunSweep(iter([
                messages.SweepStep(start={"sweep": {"plan": shard, "inputs": 1, "shard_count": 1,
                                                    "created_at": now}, "shard": {"id": shard}}),
                messages.SweepStep(
                    input={"entries": [{"verdict": "VERDICT_CLEAN", "job": job}]})])))

        for number, (status, cause, changes) in enumerate((
                ("INVALID_ARGUMENT", "contradicts", {"verdict": "VERDICT_FINDING"}),
                ("INVALID_ARGUMENT", "contradicts", {"id": "'; --"}),
                ("INVALID_ARGUMENT", "past", {"finished_at": {"seconds": 1 << 37}}),
                ("NOT_FOUND", "uploaded", {"request": {"module": {"sha256": "0" * 64}}}),
                ("PERMISSION_DENIED", "plugin", {"request": {"module": module, "plugins": ["x"]}}),
                ("RESOURCE_EXHAUSTED", "nesting",
                 {"request": {"module": module, "arguments": ["(" * 99]}}))):
            api.assert_refused(status, cause, send, f"a{number}", **changes)
        self.assertEqual(self.json("jobs")["jobs"], [])
        send("b0")
        self.assertEqual(len(self.json("jobs")["jobs"]), 1)
        self.assertFalse(api.report()["cached"])
