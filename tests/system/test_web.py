"""The pages, in a real browser."""

import base64
import os
import signal
import subprocess
import unittest
from urllib.parse import quote

from browser import BrowserTest
from harness import BUG, HAS_19, TESTS, VICTIMS, eventually
from pages import WebTest, fetch, paste
from selenium.webdriver.common.by import By
from selenium.webdriver.common.keys import Keys

HOSTILE = "<script>alert(1)</script>{{title}}'&amp;"
LATE_BREAK = """define void @f(ptr %p, i32 %n, float %gain, i1 %muted) {
  ; filler
  %level = select i1 %muted, float 1.0, float %gain, !fpmath !0
  %step = fptosi float %level to i32
  store i32 %step, ptr %p
  ret void
}
!0 = !{float 3.0}
"""
# By the formula of WCAG: of each token to its background, and of a changed line to the page.
CONTRASTS = """
  const light = color => color.match(/[\\d.]+/g).slice(0, 3).map(part => part / 255)
    .map(part => part < .04045 ? part / 12.92 : ((part + .055) / 1.055) ** 2.4)
    .reduce((sum, part, at) => sum + part * [.2126, .7152, .0722][at], .05);
  const ratio = (...two) => Math.max(...two.map(light)) / Math.min(...two.map(light));
  const behind = element => {
    const own = getComputedStyle(element).backgroundColor;
    return own == "rgba(0, 0, 0, 0)" ? behind(element.parentElement) : own;
  };
  const all = selector => [...document.querySelectorAll(selector)];
  return {text: all(".diff td span, .diff td.line").map(
            each => ratio(getComputedStyle(each).color, behind(each))),
          tint: all("td.old, td.new").map(each => ratio(behind(each), behind(document.body)))};"""


