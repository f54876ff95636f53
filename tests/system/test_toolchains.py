"""The LLVM that answers is the one that the user has named."""

import os
import shutil
import unittest
from pathlib import Path

from harness import BIN, BUG, HAS_19, VICTIMS, Test, run

OPT = Path(shutil.which("opt")).resolve()


class Pasted(Test):
    def program(self, name, body):
        path = self.folder / "bin" / name
        path.parent.mkdir(exist_ok=True)
        path.write_text(f"#!/bin/sh\n{body}\n")
        path.chmod(0o755)
        return path

    def on_path(self):
        return {**os.environ, "PATH": f"{self.folder / 'bin'}:{os.environ['PATH']}"}

    def test_another_version_answers_for_itself(self):
        opt = self.program("opt", 'exec opt-16 "$@"')
        for command, options in (([opt], {}), (["opt"], {"env": self.on_path()}),
                                 (["env", f"PATH={opt.parent}:/usr/bin", "opt"], {})):
            with self.subTest(command):
                report = self.check("--", *command, "-O2", VICTIMS, status=0, **options)
                self.assertEqual((report["engine"], report["llvm"]), ("ENGINE_STOCK", str(opt)))
                self.assertRegex(report["llvm_version"], r"^16\.")
        report = self.check("--llvm", "22", "--", opt, "-O2", BUG, status=1)
        self.assertEqual(report["engine"], "ENGINE_LINKED")

    def test_no_worker_is_advised_that_cannot_be_built(self):
        error = self.check("--llvm", "16", VICTIMS, status=2)["error"]
        self.assertIn("needs LLVM 19 or later, but --llvm DIR", error)
        self.assertNotIn("bootstrap", error)

    def test_another_build_of_the_same_version_answers_for_itself(self):
        library = next(word for word in run("ldd", OPT).stdout.split() if "/libLLVM" in word)
        run("objcopy", "--remove-section=.note.gnu.build-id", library,
            self.folder / Path(library).name, check=True)
        for command in (["opt", "-O2", VICTIMS], ["clang", "-c", "-x", "ir", VICTIMS]):
            report = self.check("--", "env", f"LD_LIBRARY_PATH={self.folder}", *command, status=0)
            self.assertEqual(report["engine"], "ENGINE_STOCK")

    def test_a_program_that_is_not_there_is_refused(self):
        self.assertIn("there is no program", self.check(
            "--", self.folder / "llvm-22/bin/opt", "-O2", VICTIMS, status=125)["error"])

    @unittest.skipUnless(HAS_19, "needs a worker for LLVM 19")
    def test_the_program_decides_and_not_its_name(self):
        (self.folder / "bin").mkdir()
        (self.folder / "bin/opt-22").symlink_to(shutil.which("opt-19"))
        report = self.check("--", "opt-22", "-O2", VICTIMS, env=self.on_path(), status=0)
        self.assertEqual(report["llvm"], "19")

    def test_the_options_that_a_script_adds_are_not_lost(self):
        def check_both(options, status):
            opt = self.program("opt", f'exec {OPT} {options} "$@"')
            self.check("--", opt, "-O2", BUG, status=status)
            self.check("--llvm", opt.parent, BUG, status=status)

        check_both("", status=1)
        check_both("-debug-counter=instcombine-visit=0", status=0)
        self.start_daemon("--toolchain", f"same={OPT.parent}")
        check_both("-debug-counter=instcombine-visit=0", status=0)

    def test_repro_says_that_a_script_needs_no_sandbox(self):
        opt = self.program("opt", f'exec {OPT} "$@"')
        found, = self.check("--", opt, "-O2", BUG, status=1)["findings"]
        repro = ["repro", found["id"], "--tools", opt, "-o", self.folder / "bug"]
        self.assertIn("add --no-sandbox", self.json(*repro, status=2)["error"])
        self.json(*repro, "--no-sandbox", status=0)

    def test_a_folder_in_which_only_llc_is_a_script(self):
        llc = self.program("llc", f'exec {OPT.with_name("llc")} -mtriple=aarch64 "$@"')
        llc.with_name("opt").symlink_to(OPT)
        output = self.folder / "out.s"
        self.check("--llvm", llc.parent, "--checks", "verify", "-o", output, "--", "llc", BUG,
                   status=0)
        self.assertEqual(output.read_text(), run(llc, BUG, "-o", "-").stdout)


class OwnWorkers(Test):
    """The programs are in a folder of their own, with only some workers."""

    def setUp(self):
        super().setUp()
        self.bin = self.folder / "bin"
        self.bin.mkdir()
        for name in ("passblame", "passblamed"):
            shutil.copy(BIN / name, self.bin)
        self.env = {**os.environ, "PATH": f"{self.bin}:{os.environ['PATH']}"}

    def add_worker(self, version, name):
        (self.bin / f"passblame-worker-{name}").symlink_to(BIN / f"passblame-worker-{version}")

    def test_a_worker_may_be_called_anything(self):
        self.add_worker(22, "dev")
        for env in (self.env, {**self.env, "PATH": str(self.bin)}):
            report = self.check("--", "opt-22", "-O2", VICTIMS, env=env, status=0)
            self.assertEqual(report["llvm"], "dev")

    def test_a_worker_of_another_release_is_refused(self):
        # A frame of 6 bytes: a hello with a version, and no protocol.
        worker = self.bin / "passblame-worker-old"
        worker.write_text("#!/bin/sh\nprintf '\\6\\0\\0\\0\\n\\4\\22\\00222' >&3\n")
        worker.chmod(0o755)
        report = self.check("--llvm", "old", VICTIMS, env=self.env, status=125)
        self.assertIn("of another release of passblame; rebuild it", report["error"])

    @unittest.skipUnless(HAS_19, "needs a worker for LLVM 19")
    def test_a_daemon_keeps_its_default(self):
        self.add_worker(19, "19")
        daemon = self.start_daemon(env=self.env)
        self.add_worker(22, "22")
        self.assertEqual(self.check(VICTIMS)["llvm"], "19")
        for words, default in (([], "19"), (["--default-llvm", "22"], "22"), ([], "22")):
            self.stop_daemon(daemon)
            daemon = self.start_daemon(*words, env=self.env)
            self.assertEqual(self.check(VICTIMS)["llvm"], default)
