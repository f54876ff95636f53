"""One compilation against another. The stock tools give the figures to expect."""

import os
import re
import shutil
import unittest

from harness import FAULTS, HAS_19, TESTS, VICTIMS, blame, run
from sweeping import SweepTest, clean_module

INPUTS = TESTS / "inputs/regressions"
FLAGS = ["-O2", "-march=x86-64-v2"]
# These LLVMs have workers, but a daemon can offer them to the stock engine too.
STOCK = ["--toolchain", "old=/usr/lib/llvm-19", "--toolchain", "new=/usr/lib/llvm-22"]
UNROLLED = """
    int sum(const int *values) {
      int total = 0;
      for (int i = 0; i < 24; i++)
        total = total * 31 + values[i];
      return total;
    }"""
ROLLED = "function(sroa,loop(loop-rotate))"
UNROLLING = "function(sroa,loop(loop-rotate),loop-unroll)"


def expectation(source):
    return re.match(r"// --llvm (\S+) --metric (\S+): (\S+) in (\S+)", source.read_text()).groups()


def gap(report):
    return report["findings"][0]["regression"]


class RegressTest(SweepTest):
    def regress(self, *words, status=1):
        return self.json("regress", *words, status=status)

    def front_end(self, source, clang="clang-19" if HAS_19 else "clang"):
        module = self.folder / f"{source.stem}.bc"
        run(clang, *FLAGS, "-Xclang", "-disable-llvm-passes", "-emit-llvm", "-c", source,
            "-o", module, check=True)
        return module

    def unrollable(self):
        return self.front_end(self.write("sum.c", UNROLLED))

    def stock_size(self, clang, source, function):
        run(clang, *FLAGS, "-c", source, "-o", self.folder / "stock.o", check=True)
        symbols = run("nm", "-P", "-t", "d", self.folder / "stock.o").stdout
        return int(re.search(rf"^{function} T \d+ (\d+)", symbols, re.M)[1])

    def reproduce(self, report, *words):
        """Returns the figures that repro.sh prints."""
        self.bug = self.folder / "bug"
        shutil.rmtree(self.bug, ignore_errors=True)
        self.summary = self.json("repro", report["findings"][0]["id"], "-o", self.bug, *words,
                                 status=0)
        replay = run("sh", self.bug / "repro.sh")
        self.assertEqual(replay.returncode, 0, replay.stdout + replay.stderr)
        return [float(line.split()[-1]) for line in replay.stdout.splitlines()]

    def assert_stock_tools_agree(self, report):
        found = gap(report)
        self.assertEqual(len(found["crossings"]), 2)
        self.assertEqual(self.reproduce(report),
                         [found["a"], found["b"], *(each["figure"] for each in found["crossings"])])


