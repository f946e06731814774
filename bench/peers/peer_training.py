"""What the peers' trainers share: the workload, and flags and a log like `regard train`'s."""

import argparse
import gzip
import json
import time
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

EMBEDDING_SIZE = 256
HIDDEN_SIZE = 512
MIN_COUNT = 2
DROPOUT = 0.3
LABEL_SMOOTHING = 0.1
BATCH_SIZE = 64
LEARNING_RATE = 0.002
CLIP = 5.0

Side = list[list[str]]


@dataclass(frozen=True)
class TransformerSizes:
    layers: int
    size: int
    inner_size: int
    heads: int
    dropout: float


TINY = TransformerSizes(4, 128, 256, 4, 0.25)  # as the preset transformer-tiny


def make_parser(description: str | None) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("--train", type=Path, nargs="+", required=True, metavar="FILE.gz")
    parser.add_argument("--log", type=Path, required=True)
    for flag in ("--log-every", "--max-steps", "--threads", "--seed"):
        parser.add_argument(flag, type=int, required=True)
    parser.add_argument("--batch-size", type=int, default=BATCH_SIZE)
    return parser


def read_sides(paths: list[Path]) -> list[Side]:
    """Two files of words, or one table of letters and phones."""
    files = [gzip.decompress(path.read_bytes()).decode().splitlines() for path in paths]
    if len(files) == 2:
        return [[line.split() for line in lines] for lines in files]
    rows = [line.split("\t") for line in files[0]]
    return [[list(word) for word, _ in rows], [phones.split() for _, phones in rows]]


def vocabulary(side: Side) -> list[str]:
    counts = Counter(token for sentence in side for token in sentence)
    return [token for token, count in counts.most_common() if count >= MIN_COUNT]


class SpeedLog:
    def __init__(self, flags: argparse.Namespace, weights: int) -> None:
        self.flags, self.weights = flags, weights
        self.step = self.source_tokens = self.target_tokens = 0
        self.start = self.written_at = time.perf_counter()

    def after_update(self, source_tokens: int, target_tokens: int) -> None:
        """The counts leave out padding, and the target's includes its EOS tokens."""
        self.step += 1
        self.source_tokens += source_tokens
        self.target_tokens += target_tokens
        if self.step % self.flags.log_every != 0 and self.step != self.flags.max_steps:
            return
        now = time.perf_counter()
        line = {
            "step": self.step,
            "seconds": now - self.start,
            "source_tokens_per_second": self.source_tokens / (now - self.written_at),
            "target_tokens_per_second": self.target_tokens / (now - self.written_at),
            "weights": self.weights,
        }
        with self.flags.log.open("a") as log:
            print(json.dumps(line), file=log)
        self.source_tokens, self.target_tokens, self.written_at = 0, 0, now
