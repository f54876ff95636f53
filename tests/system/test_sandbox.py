"""A request reaches no file but its own, and gets a refusal, never a finding."""

import struct

from api import Api
from harness import BUG, FAULTS, VICTIMS, Test, blame, run, without_call


class Sandbox(Test):
    def assert_refused(self, report, named):
        self.assertEqual((report["verdict"], blame(report)), ("VERDICT_INVALID_INPUT", []))
        self.assertIn(str(named), report["error"])
        self.assertNotIn("output", report)

    def test_what_llvm_reads_for_the_native_cpu_is_there(self):
        """On x86 LLVM asks the processor itself, so the module reads that file in its place."""
        module = self.write("in.ll", VICTIMS.read_text()
                            + 'module asm ".incbin \\22/proc/cpuinfo\\22"\n')
        self.check("--output", self.folder / "out.o", "--checks", "verify", "--", "llc",
                   "-mcpu=native", "-filetype=obj", module, status=0)
        self.assertIn(b"processor", (self.folder / "out.o").read_bytes())

    def test_assembly_cannot_read_a_file(self):
        canary = self.write("canary", "nop\n")
        for directive in (".incbin", ".include"):
            line = f'{directive} \\22{canary}\\22'
            for text in (f'module asm "{line}"', f"""
                         define void @f() {{
                           call void asm sideeffect "{line}", ""()
                           ret void
                         }}"""):
                with self.subTest(text=text):
                    module = self.write("in.ll", text)
                    self.assert_refused(self.check("--output", self.folder / "out", "--", "llc",
                                                   "-filetype=obj", module), canary)

    def test_bpf_does_without_its_source_file(self):
        canary, out = self.write("canary.c", "secret line\n" * 9), self.folder / "out"
        module = self.write("in.ll", f"""
            define void @f() !dbg !3 {{
              ret void, !dbg !5
            }}
            !llvm.dbg.cu = !{{!0}}
            !llvm.module.flags = !{{!2}}
            !0 = distinct !DICompileUnit(language: DW_LANG_C, file: !1, emissionKind: FullDebug)
            !1 = !DIFile(filename: "{canary}", directory: "")
            !2 = !{{i32 2, !"Debug Info Version", i32 3}}
            !3 = distinct !DISubprogram(name: "f", file: !1, line: 1, type: !4, unit: !0,
                                        spFlags: DISPFlagDefinition)
            !4 = !DISubroutineType(types: !{{null}})
            !5 = !DILocation(line: 2, scope: !3)""")
        self.check("--output", out, "--", "llc", "-mtriple=bpfel", module, status=0)
        self.assertIn(".BTF", out.read_text())
        self.assertNotIn("secret", out.read_text())

    def test_a_pass_that_would_do_without_its_file_is_not_clean(self):
        missing = self.folder / "missing"
        self.assert_refused(self.check("--", "opt", "-passes=internalize", VICTIMS,
                                       f"-internalize-public-api-file={missing}"), missing)

    def test_options_cannot_write(self):
        target = self.folder / "written"
        for words in (["-passes=sroa", "-print-after-all", f"-ir-dump-directory={target}"],
                      ["-passes=dot-cfg", f"-cfg-dot-filename-prefix={target}"]):
            with self.subTest(words=words):
                self.assert_refused(self.check("--", "opt", *words, VICTIMS), target)
                self.assertEqual(list(self.folder.glob("written*")), [])

    def test_options_cannot_run_a_program(self):
        program = self.write("program", f"#!/bin/sh\ntouch {self.folder}/ran\n")
        program.chmod(0o755)
        self.assert_refused(self.check("--", "opt", "-O1", f"-exec-on-ir-change={program}",
                                       VICTIMS), "sandbox")
        self.assertFalse((self.folder / "ran").exists())

    def test_a_pass_cannot_signal_another_process(self):
        self.assert_refused(self.inject("fault-module<signal-parent;leaf>"), "signal")

    def test_a_client_of_its_own_cannot_name_the_daemons_files(self):
        """passblame would send these files along, or take the options out."""
        canary, target = self.write("canary", "leaf:1:1\n 1: 1\n"), self.folder / "written"
        api = Api(self)
        for arguments, named in (
                (["-passes=sample-profile", f"-sample-profile-file={canary}"], canary),
                (["-O2", "-pgo-kind=pgo-instr-use-pipeline", f"-profile-file={canary}"], canary),
                ([f"@{canary}"], canary),
                (["-O1", "-time-passes", f"-info-output-file={target}"], target)):
            with self.subTest(arguments=arguments):
                self.assert_refused(api.report(arguments=arguments), named)
        self.assertFalse(target.exists())

        for option in ("-load", "-load-pass-plugin"):
            report = api.report(arguments=[f"{option}={FAULTS}", "-p=fault-module<crash;leaf>"])
            self.assertEqual((report["verdict"], blame(report)), ("VERDICT_USAGE_ERROR", []))
        for plugin in (FAULTS, "/nowhere/faults.so"):
            api.assert_refused("PERMISSION_DENIED", "--allow-plugin", api.submit, plugins=[plugin])


def forbid_filters():
    """As a kernel without seccomp would."""
    prctl_set_seccomp, equals = 22, 4
    without_call("prctl", struct.pack("IIQQ", 0, equals, prctl_set_seccomp, 0))


class WithoutSeccomp(Test):
    def test_the_daemon_starts_only_if_told_to(self):
        refused = run("passblamed", "--listen", "127.0.0.1:0", "--db", self.db,
                      preexec_fn=forbid_filters)
        self.assertEqual(refused.returncode, 1)
        self.assertIn("--no-sandbox", refused.stderr)
        self.start_daemon("--no-sandbox", preexec_fn=forbid_filters)
        self.check(BUG, status=1)
        self.assertIn("there is no sandbox", self.log.read_text())

    def test_so_does_the_embedded_service(self):
        self.assertIn("--no-sandbox",
                      self.check(BUG, status=125, preexec_fn=forbid_filters)["error"])
        self.check(BUG, "--no-sandbox", status=1, preexec_fn=forbid_filters)
