"""Each kind of model at the reference sizes, against the reference model's rate of arithmetic."""

from functools import partial
from statistics import median

from common import report
from common.flops import Cost
from common.rounds import ratios, take_turns
from common.runs import Run
from common.workbench import REFERENCE, Workbench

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


def measure(bench: Workbench) -> str:
    runner, rounds = bench.runner(bench.training_text, warmup=2, steps=10), bench.rounds or 3
    costs: dict[str, Cost] = {}

    def train(name: str, seed: int) -> Run:
        run, costs[name] = runner.regard(MODELS[name], seed)
        return run

    runs = take_turns({name: partial(train, name) for name in MODELS}, rounds)
    gflops = {name: [run.gflops(costs[name]) for run in runs[name]] for name in MODELS}

    def row(name: str) -> report.Row:
        shares = ratios(gflops[name], gflops["reference"])
        speed = median(run.target_tokens_per_second for run in runs[name])
        return {
            "Model": name,
            "Weights": f"{runs[name][0].weights / 1e6:.1f}M",
            "Target tokens a second": f"{speed:,.0f}",
            "GFLOP/s": f"{median(gflops[name]):.0f}",
            "Share of the reference's rate": report.median_and_range(shares, ".0%"),
            "Peak memory": report.peak_memory(run.peak_memory_bytes for run in runs[name]),
        }

    conditions = report.paragraph(bench.conditions(rounds, str(runner)))
    return report.section(conditions, report.table([row(name) for name in MODELS]))
