#!/usr/bin/env python3
"""Aligns the Hansards with no model, by Regard and by eflomal, and prints error, time and memory.

Both learn from the same pairs, with the gold sentences among them, and have all the cores.
Run it as `scripts/python --eflomal bench/alignment.py`.
"""

import argparse
import gzip
import json
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

from common import data_sets
from common.processes import Finished, execute, usable_cores

Links = set[tuple[int, int]]
HANSARDS = "hansards-en-fr"


def training_lines(language: str) -> Iterator[bytes]:
    for part in ("senate", "house2"):
        with gzip.open(data_sets.data_folder() / f"{HANSARDS}/train.{part}.{language}.gz") as file:
            yield from file


def write_corpus(path: Path, gold: Path, pairs: int | None) -> Path:
    """Line by line, since this process's memory would count as its children's."""
    language = gold.suffix[1:]
    total = sum(1 for _ in training_lines(language))
    share = min(pairs or total, total)
    with path.open("wb") as file:
        file.write(gold.read_bytes())
        lines = enumerate(training_lines(language))
        file.writelines(line for n, line in lines if n * share % total < share)
    return path


def read_links(text: str, count: int) -> list[Links]:
    rows = ([link.split("-") for link in line.split()] for line in text.split("\n", count)[:count])
    return [{(int(i), int(j)) for i, j in row} for row in rows]


def grow_diagonal(forward: Links, backward: Links) -> Links:
    """Koehn, Och and Marcu (2003): the intersection, and neighbours that link a new word."""
    links, size = forward & backward, -1
    while size < len(links):
        size = len(links)
        for i, j in sorted((forward | backward) - links):
            touches = any(abs(i - s) <= 1 and abs(j - t) <= 1 for s, t in links)
            if touches and (all(i != s for s, _ in links) or all(j != t for _, t in links)):
                links.add((i, j))
    return links


def error_rate(links: list[Links], gold: Path, folder: Path) -> float:
    path = folder / "scored"
    path.write_text("".join(" ".join(f"{i}-{j}" for i, j in row) + "\n" for row in links))
    flags = ["--metrics", "aer", "--links-from", "1", "--format", "json"]
    scores = data_sets.regard("evaluate", "--input", path, "--reference", gold, *flags)
    return float(json.loads(scores)[0]["score"])


def row(name: str, error: float, run: Finished) -> str:
    return f"| {name} | {error:.1f} | {run.seconds:.1f} | {run.peak_memory_bytes / 1e6:.0f} |"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, epilog="Run it on an idle machine.")
    parser.add_argument("--split", choices=["trial", "test"], default="test")
    parser.add_argument(
        "--pairs", type=int, metavar="N", help="spread over the corpus; by default, all"
    )
    parser.add_argument("--no-eflomal", action="store_true")
    parser.add_argument("--prefix", default="4", metavar="N", help="eflomal's stems; 0 for none")
    flags = parser.parse_args()
    gold = data_sets.data_folder() / f"{HANSARDS}/gold/{flags.split}.talp"
    count, cores = len(gold.read_text().splitlines()), usable_cores()

    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        source, target = (
            write_corpus(folder / side, gold.with_suffix(f".{side}"), flags.pairs)
            for side in ("en", "fr")
        )
        print("| Aligner | Error | Seconds | MB |\n|---|---:|---:|---:|")
        ours = execute([data_sets.BUILD / "bin/regard", "align", "--input", source, target], cores)
        print(row("Regard", error_rate(read_links(ours.output, count), gold, folder), ours))
        if flags.no_eflomal:
            return
        outputs = folder / "forward", folder / "backward"
        stems = ["--source-prefix", flags.prefix, "--target-prefix", flags.prefix]
        files: data_sets.Words = ["-s", source, "-t", target, "-f", outputs[0], "-r", outputs[1]]
        theirs = execute([Path(sys.executable).with_name("eflomal-align"), *files, *stems], cores)
        forward, backward = (read_links(path.read_text(), count) for path in outputs)
        for how, combine in (("intersection", set.intersection), ("grow-diagonal", grow_diagonal)):
            links = [combine(*both) for both in zip(forward, backward, strict=True)]
            print(row(f"eflomal, {how}", error_rate(links, gold, folder), theirs))


if __name__ == "__main__":
    main()
