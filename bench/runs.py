"""Runs the programs under test, each in a process of its own, and reads what they measured."""

import json
import os
import shlex
import subprocess
import sys
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path
from typing import Any

from flops import Cost, training_cost


@dataclass(frozen=True)
class Run:
    source_tokens_per_second: float
    target_tokens_per_second: float
    peak_memory_bytes: int
    weights: int

    def gflops(self, cost: Cost) -> float:
        source = cost.per_source_token * self.source_tokens_per_second
        target = cost.per_target_token * self.target_tokens_per_second
        return (source + target) / 1e9


@dataclass(frozen=True)
class Peak:
    instructions: str
    gflops: float


@dataclass(frozen=True)
class Runner:
    programs: Path
    data: Path
    scratch: Path
    threads: int
    warmup_steps: int
    timed_steps: int

    def peaks(self) -> dict[str, Peak]:
        """By precision; there is one for bf16 only if the processor has it."""
        measured = json.loads(self._execute([self.programs / "regard_peak"])[0])
        return {precision: Peak(**peak) for precision, peak in measured.items()}

    def regard(self, flags: str, seed: int) -> tuple[Run, Cost]:
        regard, model = self.programs / "regard", self.scratch / "model.regard"
        train: list[str | Path] = [regard, "train", "--model", model, "--overwrite"]
        log, memory = self._train([*train, "--save-every", "24h", *flags.split()], seed)
        info = json.loads(self._execute([regard, "info", "--model", model, "--format", "json"])[0])
        return _after_warmup(log, memory, info["weights"]), training_cost(info["tensors"])

    def pytorch(self, precision: str, seed: int) -> Run:
        script = Path(__file__).with_name("pytorch_train.py")
        log, memory = self._train([sys.executable, script, "--precision", precision], seed)
        return _after_warmup(log, memory, log[-1]["weights"])

    def _train(self, program: Sequence[str | Path], seed: int) -> tuple[list[dict[str, Any]], int]:
        """The log's lines, the first of which covers the warm-up, and the peak memory."""
        log = self.scratch / "log.jsonl"
        log.unlink(missing_ok=True)
        text = [self.data / f"train.lc.norm.tok.{language}.gz" for language in ("en", "de")]
        flags = (
            f"--threads {self.threads} --seed {seed} --log-every {self.warmup_steps} "
            f"--max-steps {self.warmup_steps + self.timed_steps}"
        )
        _, memory = self._execute([*program, "--train", *text, "--log", log, *flags.split()])
        return [json.loads(line) for line in log.read_text().splitlines()], memory

    def _execute(self, command: Sequence[str | Path]) -> tuple[str, int]:
        """The command's output, and its peak resident memory in bytes."""
        output, messages = self.scratch / "output", self.scratch / "messages"
        environment = os.environ | {"OMP_NUM_THREADS": str(self.threads)}
        with output.open("w") as stdout, messages.open("w") as stderr:
            process = subprocess.Popen(command, stdout=stdout, stderr=stderr, env=environment)
            _, status, usage = os.wait4(process.pid, 0)
        process.returncode = os.waitstatus_to_exitcode(status)
        if process.returncode != 0:
            sys.exit(f"This failed: {shlex.join(map(str, command))}\n{messages.read_text()}")
        return output.read_text(), usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024)


def _after_warmup(log: list[dict[str, Any]], peak_memory_bytes: int, weights: int) -> Run:
    def mean_over_time(key: str) -> float:
        total = sum(b[key] * (b["seconds"] - a["seconds"]) for a, b in pairwise(log))
        return float(total / (log[-1]["seconds"] - log[0]["seconds"]))

    return Run(
        source_tokens_per_second=mean_over_time("source_tokens_per_second"),
        target_tokens_per_second=mean_over_time("target_tokens_per_second"),
        peak_memory_bytes=peak_memory_bytes,
        weights=weights,
    )
