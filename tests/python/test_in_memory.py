"""Lists never pass through files, and warnings speak of keywords."""

import warnings
from pathlib import Path

import pytest
from program import TINY, run
from tasks import TRAIN

import regard


def test_training_and_evaluation_need_no_folder_to_write_in(monkeypatch):
    monkeypatch.setattr("tempfile.tempdir", "absent")
    monkeypatch.setenv("TMPDIR", "absent")
    model = regard.train(TRAIN, tokens="word", hold_out=0, max_steps=3, **TINY)
    assert model.info.has_attention
    assert regard.evaluate(["a", "b"], ["a", "c"], metrics="accuracy")["accuracy"].score == 50
    assert list(Path().rglob("*")) == [Path("tmp")]


def test_a_document_is_translated_as_by_the_command(file, model):
    text = "- one two\n\n  three\n"
    printed = run("translate", model=file, document=True, precision="fp32", stdin=text).stdout
    assert model.translate(text, document=True).text == printed == "- eins zwei\n\n  drei\n"


def test_warnings_name_keywords(model, tagged_file):
    with pytest.warns(regard.RegardWarning, match="raise max_input_length from 1"):
        model.translate("one two", max_input_length=1)
    with warnings.catch_warnings(action="ignore"):
        assert "give them as features" in regard.load(tagged_file).translate("bad").warnings[0]
