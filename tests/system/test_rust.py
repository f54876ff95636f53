"""rustc, alone and under cargo."""

import os

from harness import blame, run
from stock import Stock

CRASHES = "-Cpasses=trigger-crash-function"
LIBRARY = "#[inline(never)]\npub fn triple(v: &[u32]) -> u32 { v.iter().map(|x| x * 3).sum() }\n"


class Rustc(Stock):
    def compile(self, *options, text=LIBRARY, status):
        self.write("sums.rs", text)
        report = self.answer("--", "rustc", "--crate-type=lib", "sums.rs", *options,
                             status=status, cwd=self.folder)
        self.assertEqual({path.name[:2] for path in self.folder.iterdir()}, {"db", "su"})
        return report

    def test_a_clean_crate(self):
        for options, debug_info in (([], "DEBUGIFY"), (["-O"], "DEBUGIFY"),
                                    (["-O", "-g"], "ORIGINAL")):
            with self.subTest(options):
                report = self.compile(*options, status=0)
                self.assertEqual(report["debug_info"], f"DEBUG_INFO_{debug_info}")
                self.assertFalse(report["cached"])

    def test_a_crash(self):
        report = self.compile("-O", CRASHES, status=1)
        found = report["findings"][0]
        self.assertEqual(found["pass"], "trigger-crash-function")
        self.assertEqual(found["demangled"][found["function"]], "sums::triple")
        bug, _ = self.reproduce(report)
        self.assertEqual((bug / "input.rs").read_text(), LIBRARY)

    def test_a_break_that_rustc_does_not_notice(self):
        hidden = "-Cpasses=trigger-verifier-error,globaldce"
        report = self.compile("-O", hidden, status=1)
        self.assertEqual(blame(report)[0][:2], ("VERIFIER", "trigger-verifier-error"))

    def test_an_output_in_a_file_of_arguments_is_left_alone(self):
        kept = self.write("sums.rlib", "precious")
        self.write("sums.args", "-o\r\nsums.rlib\r\n")
        self.compile("@sums.args", status=0)
        self.assertEqual(kept.read_text(), "precious")

    def test_a_command_that_makes_no_code(self):
        self.check("--", "rustc", "--emit=metadata", self.write("sums.rs", LIBRARY), status=2)

    def test_a_source_that_does_not_compile(self):
        report = self.compile(text="pub fn f() -> u8 { missing }\n", status=125)
        self.assertIn("cannot find value `missing`", report["error"])


class Cargo(Stock):
    def workspace(self, more=""):
        self.write("Cargo.toml", '[workspace]\nresolver = "2"\nmembers = ["base", "sums", "app"]\n')
        for name, needs, file, text in (
                ("base", "", "lib.rs", "pub const FACTOR: u32 = 3;\n"),
                ("sums", 'base = { path = "../base" }', "lib.rs",
                 LIBRARY.replace("x * 3", 'x * base::FACTOR + env!("CARGO_PKG_NAME").len() as u32')
                 + more),
                ("app", 'sums = { path = "../sums" }', "main.rs",
                 'fn main() { println!("{}", sums::triple(&[1, 2])); }\n')):
            (self.folder / name / "src").mkdir(parents=True)
            self.write(f"{name}/src/{file}", text)
            self.write(f"{name}/Cargo.toml", f'[package]\nname = "{name}"\nversion = "0.1.0"\n'
                       f'edition = "2021"\n[dependencies]\n{needs}\n')

    def build(self, *words, status, flags=""):
        report = self.answer("--", "env", f"RUSTFLAGS={flags}", "cargo", "--color", "never",
                             "build", "--offline", *words, status=status, cwd=self.folder)
        self.assertFalse((self.folder / "target").exists())
        return report

    def test_a_clean_workspace(self):
        self.workspace()
        (self.folder / ".cargo").mkdir()
        self.write(".cargo/config.toml", '[env]\nA_TOKEN = "the password"\n')
        for words in ([], ["--release"]):
            self.assertEqual(self.build(*words, status=0)["path"], "the build of 3 crates")
        self.assertNotIn(b"password", b"".join(each.read_bytes() for each in
                                               self.folder.glob("db*")))

    def test_a_crash_names_crate_function_and_pass(self):
        self.workspace()
        report = self.build("--release", flags=CRASHES, status=1)
        found = report["findings"][0]
        self.assertEqual(report["path"], "crate sums (sums/src/lib.rs)")
        self.assertEqual(found["pass"], "trigger-crash-function")
        self.assertEqual(found["demangled"][found["function"]], "sums::triple")
        # The crate needs another, so its reproducer is the module that the pass got.
        bug, _ = self.reproduce(report, "--tools", "/usr/lib/llvm-22/bin")
        self.assertIn(found["function"], (bug / "input.ll").read_text())
        stock = run("cargo", "build", "--offline", "--release", cwd=self.folder,
                    env={**os.environ, "RUSTFLAGS": CRASHES})
        self.assertIn("could not compile `sums`", stock.stderr)

    def test_a_crate_that_does_not_compile(self):
        self.workspace(more="pub fn f() -> u8 { missing }\n")
        self.assertIn("cannot find value `missing`", self.build(status=125)["error"])
