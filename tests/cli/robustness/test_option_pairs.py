"""Every pair of options of `train` and of `translate` works, or is refused clearly.

The options come from the help, so a new one joins in. Each call tries many pairs at once. A refusal
would hide the others, so it is narrowed down to the options that cause it, and the rest are tried
again without them. REGARD_SEED picks other numbers and other calls.
"""

import itertools
import json
import os
import random
import re
import shutil
import subprocess
from pathlib import Path

import numpy
import pytest
from pictures import write_encoder
from program import TIMEOUT, command, lines, run, train, write
from tasks import numbers, sources, targets

SEED = int(os.environ.get("REGARD_SEED", 1))
PAIRS = numbers(24, seed=1)
TAGGED = [(*pair, "N;SG") for pair in PAIRS]

# For the options that take neither a choice nor just any small number.
# Paths with no folder are for writing.
SAMPLES = {
    "source-column": 1,
    "target-column": 2,
    "features-column": 3,
    "max-length": 12,
    "max-input-length": 12,
    "encoding": "latin1",
    "sheet": 1,
    "source-language": "en",
    "target-language": "de",
    "save-every": "0.000001s",
    "max-time": "1h",
    "step-plan": "2:2",
    "log": "log.jsonl",
    "save-split": "split.tsv",
    "corpus-cache": "tokens",
    "feature-cache": "features",
    "output": "output",
    "attention-svg": "attention.svg",
    "valid": "../pairs.tsv",
    "monolingual": "../plain.txt",
    "lexicon": "../words.tsv",
    "corpus-weights": 2,
    "config": "../settings.toml",
    "fine-tune": "../base.regard",
    "source-tokenizer": "../pieces.model",
    "target-tokenizer": "../pieces.model",
    "guided-alignment": "../links.txt",
    "dictionary": "../dictionary.txt",
    "glossary": "../pairs.tsv",
    "memory": "../pairs.tsv",
    "terms": ["one", "uno"],
    "protect": "two",
    "prefix": "eins zw",
    "prefix-column": 2,
    "train-list": "../first.txt",
    "valid-list": "../last.txt",
    "image-features": "../features",
    "image-encoder": "../encoder.safetensors",
    "images": ["../features", "--image-encoder", "../encoder.safetensors"],  # else one is fetched
}


def values_to_try(name, fixed, draw):
    """Each option with each of its values, but for the `fixed` ones."""
    entry = r"^  --(\[no-\])?([a-z0-9-]+)(?: (\S+))?"
    for negatable, option, placeholder in re.findall(entry, run(name, "--help-all").stdout, re.M):
        if option in fixed:
            continue
        if option in SAMPLES:
            values = [SAMPLES[option]]
        elif placeholder in ("N", "X"):
            values = [draw.choice([1, 2, 4] if placeholder == "N" else [0.01, 0.1, 0.5])]
        elif "|" in placeholder:
            values = placeholder.split("|")
        else:
            assert not placeholder, f"SAMPLES needs a value for --{option} {placeholder}"
            values = [True, False] if negatable else [True]
        yield from ((option, tuple(v) if isinstance(v, list) else v) for v in values)


