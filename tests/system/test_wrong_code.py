"""The check wrong-code in check, sweep, build, bisect and repro, with real bugs."""

import json
import re
import shutil

from harness import AMBUSH, TESTS, Test, blame, run

CASES = TESTS / "cases/wrong-code"
VECTORIZED = CASES / "loop-vectorize-conditional-counter-exit"
SELECTED = CASES / "x86-isel-mulh-shift-loses-sign/source.c"
EDITS = AMBUSH.with_name("wrong-edits.so")
WRONG_CODE = ("--checks", "wrong-code")
IN_VECTORIZER = [("MISCOMPILE", "loop-vectorize", "fill_slots")]
PRINTS = '#include <limits.h>\n#include <stdio.h>\n#include <stdlib.h>\n{}\n'
# Each has its undefined behaviour on line 4 of the file.
UNDEFINED = {
    "uses poison": "int grow(int x) { return x + 1 > x; }\n"
                   'int main(void) { printf("%d", grow(INT_MAX)); }',
    "divides by zero": "int zero; int main(void) { return 7 / zero; }",
    "outside its object": "int a[4], n = 4; int main(void) { return a[n]; }",
    "life has ended": "int main(void) { int *p = malloc(4); free(p); *p = 1; }",
    "uninitialised": 'int main(void) { int x; if (x > 3) puts("big"); }',
    "another type": "int main(void) { int x = 1; return *(float *)&x > 0; }",
    "null pointer": "int *p; int main(void) { return *p; }"}


