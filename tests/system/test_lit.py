"""sweep --lit, on tests as people write them."""

from harness import BUG, VICTIMS
from sweeping import SweepTest


class RunLines(SweepTest):
    def entries(self, *lines, module=VICTIMS, line_end="\n"):
        text = "".join(f"; {line}\n" for line in lines) + module.read_text()
        (self.folder / "corpus/a test.ll").write_bytes(text.replace("\n", line_end).encode())
        return [(result["verdict"].removeprefix("VERDICT_"), result["error"] or result["command"])
                for result in self.sweep("corpus", "--lit")["results"]]

    def test_the_forms_of_a_command(self):
        for line_end in ("\n", "\r\n"):
            self.assertEqual(self.entries(
                "RUN: opt < %s -passes='sroa,gvn' -S | FileCheck %s %unknown",
                "RUN: opt -S \\", 'RUN:   -passes="default<O1>" %s 2>&1 | not grep x',
                "RUN: llvm-as <%s | opt -O1 -disable-output && llc -O0 '%S/a test.ll' -o -",
                "DEFINE: %{level} = -O1", "DEFINE: %{run} = llc %{level} %s", "RUN: %{run}",
                "REDEFINE: %{level} = -O3", "RUN: %{run} -o /dev/null",
                "END.", "RUN: opt -passes=never %s", line_end=line_end), [
                ("CLEAN", "opt -passes=sroa,gvn -S"), ("CLEAN", "opt -S -passes='default<O1>'"),
                ("CLEAN", "opt -O1 -disable-output"), ("CLEAN", "llc -O0"),
                ("CLEAN", "llc -O1"), ("CLEAN", "llc -O3")])

    def test_old_flags_become_a_pipeline(self):
        self.assertEqual(self.entries(
            "RUN: opt < %s -basicaa -scalarrepl -instcombine -licm -inline -globaldce -S",
            "RUN: opt < %s -codegenprepare -strip-debug"), [
            ("CLEAN", "opt -S -passes='function(sroa),function(instcombine<no-verify-fixpoint>),"
             "function(loop-mssa(licm)),cgscc(inline),globaldce'"),
            ("CLEAN", "opt -strip-debug -passes='require<profile-summary>,"
             "function(codegenprepare)'")])

    def test_a_pipe_feeds_the_next_tool_its_real_input(self):
        lines = ["RUN: opt -O1 %s | llc -mtriple=aarch64 -O0",
                 "RUN: llc -stop-after=finalize-isel %s -o %t.mir",
                 "RUN: llc -run-pass=machine-cse %t.mir -o -"]
        self.assertEqual(self.entries(*lines), [
            ("CLEAN", "opt -O1"), ("CLEAN", "opt -O1 | llc -mtriple=aarch64 -O0"),
            ("CLEAN", "llc -stop-after=finalize-isel"),
            ("CLEAN", "llc -stop-after=finalize-isel | llc -run-pass=machine-cse")])
        self.assertEqual(self.sweep("corpus", "--lit")["totals"]["cached"], 4)
        # No other input of llc shows this bug.
        self.assertEqual(self.entries("RUN: opt -O2 %s | llc", "RUN: opt -O0 %s | opt -O2",
                                      module=BUG), [
            ("FINDING", "opt -O2"), ("SKIPPED", "the command that makes its input wrote nothing"),
            ("CLEAN", "opt -O0"), ("FINDING", "opt -O0 | opt -O2")])

    def test_a_line_that_cannot_be_honoured_says_why(self):
        reasons = {
            "not opt -passes=gvn %s": "the command is expected to fail",
            "opt %loadbye -passes=gvn %s": "unknown substitution %loadbye",
            "llc -mtriple=%triple %s": "unknown substitution %triple",
            "%if asserts %{ opt %s %}": "unknown substitution %if",
            "opt -load-pass-plugin=%S/evil.so %s": "the command loads a plugin",
            "opt -passes=$(touch canary) %s": "the command needs a shell",
            "touch canary": "the line runs neither opt nor llc",
            "sed s/a/b/ %s | llc": "its input is made by sed",
            "opt -passes='gvn %s": "a quote is not closed",
            "opt -passes=gvn %S/Inputs/missing.ll": "its input is not there",
            "opt -bb-vectorize %s": "unknown option '-bb-vectorize'",
            "split-file %s %t": "the test needs split-file",
            "llc %t/part.ll": "the test needs split-file"}
        found = self.entries(*(f"RUN: {line}" for line in reasons))
        self.assertEqual([(verdict, why.split(";")[0]) for verdict, why in found],
                         [("SKIPPED", why) for why in reasons.values()])
        self.assertFalse((self.folder / "canary").exists())

    def test_an_input_that_is_not_what_the_tool_wrote(self):
        self.assertEqual(self.entries(
            "RUN: opt -S %s -o %t && FileCheck %s --input-file %t && llc -O0 %t",
            "RUN: sed -i s/a/b/ %t && llc %t", "RUN: opt -O1 -disable-output %s | opt -O2"), [
            ("SKIPPED", "the command runs no pass, so there is nothing to check; "
                        "give it a pipeline, such as -passes='default<O2>'"),
            ("CLEAN", "opt -S | llc -O0"),
            ("SKIPPED", "its input is made by sed"), ("CLEAN", "opt -O1 -disable-output"),
            ("SKIPPED", "the command that makes its input writes nothing")])

    def test_conditions(self):
        for condition, runs in (
                ("REQUIRES: x86-registered-target, aarch64-registered-target", True),
                ("REQUIRES: x86-registered-target, asserts", False),
                ("REQUIRES: !asserts && (nothing || target={{.*}}-linux{{(-gnu)?}})", True),
                ("UNSUPPORTED: system-windows, target={{.*}}-aix{{.*}}", True),
                ("UNSUPPORTED: system-linux", False), ("XFAIL: *", False),
                ("XFAIL: system-darwin", True), ("XFAIL: target={{(.*)*(.*)*}}x", True)):
            self.assertEqual(self.entries("RUN: opt -O1 %s", condition),
                             [("CLEAN", "opt -O1") if runs
                              else ("SKIPPED", f"the test has {condition}")])
