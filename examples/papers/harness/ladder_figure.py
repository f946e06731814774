"""Our ladder beside the paper's. Both have one scale, so that equal gains look equal."""

from .results import Row
from .svg import MARGIN, Figure, ticks

WIDTH = 900
LEFT, TOP = 240, 124  # of the bars
PITCH, BAR = 28, 16
VALUE_ROOM = 70  # after each panel


def draw(ladder: list[Row], alternatives: list[Row]) -> str:
    rows = ladder + alternatives
    bottom = TOP + PITCH * (len(rows) + 1)
    figure = Figure(
        WIDTH,
        bottom + 58,
        "Luong's ladder",
        "BLEU, English to German. Whiskers are 95% bootstrap intervals; the paper gives none.",
    )
    our_ticks = ticks(max(row.score.high for row in rows))
    paper_ticks = ticks(max(row.system.paper_bleu or 0 for row in rows))
    scale = (WIDTH - LEFT - 2 * VALUE_ROOM) / (our_ticks[-1] + paper_ticks[-1])
    paper_left = LEFT + scale * our_ticks[-1] + VALUE_ROOM

    for left, marks, heading, data in [
        (LEFT, our_ticks, "Regard", "Multi30k"),
        (paper_left, paper_ticks, "The paper", "WMT 2014"),
    ]:
        figure.text(left, TOP - 30, heading, bold=True)
        figure.text(left, TOP - 13, data, "muted", size=12)
        for mark in marks:
            x = left + scale * mark
            figure.line([(x, TOP), (x, bottom)], "grid")
            figure.text(x, bottom + 14, str(mark), "muted", anchor="middle", size=12)
        figure.text(left + scale * marks[-1] / 2, bottom + 34, "BLEU", "muted", anchor="middle")

    def value(x: float, y: float, bleu: float) -> None:
        figure.box(x + 3, y - BAR / 2, 36, BAR, "page")  # hides the grid
        figure.text(x + 7, y, f"{bleu:.1f}")

    def draw_row(place: int, row: Row) -> None:
        y = TOP + PITCH * (place + 0.5)
        low, high = LEFT + scale * row.score.low, LEFT + scale * row.score.high
        figure.text(MARGIN, y, row.system.label)
        figure.box(LEFT, y - BAR / 2, scale * row.score.bleu, BAR, "sky")
        figure.line([(low, y), (high, y)], "ink", 1.4)
        for x in (low, high):
            figure.line([(x, y - 4), (x, y + 4)], "ink", 1.4)
        value(high, y, row.score.bleu)
        if paper := row.system.paper_bleu:
            figure.box(paper_left, y - BAR / 2, scale * paper, BAR, "grey")
            value(paper_left + scale * paper, y, paper)

    for place, row in enumerate(ladder):
        draw_row(place, row)
    figure.text(MARGIN, TOP + PITCH * (len(ladder) + 0.65), "In place of local-p", bold=True)
    for place, row in enumerate(alternatives, len(ladder) + 1):
        draw_row(place, row)
    return figure.finish()