@unittest.skipUnless(HAS_19, "needs the worker for LLVM 19")
class TwoVersions(RegressTest):
    def test_each_input_gets_the_pass_that_it_names(self):
        for source in sorted(INPUTS.glob("*.c")):
            with self.subTest(source=source.name):
                llvms, metric, name, function = expectation(source)
                report = self.regress("--llvm", llvms, "--metric", metric, "--",
                                      "clang", *FLAGS, "-c", source)
                self.assertEqual(blame(report), [("REGRESSION", name, function)])
                self.assertTrue(gap(report)["is_confirmed"])
                self.assertEqual(gap(report)["is_a_newer"], llvms == "22,19")
                self.assertEqual(gap(report)["change"], "PASS_CHANGE_CHANGED")
                self.assertIn("\n+", report["findings"][0]["diff"])
                if metric == "size":
                    self.assertEqual([gap(report)["a"], gap(report)["b"]],
                                     [self.stock_size(f"clang-{each}", source, function)
                                      for each in llvms.split(",")])
                self.assert_stock_tools_agree(report)

    def test_the_number_is_that_of_clang(self):
        source = INPUTS / "last-match.c"
        [found] = self.regress("--llvm", "19,22", "--", "clang", *FLAGS, "-c", source)["findings"]
        log = run("clang-22", *FLAGS, "-c", source, "-o", "/dev/null",
                  "-mllvm", "-opt-bisect-limit=-1").stderr
        self.assertIn(f"({found['opt_bisect_limit']}) loop-vectorize on last_above", log)

    def test_a_lost_loop_comes_with_the_remark_on_why(self):
        report = self.regress("--llvm", "22,19", "--metric", "vectorization", "--",
                              "clang", *FLAGS, "-c", INPUTS / "last-match.c")
        self.assertEqual(blame(report), [("REGRESSION", "loop-vectorize", "last_above")])
        self.assertRegex(gap(report)["remarks"][0], "could not be identified as reduction")

    def test_the_stock_engine(self):
        self.start_daemon(*STOCK)
        for source in sorted(INPUTS.glob("*.c")):
            llvms, metric, name, function = expectation(source)
            stock = llvms.replace("19", "old").replace("22", "new")
            for given in ([self.front_end(source), "--codegen"],
                          ["--", "clang-19", *FLAGS, "-c", source]):
                with self.subTest(source=source.name, given=given[0]):
                    report = self.regress("--llvm", stock, "--metric", metric, *given)
                    self.assertEqual(report["engine"], "ENGINE_STOCK")
                    self.assertEqual(blame(report), [("REGRESSION", name, function)])
                    self.assertTrue(gap(report)["is_confirmed"])
                    self.reproduce(report)

    def test_the_stock_engine_keeps_the_code_generator_whole(self):
        self.start_daemon(*STOCK)
        command = ["--", "clang-19", "-O2", "-c", TESTS / "inputs/checksum.c"]
        for llvms in ("19,22", "old,new"):
            self.assertEqual(blame(self.regress("--llvm", llvms, *command)),
                             [("REGRESSION", "loop-unroll", "sort")])

    def test_the_stock_engine_times_the_passes_of_clang(self):
        self.start_daemon(*STOCK)
        report = self.regress("--llvm", "old,new", "--metric", "compile-time", "--", "clang-19",
                              "-O2", "-c", INPUTS / "crc32.c", status=0)
        self.assertIn("the time of each pass", report["compared"])

    def test_an_llvm_that_cannot_start_anywhere_gives_only_a_suspect(self):
        self.start_daemon(*STOCK)
        report = self.regress("--llvm", "old", self.unrollable(), "-p", ROLLED + ",function(dce)",
                              "-p", UNROLLING + ",function(dce)")
        self.assertEqual(blame(report), [("REGRESSION", "loop-unroll", "sum")])
        self.assertFalse(gap(report)["is_confirmed"])
        self.assertIn("loop-unroll may leave", self.passblame("show", report["job_id"]).stdout)

    def test_reduction_keeps_the_gap_and_its_pass(self):
        source = self.write("both.c", (TESTS / "inputs/checksum.c").read_text()
                            + (INPUTS / "last-match.c").read_text())
        report = self.regress("--llvm", "19,22", "--", "clang", *FLAGS, "-c", source)
        report["findings"] = [f for f in report["findings"] if f["function"] == "last_above"]
        a, b, *_ = self.reproduce(report, "--reduce")
        self.assertTrue(self.summary["reproducer"]["reduced"], self.summary)
        self.assertGreaterEqual(b - a, 24)
        reduced = (self.bug / "input.ll").read_text()
        self.assertEqual(reduced.count("define "), 1)
        self.assertLess(reduced.count("\n"), 60)
        self.assertIn("# `loop-vectorize` leaves the code larger",
                      (self.bug / "report.md").read_text())
        self.assertEqual(run("env", "LLVM_BIN=/usr/lib/llvm-19/bin", "sh",
                             self.bug / "repro.sh").returncode, 1)

    def test_a_regression_is_followed_to_another_llvm(self):
        report = self.regress("--llvm", "19,22", "--", "clang", *FLAGS, "-c",
                              INPUTS / "last-match.c")
        compared = self.check("--same-as", report["findings"][0]["id"], "--llvm", "19,22", status=1)
        self.assertEqual(compared["rows"][0]["summary"], "new in 22")

    def test_gc_keeps_the_module_of_the_baseline(self):
        report = self.regress("--llvm", "19,22", "--", "clang", *FLAGS, "-c",
                              INPUTS / "last-match.c")
        self.sql("UPDATE files SET created_at = 1")
        self.assertEqual(self.json("gc", "--keep", "1d", status=0)["files"], 0)
        self.reproduce(report)


