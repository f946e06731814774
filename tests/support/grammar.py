"""A toy language pair whose verb moves, for default models of sentences."""

import random

from tasks import QUICK

NOUNS = {"dog": "Hund", "man": "Mann", "bird": "Vogel", "fish": "Fisch", "baker": "Koch"}
KINDS = {"small": "kleiner", "young": "junger", "quiet": "stiller", "white": "heller"}
VERBS = {"sees": "sieht", "hears": "hoert", "follows": "jagt", "paints": "malt"}


def pairs(count, seed):
    """The verb goes last."""
    draw = random.Random(seed)

    def phrase():
        words = [draw.choice(list(KINDS))] * draw.randint(0, 1) + [draw.choice(list(NOUNS))]
        return " ".join(["the", *words]), " ".join(["der", *((NOUNS | KINDS)[w] for w in words)])

    drawn = [(phrase(), draw.choice(list(VERBS)), phrase()) for _ in range(count)]
    return [
        (f"T{one[0][1:]} {verb} {two[0]}.", f"D{one[1][1:]} {two[1]} {VERBS[verb]}.")
        for one, verb, two in drawn
    ]


# One such network slips on one seed or processor in two. Three together seldom do.
SMALL = QUICK | {"hidden_size": 48, "learning_rate": 0.01, "threads": 1, "epochs": 24, "members": 3}
SOURCE, TARGET = "The small dog sees the man.", "Der kleiner Hund der Mann sieht."
