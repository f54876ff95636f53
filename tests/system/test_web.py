"""The pages, in a real browser."""

import base64
import os
import shutil
import signal
import subprocess
from urllib.error import HTTPError
from urllib.request import ProxyHandler, Request, build_opener

from harness import BUG, FAULTS, HANG, TESTS, VICTIMS, eventually, run
from selenium import webdriver
from selenium.webdriver.chrome.service import Service
from selenium.webdriver.common.by import By
from selenium.webdriver.common.keys import Keys
from sweeping import SweepTest

HOSTILE = "<script>alert(1)</script>{{title}}'&amp;"


def fetch(url, method=None, **headers):
    try:
        return build_opener(ProxyHandler({})).open(Request(url, headers=headers, method=method))
    except HTTPError as refusal:
        return refusal


class WebTest(SweepTest):
    def serve(self, *words):
        self.start_daemon("--http", "127.0.0.1:0", "--allow-plugin", FAULTS, *words)
        self.url = self.logged("serving ")


class InBrowser(WebTest):
    @classmethod
    def setUpClass(cls):
        options = webdriver.ChromeOptions()
        # It looks up no name, and so reaches nothing but the test's own server.
        for flag in ("--headless", "--no-sandbox", "--no-proxy-server", "--disable-dev-shm-usage",
                     "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"):
            options.add_argument(flag)
        options.ignore_local_proxy_environment_variables()
        options.set_capability("goog:loggingPrefs", {"browser": "ALL"})
        cls.browser = webdriver.Chrome(service=Service(shutil.which("chromedriver")),
                                       options=options)
        cls.addClassCleanup(cls.browser.quit)

    def setUp(self):
        super().setUp()
        self.serve()
        self.browser.set_window_size(1280, 900)

    def tearDown(self):
        self.browser.get("about:blank")
        self.assertEqual([line["message"] for line in self.browser.get_log("browser")], [])

    def all(self, selector):
        return self.browser.find_elements(By.CSS_SELECTOR, selector)

    def texts(self, selector):
        return self.browser.execute_script(
            "return [...document.querySelectorAll(arguments[0])].map(e => e.innerText)", selector)

    def follow(self, text):
        self.browser.find_element(By.PARTIAL_LINK_TEXT, text).send_keys(Keys.ENTER)

    def open_finding(self, report):
        self.browser.get(f"{self.url}/findings/{report['findings'][0]['id']}")

    def test_a_regression_has_both_results_and_a_plot(self):
        report = self.json("regress", VICTIMS, "-p", "function(sroa)", "-p",
                           "function(sroa,reg2mem)", "--min-growth", "1", status=1)
        self.open_finding(report)
        self.assertRegex(self.texts("h1")[0], "^reg2mem leaves the code larger in ")
        self.assertEqual(self.texts(".diff th:not(.line)"), ["A", "B"])
        [guilty] = self.all(".plot rect.guilty title")
        figures = report["findings"][0]["regression"]
        self.assertEqual(guilty.get_attribute("textContent"),
                         f"After reg2mem: {figures['a']} instructions in A, "
                         f"{figures['b']} instructions in B")
        self.assertGreater(self.all(".plot polyline.b")[0].rect["width"], 500)

    def test_from_the_overview_to_a_reproducer(self):
        self.sweep(TESTS / "cases", "--codegen", "--name", "nightly", "--timeout", "2", status=1)
        self.browser.get(self.url)
        self.all("a[href='/passes/instcombine']")[0].click()
        self.assertEqual(self.texts("h1"), ["instcombine"])
        self.browser.find_element(By.XPATH, "//td[contains(., 'fpmath')]/a").click()
        self.assertEqual(self.texts("h1"), ["instcombine breaks the verifier in count_quiet"])
        self.assertIn("select", self.texts("td.new .operation"))
        self.assertIn("!fpmath", self.texts("td.old .meta"))

        command = self.texts(".command pre")[-1].split()
        self.passblame(*command[1:], check=True)
        self.browser.refresh()
        saved = self.folder / "saved"
        self.browser.execute_cdp_cmd("Browser.setDownloadBehavior",
                                     {"behavior": "allow", "downloadPath": str(saved)})
        self.follow("input.ll")
        eventually((saved / "input.ll").exists)
        self.assertEqual((saved / "input.ll").read_text(),
                         (self.folder / "bug/input.ll").read_text())
        self.all(".command button")[0].send_keys(Keys.ENTER)
        copied = self.browser.execute_script("return getSelection().toString()")
        self.assertIn("fpmath requires", run("sh", "-c", copied, cwd=saved).stderr)

    def test_the_command_shows_the_finding_on_the_download(self):
        cases, source = TESTS / "cases", TESTS / "inputs/checksum.c"
        for words, shown in (
                ([cases / "verify/inline-mixes-convergence-control-hidden/input.ll", "--codegen"],
                 "Cannot mix controlled"),
                (["--", "llc", "-mtriple=lanai",
                  cases / "verify/lanai-branch-folder-barrier/input.ll"], "Bad machine code"),
                ([cases / "debug/wasm-reg-coloring/input.ll", "--codegen"], "wasm-reg-coloring"),
                (["--checks", "debug-loss", "--", "clang", "-O2", "-g", "-c", source],
                 "loses debug info")):
            self.open_finding(self.check(*words, status=1))
            [link] = self.all("a[download]")
            self.assertIn(link.text[-3:], (".ll", ".bc"))
            (self.folder / link.text).write_bytes(fetch(link.get_attribute("href")).read())
            again = run("sh", "-c", self.texts(".command pre")[0], cwd=self.folder,
                        env={**os.environ, "PASSBLAME_SERVER": self.where[1]})
            self.assertIn(shown, again.stdout + again.stderr)

    def test_the_command_has_the_limit_that_a_hang_needs(self):
        self.open_finding(self.inject("fault-function<debug-only-hang;leaf>", "--timeout", "0.5",
                                      "--exhaustive", status=1))
        self.assertIn("--exhaustive --timeout 0.5 ", self.texts(".command pre")[0])

    def test_hostile_text_stays_text_on_every_page_and_fits_a_phone(self):
        name = HOSTILE.replace("/", "") + ".ll"
        self.write(f"corpus/{name}", BUG.read_text().replace("@count_quiet", f'@"{HOSTILE}"'))
        self.write(f"corpus/bad {name}", HOSTILE)
        words = ["corpus", "--name", HOSTILE, "--label", f"a={HOSTILE}"]
        [group] = self.sweep(*words)["groups"]
        self.json("triage", group["id"], "--known", f"javascript:{HOSTILE}", status=0)
        file = self.write("sweep.html", self.passblame("sweep", *words, "--format", "html").stdout)

        self.browser.set_window_size(400, 800)
        pending = [self.url + "/", file.as_uri(), f"{self.url}/findings?function=%22>{HOSTILE}"]
        seen, showing = set(pending), set()
        while pending:
            self.browser.get(url := pending.pop())
            self.assertEqual(len(self.all("script")), 1, url)
            self.assertEqual(self.all("[href^=javascript], [src]"), [], url)
            self.assertEqual(self.browser.execute_script(
                "const page = document.documentElement; return page.scrollWidth - page.clientWidth"
            ), 0, url)
            if HOSTILE in self.texts("main")[0]:
                showing.add(url.removeprefix(self.url).split("/")[1].partition("?")[0])
            links = set(self.browser.execute_script(
                "return [...document.querySelectorAll('a[href^=\"/\"]:not([download])')]"
                ".map(a => a.href)"))
            pending += links - seen
            seen |= links
        self.assertEqual(showing, {"", "passes", "groups", "findings", "sweeps", "jobs"})

    def test_the_strip_shows_where_the_twins_part_and_meet(self):
        self.open_finding(self.inject(
            "fault-module<debug-only;top>,no-op-module,fault-module<debug-only-undo;top>,"
            "no-op-module,no-op-module,cgscc(fault-cgscc<debug-only;top>),default<O2>"))
        self.assertEqual(self.texts(".step"), ["fault-module twins part", "fault-module twins meet",
                                               "fault-cgscc twins part for good"])
        self.assertEqual(self.texts(".quiet"), [".", ".."])
        self.assertEqual(self.texts(".quiet.apart"), ["."])

    def test_a_long_function_is_cut_to_what_changed(self):
        filler = "  store volatile i32 7, ptr @sink\n" * 50_000
        module = self.write("long.ll", VICTIMS.read_text().replace("  ret void\n", filler
                                                                   + "  ret void\n", 1))
        self.open_finding(self.inject("fault-function<broken-ir;leaf>", module=module))
        self.assertIn("%early", self.texts("td.new .local"))
        self.assertLess(len(self.all(".diff tr")), 12)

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
        self.assertEqual(self.texts(".trend span:first-child"), ["2", "0", "3"])
        self.follow("1 new group, 1 unchanged")
        self.assertEqual(eventually(lambda: self.texts(".sums") and self.texts("td .tag")),
                         ["new", "unchanged", "skipped"])

    def test_one_file_has_the_sweep_and_its_findings(self):
        self.fill()
        for words in (["sweep", "corpus"], ["check", BUG]):
            written = self.passblame(*words, "--format", "html")
            self.assertEqual(written.returncode, 1)
            self.browser.get(self.write("report.html", written.stdout).as_uri())
            self.assertEqual(self.all("a:not([href^='#'])"), [])
            self.follow("instcombine breaks the verifier")
            self.assertEqual(eventually(lambda: self.texts(":target .guilty")), ["instcombine"])
            self.assertIn("select", self.texts("td.new .operation"))