class OneVersion(RegressTest):
    def test_an_llvm_against_itself_finds_nothing(self):
        module = self.front_end(TESTS / "inputs/checksum.c")
        for metric in (["--metric", "size"], ["--metric", "vectorization"],
                       ["--metric", "compile-time"], ["--test", "test -s {}"]):
            report = self.regress("--llvm", "22,22", *metric, module, "--codegen", status=0)
            self.assertIn("and B (LLVM 22", report["compared"])

    def test_a_pass_that_is_new_or_gone(self):
        module = self.unrollable()
        report = self.regress(module, "-p", ROLLED, "-p", UNROLLING)
        self.assertEqual(blame(report), [("REGRESSION", "loop-unroll", "sum")])
        self.assertEqual((gap(report)["change"], gap(report)["unit"]),
                         ("PASS_CHANGE_NEW", "UNIT_INSTRUCTIONS"))
        self.assert_stock_tools_agree(report)
        self.regress(module, "-p", UNROLLING, "-p", ROLLED, status=0)
        self.regress(module, "-p", ROLLED, "-p", UNROLLING, "--min-growth", "5000", status=0)

        report = self.regress(module, "-p", "function(dce,sroa,dce)", "-p", "function(dce,dce)")
        self.assertEqual(blame(report), [("REGRESSION", "sroa", "sum")])
        self.assertEqual(gap(report)["change"], "PASS_CHANGE_GONE")
        self.assert_stock_tools_agree(report)

    def test_a_module_on_standard_input(self):
        text = run("llvm-dis", self.unrollable(), "-o", "-", check=True).stdout
        report = self.json("regress", "-", "-p", ROLLED, "-p", UNROLLING, input=text, status=1)
        self.assertEqual(blame(report), [("REGRESSION", "loop-unroll", "sum")])

    def test_a_harmless_early_difference_is_not_blamed(self):
        # reg2mem makes the function far larger at once, and sroa undoes all of that.
        report = self.regress(self.unrollable(), "-p", ROLLED,
                              "-p", "function(sroa,reg2mem)," + UNROLLING)
        self.assertEqual(blame(report), [("REGRESSION", "loop-unroll", "sum")])

    def test_a_pass_that_has_moved_has_not_changed(self):
        report = self.regress(self.unrollable(), "-p", "function(reg2mem,mem2reg)",
                              "-p", "function(mem2reg,reg2mem)")
        self.assertIn((report["findings"][0]["pass"], gap(report)["change"]),
                      [("mem2reg", "PASS_CHANGE_GONE"), ("reg2mem", "PASS_CHANGE_NEW")])

    def test_no_other_pass_is_blamed_for_a_sanitizer(self):
        source = self.write("sum.c", UNROLLED)
        for clang, sanitizer, name in (("clang", "address", "asan"), ("clang", "thread", "tsan"),
                                       ("clang-16", "address", "asan")):
            with self.subTest(clang=clang, sanitizer=sanitizer):
                plain = ["--", clang, "-O2", "-c", source]
                report = self.regress(*plain, *plain, f"-fsanitize={sanitizer}")
                self.assertIn(("REGRESSION", name, "sum"), blame(report))
                self.assertFalse(gap(report)["is_confirmed"])

    def test_a_loop_that_has_moved_is_not_lost(self):
        loop = """
            static int add(int *a, int n) { int s = 0; while (n--) s += a[n]; return s; }
            int half(int *a, int n) { return add(a, n) / 2; }"""
        inlined = ["--", "clang", "-O2", "-c", self.write("loop.c", loop)]
        for other in ([*inlined, "-fno-inline"],
                      ["--", "clang", "-O2", "-c", self.write("lower.c", "\n" + loop)]):
            self.regress("--metric", "vectorization", *inlined, *other, status=0)
            self.regress("--metric", "vectorization", *other, *inlined, status=0)
        self.regress("--metric", "vectorization", *inlined, *inlined, "-fno-vectorize")

    def test_both_engines_measure_alike(self):
        self.start_daemon("--toolchain", "new=/usr/lib/llvm-22")
        source = self.write("shape.cc", """
            struct Shape { Shape(int *, int); int area; };
            Shape::Shape(int *sides, int n) : area(1) { while (n--) area *= sides[n]; }""")
        for target in ("x86_64-linux-gnu", "powerpc64-linux-gnu", "powerpc64le-linux-gnu"):
            module = self.folder / "shape.bc"
            run("clang", "-O2", f"--target={target}", "-c", "-emit-llvm", source, "-o", module,
                check=True)
            for given in ([module, "--codegen"], [module], ["--", "llc", module]):
                with self.subTest(target=target, given=given):
                    report = self.regress("--llvm", "22,new", "--min-growth", "0", *given, status=0)
                    self.assertRegex(report["notes"][0], r"have ([1-9]\d* \w+) with A, and \1 with")

    def test_a_pass_on_a_callee(self):
        source = self.write("calls.c", "static" + UNROLLED
                            + "int twice(const int *a) { return sum(a) / 3; }")
        module = self.front_end(source)
        report = self.regress("--", "opt", "-O2", "-unroll-threshold=0",
                              "-unroll-partial-threshold=0", module,
                              "--", "opt", "-O2", "-unroll-threshold=900", module)
        self.assertEqual(blame(report), [("REGRESSION", "loop-unroll-full", "twice")])
        self.assertTrue(gap(report)["is_confirmed"])
        self.assertEqual(gap(report)["other_function"], "sum")
        self.assertIn("phi", report["findings"][0]["diff"])

    def test_a_pass_of_the_code_generator(self):
        source = self.write("tails.c", """
            void note(int, int, int, int, int), first(void), second(void);
            int pick(int which, int a, int b) {
              if (which) { first(); note(1000, 2000, 3000, 4000, 5000); note(a, b, 7, 8, 9); }
              else { second(); note(1000, 2000, 3000, 4000, 5000); note(a, b, 7, 8, 9); }
              return a;
            }""")
        module = self.folder / "tails.ll"
        run("opt", "-passes=sroa", "-S", self.front_end(source), "-o", module, check=True)
        # Block placement would merge the tails too.
        llc = ["--", "llc", "-branch-fold-placement=false", module]
        commands = [*llc, *llc, "-enable-tail-merge=false"]
        report = self.regress(*commands)
        self.assertEqual(blame(report), [("REGRESSION", "branch-folder", "pick")])
        self.assertIn("CALL64", report["findings"][0]["diff"])
        self.assert_stock_tools_agree(report)
        self.start_daemon("--toolchain", "new=/usr/lib/llvm-22")
        self.assertEqual(blame(self.regress("--llvm", "new", *commands)), blame(report))

    def test_front_ends_that_differ_are_the_answer(self):
        source = self.write("checks.c", """
            void check(int, int, int);
            void work(int x) {
            #ifdef CHECKED
              check(x, 1, 2); check(x, 3, 4); check(x, 5, 6);
            #endif
            }""")
        clang = ["--", "clang", "-O2", "-c", source]
        report = self.regress(*clang, *clang, "-DCHECKED")
        self.assertEqual(blame(report), [("REGRESSION", "the front end", "work")])
        self.assertRegex(report["findings"][0]["message"], "^The modules differ before any pass")
        self.assertEqual(self.reproduce(report, "--reduce"), [gap(report)["a"], gap(report)["b"]])
        self.assertIn("input-b.bc", self.summary["files"])

    def test_two_commands_of_rustc(self):
        source = self.write("lib.rs", """
            pub fn sum(values: &[u32]) -> u32 {
                values.iter().fold(0, |total, each| total.wrapping_add(*each))
            }
            #[no_mangle]
            pub fn entry(values: &[u32]) -> u32 { sum(values) }""")
        rustc = ["--", "rustc", "-O", "--crate-type=lib", "--emit=obj", source]
        scalar = [*rustc, "-Cno-vectorize-loops"]
        report = self.regress("--metric", "vectorization", *rustc, *scalar)
        self.assertEqual({name for _, name, _ in blame(report)}, {"loop-vectorize"})
        self.assertFalse(gap(report)["is_confirmed"])
        library = ["--", "rustc", "--crate-type=lib", source]
        self.regress(*library, "-O", "-Cmetadata=a", *library, "-O", "-Cmetadata=b", status=0)
        self.assertGreater(gap(self.regress(*library, "-Copt-level=s", *library, "-O"))["a"], 0)

    def test_two_links(self):
        compiled = self.folder / "thin.o"
        run("clang", *FLAGS, "-flto=thin", "-c", INPUTS / "last-match.c", "-o", compiled,
            check=True)
        link = ["--", "ld.lld", "-shared", compiled, "-o", self.folder / "linked.so"]
        report = self.regress(*link, "--lto-O1", *link, "--lto-O3")
        self.assertEqual(blame(report), [("REGRESSION", "loop-vectorize", "last_above")])
        self.assertEqual(gap(report)["b"],
                         self.stock_size("clang", INPUTS / "last-match.c", "last_above"))

    def test_a_test_of_the_users(self):
        pipelines = [self.unrollable(), "-p", ROLLED, "-p", UNROLLING]
        has_loop = "llvm-dis <{} | grep -q ' phi '"
        report = self.regress("--test", has_loop, *pipelines)
        self.assertEqual(blame(report), [("REGRESSION", "loop-unroll", "sum")])
        self.assertTrue(gap(report)["is_confirmed"])
        self.reproduce(report)
        self.assertNotIn("llvm-dis", (self.bug / "repro.sh").read_text())
        self.assertIn("has to pass with A",
                      self.regress("--test", "false {}", *pipelines, status=125)["error"])
        count = self.write("count", "")
        flaky = f"echo >>{count}; {has_loop} || [ $(wc -l <{count}) -gt 4 ]"
        self.assertIn("flaky", self.regress("--test", flaky, *pipelines, status=125)["error"])

    def test_an_older_llvm_without_a_clang_is_told_so(self):
        old, path = self.folder / "old", self.folder / "path"
        for folder in (old, path):
            folder.mkdir()
        for tool in ("opt", "llc"):
            shutil.copy(f"/usr/lib/llvm-16/bin/{tool}", old)
        (path / "passblame").symlink_to(shutil.which("passblame"))
        report = self.json("regress", "--llvm", f"{old},22", "--", shutil.which("clang-22"), "-O2",
                           "-c", INPUTS / "crc32.c", status=125,
                           env={**os.environ, "PATH": str(path)})
        self.assertIn("with A: LLVM 16 has no clang here, and cannot read the IR of clang 22",
                      report["error"])

    def test_what_cannot_be_compared_is_not_clean(self):
        self.assertIn("give --llvm A,B", self.regress(VICTIMS, status=2)["error"])
        self.regress("--llvm", "22,22", self.write("bad.ll", "nonsense"), status=125)
        self.regress("--llvm", "22,22", "--", "llc", "-stop-after=machine-cse", VICTIMS, status=2)
        self.regress("--llvm", "22,22", "--metric", "vectorization", "--", "llc", VICTIMS, status=2)
        self.regress("--llvm", "22,22", "--min-growth", "nan", VICTIMS, status=2)
        self.regress("--", "opt", "-O2", VICTIMS, "--", "llc", VICTIMS, status=2)
        self.assertIn("needs an ELF object", self.regress(
            "--llvm", "/usr/lib/llvm-16,/usr/lib/llvm-16", "--", "llc", "-mtriple=x86_64-windows",
            VICTIMS, status=125)["error"])
        crashed = self.regress(VICTIMS, "--load-pass-plugin", FAULTS, "-p", "verify",
                               "-p", "fault-module<crash;leaf>", status=125)
        self.assertIn("with B (LLVM 22", crashed["error"])
        self.assertIn("fault-module crashes", crashed["error"])
        self.assertEqual(self.json("jobs")["jobs"], [])


