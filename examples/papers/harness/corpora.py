"""Finds the texts."""

import os
import subprocess
from dataclasses import dataclass
from pathlib import Path

from .program import ROOT, Failure


@dataclass(frozen=True)
class Corpus:
    """`train` and `valid` are a source and a target file. Several test sets are pooled."""

    description: str
    train: list[Path]
    valid: list[Path] | None
    test_sources: list[Path]
    test_references: list[Path]


def multi30k() -> Corpus:
    found = subprocess.run([ROOT / "scripts/find-multi30k"], stdout=subprocess.PIPE, text=True)
    if found.returncode != 0:
        raise Failure("Multi30k was not found")
    folder = Path(found.stdout.removesuffix("\n"))
    train, valid, test = (
        [folder / f"{part}.lc.norm.tok.{language}.gz" for language in ("en", "de")]
        for part in ("train", "val", "test_2016_flickr")
    )
    description = (
        "Multi30k (Elliott, Frank, Sima'an and Specia, 2016), lowercased and tokenised."
        " Scores are on the 2016 test set."
    )
    return Corpus(description, train, valid, test[:1], test[1:])


def iwslt() -> Corpus:
    data = os.environ.get("REGARD_DATA")
    if not data:
        raise Failure("set REGARD_DATA to a folder that holds iwslt15-en-vi")
    folder = Path(data) / "iwslt15-en-vi"
    train = [folder / "train.en.gz", folder / "train.vi.gz"]
    sources, references = (
        [folder / f"tst{year}.{language}" for year in (2012, 2013)] for language in ("en", "vi")
    )
    for path in train + sources + references:
        if not path.is_file():
            raise Failure(f"{path} is missing; correct REGARD_DATA")
    description = (
        "TED talks from WIT3 (Cettolo, Girardi and Federico, 2012), cased and tokenised by Luong"
        " and Manning (2015). Scores are on tst2012 and tst2013 together."
    )
    return Corpus(description, train, None, sources, references)
