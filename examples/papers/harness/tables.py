"""Results as Markdown tables."""

from .results import Row, Score
from .workshop import Model


def table(columns: dict[str, str], lines: list[list[str]]) -> str:
    """`columns` maps each heading to its rule, which sets the alignment."""
    return "\n".join(
        f"| {' | '.join(cells)} |" for cells in [list(columns), list(columns.values()), *lines]
    )


def with_interval(score: Score) -> str:
    return f"{score.bleu:.1f} [{score.low:.1f}, {score.high:.1f}]"


def signed(gain: float | None) -> str:
    return "" if gain is None else f"{gain:+z.1f}"


def p_value(p: float | None) -> str:
    return "" if p is None else "< 0.001" if p < 0.001 else f"{p:.3f}"


def systems(rows: list[Row], models: dict[str, Model]) -> str:
    by_name = {row.system.name: row.system for row in rows}
    decimals = max(len(str(row.system.paper_bleu).partition(".")[2]) for row in rows)

    def cells(row: Row) -> list[str]:
        baseline = by_name[row.system.baseline] if row.system.baseline else None
        paper, paper_before = row.system.paper_bleu, baseline.paper_bleu if baseline else None
        return [
            row.system.label,
            with_interval(row.score),
            baseline.label if baseline else "",
            signed(row.score.gain),
            p_value(row.score.p_value),
            f"{paper:.{decimals}f}" if paper else "",
            signed(paper - paper_before) if paper and paper_before else "",
            f"{sum(models[name].weights for name in row.models) / 1e6:.2f} M",
            f"{sum(models[name].seconds for name in row.models) / 60:.1f} min",
        ]

    figures = ["Gain", "p", "Paper's BLEU", "Paper's gain", "Weights", "Training"]
    columns = {"System": "---", "BLEU": "---:", "Against": "---"} | dict.fromkeys(figures, "---:")
    return table(columns, [cells(row) for row in rows])


def lengths(rows: list[Row]) -> str:
    headings = ["Source words", "Sentences"]
    for row in rows:
        headings.append(row.system.label)
        if row.system.baseline:
            headings.append(f"Gain of {row.system.label} (p)")

    lines = []
    for groups in zip(*(row.by_length for row in rows), strict=True):
        cells = [groups[0].label, f"{groups[0].sentences:,}"]
        for group in groups:
            cells.append(with_interval(group.score))
            if group.score.gain is not None:
                cells.append(f"{signed(group.score.gain)} ({p_value(group.score.p_value)})")
        lines.append(cells)
    return table(dict.fromkeys(headings, "---:"), lines)
