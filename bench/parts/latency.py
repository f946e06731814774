"""How long Regard keeps a caller waiting for one line, through pipes."""

import gzip
import os
import subprocess
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from itertools import islice
from pathlib import Path
from statistics import median

from common import report
from common.processes import Command, failure
from common.rounds import take_turns
from common.workbench import CHARACTERS, Workbench

STARTS = 10
WORDS = 1000
WORD_STRIDE = 97  # the dictionary is in alphabetical order


@contextmanager
def translating(bench: Workbench, model: Path, flags: str) -> Iterator[Callable[[bytes], None]]:
    """Starts Regard, and gives a function that sends it a line and waits for the answer."""
    flags += f" --threads {bench.threads}"
    command: Command = [bench.regard, "translate", "--model", model, *flags.split()]
    messages, pipe = bench.scratch / "messages", subprocess.PIPE
    with (
        messages.open("w") as stderr,
        subprocess.Popen(command, stdin=pipe, stdout=pipe, stderr=stderr) as process,
    ):

        def ask(line: bytes) -> None:
            assert process.stdin and process.stdout
            # Unbuffered, so that nothing is left to flush into a pipe that has closed.
            with suppress(BrokenPipeError):
                os.write(process.stdin.fileno(), line + b"\n")
            if not process.stdout.readline():
                process.wait()
                raise failure(command, messages.read_text())

        yield ask


def milliseconds_since(start: float) -> float:
    return 1000 * (time.perf_counter() - start)


def first_line(bench: Workbench) -> Callable[[int], float]:
    model, sentences = bench.int8_model, bench.test_text[0].read_bytes().splitlines()[:STARTS]

    def once(sentence: bytes) -> float:
        start = time.perf_counter()
        with translating(bench, model, "--shortlist") as ask:
            ask(sentence)
            return milliseconds_since(start)

    return lambda _round: round(median(map(once, sentences)), 3)


def one_word(bench: Workbench, cmudict: Path) -> Callable[[int], float]:
    # Enough training for the outputs to have their proper lengths.
    runner = bench.runner([cmudict], warmup=100, steps=500)
    runner.regard(CHARACTERS, seed=1)
    with gzip.open(cmudict) as rows:
        words = [row.split(b"\t")[0] for row in islice(rows, 0, WORDS * WORD_STRIDE, WORD_STRIDE)]

    def measure_round(_round: int) -> float:
        times = []
        with translating(bench, runner.last_model, "--beam-size 1") as ask:
            ask(words[0])  # which waits for the model to load
            for word in words:
                start = time.perf_counter()
                ask(word)
                times.append(milliseconds_since(start))
        return round(median(times), 3)

    return measure_round


def measure(bench: Workbench) -> str:
    waits = {"Process start to the first line, int8 reference model, beam of 5": first_line(bench)}
    each = f"the median of {STARTS} starts, with the files in the page cache"
    if bench.cmudict:
        waits["One word through a loaded character model, greedy"] = one_word(bench, bench.cmudict)
        each += f", and of {WORDS:,} words' round trips over pipes"
    rounds = bench.rounds or 5
    rows = [
        {"Wait": name, "Milliseconds": report.median_and_range(times, ".2f")}
        for name, times in take_turns(waits, rounds).items()
    ]
    return report.section(report.paragraph(bench.conditions(rounds, each)), report.table(rows))
