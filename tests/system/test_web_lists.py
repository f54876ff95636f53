"""The overview and the lists, in a real browser."""

import os
import re
import shutil
import signal
import socket
import subprocess
from urllib.parse import quote

from browser import BrowserTest
from harness import BUG, HANG, TESTS, VICTIMS, eventually
from pages import fetch, paste
from selenium.webdriver.common.keys import Keys


class Overview(BrowserTest):
    def test_a_sweep_while_it_runs_and_against_the_night_before(self):
        self.browser.get(self.url)
        self.assertIn("passblame sweep corpus", self.texts("main")[0])
        self.fill()
        (self.folder / "corpus/loop").symlink_to(".")
        self.sweep("corpus", "--name", "night")
        words = ["sweep", *self.where, "corpus", "--name", "night", *HANG[1:4]]
        with subprocess.Popen(["passblame", *words, "function(fault-function<hang;leaf>)"],
                              cwd=self.folder, stdout=subprocess.DEVNULL) as sweep:
            try:
                eventually(lambda: self.json("sweeps")["sweeps"][0]["totals"]["clean"] == 5)
                self.browser.get(self.url + "/sweeps/night")
                self.assertIn("6 of 7 inputs are done", self.texts("main")[0])
                self.browser.get(self.url)
                self.assertIn("1 running, 0 waiting", self.texts("main")[0])
            finally:
                sweep.send_signal(signal.SIGINT)
        self.sweep(*words[3:], "default<O2>,function(fault-function<crash;leaf;1>)")
        self.browser.get(self.url)
        self.assertEqual(self.texts(".trend span:first-child"), ["2", "0?", "3"])
        self.follow("1 new group, 1 unchanged")
        self.assertEqual(eventually(lambda: self.texts(".sums") and self.texts("td .tag")),
                         ["new", "unchanged", "skipped"])

    def test_it_has_the_latest_sweep_of_each_name_and_leads_with_what_is_broken(self):
        self.fill()
        for name in ("nightly", "died", "empty", "wrong"):
            self.sweep("corpus", "--name", name)
        self.sweep("corpus", "--name", "nightly")
        self.sweep("corpus", "--name", "died", "--shard", "0/2")
        self.sweep(self.write("bad.ll", "no IR"), "--name", "empty")
        self.passblame("sweep", "corpus", "--name", "wrong", "-p", "default<O2>", "-p", "no-such")
        self.passblame("build", "--name", "build", "--", "sh", "-c", "exit 3")
        for number in range(25):
            self.sweep("corpus/clean-0.ll", "--name", f"ci-{number}")
        self.passblame("build", "--name", "build", "--", "sh", "-c", "exit 3")
        self.browser.get(self.url)
        leads = [text.partition(";")[0] for text in self.texts(".lead")]
        self.assertEqual(list(zip(self.texts(".latest h2"), leads))[:6], [
            ("broken build", "the build failed"),
            ("broken wrong", "LLVM does not accept a command"),
            ("broken empty", "nothing was checked"), ("broken died", "did not finish"),
            ("passes nightly", "nothing new, 1 unchanged"), ("passes ci-24", "clean")])
        self.assertNotIn("nothing new", "".join(self.texts(".lead")[:4]))
        self.follow("the build failed")
        eventually(lambda: "Of the build sh -c 'exit 3'" in self.texts("main")[0])

    def test_a_night_that_cannot_start_is_broken(self):
        for words, cause in ((["corpus/deep"], "found no .ll"), (["missing"], "no file or folder"),
                             ([BUG, "--llvm", "99"], "no worker for LLVM 99")):
            self.sweep(VICTIMS, "--name", "night", "--baseline", "night", status=0)
            self.assertIn(self.passblame("sweep", *words, "--name", "night").returncode, (2, 125))
            self.browser.get(self.url)
            self.assertEqual(self.texts(".latest h2"), ["broken night"])
            self.assertIn(cause, self.texts(".lead + p")[0])

    def test_left_open_it_follows_a_sweep(self):
        words = ["sweep", *self.where, *HANG, "--name", "night"]
        with subprocess.Popen(["passblame", *words], stdout=subprocess.DEVNULL) as sweep:
            try:
                eventually(lambda: self.json("sweeps")["sweeps"])
                self.browser.get(self.url)
                self.assertEqual(self.texts(".lead"), ["still running"])
            finally:
                sweep.send_signal(signal.SIGINT)
        eventually(lambda: self.texts(".lead") == ["did not finish"])


