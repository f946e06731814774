#!/usr/bin/env python3
"""Trains on public data sets with no settings but --max-time, and scores their test splits."""

import argparse
import math
from pathlib import Path
from statistics import mean

from common import data_sets


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, epilog="Run it on an idle machine. The same command carries on."
    )
    parser.add_argument("names", nargs="*", metavar="NAME", help="such as g2p or multi30k-de")
    parser.add_argument(
        "--output", type=Path, default=data_sets.BUILD / "quality", metavar="FOLDER"
    )
    parser.add_argument("--no-test", action="store_true", help="for use while rules are tuned")
    parser.add_argument("--threads", default="2", metavar="N", help="the times are meant for 2")
    parser.add_argument("--time-share", type=float, default=1, help="of each task's usual time")
    flags = parser.parse_args()
    known = data_sets.all_tasks()
    for wanted in flags.names:
        if not any(name.startswith(wanted) for name in known):
            parser.error(f"no task starts with '{wanted}'; choose from {', '.join(known)}")

    rows = ["| Task | Minutes | Metric | Validation | Test |", "|---|---:|---|---:|---:|"]
    families: dict[str, list[float]] = {}
    for name, task in known.items():
        if not name.startswith(tuple(flags.names or [""])):
            continue
        model = flags.output / f"{name}.regard"
        time = data_sets.time_allowed(task.minutes * flags.time_share)
        minutes = data_sets.train(task, model, ["--max-time", time, "--threads", flags.threads])
        valid = data_sets.score(task, model, task.valid)
        test = math.nan if flags.no_test else data_sets.score(task, model, task.test)
        rows.append(f"| {name} | {minutes:.1f} | {task.metric} | {valid:.2f} | {test:.2f} |")
        if task.metric != "bleu":
            families.setdefault(name.split("-")[0], []).append(test)
    for family, scores in families.items():
        if len(scores) > 1:
            rows.append(f"| {family}, mean of {len(scores)} | | | | {mean(scores):.2f} |")
    print("\n".join(rows))


if __name__ == "__main__":
    main()
