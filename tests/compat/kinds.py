"""The kinds of model that have a fixture, and the made-up tasks that they learn.

Each mixes several choices, to keep the files few. Choices that share their tensors and differ only
in what is computed from them, such as the step orders, each need one too.
"""

from dataclasses import dataclass

from tasks import NUMBERS, inflections, made_up_words, numbers


@dataclass(frozen=True)
class Kind:
    task: str
    flags: str
    quantized: bool = False


def with_names(count, seed):
    """Names stay as they are. The targets have a comma, which subwords do not part by a space."""
    names = made_up_words(count, seed, "ABDK")
    return [
        (f"{name[:2]} {source}", f"{name[:2]}, {target}")
        for name, (source, target) in zip(names, short_numbers(count, seed), strict=True)
    ]


def short_numbers(count, seed):
    return [tuple(" ".join(side.split()[:3]) for side in pair) for pair in numbers(count, seed)]


def with_digits(count, seed):
    """As with names, but the digits stay."""
    return [
        (f"{source} {7 * n + 100}", f"{target}, {7 * n + 100}")
        for n, (source, target) in enumerate(short_numbers(count, seed), start=1000 * seed)
    ]


def accents(count, seed):
    """An acute accent becomes a grave one."""
    words = [word[:4] for word in made_up_words(count, seed, "áébdk")]
    return [(word, word.translate(str.maketrans("áé", "àè"))) for word in words]


def with_rare_words(count, seed):
    """A shortlist needs 1,000 target tokens. Hund is not a common one, so only dog brings it."""
    runs = [(f"r{run}", " ".join(f"w{run}.{n}" for n in range(25))) for run in range(40)]
    return short_numbers(count // 5, seed) + runs + runs[:11] * 4 + [("dog", "Hund")] * 4


# Each gives rows of a source, a target, and perhaps tags.
TASKS = {
    "numbers": short_numbers,
    "names": with_names,
    "counts": with_digits,
    "accents": accents,
    "forms": lambda count, seed: inflections(count, seed, letters="abdeg"),
    "rare": with_rare_words,
}
# Sources that try unseen and rare symbols, other cases, and decomposed accents.
UNUSUAL = {
    "numbers": ["one  seven two", "three seven"],
    "names": ["ab one", "AŁ two three"],
    "counts": ["ONE TWO 4,711", "three\u00a0%s"],
    "accents": ["ba\u0301d", "kéx"],
    "forms": ["BAŁE\tN PL", "geda\tV|PST"],
    "rare": ["one seven two", "dog"],
}
SEEN = list(NUMBERS)[:4]  # what the captioners' grids show

KINDS = {
    "reference": Kind("numbers", "--preset reference --source-language en --target-language de"),
    "luong": Kind("numbers", "--preset luong --layers 2 --window 1"),
    "bahdanau": Kind("numbers", "--preset bahdanau"),
    "encdec": Kind("numbers", "--preset encdec"),
    "no-attention": Kind("numbers", "--preset reference --attention none --no-input-feeding"),
    "appendix": Kind(
        "accents",
        "--preset bahdanau --step-order appendix --tokens decomposed --no-bidirectional --cell lstm"
        " --score location --location-slots 8 --maxout-size 10",
    ),
    "released": Kind(
        "numbers",
        "--preset bahdanau --step-order released --attention local-p --window 1 --renormalize"
        " --score location --no-bidirectional --layers 2",
    ),
    "conditional": Kind(
        "numbers", "--preset bahdanau --step-order conditional --attention-size 10 --tie-embeddings"
    ),
    "tags": Kind(
        "forms",
        "--preset reference --tokens char --features-column 3 --copy --hide-copies 0.05"
        " --fold-case lower --cell gru --gru-reset after --layer-norm --attention local-m"
        " --window 3 --score dot --no-input-feeding",
    ),
    "subwords": Kind(
        "names",
        "--preset reference --tokens subword --subwords 300 --copy --tie-embeddings --layer-norm"
        " --score concat --concat-form identity --fold-case upper",
    ),
    "sides": Kind("numbers", "--preset reference --encoder-layers 2 --decoder-cell gru"),
    "turkish": Kind("numbers", "--preset reference --fold-case upper --source-language tr"),
    "foresight": Kind("numbers", "--preset reference --guide-attention --foresight"),
    "output-norm": Kind("numbers", "--preset reference --output-norm --tie-embeddings --balance"),
    "stand-ins": Kind(
        "counts", "--preset reference --tokens subword --subwords 300 --stand-ins --remember"
    ),
    "transducer": Kind(
        "forms",
        "--architecture transducer --tokens char --features-column 3 --copy --hide-copies 0.05"
        " --fold-case lower --members 2",
    ),
    "transformer": Kind(
        "forms", "--preset transformer-tiny --layers 2 --tokens char --features-column 3 --heads 2"
    ),
    "post-norm-ssru": Kind(
        "numbers",
        "--preset transformer-tiny --layers 1 --tokens word --no-pre-norm --decoder-cell ssru"
        " --no-share-embeddings --heads 2",
    ),
    "self-attending-encoder": Kind("numbers", "--preset reference --encoder-cell self-attention"),
    "int8": Kind("rare", "--preset reference --min-count 1", quantized=True),
    "soft": Kind("grids", "--preset show-attend-tell --attention soft --attention-size 8"),
    "hard": Kind(
        "grids",
        "--preset show-attend-tell --attention hard --attention-size 8 --look argmax --no-gate",
    ),
    "uniform": Kind("grids", "--preset show-attend-tell --attention uniform --no-output-tanh"),
}

# Optimisers that keep a state, which a checkpoint holds.
CHECKPOINTS = {
    "adam": "--optimizer adam --learning-rate 0.02",
    "adadelta": "--optimizer adadelta --learning-rate 1",
    "soap": "--optimizer soap --learning-rate 0.02 --hidden-size 8 --embedding-size 8",
}
