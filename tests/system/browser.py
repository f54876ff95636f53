"""Drives a real browser."""

import shutil

from pages import WebTest
from selenium import webdriver
from selenium.webdriver.chrome.service import Service
from selenium.webdriver.common.by import By
from selenium.webdriver.common.keys import Keys


class BrowserTest(WebTest):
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
        self.daemon = self.serve(*self.daemon_options())
        self.browser.set_window_size(1280, 900)

    def daemon_options(self):
        return []

    def tearDown(self):
        self.browser.get("about:blank")
        self.assertEqual(self.complaints(), [])

    def complaints(self):
        """What the browser has logged since the last call."""
        return [line["message"] for line in self.browser.get_log("browser")]

    def all(self, selector):
        return self.browser.find_elements(By.CSS_SELECTOR, selector)

    def texts(self, selector):
        return self.browser.execute_script(
            "return [...document.querySelectorAll(arguments[0])].map(e => e.innerText)", selector)

    def follow(self, text):
        self.browser.find_element(By.PARTIAL_LINK_TEXT, text).send_keys(Keys.ENTER)

    def open_finding(self, report):
        self.browser.get(f"{self.url}/findings/{report['findings'][0]['id']}")
