#!/usr/bin/env python3
"""Races Regard and its peers to a validation score, on a core each, and draws the result."""

import argparse
import json
import shutil
import tempfile
import time
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from common import data_sets
from common.processes import execute
from peers.sentence_peers import MARIAN_RNN, MARIAN_TRANSFORMER, Laps, Marian, OpenNmt
from peers.word_peers import Yoyodyne
from probes.program import as_file, read_lines, read_table
from publishing.learning_chart import Curve, Panel, draw


@dataclass(frozen=True)
class Track:
    title: str
    metric: str
    task: data_sets.Task
    subwords: int = 0  # for the peers

    def side(self, split: data_sets.Words, side: int) -> list[str]:
        lines = read_lines(Path(split[side])) if split[1:] else read_table(Path(split[0]))[side]
        return [line.replace("\t", " ") for line in lines]

    def score(self, outputs: list[str], folder: Path) -> float:
        """One program scores everyone. A word error is turned round, so that more is better."""
        files: data_sets.Words = ["--input", folder / "scored", "--reference", self.task.valid[-1]]
        (folder / "scored").write_bytes(as_file(outputs))
        flags = ["--metrics", self.task.metric, "--tokenize", self.task.tokenize]
        scores = json.loads(data_sets.regard("evaluate", *files, *flags, "--format", "json"))
        score = float(scores[0]["score"])
        return 100 - score if self.task.metric == "word-error" else score


Entrant = Callable[[Track, Path, list[float]], Laps]


def regard(program: Path, track: Track, folder: Path, times: list[float]) -> Laps:
    """Each time is a run of its own, since it settles the network and the schedule."""
    for seconds in times:
        common: data_sets.Words = ["--model", folder / f"{seconds:g}.regard", "--threads", "1"]
        data = ["--train", *track.task.train, "--valid", *track.task.valid]
        taken = execute([program, "train", *data, *common, "--max-time", f"{seconds:g}s"], 1)
        said = execute([program, "translate", *common, "--input", folder / "valid.source"], 1)
        yield taken.seconds, said.output.split("\n")[:-1]


def sentence_peer(peer: Marian | OpenNmt, track: Track, folder: Path, times: list[float]) -> Laps:
    for side, name in enumerate(("train.source", "train.target")):
        (folder / name).write_bytes(as_file(track.side(track.task.train, side)))
    return peer.laps(folder, track.subwords, times)


def yoyodyne(track: Track, folder: Path, times: list[float]) -> Laps:
    for seconds in times:
        place = Path(tempfile.mkdtemp(dir=folder))
        peer = Yoyodyne(place, "SoftAttentionLSTMModel", {"label_smoothing": 0.1})
        began = time.perf_counter()
        peer.train(Path(track.task.train[0]), Path(track.task.valid[0]), int(seconds))
        yield time.perf_counter() - began, peer.answer(track.side(track.task.valid, 0))


def run(entrant: Entrant, track: Track, minutes: list[float], folder: Path) -> None:
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir(parents=True)
    (folder / "valid.source").write_bytes(as_file(track.side(track.task.valid, 0)))
    points = []
    for seconds, outputs in entrant(track, folder, [60 * each for each in minutes]):
        points.append((seconds / 60, track.score(outputs, folder)))
        print(f"{folder.name}: {points[-1][1]:.2f} after {seconds:.0f} s", flush=True)
    (folder / "points.json").write_text(json.dumps(points))


def main() -> None:
    epilog = "Run it with scripts/python --words. It takes two hours; the same command carries on."
    parser = argparse.ArgumentParser(description=__doc__, epilog=epilog)
    parser.add_argument("--release", type=Path, required=True, help="the program of release 1.0.0")
    parser.add_argument("--only", default="", metavar="TEXT", help="the runs with this in a name")
    parser.add_argument("--output", type=Path, default=data_sets.BUILD / "race")
    parser.add_argument("--chart", type=Path, default=data_sets.ROOT / "docs/race.svg")
    flags = parser.parse_args()
    tasks = data_sets.all_tasks()
    tracks = {
        "multi30k": Track("Raw Multi30k to German", "BLEU", tasks["raw-multi30k"], 6000),
        "friulian": Track("Mozilla's strings, to Friulian", "chrF", tasks["friulian"], 2500),
        "dutch": Track("8,000 Dutch pronunciations", "Words right, %", tasks["g2p-dut"]),
    }
    sentences: dict[str, list[float]] = {"multi30k": [2, 5, 10], "friulian": [2, 5, 10]}
    # A name, a colour, how it runs, and its minutes on each track.
    field: list[tuple[str, str, Entrant, dict[str, list[float]]]] = [
        ("Regard", "regard", partial(regard, data_sets.BUILD / "bin/regard"),
         {"multi30k": [1, 3, 10], "friulian": [0.5, 1, 3], "dutch": [0.25, 0.75, 1.5]}),
        ("Regard 1.0.0", "accent", partial(regard, flags.release.resolve()),
         {"multi30k": [1, 4, 20], "friulian": [1, 6], "dutch": [0.5, 3]}),
        ("Marian, Transformer", "green", partial(sentence_peer, MARIAN_TRANSFORMER), sentences),
        ("Marian, RNN", "pink", partial(sentence_peer, MARIAN_RNN), sentences),
        ("OpenNMT-py", "muted", partial(sentence_peer, OpenNmt()), sentences),
        ("yoyodyne", "muted", yoyodyne, {"dutch": [1, 3]}),
    ]  # fmt: skip
    panels = []
    for key, track in tracks.items():
        curves = []
        for name, colour, entrant, minutes in field:
            folder = flags.output.resolve() / f"{key}-{'_'.join(name.lower().split())}"
            result = folder / "points.json"
            if key in minutes and not result.exists() and flags.only in f"{folder.name}/":
                run(entrant, track, minutes[key], folder)
            if result.exists():
                curves.append(Curve(name, colour, json.loads(result.read_text())))
        panels.append(Panel(track.title, track.metric, curves))
    if not flags.only:
        flags.chart.write_text(draw(panels), "utf-8")


if __name__ == "__main__":
    main()
