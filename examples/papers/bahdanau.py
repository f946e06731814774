#!/usr/bin/env python3
"""Repeats figure 2 of Bahdanau, Cho and Bengio (2015) on IWSLT 2015, English to Vietnamese."""

import asyncio

from harness import command, corpora, length_figure, tables
from harness.program import Flags
from harness.recipe import Sizes
from harness.results import Row, System
from harness.workshop import Workshop

FULL = Sizes(hidden=256, embedding=128, vocabulary=8000, steps=9500, learning_rate=0.002)
QUICK = Sizes(hidden=128, embedding=64, vocabulary=4000, steps=3000, learning_rate=0.006)

# Longer sentences are too few to divide further: 32 of 2,821.
LAST_GROUP_FROM = 61

NETWORKS: dict[str, Flags] = {
    "encdec-30": {"preset": "encdec", "max-length": 30},
    "encdec-50": {"preset": "encdec", "max-length": 50},
    "search-30": {"preset": "bahdanau", "max-length": 30},
    "search-50": {"preset": "bahdanau", "max-length": 50},
}
SYSTEMS = [
    System("encdec-30", "RNNencdec-30", None, 13.93),
    System("search-30", "RNNsearch-30", "encdec-30", 21.50),
    System("encdec-50", "RNNencdec-50", None, 17.82),
    System("search-50", "RNNsearch-50", "encdec-50", 26.75),
]

NOTES = [
    "RNNsearch has attention and a bidirectional encoder. RNNencdec has one fixed vector, and at"
    " the same sizes fewer weights. The suffix is the most words in a training sentence; test"
    " sentences are read whole.",
    "As in the paper, there is no dropout. Unknown words are not replaced.",
    "Nothing is validated: each model is its last update, so neither test set chooses anything.",
    "The paper's scores, as quoted by others, are for WMT 2014 English to French with 1000 units."
    " There BLEU falls after about 20 words without attention, and RNNsearch-50 stays level to 60."
    " Compare the gains and shapes, not the levels.",
]


async def run(workshop: Workshop) -> command.Outcome:
    corpus = corpora.iwslt()
    models = await workshop.train_all(NETWORKS, corpus)
    translations = (workshop.translate(name, [model], corpus) for name, model in models.items())
    outputs = dict(zip(models, await asyncio.gather(*translations), strict=True))

    rows = []
    for system in SYSTEMS:
        output = outputs[system.name]
        baseline = outputs[system.baseline] if system.baseline else None
        score = await workshop.score(output, baseline, corpus)
        groups = await workshop.score_by_length(output, baseline, corpus, LAST_GROUP_FROM)
        rows.append(Row(system, [system.name], output, score, groups))

    return command.Outcome(
        title="Bahdanau's BLEU against length on IWSLT 2015, English to Vietnamese",
        corpus=corpus,
        models=models,
        rows=rows,
        tables=[tables.systems(rows, models), tables.lengths(rows)],
        figure=length_figure.draw(rows),
        notes=NOTES,
    )


if __name__ == "__main__":
    command.main("bahdanau", __doc__, run, full=FULL, quick=QUICK)