class CompileTime(RegressTest):
    def compare(self, module, a, b, *words):
        return self.regress("--metric", "compile-time", module, "--load-pass-plugin", FAULTS,
                            "-p", a, "-p", b, *words)

    def test_a_slowdown_in_one_pass(self):
        self.start_daemon("--allow-plugin", FAULTS, "--toolchain", "new=/usr/lib/llvm-22")
        pipeline = "function(sroa,fault-function<{};leaf>),default<O2>"
        for llvms, function in (("22", "leaf"), ("new", ""), ("22,new", "")):
            with self.subTest(llvms=llvms):
                report = self.compare(VICTIMS, pipeline.format("nothing"), pipeline.format("slow"),
                                      "--llvm", llvms)
                [found] = report["findings"]
                self.assertEqual((found["pass_label"], found["function"]),
                                 ("FaultFunctionPass", function))
                self.assertIn("The pass itself is slower", found["message"])
                self.reproduce(report, "--load-pass-plugin", FAULTS)

    def test_an_input_that_has_grown(self):
        slow = ",function(fault-function<slow-by-size;sum>)"
        report = self.compare(self.unrollable(), ROLLED + slow, UNROLLING + slow,
                              "--min-growth", "0.03")
        self.assertEqual(blame(report), [("REGRESSION", "fault-function", "sum")])
        self.assertIn("Its input is larger in B:", report["findings"][0]["message"])

    def test_a_compilation_without_an_end(self):
        report = self.compare(VICTIMS, "fault-module<nothing;leaf>", "fault-module<hang;leaf>",
                              "--timeout", "1")
        self.assertEqual(blame(report), [("REGRESSION", "fault-module", "")])
        self.assertTrue(gap(report)["is_endless"])
        self.reproduce(report, "--load-pass-plugin", FAULTS)
        self.assertEqual(run("env", "LLVM_BIN=/nowhere", "sh", self.bug / "repro.sh").returncode, 2)


