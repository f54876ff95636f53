"""The build's check of which folder includes which, and what the libraries need."""

import subprocess
import tempfile
import unittest
from pathlib import Path

from harness import BIN, run

SCRIPT = Path(__file__).resolve().parents[2] / "cmake/Layers.cmake"


def accepts(source, header):
    with tempfile.TemporaryDirectory() as root:
        path = Path(root, source)
        path.parent.mkdir(parents=True)
        path.write_text(f"#include {header}\n")
        check = subprocess.run(["cmake", f"-DROOT={root}", "-P", SCRIPT], capture_output=True)
        return check.returncode == 0


class Layers(unittest.TestCase):
    def test_a_folder_may_use_what_the_table_lists(self):
        for source, header in [
                ("pipelines/blame/checks/A.cpp", '"support/text/Reasons.h"'),
                ("pipelines/linked/listeners/A.cpp", '"llvm/IR/Module.h"'),
                ("storage/sql/A.h", "<sqlite3.h>"),
                ("support/A.h", '"proto/report.pb.h"')]:
            self.assertTrue(accepts(source, header), (source, header))

    def test_and_nothing_else(self):
        for source, header in [
                ("pipelines/blame/A.cpp", '"llvm/ADT/StringRef.h"'),
                ("pipelines/blame/checks/A.cpp", '"pipelines/linked/Text.h"'),
                ("pipelines/linked/compare/A.cpp", '"pipelines/linked/worker/Job.h"'),
                ("storage/A.cpp", '"proto/service.grpc.pb.h"'),
                ("server/A.cpp", '"storage/sql/Sql.h"'),
                ("server/A.cpp", "<SQLiteCpp/SQLiteCpp.h>"),
                ("support/A.cpp", '"../server/Server.h"'),
                ("proto/A.h", "<string>"),
                ("pipelines/unlisted/A.cpp", "<string>")]:
            self.assertFalse(accepts(source, header), (source, header))

    def test_what_is_loaded_into_other_programs_brings_no_cxx_library(self):
        for library in ("passblame-intercept.so", "passblame-preload.so"):
            needed = run("ldd", BIN / library).stdout
            self.assertIn("libc.so", needed)
            self.assertNotIn("c++", needed)
