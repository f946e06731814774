#!/usr/bin/env python3
"""Probes whether default models say what their sources say, and prints a table of the results.

It trains on raw Multi30k and on Mozilla's Friulian and Silesian, with no settings but time, on one
thread each. The models stay in build/faithfulness, and a second run uses them again.
"""

import argparse
import random
import re
import time
from collections import Counter
from collections.abc import Callable, Iterator
from pathlib import Path

from common import data_sets
from probes import inputs
from probes.judging import NUMBER, PLACEHOLDER, keeps, stutters
from probes.program import Pairs, Program, read_lines, read_table

Row = tuple[str, str]


def percent(outcomes: list[bool]) -> str:
    return f"{100 * sum(outcomes) / len(outcomes):.1f}% of {len(outcomes)}"


def inserted_spans(model: Program, sources: list[str], known: set[str]) -> Iterator[Row]:
    for name, cases in inputs.with_spans(sources, known, random.Random(1)).items():
        outputs = model.texts([line for line, _ in cases])
        found = [
            len(re.findall(rf"(?<!\w){re.escape(span)}(?!\w)", output)) == 1
            for (_, span), output in zip(cases, outputs, strict=True)
        ]
        yield f"{name} that come through once and whole", percent(found)


def rewritten_lines(model: Program, valid: Pairs) -> Iterator[Row]:
    sources, references = valid
    plain = model.score(model.texts(sources), references, "bleu", "--lowercase")
    yield "Validation BLEU, case-folded", f"{plain:.1f}"
    rewritings: dict[str, Callable[[str], str]] = {
        "in capitals": str.upper,
        "in title case": str.title,
        "with odd spaces, curly quotes and invisible marks": inputs.with_odd_characters,
    }
    for name, rewrite in rewritings.items():
        outputs = model.texts([rewrite(line) for line in sources])
        # Capitals have no ß.
        wanted = [line.upper() for line in references] if rewrite is str.upper else references
        share = model.score(outputs, wanted, "bleu", "--lowercase") / plain
        yield f"Share of that {name}", f"{100 * share:.1f}%"
        if rewrite is str.upper:
            yield "Capitals that come back as capitals", percent([o.isupper() for o in outputs])

    ended = [i for i, line in enumerate(sources) if line.endswith(".")]
    twos = list(zip(ended[::2], ended[1::2], strict=False))

    def in_twos(lines: list[str]) -> list[str]:
        return [f"{lines[first]} {lines[second]}" for first, second in twos]

    apart, together = (
        model.score(outputs, in_twos(references), "bleu", "--lowercase")
        for outputs in (in_twos(model.texts(sources)), model.texts(in_twos(sources)))
    )
    yield "Share with two sentences a line", f"{100 * together / apart:.1f}%"


def single_words(model: Program, counts: Counter[str]) -> Iterator[Row]:
    words = [word for word, _ in counts.most_common(600)[100:] if len(word) > 2]
    outputs = model.texts(words)
    short = [0 < len(o.split()) <= 2 and not stutters(o) for o in outputs]
    yield "Common words that get one or two words", percent(short)


def glossary(model: Program, train: list[Path], valid: Pairs, metric: str) -> Iterator[Row]:
    """Each line gets its own term: a word of its source, with the word that its reference has."""
    sources, references = valid
    terms = inputs.linked_terms(valid, model.links(valid, train), random.Random(2))
    own = model.texts(sources)
    obeyed = [*own]
    for lines in inputs.without_clashes(terms, sources):
        found = model.texts([sources[i] for i in lines], terms=[terms[i] for i in lines])
        for i, output in zip(lines, found, strict=True):
            obeyed[i] = output
    before, after = (model.score(outputs, references, metric) for outputs in (own, obeyed))
    yield f"{metric} without and with the references' terms", f"{before:.1f}, {after:.1f}"

    # A made-up term shows whether the model's own word goes.
    usual = {i: term for i, term in terms.items() if inputs.count_word(term[1], own[i]) == 1}
    replaced: list[bool] = []
    for lines in inputs.without_clashes(usual, sources):
        found = model.texts(
            [sources[i] for i in lines], terms=[(usual[i][0], "Zorbel") for i in lines]
        )
        replaced += [
            output.lower().count("zorbel") == 1 and inputs.count_word(usual[i][1], output) == 0
            for i, output in zip(lines, found, strict=True)
        ]
    yield "Made-up terms used once, in place of the model's word", percent(replaced)


