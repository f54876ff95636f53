"""Lost metadata and lost debug info."""

import re
import shutil

from harness import FAULTS, TESTS, VICTIMS, Test, blame, run

SOURCE = """
    struct Pair { int first; volatile int second; };
    void put(struct Pair *pair, int x) { pair->second = x; }"""
FORMATS = {"struct-path": [], "sized": ["-Xclang", "-new-struct-path-tbaa"]}
CASES = TESTS / "cases/metadata"


class Metadata(Test):
    def compile(self, flags, source=SOURCE):
        module = self.folder / "in.ll"
        run("clang", "-O1", "-S", "-emit-llvm", *flags, self.write("in.c", source), "-o", module,
            check=True)
        return module

    def test_a_pass_that_breaks_a_tag(self):
        for name, flags in FORMATS.items():
            with self.subTest(format=name):
                report = self.inject("sroa,fault-function<tbaa-offset;put>,instcombine",
                                     module=self.compile(flags))
                self.assertEqual(blame(report), [("VERIFIER", "fault-function", "put")])

    def test_a_pass_that_drops_a_tag(self):
        for name, flags in FORMATS.items():
            with self.subTest(format=name):
                module, pipeline = self.compile(flags), "fault-function<drop-tags;put>,gvn"
                self.inject(pipeline, module=module, status=0)
                report = self.inject(pipeline, "--checks", "metadata-loss", module=module)
                self.assertEqual(blame(report), [("METADATA_LOSS", "fault-function", "put")])
                self.assertRegex(report["findings"][0]["message"],
                                 r"before: store volatile.*!tbaa.*\n.*after: .*align 4\n.*: int")

    def test_a_module_with_a_malformed_tag(self):
        for name, flags in FORMATS.items():
            with self.subTest(format=name):
                text = re.sub(r"(!\{!\d+, !\d+, i64) 4", r"\1 1", self.compile(flags).read_text())
                module, bitcode = self.write("bad.ll", text), self.folder / "bad.bc"
                self.assertNotEqual(run("opt", "-disable-output", module).returncode, 0)
                run("llvm-as", "-disable-verify", module, "-o", bitcode, check=True)
                for words in ([module], [module, "--checks", "metadata-loss"],
                              [bitcode, "--checks", "metadata-loss"]):
                    self.assertEqual(self.check(*words)["verdict"], "VERDICT_INVALID_INPUT")
                # As in the stock tools, bitcode loses its tags and goes on.
                self.assertIn("!tbaa", "".join(self.check(bitcode, status=0)["notes"]))

    def test_moved_and_merged(self):
        for case, pipeline, fate in (("simplifycfg-speculated-store", "simplifycfg", "moved"),
                                     ("memcpyopt-stores-to-memset", "memcpyopt", "merged")):
            report = self.check(CASES / case / "input.ll", "-p", pipeline,
                                "--checks", "metadata-loss", status=1)
            self.assertIn(fate, report["findings"][0]["message"].splitlines()[0])

    def test_an_access_to_one_of_two_objects(self):
        module = self.compile(["-Xclang", "-disable-llvm-passes"],
                              "int a, b; int f(int c) { return *(c ? &a : &b); }")
        pipeline = "sroa,simplifycfg,instcombine"
        self.assertNotRegex(run("opt", "-S", "-p", pipeline, module).stdout, "load.*tbaa")
        report = self.check(module, "-p", pipeline, "--checks", "metadata-loss", status=1)
        self.assertEqual(blame(report), [("METADATA_LOSS", "instcombine", "f")])

    def test_other_kinds(self):
        module = self.write("in.ll", """
            define ptr @f(i1 %c, ptr dereferenceable(8) align 8 %p) nofree nosync {
            entry:
              br i1 %c, label %then, label %done
            then:
              %v = load ptr, ptr %p, !alias.scope !0, !noalias !0, !nonnull !{}
              br label %done
            done:
              %r = phi ptr [ %v, %then ], [ null, %entry ]
              ret ptr %r
            }
            !0 = !{!1}
            !1 = distinct !{!1, !2}
            !2 = distinct !{!2}""")
        stock = run("opt", "-passes=simplifycfg", "-S", module).stdout
        self.assertIn("select", stock)
        for kind in ("alias.scope", "noalias", "nonnull"):
            with self.subTest(kind=kind):
                self.check(module, "-p", "simplifycfg", "--checks", "metadata-loss",
                           "--metadata", kind, status=int(f"!{kind}" not in stock))
        self.check(module, "--checks", "metadata-loss", "--metadata", "tbba", status=2)
        self.check(module, "--metadata", "prof", status=2)


