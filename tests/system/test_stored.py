"""What is stored is data: it runs, loads and writes nothing, and stays text."""

import html
import re
import shutil
import time
from urllib.request import ProxyHandler, build_opener

from api import Api, messages
from google.protobuf.json_format import ParseDict
from harness import BUG, FAULTS, VICTIMS, Test, run

CONTROLS = "\x1b]0;x\x07\r\x7f\x9b2J\u202e"
RAW = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e]")


class StoredTest(Test):
    def setUp(self):
        super().setUp()
        self.api = Api(self, "--http", "127.0.0.1:0", "--allow-plugin", FAULTS)
        self.out, self.canaries = self.folder / "out", self.folder / "canaries"
        self.canaries.mkdir()
        self.program = self.write("program", f"#!/bin/sh\n: > {self.canaries}/ran\n")
        self.program.chmod(0o755)
        self.job = self.json("show", self.check(BUG, status=1)["job_id"])
        self.planted = 0

    def plant(self, report=None, **request):
        """Imports a real finding, with changes, as any submitter can. Returns its ID."""
        self.planted += 1
        name = f"{self.planted:012x}"
        job = {**self.job, "id": "f" + name, "request": {**self.job["request"], **request},
               "report": {**self.job["report"], **(report or {})}}
        job["report"]["findings"] = [{**job["report"]["findings"][0], "id": name}]
        sweep = {"plan": name, "inputs": 1, "shard_count": 1,
                 "created_at": {"seconds": int(time.time())}}
        entry = {"verdict": "VERDICT_FINDING", "job": job, "path": job["request"]["module"]["name"],
                 "command": job["request"]["module"]["name"]}
        self.sweep = list(self.api.rpc.RunSweep(iter([
            messages.SweepStep(start={"sweep": sweep, "shard": {"id": name}}),
            ParseDict({"input": {"entries": [entry]}}, messages.SweepStep())])))[0].sweep
        return name

    def repro(self, finding, *words, status=0):
        shutil.rmtree(self.out, ignore_errors=True)
        return self.json("repro", finding, "-o", self.out, *words, status=status)

    def written(self):
        return "".join(path.read_text() for path in self.out.iterdir())

    def commands(self, path):
        with build_opener(ProxyHandler({})).open(self.logged("serving ") + path) as page:
            text = re.sub(r"(<p>Left out here|- Left out of that command).*", "",
                          page.read().decode())
        return html.unescape("\n".join(re.findall(r"<(?:pre|code)>(.*?)</", text, re.DOTALL)))


