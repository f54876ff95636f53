"""The daemon under many clients, behind a sweep, and with a large module."""

import json
import random
import sqlite3
import subprocess
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from measure import BIN, api, cost, daemon, memory_mib, tiny_module

FAULTS = BIN.parent / "tests/faults.so"


def load(_corpus: Path, scratch: Path, _rounds: int) -> None:
    clients, count, parts = 64, 10_000, 5
    grpc, messages, service = api()
    faults = {0: "hang", **{number: "crash" for number in range(25, 500, 50)}}

    with daemon(scratch, "--allow-plugin", FAULTS) as (pid, address):
        stubs = [service.PassblameStub(grpc.insecure_channel(
            address, [("grpc.use_local_subchannel_pool", 1)])) for _ in range(clients)]

        def ask(number: int) -> str:
            """What was injected, if the answer is the right one for it."""
            rpc, fault = stubs[number % clients], faults.get(number % 500)
            request = {"module": rpc.Upload(iter([messages.Chunk(data=tiny_module(number))])),
                       "arguments": ["-O2"]}
            if fault:
                request.update(arguments=[f"-p=fault-function<{fault};f>"], plugins=[FAULTS.name],
                               timeout_seconds=0.2)
            *_, done = rpc.Wait(messages.Id(id=rpc.Submit(
                messages.SubmitRequest(request=request, no_cache=True)).id))
            blamed = [getattr(finding, "pass") for finding in done.report.findings]
            right = blamed == ["fault-function"] * bool(fault) and not done.report.error
            return fault or "clean" if right else "wrong"

        print(f"\n| Requests of {clients} clients | Clean | Crashes | Hangs | Wrong or lost "
              "| Per second | Daemon's memory | Its descriptors |\n" + "|---" * 8 + "|")
        answers: Counter[str] = Counter()
        start = time.monotonic()
        with ThreadPoolExecutor(clients) as pool:
            for done, answer in enumerate(pool.map(ask, range(count)), 1):
                answers[answer] += 1
                if done % (count // parts) == 0:
                    print(f"| {done:,} | {answers['clean']:,} | {answers['crash']} "
                          f"| {answers['hang']} | {answers['wrong']} "
                          f"| {done / (time.monotonic() - start):.0f} "
                          f"| {memory_mib(pid, 'VmRSS'):.0f} MiB "
                          f"| {len(list(Path(f'/proc/{pid}/fd').iterdir()))} |", flush=True)


def overtaking(corpus: Path, scratch: Path, _rounds: int) -> None:
    module, checks = Path(__file__).parents[1] / "inputs/victims.ll", 20
    with daemon(scratch, "--jobs", "1") as (_, address):
        with subprocess.Popen([BIN / "passblame", "sweep", corpus / "postgres", "--jobs", "16",
                               "--server", address], stdout=subprocess.DEVNULL,
                              stderr=subprocess.DEVNULL) as sweep:
            jobs = []
            for _ in range(checks):
                time.sleep(0.5)
                jobs.append(json.loads(subprocess.check_output(
                    [BIN / "passblame", "check", module, "--no-cache", "--format", "json",
                     "--server", address]))["job_id"])
            assert sweep.poll() is None
            sweep.terminate()
    store = sqlite3.connect(scratch / "db")
    ahead = [store.execute("SELECT count(*) FROM jobs AS ours, jobs WHERE ours.id = ? AND "
                           "jobs.finished_at > ours.created_at AND "
                           "jobs.finished_at < ours.finished_at", [job]).fetchone()[0]
             for job in jobs]
    print(f"\nDuring a sweep, each of {checks} checks waited for at most {max(ahead)} of its jobs.")


def large(_corpus: Path, scratch: Path, _rounds: int) -> None:
    print("\n| Module, through `--server` with `--output` | Daemon's peak memory |\n|---|---|")
    for mib in (10, 100, 400):
        folder = scratch / str(mib)
        folder.mkdir()
        with (folder / "in.ll").open("w") as module:
            for number in range(mib):
                noise = random.Random(number).randbytes(1 << 19).hex()
                module.write(f'@g{number} = global [{len(noise)} x i8] c"{noise}"\n')
        with daemon(folder) as (pid, address):
            cost(BIN / "passblame", "check", folder / "in.ll", "--server", address,
                 "--output", folder / "out.bc")
            print(f"| {mib} MiB | {memory_mib(pid):.0f} MiB |", flush=True)
