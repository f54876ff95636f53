"""The stock engine, against the commands that a person would run in its place."""

import os
import shutil
import subprocess
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

from measure import BIN, Command, Cost, reap
from speed import VERIFY, compare

PROGRAMS = ("passblame", "passblame-stock", "passblame-preload.so")
CRASH_AT_END = "-passes=default<O2>,function(trigger-crash-function)"
CASES = Path(__file__).resolve().parents[1] / "cases/verify"
Trial = Callable[[], Cost]


def quietly(expected: int, *commands: Command) -> Cost:
    return sum((reap(subprocess.Popen(command, stdout=subprocess.DEVNULL,
                                      stderr=subprocess.DEVNULL), expected)
                for command in commands), Cost())


def without_workers(scratch: Path) -> Command:
    for name in PROGRAMS:
        shutil.copy(BIN / name, scratch)
    return [scratch / "passblame", "check", "--no-cache", "--db", scratch / "db"]


def crashes(corpus: Path, scratch: Path, rounds: int) -> None:
    check = without_workers(scratch)
    large, output = corpus / "postgres/postgres/commands/tablecmds.bc", scratch / "output"
    optimized, fault = scratch / "optimized.bc", BIN.parent / "tests/faults.so"
    subprocess.run(["opt-22", "-O2", large, "-o", optimized], check=True)
    last = subprocess.run(["llvm-nm-22", "--defined-only", "--no-sort", optimized], check=True,
                          text=True, capture_output=True).stdout
    function = [line.split()[2] for line in last.splitlines() if line.split()[1] in "tT"][-1]
    abort, segfault = -6, -11
    commands: list[tuple[str, int, Command]] = [
        ("`opt`, after all of `-O2` on googletest.bc", abort,
         ["opt-22", CRASH_AT_END, corpus / "googletest.bc"]),
        ("`opt`, after all of `-O2` on tablecmds.bc", abort, ["opt-22", CRASH_AT_END, large]),
        ("`llc`, in a machine pass on the last function of tablecmds.bc", segfault,
         ["llc-22", f"-load={fault}", "-machine-fault=crash", "-machine-fault-after=machine-cse",
          f"-machine-fault-in={function}", optimized]),
        ("`llc`, in instruction selection on a tiny module", segfault,
         ["llc-22", "-mtriple=hexagon", "-O0", CASES / "hexagon-isel-mask-select-crash/input.ll"])]
    compare(rounds, *((f"A crash of {name}", partial(quietly, 1, [*check, "--", *command]),
                       "the command", partial(quietly, signal, [*command, "-o", output]))
                      for name, signal, command in commands))


def clean(corpus: Path, scratch: Path, rounds: int) -> None:
    check = without_workers(scratch)
    module = corpus / "postgres/postgres/commands/tablecmds.bc"
    debug, middle, output = scratch / "debug.bc", scratch / "middle.bc", scratch / "output"
    debugify: Command = ["opt-22", "-passes=debugify", module, "-o", debug]

    def opt(source: Path, *more: str) -> Command:
        return ["opt-22", "-O2", "-verify-each", *more, source, "-o", middle]

    def llc(source: Path) -> Command:
        return ["llc-22", "-verify-machineinstrs", source, "-o", output]

    def ours(*words: str | Path) -> Trial:
        return partial(quietly, 0, [*check, *words, module])

    twins = "the same with and without debugify"
    compare(
        rounds,
        ("tablecmds.bc, `--checks verify -- opt -O2`", ours(*VERIFY, "--", "opt-22", "-O2"),
         "`opt -verify-each`", partial(quietly, 0, opt(module))),
        ("tablecmds.bc, `-- opt -O2`", ours("--", "opt-22", "-O2"),
         twins, partial(quietly, 0, debugify, opt(module, "-S"), opt(debug, "-S"))),
        ("tablecmds.bc, `--checks verify -- llc`", ours(*VERIFY, "--", "llc-22"),
         "`llc -verify-machineinstrs`", partial(quietly, 0, llc(module))),
        ("tablecmds.bc, `-- llc`", ours("--", "llc-22"),
         twins, partial(quietly, 0, debugify, llc(module), llc(debug))))


def size_mib(folder: Path) -> float:
    listed = subprocess.run(["du", "-sb", folder], text=True, capture_output=True).stdout
    return int(listed.split()[0]) / 2**20


def footprint(corpus: Path, scratch: Path, _rounds: int) -> None:
    module, temporary = corpus / "googletest-g.bc", scratch / "tmp"
    temporary.mkdir()
    stock = quietly(0, ["opt-22", "-O2", module, "-o", scratch / "output"])
    print("\n| googletest-g.bc | Takes | Peak memory ratio to `opt -O2` | Most on disk |")
    print("|---" * 4 + "|")
    # Stock -verify-each does not get through this module in a quarter of an hour.
    for name, expected, words in (
            ("A crash after `-O2`", 1, ["--", "opt-22", CRASH_AT_END]),
            ("Default checks, up to `--timeout 60`", 125,
             ["--timeout", "60", "--", "opt-22", "-O2"])):
        check = subprocess.Popen(
            [*without_workers(scratch), *words, module],
            stdout=subprocess.DEVNULL, env={**os.environ, "TMPDIR": str(temporary)})
        disk = 0.0
        while not os.waitid(os.P_PID, check.pid, os.WEXITED | os.WNOHANG | os.WNOWAIT):
            disk = max(disk, size_mib(temporary))
            time.sleep(0.1)
        used = reap(check, expected)
        print(f"| {name} | {used.cpu_seconds:.0f} s | {used.peak_mib / stock.peak_mib:.2f} "
              f"| {disk:.0f} MiB |", flush=True)
