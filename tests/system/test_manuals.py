"""The man pages and the completions, the client of the API's page, and a build without LLVM."""

import os
import re
import shutil
import sys

from harness import BIN, BUG, TESTS, Test, run


def flags_in(text):
    return set(re.findall(r"(?<![\w-])--[a-z][\w-]+", text))


class Manuals(Test):
    def generate(self, kind, program="passblame"):
        return run(program, "--generate", kind, check=True).stdout

    def test_each_has_every_command_and_option(self):
        commands = re.findall(r"(?m)^  ([a-z]+)  ",
                              run("passblame", "--help").stdout.upper().partition("SUBCOMMANDS")[2]
                              .lower())
        self.assertGreater(len(commands), 15)
        for program, helps in (("passblamed", [[]]), ("passblame", [[each] for each in commands])):
            options = {flag for words in helps
                       for line in run(program, *words, "--help").stdout.splitlines()
                       if (start := re.match(r" {2,12}(-\w, *)?(--[\w-]+)", line))
                       for flag in start.groups()[1:]}
            self.assertGreater(len(options), 20)
            for kind in ("man", "bash", "zsh", "fish"):
                text = self.generate(kind, program).replace("\\-", "-").replace("\\&", " ")
                self.assertLessEqual(options, flags_in(text.replace(" -l ", " --")), kind)

    def complete(self, *words):
        script = self.generate("bash") + """
            COMP_WORDS=(passblame "$@") COMP_CWORD=$#
            _passblame passblame "${COMP_WORDS[-1]}" "${COMP_WORDS[-2]}"; echo "${COMPREPLY[@]}" """
        return run("bash", "-c", script, "bash", *words, check=True).stdout.split()

    def test_bash_completes(self):
        self.assertCountEqual(self.complete("rep"), ["repro", "report"])
        self.assertEqual(self.complete("--db", "x", "repro", "--red"), ["--reduce"])
        self.assertEqual(self.complete("sweep", "--format", "sa"), ["sarif"])
        self.assertEqual(self.complete("triage", "--reo"), ["--reopen"])
        # The shell then completes the name of a file.
        self.assertEqual(self.complete("check", ""), [])
        self.assertEqual(self.complete("check", "--", "opt", "--ch"), [])


class ApiPage(Test):
    def test_its_client_runs_as_shown(self):
        page = (TESTS.parent / "docs/api.md").read_text().partition("## A complete client")[2]
        generate, program, session = (re.search(f"```{kind}\n(.*?)```", page, re.S)[1]
                                      for kind in ("sh", "python", "console"))
        self.write("blame.py", program)
        self.start_daemon()
        lines = session.replace("127.0.0.1:50151", self.where[1]).splitlines(keepends=True)
        commands = "".join(line[2:] for line in lines if line.startswith("$ "))
        shown = "".join(line for line in lines if not line.startswith("$ "))
        # The Python that runs the tests has gRPC. It must not see the modules of the build.
        env = {**os.environ, "SOURCE": str(TESTS.parent), "PYTHONPATH": "",
               "PATH": f"{os.path.dirname(sys.executable)}:{os.environ['PATH']}",
               "no_grpc_proxy": "127.0.0.1"}
        result = run("sh", "-ec", generate + commands, cwd=self.folder, env=env)
        self.assertEqual((result.returncode, result.stdout), (0, shown), result.stderr)


class WithoutWorkers(Test):
    def test_a_module_is_checked_with_the_opt_on_the_path(self):
        alone = self.folder / "bin"
        alone.mkdir()
        for name in ("passblame", "passblame-stock", "passblame-preload.so"):
            shutil.copy(BIN / name, alone)
        env = {**os.environ, "PATH": f"{alone}:{os.environ['PATH']}"}
        report = self.check(BUG, env=env, status=1)
        [finding] = report["findings"]
        self.assertEqual((report["engine"], finding["pass"]), ("ENGINE_STOCK", "instcombine"))
        self.json("repro", finding["id"], "-o", self.folder / "bug", env=env, status=0)
