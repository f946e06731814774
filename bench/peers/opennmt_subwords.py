"""Splits the folder's texts with OpenNMT's own SentencePiece, or joins the pieces of an output."""

import sys
from collections import Counter
from pathlib import Path

import pyonmttok

TRAINING = ["train.source", "train.target"]


def split(subwords: int) -> None:
    learner = pyonmttok.SentencePieceLearner(vocab_size=subwords, character_coverage=1.0)
    for name in TRAINING:
        learner.ingest_file(name)
    tokenizer = learner.learn("pieces.model")
    for name in [*TRAINING, "valid.source"]:
        tokenizer.tokenize_file(name, f"{name}.split")
    texts = (Path(f"{name}.split").read_text("utf-8") for name in TRAINING)
    counts = Counter(piece for text in texts for piece in text.split()).most_common()
    Path("vocabulary").write_text("".join(f"{piece}\t{n}\n" for piece, n in counts), "utf-8")


def main() -> None:
    if sys.argv[1] == "split":
        split(int(sys.argv[2]))
    else:
        tokenizer = pyonmttok.Tokenizer("none", sp_model_path="pieces.model", spacer_annotate=True)
        tokenizer.detokenize_file("output.split", "output")


if __name__ == "__main__":
    main()
