"""Input past each limit is refused in little memory, and a stranger's model keeps within bounds."""

import contextlib
import gzip
import json
import shutil
import struct
from pathlib import Path

import past_limits
import pytest
from past_limits import altered, cap_memory, parts_of, put
from program import PROGRAM, TIMEOUT, info, lines, refusal, run, search, train, translate, write


@pytest.fixture(scope="session")
def originals(tmp_path_factory):
    folder = tmp_path_factory.mktemp("limits")
    with contextlib.chdir(folder):
        past_limits.prepare(PROGRAM)
    return folder


@pytest.fixture(autouse=True)
def with_originals(in_empty_folder, originals):
    shutil.copytree(originals, ".", dirs_exist_ok=True)


@pytest.mark.parametrize("case", past_limits.CASES, ids=lambda case: case.name)
def test_input_past_a_limit_is_refused_under_a_memory_cap(case):
    status = past_limits.start(PROGRAM, case, case.make()).wait(TIMEOUT)
    message = lines(Path("messages").read_text())[-1]
    assert status == 2, message
    assert case.says in message
    assert len(message) < 500


def test_a_line_that_is_answered_as_it_comes_may_swell_without_limit():
    zipped = gzip.compress(b"ab " * (20 << 20) + b"\nba\n")
    result = run("translate", model="words.regard", threads=1, stdin=zipped, before=cap_memory)
    assert len(lines(result.stdout)) == 2


def test_a_model_cannot_ask_for_an_endless_search():
    greedy = {"beam-size": "1000", "min-length-ratio": "1000", "max-length-margin": "100000"}
    model = altered("words.regard", {f"search.{name}": value for name, value in greedy.items()})
    (hypotheses,) = search(model, ["ab ba c"])
    assert len(hypotheses[0]["tokens"]) == 10 * 3 + 20_000 // 100
    (hypotheses,) = search(model, ["ab ba c"], beam_size=2, max_output_length=2000)
    assert len(hypotheses[0]["tokens"]) == 2000


def test_a_model_cannot_choose_a_file_for_fine_tuning_to_write():
    precious = write("precious.tsv", ["mine"])
    model = altered("words.regard", {"search.save-split": str(precious)})
    message = refusal("train", train="pairs.tsv", model="new.regard", fine_tune=model, hold_out=1)
    assert "strange.regard is not a model" in message and "save-split" in message
    assert precious.read_text() == "mine\n"


@pytest.mark.parametrize("flag", ["hidden-size", "attention-size", "source-tokens"])
def test_a_models_record_of_training_cannot_change_its_other_settings(flag):
    model = altered("words.regard", {f"training.{flag}": "char" if "tokens" in flag else "64"})
    assert info(model) == info("words.regard")
    run("train", train="pairs.tsv", model="new.regard", fine_tune=model, hold_out=0, max_steps=1)


@pytest.mark.parametrize("section", ["training", "limits"])
def test_a_checkpoint_cannot_choose_a_file_for_resuming_to_write(section, pairs):
    precious = write("precious.tsv", ["mine"])
    train(pairs, max_steps=1, hold_out=5)
    checkpoint = "m.regard.checkpoint"
    altered(checkpoint, {f"{section}.save-split": str(precious)}, name=checkpoint)
    message = refusal("train", train=pairs, model="m.regard", resume=True, threads=1)
    assert f"{checkpoint} is not a checkpoint" in message and "save-split" in message
    assert precious.read_text() == "mine\n"


@pytest.mark.parametrize(
    ("array", "place", "value"),
    [
        ("source.tokens", 0, 10**6),
        ("target.tokens", 0, -1),
        ("target.tokens", 0, 10**6),
        ("source.offsets", 8, 10**6),
        ("target.offsets", 8, 0),
    ],
)
def test_an_altered_corpus_cache_is_refused(array, place, value):
    flags = {"corpus_cache": "cache", "max_steps": 1, "overwrite": True}
    train("pairs.tsv", **flags)
    (cache,) = map(str, Path("cache").glob("*.tokens"))
    arrays = parts_of(cache)[1]
    kind, shape, values = arrays[array]
    changed = values[:place] + struct.pack("<i", value) + values[place + 4 :]
    altered(cache, arrays={array: (kind, shape, changed)}, name=cache)
    assert "not a cache of tokens" in train("pairs.tsv", status=2, **flags).stderr


def test_a_word_that_is_too_long_is_unknown_and_training_goes_on():
    train(write("long.tsv", [("a", "b" * 1000), ("a", "c" * 1001)]), max_steps=1)
    assert parts_of("m.regard")[1]["tokenizer.target"][2] == b"word\n" + b"b" * 1000 + b"\n"


def test_a_megabyte_of_accents_is_answered():
    assert len(translate("words.regard", ["a" + "\u0301\u0323" * 250_000, "ab"])) == 2


def test_captions_are_read_in_less_memory_than_their_json_would_take():
    image = {"id": 1, "file_name": "a.jpg"}
    unused = "[" + "[[],[]]," * 6_000_000 + "0]"
    coco = json.dumps({"images": [image], "annotations": [{"image_id": 1, "caption": "a dog"}]})
    put("coco.json", f'{{"unused": {unused}, {coco[1:]}')
    output = write("output.tsv", [("a.jpg", "a dog")])
    result = run(
        "evaluate",
        "--captions",
        input=output,
        reference="coco.json",
        metrics="rouge-l",
        before=cap_memory,
    )
    assert "100.0" in result.stdout
