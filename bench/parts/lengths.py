"""How the time for each token follows the length of a sequence, for each kind of attention."""

import json
from functools import partial
from statistics import median

from common import report
from common.processes import execute
from common.rounds import ratios, take_turns
from common.workbench import Workbench

LENGTHS = (50, 150, 500, 1500, 5000)
JOBS = ("training", "search")

Times = dict[str, list[float]]  # for each job, one for each length


def measure(bench: Workbench) -> str:
    def run(attention: str, _round: int) -> Times:
        words = [str(word) for word in (bench.threads, attention, *LENGTHS)]
        output = execute([bench.build / "bin/regard_lengths", *words], bench.threads).output
        lines = [json.loads(line) for line in output.splitlines()]
        return {job: [line[job] for line in lines] for job in JOBS}

    rounds = bench.rounds or 5
    runs = take_turns({name: partial(run, name) for name in ("local-m", "local-p")}, rounds)
    runs |= take_turns({"global": partial(run, "global")}, 1)

    def row(job: str, attention: str) -> report.Row:
        times = list(zip(*(times[job] for times in runs[attention]), strict=True))
        growth = ratios(times[-1], times[0])
        return {
            "Microseconds a token": f"{job.capitalize()}, {attention}",
            **{f"{n:,}": f"{median(these):,.0f}" for n, these in zip(LENGTHS, times, strict=True)},
            "Longest against shortest": report.median_and_range(growth, ".2f")
            if len(growth) > 1
            else f"{growth[0]:.2f}",
        }

    return report.section(
        report.paragraph(
            bench.conditions(rounds, "eight sequences of each length, the same on both sides"),
            "Global attention had one round.",
        ),
        report.table([row(job, attention) for job in JOBS for attention in runs]),
    )
