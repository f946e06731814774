"""Wrong calls and bad input become exceptions, and doubts become warnings."""

import os
import pickle
from pathlib import Path

import pytest
from program import TINY
from tasks import TRAIN

import regard
from regard import InputError

LATE = ["one"] * 100  # more than the first chunk

FAULTS = [
    (InputError, "did you mean --beam-size", lambda m: m.translate([], beam_sise=2)),
    (InputError, "give it to regard.load", lambda m: m.translate("one", threads=1)),
    (FileNotFoundError, "absent/m.regard", lambda m: m.save("absent/m.regard")),
    (InputError, "--beam-size must be", lambda m: m.translate("one", beam_size=True)),
    (TypeError, "beam_size must be", lambda m: m.translate("one", beam_size={})),
    (TypeError, "index 1 must be a str, not float", lambda m: m.translate(["one", float("nan")])),
    (TypeError, "not bytes", lambda m: m.translate(b"one")),
    (TypeError, "sources must be a list", lambda m: m.translate(Path("input.txt"))),
    (InputError, "index 100 holds a lone surrogate", lambda m: m.translate([*LATE, "\udce9"])),
    (InputError, "index 100 is longer than", lambda m: m.translate([*LATE, "x" * (2 << 20)])),
    (InputError, "without feature tags", lambda m: m.translate("one", features="N;PL")),
    (InputError, "length 2 and features 1", lambda m: m.translate(["one", "two"], features=["N"])),
    (InputError, "attention_weights=True", lambda m: m.translate("one").attention),
    (AttributeError, "not kept", lambda m: m.translate("one").attention),
    (InputError, "valid is a list", lambda m: regard.train("a.tsv", TRAIN, source_column=2)),
    (TypeError, "no keyword here", lambda m: regard.evaluate(["a"], reference=["a"])),
    (InputError, "to translate with input", lambda m: regard.run("translate", model="m.regard")),
    (InputError, "reads text", lambda m: m.caption("photo.jpg")),
    (TypeError, "index 0 must be a tuple", lambda m: m.score(("on", "ei"))),
    (InputError, "index 0 has length 1", lambda m: m.align([("one",)])),
    (TypeError, "must be a Model", lambda m: m.align([], reverse_model="back.regard")),
    (InputError, "reverse_model", lambda m: m.align([("one", "eins")])[0].reverse_attention),
    (InputError, "an ensemble cannot score", lambda m: regard.ensemble([m, m]).score([])),
    (InputError, "an ensemble has no file", lambda m: regard.ensemble([m, m]).save("both")),
    (InputError, "needs a member", lambda m: regard.ensemble([])),
    (InputError, "is a folder", lambda m: m.save("tmp", overwrite=True)),
    (FileNotFoundError, "absent.regard", lambda m: regard.load("absent.regard")),
    (InputError, "the model", lambda m: regard.load(b"not a model")),
    (TypeError, "regard.ensemble", lambda m: regard.load(["a.regard", "b.regard"])),
    (InputError, "absent.tsv", lambda m: regard.train("absent.tsv")),
    (InputError, r"caf\\xe9.tsv", lambda m: regard.train(os.fsdecode(b"caf\xe9.tsv"))),
    (InputError, "null character", lambda m: regard.train(TRAIN, model="a\0b")),
    (InputError, "train holds no pairs", lambda m: regard.train([])),
    (TypeError, "not dict", lambda m: regard.train({"one": "eins"})),
    (TypeError, "must be a tuple", lambda m: regard.train([{"source": "a", "target": "b"}])),
    (InputError, "every pair", lambda m: regard.train([("a", "b"), ("a", "b", "N")])),
    (InputError, "name it with model", lambda m: regard.train(TRAIN, resume=True)),
    (TypeError, "progress must be a function", lambda m: regard.train(TRAIN, progress=True)),
    (InputError, "has 1 line but .* has 2", lambda m: regard.evaluate(["a"], ["a", "b"])),
    (InputError, "index 0 holds a line feed", lambda m: regard.evaluate(["a\nb"], ["a", "b"])),
    (TypeError, "must be a str, not list", lambda m: regard.evaluate(["a"], [["a"]])),
    (InputError, "nothing to score against", lambda m: regard.evaluate(["a"])),
    (InputError, "did you mean 'quantize'", lambda m: regard.run("quantise")),
    (InputError, "a process of its own", lambda m: regard.run("serve")),
]


@pytest.mark.parametrize(("kind", "words", "call"), FAULTS, ids=[words for _, words, _ in FAULTS])
def test_a_fault_names_its_cause_and_leaves_no_file(model, kind, words, call):
    with pytest.raises(kind, match=words):
        call(model)
    assert list(Path().rglob("*")) == [Path("tmp")]


def test_a_cut_model_is_refused_by_name(file):
    Path("cut.regard").write_bytes(file.read_bytes()[:-100])
    with pytest.raises(ValueError, match="cut.regard") as raised:
        regard.load("cut.regard")
    assert type(pickle.loads(pickle.dumps(raised.value))) is InputError


def test_another_failure_is_no_input_error():
    wild = {"optimizer": "sgd", "learning_rate": 1e30, "clip": 0, "max_steps": 50}
    with pytest.raises(regard.Error, match="diverged") as raised:
        regard.train(TRAIN, tokens="word", hold_out=0, **TINY | wild)
    assert not isinstance(raised.value, InputError)


def test_a_call_warns_once_and_at_the_callers_line(model):
    with pytest.warns(regard.RegardWarning) as caught:
        results = model.translate(["one", *["one two three"] * 7], max_input_length=2)
    (warning,) = caught
    assert warning.filename == __file__
    assert str(warning.message).startswith(f"the source at index 1: {results[1].warnings[0]}\n")
    assert str(warning.message).endswith("and 2 more")
    assert results[0].warnings == []


def test_a_warning_shows_control_characters_as_text(tagged_file):
    with pytest.warns(regard.RegardWarning, match=r"'\\x1b', '\\n' never occurred"):
        regard.load(tagged_file).translate("mo\x1bn\nd", features="N;SG")


def test_a_command_warns_at_the_callers_line():
    with pytest.warns(regard.RegardWarning, match="--source is not used") as caught:
        regard.evaluate(["a b"], ["a b"], source=["b"])
    assert caught[0].filename == __file__
    with pytest.raises(regard.RegardWarning):  # these tests' filter makes it an error
        regard.evaluate(["a b"], ["a b"], source=["b"])
