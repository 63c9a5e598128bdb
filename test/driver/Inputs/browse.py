"""Opens reports in headless Chromium, clicks through them, and prints what a reader would see.

Usage: browse.py PAGE...
It speaks the DevTools protocol over a pipe, so it needs no package and no port.
"""

import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

FLAGS = ["--headless", "--no-sandbox", "--disable-gpu", "--window-size=1400,900", "--remote-debugging-pipe"]
OFFLINE = ["--disable-background-networking", "--disable-component-update", "--host-resolver-rules=MAP * ~NOTFOUND"]


class Browser:
    def __init__(self, profile: str):
        self.process = subprocess.Popen(
            ["sh", "-c", 'exec "$@" 3<&0 4>&1 >&2', "sh", "chromium", *FLAGS, *OFFLINE, f"--user-data-dir={profile}"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
        )
        self.unread = b""
        self.events: list[dict[str, Any]] = []
        self.session: dict[str, str] = {}
        target = self.ask("Target.createTarget", url="about:blank")
        self.session = self.ask("Target.attachToTarget", flatten=True, **target)

    def receive(self) -> dict[str, Any]:
        assert self.process.stdout
        while b"\0" not in self.unread:
            more = os.read(self.process.stdout.fileno(), 1 << 16)
            assert more, "the browser has gone"
            self.unread += more
        text, _, self.unread = self.unread.partition(b"\0")
        message: dict[str, Any] = json.loads(text)
        self.events.append(message)
        return message

    def ask(self, method: str, **params: Any) -> Any:
        assert self.process.stdin
        self.process.stdin.write(json.dumps({"id": 1, "method": method, "params": params} | self.session).encode())
        self.process.stdin.write(b"\0")
        self.process.stdin.flush()
        while "id" not in (message := self.receive()):
            pass
        return message["result"]

    def seen(self, method: str) -> list[dict[str, Any]]:
        return [event["params"] for event in self.events if event.get("method") == method]

    def open(self, url: str) -> None:
        self.ask("Network.enable")
        self.ask("Page.enable")
        self.events.clear()
        self.ask("Page.navigate", url=url)
        while not self.seen("Page.loadEventFired"):
            self.receive()

    def evaluate(self, expression: str) -> Any:
        answer = self.ask("Runtime.evaluate", expression=expression, returnByValue=True)
        assert "exceptionDetails" not in answer, answer
        return answer["result"].get("value")

    def each(self, selector: str, expression: str) -> Any:
        return self.evaluate(f"[...document.querySelectorAll({json.dumps(selector)})].map(e => {expression})")

    def click(self, selector: str) -> None:
        self.each(selector, "e.scrollIntoView({block: 'center'})")
        box = self.each(selector, "e.getBoundingClientRect().toJSON()")[0]
        middle = {"x": box["x"] + box["width"] / 2, "y": box["y"] + box["height"] / 2}
        for kind in ("mousePressed", "mouseReleased"):
            self.ask("Input.dispatchMouseEvent", type=kind, button="left", clickCount=1, **middle)

    def close(self) -> None:
        self.process.communicate(timeout=60)  # it leaves when its pipe closes


def print_open_remarks(browser: Browser, when: str) -> None:
    print(f"{when}:", *filter(None, browser.each(".remarks", "e.checkVisibility() && e.id")))


def read(browser: Browser, page: Path) -> None:
    browser.open(page.resolve().as_uri())
    print("title:", browser.evaluate("document.title"))
    print(*browser.each("summary.line", "e.lastChild.innerText + ' ' + getComputedStyle(e).borderLeftColor"), sep="\n")
    print_open_remarks(browser, "at first")
    browser.click("details:has(#loop-0) > summary")
    print_open_remarks(browser, "after a click on the line")
    browser.click("svg a[href='#loop-4']")
    print_open_remarks(browser, "after a click in the tree")
    print(browser.evaluate("document.getElementById('source').innerText"))
    if browser.each("#generated", "0"):
        browser.click("#loop-0 a[href^='#omp-']")
        print("linked:", *browser.each(".line:target", "e.checkVisibility() && e.innerText"))
    print("active elements:", len(browser.each("script, img, iframe, [onerror]", "0")))
    print("requests:", *(Path(event["request"]["url"]).name for event in browser.seen("Network.requestWillBeSent")))


def main() -> None:
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as profile:
        browser = Browser(profile)
        try:
            for page in sys.argv[1:]:
                read(browser, Path(page))
        finally:
            browser.close()


if __name__ == "__main__":
    main()
