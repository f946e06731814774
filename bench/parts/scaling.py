"""How Regard's speed and memory follow its threads and the size of its input."""

from dataclasses import replace
from functools import partial
from pathlib import Path

from common import report
from common.processes import usable_cores
from common.rounds import ratios, take_turns
from common.runs import Run, Runner
from common.workbench import REFERENCE, Workbench
from parts import decoding
from parts.decoding import Decoded

THREADS = (1, 2, 8)
COPIES = (1, 10)


def repeated(bench: Workbench, file: Path, copies: int) -> Path:
    """Gzipped files can be joined as they are."""
    longer = bench.scratch / f"{copies}-times-{file.name}"
    with longer.open("wb") as output:
        output.writelines([file.read_bytes()] * copies)
    return longer


def by_threads(runner: Runner, rounds: int) -> list[report.Row]:
    def train(threads: int, seed: int) -> Run:
        return replace(runner, threads=threads).regard(REFERENCE, seed)[0]

    runs = take_turns({report.counted(n, "thread"): partial(train, n) for n in THREADS}, rounds)
    speeds = {name: [run.target_tokens_per_second for run in runs[name]] for name in runs}
    one, two, _ = speeds.values()
    return [
        {
            f"Training on {report.counted(usable_cores(), 'core')}": name,
            "Target tokens a second": report.median_and_range(these, ",.0f"),
            "Against one thread": report.median_and_range(ratios(these, one), ".2f"),
            "Against two": report.median_and_range(ratios(these, two), ".2f"),
        }
        for name, these in speeds.items()
    ]


def by_input(bench: Workbench, rounds: int) -> list[report.Row]:
    decoder = decoding.regard(bench, bench.int8_model, "--shortlist")
    lines = bench.test_text[0].read_bytes().count(b"\n")

    def translate(copies: int, _round: int) -> Decoded:
        source = repeated(bench, bench.test_text[0], copies)
        return decoder.translate(source, bench.scratch / "output")

    runs = take_turns({f"{n * lines:,} sentences": partial(translate, n) for n in COPIES}, rounds)
    times = {name: [run.seconds for run in runs[name]] for name in runs}
    shortest = next(iter(times.values()))
    return [
        {
            "Beam of 5, int8, shortlist": name,
            "Seconds": report.median_and_range(times[name], ".2f"),
            "Against the first row": report.median_and_range(ratios(times[name], shortest), ".1f"),
            "Peak memory": report.peak_memory(run.peak_memory_bytes for run in runs[name]),
        }
        for name in runs
    ]


def by_pairs(bench: Workbench, runner: Runner) -> list[report.Row]:
    def row(copies: int) -> report.Row:
        longer = replace(runner, text=[repeated(bench, file, copies) for file in runner.text])
        # The vocabulary must not grow, and sorted batches would differ by the luck of the draw.
        flags = f"{REFERENCE} --min-count {2 * copies} --sort-batches 1"
        return {
            "Training in unsorted batches, one run": f"{copies} x the pairs",
            "Peak memory": report.megabytes(longer.regard(flags, seed=1)[0].peak_memory_bytes),
        }

    return [row(copies) for copies in COPIES]


def measure(bench: Workbench) -> str:
    runner, rounds = bench.runner(bench.training_text, warmup=5, steps=20), bench.rounds or 3
    return report.section(
        report.paragraph(bench.conditions(rounds, f"{runner}, or of one whole process's decoding")),
        report.table(by_threads(runner, rounds)),
        report.table(by_input(bench, rounds)),
        report.table(by_pairs(bench, runner)),
    )
