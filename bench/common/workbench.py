"""What the benchmark's parts share: programs, text and models, each made when first wanted."""

import gzip
import json
import platform
import re
import subprocess
import sys
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from importlib.metadata import version
from pathlib import Path

from common import report
from common.processes import Command, execute, failure
from common.runs import Runner

ROOT = Path(__file__).resolve().parents[2]

REFERENCE = "--preset reference"
CHARACTER_SIZES = "--embedding-size 64 --hidden-size 128"
CHARACTERS = f"{REFERENCE} --source-tokens char {CHARACTER_SIZES}"

NO_OPENNMT = "OpenNMT-py could not be installed, and is left out."


@dataclass(frozen=True)
class Peak:
    instructions: str
    gflops: float


@dataclass(frozen=True)
class Peer:
    name: str
    python: str

    def command(self, module: str) -> Command:
        """Runs a module of bench/peers."""
        return ["env", f"PYTHONPATH={ROOT / 'bench'}", self.python, "-m", f"peers.{module}"]


def multi30k_files(folder: Path, split: str) -> list[Path]:
    return [folder / f"{split}.lc.norm.tok.{language}.gz" for language in ("en", "de")]


def processor_name() -> str:
    cpuinfo = Path("/proc/cpuinfo")
    named = re.search(r"model name\s*: (.*)", cpuinfo.read_text()) if cpuinfo.exists() else None
    return named[1].strip() if named else platform.machine()


@dataclass(frozen=True)
class Workbench:
    build: Path
    scratch: Path
    multi30k: Path
    cmudict: Path | None
    threads: int
    # Each of these is None unless it was given on the command line.
    model: Path | None
    release: Path | None
    student: Path | None
    rounds: int | None
    steps: int | None
    warmup: int | None
    lines: int | None

    @property
    def regard(self) -> Path:
        return self.build / "bin/regard"

    @cached_property
    def pytorch(self) -> Peer:
        return Peer(f"PyTorch {version('torch')}", sys.executable)

    @cached_property
    def opennmt(self) -> Peer | None:
        ask = "import sys, onmt; print(onmt.__version__, sys.executable)"
        command: Command = [ROOT / "scripts/python", "--opennmt", "-c", ask]
        answer = subprocess.run(command, stdout=subprocess.PIPE, text=True)
        if answer.returncode != 0:
            print(NO_OPENNMT, file=sys.stderr)
            return None
        release, python = answer.stdout.splitlines()[-1].split(maxsplit=1)
        return Peer(f"OpenNMT-py {release}", python)

    def measure_peaks(self) -> dict[str, Peak]:
        """By precision; there is one for bf16 only if the processor has it."""
        measured = json.loads(execute([self.build / "bin/regard_peak"], self.threads).output)
        return {precision: Peak(**peak) for precision, peak in measured.items()}

    @cached_property
    def instructions(self) -> dict[str, str]:
        """For each precision that the processor has."""
        return {precision: peak.instructions for precision, peak in self.measure_peaks().items()}

    @property
    def best_precision(self) -> str:
        return "bf16" if "bf16" in self.instructions else "fp32"

    @cached_property
    def regard_precision(self) -> str:
        """What `--precision auto` comes to."""
        (self.scratch / "pair.tsv").write_text("ab\tba\n")
        files: Command = ["--train", self.scratch / "pair.tsv", "--model", self.scratch / "pair"]
        command: Command = [self.regard, "train", *files, "--max-steps", "1", "--overwrite"]
        said = subprocess.run(command, capture_output=True, text=True, check=True).stderr
        return str(re.findall(r"Machine: .*, (\w+), \d+ thread", said)[0])

    def conditions(self, rounds: int, each: str) -> str:
        return (
            f"{processor_name()} with {self.instructions[self.best_precision]}, "
            f"{report.counted(self.threads, 'thread')}. Medians (and ranges) of "
            f"{report.counted(rounds, 'interleaved round')}, each of {each}."
        )

    def runner(self, text: Sequence[Path], warmup: int, steps: int) -> Runner:
        return Runner(
            self.regard,
            text,
            self.scratch,
            self.threads,
            self.warmup or warmup,
            self.steps or steps,
        )

    @property
    def training_text(self) -> list[Path]:
        return multi30k_files(self.multi30k, "train")

    @cached_property
    def test_text(self) -> list[Path]:
        """Test 2016's English and German, unpacked."""
        unpacked = []
        for packed in multi30k_files(self.multi30k, "test_2016_flickr"):
            lines = gzip.decompress(packed.read_bytes()).splitlines(keepends=True)
            unpacked.append(self.scratch / packed.stem)
            unpacked[-1].write_bytes(b"".join(lines[: self.lines]))
        return unpacked

    @cached_property
    def reference_model(self) -> Path:
        if self.model:
            return self.model
        model = self.build / "bench/reference.regard"
        if not model.exists():
            print(f"Training {model}, once. --model names one that you have.", file=sys.stderr)
            model.parent.mkdir(exist_ok=True)
            # It gets its name when it is whole, and an interrupted run carries on.
            unfinished = model.with_stem("unfinished")
            valid = multi30k_files(self.multi30k, "val")
            text: Command = ["--train", *self.training_text, "--valid", *valid]
            flags = f"{REFERENCE} --resume --threads {self.threads}".split()
            command: Command = [self.regard, "train", "--model", unfinished, *text, *flags]
            if subprocess.run(command, stdout=sys.stderr).returncode != 0:
                raise failure(command, "")
            unfinished.rename(model)
            unfinished.with_suffix(".regard.checkpoint").unlink(missing_ok=True)
        return model

    @cached_property
    def int8_model(self) -> Path:
        model = self.scratch / "int8.regard"
        command: Command = ["quantize", "--model", self.reference_model, "--output", model]
        execute([self.regard, *command], self.threads)
        return model
