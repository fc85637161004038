"""Chromium with no network, driven over its DevTools pipe."""

import json
import os
import shutil
import subprocess
from contextlib import contextmanager

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")
FLAGS = [
    *("--headless", "--disable-gpu", "--no-first-run", "--disable-background-networking"),
    *("--disable-component-update", "--host-resolver-rules=MAP * ~NOTFOUND", "--no-proxy-server"),
    *["--no-sandbox"] * (os.geteuid() == 0),
]
# Width in CSS pixels, medium and colour scheme. A4 is 210 mm wide, less the page's margins.
VIEWS = {
    "phone": (390, "screen", "light"),
    "desktop": (1280, "screen", "light"),
    "dark": (1280, "screen", "dark"),
    "a4": (703, "print", "dark"),
}


@contextmanager
def browser(profile):
    pipes = 'exec timeout 600 "$@" 3<&0 4>&1 </dev/null >/dev/null 2>&1'
    command = [CHROMIUM, *FLAGS, "--remote-debugging-pipe", f"--user-data-dir={profile}"]
    with subprocess.Popen(
        ["sh", "-c", pipes, "sh", *command], stdin=subprocess.PIPE, stdout=subprocess.PIPE
    ) as process:
        yield Tab(process)  # it ends when its pipe closes


class Tab:
    def __init__(self, process):
        self._process, self._unread, self._session = process, b"", {}
        target = self.call("Target.createTarget", url="about:blank")
        self._session = self.call("Target.attachToTarget", **target, flatten=True)
        self.call("Page.enable")

    def call(self, method, until=None, **parameters):
        """Its result, after the event `until` too."""
        message = {"id": 1, "method": method, "params": parameters, **self._session}
        self._process.stdin.write(json.dumps(message).encode() + b"\0")
        self._process.stdin.flush()
        result = None
        while result is None or until:
            answer = self._receive()
            assert "error" not in answer, answer
            result = answer.get("result", result)
            until = None if answer.get("method") == until else until
        return result

    def open(self, page):
        self.call("Page.navigate", until="Page.loadEventFired", url=page.as_uri())

    def view(self, name):
        width, medium, scheme = VIEWS[name]
        size = {"width": width, "height": 844, "deviceScaleFactor": 1, "mobile": False}
        self.call("Emulation.setDeviceMetricsOverride", **size)
        self.call("Emulation.setScrollbarsHidden", hidden=name in ("phone", "a4"))
        features = [{"name": "prefers-color-scheme", "value": scheme}]
        self.call("Emulation.setEmulatedMedia", media=medium, features=features)

    def run(self, script):
        answer = self.call("Runtime.evaluate", expression=script, returnByValue=True)
        assert "exceptionDetails" not in answer, answer
        return answer["result"].get("value")

    def _receive(self):
        while b"\0" not in self._unread:
            chunk = self._process.stdout.read1(2**20)
            assert chunk, "Chromium has gone"
            self._unread += chunk
        message, _, self._unread = self._unread.partition(b"\0")
        return json.loads(message)
