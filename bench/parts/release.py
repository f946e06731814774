"""This program beside an earlier release: training, int8 search, a student, and memory."""

import sys
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path

from common import report
from common.processes import Command, execute
from common.rounds import ratios, take_turns
from common.workbench import REFERENCE, Workbench
from parts.decoding import SEARCH, bleu

COPIES = 5  # of the test set, so that starting takes little of the time

# A speed, and the peak memory.
Turn = Callable[[int], tuple[float, int]]


def row(job: str, then: Turn, now: Turn, rounds: int) -> report.Row:
    runs = take_turns({"then": then, "now": now}, rounds)
    (old, old_memory), (new, new_memory) = (zip(*each, strict=True) for each in runs.values())
    return {
        "Job": job,
        "Now, a second": report.median_and_range(new, ",.0f"),
        "Faster by": report.median_and_range(ratios(new, old), ".2f"),
        "Peak memory then": report.peak_memory(old_memory),
        "Memory now": report.peak_memory(new_memory),
    }


def measure(bench: Workbench) -> str:
    if not bench.release:
        sys.exit("--release must name the program to compare with, and --model one that it trained")
    old, new, rounds = bench.release, bench.regard, bench.rounds or 3
    source, lines = bench.scratch / "copies", bench.test_text[0].read_bytes()
    source.write_bytes(lines * COPIES)
    rounded = {old: bench.scratch / "release-int8.regard", new: bench.int8_model}
    execute([old, "quantize", "--model", bench.reference_model, "--output", rounded[old]], 1)
    outputs = {old: bench.scratch / "then", new: bench.scratch / "now"}

    def train(program: Path, seed: int) -> tuple[float, int]:
        runner = replace(bench.runner(bench.training_text, warmup=5, steps=20), program=program)
        run = runner.regard(REFERENCE, seed)[0]
        return run.target_tokens_per_second, run.peak_memory_bytes

    def translate(program: Path, model: Path, flags: str, _round: int) -> tuple[float, int]:
        settings = f"{flags} --threads {bench.threads}".split()
        command: Command = [program, "translate", "--model", model, "--input", source, *settings]
        done = execute(command, bench.threads)
        said = done.output.splitlines(keepends=True)
        outputs[program].write_text("".join(said[: len(said) // COPIES]), "utf-8")
        return len(said) / done.seconds, done.peak_memory_bytes

    def search(program: Path, flag: str) -> Turn:
        return partial(translate, program, rounded[program], f"{SEARCH} {flag}")

    def scored(job: str, then: Turn, now: Turn) -> report.Row:
        timed = row(job, then, now, rounds)
        scores = (f"{bleu(bench, outputs[program]):.2f}" for program in (old, new))
        return timed | {"BLEU then, now": ", ".join(scores)}

    training = row("Training, target tokens", partial(train, old), partial(train, new), rounds)
    rows = [training | {"BLEU then, now": ""}]
    for job, flag in (("int8, sentences", "--no-shortlist"), ("With a shortlist", "--shortlist")):
        rows.append(scored(job, search(old, flag), search(new, flag)))
    if bench.student:
        size = bench.student.stat().st_size / 1e6
        job = f"A student of {size:.1f} MB, against 1.0.0 with a shortlist"
        rows.append(
            scored(job, search(old, "--shortlist"), partial(translate, new, bench.student, ""))
        )
    each = f"20 updates, or of whole processes on {COPIES} copies of Multi30k's test 2016"
    return report.section(report.paragraph(bench.conditions(rounds, each)), report.table(rows))
