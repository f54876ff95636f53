"""A request reaches no file but its own, and gets a refusal, never a finding."""

from harness import VICTIMS, Test, blame


class Sandbox(Test):
    def assert_refused(self, report, named):
        self.assertEqual((report["verdict"], blame(report)), ("VERDICT_INVALID_INPUT", []))
        self.assertIn(str(named), report["error"])
        self.assertNotIn("output", report)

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
