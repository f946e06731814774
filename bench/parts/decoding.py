"""Beam search on a file, in Regard and its peers, all with the same weights."""

import json
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from common import report
from common.processes import Command, execute
from common.rounds import ratios, take_turns
from common.workbench import NO_OPENNMT, Workbench

SEARCH = "--beam-size 5 --length-penalty 1 --max-length-ratio 3 --max-length-margin 10"
TRIAL_LINES = 256
OPENNMT_SEARCH = "OpenNMT-py stops when its top hypothesis ends, so some of its outputs differ."


@dataclass(frozen=True)
class Decoded:
    seconds: float
    peak_memory_bytes: int

    def __str__(self) -> str:
        return f"{self.seconds:.2f} s"


@dataclass(frozen=True)
class Decoder:
    program: Command
    model: Path
    threads: int
    times_itself: bool = False

    def command(self, source: Path) -> Command:
        flags = f"{SEARCH} --threads {self.threads}"
        return [*self.program, "--model", self.model, "--input", source, *flags.split()]

    def translate(self, source: Path, output: Path) -> Decoded:
        output.unlink(missing_ok=True)
        done = execute([*self.command(source), "--output", output], self.threads)
        seconds = json.loads(done.output)["seconds"] if self.times_itself else done.seconds
        return Decoded(seconds, done.peak_memory_bytes)


def regard(bench: Workbench, model: Path, flags: str) -> Decoder:
    return Decoder([bench.regard, "translate", *flags.split()], model, bench.threads)


def at_its_best(
    bench: Workbench, name: str, script: Command, model: Path, precisions: list[str]
) -> dict[str, Decoder]:
    trial = Decoder([*script, "--precision", *precisions], model, bench.threads)
    command = [*trial.command(bench.test_text[0]), "--trial", str(TRIAL_LINES)]
    best = json.loads(execute(command, bench.threads).output)
    precision, batch_size = best["precision"], str(best["batch_size"])
    program = [*script, "--precision", precision, "--batch-size", batch_size]
    decoder = Decoder(program, model, bench.threads, times_itself=True)
    return {f"{name}, {precision}, batches of {batch_size}": decoder}


def contenders(bench: Workbench) -> dict[str, Decoder]:
    fp32, int8 = bench.reference_model, bench.int8_model
    decoders = {
        "Regard, int8, shortlist": regard(bench, int8, "--shortlist"),
        "Regard, int8": regard(bench, int8, "--no-shortlist"),
        "Regard, fp32": regard(bench, fp32, "--no-shortlist --precision fp32"),
    }
    script = bench.pytorch.command("pytorch_translate")
    for precisions in ([bench.best_precision, "int8"], [*bench.instructions]):
        decoders |= at_its_best(bench, bench.pytorch.name, script, fp32, precisions)
    if opennmt := bench.opennmt:
        converted = bench.scratch / "opennmt.pt"
        execute([*opennmt.command("opennmt_model"), "--model", fp32, "--output", converted], 1)
        script = opennmt.command("opennmt_translate")
        decoders |= at_its_best(bench, opennmt.name, script, converted, ["fp32", "int8"])
    return decoders


def bleu(bench: Workbench, output: Path) -> float:
    files: Command = ["--input", output, "--reference", bench.test_text[1]]
    flags = "--metrics bleu --tokenize none --format json"
    scores = execute([bench.regard, "evaluate", *files, *flags.split()], 1).output
    return float(json.loads(scores)[0]["score"])


def measure(bench: Workbench) -> str:
    decoders, rounds = contenders(bench), bench.rounds or 3
    source = bench.test_text[0]
    lines = source.read_bytes().count(b"\n")
    outputs = {name: bench.scratch / f"output-{i}" for i, name in enumerate(decoders)}

    def turn(name: str, _round: int) -> Decoded:
        return decoders[name].translate(source, outputs[name])

    runs = take_turns({name: partial(turn, name) for name in decoders}, rounds)
    speeds = {name: [lines / run.seconds for run in runs[name]] for name in runs}
    first = next(iter(runs))

    def row(name: str) -> report.Row:
        lead = report.median_and_range(ratios(speeds[first], speeds[name]), ".2f")
        return {
            "Beam of 5": name,
            "Sentences a second": report.median_and_range(speeds[name], ",.0f"),
            "The first row is faster by": "" if name == first else lead,
            "Peak memory": report.peak_memory(run.peak_memory_bytes for run in runs[name]),
            "Model file": f"{decoders[name].model.stat().st_size / 1e6:.1f} MB",
            "BLEU": f"{bleu(bench, outputs[name]):.2f}",
        }

    return report.section(
        report.paragraph(
            bench.conditions(rounds, f"{lines:,} sentences of Multi30k's test 2016"),
            "Regard's time is that of its whole process. A peer's leaves out its imports, loading "
            "and warm-up, and its precision and batch size won a short trial. If int8 won, "
            "PyTorch's best in floating point is shown too.",
            OPENNMT_SEARCH if bench.opennmt else NO_OPENNMT,
        ),
        report.table([row(name) for name in runs]),
    )
