"""--fold-case follows the source language."""

import json

import pytest
from past_limits import altered
from program import info, run, train, translate, write

WORDS = [("ışık", "light"), ("izin", "leave"), ("iş", "work")]
CHARACTERS = {"tokens": "char", "max_steps": 2}


def as_read(line, model="m.regard"):
    (answer,) = translate(model, [line], attention_weights=True)
    return "".join(json.loads(answer)["source_tokens"]).removesuffix("</s>")


@pytest.mark.parametrize(
    ("language", "fold", "expected"),
    [
        ("tr", None, ["ışık", "izin"]),
        ("az-Latn", "lower", ["ışık", "izin"]),
        ("tr", "upper", ["IŞIK", "İZİN"]),
    ],
)
def test_turkish_keeps_its_two_kinds_of_i(language, fold, expected):
    train(write("tr.tsv", WORDS), source_language=language, fold_case=fold, **CHARACTERS)
    run("quantize", model="m.regard", output="small.regard")
    for model in ["m.regard", "small.regard"]:
        assert [as_read(word, model) for word in ["Işık", "İzin"]] == expected


def test_other_languages_need_nothing_new_in_their_files():
    train(write("tr.tsv", WORDS), source_language="en", **CHARACTERS)
    assert as_read("Işık") == "işık"
    assert info()["format_version"] == 1


def test_a_turkish_model_of_format_1_reads_as_it_was_trained_to():
    train(write("tr.tsv", WORDS), **CHARACTERS)
    assert as_read("Işık", altered("m.regard", {"text.source-language": "tr"})) == "işık"
