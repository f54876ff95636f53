"""For the tests of the stock engine."""

import shutil

from harness import Test, run


class Stock(Test):
    def answer(self, *words, status, **options):
        report = self.check(*words, status=status, **options)
        self.assertEqual(report["engine"], "ENGINE_STOCK")
        return report

    def reproduce(self, report, *words):
        """Writes the first finding's reproducer, and runs it."""
        bug = self.folder / f"bug-{len(list(self.folder.glob('bug-*')))}"
        summary = self.json("repro", report["findings"][0]["id"], "-o", bug, *words, status=0)
        replay = run("sh", bug / "repro.sh")
        self.assertEqual(replay.returncode, 0, replay.stdout + replay.stderr)
        return bug, summary

    def lone_clang(self, llvm):
        """A toolchain that has nothing but clang."""
        folder = self.folder / "lone/bin"
        folder.mkdir(parents=True)
        shutil.copy(llvm / "bin/clang", folder)
        (folder.parent / "lib").symlink_to(llvm / "lib")
        return folder / "clang"
