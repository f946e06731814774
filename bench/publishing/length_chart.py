"""Draws the page's table of times by length as lines, on logarithmic axes."""

import math
from pathlib import Path

from publishing.chart import MARGIN, cells_of, framed, text
from publishing.page import find_section

PANEL, LEFT, PLOT_WIDTH, TOP, PLOT_HEIGHT = 385, 44, 240, 84, 230
LOOKS = {"global": ("muted", "none"), "local-m": ("regard", "none"), "local-p": ("accent", "6 4")}


def number(cell: str) -> float:
    return float(cell.replace(",", ""))


def panel(
    job: str, left: int, lengths: list[float], times: dict[str, list[float]], ticks: list[int]
) -> list[str]:
    def x(length: float) -> float:
        return left + LEFT + PLOT_WIDTH * math.log(length / lengths[0], lengths[-1] / lengths[0])

    def y(time: float) -> float:
        return TOP + PLOT_HEIGHT * (1 - math.log(time / ticks[0], ticks[-1] / ticks[0]))

    bottom, middle, end = TOP + PLOT_HEIGHT, ' text-anchor="middle"', ' text-anchor="end"'
    shapes = [
        text(left, 40, job, "ink", ' font-size="17" font-weight="600"'),
        text(left, 60, "Microseconds for each token", "muted"),
        text(left + LEFT + PLOT_WIDTH / 2, bottom + 44, "Tokens in the sequence", "muted", middle),
        *(text(x(length), bottom + 22, f"{length:,.0f}", "muted", middle) for length in lengths),
    ]
    for tick in ticks:
        shapes.append(
            f'<path d="M{left + LEFT} {y(tick):.0f}h{PLOT_WIDTH}v.5H{left + LEFT}z" class="peer"/>'
        )
        shapes.append(text(left + LEFT - 8, y(tick) + 4, f"{tick:,}", "muted", end))
    label = -math.inf
    for name in sorted(times, key=lambda name: -times[name][-1]):
        colour, dashes = LOOKS[name]
        points = " ".join(
            f"{x(n):.1f},{y(t):.1f}" for n, t in zip(lengths, times[name], strict=True)
        )
        shapes.append(
            f'<polyline points="{points}" class="{colour}" style="fill:none" stroke="currentColor"'
            f' stroke-width="2.5" stroke-dasharray="{dashes}"/>'
        )
        label = max(label + 15, y(times[name][-1]) + 4)
        shapes.append(text(x(lengths[-1]) + 8, label, name, colour))
    return shapes


def write_beside(page: Path) -> None:
    section = find_section(page.read_text("utf-8"), "lengths")
    if not section or not cells_of(section[0]):
        return
    headings, _rule, *rows = cells_of(section[0])
    lengths = [number(cell) for cell in headings[1:-1]]
    jobs: dict[str, dict[str, list[float]]] = {}
    for name, *cells, _growth in rows:
        job, attention = name.split(", ")
        jobs.setdefault(job, {})[attention] = [number(cell) for cell in cells]
    times = [number(cell) for row in rows for cell in row[1:-1]]
    steps = [digit * 10**power for power in range(7) for digit in (1, 2, 5)]
    ticks = [
        step
        for before, step, after in zip([0, *steps], steps, steps[1:], strict=False)
        if after > min(times) and before < max(times)
    ]
    shapes = [
        shape
        for place, (job, these) in enumerate(jobs.items())
        for shape in panel(job, MARGIN + place * PANEL, lengths, these, ticks)
    ]
    title = "The time for each token against the length, with global and with local attention."
    picture = framed(title, shapes, TOP + PLOT_HEIGHT + 64)
    page.with_name("lengths.svg").write_text(picture, "utf-8")
