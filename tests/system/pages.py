"""Reads the pages without a browser."""

import os
import subprocess
import tempfile
from html.parser import HTMLParser
from pathlib import Path
from urllib.error import HTTPError
from urllib.parse import urljoin
from urllib.request import ProxyHandler, Request, build_opener

from harness import FAULTS
from sweeping import SweepTest


def fetch(url, method=None, **headers):
    try:
        return build_opener(ProxyHandler({})).open(Request(url, headers=headers, method=method))
    except HTTPError as refusal:
        return refusal


class Page(HTMLParser):
    """The downloads of a page by their names, and its commands."""

    def __init__(self, url, text=None):
        super().__init__()
        self.url, self.downloads, self.commands, self.is_in_command = url, {}, [], False
        self.text = text or fetch(url).read().decode()
        self.feed(self.text)

    def handle_starttag(self, tag, attrs):
        given = dict(attrs)
        if "download" in given:
            self.downloads[given["href"].rpartition("/")[2]] = urljoin(self.url, given["href"])
        if given.get("class") == "command":
            self.is_in_command = True
            self.commands.append("")

    def handle_endtag(self, tag):
        self.is_in_command = False

    def handle_data(self, data):
        if self.is_in_command:
            self.commands[-1] += data


def paste(command, folder, **variables):
    """Runs it as a person would, who has neither passblame nor that LLVM on their PATH."""
    # At a prompt, bash reads a ! as a reference to an earlier command.
    return subprocess.run(
        ["bash"], input=f"set -o history -o histexpand\n{command}\n", cwd=folder,
        stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, errors="replace", timeout=120,
        env={"PATH": "/usr/bin:/bin", "PLUGIN_DIR": os.path.dirname(FAULTS),
             "LLVM_DISABLE_SYMBOLIZATION": "1", **variables})


class WebTest(SweepTest):
    def serve(self, *words, **options):
        daemon = self.start_daemon("--http", "127.0.0.1:0", "--allow-plugin", FAULTS, *words,
                                   **options)
        self.url = self.logged("serving ")
        return daemon

    def save(self, finding):
        """Returns the finding's page, and a new folder that has all of its files."""
        page = Page(f"{self.url}/findings/{finding['id']}")
        folder = Path(tempfile.mkdtemp(dir=self.folder))
        for name, url in page.downloads.items():
            with fetch(url) as answer:
                self.assertEqual(answer.status, 200, url)
                (folder / name).write_bytes(answer.read())
        return page, folder
