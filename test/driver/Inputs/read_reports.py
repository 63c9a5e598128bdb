"""Prints what a strict JSON parser and an HTML parser find in a pair of reports."""

import json
import sys
from collections import Counter
from html.parser import HTMLParser
from pathlib import Path


class Page(HTMLParser):
    def __init__(self) -> None:
        super().__init__()
        self.tags: Counter[str] = Counter()
        self.targets: set[str] = set()
        self.links: set[str] = set()
        self.text = ""

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        self.tags[tag] += 1
        self.targets.update(f"#{value}" for name, value in attrs if name == "id")
        self.links.update(str(value) for name, value in attrs if name in ("href", "src"))

    def handle_data(self, data: str) -> None:
        self.text += data


report, html = (Path(name).read_text(encoding="utf-8") for name in sys.argv[1:])
document = json.loads(report)
print(f"version={document['version']} one_file={all(loop['file'] == document['file'] for loop in document['loops'])}")
for loop in document["loops"]:
    print(
        f"#{loop['id']} {loop['function']}:{loop['line']} {loop['status']} {loop['backend']}",
        f"fused_into={loop['fused_into']} reductions={loop['reductions']} guards={bool(loop['guards'])}",
        f"hoisted={loop['hoisted_allocations']} reason={loop['reason']}",
    )
page = Page()
page.feed(html)
print(f"scripts={page.tags['script']} pictures={page.tags['svg']} broken_links={sorted(page.links - page.targets)}")
sys.stdout.flush()
sys.stdout.buffer.write(page.text.encode())
