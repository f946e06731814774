"""Figures as Markdown."""

import textwrap
from collections.abc import Iterable, Sequence
from statistics import median

Row = dict[str, str]


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def median_and_range(values: Sequence[float], style: str) -> str:
    return f"{median(values):{style}} ({min(values):{style}} to {max(values):{style}})"


def megabytes(size: float) -> str:
    return f"{size / 1e6:,.0f} MB"


def peak_memory(peaks: Iterable[int]) -> str:
    return megabytes(max(peaks))


def table(rows: Sequence[Row]) -> str:
    """Each row maps the same headings to its cells. The first is a name and the rest figures."""
    headings = list(rows[0])
    rule = ["---"] + ["---:"] * (len(headings) - 1)
    lines = [headings, rule, *(list(row.values()) for row in rows)]
    return "\n".join(f"| {' | '.join(cells)} |" for cells in lines)


def paragraph(*sentences: str) -> str:
    text = " ".join(filter(None, sentences))
    return textwrap.fill(text, 100, break_on_hyphens=False, break_long_words=False)


def section(*blocks: str) -> str:
    return "\n\n".join(filter(None, blocks))