class Corpus(RegressTest):
    def test_passes_are_ranked_and_only_what_is_new_fails(self):
        corpus = self.folder / "corpus"
        shutil.copy(self.unrollable(), corpus)
        (corpus / "clean.ll").write_text(clean_module(1))
        run("opt", "-thinlto-bc", corpus / "sum.bc", "-o", self.folder / "thin.bc", check=True)
        run("llvm-lto", "-thinlto-action=thinlink", self.folder / "thin.bc",
            "-o", corpus / "index.bc", check=True)
        nightly = ["corpus", "-p", ROLLED, "-p", UNROLLING + ",function(lower-switch)",
                   "--name", "size", "--baseline", "size"]
        first = self.regress(*nightly)
        self.assertEqual([first["totals"][each] for each in ("clean", "finding", "skipped")],
                         [1, 1, 1])
        self.regress(*nightly, status=0)

        cases = "".join(f"case {n * n}: return x * {n + 3};" for n in range(6))
        source = self.write("cases.c", f"int f(int x) {{ switch (x) {{ {cases} }} return 0; }}")
        shutil.copy(self.front_end(source), corpus)
        (corpus / "bad.ll").write_text("nonsense")
        report = self.regress(*nightly)
        self.assertEqual([(group["example"]["finding"]["pass"], group["change"])
                          for group in report["groups"]],
                         [("lower-switch", "CHANGE_NEW"), ("loop-unroll", "CHANGE_UNCHANGED")])
        self.assertIn("the input does not parse", [each["reason"] for each in report["omissions"]])
        costs = {each["findings"][0]["pass"]: gap(each)["cost"]
                 for each in report["results"] if each["findings"]}
        self.assertEqual([(each["pass"], each["cost"]) for each in report["costs"]],
                         sorted(costs.items(), key=lambda each: -each[1]))
        self.assertRegex(self.passblame("report", "size").stdout,
                         r"PASS +COSTS.*\nloop-unroll +\d+ instructions")
