"""What `regress` costs, and whether the stock tools agree with it. It needs workers 19 and 22."""

import json
import re
import subprocess
from collections import Counter
from functools import partial
from pathlib import Path
from typing import Any

from measure import BIN, Command, Cost, reap, total
from speed import compare

INPUTS = Path(__file__).resolve().parents[1] / "inputs/regressions"
Json = dict[str, Any]


def passblame(scratch: Path, command: str, *words: str | Path) -> Json:
    line: Command = [BIN / "passblame", command, "--format", "json", "--db", scratch / "db", *words]
    report: Json = json.loads(subprocess.run(line, stdout=subprocess.PIPE).stdout)
    return report


def finds_one(*command: str | Path) -> Cost:
    return reap(subprocess.Popen(command, stdout=subprocess.DEVNULL), expected=1)


def search(_corpus: Path, scratch: Path, rounds: int) -> None:
    rows = []
    for source in sorted(INPUTS.glob("*.c")):
        options = re.split("[ :]", source.read_text())[1:5]
        flags: Command = ["-O2", "-march=x86-64-v2", "-c", source, "-o", scratch / "plain.o"]
        rows.append((f"{source.name}, `{' '.join(options)}`",
                     partial(finds_one, BIN / "passblame", "regress", "--db", scratch / "db",
                             *options, "--", "clang", *flags),
                     "Both plain compiles",
                     partial(total, [[clang, *flags] for clang in ("clang-19", "clang-22")])))
    compare(5 * rounds, *rows)


def itself(corpus: Path, scratch: Path, _rounds: int) -> None:
    """Other work takes turns with it on each core."""
    hogs = [subprocess.Popen(["sh", "-c", "while :; do opt-22 -O2 -disable-output \"$0\"; done",
                              corpus / "googletest.bc"]) for _ in range(2)]
    try:
        print("\n| Metric | Entries in ten runs |\n|---|---|")
        for metric in ("--metric=size", "--metric=vectorization", "--metric=compile-time",
                       "--test=test -s {}"):
            verdicts = Counter(each["verdict"] for _ in range(10) for each in passblame(
                scratch, "regress", "--llvm", "22,22", "--codegen", metric,
                corpus / "postgres-44")["results"])
            print(f"| `{metric}` | {dict(verdicts)} |", flush=True)
    finally:
        for hog in hogs:
            hog.kill()


def growths(corpus: Path, scratch: Path, _rounds: int) -> None:
    report = passblame(scratch, "regress", "--llvm", "19,22", "--codegen", "--min-growth", "200",
                       "--min-percent", "0", corpus / "postgres")
    findings = [(each["path"], found) for each in report["results"] for found in each["findings"]]
    confirmed = sum(found["regression"]["is_confirmed"] for _, found in findings)
    print(f"\n{confirmed} of {len(findings)} findings are confirmed.")
    print("\n| Function | Pass | Confirmed | A, B and the crossings | With the stock tools |")
    print("|---" * 5 + "|")
    findings.sort(key=lambda each: float(each[1]["regression"]["a"] - each[1]["regression"]["b"]))
    for _, found in findings[:10]:
        gap, bug = found["regression"], scratch / found["id"]
        passblame(scratch, "repro", found["id"], "-o", bug)
        printed = subprocess.run(["sh", bug / "repro.sh"], stdout=subprocess.PIPE, text=True).stdout
        figures = [gap["a"], gap["b"], *(each["figure"] for each in gap["crossings"])]
        print(f"| `{found['function']}` | `{found['pass'] or found['pass_label']}` | "
              f"{gap['is_confirmed']} | {figures} | {re.findall('[0-9]+$', printed, re.M)} |",
              flush=True)
