"""What another user of the machine gets: nothing, unless it is granted."""

import grp
import os
import shutil
import socket
import subprocess
import sys
import unittest

from harness import BIN, BUG, Test, run

OWNER = {"user": 61001, "group": 61001, "extra_groups": []}
OTHER = {"user": 61002, "group": 61002, "extra_groups": []}
TEAM = grp.getgrgid(1)
TOKEN = "9f86d081884c7d659a2f"
LIST_JOBS = """
import grpc, sys
channel = grpc.insecure_channel(sys.argv[1], [("grpc.enable_http_proxy", 0)])
channel.unary_unary("/passblame.v1.Passblame/ListJobs")(b"")"""


def in_team(user):
    return {**user, "extra_groups": [TEAM.gr_gid]}


def modes(*paths):
    return {path.stat().st_mode & 0o777 for path in paths}


def has_ipv6():
    try:
        with socket.create_server(("::1", 0), family=socket.AF_INET6):
            return True
    except OSError:
        return False


class Modes(Test):
    def test_the_database_its_backup_and_the_socket_are_private(self):
        self.start_daemon(listen=f"unix:{self.folder}/socket", umask=0)
        self.check(BUG, status=1)
        self.json("backup", self.folder / "copy", status=0, umask=0)
        self.assertTrue((self.folder / "db-wal").exists())
        self.assertEqual(modes(*self.folder.glob("db*"), self.folder / "copy"), {0o600})
        self.assertEqual(modes(self.folder / "socket"), {0o700})

    def test_the_default_location_is_tightened_and_no_other(self):
        named, self.where = self.where, []
        options = {"env": {**os.environ, "XDG_DATA_HOME": str(self.folder)}, "umask": 0}
        self.check(BUG, status=1, **options)
        home = self.folder / "passblame"
        self.assertEqual(modes(home), {0o700})
        for path in (home, *home.iterdir()):
            path.chmod(0o755 if path.is_dir() else 0o644)
        self.json("findings", status=0, **options)
        self.assertEqual((modes(home), modes(*home.iterdir())), ({0o700}, {0o600}))

        self.where = named
        self.db.touch()
        self.db.chmod(0o660)
        self.check(BUG, status=1, **options)
        self.assertEqual(modes(*self.folder.glob("db*")), {0o660})

    def test_a_link_in_the_default_location_spares_only_a_shared_database(self):
        self.where = []
        options = {"env": {**os.environ, "XDG_DATA_HOME": str(self.folder)}}
        (self.folder / "elsewhere").mkdir()
        (self.folder / "passblame").symlink_to("elsewhere")
        self.check(BUG, status=1, **options)
        for before, after in ((0o660, 0o660), (0o644, 0o600)):
            (self.folder / "elsewhere/passblame.db").chmod(before)
            self.json("findings", status=0, **options)
            self.assertEqual(modes(*self.folder.glob("elsewhere/*")), {after})

    def test_an_abstract_socket_needs_tokens(self):
        refused = run("timeout", "5", "passblamed", "--db", self.db,
                      "--listen", f"unix-abstract:{self.folder.name}")
        self.assertEqual(refused.returncode, 2)
        self.assertIn("--token-file", refused.stderr)


@unittest.skipIf(os.geteuid(), "only root can act as two users")
class TwoUsers(Test):
    def setUp(self):
        super().setUp()
        # The checkout may be in a folder that they cannot enter.
        self.folder.chmod(0o755)
        for name in ("passblame", "passblamed", "passblame-worker-22"):
            shutil.copy(BIN / name, self.folder)
        self.module = shutil.copy(BUG, self.folder)
        self.home = self.folder / "home"
        self.home.mkdir()
        os.chown(self.home, OWNER["user"], TEAM.gr_gid)
        self.db = self.home / "db"
        self.where = ["--db", self.db]

    def as_(self, user, **variables):
        return {**user, "cwd": self.folder,
                "env": {"PATH": f"{self.folder}:/usr/bin:/bin", **variables}}

    def get(self, url, user):
        script = ("import sys, urllib.request as web\n"
                  "try: print(web.urlopen(sys.argv[1]).status)\n"
                  "except web.HTTPError as refusal: print(refusal.code, refusal.read())")
        return run(sys.executable, "-c", script, url, **self.as_(user)).stdout

    def test_a_loopback_port_lets_in_its_own_user_and_root(self):
        for host in ("127.0.0.1", "localhost", "127.0.0.2", *(["[::1]"] if has_ipv6() else [])):
            daemon = self.start_daemon("--http", f"{host}:0", listen=f"{host}:0",
                                       **self.as_(OWNER))
            job = self.check(self.module, status=1, **self.as_(OWNER))["job_id"]
            module = self.json("show", job, status=0)["request"]["module"]["sha256"]
            for words in (["jobs"], ["check", self.module], ["gc", "--keep", "0h"]):
                self.assertIn("--token-file",
                              self.json(*words, status=2, **self.as_(OTHER))["error"])
            for user, is_let_in in ((OWNER, True), ({}, True), (OTHER, False)):
                plain = run(sys.executable, "-c", LIST_JOBS, self.where[1], **self.as_(user))
                self.assertEqual(plain.returncode == 0, is_let_in, plain.stderr)
                for path in ("/", "/metrics", f"/files/{module}"):
                    self.assertRegex(self.get(self.logged("serving ") + path, user),
                                     "^200" if is_let_in else "^403 .*--token-file")
            self.stop_daemon(daemon)

    def test_so_does_passblame_web(self):
        self.check(self.module, status=1, **self.as_(OWNER))
        with subprocess.Popen(["passblame", "web", *self.where, "--http", "127.0.0.1:0"],
                              stderr=subprocess.PIPE, text=True, **self.as_(OWNER)) as web:
            try:
                url = web.stderr.readline().split()[1]
                self.assertRegex(self.get(url, OWNER), "^200")
                self.assertRegex(self.get(url, OTHER), "^403 .*token")
            finally:
                web.terminate()

    def test_a_token_lets_another_user_in(self):
        self.start_daemon(**self.as_(OWNER, PASSBLAMED_TOKENS=f"submit other {TOKEN}"))
        self.check(self.module, status=1, **self.as_(OTHER, PASSBLAME_TOKEN=TOKEN))

    def test_a_socket_is_shared_only_with_its_group(self):
        listen = f"unix:{self.home}/socket"
        for words, status in (([], 2), (["--socket-group", TEAM.gr_name], 0)):
            daemon = self.start_daemon(*words, listen=listen, umask=0, **self.as_(in_team(OWNER)))
            self.json("jobs", status=0, **self.as_(OWNER))
            self.json("jobs", status=status, **self.as_(in_team(OTHER)))
            self.assertIn("--socket-group", self.json("jobs", status=2, **self.as_(OTHER))["error"])
            self.stop_daemon(daemon)

    def test_a_database_is_shared_as_the_manual_says(self):
        self.check(self.module, status=1, **self.as_(OWNER))
        refused = self.json("findings", status=125, **self.as_(in_team(OTHER)))
        self.assertIn("share it with a group", refused["error"])

        run("sh", "-c", f"chgrp {TEAM.gr_name} . db* && chmod g+rwxs . && chmod g+rw db*",
            check=True, **{**self.as_(in_team(OWNER)), "cwd": self.home})
        self.start_daemon(**self.as_(in_team(OTHER)))
        self.where = ["--db", self.db]
        for user in (OTHER, OWNER):
            self.check(self.module, "--no-cache", status=1, **self.as_(in_team(user)))
        self.json("findings", status=125, **self.as_(OTHER))
