"""What a sweep costs, and how that grows."""

import shutil
from functools import partial
from pathlib import Path

from measure import BIN, Cost, best_of, cost, daemon, memory_mib, total


def sweep(corpus: Path, scratch: Path, rounds: int) -> None:
    folder = corpus / "postgres-44"

    def run(jobs: int, *more: str) -> Cost:
        return cost(BIN / "passblame", "sweep", folder, "--db", scratch / "db", f"-j{jobs}", *more)

    stock, one, two, again = best_of(
        rounds,
        partial(total, [["opt-22", f"-passes={before}default<O2>", "-verify-each",
                         "-disable-output", module]
                        for module in sorted(folder.glob("*.bc")) for before in ("", "debugify,")]),
        partial(run, 1, "--no-cache"), partial(run, 2, "--no-cache"), partial(run, 2))
    print("\n| A sweep of postgres-44 | Takes | Against | Ratio |\n|---|---|---|---|")
    for work, ours, theirs, what in (
            ("CPU time", min(one, two).cpu_seconds, stock.cpu_seconds,
             "`opt -verify-each` with and without debugify"),
            ("Wall time with one job", one.wall_seconds, two.wall_seconds, "two jobs"),
            ("Wall time, repeated", again.wall_seconds, two.wall_seconds, "the first")):
        print(f"| {work} | {ours:.2f} s | {theirs:.2f} s for {what} | {ours / theirs:.3f} |")


def growth(_corpus: Path, scratch: Path, _rounds: int) -> None:
    print("\n| Modules | Wall time of each | Client's memory | Daemon's memory |")
    print("|---|---|---|---|")
    for count in (2_000, 20_000):
        folder = scratch / str(count)
        (folder / "corpus").mkdir(parents=True)
        for number in range(count):
            (folder / f"corpus/{number}.ll").write_text(
                f"define i32 @f(i32 %x) {{\n  %y = mul i32 %x, {number}\n  ret i32 %y\n}}\n")
        with daemon(folder) as (pid, address):
            client = cost(BIN / "passblame", "sweep", folder / "corpus", "--server", address,
                          "--format", "json")
            served = memory_mib(pid)
        print(f"| {count:,} | {client.wall_seconds / count * 1000:.1f} ms "
              f"| {client.peak_mib:.0f} MiB | {served:.0f} MiB |", flush=True)
        shutil.rmtree(folder)
