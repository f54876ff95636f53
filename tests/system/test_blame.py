"""The rules of blame, one situation each."""

import re

from harness import BUG, FAULTS, TESTS, VICTIMS, Test, blame, run

TWO_LOADS = """
define {linkage} i32 @pair(ptr %p, ptr %q) {{
  %a = load i32, ptr %p
  %b = load i32, ptr %q
  %sum = add i32 %a, %b
  ret i32 %sum
}}
"""

INLINED = """
    define void @f(ptr %p) alwaysinline {
      store volatile i32 5000, ptr %p
      ret void
    }
    define void @caller(ptr %p) {
      call void @f(ptr %p)
      ret void
    }"""


class Deaths(Test):
    def finding(self, fault, *words):
        report = self.inject(f"function(sroa,fault-function<{fault};middle>)", *words, status=1)
        [found] = report["findings"]
        self.assertEqual((found["pass"], found["function"]), ("fault-function", "middle"))
        return found

    def test_a_crash_has_its_signal_and_stack(self):
        found = self.finding("crash")
        self.assertEqual(found["message"], "Segmentation fault (SIGSEGV)")
        self.assertEqual(found["twin"], "TWIN_BOTH")
        self.assertIn("faults.so", found["stack"][0])
        self.assertIn("ModuleToFunctionPassAdaptor::run", "".join(found["stack"]))

    def test_an_assertion_is_a_crash_with_its_message(self):
        found = self.finding("assertion")
        self.assertEqual(found["kind"], "FINDING_KIND_CRASH")
        self.assertIn("the injected assertion", found["message"])

    def test_a_fatal_error_is_a_crash_with_its_message(self):
        self.assertEqual(self.finding("fatal-error")["message"], "the injected fatal error")

    def test_a_pass_that_exits_with_success_is_not_clean(self):
        self.assertEqual(self.finding("exit")["message"], "exited with status 0")

    def test_a_failure_in_one_twin_names_it(self):
        self.assertEqual(self.finding("debug-only-broken")["twin"], "TWIN_DEBUG")

    def test_a_crash_on_damaged_ir_goes_to_the_pass_that_damaged_it(self):
        report = self.inject("function(fault-function<other-function;middle>,"
                             "fault-wrapper<crash;middle>)")
        self.assertEqual(blame(report), [("VERIFIER", "fault-function", "bystander")])

    def test_a_pass_is_blamed_for_what_it_does_after_its_inner_passes(self):
        report = self.inject("function(fault-wrapper<broken-ir;leaf>,dce)")
        self.assertEqual(blame(report), [("VERIFIER", "fault-wrapper", "leaf")])

    def test_many_short_passes_that_time_out_are_inconclusive(self):
        pipeline = ",".join(["default<O3>"] * 3000)
        report = self.check(VICTIMS, "-p", pipeline, "--timeout", "1", status=125)
        self.assertEqual((report["verdict"], blame(report)), ("VERDICT_INCONCLUSIVE", []))
        self.assertIn("raise --timeout", report["error"])

    def test_a_pass_that_sleeps_does_not_hold_the_worker(self):
        report = self.inject("fault-module<sleep;leaf>", "--timeout", "0.1", status=125)
        self.assertIn("stalled", report["error"])

    def test_limits_are_not_answered_from_the_store(self):
        for _ in range(2):
            report = self.inject("fault-module<hang;leaf>", "--timeout", "0.2", status=1)
            self.assertFalse(report["cached"])


