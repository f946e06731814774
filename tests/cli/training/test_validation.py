"""Which answers validation counts as right."""

import json

import pytest
from program import info, run, train, write
from tasks import THOROUGH, TRAIN

CHINESE = [("one", "我们试试看吧"), ("two", "他们来了以后")]


@pytest.mark.parametrize("metric", ["accuracy", "word-error", "chrf"])
def test_blank_pairs_are_left_out(pairs, metric):
    def outcome(rows):
        files = [write(f"valid.{side}", [row[side] for row in rows]) for side in (0, 1)]
        train(pairs, valid=files, valid_metric=metric, max_steps=20, overwrite=True)
        return info()["outcome"]

    blanks = [("", ""), (" ", " "), ("one", ""), ("", "eins")] * 3
    assert outcome(blanks + TRAIN[:6]) == outcome(TRAIN[:6])


@pytest.mark.parametrize("cache", [None, "kept"])
@pytest.mark.parametrize(("metric", "perfect"), [("accuracy", 100), ("word-error", 0)])
def test_every_answer_that_the_data_gives_a_source_is_right(pairs, metric, perfect, cache):
    valid = write("valid.tsv", [(source, "anders") for source, _ in TRAIN[:5]])
    train(pairs, valid=valid, valid_metric=metric, keep="last", corpus_cache=cache, **THOROUGH)
    assert info()["outcome"][f"valid-{metric}"] == perfect


@pytest.mark.parametrize("language", ["zh", "zh-Hant", "ZH_cn"])
def test_chinese_gets_its_own_tokeniser_unless_another_is_named(language):
    def signature(**flags):
        files = {"reference": write("zh.txt", [CHINESE[0][1]]), "input": "zh.txt"}
        result = run("evaluate", target_language=language, format="json", **files, **flags)
        return json.loads(result.stdout)[0]["signature"]

    assert "tok:zh" in signature()
    assert "tok:13a" in signature(tokenize="13a")


def test_training_validates_chinese_with_its_own_tokeniser():
    table = write("zh.tsv", CHINESE)
    flags = {"valid": table, "valid_metric": "bleu", "target_language": "zh", "max_steps": 1}
    assert "warning: the validation targets" not in train(table, **flags).stderr
    assert info()["settings"]["valid-tokenize"] == "zh"
