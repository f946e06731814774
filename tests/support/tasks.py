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


def made_up_words(count, seed, letters="abdegiklmnorstu"):
    draw = random.Random(seed)
    return ["".join(draw.choices(letters, k=draw.randint(3, 7))) for _ in range(count)]


def pronunciations(count, seed):
    return [(word, " ".join(f"{c.upper()}X" for c in word)) for word in made_up_words(count, seed)]


ENDINGS = {"N;SG": "", "N;PL": "en", "V;PST": "te"}


def inflections(count, seed, **alphabet):
    """Lemma, form and tags."""
    tags = random.Random(seed).choices(list(ENDINGS), k=count)
    words = made_up_words(count, seed, **alphabet)
    return [(word, word + ENDINGS[tag], tag) for word, tag in zip(words, tags, strict=True)]


def sentences(count, seed, names=0.0):
    """Word for word between two made-up languages. A share of the words are names, which stay."""
    draw = random.Random(seed)
    lexicon = list(zip(made_up_words(30, 1), made_up_words(30, 2, "cfhjpqvwxyz"), strict=True))

    def word():
        if draw.random() >= names:
            return draw.choice(lexicon)
        return (made_up_words(1, draw.random(), "ABDEGIKLMNO")[0],) * 2

    lines = [[word() for _ in range(draw.randint(3, 5))] for _ in range(count)]
    return [tuple(" ".join(side) for side in zip(*line, strict=True)) for line in lines]


def sources(pairs):
    return [pair[0] for pair in pairs]


def targets(pairs):
    return [pair[1] for pair in pairs]


TRAIN = numbers(320, seed=1)
UNSEEN = numbers(24, seed=2)
# Settings under which a tiny model learns such a task in a few hundred steps.
QUICK = {"hidden_size": 32, "embedding_size": 16, "dropout": 0, "learning_rate": 0.02}
# With these it learns one without a slip, whatever the seed or the processor's rounding.
THOROUGH = QUICK | {"initialization": "uniform", "schedule": "linear", "max_steps": 800}