class Variance(Test):
    def test_a_cost_that_counts_debug_records(self):
        for linkage in ("", "linkonce_odr", "weak"):
            with self.subTest(linkage=linkage):
                module = self.write("pair.ll", TWO_LOADS.format(linkage=linkage))
                report = self.inject("fault-function<count-records;pair>", module=module)
                self.assertEqual(blame(report), [("DEBUG_VARIANCE", "fault-function", "pair")])
                self.assertIn("-  %a = load i32, ptr %p, align 16", report["findings"][0]["diff"])

    def test_that_cost_goes_unseen_with_the_records_elsewhere(self):
        module = self.write("pair.ll", TWO_LOADS.format(linkage=""))
        lines = run("opt", "-passes=debugify", "-S", module).stdout.splitlines()
        records = [line for line in lines if "#dbg_value" in line]
        self.assertEqual(len(records), 3)
        lines = [line for line in lines if line not in records]
        end = next(i for i, line in enumerate(lines) if "ret i32" in line)
        module.write_text("\n".join(lines[:end] + records + lines[end:]))
        report = self.inject("fault-function<count-records;pair>", module=module, status=0)
        self.assertEqual(report["debug_info"], "DEBUG_INFO_ORIGINAL")

    def test_a_pass_that_runs_passes_of_its_own(self):
        for pipeline, limit in (("{},dce", 1), ("dce,{}", 2)):
            report = self.inject(pipeline.format("fault-wrapper<debug-only;leaf>"))
            self.assertEqual(blame(report), [("DEBUG_VARIANCE", "fault-wrapper", "leaf")])
            self.assertEqual(report["findings"][0]["opt_bisect_limit"], limit)

    def test_the_commands_own_debugify_does_not_make_the_twins_alike(self):
        fault = "function(fault-function<debug-only;top>)"
        for words in ([f"-passes={fault}", "-enable-debugify"], [f"-passes=debugify,{fault}"],
                      [f"-passes={fault}", "-debugify-each"]):
            report = self.check("--", "opt", f"-load-pass-plugin={FAULTS}", *words, VICTIMS)
            self.assertEqual(blame(report), [("DEBUG_VARIANCE", "fault-function", "top")], words)
        self.check("--", "llc", "-debugify-and-strip-all-safe", VICTIMS, status=0)

    def test_a_difference_that_heals_is_clean(self):
        self.inject("fault-function<debug-only;top>,fault-function<debug-only-undo;top>", status=0)

    def test_the_last_parting_is_blamed_and_not_the_first(self):
        report = self.inject("fault-module<debug-only;top>,fault-module<debug-only-undo;top>,"
                             "cgscc(fault-cgscc<debug-only;top>),default<O2>")
        self.assertEqual(blame(report), [("DEBUG_VARIANCE", "fault-cgscc", "top")])

    def test_a_change_to_a_callee_is_not_in_the_history(self):
        module = self.write("in.ll", VICTIMS.read_text().replace(
            "  ret void", "  call i64 @strlen(ptr %p)\n  ret void", 1) + "declare i64 @strlen(ptr)")
        [found] = self.inject("inferattrs,function(fault-function<crash;leaf>)",
                              module=module)["findings"]
        self.assertEqual([step["pass"] for step in found["history"]["steps"]], ["fault-function"])

    def test_a_module_without_a_triple_is_compiled_for_the_host(self):
        self.assertEqual(self.check(BUG, "-p", "dce", "--codegen", status=0)["target"],
                         self.check("--", "llc", BUG, status=0)["target"])

    def test_the_history_has_what_changed_the_function(self):
        """As `opt -print-changed` has it, which says "invalidated" of the unrolling."""
        [finding] = self.check(BUG)["findings"]
        steps = self.check(BUG, "--checks", "verify")["findings"][0]["history"]["steps"]
        self.assertEqual([step["pass"] for step in steps],
                         ["ipsccp", "globalopt", "instcombine", "function-attrs",
                          "loop-unroll-full", "sroa", "gvn", "instcombine"])
        self.assertEqual(sum(step["quiet_before"] + 1 for step in steps), finding["execution"])
        self.assertEqual(finding["history"]["steps"], steps)

    def test_an_inlined_difference_is_reported_once_at_its_origin(self):
        internal = VICTIMS.read_text().replace("define void @leaf", "define internal void @leaf")
        report = self.inject("function(fault-function<debug-only;leaf>),default<O2>",
                             module=self.write("internal.ll", internal))
        self.assertEqual(blame(report), [("DEBUG_VARIANCE", "fault-function", "leaf")])
        self.assertEqual(report["findings"][0]["affected_functions"], ["middle", "top"])

    def test_a_caller_with_its_own_cause_is_not_put_down_to_its_callee(self):
        report = self.inject("cgscc(fault-cgscc<debug-only;leaf>,fault-cgscc<debug-only;top>)")
        self.assertEqual(blame(report), [("DEBUG_VARIANCE", "fault-cgscc", "leaf"),
                                         ("DEBUG_VARIANCE", "fault-cgscc", "top")])

    def test_two_differences_of_one_function_are_kept_apart(self):
        for caller in ("a", "z"):
            module = self.write("in.ll", INLINED.replace("@caller", f"@{caller}"))
            report = self.inject(
                "function(fault-function<debug-only;f;1>),always-inline,"
                "function(fault-function<debug-only-undo;f;1>),fault-module<debug-only;f;1>",
                module=module)
            self.assertEqual([(f["pass"], f["function"], f["affected_functions"])
                              for f in report["findings"]],
                             [("fault-function", "f", [caller]), ("fault-module", "f", [])])
            with_output = self.inject(report["pipeline"], "-o", self.folder / "out", module=module)
            self.assertEqual(blame(with_output), blame(report))

    def test_a_pass_that_only_shows_a_hidden_difference_is_not_blamed(self):
        module = self.write("in.ll", """
            define void @f(ptr %p) {
              store i32 1, ptr %p
              store i64 2, ptr %p
              ret void
            }""")
        report = self.inject("function(sroa,fault-function<debug-only-reorder;f>,dce),"
                             "fault-module<by-use-order;f>", module=module)
        self.assertEqual(blame(report), [("DEBUG_VARIANCE", "fault-function", "f")])
        self.assertIn("shows only from fault-module on", report["findings"][0]["message"])
        self.json("repro", report["findings"][0]["id"], "-o", self.folder / "bug",
                  "--load-pass-plugin", FAULTS, status=0)

    def test_debug_info_that_no_function_has_is_pointed_out(self):
        module = self.write("in.ll", INLINED + """
            !llvm.dbg.cu = !{!0}
            !llvm.module.flags = !{!2}
            !0 = distinct !DICompileUnit(language: DW_LANG_C, file: !1, emissionKind: FullDebug)
            !1 = !DIFile(filename: "a.c", directory: "/")
            !2 = !{i32 2, !"Debug Info Version", i32 3}""")
        fault = "fault-function<debug-only;f>"
        self.assertIn("--debug-info debugify", self.inject(fault, module=module)["notes"][0])
        self.inject(fault, "--debug-info", "debugify", module=module, status=1)

    def test_a_variance_does_not_silence_the_object_writer(self):
        module = self.write("in.ll", 'module asm ".quad one - other"\n' + INLINED)
        report = self.check("--codegen", "--", "opt", f"-load-pass-plugin={FAULTS}", module,
                            "-passes=fault-function<debug-only;f>", "-filetype=obj", status=1)
        self.assertEqual(blame(report), [("DEBUG_VARIANCE", "fault-function", "f")])
        self.assertTrue(report["incomplete"])
        self.assertIn("'other' can not be undefined", report["notes"][0])

    def test_a_failure_hides_only_its_own_function(self):
        report = self.inject("function(fault-function<debug-only;leaf>,fault-function<tbaa;leaf>,"
                             "fault-function<debug-only;bystander>)")
        self.assertEqual(blame(report), [("VERIFIER", "fault-function", "leaf"),
                                         ("DEBUG_VARIANCE", "fault-function", "bystander")])

    def test_dependence_on_addresses_is_not_put_down_to_debug_info(self):
        report = self.inject("function(sroa,fault-function<by-address;top>,instcombine)")
        self.assertEqual(blame(report), [("NONDETERMINISM", "fault-function", "top")])

    def test_verify_alone_runs_the_module_as_given(self):
        self.inject("fault-function<debug-only-broken;top>", "--checks", "verify", status=0)

    def test_scalable_vectors_get_synthetic_debug_info(self):
        module = self.write("scalable.ll", """
            define <vscale x 4 x i32> @twice(<vscale x 4 x i32> %v) {
              %sum = add <vscale x 4 x i32> %v, %v
              ret <vscale x 4 x i32> %sum
            }""")
        self.check("--codegen", "--", "opt", "-O2", "-mtriple=aarch64", "-mattr=+sve", module,
                   status=0)


