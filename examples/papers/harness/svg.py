"""Just enough SVG for the figures."""

import math
from html import escape

# Blue and orange stay apart under the common kinds of colour blindness. A figure brings its own
# background, so it is legible on a page that disagrees with the reader's colour scheme.
LIGHT = {
    "page": "#ffffff",
    "ink": "#1f2328",
    "muted": "#59636e",
    "grid": "#e1e5ea",
    "grey": "#b4bcc6",
    "sky": "#7fbfe8",
    "blue": "#0072b2",
    "orange": "#d55e00",
}
DARK = {
    "page": "#0d1117",
    "ink": "#e6edf3",
    "muted": "#9ea7b3",
    "grid": "#2a313b",
    "grey": "#59636e",
    "sky": "#2676ad",
    "blue": "#56b4e9",
    "orange": "#e69f00",
}
MARGIN = 28


def style(palette: dict[str, str]) -> str:
    return "".join(
        f".fill-{name}{{fill:{colour}}}.stroke-{name}{{stroke:{colour}}}"
        for name, colour in palette.items()
    )


def ticks(largest: float) -> range:
    """Round numbers from 0 that reach `largest`."""
    step = next(step for step in (1, 2, 5, 10, 20) if largest <= 7 * step)
    return range(0, max(1, math.ceil(largest / step)) * step + 1, step)


class Figure:
    """Colours are names from the palettes."""

    def __init__(self, width: int, height: int, title: str, subtitle: str) -> None:
        self._width, self._height = width, height
        self._parts = [
            f"<title>{escape(title)}</title><desc>{escape(subtitle)}</desc>",
            f"<style>{style(LIGHT)}@media(prefers-color-scheme:dark){{{style(DARK)}}}</style>",
        ]
        self.box(0, 0, width, height, "page", radius=10)
        self.text(MARGIN, 34, title, size=19, bold=True)
        self.text(MARGIN, 58, subtitle, "muted")

    def text(
        self,
        x: float,
        y: float,
        words: str,
        colour: str = "ink",
        *,
        anchor: str = "start",
        size: int = 13,
        bold: bool = False,
    ) -> None:
        """`y` is the middle of the line."""
        self._parts.append(
            f'<text x="{x:.1f}" y="{y + 0.35 * size:.1f}" class="fill-{colour}" font-size="{size}"'
            f' font-weight="{600 if bold else 400}" text-anchor="{anchor}">{escape(words)}</text>'
        )

    def box(
        self, x: float, y: float, width: float, height: float, colour: str, radius: int = 2
    ) -> None:
        self._parts.append(
            f'<rect x="{x:.1f}" y="{y:.1f}" width="{width:.1f}" height="{height:.1f}"'
            f' rx="{radius}" class="fill-{colour}"/>'
        )

    def line(
        self, points: list[tuple[float, float]], colour: str, width: float = 1, dashed: bool = False
    ) -> None:
        path = " ".join(f"{x:.1f},{y:.1f}" for x, y in points)
        dashes = ' stroke-dasharray="6 5"' if dashed else ""
        self._parts.append(
            f'<polyline points="{path}" fill="none" class="stroke-{colour}"'
            f' stroke-width="{width}" stroke-linejoin="round"{dashes}/>'
        )

    def marker(self, x: float, y: float, colour: str, *, square: bool, hollow: bool) -> None:
        self._parts.append(
            f'<rect x="{x - 4:.1f}" y="{y - 4:.1f}" width="8" height="8" rx="{0 if square else 4}"'
            f' class="fill-{"page" if hollow else colour} stroke-{colour}" stroke-width="1.6"/>'
        )

    def finish(self) -> str:
        opening = (
            f'<svg xmlns="http://www.w3.org/2000/svg" role="img" width="{self._width}"'
            f' height="{self._height}" viewBox="0 0 {self._width} {self._height}"'
            ' font-family="system-ui, Helvetica, Arial, sans-serif">'
        )
        return "\n".join([opening, *self._parts, "</svg>\n"])
