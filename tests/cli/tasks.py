"""Toy tasks whose right answers are known."""

import random

NUMBERS = {"one": "eins", "two": "zwei", "three": "drei", "four": "vier", "five": "fünf"}


def numbers(count, seed, names=0.0):
    """Word-for-word pairs. A share of the words are names, each seen once, which go to capitals."""
    draw = random.Random(seed)

    def word():
        if draw.random() < names:
            return f"name{draw.getrandbits(48)}"
        return draw.choice(list(NUMBERS))

    sentences = [[word() for _ in range(draw.randint(1, 5))] for _ in range(count)]
    return [(" ".join(s), " ".join(NUMBERS.get(w, w.upper()) for w in s)) for s in sentences]


def sources(pairs):
    return [source for source, _ in pairs]


def targets(pairs):
    return [target for _, target in pairs]


TRAIN = numbers(320, seed=1)
UNSEEN = numbers(24, seed=2)
# Settings under which a tiny model learns such a task in a few hundred steps.
QUICK = {"hidden_size": 32, "embedding_size": 16, "dropout": 0, "learning_rate": 0.02}
# With these it learns one without a slip, whatever the seed or the processor's rounding.
THOROUGH = QUICK | {"initialization": "uniform", "schedule": "linear", "max_steps": 800}