class InBrowser(BrowserTest):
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
        self.assertEqual(self.texts(".facts td")[:2],
                         [f"{figures[side]} instructions" for side in "ab"])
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
        name = command[2][:8] + "-input.ll"
        self.follow(name)
        eventually((saved / name).exists)
        self.assertEqual((saved / name).read_text(), (self.folder / "bug/input.ll").read_text())
        self.all(".command button")[0].send_keys(Keys.ENTER)
        copied = self.browser.execute_script("return getSelection().toString()")
        self.assertIn("fpmath requires", paste(copied, saved).stdout)

        self.all("summary")[0].click()
        self.assertEqual(self.texts("details[open] pre"),
                         [(self.folder / "bug/report.md").read_text()])

    def test_a_counterexample_and_the_engine(self):
        case = TESTS / "cases/wrong-code/constraint-elimination-int64-min-offset/input.ll"
        words = [case, "-p", "constraint-elimination", "--checks", "wrong-code"]
        for llvm, engine in (("22", "linked engine"), ("/usr/lib/llvm-16", "stock engine")):
            self.open_finding(report := self.check(*words, "--llvm", llvm, status=1))
            self.assertIn(engine, self.texts("p.faint")[0])
            shown = report["findings"][0]["counterexample"]
            facts = dict(zip(self.texts(".facts th"), self.texts(".facts td")))
            self.assertLessEqual({"Before the pass": shown["before"],
                                  "After the pass": shown["after"],
                                  **{each["name"]: each["value"] for each in shown["inputs"]}
                                  }.items(), facts.items())

    def test_the_guilty_change_comes_first_and_the_whole_diff_is_offered(self):
        filler = "".join(f"  %same{n} = add i32 %n, 0\n  store volatile i32 %same{n}, ptr %p\n"
                         for n in range(100))
        module = self.write("long.ll", LATE_BREAK.replace("  ; filler\n", filler))
        report = self.check(module, "-p", "instcombine<no-verify-fixpoint>", status=1)
        self.open_finding(report)
        self.assertIn("!fpmath", self.texts(".diff tr:nth-child(-n + 12) td.new .meta"))
        self.assertIn("earlier in the code", self.texts(".gap"))
        self.assertEqual(len(report["findings"][0]["diff"].splitlines()), 60)
        self.follow("The whole diff")
        eventually(lambda: self.browser.current_url.endswith(".diff"))
        self.assertEqual(self.texts("pre")[0].count("= add i32 %n, 0"), 100)
        # Text has no icon of its own, so the browser asks for one.
        self.browser.get("about:blank")
        self.assertEqual([each for each in self.complaints() if "favicon" not in each], [])

    def test_a_diff_is_easy_to_read_in_the_light_and_in_the_dark(self):
        self.open_finding(self.check(BUG))
        for scheme, least_tint in (("light", 1.05), ("dark", 1.35)):
            self.browser.execute_cdp_cmd("Emulation.setEmulatedMedia", {
                "features": [{"name": "prefers-color-scheme", "value": scheme}]})
            contrasts = self.browser.execute_script(CONTRASTS)
            self.assertGreaterEqual(min(contrasts["text"]), 4.5, scheme)
            self.assertGreaterEqual(min(contrasts["tint"]), least_tint, scheme)
        self.browser.execute_cdp_cmd("Emulation.setEmulatedMedia", {"features": []})

    def test_hostile_text_stays_text_on_every_page_and_fits_a_phone(self):
        name = HOSTILE.replace("/", "") + ".ll"
        self.write(f"corpus/{name}", BUG.read_text().replace("@count_quiet", f'@"{HOSTILE}"'))
        self.write(f"corpus/bad {name}", HOSTILE)
        words = ["corpus", "--name", HOSTILE, "--label", f"a={HOSTILE}"]
        [group] = self.sweep(*words)["groups"]
        self.json("triage", group["id"], "--known", f"javascript:{HOSTILE}", status=0)
        file = self.write("sweep.html", self.passblame("sweep", *words, "--format", "html").stdout)

        self.browser.set_window_size(400, 800)
        pending = [self.url + "/", file.as_uri(),
                   f"{self.url}/findings?function=%22>{quote(HOSTILE)}"]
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
        self.assertEqual(showing, {"", "passes", "groups", "findings", "sweeps", "unchecked",
                                   "jobs"})

    def test_the_strip_shows_where_the_twins_part_and_meet(self):
        self.open_finding(self.inject(
            "fault-module<debug-only;top>,no-op-module,fault-module<debug-only-undo;top>,"
            "no-op-module,no-op-module,cgscc(fault-cgscc<debug-only;top>),default<O2>"))
        self.assertEqual(self.texts(".step"), ["fault-module starts to differ",
                                               "fault-module same again",
                                               "fault-cgscc differs from here on"])
        self.assertEqual(self.texts(".quiet"), [".", ".."])
        self.assertEqual(self.texts(".quiet.apart"), ["."])

    def test_a_long_function_is_cut_to_what_changed(self):
        filler = "  store volatile i32 7, ptr @sink\n" * 50_000
        module = self.write("long.ll", VICTIMS.read_text().replace("  ret void\n", filler
                                                                   + "  ret void\n", 1))
        self.open_finding(self.inject("fault-function<broken-ir;leaf>", module=module))
        self.assertIn("%early", self.texts("td.new .local"))
        self.assertLess(len(self.all(".diff tr")), 12)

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

    @unittest.skipUnless(HAS_19, "needs LLVM 19")
    def test_one_file_lists_the_llvms_that_have_a_finding(self):
        for case, llvms in (("instcombine-memset-range-attribute-19", "19"),
                            ("simplifycfg-hoists-musttail-hidden", "19 22")):
            written = self.passblame("check", TESTS / "cases/verify" / case / "input.ll", "-p",
                                     "default<O3>", "--llvm", "19,22", "--format", "html")
            self.browser.get(self.write("report.html", written.stdout).as_uri())
            self.assertEqual(self.texts("td[data-name=LLVM]"), [llvms])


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
