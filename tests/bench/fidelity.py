"""Whether --output is what opt, llc and clang write."""

import filecmp
import re
import subprocess
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from measure import BIN, cost

GOOGLETEST = Path("/usr/src/googletest/googletest")
INPUTS = Path(__file__).resolve().parents[1] / "inputs"
SOURCES = [
    INPUTS / "checksum.c", INPUTS / "shapes.cc",
    *(Path("/usr/share/doc/zlib1g-dev/examples", name)
      for name in ("enough.c", "gun.c", "gzappend.c", "gzlog.c", "zran.c")),
    *(GOOGLETEST / name for name in ("src/gtest-filepath.cc", "src/gtest-printers.cc",
                                     "src/gtest-port.cc", "samples/sample3_unittest.cc"))]
FLAGS = [*(f"-O{level}{debug}" for level in "123s" for debug in ("", " -g")), "-O2 -fno-pic",
         "-O2 -ffunction-sections", "-O2 -ffast-math", "-O2 -march=haswell"]


def tools(corpus: Path, scratch: Path, _rounds: int) -> None:
    modules = sorted((corpus / "postgres-44").glob("*.bc"))
    print("\n| Command, on postgres-44 | `--output` equals the stock tool's |\n|---|---|")
    for command in ("opt-22 -O2", "opt-22 -O2 -S", "llc-22", "llc-22 -filetype=obj"):
        equal = 0
        for module in modules:
            cost(*command.split(), module, "-o", scratch / "stock")
            cost(BIN / "passblame", "check", "--db", scratch / "db", "--checks", "verify",
                 "--output", scratch / "ours", "--", *command.split(), module)
            equal += filecmp.cmp(scratch / "stock", scratch / "ours", shallow=False)
            filecmp.clear_cache()
        print(f"| `{command}` | {equal} of {len(modules)} |", flush=True)


def disassembly(path: Path) -> bytes:
    """Without the numbers that make the names of private constants unique."""
    text = subprocess.check_output(["llvm-objdump-22", "-dr", path]).partition(b"file format")[2]
    return re.sub(rb"(\.L[\w.]+?)\.\d+", rb"\1", text)


def clang(_corpus: Path, scratch: Path, _rounds: int) -> None:
    def is_equal(source: Path, flags: str) -> bool:
        ours, theirs = (scratch / f"{source.name}.{side}" for side in ("ours", "theirs"))
        command = ["clang-22", *flags.split(), "-w", f"-I{GOOGLETEST}", "-c", str(source)]
        cost(*command, "-o", theirs)
        ours.unlink(missing_ok=True)
        subprocess.run([BIN / "passblame", "check", "--db", scratch / "db", "--checks", "verify",
                        "--output", ours, "--", *command], stdout=subprocess.DEVNULL)
        return disassembly(ours) == disassembly(theirs)

    print("\n| clang's flags | `--output` has clang's disassembly |\n|---|---|")
    with ThreadPoolExecutor(2) as pool:
        for flags in FLAGS:
            equal = sum(pool.map(is_equal, SOURCES, [flags] * len(SOURCES)))
            print(f"| `{flags}` | {equal} of {len(SOURCES)} |", flush=True)
