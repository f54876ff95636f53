#!/usr/bin/env python3
"""Runs passblame beside the stock tools, and prints the ratios as Markdown."""

import argparse
import tempfile
from collections.abc import Callable
from pathlib import Path

from builds import builds, repeats
from fidelity import clang, tools
from load import large, load, overtaking
from reduction import reduction
from regressions import growths, itself, search
from scaling import scaling
from speed import optimiser, sweeps, tiny
from stock import clean, crashes, footprint
from store import store
from throughput import cores, growth
from wrong_code import csmith, edits, judging

PARTS: dict[str, Callable[[Path, Path, int], None]] = {
    "optimiser": optimiser, "sweeps": sweeps, "tiny": tiny, "scaling": scaling, "cores": cores,
    "growth": growth, "reduction": reduction, "fidelity": tools, "clang": clang, "load": load,
    "overtaking": overtaking, "large": large, "store": store, "stock-crashes": crashes,
    "stock-clean": clean, "stock-footprint": footprint, "builds": builds, "repeats": repeats,
    "wrong-code": judging, "wrong-edits": edits, "csmith": csmith, "regress": search,
    "regress-itself": itself, "regress-postgres": growths}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path, help="the folder that make-corpus filled")
    parser.add_argument("--only", choices=PARTS)
    parser.add_argument("--rounds", type=int, default=2, help="how often to time each command")
    args = parser.parse_args()
    for name, part in PARTS.items():
        if args.only in (None, name):
            with tempfile.TemporaryDirectory() as scratch:
                part(args.corpus.resolve(), Path(scratch), args.rounds)


if __name__ == "__main__":
    main()
