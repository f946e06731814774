#!/usr/bin/env python3
"""Changes one thing at a time on small data sets, and scores their validation pairs."""

import argparse
import gzip
import json
import re
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path

from common import data_sets
from common.data_sets import Task, Words

PAIRS = 5000
# Counting epochs lets it run on a busy machine.
RUN = """--hidden-size 128 --epochs 15 --weight-decay 0 --threads 1 --no-tune-search --keep last
         --valid-every 100000"""
CHANGES = {
    "chosen": "",
    "unbalanced": "--no-balance --no-output-norm",
    "less-dropout": "--dropout 0.3 --state-dropout 0.1",
    "decay": "--weight-decay 0.1",
    "fewer-subwords": "--subwords 1200",
    "members": "--members 2 --epochs 8",
}


def first_pairs(task: Task, folder: Path) -> Task:
    folder.mkdir(parents=True, exist_ok=True)
    shortened: Words = []
    for path in map(Path, task.train):
        lines = gzip.decompress(path.read_bytes()).splitlines(keepends=True)
        (folder / path.stem).write_bytes(b"".join(lines[:PAIRS]))
        shortened.append(folder / path.stem)
    return replace(task, train=shortened)


def ablate(task: Task, folder: Path, changes: dict[str, str]) -> list[str]:
    def run(name: str, flags: str) -> str:
        model = folder / f"{name}.regard"
        data_sets.train(task, model, [*RUN.split(), *flags.split()])
        last = json.loads(model.with_suffix(".jsonl").read_text().splitlines()[-1])
        return f"{last['valid_loss']:.2f}, {last['valid_chrf']:.1f}"

    return [run(name, flags) for name, flags in changes.items()]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, epilog="The same command carries on.")
    parser.add_argument(
        "--output", type=Path, default=data_sets.BUILD / "ablations", metavar="FOLDER"
    )
    parser.add_argument("--try", dest="own", metavar="FLAGS", help="in place of the usual changes")
    flags = parser.parse_args()
    changes = {"chosen": "", re.sub(r"\W+", "-", flags.own): flags.own} if flags.own else CHANGES
    known = data_sets.all_tasks()
    tasks = {
        "Multi30k": first_pairs(known["raw-multi30k"], flags.output),
        "Friulian": known["friulian"],
    }
    with ThreadPoolExecutor() as pool:
        columns = pool.map(lambda name: ablate(tasks[name], flags.output / name, changes), tasks)
    print(f"| Loss, chrF | {' | '.join(tasks)} |\n|---|{'---:|' * len(tasks)}")
    for change, *cells in zip(changes.values(), *columns, strict=True):
        print(f"| {f'`{change}`' if change else 'No change'} | {' | '.join(cells)} |")


if __name__ == "__main__":
    main()
