#!/usr/bin/env python3
"""Shows that each kind of attention learns to copy and to reverse, where no attention fails."""

import argparse
import asyncio
import json
import random
import sys
from pathlib import Path

from harness.command import positive
from harness.files import locked
from harness.program import Failure, Flags, Program, build_folder, find_program, usable_cores
from harness.tables import table

ALPHABET = "abcdefghijklmnopqrst"
# How many sequences, and their least length. Short ones show a window where to start.
SPLITS = {"train": (100_000, 1), "valid": (200, 20), "test": (1000, 20)}
LONGEST = 30
TASKS = {"copy": 1, "reverse": -1}
SCORES = ["dot", "general", "concat", "location"]
# A local-m window moves forward with the target, so it cannot reach what reversing needs.
WINDOWS = {"global": ["copy", "reverse"], "local-m": ["copy"], "local-p": ["copy", "reverse"]}
LEAST_WITH_ATTENTION = 95
MOST_WITHOUT = 50

RECIPE: Flags = {
    "tokens": "char",
    "embedding-size": 32,
    "hidden-size": 64,
    "dropout": 0,
    "label-smoothing": 0,
    "initialization": "glorot",
    "batch-size": 32,
    "sort-batches": 1,
    "learning-rate": 0.005,
    "schedule": "linear",
    "valid-every": 1000,
    "valid-metric": "accuracy",
    "patience": 0,
    "beam-size": 1,
    "threads": 1,
    "precision": "fp32",
    "resume": True,
}


def write_data(folder: Path) -> None:
    """With 20^20 long sequences and more to draw from, no two splits share one."""
    for split, (count, shortest) in SPLITS.items():
        draw = random.Random(split)
        lengths = [draw.randint(shortest, LONGEST) for _ in range(count)]
        lines = ["".join(draw.choices(ALPHABET, k=length)) for length in lengths]
        for task, direction in TASKS.items():
            (folder / f"{split}.{task}").write_text("".join(f"{s[::direction]}\n" for s in lines))


async def accuracy(program: Program, folder: Path, task: str, network: Flags, steps: int) -> float:
    name = "-".join(map(str, [task, *network.values(), steps]))
    model, output = folder / f"{name}.regard", folder / f"{name}.output"
    pairs: Flags = {
        split: [folder / f"{split}.copy", folder / f"{split}.{task}"]
        for split in ("train", "valid")
    }
    await program.run(
        "train", RECIPE | network | pairs | {"model": model, "max-steps": steps}, announce=name
    )
    await program.run(
        "translate", {"model": model, "input": folder / "test.copy", "output": output, "threads": 1}
    )
    flags: Flags = {"input": output, "reference": folder / f"test.{task}"}
    scores = await program.run("evaluate", flags | {"metrics": "accuracy", "format": "json"})
    return float(json.loads(scores)[0]["score"])


async def run(program: Program, folder: Path, steps: int) -> bool:
    """Prints the table, and returns whether every figure is on its side of the line."""

    async def row(task: str, window: str) -> tuple[list[str], bool]:
        if window == "none":
            score = await accuracy(program, folder, task, {"attention": window}, steps)
            return [task, window, *[f"{score:.1f}"] * len(SCORES)], score < MOST_WITHOUT
        network: Flags = {"attention": window} | ({} if window == "global" else {"window": 4})
        if window == "local-p":
            # In reversing, the guide would draw the window the wrong way.
            network["position-guide"] = steps // 2 if task == "copy" else 0
        scores = await asyncio.gather(
            *(accuracy(program, folder, task, network | {"score": s}, steps) for s in SCORES)
        )
        return [task, window, *(f"{s:.1f}" for s in scores)], min(scores) >= LEAST_WITH_ATTENTION

    windows = WINDOWS | {"none": list(TASKS)}
    rows = await asyncio.gather(*(row(t, w) for t in TASKS for w in windows if t in windows[w]))
    columns = {"Task": "---", "Window": "---"} | dict.fromkeys(SCORES, "---:")
    print(table(columns, [cells for cells, _ in rows]))
    return all(passed for _, passed in rows)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--steps", type=positive, default=6000, help="updates for each model")
    parser.add_argument("--jobs", type=positive, default=usable_cores(), help="models at a time")
    parser.add_argument("--output", type=Path, default=build_folder() / "papers/copy-and-reverse")
    flags = parser.parse_args()
    try:
        flags.output.mkdir(parents=True, exist_ok=True)
        with locked(flags.output) as lock:
            write_data(flags.output)
            program = Program(find_program(), flags.jobs, lock)
            if not asyncio.run(run(program, flags.output, flags.steps)):
                sys.exit(
                    f"Attention should reach {LEAST_WITH_ATTENTION}%,"
                    f" and no attention stay under {MOST_WITHOUT}%."
                )
    except (Failure, OSError) as failure:
        sys.exit(f"error: {failure}")
    except KeyboardInterrupt:
        sys.exit("Stopped. The same command carries on.")


if __name__ == "__main__":
    main()
