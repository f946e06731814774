"""Training speed in Regard and its peers, beside the processor's peak."""

import math
import sys
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from statistics import median

from common import report
from common.flops import Cost
from common.processes import Command
from common.rounds import ratios, take_turns
from common.runs import Run, Runner
from common.workbench import CHARACTER_SIZES, CHARACTERS, NO_OPENNMT, REFERENCE, Peak, Workbench

Contenders = dict[str, Callable[[int], Run]]


def reference(bench: Workbench) -> str:
    runner = bench.runner(bench.training_text, warmup=5, steps=20)
    peers = faster_pytorch(bench, runner, sizes="")
    if not bench.opennmt:
        return report.section(compare(bench, runner, REFERENCE, peers), NO_OPENNMT)
    # It has no other precision for training on a processor.
    name = f"{bench.opennmt.name}, fp32"
    peers[name] = partial(runner.peer, bench.opennmt.command("opennmt_train"))
    return compare(bench, runner, REFERENCE, peers)


def characters(bench: Workbench) -> str:
    assert bench.cmudict
    runner = bench.runner([bench.cmudict], warmup=50, steps=250)
    return compare(bench, runner, CHARACTERS, faster_pytorch(bench, runner, CHARACTER_SIZES))


def faster_pytorch(bench: Workbench, runner: Runner, sizes: str) -> Contenders:
    def command(precision: str) -> Command:
        return [*bench.pytorch.command("pytorch_train"), "--precision", precision, *sizes.split()]

    precision = "fp32"
    # Without bf16 instructions autocast only emulates them, slowly, so it is not even tried.
    if bench.best_precision == "bf16":
        trial = replace(runner, timed_steps=math.ceil(runner.timed_steps / 2))
        precision = max(
            ("fp32", "bf16"), key=lambda p: trial.peer(command(p), 0).target_tokens_per_second
        )
    return {f"{bench.pytorch.name}, {precision}": partial(runner.peer, command(precision))}


def compare(bench: Workbench, runner: Runner, flags: str, peers: Contenders) -> str:
    costs: list[Cost] = []
    peaks: list[Peak] = []

    def regard(seed: int) -> Run:
        peaks.extend(bench.measure_peaks().values())
        run, cost = runner.regard(flags, seed)
        costs.append(cost)
        return run

    ours, rounds = f"Regard, {bench.regard_precision}", bench.rounds or 5
    runs = take_turns({ours: regard, **peers}, rounds)
    weights = {name: runs[name][0].weights for name in runs}
    # Not exactly equal: PyTorch's cells have two biases, and OpenNMT-py has more marks.
    if not math.isclose(min(weights.values()), max(weights.values()), rel_tol=3e-3):
        sys.exit(f"The models differ in their numbers of weights: {weights}")

    peak = max(peaks, key=lambda peak: peak.gflops)
    speeds = {name: [run.target_tokens_per_second for run in runs[name]] for name in runs}

    def row(name: str) -> report.Row:
        gflops = median(run.gflops(costs[0]) for run in runs[name])
        lead = report.median_and_range(ratios(speeds[ours], speeds[name]), ".2f")
        return {
            "Training": name,
            "Target tokens a second": report.median_and_range(speeds[name], ",.0f"),
            "Regard is faster by": "" if name == ours else lead,
            "GFLOP/s": f"{gflops:.0f}",
            "Share of peak": f"{gflops / peak.gflops:.0%}",
            "Peak memory": report.peak_memory(run.peak_memory_bytes for run in runs[name]),
        }

    return report.section(
        report.paragraph(
            bench.conditions(rounds, str(runner)),
            f"The model has {weights[ours]:,} weights.",
            f"The peak, from a loop of multiply-adds in each round, was {peak.gflops:.0f} GFLOP/s.",
        ),
        report.table([row(name) for name in runs]),
    )
