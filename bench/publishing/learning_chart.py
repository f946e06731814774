"""Draws validation scores against the minutes of training."""

import math
from dataclasses import dataclass

from publishing.chart import MARGIN, framed, text

LEFT, PLOT_WIDTH, TOP, PLOT_HEIGHT, SCORE_STEP = 60, 690, 90, 250, 5


@dataclass(frozen=True)
class Curve:
    name: str
    colour: str
    points: list[tuple[float, float]]  # minutes, and a score


def draw(title: str, metric: str, curves: list[Curve]) -> str:
    longest = max(minutes for curve in curves for minutes, _ in curve.points)
    top = SCORE_STEP * math.ceil(max(s for curve in curves for _, s in curve.points) / SCORE_STEP)
    bottom, middle, end = TOP + PLOT_HEIGHT, ' text-anchor="middle"', ' text-anchor="end"'

    def x(minutes: float) -> float:
        return LEFT + PLOT_WIDTH * minutes / longest

    def y(score: float) -> float:
        return TOP + PLOT_HEIGHT * (1 - score / top)

    step = next(step for step in (1, 2, 5, 10, 20, 60, math.ceil(longest)) if longest / step <= 8)
    shapes = [
        text(MARGIN, 40, title, "ink", ' font-size="17" font-weight="600"'),
        text(MARGIN, 60, metric, "muted"),
        text(x(longest / 2), bottom + 44, "Minutes of training", "muted", middle),
        *(
            text(x(at), bottom + 22, str(at), "muted", middle)
            for at in range(0, int(longest) + 1, step)
        ),
    ]
    for tick in range(0, top + 1, SCORE_STEP):
        shapes.append(f'<path d="M{LEFT} {y(tick):.0f}h{PLOT_WIDTH}v.5H{LEFT}z" class="peer"/>')
        shapes.append(text(LEFT - 8, y(tick) + 4, str(tick), "muted", end))
    for curve in curves:
        points = " ".join(f"{x(minutes):.1f},{y(score):.1f}" for minutes, score in curve.points)
        minutes, score = curve.points[-1]
        anchor = end if minutes > longest / 2 else ""
        shapes += [
            f'<polyline points="{points}" class="{curve.colour}" style="fill:none"'
            ' stroke="currentColor" stroke-width="2.5"/>',
            f'<circle cx="{x(minutes):.1f}" cy="{y(score):.1f}" r="4" class="{curve.colour}"/>',
            text(x(minutes), y(score) - 12, f"{curve.name}, {score:.1f}", curve.colour, anchor),
        ]
    return framed(f"{title}: {metric} against the minutes of training.", shapes, bottom + 64)