class Trial:
    """Calls a command with settings laid over `base`. A setting is an option and a value."""

    def __init__(self, name, base, check_result):
        self.name, self.base, self.check_result = name, base, check_result

    def refusal(self, settings):
        """The message, or None if the call works."""
        flags = self.base | {o: list(v) if isinstance(v, tuple) else v for o, v in settings}
        call = command(self.name, **flags)
        folder = Path("call")
        shutil.rmtree(folder, ignore_errors=True)
        folder.mkdir()
        result = subprocess.run(call, cwd=folder, input=b"", capture_output=True, timeout=TIMEOUT)
        said = result.stderr.decode()
        context = f"{' '.join(call)}\n{said}"
        assert not list(folder.glob(".*")), context
        if result.returncode == 0:
            assert not re.search(r"\bnan\b|-inf\b|:null", said + result.stdout.decode()), context
            assert self.check_result(folder, result.stdout), context
            return None
        assert result.returncode == 2 and result.stdout == b"", context
        assert not any(path.is_file() for path in folder.iterdir()), context
        message = lines(said)[-1]
        assert re.match(r"regard: .*(--[a-z]|\.\./)", message), f"no flag or file: {context}"
        return message

    def cause(self, settings, message):
        """Settings that are refused together, and from which no single one can be left out."""
        named = [setting for setting in settings if re.search(rf"-{setting[0]}\b", message)]
        if named and len(named) < len(settings) and self.refusal(named):
            settings = named
        needed, rest = [], sorted(settings, key=lambda setting: setting not in named)
        while not needed or not self.refusal(needed):
            works, refused = 0, len(rest)  # so many of the rest, added to the needed ones
            while refused - works > 1:
                middle = min(2 * works + 1, (works + refused) // 2)
                if self.refusal(needed + rest[:middle]):
                    refused = middle
                else:
                    works = middle
            needed.append(rest[refused - 1])
            rest = rest[: refused - 1]
        return frozenset(needed)


def next_call(untried, conflicts, draw):
    """Settings that hold an untried pair, as many others as fit, and no known conflict."""
    first = max(untried, key=lambda setting: len(untried[setting]))
    chosen = [first, min(untried[first], key=repr)]
    others = draw.sample(list(untried), len(untried))
    for setting in sorted(others, key=lambda other: -len(untried[other])):
        with_it = {*chosen, setting}
        if setting[0] in dict(chosen) or not untried[setting] & with_it:
            continue
        if not any(conflict <= with_it for conflict in conflicts):
            chosen.append(setting)
    return chosen


def try_all_pairs(trial, fixed):
    draw = random.Random(SEED)
    assert trial.refusal([]) is None
    offered = list(values_to_try(trial.name, fixed, draw))
    usable = [setting for setting in offered if trial.refusal([setting]) is None]
    untried = {one: {other for other in usable if other[0] != one[0]} for one in usable}
    pairs = sum(map(len, untried.values())) // 2
    conflicts = []
    while any(untried.values()):
        settings = next_call(untried, conflicts, draw)
        if message := trial.refusal(settings):
            settings = trial.cause(settings, message)
            conflicts.append(settings)
            if len(settings) > 2:
                continue
        for one, other in itertools.permutations(settings, 2):
            untried[one].discard(other)
    refused = sum(len(conflict) == 2 for conflict in conflicts)
    print(f"{len(usable)} of {len(offered)} settings work alone; of {pairs} pairs, {refused} clash")
    # A program that refused everything would pass all the rest.
    assert len(usable) > 0.65 * len(offered) and refused < 0.05 * pairs


def stored_tensor(model, name):
    data = Path(model).read_bytes()
    start = 8 + int.from_bytes(data[:8], "little")
    first, end = json.loads(data[8:start])[name]["data_offsets"]
    return data[start + first : start + end]


SMALL = {"hidden-size": 8, "embedding-size": 8, "max-steps": 3, "hold-out": 4, "threads": 1}


@pytest.fixture(autouse=True)
def settings_file(in_empty_folder):
    write("settings.toml", ["length-penalty = 0.5"])


def try_training(rows, **base):
    write("pairs.tsv", rows)
    write("plain.txt", targets(numbers(12, seed=2)))
    write("links.txt", ["0-0"] * len(rows))
    write("first.txt", sources(rows)[:16])
    write("last.txt", sources(rows)[16:])
    write_encoder("encoder.safetensors")
    train(write("words.tsv", PAIRS), "pieces.regard", tokens="subword", max_steps=1)
    Path("pieces.model").write_bytes(stored_tensor("pieces.regard", "tokenizer.source"))
    base = {"train": "../pairs.tsv", "model": "m.regard", "features-column": "none"} | SMALL | base
    trial = Trial("train", base, lambda folder, _: (folder / "m.regard").exists())
    assert trial.refusal([]) is None
    shutil.copy("call/m.regard", "base.regard")
    try_all_pairs(trial, fixed=["train", "model"])


def test_training_on_text():
    Path("features").mkdir()
    try_training(TAGGED)


def test_training_on_pictures():
    Path("features").mkdir()
    draw = numpy.random.default_rng(1)
    for number in range(len(PAIRS)):
        numpy.save(f"features/{number}.npy", draw.standard_normal((2, 2, 512), dtype="float32"))
    rows = [(f"{number}.jpg", caption) for number, (_, caption) in enumerate(PAIRS)]
    try_training(rows, **{"image-features": "../features", "attention-size": 8})


@pytest.mark.parametrize(
    ("members", "always"),
    [
        ([{"tokens": "word", "vocabulary_size": 4}], {}),
        (
            [{"attention": "local-p", "window": 1, "copy": True, "features_column": 3}],
            {"alignments": True},
        ),
        (
            [
                {"tokens": "char", "attention": "none"},
                {"tokens": "char", "architecture": "bahdanau"},
            ],
            {},
        ),
    ],
    ids=["words", "local with tags", "ensemble"],
)
def test_translating(members, always):
    write("pairs.tsv", TAGGED)
    write("input.txt", [*TAGGED[:3], "", ("six one", "sechs eins", "N;PL")])
    write("dictionary.txt", ["six sechs"])
    for number, flags in enumerate(members):
        train("pairs.tsv", f"{number}.regard", max_steps=20, **{"features_column": "none"} | flags)

    def answers_every_line(folder, printed):
        output = folder / "output"
        answers = output.read_bytes() if output.exists() else printed
        # In running text, the first three lines are one sentence.
        return answers.count(b"\n") >= (2 if answers.startswith(b'{"source"') else 3)

    models = [f"../{number}.regard" for number in range(len(members))]
    base = {"model": models, "input": "../input.txt", "threads": 1} | always
    # The input is of no other format.
    fixed = ["model", "input", "document-format"]
    try_all_pairs(Trial("translate", base, answers_every_line), fixed=fixed)
