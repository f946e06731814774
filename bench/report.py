"""What the benchmarks print: progress on standard error, and Markdown on standard output."""

import platform
import re
import sys
from collections.abc import Sequence
from pathlib import Path
from statistics import median

from runs import Run, Runner


def progress(round_number: int, name: str, run: Run) -> None:
    speed = f"{run.target_tokens_per_second:,.0f} target tokens a second"
    print(f"Round {round_number}, {name}: {speed}", file=sys.stderr)


def median_and_range(values: Sequence[float], style: str) -> str:
    return f"{median(values):{style}} ({min(values):{style}} to {max(values):{style}})"


def peak_memory(runs: Sequence[Run]) -> str:
    return f"{max(run.peak_memory_bytes for run in runs) / 1e6:,.0f} MB"


def print_conditions(runner: Runner, rounds: int) -> None:
    print(
        f"{processor_name()}, threads: {runner.threads}. Medians (and ranges) of {rounds} "
        f"interleaved rounds, each of {runner.timed_steps} steps after {runner.warmup_steps} of "
        "warm-up.\n"
    )


def print_table(rows: Sequence[dict[str, str]]) -> None:
    """Each row maps the same headings to its cells. The first is a name and the rest figures."""
    headings = list(rows[0])
    rule = ["---"] + ["---:"] * (len(headings) - 1)
    for cells in [headings, rule, *(list(row.values()) for row in rows)]:
        print(f"| {' | '.join(cells)} |")


def processor_name() -> str:
    cpuinfo = Path("/proc/cpuinfo")
    named = re.search(r"model name\s*: (.*)", cpuinfo.read_text()) if cpuinfo.exists() else None
    return named[1] if named else platform.machine()
