"""Faults at random points of real pipelines are blamed exactly.

Stock opt is the oracle: with the same plugin it says whether the fault strikes,
and under which -opt-bisect-limit number.
"""

import functools
import random
import re

from harness import FAULTS, VICTIMS, Test, blame, run

SEED = 20261225
PIPELINES = ["default<O1>", "default<O2>", "default<O3>", "default<Os>",
             "thinlto-pre-link<O2>", "thinlto<O2>", "lto<O2>"]
LEVELS = ["module", "cgscc", "function", "loop"]
LABELS = {"module": "FaultModulePass", "cgscc": "FaultCGSCCPass",
          "function": "FaultFunctionPass", "loop": "FaultLoopPass"}


@functools.cache
def expanded(pipeline):
    return run("opt", f"-passes={pipeline}", "-print-pipeline-passes", "-disable-verify",
               "-disable-output", VICTIMS).stdout.strip()


def places(pipeline, level):
    """The offsets in `pipeline` at which a pass of that level can be inserted."""
    found, nesting = [], ["module"]
    for element in re.finditer(r"([^(),]+)(\(?)|\)", pipeline):
        if element[0] == ")":
            nesting.pop()
            continue
        if nesting[-1] == level:
            found.append(element.start())
        if element[2]:
            adaptor = re.match(r"[a-z]+", element[1])[0]
            nesting.append(adaptor if adaptor in LEVELS else nesting[-1])
    return found


def strikes_at(pipeline):
    log = run("opt", f"-load-pass-plugin={FAULTS}", f"-passes={pipeline}", "-disable-output",
              "-fault-only-announce", "-opt-bisect-limit=-1", VICTIMS).stderr
    struck = re.search(r"running pass \((\d+)\).*\nthe fault strikes", log)
    return struck and int(struck[1])


def scenario(dice, kind, level, repair=None):
    """A pipeline in which the fault strikes, among harmless passes of its name."""
    for _ in range(50):
        pipeline = expanded(dice.choice(PIPELINES))
        victim = dice.choice(["leaf", "middle", "top"])
        offsets = places(pipeline, level)
        strike = "".join(f"fault-{level}<{each};{victim}>," for each in (kind, repair) if each)
        passes = [strike] + [f"fault-{level}<none>,"] * 2
        for offset, text in sorted(((dice.choice(offsets), text) for text in passes),
                                   reverse=True):
            pipeline = pipeline[:offset] + text + pipeline[offset:]
        if limit := strikes_at(pipeline):
            return pipeline, victim, limit
    raise AssertionError(f"no place for {kind} in a {level} pass")


class Injection(Test):
    def blame_exactly(self, fault, kind, *options, function=None, levels=LEVELS, rounds=3,
                      repair=None):
        dice = random.Random(f"{SEED} {fault}")
        for level in levels * rounds:
            pipeline, victim, limit = scenario(dice, fault, level, repair)
            with self.subTest(level=level, pipeline=pipeline):
                fast, exhaustive = (self.inject(pipeline, *options, *mode, status=1)
                                    for mode in ([], ["--exhaustive"]))
                died_in_module_pass = level == "module" and kind in (
                    "CRASH", "HANG", "OUT_OF_MEMORY")
                where = "" if died_in_module_pass else victim if function is None else function
                self.assertEqual(blame(fast), [(kind, f"fault-{level}", where)])
                found = fast["findings"][0]
                self.assertEqual(found["pass_label"], LABELS[level])
                self.assertEqual(found["opt_bisect_limit"], limit)
                self.assertEqual(blame(exhaustive), blame(fast))
                for field in ("execution", "occurrence", "message", "diff", "twin"):
                    self.assertEqual(exhaustive["findings"][0][field], found[field])

    def test_broken_ir(self):
        self.blame_exactly("broken-ir", "VERIFIER")

    def test_broken_tbaa_tag(self):
        self.blame_exactly("tbaa", "VERIFIER")

    def test_misplaced_convergence_token(self):
        self.blame_exactly("convergence", "VERIFIER")

    def test_damage_while_claiming_to_preserve_all(self):
        self.blame_exactly("claim-preserved", "VERIFIER")

    def test_damage_that_the_next_pass_hides(self):
        self.blame_exactly("claim-preserved", "VERIFIER", repair="repair", rounds=2)

    def test_hidden_damage_to_a_block_that_has_not_changed(self):
        module = self.write("far.ll", """
            define i32 @far(i1 %c, i32 %x) {
              br i1 %c, label %define, label %leave
            define:
              %sum = add i32 %x, 1
              br label %use
            use:
              ret i32 %sum
            leave:
              ret i32 0
            }""")
        pipeline = ",".join(f"fault-function<jump-to-{block};far>"
                            for block in ("define", "use", "leave"))
        run("opt", f"-load-pass-plugin={FAULTS}", f"-passes={pipeline}", "-disable-output", module)
        for mode in ([], ["--exhaustive"]):
            found, = self.inject(pipeline, *mode, module=module, status=1)["findings"]
            self.assertEqual(found["occurrence"], 2)
            self.assertIn("does not dominate all uses", found["message"])

    def test_damage_to_another_function(self):
        self.blame_exactly("other-function", "VERIFIER", function="bystander")

    def test_damage_to_a_global(self):
        self.blame_exactly("global", "VERIFIER", function="")

    def test_damage_inside_metadata(self):
        self.blame_exactly("metadata-in-place", "VERIFIER", function="leaf", rounds=1)

    def test_damage_while_deleting_a_loop(self):
        self.blame_exactly("delete-loop", "VERIFIER", levels=["loop"], rounds=6)

    def test_damage_only_with_debug_info(self):
        self.blame_exactly("debug-only-broken", "VERIFIER", rounds=1)

    def test_crash(self):
        self.blame_exactly("crash", "CRASH")

    def test_stack_overflow(self):
        self.blame_exactly("stack-overflow", "CRASH", rounds=1)

    def test_hang(self):
        self.blame_exactly("hang", "HANG", "--timeout", "0.4", rounds=1)

    def test_out_of_memory(self):
        self.blame_exactly("out-of-memory", "OUT_OF_MEMORY", "--memory-limit", "256", rounds=1)

    def test_change_only_with_debug_info(self):
        self.blame_exactly("debug-only", "DEBUG_VARIANCE")

    def test_change_to_another_function_only_with_debug_info(self):
        self.blame_exactly("debug-only-other", "DEBUG_VARIANCE", function="bystander", rounds=2)
