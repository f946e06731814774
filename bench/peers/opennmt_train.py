"""Trains the reference workload with OpenNMT-py's trainer, and logs its speed."""

import argparse
import json
import tempfile
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import Any

import torch
from onmt.constants import DefaultTokens
from onmt.inputters import build_vocab
from onmt.inputters.dynamic_iterator import build_dynamic_dataset_iter
from onmt.model_builder import build_model
from onmt.trainer import build_trainer
from onmt.utils.misc import set_random_seed
from onmt.utils.optimizers import Optimizer
from onmt.utils.parse import ArgumentParser

from peers import peer_training
from peers.opennmt_model import training_options
from peers.peer_training import BATCH_SIZE, CLIP, DROPOUT, LABEL_SMOOTHING, LEARNING_RATE, SpeedLog


def make_options(text: list[Path], folder: Path) -> argparse.Namespace:
    """Writes the text and its vocabularies into the folder, as OpenNMT-py reads them."""
    sides = peer_training.read_sides(text)
    corpus, files = {}, []
    for name, side in zip(("src", "tgt"), sides, strict=True):
        lines, tokens = folder / f"{name}.txt", folder / f"{name}.vocab"
        lines.write_bytes("".join(f"{' '.join(sentence)}\n" for sentence in side).encode())
        tokens.write_bytes("".join(f"{t}\n" for t in peer_training.vocabulary(side)).encode())
        corpus[f"path_{name}"] = str(lines)
        files += [f"--{name}_vocab", str(tokens)]
    flags = (
        f"--dropout {DROPOUT} --label_smoothing {LABEL_SMOOTHING} "
        f"--optim adam --learning_rate {LEARNING_RATE} --max_grad_norm {CLIP} "
        f"--batch_type sents --batch_size {BATCH_SIZE} "
        # The least padding, and no loader processes to take the cores from the products.
        f"--bucket_size {len(sides[0])} --num_workers 0"
    )
    more = [*flags.split(), *files, "--data", json.dumps({"train": corpus})]
    options = training_options(peer_training.EMBEDDING_SIZE, peer_training.HIDDEN_SIZE, more)
    ArgumentParser.validate_train_opts(options)
    ArgumentParser.validate_prepare_opts(options)
    return options


def train(options: argparse.Namespace, flags: argparse.Namespace) -> None:
    vocabularies = build_vocab(options, {"src": [], "tgt": []})
    model = build_model(options, options, vocabularies, checkpoint=None, device_id=-1)
    trainer = build_trainer(options, -1, model, vocabularies, Optimizer.from_opt(model, options))
    padding = vocabularies["tgt"][DefaultTokens.PAD]
    log = SpeedLog(flags, sum(weight.numel() for weight in model.parameters()))

    def logged_batches() -> Iterator[Any]:
        batches = build_dynamic_dataset_iter(options, {}, vocabularies)
        for batch, bucket in islice(batches, flags.max_steps):
            yield batch, bucket
            # The trainer comes back for more once it has made the update.
            log.after_update(int(batch["srclen"].sum()), int(batch["tgt"][:, 1:].ne(padding).sum()))

    trainer.train(logged_batches(), train_steps=0)


def main() -> None:
    flags = peer_training.make_parser(__doc__).parse_args()
    torch.set_num_threads(flags.threads)
    torch.set_flush_denormal(True)
    set_random_seed(flags.seed, is_cuda=False)
    with tempfile.TemporaryDirectory(prefix="regard-bench-") as folder:
        train(make_options(flags.train, Path(folder)), flags)


if __name__ == "__main__":
    main()
