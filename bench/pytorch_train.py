"""Trains the reference workload in PyTorch, and logs its speed as `regard train --log` does."""

import argparse
import gzip
import json
import random
import time
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import torch
from torch.nn.utils.rnn import pad_sequence

from pytorch_model import Batch, ReferenceModel

END, UNKNOWN = 0, 1
MARKS = 2
MIN_COUNT = 2
BATCH_SIZE = 64
LEARNING_RATE = 0.002
CLIP = 5.0


@dataclass(frozen=True)
class Text:
    sentences: list[list[int]]
    vocabulary_size: int


def read_text(path: Path) -> Text:
    with gzip.open(path, "rt", encoding="utf-8") as lines:
        sentences = [line.split() for line in lines]
    counts = Counter(word for sentence in sentences for word in sentence)
    words = [word for word, count in counts.most_common() if count >= MIN_COUNT]
    ids = {word: MARKS + rank for rank, word in enumerate(words)}
    return Text([[ids.get(word, UNKNOWN) for word in s] for s in sentences], MARKS + len(words))


def batches(source: Text, target: Text) -> Iterator[Batch]:
    """Epoch after epoch, each planned as src/text/batches.h does with one pool."""
    pairs = list(zip(source.sentences, target.sentences, strict=True))
    while True:
        random.shuffle(pairs)
        pairs.sort(key=lambda pair: (len(pair[1]), len(pair[0])))
        starts = list(range(0, len(pairs), BATCH_SIZE))
        random.shuffle(starts)
        for start in starts:
            sources, targets = zip(*pairs[start : start + BATCH_SIZE], strict=True)
            yield Batch(
                source=pad_sequence([torch.tensor(s) for s in sources]),
                source_lengths=torch.tensor([len(s) for s in sources]),
                target=pad_sequence([torch.tensor([END, *t, END]) for t in targets]),
                target_lengths=torch.tensor([len(t) + 1 for t in targets]),
            )


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--train", type=Path, nargs=2, required=True, metavar="FILE.gz")
    parser.add_argument("--log", type=Path, required=True)
    parser.add_argument("--log-every", type=int, required=True)
    parser.add_argument("--max-steps", type=int, required=True)
    parser.add_argument("--threads", type=int, required=True)
    parser.add_argument("--seed", type=int, required=True)
    parser.add_argument("--precision", choices=["fp32", "bf16"], required=True)
    return parser.parse_args()


def main() -> None:
    arguments = parse_arguments()
    torch.set_num_threads(arguments.threads)
    torch.set_flush_denormal(True)
    torch.manual_seed(arguments.seed)
    random.seed(arguments.seed)

    source, target = map(read_text, arguments.train)
    model = ReferenceModel(source.vocabulary_size, target.vocabulary_size)
    optimizer = torch.optim.Adam(model.parameters(), lr=LEARNING_RATE, fused=True)
    weights = sum(weight.numel() for weight in model.parameters())

    source_tokens = target_tokens = 0
    start = logged_at = time.perf_counter()
    with arguments.log.open("w") as log:
        for step, batch in enumerate(batches(source, target), start=1):
            optimizer.zero_grad()
            with torch.autocast("cpu", torch.bfloat16, enabled=arguments.precision == "bf16"):
                loss = model(batch)
            loss.backward()
            torch.nn.utils.clip_grad_norm_(model.parameters(), CLIP, foreach=True)
            optimizer.step()

            source_tokens += int(batch.source_lengths.sum())
            target_tokens += int(batch.target_lengths.sum())
            if step % arguments.log_every == 0 or step == arguments.max_steps:
                now = time.perf_counter()
                line = {
                    "step": step,
                    "seconds": now - start,
                    "smoothed_loss": loss.item(),
                    "source_tokens_per_second": source_tokens / (now - logged_at),
                    "target_tokens_per_second": target_tokens / (now - logged_at),
                    "weights": weights,
                }
                print(json.dumps(line), file=log)
                source_tokens, target_tokens, logged_at = 0, 0, now
            if step == arguments.max_steps:
                break


if __name__ == "__main__":
    main()
