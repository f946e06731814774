#!/usr/bin/env python3
"""Trains both families on tokenised Multi30k, and draws their validation BLEU against time."""

import argparse
import json
from pathlib import Path

from common import data_sets
from publishing.learning_chart import Curve, Panel, draw

# A name, the colour of its curve, and its flags.
RUNS = [
    ("Default RNN", "regard", "--max-time 10m"),
    ("transformer-tiny", "accent", "--preset transformer-tiny"),
]


def scores_by_minute(log: Path) -> list[tuple[float, float]]:
    lines = [json.loads(line) for line in log.read_text().splitlines()]
    return [(line["seconds"] / 60, line["valid_bleu"]) for line in lines if "valid_bleu" in line]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, epilog="The same command carries on.")
    parser.add_argument("--output", type=Path, default=data_sets.BUILD / "learning")
    parser.add_argument("--chart", type=Path, default=data_sets.ROOT / "docs/learning.svg")
    parser.add_argument("--threads", default="1", metavar="N")
    flags = parser.parse_args()
    task = data_sets.multi30k("de")
    curves = []
    for name, colour, settings in RUNS:
        model = flags.output / f"{name.lower().replace(' ', '-')}.regard"
        minutes = data_sets.train(task, model, [*settings.split(), "--threads", flags.threads])
        curves.append(Curve(name, colour, scores_by_minute(model.with_suffix(".jsonl"))))
        score = data_sets.score(task, model, task.test)
        print(f"{name}: {minutes:.0f} minutes, test BLEU {score:.2f}")
    flags.chart.write_text(draw([Panel("Multi30k to German", "BLEU", curves)]), "utf-8")


if __name__ == "__main__":
    main()
