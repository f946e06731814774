#!/usr/bin/env python3
"""Times the Transformer: training beside PyTorch and Marian, and search beside CTranslate2."""

import argparse
import json
import sys
import tempfile
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from common import data_sets, report
from common.processes import Command, execute
from common.rounds import ratios, take_turns
from common.runs import Run, Runner
from common.workbench import ROOT, Peer
from probes.program import as_file, read_lines

PROGRAM = data_sets.BUILD / "bin/regard"
# Words, since every peer reads those alike.
WORDS = "--tokens word --min-count 2 --no-share-embeddings"
BATCH = "--batch-size 128"
BATCH_SIZES = (12, 32, 64, 128)
LONGEST = 100


def other_peers() -> Peer:
    ask = [ROOT / "scripts/python", "--transformer", "-c", "import sys; print(sys.executable)"]
    return Peer("", execute([*map(str, ask)], 1).output.strip())


def speed_table(heading: str, unit: str, speeds: dict[str, list[float]]) -> str:
    first = next(iter(speeds.values()))
    return report.table(
        [
            {
                heading: name,
                unit: report.median_and_range(own, ",.0f"),
                "Regard is faster by": report.median_and_range(ratios(first, own), ".2f"),
            }
            for name, own in speeds.items()
        ]
    )


def time_training(flags: argparse.Namespace, scratch: Path) -> str:
    text = [Path(side) for side in data_sets.multi30k("de").train]
    runner = Runner(PROGRAM, text, scratch, flags.threads, flags.steps // 4, flags.steps)
    shared = f"{BATCH} --precision {flags.precision}"
    pytorch = Peer("PyTorch", sys.executable).command("pytorch_transformer")
    marian = other_peers().command("marian_train")
    contenders: dict[str, Callable[[int], Run]] = {
        "Regard": lambda seed: runner.regard(
            f"--preset transformer-tiny --clip 5 {WORDS} {shared}", seed
        )[0],
        "PyTorch": partial(runner.peer, [*pytorch, *shared.split()]),
        "Marian": partial(runner.peer, [*marian, *BATCH.split()]),
    }
    runs = take_turns(contenders, flags.rounds)
    speeds = {name: [run.target_tokens_per_second for run in runs[name]] for name in runs}
    return speed_table(f"Training, {runner}", "Target tokens a second", speeds)


@dataclass(frozen=True)
class Search:
    """Each method gives the seconds for each batch size, less those of starting."""

    model: Path
    source: Path
    threads: int
    beam: int
    length: int | None  # of every output, with its EOS

    def regard(self, model: Path, sizes: list[int], output: Path) -> dict[int, float]:
        longest = self.length - 1 if self.length else LONGEST
        flags = f"""
            --threads {self.threads} --beam-size {self.beam} --no-shortlist --precision fp32
            --min-length-margin {longest if self.length else 0} --max-output-length {longest}
        """
        command: Command = [PROGRAM, "translate", "--model", model, *flags.split()]
        start = execute([*command, "--input", "/dev/null"], self.threads).seconds
        seconds = {}
        for size in sizes:
            output.unlink(missing_ok=True)
            files: Command = ["--input", self.source, "--output", output]
            done = execute([*command, *files, "--batch-size", str(size)], self.threads)
            seconds[size] = done.seconds - start
        return seconds

    def ctranslate2(self, precision: str, sizes: list[int], output: Path) -> dict[int, float]:
        flags = f"""
            --threads {self.threads} --beam-size {self.beam} --precision {precision}
            --shortest {self.length or 1} --longest {self.length or LONGEST}
            --batch-size {" ".join(map(str, sizes))}
        """
        files: Command = ["--model", self.model, "--input", self.source, "--output", output]
        command = [*other_peers().command("ctranslate2_translate"), *files, *flags.split()]
        return {int(size): taken for size, taken in json.loads(execute(command, 1).output).items()}


def time_search(flags: argparse.Namespace, scratch: Path) -> str:
    lines = read_lines(Path(data_sets.multi30k("de").test[0]))[: flags.lines]
    source, int8, ours, theirs = (scratch / name for name in ("in", "int8.regard", "a", "b"))
    source.write_bytes(as_file(lines))
    data_sets.regard("quantize", "--model", flags.model, "--output", int8)

    def speed(run: Callable[[list[int]], dict[int, float]], size: int, _round: int) -> float:
        return len(lines) / run([size])[size]

    blocks = []
    for beam in (4, 1):
        search = Search(flags.model, source, flags.threads, beam, flags.length)
        contenders: dict[str, Callable[[int], float]] = {}
        for name, run in {
            "Regard": partial(search.regard, int8, output=ours),
            "CTranslate2": partial(search.ctranslate2, "int8", output=theirs),
        }.items():
            trial = run(list(BATCH_SIZES))
            size = min(trial, key=trial.__getitem__)
            contenders[f"{name}, batches of {size}"] = partial(speed, run, size)
        speeds = take_turns(contenders, flags.rounds)
        blocks.append(speed_table(f"int8, beam of {beam}", "Sentences a second", speeds))
    if not flags.length:
        search.regard(flags.model, [32], ours)
        search.ctranslate2("float32", [32], theirs)
        same = sum(a == b for a, b in zip(read_lines(ours), read_lines(theirs), strict=True))
        blocks.append(f"In fp32, {same} of {len(lines)} greedy outputs are the same.")
    return report.section(*blocks)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--threads", type=int, default=2)
    parser.add_argument("--rounds", type=int, default=3)
    parts = parser.add_subparsers(required=True)
    training = parts.add_parser("training", help="the tiny size, on tokenised Multi30k")
    training.add_argument("--steps", type=int, default=40)
    training.add_argument("--precision", choices=["fp32", "bf16"], default="fp32")
    training.set_defaults(measure=time_training)
    search = parts.add_parser("search", help="Multi30k's test 2016, with the same weights")
    search.add_argument("model", type=Path, help=f"a Transformer that was trained with {WORDS}")
    search.add_argument("--lines", type=int, default=1000)
    search.add_argument("--length", type=int, help="of every output, for a model that is untrained")
    search.set_defaults(measure=time_search)
    flags = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        print(flags.measure(flags, Path(scratch)))


if __name__ == "__main__":
    main()
