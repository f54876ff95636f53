"""Measures commands, with all the processes that they start."""

import importlib
import os
import subprocess
import sys
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from types import ModuleType

BIN = Path(__file__).resolve().parents[2] / "build/bin"
Command = Sequence[str | Path]


@dataclass(frozen=True, order=True)
class Cost:
    cpu_seconds: float = 0
    # Of the largest single process.
    peak_mib: float = 0
    wall_seconds: float = 0

    def __add__(self, other: "Cost") -> "Cost":
        return Cost(self.cpu_seconds + other.cpu_seconds, max(self.peak_mib, other.peak_mib),
                    self.wall_seconds + other.wall_seconds)


def reap(process: "subprocess.Popen[bytes]", expected: int = 0) -> Cost:
    _, status, usage = os.wait4(process.pid, 0)
    process.returncode = os.waitstatus_to_exitcode(status)
    if process.returncode != expected:
        raise RuntimeError(f"{process.args!r} exited with {process.returncode}")
    return Cost(usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024)


def cost(*command: str | Path) -> Cost:
    start = time.monotonic()
    used = reap(subprocess.Popen(command, stdout=subprocess.DEVNULL))
    return replace(used, wall_seconds=time.monotonic() - start)


def total(commands: Sequence[Command]) -> Cost:
    return sum((cost(*command) for command in commands), Cost())


def best_of(rounds: int, *trials: Callable[[], Cost]) -> list[Cost]:
    """Takes turns, so that a busy spell of the machine hits all alike."""
    results = [[trial() for trial in trials] for _ in range(rounds)]
    return [min(column) for column in zip(*results)]


@contextmanager
def one_core() -> Iterator[None]:
    """Holds for the threads and processes that start meanwhile."""
    allowed = os.sched_getaffinity(0)
    os.sched_setaffinity(0, {min(allowed)})
    try:
        yield
    finally:
        os.sched_setaffinity(0, allowed)


def side_by_side(rounds: int, *trials: Callable[[], Cost]) -> list[Cost]:
    """The mean costs of trials that share one core, and so its slow spells.

    Each repeats until all have had their rounds.
    """
    results: list[list[Cost]] = [[] for _ in trials]
    failed = False

    def repeat(trial: Callable[[], Cost], own: list[Cost]) -> Cost:
        nonlocal failed
        try:
            while not failed and min(map(len, results)) < rounds:
                own.append(trial())
        except BaseException:
            failed = True
            raise
        summed = sum(own, Cost())
        return Cost(summed.cpu_seconds / max(len(own), 1), summed.peak_mib)

    with one_core(), ThreadPoolExecutor(len(trials)) as pool:
        return list(pool.map(repeat, trials, results))


def api() -> tuple[ModuleType, ...]:
    """gRPC, the messages and the stubs."""
    sys.path.append(str(BIN.parent / "generated"))
    return tuple(map(importlib.import_module,
                     ("grpc", "proto.service_pb2", "proto.service_pb2_grpc")))


def tiny_module(number: int) -> bytes:
    return (f'target triple = "x86_64-unknown-linux-gnu"\n'
            f"define i32 @f(i32 %x) {{\n  %y = mul i32 %x, {number}\n  ret i32 %y\n}}\n").encode()


@contextmanager
def daemon(folder: Path, *options: str | Path) -> Iterator[tuple[int, str]]:
    """The process ID and the loopback address of a passblamed with a new database."""
    log = folder / "log"
    with log.open("w") as stream, subprocess.Popen(
            [BIN / "passblamed", "--listen", "127.0.0.1:0", "--db", folder / "db", *options],
            stderr=stream) as process:
        try:
            while process.poll() is None and "listening on" not in log.read_text():
                time.sleep(0.01)
            yield process.pid, log.read_text().partition("listening on")[2].split()[0]
        finally:
            process.terminate()


def memory_mib(pid: int, kind: str = "VmHWM") -> float:
    """By default the peak, of that process alone."""
    return int(Path(f"/proc/{pid}/status").read_text().split(f"{kind}:")[1].split()[0]) / 1024
