"""CPU time against the stock tools."""

import itertools
import os
from collections.abc import Callable
from functools import partial
from pathlib import Path

from measure import BIN, Cost, api, cost, daemon, one_core, side_by_side, tiny_module, total

VERIFY = ("--checks", "verify")


def compare(rounds: int, *rows: tuple[str, Callable[[], Cost], str, Callable[[], Cost]]) -> None:
    print("\n| Work | Takes | Compared with | Which takes | CPU ratio | Peak memory ratio |")
    print("|---" * 6 + "|")
    for work, ours, against, theirs in rows:
        used, stock = side_by_side(rounds, ours, theirs)
        print(f"| {work} | {used.cpu_seconds:.2f} s | {against} | {stock.cpu_seconds:.2f} s "
              f"| {used.cpu_seconds / stock.cpu_seconds:.2f} "
              f"| {used.peak_mib / stock.peak_mib:.2f} |", flush=True)


def optimiser(corpus: Path, scratch: Path, rounds: int) -> None:
    compare(rounds, *(
        (f"{name}, {checks}",
         partial(cost, BIN / "passblame", "check", corpus / name, "--no-cache",
                 "--db", scratch / "db", *options),
         "`opt -O2`", partial(cost, "opt-22", "-O2", "-disable-output", corpus / name))
        for checks, options in (("`--checks verify`", VERIFY), ("default checks", ()))
        for name in ("googletest.bc", "googletest-g.bc")))


def sweeps(corpus: Path, scratch: Path, rounds: int) -> None:
    folder = corpus / "postgres-44"
    sweep = partial(cost, BIN / "passblame", "sweep", folder, "--no-cache", "--db", scratch / "db")

    def each(*commands: str) -> Callable[[], Cost]:
        return partial(total, [[*command.split(), module] for command in commands
                               for module in sorted(folder.glob("*.bc"))])

    compare(
        rounds,
        ("postgres-44, `--checks verify`", partial(sweep, *VERIFY),
         "`opt -O2` on each file", each("opt-22 -O2 -disable-output")),
        ("postgres-44, default checks", sweep, "`opt -verify-each` with and without debugify",
         each(*(f"opt-22 -passes={first}default<O2> -verify-each -disable-output"
                for first in ("", "debugify,")))),
        ("postgres-44, `--checks verify -- llc`", partial(sweep, *VERIFY, "--", "llc-22"),
         "`llc -verify-machineinstrs`", each("llc-22 -verify-machineinstrs -o /dev/null")))


def cpu_seconds(pid: int) -> float:
    """Of a running process and all that descends from it, dead or alive."""
    ticks = Path(f"/proc/{pid}/stat").read_text().rsplit(")", 1)[1].split()[11:15]
    return sum(map(int, ticks)) / os.sysconf("SC_CLK_TCK") + sum(
        cpu_seconds(int(child)) for task in Path(f"/proc/{pid}/task").glob("*/children")
        for child in task.read_text().split())


def tiny(_corpus: Path, scratch: Path, rounds: int) -> None:
    grpc, messages, service = api()
    batch, numbers = 100, itertools.count()
    (scratch / "in.ll").write_bytes(tiny_module(3))
    print("\n| A tiny module | The daemon and its workers | `opt -O2` | Ratio |\n|---|---|---|---|")
    # One slot keeps one worker busy.
    with one_core(), daemon(scratch, "--jobs", "1") as (pid, address):
        rpc = service.PassblameStub(grpc.insecure_channel(address))

        def ask(checks: list[str]) -> Cost:
            for number in itertools.islice(numbers, batch):
                module = rpc.Upload(iter([messages.Chunk(data=tiny_module(number))]))
                *_, done = rpc.Wait(messages.Id(id=rpc.Submit(messages.SubmitRequest(
                    request={"module": module, "arguments": ["-O2"], "checks": checks})).id))
                assert done.report.executions and not done.report.cached
            return Cost()

        ask([])
        for name, checks in (("`--checks verify`", ["CHECK_VERIFY"]), ("Default checks", [])):
            before, first = cpu_seconds(pid), next(numbers)
            _, stock = side_by_side(3 * rounds, partial(ask, checks), partial(
                cost, "opt-22", "-O2", "-disable-output", scratch / "in.ll"))
            ours = (cpu_seconds(pid) - before) / (next(numbers) - first - 1)
            print(f"| {name} | {ours * 1000:.1f} ms | {stock.cpu_seconds * 1000:.1f} ms "
                  f"| {ours / stock.cpu_seconds:.2f} |", flush=True)