class Lists(BrowserTest):
    def test_filters_and_pages_are_in_the_url(self):
        for number in range(52):
            self.write(f"corpus/{number}.ll", BUG.read_text().replace("count_quiet", f"f{number}"))
        self.sweep("corpus", "--checks", "verify")
        self.check(BUG)
        self.browser.get(self.url + "/findings")
        self.all("[name=function]")[0].send_keys("f*", Keys.ENTER)
        eventually(lambda: "function=f*" in self.browser.current_url)
        functions = self.texts("td code")
        self.follow("Next page")
        eventually(lambda: "page=" in self.browser.current_url)
        self.assertCountEqual(functions + self.texts("td code"), [f"f{n}" for n in range(52)])

    def test_known_groups_are_tagged(self):
        self.fill()
        [group] = self.sweep("corpus")["groups"]
        sweep = self.json("sweeps")["sweeps"][0]["id"]
        self.browser.get(f"{self.url}/sweeps/{sweep}?known=ffff,{group['id'][:5]}")
        self.assertEqual(self.texts("h1"), ["nothing new, 1 known"])
        self.json("triage", group["id"], "--known", "https://example.org/1", status=0)
        example = group["example"]
        for path in ("groups", "findings", "passes/instcombine", f"groups/{group['id']}",
                     f"findings/{example['finding']['id']}", f"jobs/{example['job']['id']}"):
            self.browser.get(f"{self.url}/{path}")
            self.assertIn("known", self.texts(".tag"), path)

    def test_a_mistake_in_a_filter_keeps_the_form(self):
        self.check(BUG)
        for query, cause in (("since=soon", "an age such as 7d"), ("kind=bad", "takes one of"),
                             ("sweep=none", "no sweep has"), ("label=x", "NAME=VALUE"),
                             ("pas=gvn", "no filter 'pas'; this list has pass, kind")):
            self.browser.get(f"{self.url}/findings?target=x86&{query}")
            self.assertIn(cause, self.texts("[role=alert]")[0])
            self.assertEqual(self.all("[name=target]")[0].get_attribute("value"), "x86")
            self.assertEqual(self.all(".list"), [])
            self.follow("Clear the filters")
            eventually(lambda: self.all(".list"))
            self.assertRegex(self.complaints().pop(), "status of 40[04]")
        self.assertEqual(fetch(self.url + "/jobs?pass=gvn").status, 400)

    def test_what_was_not_checked_is_listed_with_its_cause_and_searched(self):
        for number in range(55):
            self.write(f"corpus/broken-{number}.ll", f"nonsense{number}")
        for name in ("zz", "yy"):
            self.write(f"corpus/{name}.ll", "define void @f() {\n"
                       f'  call void asm "", "{{{name}}}"(i32 1)\n  ret void\n}}\n')
        self.sweep("corpus", "--name", "night", "--", "llc")
        self.browser.get(self.url + "/sweeps/night")
        self.follow("LLVM refuses the input: couldn't allocate input reg for constraint")
        eventually(lambda: self.texts("h1") == ["Not checked"])
        self.assertEqual(self.texts("td > a"), ["corpus/yy.ll", "corpus/zz.ll"])
        self.assertIn("'{zz}'", self.texts("td pre")[1])

        self.browser.get(self.url + "/unchecked/night")
        listed = self.texts("td > a")
        self.follow("Next page")
        eventually(lambda: "page=" in self.browser.current_url)
        self.assertEqual(len(set(listed + self.texts("td > a"))), 57)
        self.all("[name=text]")[0].send_keys("BROKEN-54", Keys.ENTER)
        eventually(lambda: self.texts("td > a") == ["corpus/broken-54.ll"])
        self.assertIn("nonsense54", self.texts("td pre")[0])

    def found(self, name):
        self.browser.get(f"{self.url}/findings?function={quote(name)}")
        return len(self.all("td > a"))

    def test_a_name_from_a_page_finds_its_finding(self):
        long_name = "_ZN2ns4longI" + "PFviE" * 3 + "St4pairIidE" * 9 + "EEvv"
        for mangled, names in (
                ("_ZN3VecixEm", ["Vec::operator[]", "operator[]", "*operator[]*"]),
                ("_Z4nameB5cxx11v", ["name[abi:cxx11]", "name", "name()"]),
                ("_ZN2ns3maxIiEET_S1_S1_", ["ns::max<int>", "ns::max", "ns::max<int>(int, int)"]),
                ("_ZNK3VecltIcEEbT_", ["Vec::operator<"]),
                ("_ZNK3VecmlEi", ["Vec::operator*"]), ("_ZNK3VecmLEi", ["Vec::operator*="]),
                ("_Z5parsePc", ["parse(char*)"]), ("_Z5parsePci", ["pars[a-z](*int)"]),
                (long_name, ["ns::long"])):
            self.open_finding(self.check(
                self.write("in.ll", BUG.read_text().replace("count_quiet", mangled)),
                "--checks", "verify"))
            copied = self.texts("h1 code, .name code")
            self.browser.get(self.url + "/findings")
            copied += self.texts("tr:first-child td a code")
            for name in {*names, *copied, mangled}:
                self.assertEqual(self.found(name), 1, name)
        self.all("summary")[0].click()
        self.assertRegex(self.texts("details code")[0], r"^void ns::long<.{150,}>\(\)$")

    def test_a_function_that_is_also_affected_finds_its_finding(self):
        text = (TESTS / "cases/metadata/simplifycfg-speculated-store/input.ll").read_text()
        function = re.search(r"(?s)define .*?\n}\n", text)[0]
        text += re.sub(r"@\w+", "@_Z6secondi", function, count=1)
        self.open_finding(self.check(self.write("in.ll", text), "-p", "simplifycfg",
                                     "--checks", "metadata-loss", status=1))
        [other] = self.texts("ul code")
        self.assertEqual((other, self.found(other), self.found("second")), ("second(int)", 1, 1))


