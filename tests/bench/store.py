"""Pages and queries on a large store, against one that is a hundredth of its size."""

import json
import re
import subprocess
import time
from functools import partial
from pathlib import Path
from urllib.request import ProxyHandler, build_opener

from measure import BIN, Cost, best_of, cost, daemon

PAGES = ["/", "/passes", "/passes/pass-3", "/passes/pass-3?target=aarch64&llvm=22", "/groups",
         "/groups/{group}", "/findings", "/findings?kind=crash&llvm=19", "/findings/{finding}",
         "/sweeps", "/sweeps/nightly", "/jobs", "/jobs/{job}", "/groups?sweep=nightly",
         "/groups?label=night%3D1", "/groups?since=2d", "/findings?function=function_50",
         "/unchecked/nightly"]
QUERIES = ["passes", "passes --target aarch64 --kind crash", "passes --sweep nightly",
           "passes --since 2d", "groups", "groups --pass pass-3 --llvm 19",
           "groups --label night=1", "findings", "findings --pass pass-3", "findings --llvm 20",
           "findings --sweep nightly~5", "findings --function function_50",
           "findings --function *_50", "jobs", "sweeps", "show {finding}", "show {group}",
           "compare nightly~1 nightly"]


def fetch(url: str) -> Cost:
    opener, start = build_opener(ProxyHandler({})), time.monotonic()
    opener.open(url).read()
    return Cost(wall_seconds=time.monotonic() - start)


def query(address: str, words: str) -> Cost:
    return Cost(wall_seconds=cost(BIN / "passblame", *words.split(),
                                  "--server", address).wall_seconds)


def names(address: str) -> dict[str, str]:
    group = json.loads(subprocess.check_output(
        [BIN / "passblame", "groups", "--format", "json", "--server", address]))["groups"][0]
    return {"group": group["id"], "finding": group["example"]["finding"]["id"],
            "job": group["example"]["job"]["id"]}


def store(_corpus: Path, scratch: Path, rounds: int) -> None:
    folders = [scratch / "small", scratch / "large"]
    for folder, nights, modules in zip(folders, ("10", "100"), ("1000", "10000")):
        if not folder.exists():
            folder.mkdir()
            cost(BIN.parent / "tests/fill-store", folder / "db", nights, modules)
    with (daemon(folders[0], "--http", "127.0.0.1:0") as (_, small),
          daemon(folders[1], "--http", "127.0.0.1:0") as (_, large)):
        sides = [(address, re.findall(r"http://\S+", (folder / "log").read_text())[0],
                  names(address)) for address, folder in zip((small, large), folders)]
        print("\n| Page or query | 10,000 jobs | 1,000,000 jobs | Ratio |\n|---|---|---|---|")
        for work in PAGES + QUERIES:
            few, many = (each.wall_seconds * 1000 for each in best_of(3 * rounds, *(
                partial(fetch, url + work.format(**ids)) if work in PAGES
                else partial(query, address, work.format(**ids)) for address, url, ids in sides)))
            print(f"| `{work}` | {few:.1f} ms | {many:.1f} ms | {many / few:.2f} |", flush=True)