class MachinePasses(Test):
    TARGETS = ["x86_64", "aarch64", "riscv64"]

    def strike(self, target, fault, after, *flags, options=()):
        """The finding, on which the fast and the exhaustive mode agree."""
        command = ["llc", f"-mtriple={target}", f"-load={FAULTS}", f"-machine-fault={fault}",
                   "-machine-fault-in=middle", f"-machine-fault-after={after}", *flags, VICTIMS]
        fast, exhaustive = (self.check(*options, *mode, "--", *command, status=1)["findings"]
                            for mode in ([], ["--exhaustive"]))
        for found in fast + exhaustive:
            del found["id"], found["stack"]
        self.assertEqual(fast, exhaustive)
        if "VERIFIER" in fast[0]["kind"]:
            stock = run(*command, "-verify-machineinstrs", "-o", "/dev/null").stderr
            self.assertIn("Bad machine code: " + fast[0]["message"].splitlines()[0], stock)
        return blame({"findings": fast})

    def test_faults_all_along_the_pipeline(self):
        for target in self.TARGETS:
            for after in ("finalize-isel", "machine-cse", "twoaddressinstruction",
                          "machine-scheduler", "virtregrewriter", "prologepilog",
                          "block-placement", "livedebugvalues"):
                for fault, kind in (("stray-operand", "MACHINE_VERIFIER"), ("crash", "CRASH"),
                                    ("debug-only", "DEBUG_VARIANCE")):
                    with self.subTest(target=target, after=after, fault=fault):
                        self.assertEqual(self.strike(target, fault, after),
                                         [(kind, "fault-machine-function", "middle")])

    def test_a_crash_that_needs_the_comments_of_llc(self):
        self.assertEqual(self.strike("x86_64", "crash-in-comments", "livedebugvalues"),
                         [("CRASH", "fault-machine-function", "middle")])

    def test_a_broken_live_interval(self):
        for target in self.TARGETS:
            with self.subTest(target=target):
                self.assertEqual(self.strike(target, "live-interval", "register-coalescer"),
                                 [("MACHINE_VERIFIER", "fault-machine-function", "middle")])

    def test_a_module_level_machine_pass(self):
        for target in self.TARGETS:
            for fault, kind, function in (("stray-operand", "MACHINE_VERIFIER", "middle"),
                                          ("debug-only", "DEBUG_VARIANCE", "middle"),
                                          ("crash", "CRASH", "")):
                with self.subTest(target=target, fault=fault):
                    self.assertEqual(self.strike(target, fault, "block-placement",
                                                 "-machine-fault-in-module-pass"),
                                     [(kind, "fault-machine-module", function)])

    def test_damage_between_two_checkpoints(self):
        self.assertEqual(self.strike("x86_64", "stray-operand", "x86-isel"),
                         [("MACHINE_VERIFIER", "fault-machine-function", "middle")])

    def test_a_variance_by_cfi_in_a_callee_and_in_its_caller(self):
        module = self.write("in.ll", """
            declare i32 @other(i32)
            define i32 @callee(i32 %a, i32 %b) nounwind "frame-pointer"="non-leaf" {
              call i32 @other(i32 %b)
              ret i32 7000
            }
            define i32 @caller(i32 %a, i32 %b) nounwind "frame-pointer"="non-leaf" {
              call i32 @callee(i32 %b, i32 %b)
              ret i32 7
            }""")
        later_variance = [f"-load={FAULTS}", "-machine-fault=debug-only",
                          "-machine-fault-in=callee", "-machine-fault-after=funclet-layout"]
        for flags in ([], later_variance):
            with self.subTest(flags=flags):
                report = self.check("--", "llc", "-mtriple=aarch64", *flags, module, status=1)
                self.assertEqual([(each["function"], each["pass"], each["caused_by_cfi"])
                                  for each in report["findings"]],
                                 [("callee", "postmisched", True), ("caller", "postmisched", True)])

    def test_every_target_is_clean_on_harmless_code(self):
        module = self.write("in.ll", """
            @total = global i32 0
            define void @first() {
              ret void
            }
            define i32 @second(i32 %x) {
              %old = load i32, ptr @total
              %sum = xor i32 %x, %old
              ret i32 %sum
            }""")
        triples = """aarch64 arm64-apple-ios aarch64-windows-msvc amdgcn-amd-amdhsa armv7 avr bpfel
            hexagon i686-windows-gnu loongarch64 m68k mips mips64el msp430 nvptx64 powerpc64le
            powerpc-ibm-aix riscv32 s390x sparcv9 spirv64 thumbv7m ve wasm32 x86_64-apple-macos
            x86_64-windows-msvc xcore xtensa""".split()
        # Not every build of LLVM has the experimental targets.
        built = run("llc", "--version").stdout
        for triple in (each for each in triples if each in built or each not in ("m68k", "xtensa")):
            with self.subTest(triple=triple):
                self.check("--", "llc", f"-mtriple={triple}", "-O1", module, status=0)
                if triple not in ("nvptx64", "xcore", "xtensa"):
                    self.check("--", "llc", f"-mtriple={triple}", "-filetype=obj", module, status=0)

    def test_a_variance_in_the_object_writer(self):
        # Hexagon aligns the loop by padding packets, and a debug label is in the way.
        module = self.write("in.ll", """
            define i64 @steps(ptr %from, i64 %factor, i64 %limit) {
            entry:
              %start = load i64, ptr %from
              br label %loop
            loop:
              %value = phi i64 [ %start, %entry ], [ %next, %loop ]
              %next = mul i64 %value, %factor
              %more = icmp slt i64 %next, %limit
              br i1 %more, label %loop, label %done
            done:
              ret i64 %next
            }""")
        llc = ["llc", "-mtriple=hexagon", module]
        self.check("--", *llc, status=0)
        report = self.check("--", *llc, "-filetype=obj", status=1)
        self.assertEqual(blame(report), [("DEBUG_VARIANCE", "hexagon-asm-printer", "steps")])
        self.assertIn("nop", report["findings"][0]["output_diff"])
        self.json("repro", report["findings"][0]["id"], "-o", self.folder / "bug", status=0)
        self.assertIn("nop", run(self.folder / "bug/repro.sh").stdout)

    def test_a_pass_that_cannot_be_skipped_has_no_bisect_limit(self):
        module = self.write("in.ll", """
            declare i32 @llvm.x86.sse42.crc32.32.32(i32, i32)
            define i32 @f(i32 %x) {
              %y = call i32 @llvm.x86.sse42.crc32.32.32(i32 %x, i32 %x)
              ret i32 %y
            }""")
        llc = ["llc", "-mtriple=x86_64", module]
        self.assertIn("Cannot select", run(*llc, "-opt-bisect-limit=0", "-o", "-").stderr)
        [found] = self.check("--", *llc, status=1)["findings"]
        self.assertEqual((found["pass"], found.get("opt_bisect_limit")), ("x86-isel", None))

    def test_a_replay_of_one_function_has_the_numbers_of_a_whole_run(self):
        module = self.folder / "linked.bc"
        run("llvm-link", VICTIMS, TESTS / "cases/debug/x86-machine-sink-past-eh-label/input.ll",
            "-o", module, check=True)
        for output in ([], ["-filetype=obj"]):
            command = ["clang", "-O1", "-c" if output else "-S", module, "-o", self.folder / "out"]
            for words, stock in ((["llc", *output, module], ["-o", self.folder / "out"]),
                                 (command, ["-mllvm"])):
                with self.subTest(words):
                    report = self.check("--", *words, status=1)
                    self.assertEqual(blame(report), [("DEBUG_VARIANCE", "machine-sink", "guarded")])
                    trace = run(*words, *stock, "-opt-bisect-limit=-1").stderr
                    number = re.search(r"\((\d+)\) machine-sink on function \(guarded", trace)
                    self.assertEqual(report["findings"][0]["opt_bisect_limit"], int(number[1]))

    def test_a_hang(self):
        self.assertEqual(self.strike("x86_64", "hang", "greedy", options=["--timeout", "0.4"]),
                         [("HANG", "fault-machine-function", "middle")])

    def test_a_variance_from_the_optimiser_is_followed_into_the_assembly(self):
        report = self.inject("function(fault-function<debug-only;top>),default<O2>", "--codegen")
        self.assertEqual(blame(report), [("DEBUG_VARIANCE", "fault-function", "top")])
        found = report["findings"][0]
        self.assertEqual(found["stage"], "TOOL_OPT")
        self.assertIn("$1401", found["output_diff"])


class Diffs(Test):
    def test_the_locations_of_a_loop_are_not_shown(self):
        module = self.write("in.ll", """
            define void @f(ptr %p) !dbg !3 {
              br label %loop
            loop:
              store volatile i32 1, ptr %p
              br label %loop, !llvm.loop !4
            }
            !llvm.dbg.cu = !{!0}
            !llvm.module.flags = !{!2}
            !0 = distinct !DICompileUnit(language: DW_LANG_C, file: !1, emissionKind: FullDebug)
            !1 = !DIFile(filename: "f.c", directory: "/")
            !2 = !{i32 2, !"Debug Info Version", i32 3}
            !3 = distinct !DISubprogram(name: "f", spFlags: DISPFlagDefinition, unit: !0)
            !4 = distinct !{!4, !DILocation(line: 1, scope: !3)}""")
        found, = self.inject("fault-function<debug-only;f>", module=module, status=1)["findings"]
        self.assertIn("store volatile i32 2", found["diff"])
        self.assertNotIn("!llvm.loop", found["diff"])
