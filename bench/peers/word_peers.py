"""Phonetisaurus and yoyodyne, on one core. Each trains, and then answers a list of words."""

import json
import os
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from probes.program import as_file, read_lines


def call(program: str, *words: str | Path, lines: list[str] | None = None) -> list[str]:
    done = subprocess.run(
        [Path(sys.executable).with_name(program), *words],
        input=as_file(lines or []),
        capture_output=True,
        env=os.environ | {"OMP_NUM_THREADS": "1", "WANDB_MODE": "disabled"},
    )
    if done.returncode != 0:
        raise SystemExit(done.stderr.decode())
    return done.stdout.decode().splitlines()


@dataclass(frozen=True)
class Phonetisaurus:
    folder: Path

    def train(self, train: Path, _valid: Path, _seconds: int) -> None:
        call("phonetisaurus", "train", "--model", self.folder / "g2p.fst", train)

    def answer(self, words: list[str]) -> list[str]:
        said = call("phonetisaurus", "predict", "--model", self.folder / "g2p.fst", lines=words)
        found = {word: phones for word, _, phones in (line.partition(" ") for line in said)}
        return [found.get(word, "") for word in words]


@dataclass(frozen=True)
class Yoyodyne:
    """Its weights are those with the best accuracy on the validation words."""

    folder: Path
    model: str
    more: dict[str, Any]

    def run(self, command: str, config: dict[str, Any], *flags: str | Path) -> None:
        sizes = {"embedding_size": 128, "decoder_hidden_size": 256, "decoder_dropout": 0.3}
        encoder = {
            "class_path": "yoyodyne.models.modules.LSTMEncoder",
            "init_args": {"embedding_size": 128, "hidden_size": 128, "dropout": 0.3},
        }
        optimizer = {"class_path": "yoyodyne.optimizers.Adam", "init_args": {"lr": 0.002}}
        config["model"] = {
            "class_path": f"yoyodyne.models.{self.model}",
            "init_args": sizes | {"source_encoder": encoder, "optimizer": optimizer} | self.more,
        }
        config["data"] |= {"model_dir": self.folder, "target_sep": " ", "tie_embeddings": False}
        config["data"] |= {"max_target_length": 40}
        config["trainer"] |= {"accelerator": "cpu", "enable_progress_bar": False, "logger": False}
        path = self.folder / "config.yaml"
        path.write_text(json.dumps(config | {"seed_everything": 1}, default=str))
        call("yoyodyne", command, "--config", path, *flags)

    def train(self, train: Path, valid: Path, seconds: int) -> None:
        best = {"monitor": "val_accuracy", "mode": "max", "filename": "best"}
        config = {
            "data": {"train": train, "val": valid, "batch_size": 16},
            "trainer": {"max_time": {"seconds": seconds}, "gradient_clip_val": 3},
            "checkpoint": best | {"dirpath": self.folder},
        }
        self.run("fit", config)

    def answer(self, words: list[str]) -> list[str]:
        asked, said = self.folder / "words.txt", self.folder / "phones.txt"
        asked.write_bytes(as_file(words))
        config = {
            "data": {"predict": asked, "target_col": 0, "batch_size": 256},
            "trainer": {},
            "prediction": {"path": said},
        }
        self.run("predict", config, "--ckpt_path", self.folder / "best.ckpt")
        return read_lines(said)
