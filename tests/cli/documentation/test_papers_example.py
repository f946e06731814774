"""Runs the experiments of examples/papers with tiny models on made-up text."""

import gzip
import json
import os
import random
import signal
import subprocess
import sys
from pathlib import Path
from xml.etree import ElementTree

import pytest
from program import BUILD, TIMEOUT, wait_until

PAPERS = Path(__file__).resolve().parents[3] / "examples/papers"
ENVIRONMENT = os.environ | {"REGARD_BUILD": str(BUILD.resolve()), "REGARD_DATA": "data"}


def write_pairs(pattern, languages, lengths):
    draw = random.Random(pattern)
    sentences = [draw.choices(range(8), k=length) for length in lengths]
    for language in languages:
        text = "".join(" ".join(f"{language}{n}" for n in words) + "\n" for words in sentences)
        path = Path("data", pattern.format(language))
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(gzip.compress(text.encode()) if path.suffix == ".gz" else text.encode())


@pytest.fixture
def data(in_empty_folder):
    for part, count in [("train", 16), ("val", 1), ("test_2016_flickr", 2)]:
        write_pairs(f"multi30k/tok/{part}.lc.norm.tok.{{}}.gz", ["en", "de"], [4, 5, 6, 9] * count)
    write_pairs("iwslt15-en-vi/train.{}.gz", ["en", "vi"], [4, 5, 6] * 40 + [40, 60])
    write_pairs("iwslt15-en-vi/tst2012.{}", ["en", "vi"], [5, 15, 61])
    write_pairs("iwslt15-en-vi/tst2013.{}", ["en", "vi"], [7, 75])


def command(name, steps):
    flags = f"--quick --hidden-size 8 --jobs 2 --steps {steps} --output out"
    return [sys.executable, "-B", PAPERS / f"{name}.py", *flags.split()]


def run(name, steps=3, status=0):
    result = subprocess.run(
        command(name, steps), env=ENVIRONMENT, capture_output=True, text=True, timeout=TIMEOUT
    )
    assert result.returncode == status, result.stderr
    return result


def results(name):
    ElementTree.parse(f"out/{name}.svg")
    return json.loads(Path(f"out/{name}.json").read_text())


def test_the_ladder_has_every_rung_and_is_made_once(data):
    first = run("luong")
    found = results("luong")
    assert first.stdout in Path("out/luong.md").read_text()

    rows = {row["system"]["name"]: row for row in found["rows"]}
    assert len(rows) == 13
    assert len(rows["ensemble"]["models"]) == 7
    for name, row in rows.items():
        assert row["score"]["low"] <= row["score"]["high"]
        assert (row["score"]["p_value"] is None) == (name == "base")
    models = found["models"].values()
    assert len({json.dumps(model["settings"]) for model in models}) == 11
    assert {model["steps"] for model in models} == {3}

    again = run("luong")
    assert results("luong") == found
    assert not any(word in again.stderr for word in ["Training", "Translating", "Deriving"])


def test_lengths_pool_the_test_sets_and_changes_start_afresh(data):
    def files():
        return {model["file"] for model in results("bahdanau")["models"].values()}

    run("bahdanau")
    found, first = results("bahdanau"), files()
    assert [model["pairs"] for model in found["models"].values()] == [120, 121, 120, 121]
    for row in found["rows"]:
        groups = [(g["min_words"], g["max_words"], g["sentences"]) for g in row["by_length"]]
        assert groups == [(1, 10, 2), (11, 20, 1), (61, None, 2)]

    run("bahdanau", steps=2)
    assert first.isdisjoint(files())
    write_pairs("iwslt15-en-vi/train.{}.gz", ["en", "vi"], [5] * 10)
    run("bahdanau")
    assert first.isdisjoint(files())


def runs_under_way():
    return sum(log.stat().st_size > 0 for log in Path().rglob("log.jsonl"))


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGKILL])
def test_a_stopped_run_carries_on(data, stop):
    write_pairs("iwslt15-en-vi/train.{}.gz", ["en", "vi"], [2, 3, 4])
    line = command("bahdanau", 120)
    with subprocess.Popen(line, env=ENVIRONMENT, stderr=subprocess.PIPE) as process:
        # A run whose start is cancelled half-way is killed, so one alone may not be saved.
        wait_until(lambda: runs_under_way() >= 2, process)
        process.send_signal(stop)
        assert b"Traceback" not in process.stderr.read()
    assert not Path("out/bahdanau.md").exists()

    assert "Resuming" in run("bahdanau", 120).stderr
    assert {model["steps"] for model in results("bahdanau")["models"].values()} == {120}


@pytest.mark.parametrize("name", ["luong", "bahdanau"])
def test_missing_data_is_named(name):
    assert "is missing; correct REGARD_DATA" in run(name, status=2).stderr
