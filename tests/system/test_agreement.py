"""The stock engine names the pass that the linked one names, or none at all."""

import json
import os
import random
from concurrent.futures import ThreadPoolExecutor

from harness import FAULTS, TESTS, VICTIMS, Test, blame, run
from test_injection import LEVELS, SEED, scenario


def case_arguments(folder, version):
    case = json.loads((folder / "case.json").read_text())
    verdicts = {each["verdict"]: each for each in case["expect"].values()}
    # What undefined behaviour does in another build may differ from process to process.
    if version not in case["expect"] and verdicts.get("crash", {}).get("message") == "":
        return None
    check = {"verify": "verify", "debug": "debug-variance"}[folder.parent.name]
    options = ["--checks", check, "--debug-info", case.get("debug", "auto")]
    options += ["--timeout", "1" if "hang" in verdicts else "20"]
    tool = (["opt", f"-passes={case['pipeline']}"] if case["stage"] == "opt"
            else ["llc", *case["llc_args"]])
    return [*options, "--", *tool, *case["llvm_args"], next(folder.glob("input.*"))]


def culprits(report):
    """A pass that loops while it allocates may meet either limit first."""
    return [(kind.replace("OUT_OF_MEMORY", "HANG"), name, function, found["group"])
            for (kind, name, function), found in zip(blame(report), report["findings"])]


class Agreement(Test):
    def setUp(self):
        super().setUp()
        listed = run("passblame", "toolchains", "--format", "json",
                     env={**os.environ, "XDG_DATA_HOME": str(self.folder)})
        self.workers = {each["name"]: each["bin_dir"]
                        for each in json.loads(listed.stdout)["toolchains"]}
        self.start_daemon("--allow-plugin", FAULTS, *(
            f"--toolchain=stock{name}={folder}" for name, folder in self.workers.items()))

    def both(self, words, version="22"):
        # Undefined behaviour may crash in another place each time, under either engine.
        for _ in range(20):
            linked, stock = (self.check("--llvm", name, "--no-cache", *words)
                             for name in (version, f"stock{version}"))
            if blame(linked) != blame(stock) or culprits(linked) == culprits(stock):
                break
        self.assertEqual((linked["engine"], stock["engine"]), ("ENGINE_LINKED", "ENGINE_STOCK"))
        self.assertEqual(stock["llvm_version"], linked["llvm_version"])
        return linked, stock

    def agree(self, all_words, version="22", share=1.0):
        """At least `share` get the same answer, and the rest none."""
        with ThreadPoolExecutor(2) as pool:
            pairs = list(pool.map(lambda words: self.both(words, version), all_words))
        unanswered = []
        for words, (linked, stock) in zip(all_words, pairs):
            if stock["verdict"] == "VERDICT_INCONCLUSIVE" != linked["verdict"]:
                unanswered.append((words, stock["error"]))
                continue
            with self.subTest(words=words):
                self.assertEqual(stock["verdict"], linked["verdict"], stock["error"])
                # The stock tools stop at the first function that fails.
                self.assertLessEqual(set(culprits(stock)), set(culprits(linked)))
        self.assertLessEqual(len(unanswered), (1 - share) * len(pairs), unanswered)
        return pairs

    def test_real_bugs_and_traps(self):
        folders = sorted([*TESTS.glob("cases/verify/*"), *TESTS.glob("cases/debug/*")])
        self.assertGreater(len(folders), 50)
        for version in self.workers:
            with self.subTest(llvm=version):
                cases = [words for each in folders if (words := case_arguments(each, version))]
                self.agree(cases, version, share=0.95)

    def inject_everywhere(self, faults, *options, share=1.0):
        all_words, limits = [], []
        for fault in faults:
            dice = random.Random(f"{SEED} {fault}")
            for level in LEVELS:
                pipeline, _, limit = scenario(dice, fault, level)
                all_words.append([*options, "--load-pass-plugin", FAULTS, VICTIMS, "-p", pipeline])
                limits.append(limit)
        for limit, (_, stock) in zip(limits, self.agree(all_words, share=share)):
            for found in stock["findings"]:
                self.assertEqual(found["opt_bisect_limit"], limit)

    def test_injected_breaks(self):
        self.inject_everywhere(["broken-ir", "tbaa", "convergence", "claim-preserved"],
                               "--checks", "verify")

    def test_injected_breaks_outside_the_unit(self):
        self.inject_everywhere(["other-function", "global", "debug-only-broken"])

    def test_injected_deaths(self):
        self.inject_everywhere(["crash", "stack-overflow", "fatal-error", "exit"])

    def test_injected_limits(self):
        self.inject_everywhere(["hang"], "--timeout", "1")
        self.inject_everywhere(["out-of-memory"], "--memory-limit", "256")

    def test_injected_variance(self):
        self.inject_everywhere(["debug-only", "debug-only-other"])

    def test_injected_machine_faults(self):
        self.agree([["--load-pass-plugin", FAULTS, "--timeout", "1", "--", "llc", "-O2", VICTIMS,
                     f"-machine-fault={fault}", "-machine-fault-in=middle",
                     f"-machine-fault-after={after}", *where]
                    for fault in ("stray-operand", "crash", "hang", "debug-only")
                    for after, where in (("machine-cse", []), ("machine-sink", []),
                                         ("funclet-layout", ["-machine-fault-in-module-pass"]))])

    def test_a_later_pass_is_not_blamed_for_what_it_is_handed(self):
        self.agree([["--load-pass-plugin", FAULTS, VICTIMS, "-p", pipeline] for pipeline in (
            "function(fault-function<broken-ir;leaf>,fault-function<crash;leaf>)",
            "function(fault-function<other-function;leaf>),fault-module<crash;leaf>",
            "function(fault-function<debug-only;leaf>),cgscc(inline),globaldce",
            "function(fault-wrapper<crash;leaf>)",
        )], share=0.75)

    def test_a_variance_that_hides_in_the_order_of_uses(self):
        module = self.write("in.ll", """
            define void @f(ptr %p) {
              store volatile i32 1, ptr %p
              store i64 2, ptr %p
              ret void
            }""")
        pipeline = ("function(sroa,fault-function<debug-only-reorder;f>),"
                    "fault-module<by-use-order;f>")
        [(_, stock)] = self.agree([["--load-pass-plugin", FAULTS, module, "-p", pipeline]])
        self.assertEqual(blame(stock), [("DEBUG_VARIANCE", "fault-function", "f")])

    def test_chance_is_not_taken_for_debug_info(self):
        _, stock = self.both(["--load-pass-plugin", FAULTS, VICTIMS, "-p",
                              "function(fault-function<by-address;leaf>)"])
        self.assertEqual(blame(stock), [("NONDETERMINISM", "fault-function", "leaf")])
