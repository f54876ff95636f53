"""What a second core gains, and how a sweep grows with its corpus."""

import shutil
from functools import partial
from pathlib import Path

from measure import BIN, Cost, best_of, cost, daemon, memory_mib, one_core, tiny_module


def cores(corpus: Path, scratch: Path, rounds: int) -> None:
    def run(*words: str | Path) -> Cost:
        return cost(BIN / "passblame", *words, "--db", scratch / "db")

    def alone(*words: str | Path) -> Cost:
        with one_core():
            return run(*words)

    print("\n| Wall time | One core | All cores | Ratio |\n|---|---|---|---|")
    for command, name in (("check", "googletest-g.bc"), ("sweep", "postgres-44")):
        one, every = best_of(rounds, *(partial(way, command, corpus / name, "--no-cache")
                                       for way in (alone, run)))
        print(f"| `{command} {name}` | {one.wall_seconds:.2f} s | {every.wall_seconds:.2f} s "
              f"| {every.wall_seconds / one.wall_seconds:.2f} |", flush=True)
    again, = best_of(rounds, partial(run, "sweep", corpus / "postgres-44"))
    print(f"\nRepeated, the sweep takes {again.wall_seconds / every.wall_seconds:.1%} of that.")


def growth(_corpus: Path, scratch: Path, _rounds: int) -> None:
    print("\n| Modules | Wall time of each | Client's memory | Daemon's memory |")
    print("|---|---|---|---|")
    for count in (2_000, 20_000):
        folder = scratch / str(count)
        (folder / "corpus").mkdir(parents=True)
        for number in range(count):
            (folder / f"corpus/{number}.ll").write_bytes(tiny_module(number))
        with daemon(folder) as (pid, address):
            client = cost(BIN / "passblame", "sweep", folder / "corpus", "--server", address,
                          "--format", "json")
            served = memory_mib(pid)
        print(f"| {count:,} | {client.wall_seconds / count * 1000:.1f} ms "
              f"| {client.peak_mib:.0f} MiB | {served:.0f} MiB |", flush=True)
        shutil.rmtree(folder)
