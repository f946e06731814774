"""The program, with one model, on lines in memory."""

import gzip
import json
import subprocess
import tempfile
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from common import data_sets

Pairs = tuple[list[str], list[str]]


def read_lines(path: Path) -> list[str]:
    content = gzip.decompress(path.read_bytes()) if path.suffix == ".gz" else path.read_bytes()
    return content.decode().removesuffix("\n").split("\n")


def read_table(path: Path) -> Pairs:
    rows = [line.split("\t") for line in read_lines(path)]
    return [row[0] for row in rows], [row[1] for row in rows]


def as_file(lines: list[str]) -> bytes:
    return "".join(f"{line}\n" for line in lines).encode()


def run(words: Sequence[str | Path], lines: list[str]) -> list[str]:
    command = [data_sets.BUILD / "bin/regard", *words]
    done = subprocess.run(command, input=as_file(lines), capture_output=True, check=False)
    if done.returncode != 0:
        raise SystemExit(done.stderr.decode())
    return done.stdout.decode().split("\n")[:-1]


@dataclass(frozen=True)
class Program:
    model: Path

    def train(self, train: list[Path], valid: list[Path], minutes: float) -> None:
        if not self.model.exists():
            limits = ["--max-time", data_sets.time_allowed(minutes), "--threads", "1"]
            run(["train", "--train", *train, "--valid", *valid, "--model", self.model, *limits], [])

    def texts(
        self, lines: list[str], *flags: str, terms: Sequence[tuple[str, str]] = ()
    ) -> list[str]:
        given = ["--terms", *(side for term in terms for side in term)] if terms else []
        return run(["translate", "--model", self.model, *flags, *given], lines)

    def best(self, lines: list[str]) -> list[dict[str, Any]]:
        return [
            json.loads(line)["hypotheses"][0] for line in self.texts(lines, "--format", "jsonl")
        ]

    def score(self, outputs: list[str], references: list[str], metric: str, *flags: str) -> float:
        with tempfile.NamedTemporaryFile() as file:
            Path(file.name).write_bytes(as_file(references))
            words = ["evaluate", "--reference", file.name, "--metrics", metric, "--format", "json"]
            return float(json.loads("".join(run([*words, *flags], outputs)))[0]["score"])

    def links(self, pairs: Pairs, train: list[Path]) -> list[str]:
        """With no model."""
        rows = [f"{source}\t{target}" for source, target in zip(*pairs, strict=True)]
        return run(["align", "--input", "-", "--table-format", "tsv", "--train", *train], rows)
