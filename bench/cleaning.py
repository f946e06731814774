#!/usr/bin/env python3
"""Spoils a fifth of a corpus's pairs, and sees what `regard clean` finds. It needs REGARD_DATA."""

import argparse
import csv
import random
import re
import subprocess
import tempfile
from collections import Counter
from collections.abc import Callable
from pathlib import Path

from common import data_sets
from probes.program import Pairs, as_file, read_lines, read_table

KINDS = ["Another's target", "The source", "Cut to half", "Another language"]


def mozilla(code: str, other: str) -> tuple[Pairs, list[str]]:
    own, foreign = (
        read_table(data_sets.data_folder() / f"mozilla-l10n/{name}_train.tsv")
        for name in (code, other)
    )
    return own, foreign[1]


def aligned(source: str, target: str, foreign: str, most: int) -> tuple[Pairs, list[str]]:
    sides = [
        read_lines(data_sets.data_folder() / name)[:most] for name in (source, target, foreign)
    ]
    return (sides[0], sides[1]), sides[2]


def americas(code: str, other: str) -> tuple[Pairs, list[str]]:
    names = (f"{code}_train.es", f"{code}_train.{code}", f"{other}_train.{other}")
    source, target, foreign = (f"americasnlp2021/{name}" for name in names)
    return aligned(source, target, foreign, 20_000)


def multi30k(most: int) -> tuple[Pairs, list[str]]:
    source, target, foreign = (f"multi30k/raw/train.{code}.gz" for code in ("en", "de", "fr"))
    return aligned(source, target, foreign, most)


CORPORA: dict[str, Callable[[], tuple[Pairs, list[str]]]] = {
    "Friulian": lambda: mozilla("fur", "szl"),
    "Silesian": lambda: mozilla("szl", "fur"),
    "Multi30k": lambda: multi30k(29_000),
    "Multi30k, 1,000 pairs": lambda: multi30k(1000),
    "Bribri": lambda: americas("bzd", "shp"),
    "Shipibo-Konibo": lambda: americas("shp", "hch"),
}


def spoil(pairs: Pairs, foreign: list[str], seed: int) -> tuple[list[str], dict[int, str]]:
    """The new targets, and how each was spoilt. One word is cut by its letters."""
    draw, (sources, targets) = random.Random(seed), pairs
    chosen = draw.sample(range(len(targets)), len(targets) // 5)
    kinds = {row: KINDS[n % len(KINDS)] for n, row in enumerate(chosen)}
    spoilt = targets.copy()
    for row, kind in kinds.items():
        words, letters = targets[row].split(), targets[row]
        half = " ".join(words[: len(words) // 2]) or letters[: (len(letters) + 1) // 2]
        choices = [draw.choice(targets), sources[row], half, draw.choice(foreign)]
        spoilt[row] = choices[KINDS.index(kind)]
    return spoilt, kinds


def clean(sources: list[str], targets: list[str]) -> tuple[dict[int, str], float]:
    """The reasons by row, and the pairs a second on one thread once the links are learnt."""
    with tempfile.TemporaryDirectory() as name:
        source, target, kept, rejected = (Path(name) / file for file in ("a", "b", "c", "d.csv"))
        source.write_bytes(as_file(sources))
        target.write_bytes(as_file(targets))
        files: data_sets.Words = [
            "--input",
            source,
            target,
            "--output",
            kept,
            "--rejected",
            rejected,
        ]
        command = [data_sets.BUILD / "bin/regard", "clean", *files, "--threads", "1"]
        said = subprocess.run(command, capture_output=True, text=True, check=True).stderr
        with rejected.open(encoding="utf-8-sig", newline="") as file:
            rows = list(csv.DictReader(file))
    ((whole, links),) = re.findall(r"in ([\d.]+) s, of which ([\d.]+) s", said)
    reasons = {int(row["place"].split()[-1]) - 1: row["reason"] for row in rows}
    return reasons, len(sources) / (float(whole) - float(links))


def row_of(pairs: Pairs, foreign: list[str], seed: int) -> str:
    """A corpus's own repeats are taken out first, since dropping those is no error."""
    distinct = [
        pair for pair in dict.fromkeys(zip(*pairs, strict=True)) if all(map(str.strip, pair))
    ]
    sources, targets = [pair[0] for pair in distinct], [pair[1] for pair in distinct]
    spoilt, kinds = spoil((sources, targets), foreign, seed)
    reasons, speed = clean(sources, spoilt)
    found = Counter(kinds.get(row) for row in reasons)
    shares = [found[kind] / (len(kinds) / len(KINDS)) for kind in KINDS]
    shares += [sum(shares) / len(KINDS), found[None] / (len(sources) - len(kinds))]
    shares.append(len(clean(sources, targets)[0]) / len(sources))
    return " | ".join([f"{len(sources):,}", *(f"{s:.1%}" for s in shares), f"{speed:,.0f}"])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=1, help="tune with others")
    parser.add_argument("--only", default="", metavar="PATTERN", help="of the corpora's names")
    flags = parser.parse_args()
    names = [
        "Pairs",
        *KINDS,
        "All spoilt",
        "The others",
        "Of the corpus as it is",
        "Pairs a second",
    ]
    print(f"| Corpus | {' | '.join(names)} |\n|---|{'---:|' * len(names)}")
    for name, read in CORPORA.items():
        if re.search(flags.only, name):
            print(f"| {name} | {row_of(*read(), flags.seed)} |", flush=True)


if __name__ == "__main__":
    main()
