"""Files that earlier releases wrote still give their answers. Never change one to pass a test."""

import re
import zlib
from pathlib import Path

import pytest
from calls import EXACT, answer, read_calls, resume
from command_line import choices_in, flags_of
from program import read_log, refusal, snapshot

HERE = Path(__file__).resolve().parent
MODELS = sorted(HERE.glob("format-*/*.regard"))
CHECKPOINTS = sorted(HERE.glob("format-*/*.checkpoint"))
TOLERANCE = 1e-4
# An input that lies between two bytes may be rounded to either, by the last bit of its value.
INT8_TOLERANCE = 0.05


def label(file):
    return f"{file.parent.name}/{file.name}"


def assert_holds(now, recorded, tolerance, place="output"):
    """A later release may add keys. Everything but real numbers must be the same."""
    if isinstance(recorded, dict):
        for key, value in recorded.items():
            assert key in now, place
            assert_holds(now[key], value, tolerance, f"{place}.{key}")
    elif isinstance(recorded, list):
        assert len(now) == len(recorded), place
        for index, value in enumerate(recorded):
            assert_holds(now[index], value, tolerance, f"{place}[{index}]")
    elif isinstance(recorded, float):
        assert now == pytest.approx(recorded, abs=tolerance), place
    else:
        assert now == recorded, place


def description_of(file):
    return read_calls(file)[0]["output"][0]


@pytest.mark.parametrize("file", MODELS + CHECKPOINTS, ids=label)
def test_a_file_gives_its_recorded_outputs(file):
    tolerance = INT8_TOLERANCE if description_of(file)["quantized"] else TOLERANCE
    for call in read_calls(file):
        if not call.get("resumed"):
            now = answer(file, call["command"], call["input"])
            assert_holds(now, call["output"], tolerance, call["command"].split()[0])


@pytest.mark.parametrize("checkpoint", CHECKPOINTS, ids=label)
def test_a_checkpoint_resumes_and_ends_as_its_unbroken_run_did(checkpoint):
    model = resume(checkpoint, log="log.jsonl", log_every=1)
    assert read_log("log.jsonl")[0]["step"] == description_of(checkpoint)["outcome"]["steps"] + 1
    (call,) = (call for call in read_calls(checkpoint) if call.get("resumed"))
    assert_holds(answer(model, call["command"], call["input"]), call["output"], TOLERANCE)


def test_every_choice_of_network_has_a_fixture():
    """If this fails, give the new choice a line in kinds.py, and run add-fixtures."""
    settings = [description_of(model)["settings"] for model in MODELS]
    stored = re.findall(r'"(?:network|text)\.([a-z-]+)"', MODELS[0].read_text("latin-1"))
    flags = flags_of("train")
    assert {"score", "bias", "source-tokens"} <= set(stored)
    for name in stored:
        wanted = set(choices_in(flags[name][0])) if flags[name][0] else {True, False}
        wanted -= {"soft", "uniform"}  # stored as global and none
        assert wanted <= {each.get(name) for each in settings}, name


def from_a_later_release(file, name):
    version = int(file.parent.name.removeprefix("format-"))
    key = b'"format_version":"%d"'
    data = file.read_bytes()
    assert key % version in data
    data = data.replace(key % version, key % 9)
    Path(name).write_bytes(data[:37] + b"%08x" % zlib.crc32(data[:37] + data[45:]) + data[45:])


@pytest.mark.parametrize("call", ["info", "translate", "quantize --output small.regard"])
def test_a_model_of_a_later_format_is_refused(call):
    from_a_later_release(MODELS[0], "later.regard")
    message = refusal(*call.split(), model="later.regard")
    assert "later.regard has format version 9" in message and "newer Regard" in message


def test_a_checkpoint_of_a_later_format_is_refused_and_kept():
    from_a_later_release(CHECKPOINTS[0], "m.regard.checkpoint")
    before, pairs = snapshot(), CHECKPOINTS[0].with_name("pairs.tsv")
    message = refusal("train", train=pairs, valid=pairs, model="m.regard", resume=True, **EXACT)
    assert "m.regard.checkpoint has format version 9" in message and "newer Regard" in message
    assert snapshot() == before