def decoding_time(model: Program, sources: list[str], baseline: Program) -> Iterator[Row]:
    ratios = []
    for _ in range(7):
        seconds = []
        for program in (model, baseline):
            began = time.perf_counter()
            program.texts(sources, "--threads", "1")
            seconds.append(time.perf_counter() - began)
        ratios.append(seconds[0] / seconds[1])
    ratios.sort()
    yield (
        "Decoding time over the baseline's",
        f"{ratios[3]:.2f} ({ratios[0]:.2f} to {ratios[-1]:.2f})",
    )


def multi30k(arguments: argparse.Namespace) -> Iterator[Row]:
    train, valid, test = (
        [data_sets.data_folder() / f"multi30k/raw/{part}.{side}.gz" for side in ("en", "de")]
        for part in ("train", "val", "test_2016_flickr")
    )
    model = Program(arguments.models / "multi30k.regard")
    model.train(train, valid, 20)
    pairs = read_lines(valid[0]), read_lines(valid[1])
    counts = Counter(re.findall(r"[a-z]+", " ".join(read_lines(train[0])).lower()))
    yield from inserted_spans(model, pairs[0], set(counts))
    yield from rewritten_lines(model, pairs)
    yield from single_words(model, counts)
    yield from glossary(model, train, pairs, "bleu")
    scored = test if arguments.split == "test" else valid
    bleu = model.score(model.texts(read_lines(scored[0])), read_lines(scored[1]), "bleu")
    yield f"BLEU on the {arguments.split} split", f"{bleu:.1f}"
    if arguments.baseline:
        yield from decoding_time(model, pairs[0], Program(arguments.baseline))


def mozilla(language: str, arguments: argparse.Namespace) -> Iterator[Row]:
    train, valid, scored = (
        data_sets.data_folder() / f"mozilla-l10n/{language}_{part}.tsv"
        for part in ("train", "dev", arguments.split)
    )
    model = Program(arguments.models / f"{language}.regard")
    model.train([train], [valid], 6)
    sources, references = read_table(scored)
    best = model.best(sources)
    outputs = [found["text"] for found in best]
    yield f"chrF on the {arguments.split} split", f"{model.score(outputs, references, 'chrf'):.1f}"
    lines = list(zip(sources, references, outputs, strict=True))
    for name, pattern in (("placeholders and tags", PLACEHOLDER), ("numbers", NUMBER)):
        kept = [bool(keeps(pattern, s, o)) for s, r, o in lines if keeps(pattern, s, r)]
        yield f"Lines that keep their {name}", percent(kept)
    loops = sum(stutters(o) and not stutters(s) and not stutters(r) for s, r, o in lines)
    yield "Lines that stutter", f"{loops} of {len(lines)}"
    order = sorted(range(len(best)), key=lambda i: best[i]["confidence"])
    least, most = (
        model.score([outputs[i] for i in fifth], [references[i] for i in fifth], "chrf")
        for fifth in (order[: len(order) // 5], order[-(len(order) // 5) :])
    )
    yield (
        "chrF of the least and the most confident fifth",
        f"{least:.1f}, {most:.1f} ({100 * least / most:.0f}%)",
    )
    yield from glossary(model, [train], read_table(valid), "chrf")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sets", nargs="*", default=["multi30k", "fur", "szl"])
    parser.add_argument("--split", choices=["dev", "test"], default="test", help="tune on dev")
    parser.add_argument("--models", type=Path, default=data_sets.BUILD / "faithfulness")
    parser.add_argument("--baseline", type=Path, help="a model of Multi30k with --no-protect")
    arguments = parser.parse_args()
    arguments.models.mkdir(parents=True, exist_ok=True)
    print("| Set | Probe | Result |\n|---|---|---:|")
    for name in arguments.sets:
        for probe, result in (
            multi30k(arguments) if name == "multi30k" else mozilla(name, arguments)
        ):
            print(f"| {name} | {probe} | {result} |", flush=True)


if __name__ == "__main__":
    main()