class BehindAProxy(BrowserTest):
    def daemon_options(self):
        with socket.create_server(("127.0.0.1", 0)) as free:
            self.port = free.getsockname()[1]
        self.public = f"http://127.0.0.1:{self.port}/llvm/blame"
        return ["--http-url", self.public]

    def start_proxy(self, rule):
        config = self.write("proxy.cfg", f"""
            listen pages
              mode http
              timeout connect 5s
              timeout client 30s
              timeout server 30s
              bind 127.0.0.1:{self.port}
              http-request deny unless {{ path_beg /llvm/blame }}
              {rule}
              server daemon {self.url.removeprefix("http://")}\n""")
        proxy = subprocess.Popen([shutil.which("haproxy", path="/usr/sbin:" + os.environ["PATH"]),
                                  "-db", "-q", "-f", config])
        self.addCleanup(proxy.wait)
        self.addCleanup(proxy.terminate)

        def answers():
            with socket.socket() as probe:
                return probe.connect_ex(("127.0.0.1", self.port)) == 0
        eventually(answers)

    def visit_all(self):
        self.fill()
        self.write("corpus/bad.ll", "no IR")
        link = self.passblame("sweep", "corpus", "--name", "n").stdout.rpartition("Page: ")[2]
        self.assertTrue(link.startswith(self.public + "/sweeps/"), link)
        pending = {link.strip(), self.public}
        seen = set(pending)
        while pending:
            self.browser.get(pending.pop())
            self.assertNotEqual(self.all("nav"), [], self.browser.current_url)
            links = set(self.browser.execute_script(
                "return [...document.querySelectorAll('a:not([download], .skip)')]"
                ".map(a => a.href)"))
            pending |= links - seen
            seen |= links
        self.assertGreater(len(seen), 15)

        self.browser.get(self.public + "/findings")
        self.all("[name=function]")[0].send_keys("count_quiet", Keys.ENTER)
        eventually(lambda: len(self.all("td > a")) == 1)
        self.url = self.public
        page, folder = self.save({"id": self.all("td > a")[0].get_attribute("href").split("/")[-1]})
        self.assertIn("fpmath requires", paste(page.commands[0], folder).stdout)

    def test_one_that_takes_its_path_off(self):
        self.start_proxy(r"http-request replace-path /llvm/blame/?(.*) /\1")
        self.visit_all()

    def test_one_that_passes_its_path_on(self):
        self.start_proxy("")
        self.visit_all()
