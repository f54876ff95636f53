"""How the cost of a check grows with its module, against that of plain opt."""

from functools import partial
from pathlib import Path

from measure import BIN, cost, side_by_side

PRELUDE = "int get(int); void put(int);\n"


def branch(n: int) -> str:
    return f"if (get({n}) > s) s = s * {n + 3} + p[{n % 64}]; else put(s ^ {n});\n"


def loop(n: int) -> str:
    return f"for (int i = 0, e = get({n}); i < e; i++) put(s += p[i] * {n + 3});\n"


def function(number: int, body: str) -> str:
    return f"int f{number}(int *p, int s) {{\n{body}return s;\n}}\n"


def functions(count: int) -> str:
    return "".join(function(n, branch(n) + loop(n) + branch(n + 1)) for n in range(count))


def branches(count: int) -> str:
    return function(0, "".join(map(branch, range(count))))


def loops(count: int) -> str:
    return function(0, "".join(map(loop, range(count))))


def scaling(_corpus: Path, scratch: Path, rounds: int) -> None:
    print("\n| Ten times the | `opt -O2` grows by | `--checks verify` | Ratio | Default checks "
          "| Ratio |\n" + "|---" * 6 + "|")
    for what, source, count in (("Functions", functions, 60),
                                ("Branches in one function", branches, 150),
                                ("Loops in one function", loops, 15)):
        costs = []
        for size in (count, 10 * count):
            text, module = scratch / "in.c", scratch / "in.bc"
            text.write_text(PRELUDE + source(size))
            cost("clang-22", "-O2", "-Xclang", "-disable-llvm-passes", "-emit-llvm", "-c", text,
                 "-o", module)
            check = partial(cost, BIN / "passblame", "check", module, "--no-cache",
                            "--db", scratch / "db")
            costs.append(side_by_side(
                rounds, partial(cost, "opt-22", "-O2", "-disable-output", module),
                partial(check, "--checks", "verify"), check))
        stock, *ours = (large.cpu_seconds / small.cpu_seconds for small, large in zip(*costs))
        print(f"| {what}, from {count} | {stock:.1f} |",
              *(f"{grown:.1f} | {grown / stock:.2f} |" for grown in ours), flush=True)
