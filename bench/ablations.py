#!/usr/bin/env python3
"""Turns each optional part on and off, on small data sets, and scores their validation splits."""

import argparse
import gzip
import json
from dataclasses import replace
from pathlib import Path

import data_sets
from data_sets import Task, Words

PAIRS = 5000
# For each part, the flags that turn it on and off.
PARTS = {
    "tie-embeddings": ("--tie-embeddings", "--no-tie-embeddings"),
    "layer-norm": ("--layer-norm", "--no-layer-norm"),
    "state-dropout": ("--state-dropout 0.25", "--state-dropout 0"),
    "subword-dropout": ("--subword-dropout 0.1", "--subword-dropout 0"),
    "copy": ("--copy", "--no-copy"),
}
CONDITIONAL = "--architecture bahdanau --step-order conditional"


def first_pairs(task: Task, folder: Path) -> Task:
    folder.mkdir(parents=True, exist_ok=True)
    shortened: Words = []
    for path in map(Path, task.train):
        lines = gzip.decompress(path.read_bytes()).splitlines(keepends=True)
        (folder / path.stem).write_bytes(b"".join(lines[:PAIRS]))
        shortened.append(folder / path.stem)
    return replace(task, train=shortened)


def ablate(task: Task, folder: Path, time: str) -> dict[str, float]:
    """The score with the chosen settings, and with each part the other way."""

    def run(name: str, flags: str) -> float:
        model = folder / f"{name}.regard"
        data_sets.train(task, model, ["--max-time", time, *flags.split()])
        return data_sets.score(task, model, task.valid)

    scores = {"As chosen": run("chosen", "--keep-checkpoints 4")}
    described = data_sets.regard("info", "--model", folder / "chosen.regard", "--format", "json")
    chosen = json.loads(described)["settings"]
    for part, (on, off) in PARTS.items():
        needs_subwords = part == "subword-dropout" and chosen["target-tokens"] != "subword"
        cannot_copy = part == "copy" and chosen["source-tokens"] != chosen["target-tokens"]
        if not needs_subwords and not cannot_copy:
            flags = off if chosen[part] else on
            scores[f"`{flags}`"] = run(part, flags)
    scores[f"`{CONDITIONAL}`"] = run("conditional", CONDITIONAL)

    mean, last = folder / "mean.regard", folder.glob("chosen.regard.checkpoint-*")
    data_sets.regard("average", "--model", *last, "--output", mean, "--overwrite")
    return scores | {"Mean of the last four checkpoints": data_sets.score(task, mean, task.valid)}


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, epilog="Run it on an idle machine. The same command carries on."
    )
    parser.add_argument(
        "names",
        nargs="*",
        default=["multi30k-de", "multi30k-fr"],
        metavar="NAME",
        help=f"tasks as in quality.py; sentences are cut to {PAIRS} pairs (default: multi30k's)",
    )
    parser.add_argument("--minutes", type=float, default=5, help="for each run; halved with bf16")
    parser.add_argument(
        "--output", type=Path, default=data_sets.BUILD / "ablations", metavar="FOLDER"
    )
    flags = parser.parse_args()
    known = data_sets.all_tasks()
    if not set(flags.names) <= set(known):
        parser.error(f"choose from {', '.join(known)}")

    for name in flags.names:
        task, folder = known[name], flags.output / f"{name}-{flags.minutes:g}"
        if len(task.train) == 2:
            task = first_pairs(task, folder)
        scores = ablate(task, folder, data_sets.time_allowed(flags.minutes))
        rows = "".join(f"| {label} | {score:.2f} |\n" for label, score in scores.items())
        print(f"| {name} | Validation {task.metric} |\n|---|---:|\n{rows}", flush=True)


if __name__ == "__main__":
    main()
