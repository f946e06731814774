"""Draws the speeds of the page's tables as bars.

It reads the page itself, so the two agree even when only some parts are measured again.
"""

from dataclasses import dataclass
from html import escape
from pathlib import Path

from publishing.page import find_section

TITLES = {
    "training": "Training the reference model",
    "characters": "Training a character model",
    "decoding": "Translating a file with a beam of 5",
}
# Each colour in the light and in the dark. The chart brings its own background, so it is legible
# on a page that disagrees with the reader's colour scheme.
COLOURS = {
    "page": ("#ffffff", "#0d1117"),
    "ink": ("#1f2328", "#e6edf3"),
    "muted": ("#59636e", "#9ea7b3"),
    "peer": ("#b4bcc6", "#59636e"),
    "regard": ("#0072b2", "#56b4e9"),
    "accent": ("#d55e00", "#e69f00"),
    "green": ("#009e73", "#2dc79b"),
    "pink": ("#b5508a", "#e08fbe"),
}
WIDTH, MARGIN, BAR_LEFT, LONGEST_BAR, ROW = 800, 28, 320, 380, 26


@dataclass(frozen=True)
class Panel:
    title: str
    subtitle: str
    speeds: dict[str, int]


def cells_of(section: str) -> list[list[str]]:
    lines = [line for line in section.splitlines() if line.startswith("|")]
    return [[cell.strip() for cell in line.split("|")[1:-1]] for line in lines]


def read_panel(title: str, section: str) -> Panel | None:
    """A table's first column has the names, and its second opens with the median speed."""
    if not cells_of(section):
        return None
    headings, _rule, *rows = cells_of(section)
    machine = " ".join(section.partition(". Medians")[0].split())
    speeds = {row[0]: int(row[1].split()[0].replace(",", "")) for row in rows}
    return Panel(title, f"{headings[1]}. {machine}.", speeds)


def text(x: float, y: float, words: str, colour: str = "ink", attributes: str = "") -> str:
    return f'<text x="{x:.0f}" y="{y:.0f}" class="{colour}"{attributes}>{escape(words)}</text>'


def box(x: int, y: int, width: float, height: int, colour: str) -> str:
    return f'<rect x="{x}" y="{y}" width="{width:.1f}" height="{height}" rx="3" class="{colour}"/>'


def draw(panels: list[Panel]) -> str:
    shapes, y = [], 0
    for panel in panels:
        shapes.append(text(MARGIN, y + 40, panel.title, "ink", ' font-size="17" font-weight="600"'))
        shapes.append(text(MARGIN, y + 60, panel.subtitle, "muted"))
        y += 74
        for name, speed in panel.speeds.items():
            length = LONGEST_BAR * speed / max(1, *panel.speeds.values())
            colour = "regard" if name.startswith("Regard") else "peer"
            shapes.append(text(MARGIN, y + 14, name))
            shapes.append(box(BAR_LEFT, y, length, 18, colour))
            shapes.append(text(BAR_LEFT + length + 8, y + 14, f"{speed:,}"))
            y += ROW
    return framed(
        "The speed of Regard and its peers. A longer bar is faster.", shapes, y + MARGIN - 8
    )


def framed(title: str, shapes: list[str], height: int) -> str:
    light, dark = (
        "".join(
            f".{name}{{fill:{pair[scheme]};color:{pair[scheme]}}}" for name, pair in COLOURS.items()
        )
        for scheme in (0, 1)
    )
    opening = [
        f'<svg xmlns="http://www.w3.org/2000/svg" role="img" width="{WIDTH}" height="{height}"'
        f' viewBox="0 0 {WIDTH} {height}" font-size="13"'
        ' font-family="system-ui, Helvetica, Arial, sans-serif">',
        f"<title>{title}</title>",
        f"<style>{light}@media(prefers-color-scheme:dark){{{dark}}}</style>",
        box(0, 0, WIDTH, height, "page"),
    ]
    return "\n".join([*opening, *shapes, "</svg>\n"])


def write_beside(page: Path) -> None:
    markdown = page.read_text("utf-8")
    panels = [
        panel
        for part, title in TITLES.items()
        if (section := find_section(markdown, part)) and (panel := read_panel(title, section[0]))
    ]
    if panels:
        page.with_suffix(".svg").write_text(draw(panels), "utf-8")
