#!/usr/bin/env python3
"""Runs passblame beside the stock tools, and prints the ratios as Markdown."""

import argparse
import filecmp
import subprocess
import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path

from compilers import clang
from load import large, load, overtaking
from measure import BIN, Cost, best_of, cost, reap, total
from reduction import reduction
from store import store
from sweeps import growth, sweep


def row(work: str, ours: Cost, stock: Cost) -> None:
    print(f"| {work} | {ours.cpu_seconds:.2f} s | {stock.cpu_seconds:.2f} s "
          f"| {ours.cpu_seconds / stock.cpu_seconds:.2f} | {ours.peak_mib / stock.peak_mib:.2f} |",
          flush=True)


def heading(stock: str) -> None:
    print(f"\n| Work | passblame | {stock} | CPU ratio | Peak memory ratio |")
    print("|---|---|---|---|---|")


def optimiser(corpus: Path, scratch: Path, rounds: int) -> None:
    heading("`opt -O2`")
    for name in ("googletest.bc", "googletest-g.bc"):
        module = corpus / name
        check = partial(cost, BIN / "passblame", "check", module, "--no-cache",
                        "--db", scratch / "db")
        stock, verify, default = best_of(
            rounds, partial(cost, "opt-22", "-O2", "-disable-output", module),
            partial(check, "--checks", "verify"), check)
        row(f"{name}, `--checks verify`", verify, stock)
        row(f"{name}, default checks", default, stock)


def code_generator(corpus: Path, scratch: Path, rounds: int) -> None:
    modules = sorted((corpus / "postgres-44").glob("*.bc"))
    address = f"unix:{scratch}/socket"
    with_every_client: list[Cost] = []

    def through_daemon() -> Cost:
        daemon = subprocess.Popen([BIN / "passblamed", "--listen", address,
                                   "--db", scratch / "db"], stderr=subprocess.PIPE)
        assert daemon.stderr and b"listening" in daemon.stderr.readline()
        clients = [cost(BIN / "passblame", "check", "--server", address, "--no-cache",
                        "--checks", "verify", "--", "llc", module) for module in modules]
        daemon.terminate()
        served = reap(daemon)
        with_every_client.append(sum(clients, served))
        return served + clients[0]

    heading("`llc -verify-machineinstrs`")
    stock, once = best_of(
        rounds, partial(total, [["llc-22", "-verify-machineinstrs", module, "-o", "/dev/null"]
                                for module in modules]),
        through_daemon)
    row("postgres-44, `--checks verify`: the daemon, its worker and one client", once, stock)
    row(f"The same with all {len(modules)} clients", min(with_every_client), stock)


def fidelity(corpus: Path, scratch: Path, _rounds: int) -> None:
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


PARTS: dict[str, Callable[[Path, Path, int], None]] = {
    "optimiser": optimiser, "code-generator": code_generator, "reduction": reduction,
    "sweep": sweep, "growth": growth, "fidelity": fidelity, "clang": clang, "load": load,
    "overtaking": overtaking, "large": large, "store": store}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path, help="the folder that make-corpus filled")
    parser.add_argument("--only", choices=PARTS)
    parser.add_argument("--rounds", type=int, default=3, help="the best one counts")
    args = parser.parse_args()
    for name, part in PARTS.items():
        if args.only in (None, name):
            with tempfile.TemporaryDirectory() as scratch:
                part(args.corpus.resolve(), Path(scratch), args.rounds)


if __name__ == "__main__":
    main()
