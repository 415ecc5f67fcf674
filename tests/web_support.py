"""Starts `colorhist serve` and Chromium, for the tests, the benchmarks and the screenshot."""

import os
import shutil
import signal
import subprocess
import sys
import time
from contextlib import contextmanager
from typing import NamedTuple
from urllib.parse import parse_qs, urlsplit

import httpx2

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")
_OFFLINE = ["--disable-background-networking", "--disable-component-update", "--no-proxy-server"]


class Server(NamedTuple):
    url: str
    process: subprocess.Popen

    @property
    def token(self):
        return parse_qs(urlsplit(self.url).query)["token"][0]

    def client(self):
        base, headers = self.url.partition("?")[0], {"authorization": f"Bearer {self.token}"}
        return httpx2.Client(base_url=base, headers=headers, timeout=60, trust_env=False)

    def wait_until_indexed(self):
        with self.client() as client:
            while (status := client.get("api/status").json())["indexing"]:
                time.sleep(0.05)
        return status

    def stop(self):
        self.process.send_signal(signal.SIGINT if os.name == "posix" else signal.SIGTERM)
        try:
            self.process.wait(30)
        finally:
            self.process.kill()


@contextmanager
def serving(*arguments, cache, stderr=None):
    """A server on loopback, with the cache folder `cache`."""
    command = [sys.executable, "-m", "colorhist", "serve", *map(str, arguments), "--no-browser"]
    environment = os.environ | {"COLORHIST_CACHE": str(cache)}
    with subprocess.Popen(
        command, stdout=subprocess.PIPE, stderr=stderr, env=environment, text=True
    ) as process:
        server = Server(process.stdout.readline().strip(), process)
        assert server.url, "the server did not start"
        try:
            yield server
        finally:
            server.stop()


@contextmanager
def chromium():
    """The system's Chromium, headless."""
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=CHROMIUM, args=_OFFLINE)
        try:
            yield browser
        finally:
            browser.close()
