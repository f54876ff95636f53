"""What the check wrong-code costs, covers and finds."""

import json
import subprocess
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path
from typing import Any

from measure import BIN, Command, cost, total
from speed import compare

EDITS = BIN.parent / "tests/wrong-edits.so"
CSMITH_PROGRAMS = 500
Json = dict[str, Any]


def check(scratch: Path, *words: str | Path) -> Json:
    command: Command = [BIN / "passblame", "check", "--checks", "wrong-code", "--no-cache",
                        "--format", "json", "--db", scratch / "db", *words]
    report: Json = json.loads(subprocess.run(command, stdout=subprocess.PIPE).stdout)
    return report


def coverage(reports: list[Json]) -> str:
    changes, judged = (sum(each.get("judged", {}).get(field, 0) for each in reports)
                       for field in ("changes", "judged"))
    return f"{judged} of {changes} ({judged / changes:.0%})"


def judging(corpus: Path, scratch: Path, rounds: int) -> None:
    folder = corpus / "postgres-44"
    modules = sorted(folder.glob("*.bc"))
    sweep = partial(cost, BIN / "passblame", "sweep", folder, "--no-cache",
                    "--db", scratch / "db", "--checks")
    work = "postgres-44, `--checks wrong-code`"
    compare(
        rounds,
        (work, partial(sweep, "wrong-code"), "`opt -O2` on each file",
         partial(total, [["opt-22", "-O2", "-disable-output", each] for each in modules])),
        (work, partial(sweep, "wrong-code"), "`--checks verify`", partial(sweep, "verify")))
    print(f"\nChanges judged: {coverage([check(scratch, each) for each in modules])}")


def edits(corpus: Path, scratch: Path, _rounds: int) -> None:
    def inject(kind: str, module: Path) -> Counter[str]:
        pipeline = f"function(instcombine,wrong-edit<{kind};1;3>),default<O2>"
        log = subprocess.run(["opt-22", f"-load-pass-plugin={EDITS}", f"-passes={pipeline}",
                              "-disable-output", module], stderr=subprocess.PIPE, text=True,
                             check=True).stderr
        edited = {line.split()[1] for line in log.splitlines() if line.startswith("edited ")}
        found = check(scratch, module, "--load-pass-plugin", EDITS, "-p", pipeline)["findings"]
        exact = sum(each["pass_label"] == "WrongEditPass" and each["function"] in edited
                    for each in found)
        return Counter(edited=len(edited), exact=exact, other=len(found) - exact)

    print("\n| Edit | Made | Blamed exactly | Other findings |\n|---|---|---|---|")
    for kind in ("swap", "predicate", "nsw", "store"):
        with ThreadPoolExecutor(2) as pool:
            counts = sum(pool.map(partial(inject, kind), (corpus / "postgres-44").glob("*.bc")),
                         Counter[str]())
        print(f"| {kind} | {counts['edited']} | {counts['exact']} "
              f"({counts['exact'] / counts['edited']:.0%}) | {counts['other']} |", flush=True)


def csmith(_corpus: Path, scratch: Path, _rounds: int) -> None:
    """A clang command that links also compares the evaluator's run with the native one."""
    def generate_and_check(level: str, seed: int) -> Json:
        source = scratch / f"{seed}.c"
        subprocess.run(["csmith", "--seed", str(seed), "--max-funcs", "3", "--max-block-depth", "3",
                        "-o", source], cwd=scratch, check=True)
        report = check(scratch, "--", "clang-22", level, "-w", "-I/usr/include/csmith", source)
        for each in report["findings"]:
            print(f"seed {seed}, {level}: {each['pass']} in {each['function']}", flush=True)
        return report

    print("\n| csmith | Verdicts | Changes judged | Run to the end | Same as native |")
    print("|---" * 5 + "|")
    for level in ("-O2", "-O3"):
        with ThreadPoolExecutor(2) as pool:
            reports = list(pool.map(partial(generate_and_check, level),
                                    range(1, CSMITH_PROGRAMS + 1)))
        verdicts = Counter(each["verdict"] for each in reports)
        ended = sum("exit_status" in each.get("program", {}) for each in reports)
        same = sum(any("and as machine code" in note for note in each["notes"])
                   for each in reports)
        print(f"| `{level}` | {dict(verdicts)} | {coverage(reports)} | {ended} | {same} |")
