#!/usr/bin/env python3
"""Turns each optional part the other way, on two small data sets, and scores their validation."""

import argparse
import gzip
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path

from common import data_sets
from common.data_sets import Task, Words

PAIRS = 5000
# About five minutes on two AVX2 cores. Counting epochs lets it run on a busy machine.
RUN = "--hidden-size 192 --subwords 2300 --epochs 30 --threads 1"
# Each changes one thing from what is chosen for these pairs.
CHANGES = {
    "untied": "--no-tie-embeddings",
    "unnormalised": "--no-layer-norm",
    "no-state-dropout": "--state-dropout 0",
    "subword-dropout": "--subword-dropout 0.1",
    "no-copy": "--no-copy",
    "conditional": "--architecture bahdanau --step-order conditional --epochs 19",  # as long
}


def first_pairs(task: Task, folder: Path) -> Task:
    folder.mkdir(parents=True, exist_ok=True)
    shortened: Words = []
    for path in map(Path, task.train):
        lines = gzip.decompress(path.read_bytes()).splitlines(keepends=True)
        (folder / path.stem).write_bytes(b"".join(lines[:PAIRS]))
        shortened.append(folder / path.stem)
    return replace(task, train=shortened)


def ablate(task: Task, folder: Path, device: str) -> dict[str, float]:
    def run(name: str, flags: str) -> float:
        model = folder / f"{name}.regard"
        common = RUN.replace("--epochs 30 ", "") if "--epochs" in flags else RUN
        data_sets.train(task, model, [*common.split(), *flags.split(), "--device", device])
        return data_sets.score(task, model, task.valid)

    scores = {"As chosen": run("chosen", "--keep-checkpoints 4 --valid-every 157")}
    scores |= {f"`{flags}`": run(name, flags) for name, flags in CHANGES.items()}
    mean, last = folder / "mean.regard", folder.glob("chosen.regard.checkpoint-*")
    data_sets.regard("average", "--model", *last, "--output", mean, "--overwrite")
    return scores | {"Mean of the last four epochs": data_sets.score(task, mean, task.valid)}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, epilog="The same command carries on.")
    parser.add_argument(
        "--output", type=Path, default=data_sets.BUILD / "ablations", metavar="FOLDER"
    )
    parser.add_argument("--device", choices=["cpu", "cuda"], default="cpu")
    flags = parser.parse_args()

    def into(language: str) -> dict[str, float]:
        folder = flags.output / language
        return ablate(first_pairs(data_sets.multi30k(language), folder), folder, flags.device)

    with ThreadPoolExecutor() as pool:
        german, french = pool.map(into, ("de", "fr"))
    print("| Network | German | French |\n|---|---:|---:|")
    for label, score in german.items():
        print(f"| {label} | {score:.1f} | {french[label]:.1f} |")


if __name__ == "__main__":
    main()