class DebugInfo(Test):
    def test_each_kind_of_pass_is_blamed_once(self):
        original = self.folder / "original.ll"
        run("opt", "-passes=debugify", "-S", VICTIMS, "-o", original, check=True)
        original.write_text(re.sub(r"!llvm.debugify = .*", "", original.read_text()))
        for module, source in ((VICTIMS, "DEBUGIFY"), (original, "ORIGINAL")):
            for unit, nest in (("module", "{}"), ("cgscc", "cgscc({})"),
                               ("function", "function({})"), ("loop", "function(loop({}))")):
                for fault in ("drop-location", "drop-variables"):
                    with self.subTest(source=source, unit=unit, fault=fault):
                        faulty = nest.format(f"fault-{unit}<{fault};leaf>")
                        report = self.inject(f"{faulty},always-inline,function(loop-unroll)",
                                             "--checks", "debug-loss", module=module)
                        self.assertEqual(blame(report), [("DEBUG_LOSS", f"fault-{unit}", "leaf")])
                        self.assertEqual(report["debug_info"], "DEBUG_INFO_" + source)

    def test_a_synthetic_variable_is_called_that(self):
        module = self.write("in.ll", "define i32 @leaf(i32 %x) {\n  call void @g()\n"
                            "  %y = add i32 %x, 1\n  ret i32 %y\n}\ndeclare void @g()\n")
        report = self.inject("fault-module<drop-variables;leaf>", "--checks", "debug-loss",
                             module=module)
        self.assertEqual(report["findings"][0]["message"], "a variable is dropped\n  synthetic "
                         "variable 1, which debugify made for instruction 2 of the module")

    def test_a_gap_that_is_inlined_is_not_lost_again(self):
        report = self.inject("function(fault-function<drop-location;leaf>),cgscc(inline)",
                             "--checks", "debug-loss")
        self.assertEqual([(each["pass"], each["losses"]) for each in report["findings"]],
                         [("fault-function", 1)])

    def test_variables_may_go_with_the_last_code_of_an_inlined_call(self):
        module = self.write("in.ll", """
            define i32 @callee(i32 %x) {
              %unused = add i32 %x, 1
              ret i32 0
            }
            define i32 @caller(i32 %x) {
              %y = call i32 @callee(i32 %x)
              ret i32 %y
            }""")
        self.check(module, "-p", "cgscc(inline),function(adce)", "--checks", "debug-loss", status=0)

    def test_a_location_is_lost_only_once(self):
        twice = ",".join(["fault-function<drop-location;leaf>"] * 2)
        report = self.inject(twice, "--checks", "debug-loss")
        self.assertEqual([each["losses"] for each in report["findings"]], [1])

    def test_a_function_that_is_inlined_away_loses_nothing(self):
        module = self.write("in.ll", """
            define internal void @inner() {
              call void @outer()
              ret void
            }
            define void @outer() noinline {
              call void @inner()
              ret void
            }""")
        self.assertNotIn("@inner", run("opt", "-passes=inline", "-S", module).stdout)
        self.check(module, "-p", "inline", "--checks", "debug-loss", status=0)

    def test_a_machine_pass(self):
        command = ["--checks", "debug-loss", "--", "llc", f"-load={FAULTS}", VICTIMS]
        usual = set(blame(self.check(*command)))
        report = self.check(*command, "-machine-fault=drop-location", "-machine-fault-in=middle",
                            "-machine-fault-after=machine-cse")
        self.assertEqual(set(blame(report)) - usual,
                         {("DEBUG_LOSS", "fault-machine-function", "middle")})

    def test_a_sweep_ranks_passes_by_their_losses(self):
        shutil.copy(VICTIMS, self.folder)
        self.json("sweep", self.folder, "--checks", "debug-loss", "--load-pass-plugin", FAULTS,
                  "-p", "fault-module<drop-variables;leaf>,cgscc(fault-cgscc<drop-location;top>)",
                  status=1)
        self.assertEqual([(row["pass"], row["losses"]) for row in self.json("passes")["passes"]],
                         [("fault-module", 3), ("fault-cgscc", 1)])