class WrongCode(Test):
    def clang(self, *words, **options):
        return self.check(*WRONG_CODE, "--", "clang", "-w", *words, **options)

    def test_the_counterexample_repeats_and_is_in_plain_words(self):
        words = (*WRONG_CODE, "--no-cache", "-p", "constraint-elimination",
                 CASES / "constraint-elimination-int64-min-offset/input.ll")
        text = self.passblame("check", *words).stdout
        self.assertIn("constraint-elimination produces wrong code in below_floor", text)
        self.assertIn("the result is 1 before, but 0 after\n  with this input:\n    %level", text)
        self.assertIn("wrong-code judged 1 of 1 change", text)
        self.assertIn(", debug info neither added nor removed\n", text)
        first, second = (self.check(*words)["findings"][0]["counterexample"] for _ in range(2))
        self.assertEqual(first, second)

    def test_the_note_says_which_changes_were_not_judged(self):
        module = self.write("in.ll", "@unused = internal global i32 0\n"
                            "define i32 @f(i32 %x) {\n  %y = add i32 %x, 0\n  ret i32 %y\n}\n")
        report = self.check(*WRONG_CODE, module, "-p", "globaldce,function(instsimplify)", status=0)
        self.assertIn("Not judged: 1 change to globals or declarations,", report["notes"][-1])

    def test_it_does_not_change_what_the_passes_do(self):
        source = TESTS / "inputs/shapes.cc"
        report = self.clang("-O2", "-c", source, status=0)
        self.assertEqual(report["replay"], "REPLAY_FAITHFUL")
        judged = report["judged"]
        self.assertEqual(judged["changes"],
                         judged["judged"] + sum(gap["changes"] for gap in judged["gaps"]))
        self.assertGreater(judged["judged"], judged["changes"] / 2)

    def test_seeded_edits_are_blamed_on_their_pass_and_no_other(self):
        module = self.folder / "library.bc"
        run("clang", "-O1", "-fno-inline", "-Dmain=start", "-c", "-emit-llvm",
            TESTS / "inputs/library.c", "-o", module, check=True)
        for kind in ("swap", "predicate", "store"):
            report = self.check(*WRONG_CODE, module, "--load-pass-plugin", EDITS, "-p",
                                f"function(wrong-edit<{kind};1;1>),default<O2>", status=1)
            self.assertEqual({each["pass_label"] for each in report["findings"]}, {"WrongEditPass"})

    def test_it_is_not_clean_if_no_change_was_judged(self):
        module = self.write("in.ll", "define <vscale x 2 x i8> @f(<vscale x 2 x i8> %a) {\n"
                            "%r = sub <vscale x 2 x i8> %a, %a\nret <vscale x 2 x i8> %r\n}")
        report = self.check(*WRONG_CODE, module, "-p", "instcombine", status=125)
        self.assertEqual(report["reason"]["code"], "REASON_NOTHING_JUDGED")
        self.assertEqual(report["judged"]["gaps"],
                         [{"obstacle": "OBSTACLE_UNSUPPORTED", "changes": 1}])

    def test_instrumentation_and_fast_math_are_not_wrong(self):
        for flag in ("-fsanitize=address", "-fprofile-generate", "-finstrument-functions",
                     "-ffast-math", "-fstack-protector-all"):
            self.clang("-O2", flag, "-c", TESTS / "inputs/library.c", status=0)

    def test_atomics_that_become_calls_and_loops_are_not_wrong(self):
        source = self.write("a.c", """
            __int128 get(__int128 *p) { return __atomic_load_n(p, __ATOMIC_RELAXED); }
            int mask(int *p) { return __atomic_fetch_nand(p, 6, __ATOMIC_SEQ_CST); }""")
        for target in ("x86_64-linux-gnu", "riscv32-linux-gnu -U__int128 -D__int128=long"):
            self.assertEqual(self.clang("-O2", "-c", *f"--target={target}".split(),
                                        source)["findings"], [])

    def test_a_sweep_and_a_build(self):
        corpus = self.folder / "corpus"
        corpus.mkdir()
        shutil.copy(VECTORIZED / "input.ll", corpus)
        swept = self.json("sweep", *WRONG_CODE, corpus, status=1)
        built = self.json("build", *WRONG_CODE, "--", "clang", "-O2", "-c", VECTORIZED / "source.c",
                          cwd=self.folder, status=1)
        for report in swept, built:
            self.assertEqual([found for each in report["results"] for found in blame(each)],
                             IN_VECTORIZER)

    def test_a_sweep_says_how_much_it_has_judged(self):
        corpus = self.folder / "corpus"
        corpus.mkdir()
        for case in (VECTORIZED, VECTORIZED.parent / "licm-keeps-samesign"):
            shutil.copy(case / "input.ll", corpus / f"{case.name}.ll")
        report = self.json("sweep", *WRONG_CODE, corpus, status=1)
        judged, changes = (sum(each["judged"][field] for each in report["results"])
                           for field in ("judged", "changes"))
        self.assertIn(f"wrong-code judged {judged} of {changes} changes",
                      self.passblame("sweep", *WRONG_CODE, corpus).stdout)

    def test_a_compiler_without_a_worker(self):
        report = self.check(*WRONG_CODE, "--", "clang-16", "-O2", VECTORIZED / "source.c", status=1)
        self.assertEqual((report["engine"], blame(report)), ("ENGINE_STOCK", IN_VECTORIZER))
        self.assertIn("vector.body", report["findings"][0]["diff"])
        self.check(*WRONG_CODE, "--", "clang-16", "-O2", "-c", TESTS / "inputs/checksum.c",
                   status=0)

    def test_dumps_with_unnamed_constants_and_functions_that_the_inliner_empties(self):
        module = self.write("in.ll", """
            @0 = private constant [2 x i8] c"a\\00"
            @1 = private constant [2 x i8] c"b\\00"
            declare void @take(ptr, i32)
            define internal void @inner(ptr %p, i32 %x) {
              %y = add i32 %x, 0
              call void @take(ptr %p, i32 %y)
              ret void
            }
            define void @outer(i32 %x) {
              %y = mul i32 %x, 2
              call void @inner(ptr @0, i32 %y)
              call void @inner(ptr @1, i32 %x)
              ret void
            }""")
        report = self.check(*WRONG_CODE, "--", "opt-16", "-O2", module, status=0)
        self.assertEqual(report["engine"], "ENGINE_STOCK")

    def test_a_pointer_that_is_promoted_to_a_pointer(self):
        module = self.write("in.ll", """
            define internal i32 @inner(ptr %p) {
              %q = load ptr, ptr %p
              %v = load i32, ptr %q
              ret i32 %v
            }
            define i32 @outer(ptr %p) {
              %v = call i32 @inner(ptr %p)
              ret i32 %v
            }""")
        report = self.check(*WRONG_CODE, module, "-p", "argpromotion", status=0)
        self.assertEqual(report["judged"]["judged"], 2)

    def test_the_evaluator_agrees_with_the_compiled_program(self):
        for flags in ("-O0", "-O2", "-O3 -march=x86-64-v2", "-Os -g"):
            report = self.clang(*flags.split(), TESTS / "inputs/library.c", status=0)
            self.assertEqual(report["program"]["exit_status"], 3)
            self.assertIn("`main` behaves the same before the passes, after them, "
                          "and as machine code",
                          report["notes"])

    def test_a_program_with_undefined_behaviour_gets_its_line(self):
        for words, code in UNDEFINED.items():
            source = self.write("prog.c", PRINTS.format(code))
            report = self.clang("-O2", source, status=125)
            self.assertEqual((report["reason"]["code"], report["findings"]),
                             ("REASON_PROGRAM_IS_UNDEFINED", []))
            self.assertIn(words, report["error"])
            self.assertIn("prog.c:4:", report["error"])
        report = self.json("bisect", "--test", "false {}", "--", "clang", "-O2", source, status=125)
        self.assertIn("prog.c:4:", report["error"])

    def test_a_write_of_another_type_is_undefined_only_if_the_old_type_is_read(self):
        code = ("int f(int *i, float *g) {{ *i = 1; *g = 0; return {}; }}\n"
                "int main(void) {{ void *p = malloc(4); return f(p, p); }}")
        source = self.write("prog.c", PRINTS.format(code.format("*i")))
        report = self.clang("-O2", source, status=125)
        self.assertEqual(report["reason"]["code"], "REASON_PROGRAM_IS_UNDEFINED")
        self.assertRegex(report["error"], r"reads memory as another type .*prog.c:4:.*`%\w+ = load")
        self.clang("-O2", "-fno-strict-aliasing", source, status=0)

        source = self.write("prog.c", PRINTS.format(code.format("*g")))
        self.assertIn("that is the likely cause, so try -fno-strict-aliasing",
                      self.clang("-O2", source, status=0)["notes"][0])

    def test_a_program_may_need_arguments(self):
        needs = "int main(int n, char **v) { int x; if (n == 2) x = v[1][0]; return x > 0; }"
        report = self.clang("-O2", self.write("needs.c", needs), status=0)
        self.assertIn("may need arguments", " ".join(report["notes"]))
        always = "int z; int main(int n, char **v) { if (n == 2 && v[1][0]) z = 0; return 1 / z; }"
        report = self.clang("-O2", self.write("always.c", always), status=125)
        self.assertEqual(report["reason"]["code"], "REASON_PROGRAM_IS_UNDEFINED")

    def test_how_a_program_ends_hides_nothing_and_invents_nothing(self):
        text = SELECTED.read_text()
        start = text[:text.rindex("}")].replace("return 0;", "")
        failing = self.write("fails.c", start + "return -1; }")
        self.assertEqual(blame(self.clang("-O2", failing, status=1))[0][1], "x86-isel")
        for code in ('void main(void) { puts("done"); }', 'int main(void) { puts("a"); abort(); }'):
            source = self.write("ends.txt", PRINTS.format(code))
            report = self.clang("-O2", "-x", "c", source, status=0)
            self.assertIn("and as machine code", report["notes"][-1])

    def test_a_fault_that_only_the_program_reaches(self):
        source = self.write("prog.c", PRINTS.format(
            "unsigned hash(unsigned x) {\n"
            "  for (int i = 0; i < 99999; i++) x = x * 31 + 7; return x; }\n"
            "static volatile int seen;\n"
            "__attribute__((noinline)) void gets_miscompiled(void) { if (hash(1)) seen = 5; }\n"
            'int main(void) { gets_miscompiled(); printf("saw %d\\n", seen); }'))
        report = self.clang("-O2", "-c", f"-fpass-plugin={AMBUSH}", source, status=1)
        self.assertEqual(blame(report), [("MISCOMPILE", "AmbushPass", "gets_miscompiled")])
        self.assertEqual(report["findings"][0]["message"],
                         'the program prints "saw 5" before, but prints "saw 0" after')

    def test_right_ir_and_wrong_machine_code(self):
        report = self.clang("-O2", SELECTED, cwd=self.folder, status=1)
        self.assertEqual(blame(report), [("MISCOMPILE", "x86-isel", "scale")])
        self.assertIn('the IR prints "-3", but the compiled program prints "4093"',
                      report["findings"][0]["message"])
        self.assertFalse((self.folder / "a.out").exists())
        self.assertTrue(self.clang("-O2", "-c", SELECTED, status=0)["program_is_kept"])

    def test_a_bisection_gets_the_counterexample(self):
        test = f"clang {{}} -o {self.folder}/prog && test $({self.folder}/prog) = 23"
        report = self.json("bisect", "--test", test, "--", "clang", "-O2", "-c",
                           VECTORIZED / "source.c", status=1)
        self.assertEqual(blame(report), IN_VECTORIZER)
        self.assertEqual(report["findings"][0]["counterexample"]["difference"], "DIFFERENCE_RESULT")

    def reproduce(self, case, *options):
        spec = json.loads((case / "case.json").read_text())
        tool = (["opt", f"-passes={spec['pipeline']}"] if spec["stage"] == "opt"
                else ["llc", *spec["llc_args"]])
        [found] = self.check(*WRONG_CODE, "--", *tool, case / "input.ll", status=1)["findings"]
        folder = self.folder / f"{case.name}{len(options)}"
        self.json("repro", found["id"], "-o", folder, *options, status=0)
        self.assertEqual(run("sh", folder / "repro.sh").returncode, 0)
        report = (folder / "report.md").read_text()
        self.assertIn("The counterexample:", report)
        return folder, re.findall(r"^.*\| lli .*$", report, re.M)

    def test_the_driver_shows_it_with_stock_tools(self):
        for case, options, statuses in (
                (VECTORIZED, ["--reduce"], ["0", "1"]), (VECTORIZED, [], ["0", "1"]),
                (CASES / "expand-wide-sitofp-overflow", [], ["1"])):
            folder, commands = self.reproduce(case, *options)
            printed = [run("sh", "-c", each, cwd=folder).stdout.split()[-1] for each in commands]
            self.assertEqual(printed, statuses)
            if options:
                self.assertLess((folder / "input.ll").read_text().count("\n"), 35)

    def test_poison_is_reduced_and_has_no_driver(self):
        folder, commands = self.reproduce(CASES / "instcombine-borrows-nsw-of-sibling", "--reduce")
        self.assertEqual((commands, (folder / "driver.ll").exists()), ([], False))
        self.check(*WRONG_CODE, folder / "input.ll", "-p", "instcombine", status=1)
