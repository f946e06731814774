"""BLEU against the length of the source, a curve for each system."""

from .results import Row
from .svg import MARGIN, Figure, ticks

WIDTH, HEIGHT = 900, 520
LEFT, RIGHT, TOP, BOTTOM = 110, WIDTH - MARGIN, 128, HEIGHT - 66
DODGE = 9  # between the systems of a group, so that their intervals stay apart


def draw(rows: list[Row]) -> str:
    figure = Figure(
        WIDTH,
        HEIGHT,
        "BLEU against sentence length, with attention (RNNsearch) and without",
        "IWSLT 2015, English to Vietnamese. Whiskers are 95% bootstrap intervals."
        " The suffix is the longest training sentence.",
    )
    groups = rows[0].by_length
    marks = ticks(max(group.score.high for row in rows for group in row.by_length))

    def x_of(place: int) -> float:
        return LEFT + (RIGHT - LEFT) * (place + 0.5) / len(groups)

    def y_of(bleu: float) -> float:
        return BOTTOM - (BOTTOM - TOP) * bleu / marks[-1]

    figure.text(MARGIN, TOP, "BLEU", "muted")
    for mark in marks:
        figure.line([(LEFT, y_of(mark)), (RIGHT, y_of(mark))], "grid" if mark else "grey")
        figure.text(LEFT - 10, y_of(mark), str(mark), "muted", anchor="end", size=12)
    figure.text(MARGIN, BOTTOM + 20, "Source words")
    figure.text(MARGIN, BOTTOM + 40, "Sentences", "muted", size=12)
    for place, group in enumerate(groups):
        x = x_of(place)
        figure.text(x, BOTTOM + 20, group.label, anchor="middle")
        figure.text(x, BOTTOM + 40, f"{group.sentences:,}", "muted", anchor="middle", size=12)

    for index, row in enumerate(rows):
        attends, short = row.system.name.startswith("search"), row.system.name.endswith("30")
        colour = "blue" if attends else "orange"
        shift = DODGE * (index - (len(rows) - 1) / 2)
        points = []
        for place, group in enumerate(row.by_length):
            x = x_of(place) + shift
            figure.line([(x, y_of(group.score.low)), (x, y_of(group.score.high))], colour, 1.2)
            points.append((x, y_of(group.score.bleu)))
        figure.line(points, colour, 2, dashed=short)

        key_x, key_y = LEFT + 180 * index, TOP - 32
        figure.line([(key_x, key_y), (key_x + 40, key_y)], colour, 2, dashed=short)
        figure.text(key_x + 48, key_y, row.system.label)
        for x, y in [*points, (key_x + 20, key_y)]:
            figure.marker(x, y, colour, square=not attends, hollow=short)
    return figure.finish()
