"""Short runs of training, and the speeds that their logs give."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path
from typing import Any

from common.flops import Cost, training_cost
from common.processes import Command, execute
from common.report import counted

# Or glibc gives large tensors back after each update, and their page faults slow PyTorch.
KEEP_MEMORY = (f"MALLOC_MMAP_THRESHOLD_={4 << 30}", f"MALLOC_TRIM_THRESHOLD_={8 << 30}")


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

    def __str__(self) -> str:
        return f"{self.target_tokens_per_second:,.0f} target tokens a second"


@dataclass(frozen=True)
class Runner:
    program: Path
    text: Sequence[Path]  # one table, or a source and a target file
    scratch: Path
    threads: int
    warmup_steps: int
    timed_steps: int

    @property
    def last_model(self) -> Path:
        return self.scratch / "model.regard"

    def regard(self, flags: str, seed: int) -> tuple[Run, Cost]:
        model: Command = ["--model", self.last_model]
        train = [self.program, "train", *model, "--overwrite", "--save-every", "24h"]
        log, memory = self._train([*train, *flags.split()], seed)
        info = json.loads(execute([self.program, "info", *model, "--format", "json"], 1).output)
        return _after_warmup(log, memory, info["weights"]), training_cost(info["tensors"])

    def peer(self, command: Command, seed: int) -> Run:
        """The command takes the flags of peer_training.py."""
        log, memory = self._train(["env", *KEEP_MEMORY, *command], seed)
        return _after_warmup(log, memory, log[-1]["weights"])

    def _train(self, command: Command, seed: int) -> tuple[list[dict[str, Any]], int]:
        """The log's lines, the first of which covers the warm-up, and the peak memory."""
        log = self.scratch / "log.jsonl"
        log.unlink(missing_ok=True)
        flags = (
            f"--threads {self.threads} --seed {seed} --log-every {self.warmup_steps} "
            f"--max-steps {self.warmup_steps + self.timed_steps}"
        )
        command = [*command, "--train", *self.text, "--log", log, *flags.split()]
        memory = execute(command, self.threads).peak_memory_bytes
        return [json.loads(line) for line in log.read_text().splitlines()], memory

    def __str__(self) -> str:
        return f"{counted(self.timed_steps, 'update')} after {self.warmup_steps} of warm-up"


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
