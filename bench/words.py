#!/usr/bin/env python3
"""Measures models of words, but for their accuracy, which is quality.py's to measure."""

import argparse
import json
import random
import statistics
import tempfile
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from common import data_sets
from peers.word_peers import Phonetisaurus, Yoyodyne
from probes.program import Program, read_lines, read_table, run

ONE_CORE = ("--threads", "1")


def print_confidence(folder: Path, split: str) -> None:
    """The gap between mean confidence and the share that is right, in each fifth of outputs."""
    families: dict[str, list[list[tuple[float, bool]]]] = {}
    for name, task in data_sets.all_tasks().items():
        model = folder / f"{name}.regard"
        if task.metric == "bleu" or not model.exists():
            continue
        right: dict[str, set[str]] = {}
        for line in read_lines(Path(getattr(task, split)[0])):
            word, answer, *tags = line.split("\t")
            right.setdefault("\t".join([word, *tags]), set()).add(answer)
        found = zip(Program(model).best(list(right)), right.values(), strict=True)
        trials = sorted((best["confidence"], best["text"] in answers) for best, answers in found)
        families.setdefault(name.split("-")[0], []).append(trials)

    def gaps(trials: list[tuple[float, bool]]) -> list[float]:
        fifths = (trials[n * len(trials) // 5 : (n + 1) * len(trials) // 5] for n in range(5))
        return [abs(statistics.mean(sure - is_right for sure, is_right in part)) for part in fifths]

    print("| Data | Models | Least sure fifth | 2nd | 3rd | 4th | Surest | Mean |")
    print("|---|" + "---:|" * 7)
    for name, models in (families | {"All": [m for ms in families.values() for m in ms]}).items():
        means = [statistics.mean(each) for each in zip(*map(gaps, models), strict=True)]
        cells = " | ".join(f"{gap:.3f}" for gap in [*means, statistics.mean(means)])
        print(f"| {name} | {len(models)} | {cells} |")


def new_words(known: list[str], count: int) -> list[str]:
    """The first half of one word and the second of another."""
    draw, words, taken = random.Random(1), dict[str, None](), set(known)
    while len(words) < count:
        one, other = draw.sample(known, 2)
        word = one[: len(one) // 2 + 1] + other[len(other) // 2 + 1 :]
        if word not in taken:
            words[word] = None
    return list(words)


def seconds_of(work: Callable[[], object]) -> float:
    began = time.perf_counter()
    work()
    return time.perf_counter() - began


def print_english(folder: Path, minutes: float) -> None:
    lexicon = data_sets.data_folder() / "cmudict/cmudict.dict.gz"
    whole, small = folder / "english.regard", folder / "english-int8.regard"
    if not whole.exists():
        time_allowed = ["--max-time", data_sets.time_allowed(minutes)]
        data_sets.regard("train", "--train", lexicon, "--model", whole, *time_allowed, *ONE_CORE)
    data_sets.regard("quantize", "--model", whole, "--output", small, "--overwrite")
    known = [word for line in read_lines(lexicon) if (word := line.split()[0]).isalpha()]
    words = new_words(known, 30_000)
    seconds = statistics.median(
        seconds_of(lambda: Program(small).texts(words, "--beam-size", "1", *ONE_CORE))
        for _ in range(5)
    )
    outcome = json.loads(data_sets.regard("info", "--model", whole, "--format", "json"))["outcome"]
    print(f"{small.stat().st_size / 1e6:.2f} MB, {len(words) / seconds:.0f} words a second")
    print(f"Word error on the held-out words: {outcome['valid-word-error']}")


@dataclass(frozen=True)
class Regard:
    folder: Path
    flags: tuple[str, ...] = ()

    def train(self, train: Path, valid: Path, seconds: int) -> None:
        files: data_sets.Words = ["--train", train, "--valid", valid, "--model", self.folder / "m"]
        run(["train", *files, *(self.flags or ["--max-time", f"{seconds}s"]), *ONE_CORE], [])

    def answer(self, words: list[str]) -> list[str]:
        return Program(self.folder / "m").texts(words, "--beam-size", "1", *ONE_CORE)


System = Regard | Phonetisaurus | Yoyodyne
SYSTEMS: dict[str, Callable[[Path], System]] = {
    "Regard": Regard,
    "Regard, one member": lambda folder: Regard(folder, ("--members", "1")),
    "Phonetisaurus": Phonetisaurus,
    "yoyodyne, soft attention": lambda folder: Yoyodyne(
        folder, "SoftAttentionLSTMModel", {"label_smoothing": 0.1}
    ),
    "yoyodyne, hard monotonic attention": lambda folder: Yoyodyne(
        folder, "HardAttentionLSTMModel", {"enforce_monotonic": True, "attention_context": 1}
    ),
}


def row_of(system: System, task: data_sets.Task, seconds: int) -> str:
    """The speed leaves out the program's start, which is the time of a call with one word."""
    train, valid, test = (Path(split[0]) for split in (task.train, task.valid, task.test))
    trained = seconds_of(lambda: system.train(train, valid, seconds))
    errors = []
    for words, phones in map(read_table, (valid, test)):
        wrong = [said != right for said, right in zip(system.answer(words), phones, strict=True)]
        errors.append(f"{100 * statistics.mean(wrong):.0f}")
    many = new_words(read_table(train)[0], 10_000)
    busy = seconds_of(lambda: system.answer(many)) - seconds_of(lambda: system.answer(many[:1]))
    return f"{' | '.join(errors)} | {trained:.0f} | {len(many) / busy:,.0f}"


def print_peers(language: str, seconds: int, only: str) -> None:
    print(
        "| System | Validation | Test | Training, s | Words a second |\n|---|---:|---:|---:|---:|"
    )
    for name, make in SYSTEMS.items():
        with tempfile.TemporaryDirectory() as folder:
            if only in name:
                row = row_of(
                    make(Path(folder)), data_sets.all_tasks()[f"g2p800-{language}"], seconds
                )
                print(f"| {name} | {row} |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--folder", type=Path, default=data_sets.BUILD / "quality")
    parts = parser.add_subparsers(dest="part", required=True)
    confidence = parts.add_parser("confidence", help="of the models that quality.py left")
    confidence.add_argument("--split", choices=["valid", "test"], default="test")
    english = parts.add_parser("english", help="the size and speed of a model of all of CMUdict")
    english.add_argument("--minutes", type=float, default=16, help="of one core without bf16")
    peers = parts.add_parser("peers", help="run this one with scripts/python --words")
    peers.add_argument("--language", choices=data_sets.SMALL_G2P, default="ita")
    peers.add_argument("--seconds", type=int, default=90, help="for each network's training")
    peers.add_argument(
        "--only", default="", metavar="TEXT", help="the systems with this in their names"
    )
    flags = parser.parse_args()
    flags.folder.mkdir(parents=True, exist_ok=True)
    if flags.part == "confidence":
        print_confidence(flags.folder, flags.split)
    elif flags.part == "english":
        print_english(flags.folder, flags.minutes)
    else:
        print_peers(flags.language, flags.seconds, flags.only)


if __name__ == "__main__":
    main()
