"""Runs the commands of docs/tutorials as they are written, on made-up files and for less time."""

import os
import re
import subprocess
from pathlib import Path

import pytest
from pictures import draw_pictures, needs_pictures, write_encoder
from program import PROGRAM, TIMEOUT, write
from tasks import inflections, pronunciations, sentences

DOCS = Path(__file__).resolve().parents[2] / "docs"


def translation_files():
    write("fra.txt", [(*pair, "CC BY") for pair in sentences(150, 1)])
    units = "".join(
        f'<tu><tuv xml:lang="en"><seg>{en}</seg></tuv><tuv xml:lang="fr"><seg>{fr}</seg></tuv></tu>'
        for en, fr in sentences(9, 2)
    )
    write("mine.tmx", [f'<tmx version="1.4"><header srclang="en"/><body>{units}</body></tmx>'])


def pronunciation_files():
    for seed, split in enumerate(["train", "dev", "test"]):
        write(f"fre_{split}.tsv", pronunciations(40, seed))


def inflection_files():
    for seed, name in enumerate(["german-train-high", "german-dev"]):
        write(name, inflections(40, seed))


def caption_files():
    rows = draw_pictures("photos", 6, 1)
    write("captions.csv", ["image,caption", *(",".join(row) for row in rows)])
    write("answers.csv", ["image,caption", *(",".join(row) for row in draw_pictures("new", 2, 2))])
    # As if it had been fetched before.
    cached = Path("cache/regard/encoders/timm/resnet50.a1_in1k.safetensors")
    cached.parent.mkdir(parents=True)
    write_encoder(cached)


@pytest.mark.parametrize(
    ("name", "make_files", "result"),
    [
        ("translation", translation_files, "TER = "),
        ("pronunciation", pronunciation_files, "phone-error = "),
        ("inflection", inflection_files, "edit-distance = "),
        pytest.param("captions", caption_files, "CIDEr-D = ", marks=needs_pictures),
    ],
)
def test_a_tutorial_runs(name, make_files, result):
    make_files()
    page = (DOCS / "tutorials" / f"{name}.md").read_text()
    script = "".join(re.findall(r"```sh\n(.*?)```", page, re.DOTALL))
    done = subprocess.run(
        ["bash", "-euo", "pipefail", "-c", re.sub(r"--max-time \w+", "--max-time 0.5s", script)],
        env=os.environ | {"PATH": f"{PROGRAM.parent}{os.pathsep}{os.environ['PATH']}"},
        capture_output=True,
        text=True,
        timeout=TIMEOUT,
    )
    assert done.returncode == 0, done.stderr
    assert result in done.stdout


def test_our_flags_in_the_table_of_other_toolkits_exist():
    rows = (DOCS / "other-toolkits.md").read_text().splitlines()
    ours = " ".join(row.split("|")[1] for row in rows if row.startswith("|"))
    known = "".join(
        subprocess.check_output([PROGRAM, command, "--help"], text=True).replace("[no-]", "")
        for command in ["train", "translate"]
    )
    flags = set(re.findall(r"--[a-z][a-z-]*", ours))
    assert len(flags) > 30
    assert flags <= set(re.findall(r"--[a-z-]+", known))
