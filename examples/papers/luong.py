#!/usr/bin/env python3
"""Repeats table 1 of Luong, Pham and Manning (2015) on Multi30k, English to German."""

import asyncio
from pathlib import Path

from harness import command, corpora, ladder_figure, tables
from harness.program import Flags
from harness.recipe import Sizes
from harness.results import Row, System
from harness.workshop import Model, Workshop

# With 16 words for each hidden unit, and embeddings of the hidden size, Bahdanau's network has as
# many weights as Luong's to within 1%.
FULL = Sizes(hidden=256, embedding=256, vocabulary=4000, steps=5400, learning_rate=0.003)
QUICK = Sizes(hidden=128, embedding=128, vocabulary=2000, steps=2300, learning_rate=0.006)

# The paper's D = 10 spans 21 words, and these sentences average 13.
WINDOW = 3
DROPOUT = 0.2
MOST_GUIDED_STEPS = 1000

BASE: Flags = {
    "preset": "luong",
    "bias": True,
    "reverse-source": False,
    "dropout": 0,
    "attention": "none",
    "input-feeding": False,
}
REVERSED: Flags = BASE | {"reverse-source": True}
DROPPED: Flags = REVERSED | {"dropout": DROPOUT}
LOCATION: Flags = DROPPED | {"attention": "global", "score": "location"}
FED: Flags = LOCATION | {"input-feeding": True}
LOCAL_P: Flags = FED | {"attention": "local-p", "score": "general", "window": WINDOW}

NETWORKS: dict[str, Flags] = {
    "base": BASE,
    "reversal": REVERSED,
    "dropout": DROPPED,
    "location": LOCATION,
    "feeding": FED,
    "general": FED | {"score": "general"},
    "concat": FED | {"score": "concat"},
    "local-m": LOCAL_P | {"attention": "local-m"},
    "unguided": LOCAL_P,
    "local-p": LOCAL_P,  # with the guide that run() adds
    "bahdanau": {"preset": "bahdanau", "dropout": DROPOUT},
}
ENSEMBLE = ["location", "feeding", "general", "concat", "local-m", "local-p", "bahdanau"]

LADDER = [
    System("base", "Base", None, 11.3),
    System("reversal", "+ source reversal", "base", 12.6),
    System("dropout", "+ dropout", "reversal", 14.0),
    System("location", "+ global attention (location)", "dropout", 16.8),
    System("feeding", "+ input feeding", "location", 18.1),
    System("local-p", "Local-p (general, guided)", "feeding", 19.0),
    System("unknown", "+ unknown words", "local-p", 20.9),
    System("ensemble", "Ensemble", "unknown", 23.0),
]
ALTERNATIVES = [
    System("general", "Global (general)", "local-p", 17.3),
    System("concat", "Global (concat)", "general", None),
    System("local-m", "Local-m (general)", "local-p", 18.6),
    System("unguided", "Local-p with no guide", "local-p", 19.0),
    System("bahdanau", "Bahdanau", "local-p", None),
]

NOTES = [
    "Each rung down to the ensemble adds to the one before, but local-p replaces global attention."
    " The last five rows are alternatives to local-p, without replacement of unknown words.",
    f"Local windows have D = {WINDOW}, where the paper has 10. Dropout is {DROPOUT}."
    " Every network has biases, which Luong's own code leaves out.",
    f"For the first fifth of its updates, and at most {MOST_GUIDED_STEPS:,}, local-p's window is"
    " drawn to the diagonal. The paper has no such guide, and one row shows what Adam does without"
    " it. So a comparison with guided local-p measures the window and the guide together.",
    "Bahdanau's network differs from Luong's in more than the path: it has a two-way encoder, GRU"
    " cells and a maxout layer.",
    "Unknown words are replaced from a dictionary derived from local-p's attention on the training"
    f" pairs. The ensemble does the same, and averages the logits of the {len(ENSEMBLE)} models"
    " with attention; the paper's has 8. Its weights and time are their sums.",
    "Each model keeps the weights of the epoch with the best greedy BLEU on the validation set.",
    "The paper's scores are for WMT 2014 English to German, with 4.5 million pairs and 4 layers of"
    " 1000 units. Compare the gains, not the levels.",
]


async def run(workshop: Workshop) -> command.Outcome:
    corpus = corpora.multi30k()
    guide: Flags = {"position-guide": min(MOST_GUIDED_STEPS, workshop.steps // 5 + 1)}
    models = await workshop.train_all(NETWORKS | {"local-p": LOCAL_P | guide}, corpus)

    async def translate(name: str) -> tuple[list[Model], Path]:
        if name in models:
            return [models[name]], await workshop.translate(name, [models[name]], corpus)
        members = [models[member] for member in (ENSEMBLE if name == "ensemble" else ["local-p"])]
        return members, await workshop.translate(name, members, corpus, await dictionary)

    dictionary = asyncio.create_task(workshop.dictionary(models["local-p"], corpus))
    systems = LADDER + ALTERNATIVES
    names = [system.name for system in systems]
    made = dict(zip(names, await asyncio.gather(*map(translate, names)), strict=True))

    rows = []
    for system in systems:
        members, output = made[system.name]
        baseline = made[system.baseline][1] if system.baseline else None
        score = await workshop.score(output, baseline, corpus)
        rows.append(Row(system, [member.name for member in members], output, score))

    return command.Outcome(
        title="Luong's ladder on Multi30k, English to German",
        corpus=corpus,
        models=models,
        rows=rows,
        tables=[tables.systems(rows, models)],
        figure=ladder_figure.draw(rows[: len(LADDER)], rows[len(LADDER) :]),
        notes=NOTES,
    )


if __name__ == "__main__":
    command.main("luong", __doc__, run, full=FULL, quick=QUICK)
