"""Each kind of model at the reference sizes, against the reference model's rate of arithmetic."""

from statistics import median

import report
from flops import Cost
from runs import Run, Runner

REFERENCE = "--preset reference"
REFERENCE_SIZES = "--embedding-size 256 --hidden-size 512 --min-count 2"
REFERENCE_BATCHES = "--batch-size 64 --sort-batches 0"
# Narrow enough to leave out part of a typical sentence.
WINDOW = "--window 4"

MODELS = {
    "reference": REFERENCE,
    "dot score": f"{REFERENCE} --score dot",
    "concat score": f"{REFERENCE} --score concat",
    "location score": f"{REFERENCE} --score location",
    "local-m": f"{REFERENCE} --attention local-m {WINDOW}",
    "local-p": f"{REFERENCE} --attention local-p {WINDOW}",
    "no input feeding": f"{REFERENCE} --no-input-feeding",
    "no attention": f"{REFERENCE} --attention none",
    "GRU": f"{REFERENCE} --cell gru",
    "two layers": f"{REFERENCE} --layers 2",
    "bahdanau": f"--preset bahdanau {REFERENCE_SIZES} {REFERENCE_BATCHES}",
    "encdec": f"--preset encdec {REFERENCE_SIZES} {REFERENCE_BATCHES}",
}


def compare(runner: Runner, rounds: int) -> None:
    runs: dict[str, list[Run]] = {name: [] for name in MODELS}
    costs: dict[str, Cost] = {}
    for round_number in range(1, rounds + 1):
        for name, flags in MODELS.items():
            run, costs[name] = runner.regard(flags, seed=round_number)
            report.progress(round_number, name, run)
            runs[name].append(run)

    gflops = {name: [run.gflops(costs[name]) for run in runs[name]] for name in MODELS}

    def table_row(name: str) -> dict[str, str]:
        shares = [a / b for a, b in zip(gflops[name], gflops["reference"], strict=True)]
        speed = median(run.target_tokens_per_second for run in runs[name])
        return {
            "Model": name,
            "Weights": f"{runs[name][0].weights / 1e6:.1f}M",
            "Target tokens a second": f"{speed:,.0f}",
            "GFLOP/s": f"{median(gflops[name]):.0f}",
            "Share of the reference's rate": report.median_and_range(shares, ".0%"),
            "Peak memory": report.peak_memory(runs[name]),
        }

    report.print_conditions(runner, rounds)
    report.print_table([table_row(name) for name in MODELS])
