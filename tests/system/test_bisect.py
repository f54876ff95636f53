"""Bisection of a real program that the test compiles and runs."""

import re

from harness import AMBUSH, FAULTS, TESTS, VICTIMS, Test, blame, run


class Bisect(Test):
    def setUp(self):
        super().setUp()
        # The evaluator cannot run getpid(), so only the test can tell what is wrong.
        source = self.write("checksum.c", f"""
            #include <unistd.h>
            #define main checksum
            #include "{TESTS}/inputs/checksum.c"
            #undef main
            int main(void) {{ return getpid() > 0 ? checksum() : 1; }}""")
        program = self.folder / "program"
        self.module = self.folder / "checksum.bc"
        run("clang", "-O2", "-Xclang", "-disable-llvm-passes", "-emit-llvm", "-c", source,
            "-o", self.module, check=True)
        run("clang", source, "-o", program, check=True)
        self.test = self.script("run.sh", f"""
            clang -w "$1" -o {program} || exit 125
            [ "$({program})" = "{run(program).stdout.strip()}" ]""")
        pipeline = run("opt", "-O2", "-print-pipeline-passes", "-disable-output", self.module)
        faulty = pipeline.stdout.strip().replace(",sccp,", ",sccp,fault-function<miscompile;fill>,")
        self.opt = ["opt", f"-load-pass-plugin={FAULTS}", f"-passes={faulty}", self.module]

    def script(self, name, body):
        path = self.write(name, f"#!/bin/sh\n{body}\n")
        path.chmod(0o755)
        return path

    def bisect(self, test, command=None, status=125):
        return self.json("bisect", "--test", f"{test} {{}}", "--", *(command or self.opt),
                         status=status)

    def passes_at(self, command, limit, output="stock.bc"):
        run(*command, f"-opt-bisect-limit={limit}", "-o", self.folder / output, check=True)
        return run(self.test, self.folder / output).returncode == 0

    def test_it_finds_the_miscompile_in_fewer_steps_than_a_search_of_all_limits(self):
        self.start_daemon("--allow-plugin", FAULTS)
        report = self.bisect(self.test, status=1)
        self.assertEqual(blame(report), [("MISCOMPILE", "fault-function", "fill")])
        found = report["findings"][0]
        self.assertIn("+  store volatile i32 1235", found["diff"])

        log = run(*self.opt, "-opt-bisect-limit=-1", "-disable-output").stderr
        good, bad, stock_steps = 0, log.count("BISECT: running"), 0
        self.assertEqual(report["last_opt_bisect_limit"], bad)
        while bad - good > 1:
            middle, stock_steps = (good + bad) // 2, stock_steps + 1
            good, bad = (middle, bad) if self.passes_at(self.opt, middle) else (good, middle)
        self.assertEqual(found["opt_bisect_limit"], bad)
        steps = int(re.match(r"(\d+) search steps", report["notes"][0])[1])
        print(f"{steps} search steps, against {stock_steps}")
        self.assertLess(steps, stock_steps)

        self.assertEqual(self.json("show", found["id"])["finding"], found)
        self.assertEqual(len(self.json("jobs")["jobs"]), 1)
        self.json("repro", found["id"], "-o", self.folder / "bug",
                  "--load-pass-plugin", FAULTS, status=0)
        self.assertIn("+  store volatile i32 1235", run(self.folder / "bug/repro.sh").stdout)

    def test_a_pass_that_only_exposes_a_fault_is_not_blamed(self):
        # The DAG combiner of LLVM 22 loses the sign, once sroa has joined these operations.
        source = self.write("sign.c", """
            typedef short narrow __attribute__((vector_size(16)));
            typedef long wide __attribute__((vector_size(64)));
            __attribute__((noinline)) narrow high(narrow a, narrow b) {
              wide both = __builtin_convertvector(a, wide) * __builtin_convertvector(b, wide);
              return __builtin_convertvector(both >> 18, narrow);
            }
            volatile narrow left = {-1024}, right = {1024};
            int main(void) { return high(left, right)[0] != -4; }""")
        self.test = self.script("sign.sh", f'cd {self.folder} && clang "$1" -o sign && ./sign')
        report = self.bisect(self.test, ["clang", "-O2", "-c", source], status=1)
        self.assertEqual(blame(report), [("MISCOMPILE", "x86-isel", "high")])
        self.assertIn("sroa exposes", report["notes"][0])
        self.json("repro", report["findings"][0]["id"], "-o", self.folder / "bug", status=0)
        self.assertIn("pmulhw", run(self.folder / "bug/repro.sh").stdout)

        report = self.bisect(self.test, ["clang", "-O2", "-c", "-emit-llvm", source], status=1)
        [found] = report["findings"]
        self.assertEqual((found["pass"], found["guilt"]), ("sroa", "GUILT_CAUSES_OR_EXPOSES"))

    def test_the_code_generator_is_not_blamed_for_believing_a_wrong_flag(self):
        module = self.write("wrap.ll", """
            define i64 @widen(i32 %x, i64 %base) noinline {
              %next = add i32 %x, 1
              %wide = sext i32 %next to i64
              %sum = add i64 %wide, %base
              ret i64 %sum
            }
            declare i32 @getpid()
            define i32 @main() {
              call i32 @getpid()
              %wrapped = call i64 @widen(i32 2147483647, i64 0)
              %wrong = icmp sgt i64 %wrapped, 0
              %status = zext i1 %wrong to i32
              ret i32 %status
            }""")
        test = f"cd {self.folder} && clang {{}} -o wrap && ./wrap"
        bisect = ["bisect", "--test", test, module, "--codegen", "--load-pass-plugin", FAULTS,
                  "-p", "fault-function<wrong-flag;widen>"]
        report = self.json(*bisect, status=1)
        self.assertEqual(report["findings"][0]["guilt"], "GUILT_CAUSES_OR_EXPOSES")
        self.assertIn("nsw and other assumptions are dropped", "".join(report["notes"]))

        # In a program that it can run, the evaluator settles whose fault it is.
        module.write_text(module.read_text().replace("call i32 @getpid()", ""))
        report = self.json(*bisect, status=1)
        self.assertEqual(blame(report), [("MISCOMPILE", "fault-function", "widen")])
        self.assertEqual(report["findings"][0]["guilt"], "GUILT_UNSPECIFIED")

    def test_the_passes_that_cannot_be_skipped_are_listed(self):
        module = self.write("wide.ll", """define float @f(i256 %x) {
              %y = sitofp i256 %x to float
              ret float %y
            }""")
        error = self.bisect("false", ["llc", "-mtriple=x86_64", module])["error"]
        self.assertRegex(error, "passes that still change the code: expand-ir-insts, x86-isel")

    def test_a_machine_pass(self):
        optimised = self.folder / "optimised.bc"
        run("opt", "-O2", self.module, "-o", optimised, check=True)
        llc = ["llc", f"-load={FAULTS}", "-relocation-model=pic", "-machine-fault=miscompile",
               "-machine-fault-in=fill", "-machine-fault-after=machine-cse", optimised]
        report = self.bisect(self.test, llc, status=1)
        self.assertEqual(blame(report), [("MISCOMPILE", "fault-machine-function", "fill")])
        limit = report["findings"][0]["opt_bisect_limit"]
        self.assertEqual([self.passes_at(llc, at, "stock.s") for at in (limit - 1, limit)],
                         [True, False])
        self.json("repro", report["findings"][0]["id"], "-o", self.folder / "bug",
                  "--load-pass-plugin", FAULTS, status=0)

    def test_a_change_after_an_inner_pass_or_to_another_function(self):
        unchanged = self.script("same.sh", 'grep -q "i32 1200" "$1"')
        for fault, name, function in (("fault-wrapper<miscompile;bystander>", "fault-wrapper",
                                       "bystander"),
                                      ("fault-function<miscompile-other;top>", "fault-function",
                                       "top")):
            opt = ["opt", f"-load-pass-plugin={FAULTS}", f"-passes=sroa,{fault},dce", "-S", VICTIMS]
            self.assertEqual(blame(self.bisect(unchanged, opt, status=1)),
                             [("MISCOMPILE", name, function)])

    def test_skips_are_stepped_around(self):
        # Its third and fourth runs are the first two of the search.
        count = self.write("count", "")
        skipping = self.script("skip.sh", f"""
            echo >>{count}
            case $(wc -l <{count}) in 3|4) exit 125 ;; esac
            exec {self.test} "$1" """)
        self.assertEqual(blame(self.bisect(skipping, status=1)),
                         [("MISCOMPILE", "fault-function", "fill")])

    def test_skips_that_hide_the_answer_give_a_range(self):
        hiding = self.script("hide.sh", """
            text=$(llvm-dis <"$1")
            case $text in *"i32 1234"*) exit 0 ;; *@swap*) exit 125 ;; *) exit 1 ;; esac""")
        self.assertIn("had to skip every limit in between", self.bisect(hiding)["error"])

    def test_the_reproducer_stops_at_the_pass_when_clang_tracks_assignments(self):
        source = self.write("victim.c", """
            #include <unistd.h>
            volatile int seen;
            __attribute__((noinline)) void gets_miscompiled_in_company(void) { seen = 7; }
            int main(void) {
              if (getpid() > 0) gets_miscompiled_in_company();
              return seen != 7;
            }""")
        program = self.folder / "victim"
        test = self.script("link.sh", f'clang "$1" -o {program} && {program}')
        found, = self.bisect(test, ["clang", "-O2", "-g", f"-fpass-plugin={AMBUSH}", "-c", source],
                             status=1)["findings"]
        bug = self.folder / "bug"
        self.json("repro", found["id"], "--load-pass-plugin", AMBUSH, "-o", bug, status=0)
        self.assertIn("-opt-bisect-limit", (bug / "repro.sh").read_text())
        self.assertRegex(run("sh", bug / "repro.sh").stdout,
                         r"- +store volatile i32 7.*\n\+ +store volatile i32 0")

    def test_tests_that_cannot_lead_anywhere(self):
        for body, complaint in (("exit 0", "the test passes with the whole pipeline"),
                                ("echo oops; exit 1", r"fails even with every(.|\n)*oops"),
                                ("exit 125", "the test cannot be run"),
                                ("kill -9 $$", "a status above 127")):
            with self.subTest(body=body):
                self.assertRegex(self.bisect(self.script("test.sh", body))["error"], complaint)
        self.assertIn("needs {}", self.json("bisect", "--test", "true", self.module,
                                            status=2)["error"])
        self.assertEqual(self.json("findings")["findings"], [])

    def test_a_flaky_test_is_called_flaky(self):
        for period in (2, 3):
            with self.subTest(period=period):
                count = self.write("count", "")
                flaky = self.script("flaky.sh", f"""
                    echo >>{count}
                    llvm-dis <"$1" | grep -q "i32 1234" || [ $(($(wc -l <{count}) % {period})) = 0 ]
                    """)
                self.assertIn("the test is flaky", self.bisect(flaky)["error"])
