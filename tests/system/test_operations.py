"""What an operator sees and sets."""

import os
import re
import shlex
import signal
from urllib.request import ProxyHandler, build_opener

from api import Api
from harness import (BIN, BUG, FAULTS, HANG, TESTS, VICTIMS, Test, children, descendants,
                     eventually, run)


class Operations(Test):
    def metrics(self):
        with build_opener(ProxyHandler({})).open(self.logged("serving ") + "/metrics") as page:
            return {name.removeprefix("passblame_"): float(value) for name, value in
                    re.findall(r"^(\w\S*) (\S+)$", page.read().decode(), re.MULTILINE)}

    def test_health_and_reflection(self):
        channel = Api(self).channel
        serving, list_services = b"\x08\x01", b"\x3a\x00"
        self.assertEqual(channel.unary_unary("/grpc.health.v1.Health/Check")(b""), serving)
        describe_health = b"\x22\x15grpc.health.v1.Health"
        listed, described = channel.stream_stream(
            "/grpc.reflection.v1alpha.ServerReflection/ServerReflectionInfo")(
                iter([list_services, describe_health]))
        self.assertIn(b"HealthCheckResponse", described)
        self.assertIn(b"passblame.v1.Passblame", listed)

    def test_metrics(self):
        daemon = self.start_daemon("--http", "127.0.0.1:0", "--jobs", "1", "--allow-plugin", FAULTS)
        for module in (BUG, BUG, VICTIMS):
            self.check(module)
        self.await_pass(self.submit(*HANG))
        self.submit(*HANG)
        [worker] = [pid for pid in children(daemon.pid) if descendants(pid)]
        os.kill(worker, signal.SIGKILL)
        eventually(lambda: self.metrics()["worker_deaths_total"])
        expected = {'jobs_total{verdict="finding"}': 2, 'jobs_total{verdict="clean"}': 1,
                    'findings_total{kind="verifier"}': 2, "cache_hits_total": 1,
                    'queued_jobs{queue="interactive"}': 1, "running_jobs": 1,
                    "job_seconds_count": 3, "run_seconds_count": 2, "worker_deaths_total": 1}
        found = self.metrics()
        self.assertEqual({name: found.get(name) for name in expected}, expected)

    def test_one_log_line_for_each_job(self):
        self.start_daemon()
        job = self.check(self.write('a "b"\nc.ll', BUG.read_text()), status=1)["job_id"]
        self.logged(f"job={job}")
        [line] = self.log.read_text().splitlines()[1:]
        fields = dict(word.split("=", 1) for word in shlex.split(line)[2:])
        self.assertEqual({**fields, "ms": ""}, {
            "job": job, "llvm": "22", "verdict": "finding", "findings": "1", "cached": "false",
            "ms": "", "path": f'{self.folder}/a "b"\\nc.ll', "by": ""})

    def test_the_config_file(self):
        config = self.folder / "passblamed.toml"
        shipped = (TESTS.parent / "deploy/passblamed.toml").read_text()
        for start, line_end in (("", "\n"), ("\ufeff", "\r\n")):
            text = f'{start}max-nesting = 1  # flat\nallow-plugin = [\n"{FAULTS}",\n]\n{shipped}'
            config.write_bytes(text.replace("\n", line_end).encode())
            daemon = self.start_daemon("--config", config)
            self.inject("fault-module<crash;leaf>", status=1)
            self.assertIn("--max-nesting", self.check(BUG, "-p", "module(function(gvn))")["error"])
            self.stop_daemon(daemon)
        for text, cause in (("max-nestin = 1", "max-nestin"), ("jobs = 0", "jobs"),
                            ('token-file = ""', "token-file"), ("#\rjobs = 1\r", "line 1"),
                            ("\nadmin root secret", "line 2"), ("allow-plugin = [\n]", "line 1"),
                            ("db = secret", "wrong.toml"), ("jobs = 1\njobs = 2", "line 2"),
                            ("default-llvm = 22.10", "line 1")):
            refused = run("passblamed", "--db", self.db, "--listen", "127.0.0.1:0",
                          "--config", self.write("wrong.toml", text))
            self.assertEqual(refused.returncode, 2)
            self.assertIn(cause, refused.stderr)
            self.assertNotIn("secret", refused.stderr)

    def test_version_and_help(self):
        listed = re.search(r"(?is)subcommands:(.*?)\n\n", run("passblame", "--help").stdout)[1]
        commands = [["passblame", name] for name in re.findall(r"^  (\w+)", listed, re.MULTILINE)]
        self.assertIn(["passblame", "gc"], commands)
        for command in (["passblame"], ["passblamed"], *commands):
            self.assertRegex(run(*command, "--help").stdout,
                             rf"\nExample:\n(  {' '.join(command)}\b.*\n)+\n*\Z")
        for program in ("passblame", "passblamed"):
            self.assertIn("--llvm 22: LLVM 22.", run(program, "--version").stdout)

    def test_an_install_needs_nothing_of_the_build(self):
        prefix = self.folder / "prefix"
        run("cmake", "--install", BIN.parent, "--prefix", prefix, check=True)
        for program in (prefix / "bin").iterdir():
            # With conda-forge's packages, the libraries are where ./bootstrap has put them.
            needs = run("llvm-readelf", "-d", program).stdout.replace(f"{BIN.parent}/conda", "")
            self.assertNotIn(str(BIN.parent), needs)
        found = run(prefix / "bin/passblame", "check", *self.where, BUG, env={})
        self.assertEqual(found.returncode, 1, found.stderr)
        for path in ("lib/systemd/system/passblamed.service", "share/man/man1/passblame.1",
                     "share/bash-completion/completions/passblamed", "bin/passblame-worker-22"):
            self.assertTrue((prefix / path).exists(), path)