class OverHttp(WebTest):
    def test_reports_print_their_links(self):
        self.serve()
        self.fill()
        for words, shown in ((["check", BUG], "count_quiet"), (["check", VICTIMS], "clean"),
                             (["sweep", "corpus"], "Groups")):
            link = self.passblame(*words).stdout.rpartition("Page: ")[2].split()[0]
            self.assertIn(shown, fetch(link).read().decode())
        self.where = ["--db", self.db]
        self.assertNotIn("Page:", self.passblame("check", BUG).stdout)

    def test_a_sweeps_link_judges_as_its_report_does(self):
        self.serve()
        self.fill()
        [group] = self.sweep("corpus", "--name", "n", "--label", "a=b")["groups"]
        for words in ([], ["--baseline", "n"], ["--known", self.write("none", "")],
                      ["--known", self.write("known", group["id"])]):
            first, *_, link = self.passblame("sweep", "corpus", "--name", "n",
                                             *words).stdout.splitlines()
            self.assertIn(f"<h1>{first}</h1>", fetch(link.split()[1]).read().decode())
        self.assertIn(b"count_quiet", fetch(self.url + "/findings?label=a=b").read())

    def test_tokens(self):
        token = "9f86d081884c7d659a2f"
        self.serve("--token-file", self.write("tokens", f"submit ci {token}"))
        job = self.check(BUG, env={**os.environ, "PASSBLAME_TOKEN": token})["job_id"]
        [(module,)] = self.sql("SELECT module FROM jobs")
        for path in ("/", f"/jobs/{job}", f"/files/{module}/in.ll"):
            for password, status in (("", 401), ("wrong", 401), (token, 200)):
                login = base64.b64encode(f"me:{password}".encode()).decode()
                self.assertEqual(fetch(self.url + path, Authorization=f"Basic {login}").status,
                                 status)
            self.assertEqual(fetch(self.url + path).status, 401)

    def test_hosts_methods_and_mistakes(self):
        self.serve("--http-url", "https://blame.example.org/")
        self.assertIn("Page: https://blame.example.org/findings/",
                      self.passblame("check", BUG).stdout)
        for host, status in (("localhost", 200), ("[::1]:9", 200), ("blame.example.org", 200),
                             ("example.org", 403), ("localhost.example.org:80", 403), ("", 403)):
            self.assertEqual(fetch(self.url, Host=host).status, status, host)
        self.assertIn("default-src 'none'", fetch(self.url).headers["Content-Security-Policy"])
        self.assertEqual(fetch(self.url, "POST").status, 405)
        for path, status, cause in (("/findings/ffffffffff", 404, "no finding has the ID"),
                                    ("/files/00/a", 404, "00"), ("/nowhere", 404, "no such page"),
                                    ("/groups?since=soon", 400, "an age such as 7d"),
                                    ("/jobs?page=x", 400, "not a page token"),
                                    ("/passes/%FF?function=%FF%00", 200, "match these filters")):
            answer = fetch(self.url + path)
            self.assertEqual(answer.status, status, path)
            self.assertIn(cause, answer.read().decode(errors="replace"))

    def test_the_embedded_database(self):
        finding = self.check(BUG)["findings"][0]["id"]
        with subprocess.Popen(["passblame", "web", *self.where, "--http", "127.0.0.1:0"],
                              stderr=subprocess.PIPE, text=True) as web:
            try:
                page = fetch(f"{web.stderr.readline().split()[1]}/findings/{finding}").read()
            finally:
                web.send_signal(signal.SIGINT)
        self.assertIn(b"count_quiet", page)
        self.assertEqual(web.returncode, 0)
        self.assertIn("loopback", self.json("web", "--http", "0.0.0.0:0", status=2)["error"])
