"""flang, from a folder of the user's that has a configuration file, as conda-forge's does."""

import shutil
from pathlib import Path

from harness import AMBUSH, blame
from stock import Stock

LLVM = Path("/usr/lib/llvm-22")
PLUGIN = f"-fpass-plugin={AMBUSH}"
SOURCE = """
subroutine {name}(n, x) bind(c)
  use iso_c_binding
  integer(c_int) :: n
  real(c_float) :: x(n)
  x = 2 * x
end subroutine
"""


class Flang(Stock):
    def setUp(self):
        super().setUp()
        own = self.folder / "own"
        shutil.copytree(LLVM / "include/flang", own / "include/flang",
                        ignore=lambda _, names: [n for n in names if not n.endswith(".mod")])
        (own / "lib").symlink_to(LLVM / "lib")
        (own / "bin").mkdir()
        self.write("own/bin/flang.cfg", "-fno-omit-frame-pointer\n")
        self.flang = shutil.copy(LLVM / "bin/flang", own / "bin")

    def compile(self, function, *options, status):
        source = self.write("scale.f90", SOURCE.format(name=function))
        return self.answer("--", self.flang, "-O2", "-c", source, *options, status=status,
                           cwd=self.folder)

    def test_a_clean_source(self):
        for options, debug_info in (([], "DEBUGIFY"), (["-g"], "ORIGINAL")):
            report = self.compile("scale", *options, status=0)
            self.assertEqual(report["debug_info"], f"DEBUG_INFO_{debug_info}")
        self.assertFalse((self.folder / "scale.o").exists())

    def test_a_variance(self):
        report = self.compile("varies_late", PLUGIN, status=1)
        self.assertEqual([(kind, function) for kind, _, function in blame(report)],
                         [("DEBUG_VARIANCE", "varies_late")])
        self.assertEqual(report["findings"][0]["pass_label"], "LateAmbushPass")

    def test_a_crash_is_reproduced_in_the_sandbox(self):
        report = self.compile("crashes", PLUGIN, status=1)
        [found] = report["findings"]
        self.assertEqual((found["pass_label"], found["function"]), ("AmbushPass", "crashes"))
        refused = self.json("repro", found["id"], "-o", self.folder / "no", "--tools", self.flang,
                            status=125)
        self.assertIn("-fpass-plugin could run, load or write something", refused["error"])
        bug, _ = self.reproduce(report, "--tools", self.flang, "--keep-option", "fpass-plugin",
                                "--load-pass-plugin", AMBUSH)
        self.assertEqual((bug / "input.f90").read_text(), SOURCE.format(name="crashes"))
