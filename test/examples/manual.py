#!/usr/bin/env python3
"""Runs the sessions in pages of the manual, and compares their output with the page's.

A page runs in a copy of examples/. A `c` block that begins with a comment such as `// dot.c` is saved under that
name. In a `console` block, each line that begins with `$ ` is run.
"""

import argparse
import difflib
import os
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
BLOCK = re.compile(r"^```(c|console)\n(.*?)^```$", re.M | re.S)
FILE_NAME = re.compile(r"// (\w+\.[ch])\n")


def run(command: str, folder: Path) -> str:
    environment = os.environ | {"PATH": f"{os.environ['PATH']}:{ROOT / 'build/bin'}", "PRANGE_CC": "gcc"}
    result = subprocess.run(
        ["bash", "-c", command], cwd=folder, env=environment, stdout=subprocess.PIPE, stderr=subprocess.STDOUT
    )
    return result.stdout.decode()


def replay(page: str, folder: Path) -> str:
    """The page, with the output that its commands give now."""

    def replay_block(block: re.Match[str]) -> str:
        language, text = block.groups()
        if language == "c":
            if name := FILE_NAME.match(text):
                (folder / name[1]).write_text(text)
            return block[0]
        commands = re.findall(r"^\$ (.*)", text, re.M)
        return "```console\n" + "".join(f"$ {command}\n{run(command, folder)}" for command in commands) + "```"

    return BLOCK.sub(replay_block, page)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("pages", nargs="+", type=Path)
    parser.add_argument("--update", action="store_true", help="write the new output into the pages")
    args = parser.parse_args()
    stale = 0
    for path in args.pages:
        with tempfile.TemporaryDirectory() as folder:
            shutil.copytree(ROOT / "examples", folder, dirs_exist_ok=True)
            old = path.read_text()
            new = replay(old, Path(folder))
        if args.update:
            path.write_text(new)
        elif new != old:
            stale += 1
            sys.stdout.writelines(difflib.unified_diff(old.splitlines(True), new.splitlines(True), str(path), "now"))
    return 1 if stale else 0


if __name__ == "__main__":
    sys.exit(main())
