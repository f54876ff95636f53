"""Whole builds and their compile commands, against the plain build."""

import filecmp
import json
import os
import shlex
import subprocess
from functools import partial
from pathlib import Path

from measure import BIN, Command, Cost, cost, reap
from speed import compare

GOOGLETEST = Path("/usr/src/googletest/googletest")
Commands = list[list[str]]


def compilations(corpus: Path, flags: list[str]) -> dict[str, Commands]:
    """Of each library, as its own build has them."""
    def compiled(compiler: str, source: Path, *more: str) -> list[str]:
        return [compiler, "-O2", "-g", "-fPIC", "-w", *flags, *more, "-c", str(source),
                "-o", f"{source.stem}.o"]

    zlib = [source for source in sorted((corpus / "zlib").glob("*.c"))
            if source.stem not in ("example", "minigzip")]
    return {"gtest": [compiled("clang++-22", GOOGLETEST / "src" / name, f"-I{GOOGLETEST}",
                               f"-I{GOOGLETEST}/include")
                      for name in ("gtest-all.cc", "gtest_main.cc")],
            "z": [compiled("clang-22", source, "-DHAVE_UNISTD_H") for source in zlib]}


def write_project(folder: Path, libraries: dict[str, Commands], flags: list[str]) -> Command:
    rules = [f"all: {' '.join(f'lib{name}.so' for name in libraries)}"]
    for name, commands in libraries.items():
        rules.append(f"lib{name}.so: {' '.join(command[-1] for command in commands)}\n"
                     f"\tclang++-22 -O2 -shared -fuse-ld=lld {' '.join(flags)} $^ -o $@")
        rules += [f"{command[-1]}:\n\t{shlex.join(command)}" for command in commands]
    folder.mkdir()
    (folder / "Makefile").write_text("\n".join(rules) + "\n")
    return ["make", "-B", "-C", folder]


def builds(corpus: Path, scratch: Path, rounds: int) -> None:
    rows = []
    for name, lto in (("`-O2 -g`", "-fno-lto"), ("with ThinLTO", "-flto=thin")):
        # The debug info has the folder's name.
        flags = [lto, "-fdebug-compilation-dir=."]
        libraries = compilations(corpus, flags)
        ours, plain = (write_project(scratch / f"{side}{lto}", libraries, flags)
                       for side in ("ours", "plain"))
        rows.append((f"`passblame build` of GoogleTest and zlib, {name}",
                     partial(cost, BIN / "passblame", "build", "--db", scratch / "db", "--", *ours),
                     "the build", partial(cost, *plain)))
    compare(rounds, *rows)
    pairs = [(path, scratch / path.parent.name.replace("plain", "ours") / path.name)
             for path in scratch.glob("plain*/*o")]
    equal = sum(filecmp.cmp(*pair, shallow=False) for pair in pairs)
    print(f"\n{equal} of {len(pairs)} objects and libraries are byte-identical.")


def repeats(corpus: Path, scratch: Path, rounds: int) -> None:
    def passblame(*words: str | Path) -> Cost:
        """Both commands have findings."""
        return reap(subprocess.Popen([BIN / "passblame", "--db", scratch / "db", *words],
                                     stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL,
                                     env={**os.environ, "XDG_CACHE_HOME": str(scratch)}), 1)

    libraries = compilations(corpus, [])
    build = write_project(scratch / "plain", libraries, [])
    database = scratch / "compile_commands.json"
    database.write_text(json.dumps([
        {"directory": str(scratch), "file": command[-3], "arguments": command}
        for commands in libraries.values() for command in commands]))
    passblame("sweep", database)
    gtest: Command = ["clang++-22", "-O2", "-g", f"-I{GOOGLETEST}", f"-I{GOOGLETEST}/include",
                      "-c", GOOGLETEST / "src/gtest.cc", "-o", scratch / "gtest.o"]
    compare(rounds,
            ("Default checks of `gtest.cc`, findings included",
             partial(passblame, "check", "--no-cache", "--", *gtest),
             "the command", partial(cost, *gtest)),
            ("A repeated sweep of the compile commands of GoogleTest and zlib",
             partial(passblame, "sweep", database), "the build", partial(cost, *build)))
