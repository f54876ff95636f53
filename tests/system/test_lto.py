"""ThinLTO backends with their imports, and full LTO, against clang and lld."""

from harness import AMBUSH, FAULTS, Test, blame, disassembly, run

MAIN = """
    int library(int);
    static int twice(int x) { return library(x) + library(x + 1); }
    int main(int count, char **words) { return twice(count); }"""
LIBRARY = """
    volatile int sink;
    static int calls;
    int library(int x) { sink = 5; return x * ++calls; }"""
BACKEND = ["clang", "-O2", "-x", "ir", "a.o", "-fthinlto-index=a.o.thinlto.bc", "-c"]


class Lto(Test):
    def passblame(self, *words, **options):
        return super().passblame(*words, cwd=self.folder, **options)

    def clang(self, *words):
        run("clang", "-O2", *words, cwd=self.folder, check=True)

    def compile(self, kind, *flags, name="library"):
        for stem, text in (("a", MAIN), ("b", LIBRARY)):
            self.write(f"{stem}.c", text.replace("library", name))
            self.clang(f"-flto={kind}", *flags, "-c", f"{stem}.c")

    def link(self, kind, flag):
        self.clang(f"-flto={kind}", "-fuse-ld=lld", f"-Wl,{flag}", "a.o", "b.o", "-o", "program")

    def test_a_backend_equals_clangs(self):
        for flags in ([], ["-g"]):
            self.compile("thin", *flags)
            self.link("thin", "--thinlto-index-only")
            run(*BACKEND, "-o", "theirs.o", cwd=self.folder, check=True)
            report = self.check("--output", "ours.o", "--", *BACKEND, status=0)
            self.assertEqual(report["replay"], "REPLAY_FAITHFUL")
            self.assertEqual((self.folder / "ours.o").read_bytes(),
                             (self.folder / "theirs.o").read_bytes())
            self.assertIn("sink", disassembly(self.folder / "ours.o"))

    def test_a_fault_in_an_imported_function(self):
        self.compile("thin", name="gets_broken")
        self.link("thin", "--thinlto-index-only")
        self.assertRegex(run("llvm-nm", self.folder / "a.o").stdout, "U gets_broken")
        self.start_daemon("--allow-plugin", AMBUSH)
        report = self.check("--", *BACKEND, f"-fpass-plugin={AMBUSH}", status=1)
        self.assertEqual(blame(report), [("VERIFIER", "AmbushPass", "gets_broken")])
        self.json("repro", report["findings"][0]["id"], "-o", "bug",
                  "--load-pass-plugin", AMBUSH, status=0)
        self.assertEqual(run("sh", self.folder / "bug/repro.sh").returncode, 0)

    def test_the_objects_of_a_link(self):
        for kind, modules in (("thin", 2), ("full", 1)):
            with self.subTest(kind=kind):
                self.compile(kind, "-g", name="gets_broken")
                before = sorted(self.folder.glob("[ab].*"))
                self.check("--lto", kind, "a.o", "b.o", status=0)
                report = self.check("--lto", kind, "a.o", "b.o", "--load-pass-plugin", AMBUSH,
                                    status=1)
                self.assertEqual(blame(report),
                                 [("VERIFIER", "AmbushPass", "gets_broken")] * modules)
                self.assertEqual(sorted(self.folder.glob("[ab].*")), before)
                other = {"thin": "full", "full": "thin"}[kind]
                self.assertIn(f"use --lto {kind}",
                              self.check("--lto", other, "a.o", "b.o", status=125)["error"])

    def test_no_bitcode_of_a_link_is_passed_over(self):
        self.compile("thin", name="gets_broken")
        self.clang("-flto=full", "-c", "b.c")
        run("llvm-ar", "rc", "libb.a", "b.o", cwd=self.folder, check=True)
        self.check("--lto", "thin", "a.o", "libb.a", "--load-pass-plugin", AMBUSH, status=1)
        self.compile("full", "-ffat-lto-objects", name="gets_broken")
        self.check("--lto", "full", "a.o", "b.o", "--load-pass-plugin", AMBUSH, status=1)
        self.compile("thin")
        self.clang("-flto=thin", "-ffat-lto-objects", "-c", "b.c")
        self.assertIn("b.o is a fat object",
                      self.check("--lto", "thin", "a.o", "b.o", status=125)["error"])

    def test_a_response_file_lists_the_objects(self):
        self.compile("thin", name="gets_broken")
        (self.folder / "b.o").rename(self.folder / "b's\\ one.o")
        self.write("objects", "a.o\r\n'b\\'s\\\\ one.o'\r\n")
        self.check("--lto", "thin", "@objects", "--load-pass-plugin", AMBUSH, status=1)
        self.write("objects", "a.o -lm")
        self.assertIn("not the option -lm", self.check("--lto", "thin", "@objects")["error"])

    def test_a_link_is_incomplete_if_any_backend_is(self):
        self.write("a.c", "volatile int sink;\nvoid gets_broken(void) { sink = 1; }")
        self.write("b.c", 'void other(void) { asm("frobnicate"); }')
        self.clang("-flto=thin", "-c", "a.c", "b.c")
        report = self.check("--lto", "thin", "a.o", "b.o", "--load-pass-plugin", AMBUSH, status=1)
        self.assertTrue(report["incomplete"])

    def test_full_lto_equals_llds(self):
        self.compile("full")
        self.link("full", "--save-temps")
        self.check("--lto", "full", "a.o", "b.o", "--output", "ours.o", status=0)
        self.assertEqual(disassembly(self.folder / "ours.o"),
                         disassembly(self.folder / "program.lto.o"))

    def test_a_clean_full_link_is_called_a_link(self):
        self.compile("full")
        self.assertIn("the full LTO link is clean\n",
                      self.passblame("check", "--lto", "full", "a.o", "b.o").stdout)

    def test_the_debug_twin_has_the_imports(self):
        self.compile("thin")
        report = self.check("--lto", "thin", "a.o", "b.o", "--load-pass-plugin", FAULTS, "-p",
                            "function(fault-function<debug-only;library>),thinlto<O2>", status=1)
        self.assertEqual(blame(report), [("DEBUG_VARIANCE", "fault-function", "library")] * 2)

    def test_a_missing_import_and_a_stale_index(self):
        self.compile("thin")
        self.link("thin", "--thinlto-index-only")
        self.write("b.c", LIBRARY.replace("*", "+"))
        self.clang("-flto=thin", "-c", "b.c")
        self.assertIn("a.o.thinlto.bc is stale: b.o has changed",
                      self.check("--", *BACKEND, status=125)["error"])
        (self.folder / "b.o").unlink()
        self.assertIn("imports from b.o, which is missing",
                      self.check("--", *BACKEND, status=125)["error"])
        (self.folder / "a.o.thinlto.bc").unlink()
        self.assertIn("a.o.thinlto.bc", self.check("--", *BACKEND, status=125)["error"])

    def test_a_folder_of_llds_temporaries(self):
        for kind, checked in (("full", ["program.0.2.internalize.bc"]),
                              ("thin", ["a.o.3.import.bc", "b.o.3.import.bc"])):
            with self.subTest(kind=kind):
                for old in self.folder.glob("*.bc"):
                    old.unlink()
                self.compile(kind, name="gets_broken")
                self.link(kind, "--save-temps")
                self.json("sweep", ".", status=0)
                report = self.json("sweep", ".", "--load-pass-plugin", AMBUSH, status=1)
                self.assertEqual(report["totals"]["entries"], len(list(self.folder.glob("*.bc"))))
                self.assertEqual([result["path"].removeprefix("./") for result in report["results"]
                                  if result["verdict"] == "VERDICT_FINDING"], checked)
