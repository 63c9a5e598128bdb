"""Prints how many spans of each category a timeline has, and on how many threads."""

import json
import sys
from pathlib import Path

events = json.loads(Path(sys.argv[1]).read_text(encoding="utf-8"))
assert all(event["ph"] == "X" and event["dur"] >= 0 and "profile.c:" in event["name"] for event in events)
for category in sorted({event["cat"] for event in events}):
    threads = [event["tid"] for event in events if event["cat"] == category]
    print(category, len(threads), "on", len(set(threads)))
