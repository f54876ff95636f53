"""Reduces a real bug inside a real module, with passblame and by hand."""

import json
import re
import subprocess
import time
from pathlib import Path

from measure import BIN, Command

BUG = Path(__file__).parents[1] / "cases/verify/instcombine-fpmath-select-late-in-o2/input.ll"
MESSAGE = "fpmath requires a floating point result"


def output(*command: str | Path) -> str:
    return subprocess.run(command, capture_output=True, text=True).stdout


def seconds(command: Command) -> float:
    start = time.monotonic()
    subprocess.run(command, capture_output=True, check=True)
    return time.monotonic() - start


def instructions(module: Path) -> int:
    return len(re.findall(r"^  [^ ;\]]", output("opt-22", "-S", module), re.MULTILINE))


def reduction(corpus: Path, scratch: Path, rounds: int) -> None:
    linked = scratch / "linked.ll"
    linked.write_text(output("llvm-link-22", "-S",
                             corpus / "postgres/postgres/utils/adt/varbit.bc", BUG))
    database = ["--db", str(scratch / "db")]
    report = json.loads(output(BIN / "passblame", "check", *database, "--format", "json", linked))
    repro: Command = [BIN / "passblame", "repro", *database, report["findings"][0]["id"]]
    seconds([*repro, "-o", scratch / "isolated"])

    def by_hand(name: str, pipeline: str, module: Path) -> tuple[float, int]:
        test, reduced = scratch / f"{name}.sh", scratch / f"{name}.ll"
        test.write_text("#!/bin/sh\nexport LLVM_DISABLE_SYMBOLIZATION=1\n"
                        f"opt-22 -passes='{pipeline}' -verify-each -disable-output \"$1\" 2>&1 |"
                        f" grep -q '{MESSAGE}'\n")
        test.chmod(0o755)
        return (seconds(["llvm-reduce-22", "--test", test, module, "-o", reduced]),
                instructions(reduced))

    def with_passblame(turn: int) -> tuple[float, int]:
        folder = scratch / f"reduced-{turn}"
        return (seconds([*repro, "-o", folder, "--reduce", "--no-cache"]),
                instructions(folder / "input.ll"))

    trials = [(with_passblame(turn), by_hand("whole", "default<O2>", linked),
               by_hand("alone", "instcombine<no-verify-fixpoint>", scratch / "isolated/input.ll"))
              for turn in range(rounds)]
    ours, whole, alone = (min(column) for column in zip(*trials))
    print(f"\n| Reducing {len(linked.read_text().splitlines()):,} lines | Wall time "
          "| passblame's share of it | Instructions left |\n|---|---|---|---|")
    for work, (spent, left) in (
            ("`passblame repro --reduce`", ours),
            ("`llvm-reduce` with a script around `opt -O2`", whole),
            ("The same, once the guilty pass and its input are known", alone)):
        print(f"| {work} | {spent:.2f} s | {ours[0] / spent:.2f} | {left} |", flush=True)
