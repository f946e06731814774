"""The reference workload in Regard and in PyTorch, beside the processor's peak."""

import math
import sys
from dataclasses import replace
from importlib.metadata import version
from statistics import median

import report
from flops import Cost
from runs import Peak, Run, Runner


def faster_pytorch_precision(runner: Runner, peaks: dict[str, Peak]) -> str:
    """Without bf16 instructions autocast only emulates them, slowly, so it is not even tried."""
    if len(peaks) == 1:
        return "fp32"
    trial = replace(runner, timed_steps=min(runner.timed_steps, 10))
    return max(peaks, key=lambda precision: trial.pytorch(precision, 0).target_tokens_per_second)


def table_row(name: str, runs: list[Run], cost: Cost, peak: Peak) -> dict[str, str]:
    speeds = [run.target_tokens_per_second for run in runs]
    gflops = median(run.gflops(cost) for run in runs)
    return {
        "Training": name,
        "Target tokens a second": report.median_and_range(speeds, ",.0f"),
        "GFLOP/s": f"{gflops:.0f}",
        "Share of peak": f"{gflops / peak.gflops:.0%}",
        "Peak memory": report.peak_memory(runs),
    }


def compare(runner: Runner, rounds: int) -> None:
    peaks = [runner.peaks()]
    regard_precision = "bf16" if "bf16" in peaks[0] else "fp32"
    pytorch_precision = faster_pytorch_precision(runner, peaks[0])

    regard: list[Run] = []
    pytorch: list[Run] = []
    for round_number in range(1, rounds + 1):
        run, cost = runner.regard("--preset reference", seed=round_number)
        report.progress(round_number, "Regard", run)
        regard.append(run)
        pytorch.append(runner.pytorch(pytorch_precision, seed=round_number))
        report.progress(round_number, "PyTorch", pytorch[-1])
        peaks.append(runner.peaks())
        # Not exactly equal: nn.LSTM has two biases where one would do.
        if not math.isclose(run.weights, pytorch[-1].weights, rel_tol=1e-3):
            sys.exit(f"The models differ: {run.weights} weights against {pytorch[-1].weights}")

    best = {p: max((peak[p] for peak in peaks), key=lambda peak: peak.gflops) for p in peaks[0]}
    peak = max(best.values(), key=lambda peak: peak.gflops)
    ratios = [
        ours.target_tokens_per_second / theirs.target_tokens_per_second
        for ours, theirs in zip(regard, pytorch, strict=True)
    ]
    report.print_conditions(runner, rounds)
    report.print_table(
        [
            table_row(f"Regard, {regard_precision}", regard, cost, peak),
            table_row(f"PyTorch {version('torch')}, {pytorch_precision}", pytorch, cost, peak),
        ]
    )
    print(f"\nRegard trains at {report.median_and_range(ratios, '.2f')} times PyTorch's speed.")
    for precision, peak in best.items():
        print(f"Peak in {precision}, with {peak.instructions}: {peak.gflops:.0f} GFLOP/s.")
