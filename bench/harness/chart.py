"""Draw prange's speed-up over the best peer as an SVG picture, with a panel for each mode."""

from __future__ import annotations

import math
from collections.abc import Iterator
from html import escape

from harness.report import TITLES, Results, Standing, mean_speed_up, number, standings

LABELS, PANEL, GAP, ROW, TOP, BOTTOM = 100, 250, 30, 20, 80, 40  # pixels
FASTER, SLOWER, INK, GRID = "#2a6fbb", "#d9822b", "#24292f", "#d8dee4"


def text(x: float, y: float, words: str, anchor: str = "start", weight: str = "normal") -> str:
    place = f'x="{x:.1f}" y="{y:.1f}" text-anchor="{anchor}" font-weight="{weight}"'
    return f"<text {place}>{escape(words)}</text>"


def box(left: float, right: float, top: float, height: float, colour: str) -> str:
    size = f'width="{right - left:.1f}" height="{height}"'
    return f'<rect x="{left:.1f}" y="{top}" {size} fill="{colour}"/>'


def panel(left: int, title: str, table: dict[str, Standing], names: list[str]) -> Iterator[str]:
    """Bars start at 1, on a logarithmic axis."""
    ratios = {name: row.peer / row.own for name, row in table.items()}
    least = math.floor(math.log2(min(0.5, *ratios.values())))
    most = math.ceil(math.log2(max(2.0, *ratios.values())))
    height = ROW * len(names)

    def place(ratio: float) -> float:
        return left + (PANEL - 35) * (math.log2(ratio) - least) / (most - least)

    yield text(left, TOP - 28, title, weight="bold")
    yield text(left, TOP - 12, f"geometric mean {number(mean_speed_up(table))}")
    for power in range(least, most + 1):
        x = place(2.0**power)
        yield box(x - 0.5, x + 0.5, TOP, height, GRID if power else INK)
        yield text(x, TOP + height + 16, f"{2.0**power:g}", "middle")
    for name, ratio in ratios.items():
        top = TOP + ROW * names.index(name)
        start, end = sorted((place(1), place(ratio)))
        yield box(start, end, top + 3, ROW - 6, FASTER if ratio >= 1 else SLOWER)
        yield text(end + 4, top + 14, number(ratio))


def draw(results: Results) -> str:
    tables = {mode: table for mode in TITLES if (table := standings(results, mode))}
    names = list(results["workloads"])
    width = max(LABELS + len(tables) * (PANEL + GAP), 400)
    height = TOP + ROW * len(names) + BOTTOM
    parts = [
        box(0, width, 0, height, "white"),
        text(10, 22, "prange's speed-up over the best peer", weight="bold"),
        *(text(LABELS - 10, TOP + ROW * k + 14, name, "end") for k, name in enumerate(names)),
    ]
    for k, (mode, table) in enumerate(tables.items()):
        parts += panel(LABELS + k * (PANEL + GAP), TITLES[mode], table, names)
    head = (
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" '
        f'font-family="sans-serif" font-size="12" fill="{INK}">'
    )
    return "\n".join([head, *parts, "</svg>", ""])