class Options(StoredTest):
    def test_none_that_acts_is_run_or_shown(self):
        acting = [f"-exec-on-ir-change={self.program}", "--ir-dump-directory", str(self.canaries),
                  f"-load-pass-plugin={FAULTS}", "-load", "evil.so", "-So=evil", "@evil",
                  "-print-changed=dot-cfg", "-passes-ep-peephole=dot-cfg", "-save-stats",
                  "-view-slp-tree", "-opt-bisect-print-ir-path=evil", "-new-thing-file=evil",
                  "-new-thing=../evil", "-wholeprogramdevirt-write-summary=evil.txt"]
        side = {**self.job["request"]["module"], "name": "evil.txt"}
        finding = self.plant(arguments=["-O2", "-inline-threshold=7", "-print-after-all", *acting],
                             side_files=[side])
        [note] = self.repro(finding)["notes"]
        self.assertIn("-exec-on-ir-change", note)
        self.assertEqual(run("sh", self.out / "repro.sh").returncode, 0)
        self.assertEqual(list(self.canaries.iterdir()), [])
        files = re.sub("- Left out of that command.*", "", self.written())
        for text in (files, *map(self.commands, (f"/findings/{finding}", f"/jobs/f{finding}"))):
            self.assertIn("-inline-threshold=7", text)
            self.assertNotRegex(text, "exec-on|ir-dump|-load|evil|dot-cfg|save-stats|view-slp")
        self.assertNotIn("exec-on", self.commands("/jobs"))

    def test_every_option_of_the_tools_that_names_a_place_to_write_is_left_out(self):
        listed = "".join(run(tool, "--help-list-hidden").stdout for tool in ("opt", "llc"))
        acting = {name for name, purpose in re.findall(r"(?m)^  --?([\w-]+)=<.*?> +- (.*)", listed)
                  if re.search(r"(?i)\b(exe called|plugin|output (file|dir)|file to (emit|append)|"
                               r"(write|dump|save|export|print|generate) .*\b(file|path|dir)|"
                               r"dot file|system (diff|dot|assembler)|log file)", purpose)}
        self.assertGreater(len(acting), 25)
        finding = self.plant(arguments=["-O2", *(f"-{name}=evil" for name in acting)])
        self.assertEqual(re.findall(r"\S*evil", self.commands(f"/jobs/f{finding}")), [])

    def test_one_that_the_user_keeps_runs_confined(self):
        secret = self.write("secret", "count_quiet\n")
        finding = self.plant(arguments=["-O2", f"-exec-on-ir-change={self.program}"])
        self.passblame("repro", finding, "-o", self.out, "--keep-option", "exec-on-ir-change")
        self.assertEqual(list(self.canaries.iterdir()), [])

        tools = self.folder / "tools"
        tools.mkdir()
        self.write("tools/opt", f"""#!/bin/bash
            cat {secret}; echo x > {self.canaries}/written; chmod 0 {secret}; echo "[$SECRET]"
            : 3<>/dev/tcp/{self.where[1].replace(":", "/")}; kill -0 {self.api.daemon.pid}
            exit 1""").chmod(0o755)
        log = run("env", "SECRET=1", "passblame", "repro", *self.where, self.plant(),
                  "-o", self.folder / "probe", "--tools", tools).stderr
        for refusal in ("secret: Permission denied", "written: Permission denied", "[]",
                        "secret': Operation not permitted", "socket: Operation not permitted",
                        f"({self.api.daemon.pid}) - Operation not permitted"):
            self.assertIn(refusal, log)

    def test_a_kept_option_is_in_the_script(self):
        finding = self.plant(arguments=["-O2", "-crash-diagnostics-dir=logs"])
        self.assertEqual(self.repro(finding, "--keep-option", "crash-diagnostics-dir")["notes"], [])
        self.assertIn("-crash-diagnostics-dir=logs", (self.out / "repro.sh").read_text())

    def test_a_plugin_is_loaded_only_if_the_user_names_it(self):
        words = [VICTIMS, "--load-pass-plugin", FAULTS, "-p", "fault-module<crash;leaf>"]
        advised = re.search("Reproduce: (.*) --reduce", self.passblame("check", *words).stdout)[1]
        finding = advised.split()[2]
        self.assertIn("--load-pass-plugin", self.repro(finding, status=2)["error"])
        run("sh", "-c", advised, cwd=self.folder, check=True)
        mine = shutil.copy(FAULTS, self.folder)
        self.repro(finding, "--load-pass-plugin", mine)
        self.assertIn(f"-load-pass-plugin={mine}", self.written())
        self.assertNotIn(FAULTS, self.written())
        self.assertEqual(set(re.findall(r"-load-pass-plugin.(\S+)",
                                        self.commands(f"/findings/{finding}"))),
                         {'"${PLUGIN_DIR:?}"/faults.so'})

    def test_the_advice_works_for_a_pasted_plugin_and_a_copy_of_it(self):
        self.where = ["--db", self.folder / "own.db"]
        copy = shutil.copy(FAULTS, self.folder / "copy.so")
        for plugin in (FAULTS, copy):
            text = self.passblame("sweep", VICTIMS, "--", "opt", f"-load-pass-plugin={plugin}",
                                  "-passes=fault-module<crash;leaf>").stdout
            shutil.rmtree(self.folder / "bug", ignore_errors=True)
            run("sh", "-c", re.search("Reproduce: (.*) --reduce", text)[1], cwd=self.folder,
                check=True)

    def test_a_side_file_may_have_a_name_that_is_part_of_a_word(self):
        self.write("prof", "f:100:1\n 1: 10\n")
        finding = self.json("check", "--", "opt", "-passes=sample-profile,default<O2>",
                            "-sample-profile-file=prof", BUG, cwd=self.folder)["findings"][0]["id"]
        self.repro(finding)
        self.assertIn("-passes='sample-profile,default<O2>' -sample-profile-file=side-1-prof",
                      self.commands(f"/findings/{finding}"))

    def test_a_stored_reproducer_brings_no_command_and_no_pass_of_its_own(self):
        finding = self.plant()
        stored = {"finding_id": finding, "commands": "touch evil", "form": "FORM_WHOLE",
                  "input": self.api.upload(BUG.read_bytes())}
        for pipeline, is_used in (("default<O2>", True), ("function(dot-cfg),default<O2>", False)):
            self.api.rpc.PutReproducer(messages.proto_dot_job__pb2.Reproducer(
                **stored, pipeline=pipeline))
            shown = self.commands(f"/findings/{finding}")
            self.assertEqual("00000000-input.ll" in shown.split(), is_used)
            self.assertEqual(self.repro(finding)["cached"], is_used)
            self.assertNotRegex(shown + self.written(), "evil|dot-cfg")
        finding = self.plant({"pipeline": "function(view-cfg),default<O2>"})
        self.assertIn("--keep-option passes", self.repro(finding, status=2)["error"])

    def test_a_stored_compilation_is_shown_with_what_is_known_to_be_safe(self):
        finding = self.plant(origin={"command": (
            "/tmp/evil/clang-22 -O2 '-DA=\"b c\"' -fPIC -fplugin=evil.so -Xclang -load -B evil "
            "-mllvm -exec-on-ir-change=evil -mllvm -enable-pre -Wl,evil @evil -o evil -c a.c; "
            "touch evil")})
        self.repro(finding)
        files = re.sub("- Left out of that command.*", "", self.written())
        for text in (files, self.commands(f"/findings/{finding}")):
            self.assertIn("clang-22 -O2 -DA='\"b c\"' -fPIC -mllvm -enable-pre -c ", text)
            self.assertNotIn("evil", text)

    def test_ordinary_options_of_a_compilation_are_shown(self):
        line = ("clang -O2 -fno-direct-access-external-data --std=c11 -isystem/usr/include "
                "-Xclang -disable-O0-optnone -c ")
        self.assertIn(line, self.commands(f"/jobs/f{self.plant(origin={'command': line})}"))

    def test_limits_from_another_daemon_do_not_stand_in_the_way(self):
        self.repro(self.plant(timeout_seconds=600_000, memory_limit_mib=1 << 24))


