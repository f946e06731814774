"""Measures training speed on the reference workload, in Regard and in PyTorch.

Speed on a shared machine drifts, so the contenders take turns and are compared within a round.
"""

import argparse
import os
import tempfile
from pathlib import Path

import against_pytorch
import every_model
from runs import Runner


def positive(text: str) -> int:
    if int(text) < 1:
        raise ValueError(text)
    return int(text)


def usable_cores() -> int:
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="scripts/bench", description=__doc__)
    add = parser.add_argument
    add("--models", action="store_true", help="compare Regard's models with each other instead")
    add("--rounds", type=positive, help="by default 5, or 3 with --models")
    add("--steps", type=positive, help="timed steps in a run; by default 25, or 10 with --models")
    add("--warmup", type=positive, help="steps before those; by default 5, or 2 with --models")
    add("--threads", type=positive, default=usable_cores(), help="by default one a core")
    add("--data", type=Path, required=True, help="Multi30k's tok folder; scripts/bench finds it")
    add("--build", type=Path, default=Path(__file__).resolve().parents[1] / "build")
    return parser.parse_args()


def main() -> None:
    arguments = parse_arguments()
    compare = every_model.compare if arguments.models else against_pytorch.compare
    # Either takes about four minutes on two cores with AVX2.
    rounds, steps, warmup = (3, 10, 2) if arguments.models else (5, 25, 5)
    with tempfile.TemporaryDirectory(prefix="regard-bench-") as scratch:
        runner = Runner(
            programs=arguments.build / "bin",
            data=arguments.data,
            scratch=Path(scratch),
            threads=arguments.threads,
            warmup_steps=arguments.warmup or warmup,
            timed_steps=arguments.steps or steps,
        )
        compare(runner, arguments.rounds or rounds)


if __name__ == "__main__":
    main()
