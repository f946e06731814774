"""The settings that every system of an experiment has in common."""

from dataclasses import dataclass

from .program import Flags

BATCH_SIZE = 64
WARMUP_SHARE = 0.05
RESAMPLES = 10000

# The presets' limits differ, and Luong's would cut long translations short.
LENGTHS: Flags = {
    "length-penalty": 1,
    "min-length-ratio": 0,
    "max-length-ratio": 2,
    "max-length-margin": 10,
}
SEARCH: Flags = LENGTHS | {"beam-size": 10}

# Both corpora are tokenised already.
SCORING: Flags = {
    "metrics": "bleu",
    "tokenize": "none",
    "confidence": True,
    "resamples": RESAMPLES,
    "seed": 12345,
}

# A model's own beam serves for validation alone.
VALIDATION: Flags = LENGTHS | {"beam-size": 1, "valid-metric": "bleu", "valid-tokenize": "none"}


@dataclass(frozen=True)
class Sizes:
    hidden: int
    embedding: int
    vocabulary: int
    steps: int
    learning_rate: float


def machine(precision: str) -> Flags:
    """One thread, since small models scale better across processes."""
    return {"threads": 1, "precision": precision}


def training(sizes: Sizes, seed: int) -> Flags:
    """Replaces a preset's sizes and its whole way of training, and leaves its network."""
    return {
        "layers": 1,
        "hidden-size": sizes.hidden,
        "embedding-size": sizes.embedding,
        "vocabulary-size": sizes.vocabulary,
        "output-dropout": False,
        "initialization": "glorot",
        "optimizer": "adam",
        "learning-rate": sizes.learning_rate,
        "schedule": "linear",
        "warmup-steps": int(WARMUP_SHARE * sizes.steps),
        "clip": 5,
        "batch-size": BATCH_SIZE,
        "sort-batches": 0,
        "reshuffle": True,
        "max-steps": sizes.steps,
        "epochs": 0,
        "patience": 0,
        "seed": seed,
    }


def describe(sizes: Sizes, seed: int) -> list[str]:
    return [
        f"Every model has one layer of {sizes.hidden} units, embeddings of {sizes.embedding} and at"
        f" most {sizes.vocabulary:,} words a side, and trains for {sizes.steps:,} updates of"
        f" {BATCH_SIZE} pairs with seed {seed}.",
        "Training is not the paper's, which needs far more updates. Start values are Glorot's,"
        f" with orthogonal recurrences. Adam's rate rises to {sizes.learning_rate} over the"
        f" first {WARMUP_SHARE:.0%} of updates and falls in a straight line to 0.",
        f"Search has a beam of {SEARCH['beam-size']} and, unlike the paper's, ranks by"
        " log-probability per token.",
        f"Brackets hold 95% bootstrap intervals and p is by paired bootstrap, from {RESAMPLES:,}"
        " resamples. They measure the luck of the test set, not that of the seed, and are not"
        " corrected for the number of comparisons.",
    ]
