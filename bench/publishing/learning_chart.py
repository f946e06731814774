"""Draws validation scores against the minutes of training."""

import math
from dataclasses import dataclass

from publishing.chart import MARGIN, box, framed, text

LEFT, PLOT_WIDTH, TOP, PLOT_HEIGHT, BELOW, LEGEND_ROW = 60, 500, 70, 210, 56, 22
MIDDLE, END = ' text-anchor="middle"', ' text-anchor="end"'


@dataclass(frozen=True)
class Curve:
    name: str
    colour: str
    points: list[tuple[float, float]]  # minutes, and a score


@dataclass(frozen=True)
class Panel:
    title: str
    metric: str
    curves: list[Curve]


def tick_step(span: float) -> int:
    return next(step for step in (1, 2, 5, 10, 20, 60, math.ceil(span)) if span / step <= 7)


def shapes_of(panel: Panel, top: int) -> list[str]:
    points = [point for curve in panel.curves for point in curve.points]
    scores = [score for _, score in points]
    longest, step = max(minutes for minutes, _ in points), tick_step(max(scores) - min(scores))
    low, high = step * math.floor(min(scores) / step), step * math.ceil(max(scores) / step)
    bottom = top + TOP + PLOT_HEIGHT

    def x(minutes: float) -> float:
        return LEFT + PLOT_WIDTH * minutes / longest

    def y(score: float) -> float:
        return bottom - PLOT_HEIGHT * (score - low) / max(1, high - low)

    shapes = [
        text(MARGIN, top + 34, panel.title, "ink", ' font-size="17" font-weight="600"'),
        text(MARGIN, top + 54, f"{panel.metric}, on validation data", "muted"),
        text(x(longest / 2), bottom + 40, "Minutes of training", "muted", MIDDLE),
    ]
    for tick in range(0, round(longest) + 1, tick_step(longest)):
        shapes.append(text(x(tick), bottom + 20, str(tick), "muted", MIDDLE))
    for tick in range(low, high + 1, step):
        shapes.append(f'<path d="M{LEFT} {y(tick):.0f}h{PLOT_WIDTH}v.5H{LEFT}z" class="peer"/>')
        shapes.append(text(LEFT - 8, y(tick) + 4, str(tick), "muted", END))
    for row, curve in enumerate(sorted(panel.curves, key=lambda each: -each.points[-1][1])):
        places = [(f"{x(minutes):.1f}", f"{y(score):.1f}") for minutes, score in curve.points]
        legend = top + TOP + LEGEND_ROW * row
        shapes += [
            f'<polyline points="{" ".join(map(",".join, places))}" class="{curve.colour}"'
            ' style="fill:none" stroke="currentColor" stroke-width="2.5"/>',
            *(f'<circle cx="{cx}" cy="{cy}" r="3.5" class="{curve.colour}"/>' for cx, cy in places),
            box(LEFT + PLOT_WIDTH + 22, legend, 12, 12, curve.colour),
            text(LEFT + PLOT_WIDTH + 40, legend + 11, f"{curve.name}: {curve.points[-1][1]:.1f}"),
        ]
    return shapes


def draw(panels: list[Panel]) -> str:
    height = TOP + PLOT_HEIGHT + BELOW
    shapes = [shape for n, panel in enumerate(panels) for shape in shapes_of(panel, n * height)]
    return framed("Validation scores against minutes of training.", shapes, height * len(panels))
