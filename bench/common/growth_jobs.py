"""Each command on made-up data of any size, for limits.py.

A job writes its files into the current folder a line at a time, and returns its command.
"""

import json
import random
import struct
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

SMALL = "--hidden-size 32 --embedding-size 16 --hold-out 0 --overwrite"


@dataclass(frozen=True)
class Job:
    name: str
    usual: int
    make: Callable[[int], str]
    streams: bool = False  # and so needs no more memory for more input


def sentences(count: int, seed: int = 1) -> Iterator[str]:
    """Of 4 to 16 words, drawn from 500 with a few far commoner than the rest."""
    draw = random.Random(seed)
    for _ in range(count):
        yield " ".join(f"w{int(500 ** draw.random())}" for _ in range(draw.randint(4, 16)))


def write(name: str, lines: Iterable[str], opening: str = "", ending: str = "") -> str:
    with Path(name).open("w") as file:
        file.write(opening)
        file.writelines(f"{line}\n" for line in lines)
        file.write(ending)
    return name


def pairs(count: int, name: str = "pairs.tsv", form: str = "{}\t{}", around: str = "|") -> str:
    rows = (form.format(line, line.upper()) for line in sentences(count))
    return write(name, rows, *around.split("|"))


def listed(items: Iterable[object]) -> Iterator[str]:
    return (("," if number else "") + json.dumps(item) for number, item in enumerate(items))


