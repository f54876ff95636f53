"""A small file system of the test's own, which only its `launcher` reaches."""

import subprocess
import unittest
from pathlib import Path

from harness import run

PRIVATE_MOUNTS = ["unshare", "--map-root-user", "--mount"]
needs_mounts = unittest.skipIf(run(*PRIVATE_MOUNTS, "true").returncode, "needs user namespaces")


class Disk:
    def __init__(self, test, mib=None, image=None):
        """In memory with a size, or else on an ext4 image, which takes root."""
        self.path = test.folder / (f"{image.name}-disk" if image else "disk")
        self.path.mkdir()
        source = f"-o loop,commit=600 {image}" if image else f"-t tmpfs -o size={mib}m none"
        holder = subprocess.Popen(
            [*(["unshare", "--mount"] if image else PRIVATE_MOUNTS), "sh", "-c",
             f'mount {source} "$0" && echo && exec cat', self.path],
            stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        test.addCleanup(holder.communicate)
        if not holder.stdout.readline():
            test.skipTest("cannot mount a file system")
        self.launcher = ["nsenter", f"--target={holder.pid}", "--mount", f"--wd={test.folder}",
                         *([] if image else ["--user", "--preserve-credentials"])]
        self.outside = Path(f"/proc/{holder.pid}/root{self.path}")

    def run(self, *command):
        return run(*self.launcher, *command)

    def fill(self):
        with open(self.outside / "filler", "ab", buffering=0) as filler:
            try:
                while filler.write(bytes(1 << 16)):
                    pass
            except OSError:
                pass

    def clear(self):
        (self.outside / "filler").unlink(missing_ok=True)
