"""The public data sets that quality is measured on, and one run on any of them."""

import json
import os
import re
import subprocess
import sys
from dataclasses import dataclass, field, replace
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ.get("REGARD_BUILD") or ROOT / "build")
G2P = ["bul", "dut", "fre", "geo", "jpn_hira", "kor"]
SMALL_G2P = ["gre", "ice", "ita", "khm", "rum"]
INFLECTION = ["arabic", "english", "finnish", "german", "persian", "russian"]

Words = list[str | Path]


@dataclass(frozen=True)
class Task:
    """Each split is one table, or a source and a target file."""

    train: Words
    valid: Words
    test: Words
    minutes: float  # on two cores without bf16
    metric: str
    columns: Words = field(default_factory=list)
    tokenize: str = "none"  # for BLEU


def data_folder() -> Path:
    if not os.environ.get("REGARD_DATA"):
        sys.exit("error: set REGARD_DATA to the folder that holds the data sets")
    return Path(os.environ["REGARD_DATA"])


def multi30k(language: str) -> Task:
    train, valid, test = (
        [data_folder() / f"multi30k/tok/{part}.lc.norm.tok.{side}.gz" for side in ("en", language)]
        for part in ("train", "val", "test_2016_flickr")
    )
    return Task([*train], [*valid], [*test], 100, "bleu")


def raw_multi30k() -> Task:
    train, valid, test = (
        [data_folder() / f"multi30k/raw/{part}.{side}.gz" for side in ("en", "de")]
        for part in ("train", "val", "test_2016_flickr")
    )
    return Task([*train], [*valid], [*test], 10, "bleu", tokenize="13a")


def americas(code: str) -> Task:
    train, valid, test = (
        [data_folder() / f"americasnlp2021/{code}_{part}.{side}" for side in ("es", code)]
        for part in ("train", "dev", "test")
    )
    return Task([*train], [*valid], [*test], 10, "chrf")


def tables(pattern: str, minutes: float, metric: str, columns: Words | None = None) -> Task:
    train, valid, test = (data_folder() / pattern.format(part) for part in ("train", "dev", "test"))
    if not train.exists():
        train = train.with_name(f"{train.name}.gz")
    return Task([train], [valid], [test], minutes, metric, columns or [])


def small_inflection(name: str, size: str, minutes: float, columns: Words) -> Task:
    task = tables(f"conll2017-inflection/{name}_{{}}.tsv", minutes, "accuracy", columns)
    return replace(task, train=[data_folder() / f"conll2017-inflection/{name}_train_{size}.tsv"])


def all_tasks() -> dict[str, Task]:
    iwslt = data_folder() / "iwslt15-en-vi"
    train, valid, test = (
        [iwslt / name.format(side) for side in ("en", "vi")]
        for name in ("train.{}.gz", "tst2012.{}", "tst2013.{}")
    )
    tags: Words = ["--target-column", "2", "--features-column", "3"]
    return {
        **{
            f"g2p-{code}": tables(f"sigmorphon2021-g2p/{code}_{{}}.tsv", 6, "word-error")
            for code in G2P
        },
        **{
            f"inflection-{name}": tables(
                f"conll2017-inflection/{name}_{{}}.tsv", 8, "accuracy", tags
            )
            for name in INFLECTION
        },
        **{
            f"g2p800-{code}": tables(f"sigmorphon2021-g2p/{code}_{{}}.tsv", 1.5, "word-error")
            for code in SMALL_G2P
        },
        **{
            f"inflection{pairs}-{name}": small_inflection(name, size, minutes, tags)
            for pairs, size, minutes in [(100, "low", 1), (1000, "medium", 3)]
            for name in INFLECTION
        },
        "cmudict": tables("cmudict/{}.tsv", 100, "word-error"),
        "multi30k-de": multi30k("de"),
        "multi30k-fr": multi30k("fr"),
        "raw-multi30k": raw_multi30k(),
        "friulian": tables("mozilla-l10n/fur_{}.tsv", 3, "chrf"),
        **{f"americas-{code}": americas(code) for code in ("bzd", "hch", "shp")},
        "iwslt-vi": Task([*train], [*valid], [*test], 100, "bleu"),
    }


def regard(*words: str | Path) -> str:
    """The standard output. Messages go to the terminal."""
    done = subprocess.run([BUILD / "bin/regard", *words], stdout=subprocess.PIPE, text=True)
    if done.returncode != 0:
        sys.exit(done.returncode)
    return done.stdout


def time_allowed(minutes: float) -> str:
    """Half as long where the processor has bf16."""
    cpuinfo = Path("/proc/cpuinfo")
    halved = cpuinfo.exists() and re.search(r"\bavx512_bf16\b", cpuinfo.read_text())
    return f"{minutes / 2 if halved else minutes:g}m"


def train(task: Task, model: Path, flags: Words) -> float:
    """Trains, or carries on, and returns the minutes that it has taken in all."""
    model.parent.mkdir(parents=True, exist_ok=True)
    log = model.with_suffix(".jsonl")
    files: Words = ["--train", *task.train, "--valid", *task.valid, "--model", model, "--log", log]
    regard("train", *files, *task.columns, "--resume", *flags)
    return float(json.loads(log.read_text().splitlines()[-1])["seconds"]) / 60


def score(task: Task, model: Path, split: Words) -> float:
    output = model.with_suffix(".output")
    columns: Words = ["--source-column", "1", *task.columns] if len(split) == 1 else []
    regard("translate", "--model", model, "--input", split[0], "--output", output, *columns)
    flags: Words = ["--metrics", task.metric, "--tokenize", task.tokenize, "--format", "json"]
    scores = regard("evaluate", "--input", output, "--reference", split[-1], *columns, *flags)
    return float(json.loads(scores)[0]["score"])