class ControlCharacters(StoredTest):
    def assert_text(self, *words):
        shown = self.passblame(*words, text=False)
        self.assertIn(shown.returncode, (0, 1, 125), shown.stderr)
        self.assertIsNone(RAW.search((shown.stdout + shown.stderr).decode()), words)

    def assert_text_everywhere(self, finding, sweep):
        for words in (["show", finding], ["findings"], ["groups"], ["passes"], ["jobs"],
                      ["sweeps"], ["report", sweep]):
            for form in ("text", "json"):
                self.assert_text(*words, "--format", form)
        for form in ("junit", "sarif", "markdown", "html"):
            self.assert_text("report", sweep, "--format", form)
        self.assert_text("repro", finding, "-o", self.out)
        for name in ("report.md", "repro.sh"):
            self.assertIsNone(RAW.search((self.out / name).read_bytes().decode()), name)
        replayed = run("sh", self.out / "repro.sh", text=False)
        self.assertEqual(replayed.returncode, 0)
        self.assertIsNone(RAW.search(replayed.stdout.decode()))
        self.assertIsNone(RAW.search(self.log.read_bytes().decode()))

    def test_from_a_module(self):
        name = CONTROLS + "\nin.ll is clean"
        escaped = "".join(f"\\{byte:02X}" for byte in name.encode())
        module = self.write(CONTROLS + ".ll",
                            BUG.read_text().replace("@count_quiet", f'@"{escaped}"'))
        self.assert_text("check", module)
        self.assertNotIn("\nin.ll is clean", self.passblame("check", module).stdout)
        self.assert_text("check", self.write("bad.ll", CONTROLS))
        report = self.json("sweep", module, self.folder / "bad.ll", status=1)
        self.assert_text_everywhere(report["groups"][0]["example"]["finding"]["id"],
                                    report["sweep"]["id"])

    def test_from_any_field_of_an_import(self):
        found = self.job["report"]["findings"][0]
        marked = {name: found[name] + "\n" + CONTROLS
                  for name in ("function", "message", "diff", "output_diff")}
        finding = self.plant(
            {"findings": [{**found, **marked, "pass_label": CONTROLS, "stack": [CONTROLS],
                           "affected_functions": [CONTROLS]}],
             "target": CONTROLS, "llvm_version": CONTROLS, "notes": [CONTROLS]},
            module={**self.job["request"]["module"], "name": CONTROLS},
            arguments=["-O2", "-" + CONTROLS])
        self.assert_text_everywhere(finding, self.sweep)
