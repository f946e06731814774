"""Trains the reference network in PyTorch, and logs its speed."""

import argparse
import random
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import islice

import torch

from peers import peer_training
from peers.peer_training import CLIP, LEARNING_RATE, Side, SpeedLog
from peers.pytorch_model import END, MARKS, UNKNOWN, Batch, ReferenceModel, padded


@dataclass(frozen=True)
class Text:
    sentences: list[list[int]]
    vocabulary_size: int


def encode(side: Side) -> Text:
    ids = {token: id for id, token in enumerate(peer_training.vocabulary(side), start=MARKS)}
    return Text([[ids.get(token, UNKNOWN) for token in s] for s in side], MARKS + len(ids))


def batches(source: Text, target: Text, size: int = peer_training.BATCH_SIZE) -> Iterator[Batch]:
    """Epoch after epoch, each planned as src/data/batches.cpp does with one pool."""
    pairs = list(zip(source.sentences, target.sentences, strict=True))
    while True:
        random.shuffle(pairs)
        pairs.sort(key=lambda pair: (len(pair[1]), len(pair[0])))
        starts = list(range(0, len(pairs), size))
        random.shuffle(starts)
        for start in starts:
            sources, targets = zip(*pairs[start : start + size], strict=True)
            marked, lengths = padded([[END, *t, END] for t in targets])
            yield Batch(*padded(sources), target=marked, target_lengths=lengths - 1)


# From the flags and the sizes of the two vocabularies. It gives a batch's loss.
MakeModel = Callable[[argparse.Namespace, int, int], torch.nn.Module]


def train(parser: argparse.ArgumentParser, make_model: MakeModel) -> None:
    parser.add_argument("--precision", choices=["fp32", "bf16"], required=True)
    flags = parser.parse_args()
    torch.set_num_threads(flags.threads)
    torch.set_flush_denormal(True)
    torch.manual_seed(flags.seed)
    random.seed(flags.seed)

    source, target = map(encode, peer_training.read_sides(flags.train))
    model = make_model(flags, source.vocabulary_size, target.vocabulary_size)
    optimizer = torch.optim.Adam(model.parameters(), lr=LEARNING_RATE, fused=True)

    log = SpeedLog(flags, sum(weight.numel() for weight in model.parameters()))
    for batch in islice(batches(source, target, flags.batch_size), flags.max_steps):
        optimizer.zero_grad()
        with torch.autocast("cpu", torch.bfloat16, enabled=flags.precision == "bf16"):
            loss = model(batch)
        loss.backward()
        torch.nn.utils.clip_grad_norm_(model.parameters(), CLIP, foreach=True)
        optimizer.step()
        log.after_update(int(batch.source_lengths.sum()), int(batch.target_lengths.sum()))


def main() -> None:
    def make_model(flags: argparse.Namespace, sources: int, targets: int) -> ReferenceModel:
        return ReferenceModel(sources, targets, flags.embedding_size, flags.hidden_size)

    parser = peer_training.make_parser(__doc__)
    parser.add_argument("--embedding-size", type=int, default=peer_training.EMBEDDING_SIZE)
    parser.add_argument("--hidden-size", type=int, default=peer_training.HIDDEN_SIZE)
    train(parser, make_model)


if __name__ == "__main__":
    main()