def coco(count: int) -> str:
    """Five captions for each picture."""
    images = listed({"id": n, "file_name": f"{n}.jpg"} for n in range(count // 5))
    notes = listed({"image_id": n // 5, "caption": s} for n, s in enumerate(sentences(count)))
    parts = (line for part in (images, ['], "annotations": ['], notes) for line in part)
    return write("coco.json", parts, '{"images": [', "]}")


def grids(count: int) -> str:
    entry = '"{}.jpg":{{"dtype":"F16","shape":[4,8],"data_offsets":[{},{}]}}'
    with Path("grids.safetensors").open("wb") as file:
        file.write(bytes(8))
        for n in range(count):
            file.write((("," if n else "{") + entry.format(n, 64 * n, 64 * n + 64)).encode())
        length = file.tell() + 1 - 8
        file.write(b"}")
        file.truncate(file.tell() + 64 * count)
        file.seek(0)
        file.write(struct.pack("<Q", length))
    return "grids.safetensors"


def first_step(table: str, flags: str = "--tokens word") -> str:
    return f"train --train {table} --model new.regard --max-steps 1 {SMALL} {flags}"


def models() -> list[str]:
    """The commands that make what the jobs use."""
    wide = (write(f"{n}.tsv", (f"s{i}\tt{i}" for i in range(n))) for n in (10_000, 100_000))
    return [
        f"train --train {pairs(3000, 'text.tsv')} --model text.regard --tokens word {SMALL} "
        "--epochs 2 --learning-rate 0.02",
        f"train --train {coco(500)} --image-features {grids(100)} --model seeing.regard {SMALL} "
        "--max-steps 50 --tokens word",
        *(first_step(name).replace("new.regard", f"{Path(name).stem}.regard") for name in wide),
    ]


def scoring(count: int, metrics: str) -> str:
    output, reference = write("out.txt", sentences(count)), write("ref.txt", sentences(count, 2))
    return f"evaluate --input {output} --reference {reference} --metrics {metrics}"


def scoring_captions(count: int) -> str:
    results = listed({"image_id": n, "caption": s} for n, s in enumerate(sentences(count // 5, 2)))
    output = write("results.json", results, "[", "]")
    return f"evaluate --input {output} --reference {coco(count)} --captions"


def scoring_links(count: int) -> str:
    links = write("links.txt", ("0-0 1-2 2-1 3-3 4p5" for _ in range(count)))
    return f"evaluate --input {links} --reference {links} --metrics aer"


def long_line(unit: Callable[[int], str], count: int) -> str:
    line = write("line.txt", ["".join(map(unit, range(count)))])
    return f"translate --model text.regard --input {line} --max-output-length 10"


TEXT = "--model text.regard"
TMX = '<tu><tuv xml:lang="en"><seg>{}</seg></tuv><tuv xml:lang="de"><seg>{}</seg></tuv></tu>'

JOBS = [
    Job(
        "`train`, an epoch: pairs",
        3000,
        lambda n: first_step(pairs(n)).replace("max-steps", "epochs"),
    ),
    Job("`train` to its first step, TSV: pairs", 30_000, lambda n: first_step(pairs(n))),
    Job("The same, CSV", 30_000, lambda n: first_step(pairs(n, "pairs.csv", '"{}",{}'))),
    Job(
        "The same, JSON Lines",
        30_000,
        lambda n: first_step(pairs(n, "pairs.jsonl", '{{"en": "{}", "de": "{}"}}')),
    ),
    Job(
        "The same, TMX",
        30_000,
        lambda n: first_step(pairs(n, "pairs.tmx", TMX, "<tmx><body>|</body></tmx>")),
    ),
    Job("The same, with subwords", 10_000, lambda n: first_step(pairs(n), "--tokens subword")),
    Job(
        "The same, with `--corpus-cache`",
        30_000,
        lambda n: first_step(pairs(n), f"--tokens word --corpus-cache cache-{n}"),
    ),
    Job(
        "The same, COCO's JSON: captions",
        40_000,
        lambda n: first_step(coco(n), f"--tokens word --image-features {grids(n // 5)}"),
    ),
    Job(
        "`translate`: lines",
        2000,
        lambda n: f"translate {TEXT} --input {write('in.txt', sentences(n))}",
        streams=True,
    ),
    Job(
        "`translate --format table`: rows",
        2000,
        lambda n: f"translate {TEXT} --input {pairs(n)} --format table",
        streams=True,
    ),
    Job(
        "`translate --document`: sentences",
        2000,
        lambda n: (
            f"translate {TEXT} --document --input "
            + write("in.txt", (f"{line}." for line in sentences(n)))
        ),
        streams=True,
    ),
    Job(
        "`translate`: unseen words in a line",
        10_000,
        lambda n: long_line(lambda i: f"x{i} ", n) + " --max-input-length 100000",
    ),
    Job(
        "`translate`: accents on a letter",
        50_000,
        lambda n: long_line(lambda i: "\u0301\u0323"[i % 2], n),
    ),
    Job("`score`: pairs", 3000, lambda n: f"score {TEXT} --input {pairs(n)}", streams=True),
    Job("`align`: pairs", 3000, lambda n: f"align {TEXT} --input {pairs(n)}", streams=True),
    Job("`dictionary`: pairs", 3000, lambda n: f"dictionary {TEXT} --input {pairs(n)}"),
    Job("`report`: pairs", 1000, lambda n: f"report {TEXT} --input {pairs(n)} --output out.html"),
    Job(
        "`caption`, from features: pictures",
        1000,
        lambda n: (
            f"caption --model seeing.regard --image-features {grids(n)} --list "
            + write("list.txt", (f"{i}.jpg" for i in range(n)))
        ),
    ),
    Job("`evaluate`, BLEU, chrF and TER: lines", 3000, lambda n: scoring(n, "bleu,chrf,ter")),
    Job("`evaluate`, error rates: lines", 3000, lambda n: scoring(n, "phone-error,edit-distance")),
    Job("`evaluate`, ROUGE-L and CIDEr: captions", 5000, scoring_captions),
    Job("`evaluate`, AER: lines", 10_000, scoring_links),
    Job("`info`: words a side", 10_000, lambda n: f"info --model {n}.regard"),
    Job(
        "`quantize`: words a side",
        10_000,
        lambda n: f"quantize --model {n}.regard --output out.regard --overwrite",
    ),
    Job(
        "`average`: words a side",
        10_000,
        lambda n: f"average --model {n}.regard {n}.regard --output out.regard --overwrite",
    ),
]
