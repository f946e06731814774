#!/usr/bin/env python3
"""Changes one rule's choice at a time on small data sets, and scores their validation pairs."""

import argparse
import gzip
import json
import re
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from pathlib import Path

from common import data_sets
from common.data_sets import Task

# Counting epochs lets it run on a busy machine.
RUN = "--threads 1 --keep last --valid-every 100000"


@dataclass(frozen=True)
class Study:
    """The changes are parted by semicolons. Each is tried on the first `pairs` of every task."""

    tasks: list[str]
    flags: str
    changes: str
    pairs: int | None = None


STUDIES = {
    "brief": Study(
        ["raw-multi30k", "friulian"],
        "--hidden-size 128 --epochs 8 --dropout 0.3 --state-dropout 0.1 --no-tune-search",
        """--seed 2; --no-balance; --no-output-norm; --no-layer-norm; --no-tie-embeddings;
        --no-copy; --hide-copies 0; --no-protect; --no-guide-attention; --weight-decay 0;
        --dropout 0.4 --state-dropout 0.25; --dropout 0.1 --state-dropout 0; --batch-size 16;
        --batch-size 64; --learning-rate 0.002; --learning-rate 0.005; --warmup-steps 0;
        --schedule constant; --subwords 1200; --subwords 6000; --tokens word""",
        5000,
    ),
    "long": Study(
        ["raw-multi30k", "friulian"],
        "--hidden-size 192 --epochs 72 --dropout 0.4 --state-dropout 0.25 --subwords 1900",
        """--members 2; --epochs 144; --epochs 36; --hidden-size 256;
        --dropout 0.3 --state-dropout 0.1""",
        2000,
    ),
    "transformer": Study(
        ["raw-multi30k", "friulian"],
        "--architecture transformer --hidden-size 128 --epochs 4 --no-tune-search",
        """--no-balance; --layers 2; --layers 5; --heads 1; --feed-forward-size 512;
        --no-share-embeddings; --no-tie-embeddings; --dropout 0.3; --learning-rate 0.002;
        --learning-rate 0.008; --warmup-steps 10""",
        5000,
    ),
    "few-words": Study(
        ["g2p800-ita", "g2p800-gre", "g2p800-ice"],
        "--members 1",
        """--seed 2; --hidden-size 96; --hidden-size 192; --epochs 38; --epochs 154;
        --learning-rate 0.002; --batch-size 64; --target-tokens char""",
    ),
    "many-words": Study(
        ["g2p-dut", "g2p-kor"],
        "--members 1 --hidden-size 192 --encoder-layers 2",
        "--encoder-layers 1; --hidden-size 128; --source-tokens char",
    ),
}


def first_pairs(task: Task, pairs: int, folder: Path) -> Task:
    shortened: data_sets.Words = []
    for path in map(Path, task.train):
        text = gzip.decompress(path.read_bytes()) if path.suffix == ".gz" else path.read_bytes()
        shortened.append(short := folder / path.name.removesuffix(".gz"))
        short.write_bytes(b"".join(text.splitlines(keepends=True)[:pairs]))
    return replace(task, train=shortened)


def ablate(study: Study, name: str, change: str, folder: Path) -> str:
    """The loss and the score. A run that has ended is not made again."""
    folder = folder / name / (re.sub(r"\W+", "-", change).strip("-") or "chosen")
    folder.mkdir(parents=True, exist_ok=True)
    result = folder / "result.txt"
    if not result.exists():
        task = data_sets.all_tasks()[name]
        task = first_pairs(task, study.pairs, folder) if study.pairs else task
        model = folder / "model.regard"
        data_sets.train(task, model, [*f"{RUN} {study.flags} {change}".split()])
        loss = json.loads(model.with_suffix(".jsonl").read_text().splitlines()[-1])["valid_loss"]
        task = replace(task, metric="chrf") if task.metric == "bleu" else task
        result.write_text(f"{loss:.2f}, {data_sets.score(task, model, task.valid):.1f}")
    return result.read_text()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, epilog="The same command carries on.")
    parser.add_argument("studies", nargs="+", choices=STUDIES)
    parser.add_argument(
        "--output", type=Path, default=data_sets.BUILD / "ablations", metavar="FOLDER"
    )
    parser.add_argument("--try", dest="own", metavar="FLAGS", help="in place of the usual changes")
    parser.add_argument("--jobs", type=int, default=2, metavar="N", help="runs at a time")
    flags = parser.parse_args()
    with ThreadPoolExecutor(flags.jobs) as pool:
        for title in flags.studies:
            study, folder = STUDIES[title], flags.output / title
            changes = ["", *map(str.strip, (flags.own or study.changes).split(";"))]
            rows = [
                [pool.submit(ablate, study, name, change, folder) for name in study.tasks]
                for change in changes
            ]
            print(f"| {title} | {' | '.join(study.tasks)} |\n|---|{'---:|' * len(study.tasks)}")
            for change, cells in zip(changes, rows, strict=True):
                label = f"`{change}`" if change else "No change"
                print(f"| {label} | {' | '.join(cell.result() for cell in cells)} |", flush=True)


if __name__ == "__main__":
    main()
